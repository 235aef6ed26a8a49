"""Datasets live in the database, so that workers need no shared disk."""

import hashlib
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Insert, delete, false, insert, select, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from biogp.engine.common.problems import listed
from biogp.engine.tables.batches import BATCH_ROWS
from biogp.engine.tables.content import Content, opened
from biogp.engine.tables.files import File
from biogp.engine.tables.table import Origin, Piece, Table
from biogp.store import resources
from biogp.store.database import Database, Now
from biogp.store.resources import ConflictError, NotFoundError, Request
from biogp.store.tables import Chunk, Dataset, Job, Json, Study

# One large write would hold SQLite's only write lock, and starve the workers' heartbeats.
CHUNK_BYTES = 4 << 20
EXTRA = "extra "
MAX_NAME = 255
PARQUET, SAMPLE, ORIGINAL = "table.parquet", "sample.parquet", "original-{}"
FIRST_ROWS = 1000  # in the sample: as many as a preview may show
SPREAD_ROWS = 500  # and so many from the rest
ABANDONED_SECONDS = 3600
MOST_NAMED = 1000  # of the jobs and studies that stand in the way of a deletion


def save(
    database: Database,
    names: Sequence[str],
    originals: Sequence[Content],
    table: Table,
    request: Request,
) -> Dataset:
    columns = [column.model_dump() for column in table.columns()]
    dataset = Dataset(
        owner=request.owner,
        files=[name[:MAX_NAME] for name in names],
        rows=len(table),
        columns=columns,
        time=table.span(),
        notes=table.notes,
        origin=table.origin.model_dump(),
    )
    files = {ORIGINAL.format(index): raw for index, raw in enumerate(originals)}
    with database.write() as session:
        session.add(dataset)
    try:
        _write_chunks(database, dataset.id, files | _parquets(table))
        with database.write() as session:
            session.execute(
                update(Dataset).filter_by(id=dataset.id).values(ready=True, **asdict(request))
            )
    except SQLAlchemyError:
        # On a full disk, what was written is what stands in the way.
        with suppress(SQLAlchemyError), database.write() as session:
            session.execute(delete(Dataset).filter_by(id=dataset.id, ready=False))
        raise
    return dataset


def save_joined(database: Database, ids: Sequence[str], table: Table, request: Request) -> Dataset:
    """It keeps its parts' files, unless one was joined before: no one join then repeats it."""
    parts = [resources.fetch(database, Dataset, id) for id in ids]
    names = [name for part in parts for name in part.files]
    is_repeatable = not any(part.origin["join"] for part in parts)
    files = [file for id in ids for file in originals(database, id)[0]] if is_repeatable else []
    return save(database, names, [content for _, content in files], table, request)


def _parquets(table: Table) -> dict[str, Content]:
    """The table, and a sample if it is long."""
    columns = tuple(table.frame.columns)
    found: dict[str, Content] = {PARQUET: _as_parquet(table, Piece(columns))}
    if len(table) > FIRST_ROWS + SPREAD_ROWS:
        later = np.linspace(FIRST_ROWS, len(table) - 1, SPREAD_ROWS).astype(np.int64)
        found[SAMPLE] = _as_parquet(table, Piece(columns, np.r_[np.arange(FIRST_ROWS), later]))
    return found


def sample(database: Database, id: str) -> Table:
    """The first rows, and some from the rest."""
    with database.read() as session:
        resources.get(session, Dataset, id)
        file = session.scalar(select(Chunk.file).filter_by(dataset=id, file=SAMPLE).limit(1))
    return load(database, id, [file or PARQUET])


def _as_parquet(table: Table, piece: Piece) -> bytes:
    """Stored columns are numbered, so that no header can be taken for one of the extras."""
    stored = {str(table.frame.get_column_index(name)): table[name] for name in piece.columns}
    stored |= {EXTRA + key: series for key, series in table.extras_of(piece.columns).items()}
    frame, parquet = pl.DataFrame(stored), io.BytesIO()
    frame = frame if piece.rows is None else frame[piece.rows]
    frame.write_parquet(parquet, compression="lz4", statistics=False, row_group_size=BATCH_ROWS)
    return parquet.getvalue()


def _chunks(id: str, file: str, content: Content) -> Iterator[dict[str, Any]]:
    pieces = iter(partial(opened(content).read, CHUNK_BYTES), b"")
    for position, piece in enumerate(pieces):
        yield {"dataset": id, "file": file, "position": position, "content": piece}


