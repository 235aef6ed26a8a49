"""A study is a set of ordinary jobs. Its state is read from theirs."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any, Literal

from sqlalchemy import Row, delete, insert, select, update

from biogp.engine.fitting.start import Start
from biogp.engine.params.fit import FitParams
from biogp.store import jobs, resources
from biogp.store.database import Database
from biogp.store.resources import NotFoundError, Request
from biogp.store.tables import UNFINISHED, Dataset, Job, Json, Status, Study

Kind = Literal["study", "portfolio"]


def submit(
    database: Database,
    plan: Json,
    cells: Sequence[tuple[str, FitParams, Start | None]],
    request: Request,
) -> Study:
    """`cells` are the rows of the results, each a target, resolved params and any start."""
    # A repeat of every cell comes before the next, so that early results can be compared.
    rows = [
        {
            "target": target,
            "params": params.model_dump(mode="json") | {"seed": params.seed + repeat},
            "start": start and start.model_dump(),
            "cell": cell,
        }
        for repeat in range(plan["repeats"])
        for cell, (target, params, start) in enumerate(cells)
    ]
    return add(database, Study(**plan, **asdict(request)), rows)


def add(database: Database, study: Study, rows: list[Json]) -> Study:
    """`rows` are its jobs, in the order in which they run."""
    with database.write() as session:
        resources.get(session, Dataset, study.dataset)
        session.add(study)
        session.flush()
        shared = {"dataset": study.dataset, "owner": study.owner, "study": study.id, "priority": 1}
        session.execute(insert(Job), [row | shared for row in rows])
    return study


def fetch(database: Database, id: str, kind: Kind) -> Study:
    """A portfolio is not found among the studies, nor a study among the portfolios."""
    with suppress(NotFoundError):
        study = resources.fetch(database, Study, id)
        if (study.portfolio is None) == (kind == "study"):
            return study
    raise NotFoundError(f"There is no {kind} {id[:80]!r}.")


def page(
    database: Database, kind: Kind, limit: int, cursor: str | None
) -> tuple[list[Study], str | None]:
    is_study = Study.portfolio.is_(None)
    is_of_kind = is_study if kind == "study" else ~is_study
    return resources.page(database, Study, limit, cursor, is_of_kind)


def status(statuses: Collection[str], study: Study) -> Status:
    """From those of its jobs."""
    found = set(statuses)
    if found & set(UNFINISHED):
        return Status.QUEUED if found == {Status.QUEUED} else Status.RUNNING
    if study.canceled or found == {Status.CANCELED}:
        return Status.CANCELED
    return Status.SUCCEEDED if Status.SUCCEEDED in found else Status.FAILED


def have_more_jobs(database: Database, ids: Collection[str], count: int) -> bool:
    """In all, than `count`."""
    next_job = select(Job.id).where(Job.study.in_(ids)).offset(count).limit(1)
    with database.read() as session:
        return session.scalar(next_job) is not None


def runs(database: Database, id: str) -> Sequence[Row[Any, Any, Any, Any]]:
    """Each job's id, cell, status and result."""
    query = select(Job.id, Job.cell, Job.status, Job.result).filter_by(study=id)
    with database.read() as session:
        return session.execute(query.order_by(Job.id)).all()


def cancel(database: Database, id: str, kind: Kind) -> None:
    fetch(database, id, kind)
    with database.write() as session:
        if jobs.stop(session, Job.study == id):
            session.execute(update(Study).filter_by(id=id).values(canceled=True))


def remove(database: Database, id: str, kind: Kind) -> None:
    fetch(database, id, kind)
    with database.write() as session:
        session.execute(delete(Study).filter_by(id=id))
    database.erase_deleted()
