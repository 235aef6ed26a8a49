"""Brings the queue back in line with the database, whatever went wrong."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import SQLAlchemyError

from biogp.store import datasets, jobs
from biogp.store.database import Database
from biogp.worker.queue import Bell

TICK_SECONDS = 1
log = logging.getLogger(__name__)


def reconcile(database: Database, bell: Bell) -> None:
    jobs.recover(database)
    datasets.remove_abandoned(database)
    if jobs.any_queued(database):
        bell.ring()  # once a tick: once a job would flood the broker


@contextmanager
def running(database: Database, bell: Bell) -> Iterator[None]:
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(TICK_SECONDS):
            try:
                reconcile(database, bell)
            except SQLAlchemyError as error:
                log.warning("The database does not answer (%s).", type(error).__name__)

    threading.Thread(target=loop, name="reconciler", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
