"""What a pool process does: get the kernels ready, then run the jobs that wait.

It looks for them when a message wakes it, and also by itself, so no fault of the broker stalls one.
"""

import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from celery import shared_task, signals

from biogp.engine import pipeline
from biogp.engine.buildings.savings.params import SavingsParams
from biogp.engine.common import cores
from biogp.engine.common.problems import InputError
from biogp.engine.fitting.start import Start
from biogp.engine.model.result import Result
from biogp.engine.params.fit import FitParams
from biogp.engine.portfolios.meter import saving_of
from biogp.store import attempts, datasets
from biogp.store.database import UNAVAILABLE, Database, cause_of
from biogp.store.settings import Settings
from biogp.worker import logs
from biogp.worker.heartbeat import Heartbeat
from biogp.worker.outage import Outage
from biogp.worker.pool import NO_KERNELS
from biogp.worker.queue import TASK

LOOK_SECONDS = 1  # the longest that a lost message delays a job
RETRY_SECONDS = 0.5
NICENESS = 10  # a search takes all the time it gets, and an API beside it must stay quick
UNEXPECTED = "The fit failed with a {}. The worker's log has the details."
log = logging.getLogger(__name__)


class Process:
    """Jobs run on a thread of their own, which leaves the main one to Celery and to signals."""

    def __init__(self) -> None:
        os.nice(NICENESS)
        self.settings = Settings()
        self.database = Database.at(self.settings.database)
        self._claim: attempts.Claim | None = None
        self._claiming = threading.Lock()
        self._outage = Outage("Taking a job from the database")
        self._runner = ThreadPoolExecutor(1, "jobs")
        self._runner.submit(_warm_up)  # not here, since Celery kills a process that starts slowly
        threading.Thread(target=self._keep_looking, name="looking", daemon=True).start()

    def run_jobs(self) -> None:
        """Returns when none waits, so that until then Celery wakes the other processes."""
        self._runner.submit(self._run_waiting).result()

    def end(self) -> None:
        """Give the job back, and exit before its fit can go on or another is taken."""
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        self._claiming.acquire()
        if claim := self._claim:
            with Outage(f"Giving job {claim.job} back").attempt():
                attempts.release(self.database, claim)
                logs.about(claim.job, log).info("Job %s was given back.", claim.job)
        os._exit(0)

    def _keep_looking(self) -> None:
        while True:
            self.run_jobs()
            time.sleep(LOOK_SECONDS)

    def _run_waiting(self) -> None:
        while claim := self._take():
            with (
                Outage(f"Storing the end of job {claim.job}").attempt(),  # its lease then runs out
                Heartbeat(self.database, claim, self.settings.lease_seconds) as heartbeat,
            ):
                _run(self, claim, heartbeat)

    def _take(self) -> attempts.Claim | None:
        with self._claiming, self._outage.attempt():
            self._claim = None
            self._claim = attempts.claim(self.database, self.settings.lease_seconds)
        return self._claim


process = cache(Process)


def _warm_up() -> None:
    try:
        from biogp.engine.fitting.solve import warm_up

        warm_up()
    except Exception as error:
        log.error("The search kernels cannot be loaded: %s", cause_of(error))
        os.kill(os.getppid(), NO_KERNELS)
        threading.Event().wait()  # for the worker to end it, with no job taken
    gc.freeze()  # numba leaves so many objects that each full collection would take 50 ms


def run_jobs() -> None:
    process().run_jobs()


def _run(own: Process, claim: attempts.Claim, heartbeat: Heartbeat) -> None:
    job_log = logs.about(claim.job, log)
    job_log.info("Job %s started, attempt %d.", claim.job, claim.attempt)
    try:
        result, saving = _fitted(own, claim, heartbeat), None
        if claim.meter:
            saving = saving_of(result, SavingsParams.model_validate(claim.meter["savings"]))
        _patiently(lambda: attempts.finish(own.database, claim, result, saving))
        job_log.info("Job %s ended after %.2f s.", claim.job, result.progress.seconds)
    except BaseException as error:  # a panic in polars is no Exception
        is_expected = isinstance(error, InputError)
        job_log.error("Job %s failed.", claim.job, exc_info=not is_expected)
        reason = str(error) if is_expected else UNEXPECTED.format(type(error).__name__)
        _patiently(lambda: attempts.fail(own.database, claim, reason))


def _fitted(own: Process, claim: attempts.Claim, heartbeat: Heartbeat) -> Result:
    table = _patiently(lambda: datasets.load_for(own.database, claim.dataset, claim.meter))
    share = max(cores.count() // (own.settings.processes or cores.count()), 1)
    most = share if claim.owner else cores.count()  # with keys, the other cores are others'
    params = FitParams.model_validate(claim.params)
    params = params.model_copy(update={"threads": min(params.threads or share, most)})
    start = Start.model_validate(claim.start) if claim.start else None
    return pipeline.fit(table, claim.target, params, heartbeat.observe, share, start)


def _patiently[T](work: Callable[[], T]) -> T:
    """Wait out a database that is down or full, so that no job is lost or failed for it."""
    outage = Outage("Reading or storing a job")
    while True:
        with outage.attempt(UNAVAILABLE):
            return work()
        time.sleep(RETRY_SECONDS)


shared_task(name=TASK)(run_jobs)
signals.setup_logging.connect(lambda **_: logs.configure(Settings()), weak=False)
signals.worker_process_init.connect(lambda **_: process(), weak=False)
signals.worker_process_shutdown.connect(lambda **_: process().end(), weak=False)
