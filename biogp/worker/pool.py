"""A Celery worker on a side thread, so that the main thread can serve HTTP or await a signal."""

import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
from celery import Celery
from celery.worker import WorkController, state

from biogp.engine.common import cores
from biogp.engine.common.problems import InputError
from biogp.engine.search.runtime.cache import COMPILED, COMPILING, ROOT
from biogp.store import workers
from biogp.store.database import Database
from biogp.store.settings import Settings
from biogp.store.tables import new_id
from biogp.worker.outage import Outage

STOP_SECONDS = 3
NO_KERNELS = signal.SIGUSR1  # from a pool process that cannot load them
log = logging.getLogger(__name__)


@contextmanager
def running(
    app: Celery, database: Database, settings: Settings, ready_message: str
) -> Iterator[threading.Event]:
    """On leaving, the pool's processes get SIGTERM, on which each gives its job back."""
    processes, id = settings.processes or cores.count(), new_id()
    controller = app.WorkController(
        concurrency=processes,
        pool="prefork",
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    stopped, has_no_kernels = threading.Event(), threading.Event()
    outage = Outage("Telling the database that this worker is alive")

    def give_up(*_: object) -> None:
        if not has_no_kernels.is_set():
            has_no_kernels.set()
            signal.raise_signal(signal.SIGTERM)

    def work() -> None:
        try:
            controller.start()
        finally:
            stopped.set()

    def report() -> None:
        while not stopped.is_set():
            with outage.attempt():
                workers.report(database, id, processes - _dead(controller))
            stopped.wait(workers.REPORT_SECONDS)

    signal.signal(NO_KERNELS, give_up)
    threading.Thread(target=report, name="report", daemon=True).start()
    threading.Thread(target=work, name="celery", daemon=True).start()
    threading.Thread(target=_announce, args=[ready_message], daemon=True).start()
    try:
        yield stopped
    finally:
        logging.getLogger("celery").setLevel(logging.CRITICAL)  # it takes each exit for a crash
        state.should_terminate = 0
        if stopped.wait(STOP_SECONDS):
            with outage.attempt():
                workers.report(database, id, 0)
        if has_no_kernels.is_set():
            raise InputError(
                "No job can run without the search kernels. "
                f"Empty {ROOT}, or set BIOGP_CACHE_DIR to a folder that may be written to."
            )


def _dead(controller: WorkController) -> int:
    """Pool processes that have ended. Celery replaces none while it waits for the broker."""
    ids = controller.pool.info["processes"] if controller.pool.active else []
    return sum(not _is_alive(id) for id in ids)


def _is_alive(id: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(psutil.Process(id).status() != psutil.STATUS_ZOMBIE)
    return False


def _announce(ready_message: str) -> None:
    if not COMPILED.exists():
        log.info(COMPILING)
    while not COMPILED.exists():
        time.sleep(0.2)
    log.info(ready_message)