def _write_chunks(database: Database, id: str, files: dict[str, Content]) -> None:
    for file, content in files.items():
        for chunk in _chunks(id, file, content):
            with database.write() as session:
                session.execute(insert(Chunk), [chunk])


def file_of(piece: Piece) -> str:
    """The name follows from the piece, so one that is stored already serves again."""
    rows = b"" if piece.rows is None else piece.rows.tobytes()
    return f"piece-{hashlib.sha256(json.dumps(piece.columns).encode() + rows).hexdigest()[:32]}"


def save_pieces(database: Database, id: str, table: Table, pieces: Iterable[Piece]) -> None:
    """So that a job need not load the whole table. They go when the dataset does."""
    add = (sqlite if database.is_sqlite else postgresql).insert(Chunk).on_conflict_do_nothing()
    batch: list[dict[str, Any]] = []
    size = 0
    for file, piece in {file_of(piece): piece for piece in pieces}.items():
        for chunk in _chunks(id, file, _as_parquet(table, piece)):
            batch.append(chunk)
            size += len(chunk["content"])
            if size >= CHUNK_BYTES:
                _add(database, add, batch)
                batch, size = [], 0
    _add(database, add, batch)


def _add(database: Database, add: Insert, chunks: list[dict[str, Any]]) -> None:
    if chunks:
        with database.write() as session:
            session.execute(add, chunks)


def load(database: Database, id: str, files: Sequence[str] = (PARQUET,)) -> Table:
    """The table, or the pieces of it that are named."""
    with database.read() as session:
        dataset = resources.get(session, Dataset, id)
        parquets = [_content(session, id, file) for file in files]
    if not all(parquets):
        raise NotFoundError(f"The dataset {id!r} has just been deleted.")
    stored = [series for parquet in parquets for series in pl.read_parquet(parquet)]
    extra = {each.name.removeprefix(EXTRA): each for each in stored if not each.name.isdigit()}
    numbered = {int(each.name): each for each in stored if each.name.isdigit()}
    frame = pl.DataFrame({dataset.columns[n]["name"]: numbered[n] for n in sorted(numbered)})
    origin = Origin.model_validate(dataset.origin)
    if frame.width < len(dataset.columns):
        origin = origin.of(set(frame.columns))
    time = dataset.time["column"] if dataset.time else None
    return Table(frame, dataset.notes, time, origin, extra)


def load_for(database: Database, id: str, meter: Json | None) -> Table:
    """What a job with this `meter` is fitted on."""
    return load(database, id, meter["pieces"]) if meter else load(database, id)


def originals(database: Database, id: str) -> tuple[list[File], Origin]:
    """The files as they were uploaded, and how they were read. A join of joins has none."""
    with database.read() as session:
        dataset = resources.get(session, Dataset, id)
        files = [
            (name, _content(session, id, ORIGINAL.format(index)))
            for index, name in enumerate(dataset.files)
        ]
    return [file for file in files if file[1]], Origin.model_validate(dataset.origin)


def _content(session: Session, id: str, file: str) -> bytes:
    query = select(Chunk.content).filter_by(dataset=id, file=file).order_by(Chunk.position)
    return b"".join(session.scalars(query))


def remove(database: Database, id: str) -> None:
    with database.write() as session:
        resources.get(session, Dataset, id)
        single = select(Job.id).filter_by(dataset=id, study=None).limit(MOST_NAMED)
        jobs = list(session.scalars(single))
        used = select(Study.id).filter_by(dataset=id).limit(MOST_NAMED)
        studies = list(session.scalars(used.where(Study.portfolio.is_(None))))
        portfolios = list(session.scalars(used.where(Study.portfolio.is_not(None))))
        kinds = {"job": jobs, "study": studies, "portfolio": portfolios}
        if users := [f"{kind} {each}" for kind, ids in kinds.items() for each in ids]:
            message = f"The dataset is used by {listed(users, most=5)}. Delete those first."
            raise ConflictError(message, jobs=jobs, studies=studies, portfolios=portfolios)
        session.execute(delete(Dataset).filter_by(id=id))
    database.erase_deleted()


def remove_abandoned(database: Database) -> None:
    """Delete what is left of uploads that a crash cut short."""
    with database.write() as session:
        is_old = Dataset.created_at < Now() - ABANDONED_SECONDS
        session.execute(delete(Dataset).where(Dataset.ready == false(), is_old))
