"""Rows that are no data: titles, totals, remarks and empty rows. The notes count them all."""

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Mask
from biogp.engine.common.problems import counted, listed
from biogp.engine.tables.read.blocks import FEWEST_ROWS, Block
from biogp.engine.tables.read.looks import Looks
from biogp.engine.tables.read.patterns import contains
from biogp.engine.tables.read.vocabulary import SUMMARY, TOTAL
from biogp.engine.tables.spelling import FileSpelling, Spelling

MOST_TOTALS, MOST_TOTALS_SHARE = 3, 0.1  # with more rows of it, "Total" is a category
LISTED_ROWS = 4  # that a note names by number
SUM_TOLERANCE = 1e-4  # a printed sum is of the numbers before they were rounded


def kept_rows(
    grid: pl.DataFrame, rows: Looks, blocks: list[Block], known: FileSpelling, notes: list[str]
) -> Mask:
    """The blocks' rows, less those that are no data."""
    inside, is_header = np.zeros((2, len(grid)), bool)
    for block in blocks:
        if block.header is not None:
            is_header[block.header] = True
            has_several_rows = block.start + 1 < block.stop
            if has_several_rows and set(grid.row(block.start)) <= {None, "-"}:
                block.start += 1  # a row of units that gives none
        inside[block.start : block.stop] = True
    block = blocks[0]
    body = grid[block.start : block.stop]
    first_filled = next((place for place, column in enumerate(body) if column.count()), 0)
    labels = grid.to_series(first_filled)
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
        places = listed(first)
        if count > LISTED_ROWS:
            places = f"{', '.join(map(str, first))} and {count - LISTED_ROWS:,} more"
        notes.append(f"Skipped {counted(count, 'row')} {kind}: {places}.")


def without_sum_row(frame: pl.DataFrame, known: FileSpelling, notes: list[str]) -> pl.DataFrame:
    """Drop a last row that has no label, and holds only the sums of the rows above it."""
    last = {name: cell for name, cell in frame.row(-1, named=True).items() if cell is not None}
    if known.columns and len(last) == frame.width:
        return frame  # a model answers every whole row, whatever the rows above add up to
    are_sums = (_is_sum(cell, frame[name]) for name, cell in last.items())
    if len(frame) > FEWEST_ROWS and last and all(are_sums):
        notes.append("Skipped the last row: it holds the sums of the others.")
        return frame.head(-1)
    return frame


def _is_sum(last: object, column: pl.Series) -> bool:
    """Of the cells above it, so that the whole column adds up to twice as much."""
    if not isinstance(last, float) or last == 0:
        return False
    return bool(np.isclose(2 * last, float(column.sum()), rtol=SUM_TOLERANCE, atol=0))
