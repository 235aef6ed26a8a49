"""What all resources have in common: they are fetched, listed and submitted once."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from biogp.engine.common.problems import InputError
from biogp.store.database import Database
from biogp.store.tables import Base, Dataset, Resource

ID = re.compile("[0-9a-f]{24}")


class NotFoundError(InputError):
    kind = "not_found"


class ConflictError(InputError):
    kind = "conflict"


class BusyError(InputError):
    kind = "busy"


@dataclass(frozen=True)
class Request:
    """Who submits, and what makes it repeatable: an `Idempotency-Key`, and the body's digest."""

    owner: str = ""
    idempotency_key: str | None = None
    request_digest: str | None = None


def visible[Row: Base](session: Session, table: type[Row]) -> Select[Row]:
    """Every call reaches its resource through this, so one owner never sees another's."""
    query = select(table).where(Dataset.ready) if table is Dataset else select(table)
    return query if session.info["owner"] is None else query.filter_by(owner=session.info["owner"])


def get[Row: Base](session: Session, table: type[Row], id: str) -> Row:
    row = session.scalar(visible(session, table).filter_by(id=id)) if ID.fullmatch(id) else None
    if row is None:
        raise absent(table, id)
    return row


def absent(table: type[Base], id: str) -> NotFoundError:
    return NotFoundError(f"There is no {table.__name__.lower()} {id[:80]!r}.")


def among[R: Resource](database: Database, table: type[R], ids: Iterable[str]) -> list[R]:
    """Those of them that exist."""
    with database.read() as session:
        query = visible(session, table).where(table.id.in_(list(filter(ID.fullmatch, ids))))
        return list(session.scalars(query))


def fetch[Row: Base](database: Database, table: type[Row], id: str) -> Row:
    with database.read() as session:
        return get(session, table, id)


def page[R: Resource](
    database: Database,
    table: type[R],
    limit: int,
    cursor: str | None,
    *conditions: ColumnElement[bool],
) -> tuple[list[R], str | None]:
    """The newest rows before the cursor, and the cursor for those after them."""
    with database.read() as session:
        query = visible(session, table).where(*conditions)
        if cursor:
            query = query.where(table.id < cursor)
        rows = list(session.scalars(query.order_by(table.id.desc()).limit(limit + 1)))
    has_more = len(rows) > limit
    return rows[:limit], rows[limit - 1].id if has_more else None


def once[R: Resource](
    database: Database, table: type[R], request: Request, create: Callable[[], R]
) -> R:
    """What `create` makes, unless an earlier or a racing submission had the same key."""
    try:
        return _earlier(database, table, request) or create()
    except IntegrityError:
        if winner := _earlier(database, table, request):
            return winner
        raise ConflictError("Another request changed what this one needs. Try again.") from None


def _earlier[R: Resource](database: Database, table: type[R], request: Request) -> R | None:
    if request.idempotency_key is None:
        return None
    with database.read() as session:
        row = session.scalar(
            visible(session, table).filter_by(idempotency_key=request.idempotency_key)
        )
    if row is not None and row.request_digest != request.request_digest:
        raise InputError("This Idempotency-Key was used with another request. Choose a new key.")
    return row
