"""From a grid of cells to its tables, each with named columns."""

import re
from dataclasses import replace
from typing import cast

import numpy as np
import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.arrays import Integers
from biogp.engine.common.problems import InputError
from biogp.engine.tables.batches import rewritten, stacks
from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read import day_blocks, day_rows
from biogp.engine.tables.read.blocks import find_blocks
from biogp.engine.tables.read.looks import SAMPLE_ROWS, classify_as_known, kinds
from biogp.engine.tables.read.part import Choice, Part
from biogp.engine.tables.read.skipped import kept_rows
from biogp.engine.tables.spelling import FileSpelling

# Before a header may stand the mark of a comment, or the apostrophe that keeps it from being run.
HEADER_MARK = re.compile(r"^(#\s+|'(?=[=+@-]))")


def find_tables(
    part: Part, options: ReadOptions, known: FileSpelling, notes: list[str]
) -> list[Part]:
    """Each table of a grid under its header, or the one that `table` picks."""
    grid = _trimmed(part.take_cells())
    if not any(column.count() for column in grid):
        raise InputError("The file is empty.")
    rows = classify_as_known(grid, known)
    for row in np.flatnonzero(rows.has_words & rows.has_values)[:SAMPLE_ROWS].tolist():
        if day_rows.names_intervals(grid.row(row)):
            rows.has_values[row], rows.is_prose[row] = False, True
    blocks = find_blocks(grid, rows, options)
    kept = kept_rows(grid, rows, blocks, known, notes)
    if not kept.any():
        raise InputError("The file has a header but no rows.")
    headings = day_blocks.headings(grid, kept)
    tables, own_notes = [], list[str]()
    for number, block in enumerate(blocks, 1):
        places = np.flatnonzero(kept[block.start : block.stop])
        places += block.start
        if headings:
            places = places[headings.is_reading[places]]
        if len(places):
            frame = _named(grid, block.header, places, own_notes)
            frame = headings.dating(frame, places) if headings else frame
            choice = Choice("table", number) if len(blocks) > 1 else None
            tables.append(replace(part, cells=frame, is_grid=False, choice=choice))
    notes += dict.fromkeys(own_notes)
    if headings:
        notes.append("Each row took its date from the last line that has one.")
    return tables


def _trimmed(cells: pl.DataFrame) -> pl.DataFrame:
    """Without blanks around a cell. It empties `cells`, so that a column that changes is freed."""
    height, columns = len(cells), {}
    for names, stack in stacks(cells):
        trimmed = rewritten(stack, _trim)
        for place, name in enumerate(names):
            columns[name] = trimmed.slice(place * height, height)
    return pl.DataFrame(columns)


def _trim(cells: pl.Series) -> pl.Series:
    cells = cells.str.strip_chars()
    lengths = cells.str.len_bytes()
    limits.CELL_LENGTH.check(cast(int, lengths.max() or 0))
    return cells.replace("", None) if lengths.min() == 0 else cells


def _named(
    grid: pl.DataFrame, header: int | None, places: Integers, notes: list[str]
) -> pl.DataFrame:
    given = [None] * grid.width if header is None else list(grid.row(header))
    columns: dict[str, pl.Series] = {}
    body = grid[int(places[0]) : int(places[-1]) + 1]
    body = body if len(body) == len(places) else grid[places]
    last_named = max((index for index, name in enumerate(given) if name), default=grid.width)
    for index, (name, column) in enumerate(zip(given, body, strict=True)):
        if name is None and not column.count():
            continue
        # Such a row has most likely an unquoted separator in it, which has moved its cells along.
        is_overflow = index > last_named and column.count() < len(column) / 2
        if is_overflow and kinds(column).is_value.any():
            row = places[column.is_not_null().arg_true()[0]] + 1
            raise InputError(
                f"Row {row} has more cells than the header. Quote any that hold the separator."
            )
        unmarked = HEADER_MARK.sub("", name or "")
        stem = " ".join(unmarked.split()) or f"column_{len(columns) + 1}"
        name, count = stem, 1
        while name in columns:
            count += 1
            name = f"{stem}_{count}"
        if name != stem:
            notes.append(f"A second column named {stem!r} is now {name!r}.")
        columns[name] = column
    if header is None:
        notes.append("The file has no header, so its columns are column_1, column_2 and so on.")
    return pl.DataFrame(columns)
