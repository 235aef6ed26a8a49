"""Find the table in a grid of cells: its header, its rows, and what surrounds them."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import cast

import numpy as np
import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.arrays import Integers, Mask
from biogp.engine.common.problems import InputError, counted, listed
from biogp.engine.tables.batches import rewritten, stacks
from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read import day_blocks, day_rows
from biogp.engine.tables.read.looks import SAMPLE_ROWS, Looks, classify_as_known, kinds
from biogp.engine.tables.read.part import Choice, Part
from biogp.engine.tables.read.patterns import contains
from biogp.engine.tables.read.vocabulary import SUMMARY, TOTAL, UNIT_CELL
from biogp.engine.tables.spelling import FileSpelling, Spelling

FEWEST_ROWS = 5  # fewer, beside a longer table, are account details or a summary
MOST_TABLES = limits.Limit(20_000, "tables in a file")
HEADER_ROWS = 20  # above the values, among which the header is sought
MOST_TOTALS, MOST_TOTALS_SHARE = 3, 0.1  # with more rows of it, "Total" is a category
LISTED_ROWS = 4


@dataclass
class Block:
    header: int | None
    start: int
    stop: int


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
    blocks = _chosen(grid, _blocks(grid, rows, options.header_row), rows, options)
    kept = _kept_rows(grid, rows, blocks, known, notes)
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
    notes += ["Each row took its date from the last line that has one."] if headings else []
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


def _kept_rows(
    grid: pl.DataFrame, rows: Looks, blocks: list[Block], known: FileSpelling, notes: list[str]
) -> Mask:
    """The blocks' rows, less those that are no data. The notes count all that are skipped."""
    inside, is_header = np.zeros((2, len(grid)), bool)
    for block in blocks:
        if block.header is not None:
            is_header[block.header] = True
        if block.header is not None and block.start + 1 < block.stop:
            block.start += set(grid.row(block.start)) <= {None, "-"}  # a unit row with no units
        inside[block.start : block.stop] = True
    block = blocks[0]
    body = grid[block.start : block.stop]
    labels = grid[:, next((place for place, column in enumerate(body) if column.count()), 0)]
    header = None if block.header is None else labels[block.header]
    totals = inside & _totals(labels, rows, known.columns.get(header or ""), int(inside.sum()))
    # A full row between others, with categories but a word for its number, is a row with a gap.
    is_before_values = np.logical_or.accumulate((inside & rows.has_values)[::-1])[::-1]
    has_gap = rows.is_full & ~rows.is_prose & is_before_values
    if block.header is not None:
        has_gap &= labels.ne_missing(header).to_numpy()
    remarks = inside & rows.has_words & ~rows.has_values & ~totals & ~has_gap
    _note_skipped(~(inside | rows.is_empty | is_header), "outside the table", notes)
    _note_skipped(totals, "of totals", notes)
    _note_skipped(remarks, "of text or repeated headers", notes)
    _note_skipped(rows.is_empty, "with nothing in it", notes)
    kept: Mask = inside & ~(rows.is_empty | totals | remarks)
    return kept


def _totals(labels: pl.Series, rows: Looks, known: Spelling | None, table_rows: int) -> Mask:
    totals = contains(labels, TOTAL) | (contains(labels, SUMMARY) & rows.has_words)
    if known and known.levels:
        levels = [level.lower() for level in known.levels]
        is_level: Mask = labels.str.to_lowercase().is_in(levels).fill_null(False).to_numpy()
        return totals & ~is_level
    is_rare = totals.sum() <= max(MOST_TOTALS, MOST_TOTALS_SHARE * table_rows)
    return totals if is_rare else totals & rows.has_words


def _note_skipped(skipped: Mask, kind: str, notes: list[str]) -> None:
    if count := int(skipped.sum()):
        first = (np.flatnonzero(skipped)[:LISTED_ROWS] + 1).tolist()
        more = [0] * (count - LISTED_ROWS)  # only counted
        places = listed(first + more, most=LISTED_ROWS)
        notes.append(f"Skipped {counted(count, 'row')} {kind}: {places}.")


def _blocks(grid: pl.DataFrame, rows: Looks, header_row: int | None) -> list[Block]:
    """Each header, with the rows from the next row of values to the next, different header."""
    data, size = np.flatnonzero(rows.has_values), len(grid)
    if header_row is not None and header_row > size:
        raise InputError(f"`header_row` is {header_row}, and the file has {counted(size, 'row')}.")
    if header_row is not None:
        return [Block(header_row - 1 if header_row else None, header_row, size)]
    first = int(np.argmax(~rows.is_empty))
    if not len(data):
        return [Block(first, first + 1, size)]
    blocks = [Block(None, first, size)]
    for run in _runs_of_text(rows, data):
        candidates = run[rows.is_full[run]]
        if len(run) and not len(candidates) and _heads_a_narrow_table(grid, rows, int(run[-1])):
            candidates = run[-1:]
        is_footer = len(run) > 0 and run[-1] > data[-1]
        if not len(candidates) or is_footer:
            continue
        header, last = _best_header(grid, candidates, rows), blocks[-1]
        is_repeat = last.header is not None and grid.row(header) == grid.row(last.header)
        if is_repeat and len(candidates) == len(run):
            continue  # the same table goes on, as on a new page
        if run[0] > data[0] and _is_remark(grid, rows, header, len(run) == 1 and not is_repeat):
            continue
        last.stop = int(run[0])
        MOST_TABLES.check(len(blocks))
        blocks.append(Block(header, int(run[-1]) + 1, size))
    has_numbers_for_names = (
        rows.has_words[data[0]] and not rows.has_words[data[1:SAMPLE_ROWS]].any()
    )
    if len(blocks) == 1 and has_numbers_for_names:
        return [Block(int(data[0]), int(data[0]) + 1, size)]
    return blocks


