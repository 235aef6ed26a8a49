"""Keeps a running job's lease, writes its progress, and hears when it should stop."""

import logging
import os
import threading
import time
from typing import Self

from biogp.engine.search.progress import Progress
from biogp.store import attempts
from biogp.store.database import Database
from biogp.worker import logs
from biogp.worker.outage import Outage

BEAT_SECONDS = 0.25  # also how soon a cancel is noticed
# After so long with no word from the fit, its process ends, which costs the job an attempt.
HUNG_SECONDS = 1800
CATCH_UP_SECONDS = 1  # enough for a useful front, and little to wait after a cancel


class Heartbeat:
    def __init__(self, database: Database, claim: attempts.Claim, lease_seconds: float) -> None:
        self._database = database
        self._claim = claim
        self._lease_seconds = lease_seconds
        self._progress: Progress | None = None
        self._wanted = True
        self._done = threading.Event()
        self._heard_at = time.monotonic()
        self._log = logs.about(claim.job, logging.getLogger(__name__))

    def __enter__(self) -> Self:
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def observe(self, progress: Progress) -> bool:
        self._progress = progress
        self._heard_at = time.monotonic()
        return self._wanted or self._is_catching_up(progress)

    def _is_catching_up(self, progress: Progress) -> bool:
        """A job that started again goes on after a cancel, to regain the front that it showed."""
        reached = self._claim.progress["evaluations"] if self._claim.progress else 0
        return progress.evaluations < reached and progress.seconds < CATCH_UP_SECONDS

    def _beat(self) -> None:
        outage = Outage(f"The heartbeat of job {self._claim.job}")
        while not self._done.wait(BEAT_SECONDS):
            with outage.attempt():
                self._wanted = attempts.beat(
                    self._database, self._claim, self._lease_seconds, self._progress
                )
            if outage.is_on:
                self._heard_at = time.monotonic()  # the fit may be waiting for the database too
            if time.monotonic() - self._heard_at > HUNG_SECONDS:
                self._log.error("Job %s hangs, so its process ends.", self._claim.job)
                os._exit(1)
