"""What a pool process does: get the kernels ready, then run a job each time it is woken."""

import gc
import logging
from dataclasses import dataclass
from functools import cache
from threading import Thread

from celery import shared_task, signals
from sqlalchemy.exc import OperationalError

from biogp.engine import cores
from biogp.engine.params import FitParams
from biogp.engine.problems import InputError
from biogp.engine.task import prepare
from biogp.store import datasets, jobs
from biogp.store.database import Database
from biogp.store.settings import Settings
from biogp.worker import logs
from biogp.worker.heartbeat import Heartbeat
from biogp.worker.queue import TASK

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Process:
    settings: Settings
    database: Database
    warm_up: Thread


@cache
def process() -> Process:
    """Compiling runs on a thread, since Celery kills a process that is slow to start."""
    settings = Settings()
    warm_up = Thread(target=_warm_up, name="warm-up", daemon=True)
    warm_up.start()
    return Process(settings, Database(settings.database), warm_up)


def _warm_up() -> None:
    from biogp.engine.fit import warm_up

    warm_up()
    gc.freeze()  # numba leaves so many objects that each full collection would take 50 ms


def run_jobs() -> None:
    own = process()
    own.warm_up.join()
    # Going on while jobs wait needs no message, and so works with any broker, or a stopped one.
    while claim := jobs.claim(own.database, own.settings.lease_seconds):
        try:
            _run(own, claim)
        except SystemExit:
            jobs.release(own.database, claim)
            raise
        except OperationalError:
            log.warning("Job %s lost the database, and will start again.", claim.job)
        except InputError as error:
            jobs.fail(own.database, claim, str(error))
        except Exception as error:
            log.exception("Job %s failed.", claim.job)
            reason = (
                f"The fit failed with a {type(error).__name__}. The worker's log has the details."
            )
            jobs.fail(own.database, claim, reason)


def _run(own: Process, claim: jobs.Claim) -> None:
    from biogp.engine.fit import fit

    log.info("Job %s started.", claim.job)
    with Heartbeat(own.database, claim, own.settings.lease_seconds) as heartbeat:
        table = datasets.load(own.database, claim.dataset)
        task = prepare(table, claim.target, FitParams.model_validate(claim.params))
        share = max(cores.count() // (own.settings.processes or cores.count()), 1)
        result = fit(task, heartbeat.observe, threads=share)
        jobs.finish(own.database, claim, result, task.parts)
    log.info("Job %s ended after %.2f s.", claim.job, result.progress.seconds)


shared_task(name=TASK)(run_jobs)
signals.setup_logging.connect(lambda **_: logs.configure(), weak=False)
signals.worker_process_init.connect(lambda **_: process(), weak=False)