def _heads_a_narrow_table(grid: pl.DataFrame, rows: Looks, row: int) -> bool:
    """Beside a wider table its header is not full, but it fills just the columns of its rows."""
    is_apart = row == 0 or rows.is_empty[row - 1]
    below = slice(row + 1, row + 1 + FEWEST_ROWS)
    if not is_apart or rows.has_values[below].sum() < FEWEST_ROWS:
        return False
    filled = {tuple(cell is not None for cell in each) for each in grid[row : below.stop].rows()}
    return len(filled) == 1 and sum(filled.pop()) > 1


def _runs_of_text(rows: Looks, data: Integers) -> list[Integers]:
    """The rows of text, in groups that no row of values parts."""
    text = np.flatnonzero(rows.has_words & ~rows.has_values)
    values_above = np.searchsorted(data, text)
    return np.split(text, np.flatnonzero(np.diff(values_above)) + 1)


def _is_remark(grid: pl.DataFrame, rows: Looks, row: int, is_alone: bool) -> bool:
    """Whether a row of text among the data is something less than the header of a new table."""
    distinct_cells = set(grid.row(row)) - {None}
    columns = grid.width - 1  # the grid has one to spare
    if len(distinct_cells) == 1 and columns > 1:
        return True
    stands_apart = rows.is_prose[row] or rows.is_empty[row - 1]
    return is_alone and not stands_apart


def _best_header(grid: pl.DataFrame, candidates: Integers, rows: Looks) -> int:
    """Of the rows of text just above the values, the last with the most names that are no units."""
    near = candidates[-HEADER_ROWS:].tolist()
    for above, below in pairwise(near):
        if rows.is_empty[above:below].any():
            near = near[near.index(below) :]

    def distinct_names(row: int) -> int:
        names = [cell for cell in grid.row(row) if cell]
        units = sum(bool(re.fullmatch(UNIT_CELL, name)) for name in names)
        return len(set(names)) if 2 * units <= len(names) else 0

    best = max(reversed(near), key=distinct_names)
    return int(best if distinct_names(best) else near[0])


def _chosen(
    grid: pl.DataFrame, blocks: list[Block], rows: Looks, options: ReadOptions
) -> list[Block]:
    """A short block counts if it has the header of a long one, as a last day cut short does."""
    sizes = [int(rows.has_values[block.start : block.stop].sum()) for block in blocks]
    least = min(FEWEST_ROWS, max(sizes))
    tables = [block for block, size in zip(blocks, sizes, strict=True) if size >= least]
    if options.table and options.table > len(tables):
        raise InputError(
            f"`table` is {options.table}, and the file holds {counted(len(tables), 'table')}."
        )
    if options.table:
        return [tables[options.table - 1]]
    headers = {grid.row(block.header) for block in tables if block.header is not None}
    return [
        block
        for block, size in zip(blocks, sizes, strict=True)
        if size >= least or (block.header is not None and grid.row(block.header) in headers)
    ]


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
        if index > last_named and column.count() < len(column) / 2 and kinds(column)[0].any():
            row = places[column.is_not_null().arg_true()[0]] + 1
            raise InputError(
                f"Row {row} has more cells than the header. Quote any that hold the separator."
            )
        unmarked = re.sub(r"^(#\s+|'(?=[=+@-]))", "", name or "")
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


def without_sum_row(frame: pl.DataFrame, known: FileSpelling, notes: list[str]) -> pl.DataFrame:
    """Drop a last row that has no label, and holds only the sums of the rows above it."""
    last = {name: cell for name, cell in frame.row(-1, named=True).items() if cell is not None}
    if known.columns and len(last) == frame.width:
        return frame  # a model answers every whole row, whatever the rows above add up to
    is_sum = [
        isinstance(cell, float)
        and cell
        and np.isclose(2 * cell, float(frame[name].sum()), rtol=1e-4, atol=0)
        for name, cell in last.items()
    ]
    if len(frame) > FEWEST_ROWS and last and all(is_sum):
        notes.append("Skipped the last row: it holds the sums of the others.")
        return frame.head(-1)
    return frame
