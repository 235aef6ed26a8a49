"""The blocks of a grid: each a header, and the rows below it."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.arrays import Integers
from biogp.engine.common.problems import InputError, counted
from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read.looks import SAMPLE_ROWS, Looks
from biogp.engine.tables.read.vocabulary import UNIT_CELL

FEWEST_ROWS = 5  # fewer, beside a longer table, are account details or a summary
MOST_TABLES = limits.Limit(20_000, "tables in a file")
HEADER_ROWS = 20  # above the values, among which the header is sought


@dataclass
class Block:
    header: int | None
    start: int
    stop: int


def find_blocks(grid: pl.DataFrame, rows: Looks, options: ReadOptions) -> list[Block]:
    """Those that are tables, or the one that `table` picks."""
    return _chosen(grid, _blocks(grid, rows, options.header_row), rows, options)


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
        is_alone = len(run) == 1 and not is_repeat
        if run[0] > data[0] and _is_remark(grid, rows, header, is_alone):
            continue
        last.stop = int(run[0])
        MOST_TABLES.check(len(blocks))
        blocks.append(Block(header, int(run[-1]) + 1, size))
    top, below = int(data[0]), data[1:SAMPLE_ROWS]
    has_numbers_for_names = rows.has_words[top] and not rows.has_words[below].any()
    if len(blocks) == 1 and has_numbers_for_names:
        return [Block(top, top + 1, size)]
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
