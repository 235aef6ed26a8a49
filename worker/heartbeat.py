"""Keeps a running job's lease, writes its progress, and hears when it should stop."""

import logging
import threading
from typing import Self

from sqlalchemy.exc import SQLAlchemyError

from biogp.engine.model import Progress
from biogp.store import jobs
from biogp.store.database import Database

BEAT_SECONDS = 0.25  # also how soon a cancel is noticed
log = logging.getLogger(__name__)


class Heartbeat:
    def __init__(self, database: Database, claim: jobs.Claim, lease_seconds: float) -> None:
        self._database, self._claim, self._lease_seconds = database, claim, lease_seconds
        self._progress: Progress | None = None
        self._wanted, self._done = True, threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def observe(self, progress: Progress) -> bool:
        self._progress = progress
        return self._wanted

    def _beat(self) -> None:
        while not self._done.wait(BEAT_SECONDS):
            try:
                self._wanted = jobs.beat(
                    self._database, self._claim, self._lease_seconds, self._progress
                )
            except SQLAlchemyError as error:
                log.warning(
                    "Job %s missed a heartbeat (%s).", self._claim.job, type(error).__name__
                )
                self._done.wait(1)
