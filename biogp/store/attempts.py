"""A job in a worker's hands: it is claimed, kept alive, and then ended or given back.

A worker's writes name its attempt, so one that has lost its lease cannot write.
"""

import random
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from sqlalchemy import Update, case, func, select
from sqlalchemy.orm import Session

from biogp.engine.buildings.savings.reckon import Reckoning
from biogp.engine.model.result import Result
from biogp.engine.portfolios.answer import Problem
from biogp.engine.search.progress import Progress
from biogp.store import savings
from biogp.store.database import Database, Now
from biogp.store.jobs import changing
from biogp.store.models import applied_id, band_of, packed, refit_row
from biogp.store.resources import Request
from biogp.store.tables import UNFINISHED, Job, Json, Model, Saving, Status, new_id

MAX_LOST_ATTEMPTS = 3


@dataclass(frozen=True)
class Claim:
    job: str
    attempt: int
    dataset: str
    target: str
    params: dict[str, Any]
    start: Json | None = None
    meter: Json | None = None
    owner: str = ""
    progress: Json | None = None  # how far an earlier attempt came


def _held(claim: Claim) -> Update:
    return changing(Job.id == claim.job, Job.attempt == claim.attempt, Job.status == Status.RUNNING)


def claim(database: Database, lease_seconds: float) -> Claim | None:
    """Take a job of the key that has the fewest running: its oldest, single jobs first."""
    for owner in _owners_in_turn(database):
        if taken := _claim_of(database, owner, lease_seconds):
            return taken
    return None


def _owners_in_turn(database: Database) -> list[str]:
    """Those with a queued job. Chance decides among equals, so that none waits for ever."""
    query = select(Job.owner, Job.status, func.count()).where(Job.status.in_(UNFINISHED))
    with database.read() as session:
        rows = session.execute(query.group_by(Job.status, Job.owner)).all()
    running = {owner: count for owner, status, count in rows if status == Status.RUNNING}
    waiting = [owner for owner, status, _ in rows if status == Status.QUEUED]
    return sorted(waiting, key=lambda owner: (running.get(owner, 0), random.random()))


def _claim_of(database: Database, owner: str, lease_seconds: float) -> Claim | None:
    queued = (Job.status == Status.QUEUED) & (Job.owner == owner)
    oldest = (
        select(Job.id)
        .where(queued)
        .order_by(Job.priority, Job.id)
        .limit(1)
        .with_for_update(skip_locked=True)
    )
    change = changing(Job.id == oldest.scalar_subquery(), queued).values(
        status=Status.RUNNING,
        attempt=Job.attempt + 1,
        started_at=Now(),
        lease_ends_at=Now() + lease_seconds,
    )
    with database.write() as session:
        returning = change.returning(
            Job.id.label("job"),
            Job.attempt,
            Job.dataset,
            Job.target,
            Job.params,
            Job.start,
            Job.meter,
            Job.owner,
            Job.progress,
        )
        row = session.execute(returning).first()
    return Claim(**row._mapping) if row else None


def beat(database: Database, claim: Claim, lease_seconds: float, progress: Progress | None) -> bool:
    """Renew the lease and write the progress. False if the job is no longer wanted here."""
    change = _held(claim).values(lease_ends_at=Now() + lease_seconds)
    if progress:
        change = change.values(progress=progress.model_dump())
    with database.write() as session:
        return session.scalar(change.returning(Job.cancel_requested)) is False


def finish(
    database: Database, claim: Claim, result: Result, saving: Reckoning | Problem | None = None
) -> None:
    """Store the models, a portfolio's saving and the final state together."""
    contents = [
        {"id": new_id(), "job": claim.job, **model.model_dump(mode="json")}
        for model in result.models
    ]
    change = _held(claim).values(
        status=case((Job.cancel_requested, Status.CANCELED), else_=Status.SUCCEEDED),
        finished_at=Now(),
        progress=result.progress.model_dump(),
        params=result.params.model_dump(mode="json") | {"threads": claim.params.get("threads")},
        problem=saving.model_dump() if isinstance(saving, Problem) else None,
        result=_summary(result, next(each for each in contents if each["selected"])),
        recipe=result.recipe.model_dump(mode="json"),
        history=[generation.model_dump() for generation in result.history],
        parts=packed(result.parts),
    )
    rows = [
        Model(
            id=content["id"],
            job=claim.job,
            owner=claim.owner,
            position=position,
            content=content | band_of(model),
        )
        for position, (content, model) in enumerate(zip(contents, result.models, strict=True))
    ]
    selected = next(row for row in rows if row.content["selected"])
    later = _rows_of_saving(saving, selected) if isinstance(saving, Reckoning) else []
    with database.write() as session:
        status = session.scalar(change.returning(Job.status))
        if status is None:
            return  # another attempt has the job by now, or it was deleted
        session.add_all(rows)
        if status == Status.SUCCEEDED:
            for row in later:
                session.flush()  # it refers to those before it
                session.add(row)


def _summary(result: Result, selected: Json) -> Json:
    return {
        "selected": selected,
        "baselines": [baseline.model_dump() for baseline in result.baselines],
        "loss": result.loss,
        "evaluations": result.progress.evaluations,
        "seconds": result.progress.seconds,
        "notes": result.notes,
        "version": version("biogp"),
        "diagnostics": result.diagnostics and result.diagnostics.model_dump(),
    }


def _rows_of_saving(found: Reckoning, selected: Model) -> list[Model | Saving]:
    saving = savings.row_of(found, applied_id(selected.id, found.baseline), Request(selected.owner))
    saving.job = selected.job
    return [refit_row(selected, found.baseline), saving] if found.baseline.is_refitted else [saving]


def fail(database: Database, claim: Claim, error: str) -> None:
    with database.write() as session:
        status = case((Job.cancel_requested, Status.CANCELED), else_=Status.FAILED)
        session.execute(_held(claim).values(status=status, finished_at=Now(), error=error))


def _requeue(session: Session, change: Update, lost: int) -> None:
    """Even if it was told to stop: its formulas went with its worker, and must be found again."""
    lost_attempts = Job.lost_attempts + lost
    session.execute(
        change.values(status=Status.QUEUED, lost_attempts=lost_attempts, started_at=None)
    )


def release(database: Database, claim: Claim) -> None:
    """Give a job back for a planned shutdown, which costs it no attempt."""
    with database.write() as session:
        _requeue(session, _held(claim), lost=0)


def recover(database: Database) -> list[str]:
    """Requeue the jobs whose leases ran out, and fail those that keep losing their worker."""
    is_expired = (Job.status == Status.RUNNING) & (Job.lease_ends_at < Now())
    with database.read() as session:
        lost = list(session.scalars(select(Job.id).where(is_expired)))
    if not lost:
        return []
    expired = changing(Job.id.in_(lost), is_expired)
    hopeless = expired.where(Job.lost_attempts + 1 >= MAX_LOST_ATTEMPTS)
    canceled = hopeless.where(Job.cancel_requested)
    error = (
        f"The job lost its worker {MAX_LOST_ATTEMPTS} times. "
        "It may need more memory than a worker has."
    )
    with database.write() as session:
        session.execute(canceled.values(status=Status.CANCELED, finished_at=Now()))
        session.execute(hopeless.values(status=Status.FAILED, finished_at=Now(), error=error))
        _requeue(session, expired, lost=1)
    return lost
