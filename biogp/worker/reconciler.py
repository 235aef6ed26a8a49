"""Requeues the jobs of lost workers, and removes abandoned uploads."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from biogp.store import attempts, datasets, jobs
from biogp.store.database import Database
from biogp.worker import logs
from biogp.worker.outage import Outage

TICK_SECONDS = 1
GRACE_SECONDS = 3  # after an outage or a start, for live workers to renew their leases
log = logging.getLogger(__name__)


def _reconcile(database: Database, trusts_leases: bool) -> None:
    if trusts_leases:
        for job in attempts.recover(database):
            logs.about(job, log).warning("Job %s lost its worker.", job)
    jobs.end_unwanted(database)
    datasets.remove_abandoned(database)


@contextmanager
def running(database: Database) -> Iterator[None]:
    stop = threading.Event()

    def loop() -> None:
        calm_since, outage = time.monotonic(), Outage("Looking for lost jobs")
        while not stop.wait(TICK_SECONDS):
            with outage.attempt():
                _reconcile(database, time.monotonic() - calm_since > GRACE_SECONDS)
            if outage.is_on:
                calm_since = time.monotonic()

    threading.Thread(target=loop, name="reconciler", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
