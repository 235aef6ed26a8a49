"""From named cells to a table with a row a time and a column a channel."""

from collections import Counter
from functools import partial

import polars as pl

from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read import day_rows, long_rows, points, skipped
from biogp.engine.tables.read.long_rows import Long
from biogp.engine.tables.read.part import Part
from biogp.engine.tables.read.stamps import dated
from biogp.engine.tables.read.values import typed
from biogp.engine.tables.spelling import FileSpelling
from biogp.engine.tables.table import Table, column_of


def as_table(part: Part, options: ReadOptions, known: FileSpelling, notes: list[str]) -> Table:
    cells, long = _reshaped(with_known_headers(part.take_cells(), known), options, known, notes)
    with_types = partial(typed, dialect=part.dialect, options=options, known=known, notes=notes)
    if long:
        own = list(notes)
        frame, spelling = with_types(long_rows.times_of(cells), notes=own)
        table = dated(frame, spelling, options, known, own, part.standard_offset)
        if table.time or options.point_column:
            return points.widened(table, cells, long, partial(with_types, notes=table.notes))
    frame, spelling = with_types(cells)
    frame = skipped.without_sum_row(frame, known, notes)
    return dated(frame, spelling, options, known, notes, part.standard_offset)


def _reshaped(
    cells: pl.DataFrame, options: ReadOptions, known: FileSpelling, notes: list[str]
) -> tuple[pl.DataFrame, Long | None]:
    """A row an interval, and the headers of its long rows. A model's columns stay columns."""
    if options.reshape is False:
        return cells, None
    named = options.point_column or (known.points if known.points in cells.columns else None)
    if (melted := day_rows.melted(cells, options, set(known.columns), notes)) is not None:
        value, channel = melted.columns[-1], named
        if not channel and value not in known.columns:
            channel = day_rows.channel_column(cells, melted)
        return melted, Long(column_of(melted, channel).name, value) if channel else None
    long = long_rows.find(cells, named)
    if long and not named and long.value in known.columns:
        return cells, None
    return cells, long


def with_known_headers(frame: pl.DataFrame, known: FileSpelling) -> pl.DataFrame:
    """A header in another case is the model's, where only one column on each side can be meant."""
    absent = [name for name in known.columns if name not in frame.columns]
    strange = [name for name in frame.columns if name not in known.columns] if absent else []
    counts = Counter(map(str.casefold, absent)) + Counter(map(str.casefold, strange))
    meant = {name.casefold(): name for name in absent if counts[name.casefold()] == 2}
    return frame.rename({name: meant.get(name.casefold(), name) for name in strange})
