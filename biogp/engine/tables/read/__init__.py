"""From a file's bytes to a typed table: parts, the tables in them, shape, types, then time.

Each step works out what the file leaves open, unless a model's `known` spelling settles it.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.limits import TooLargeError
from biogp.engine.common.problems import InputError
from biogp.engine.tables.content import Content
from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read import layout, merge, unpack
from biogp.engine.tables.read.columns import from_values
from biogp.engine.tables.read.part import Part
from biogp.engine.tables.read.shape import with_known_headers
from biogp.engine.tables.read.stamps import dated
from biogp.engine.tables.read.values import typed
from biogp.engine.tables.spelling import FileSpelling
from biogp.engine.tables.table import Table

Records = list[dict[str, bool | int | float | str | None]]
# Prose, cut at its commas, leaves over this share of cells empty, or this many blanks in each.
PROSE_GAPS, PROSE_BLANKS = 0.2, 3
MOST_STRANGE_KEYS = 100  # in the rows for a model. Beyond these, the rare ones are left out
UNKNOWN = FileSpelling()


def read(
    raw: Content | Part, options: ReadOptions | None = None, known: FileSpelling = UNKNOWN
) -> Table:
    options = options or ReadOptions()
    notes: list[str] = []
    parts = [replace(raw)] if isinstance(raw, Part) else unpack.parts(raw, options, known, notes)
    choices = [part.choice for part in parts if part.choice]
    tables: list[Part] = []
    while parts:
        part = parts.pop(0)  # so that its grid is freed
        if len(choices) < 2:
            tables += _tables(part, options, known, notes)
            continue
        own: list[str] = []
        try:
            found = _tables(part, options, known, own)
        except TooLargeError:
            raise
        except InputError:
            raise merge.question(choices) from None
        tables += [replace(each, choice=part.choice) for each in found]
        notes += [f"{part.choice.value!r}: {note}" for note in own if part.choice]
    del part
    table = merge.merged(tables, options, known, notes)
    if not known.columns and _is_prose(table):
        raise InputError("The file is text, and no table: it has no column of numbers or dates.")
    return table


def _is_prose(table: Table) -> bool:
    """A table of categories alone may be a model's new rows. Its cells are short, and all there."""
    cells = [series for series in table.frame if series.dtype == pl.String]
    if any(series.count() for series in table.frame if series.dtype != pl.String):
        return False
    gaps = sum(series.null_count() for series in table.frame) / (len(table) * table.frame.width)
    blanks = [series.str.count_matches(" ").sum() / len(table) for series in cells]
    return bool(cells) and (gaps > PROSE_GAPS or max(blanks) > PROSE_BLANKS)


def _tables(part: Part, options: ReadOptions, known: FileSpelling, notes: list[str]) -> list[Part]:
    return layout.find_tables(part, options, known, notes) if part.is_grid else [part]


def headers(raw: Content | Part, known: FileSpelling) -> set[str]:
    """Those of a file's tables, or none if it needs options to be read."""
    if isinstance(raw, Part):
        return set(raw.cells.columns)
    try:
        parts = unpack.parts(raw, ReadOptions(), known, [])
        tables = [each for part in parts for each in _tables(part, ReadOptions(), known, [])]
    except InputError:
        return set()
    return {name for table in tables for name in table.cells.columns}


def from_records(
    records: Records, options: ReadOptions, known: FileSpelling, wanted: Collection[str] = ()
) -> Table:
    """A table from rows that each map columns to values. A model also reads the `wanted` ones."""
    counts = Counter(name for record in records for name in record)
    names = list(counts)
    if known.columns and len(counts.keys() - known.columns.keys()) > MOST_STRANGE_KEYS:
        own = {name.casefold() for name in [*known.columns, *wanted]}
        # A key that most rows have may date them, under any name.
        usual = {name for name in names if 2 * counts[name] > len(records)}
        names = [name for name in names if name.casefold() in own or name in usual]
    limits.check_shape(len(records), len(names))
    sent = sum(len(name) * count for name, count in counts.items())
    limits.table_from(sent).check(len(records) * len(names) * limits.CELL_BYTES)
    columns = [from_values(name, [record.get(name) for record in records]) for name in names]
    return from_columns(columns, options, known)


def from_columns(columns: list[pl.Series], options: ReadOptions, known: FileSpelling) -> Table:
    """A table from columns of numbers or of text, which is read as a file's cells are."""
    notes: list[str] = []
    frame = with_known_headers(pl.DataFrame(columns), known)
    frame, spelling = typed(frame, None, options, known, notes)
    return dated(frame, spelling, options, known, notes)
