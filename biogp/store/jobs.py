"""Jobs as clients submit, await, cancel and delete them. A finished job never changes."""

from dataclasses import asdict
from functools import cache

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    String,
    Update,
    bindparam,
    delete,
    exists,
    func,
    select,
    update,
)
from sqlalchemy.orm import Session

from biogp.engine.fitting.start import Start
from biogp.engine.params.fit import FitParams
from biogp.store import resources, workers
from biogp.store.database import Database, Now
from biogp.store.resources import BusyError, ConflictError, Request
from biogp.store.tables import UNFINISHED, Dataset, Job, Json, Status, Study


def changing(*conditions: ColumnElement[bool]) -> Update:
    return update(Job).where(*conditions).execution_options(synchronize_session=False)


def submit(
    database: Database,
    dataset: str,
    target: str,
    params: FitParams,
    request: Request,
    start: Start | None = None,
    given: FitParams | None = None,
) -> Job:
    job = Job(
        dataset=dataset,
        target=target,
        params=params.model_dump(mode="json"),
        given=given and given.model_dump(mode="json", exclude_defaults=True),
        start=start and start.model_dump(),
        **asdict(request),
    )
    with database.write() as session:
        resources.get(session, Dataset, dataset)
        session.add(job)
    return job


def check_room(database: Database, jobs: int, most: int) -> None:
    with database.read() as session:
        waiting = resources.visible(session, Job).filter_by(status=Status.QUEUED)
        queued = session.scalar(waiting.with_only_columns(func.count(Job.id))) or 0
    if queued + jobs > most:
        raise BusyError(
            f"The limit is {most:,} queued jobs for each key, and {queued:,} are waiting. "
            "Try again later."
        )


def unfinished(database: Database, ids: set[str]) -> set[str]:
    """Those of the jobs and studies that have not ended."""
    with database.read() as session:
        return set(session.scalars(_unfinished_query(), {"ids": list(ids)}))


@cache
def _unfinished_query() -> CompoundSelect[str]:
    """It runs many times a second while a client waits, and takes longer to build than to run."""
    ids, is_busy = bindparam("ids", type_=String, expanding=True), Job.status.in_(UNFINISHED)
    has_busy_job = exists().where(Job.study == Study.id, is_busy)
    studies = select(Study.id).where(Study.id.in_(ids), has_busy_job)
    return select(Job.id).where(Job.id.in_(ids), is_busy).union_all(studies)


def history(database: Database, id: str) -> list[Json]:
    with database.read() as session:
        return resources.get(session, Job, id).history or []


def cancel(database: Database, id: str) -> None:
    with database.write() as session:
        resources.get(session, Job, id)
        stop(session, Job.id == id)


def stop(session: Session, which: ColumnElement[bool]) -> bool:
    """False if there is no job to stop."""
    told = changing(which, Job.status.in_(UNFINISHED)).values(cancel_requested=True)
    stopped = session.scalars(told.returning(Job.id)).all()
    _end_unwanted(session, which)
    return bool(stopped)


def _is_unwanted() -> ColumnElement[bool]:
    """Told to stop, and with no reason to wait in the queue.

    Only a single job that had started waits, for a live worker to give it a front again.
    """
    has_no_use = (Job.attempt == 0) | Job.study.is_not(None) | ~workers.any_alive()
    return (Job.status == Status.QUEUED) & Job.cancel_requested & has_no_use


def _end_unwanted(session: Session, which: ColumnElement[bool]) -> None:
    change = changing(which, _is_unwanted())
    session.execute(change.values(status=Status.CANCELED, finished_at=Now()))


def end_unwanted(database: Database) -> None:
    """For a cancel that came before its job was requeued, or before the last worker was missed."""
    with database.read() as session:
        ids = list(session.scalars(select(Job.id).where(_is_unwanted())))
    if ids:
        with database.write() as session:
            _end_unwanted(session, Job.id.in_(ids))


def remove(database: Database, id: str) -> None:
    with database.write() as session:
        job = resources.get(session, Job, id)
        if job.study:
            kind = "portfolio" if job.meter else "study"
            raise ConflictError(
                f"The job belongs to the {kind} {job.study!r}. Delete that.", study=job.study
            )
        session.execute(delete(Job).filter_by(id=id))
    database.erase_deleted()
