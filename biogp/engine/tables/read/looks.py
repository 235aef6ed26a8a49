"""What each row of a grid looks like: values, words, or nothing."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Mask
from biogp.engine.tables.batches import batches, stacks
from biogp.engine.tables.read.patterns import contains
from biogp.engine.tables.read.vocabulary import IS_GAP, VALUE
from biogp.engine.tables.spelling import FileSpelling

SAMPLE_ROWS = 200  # enough to show the shape of a table, and quick for one of any length
HEADER_SHARE = 0.6  # of the table's columns, that a header must fill
MOST_GAPS = 2  # words in place of numbers, in a row of data
GAP_REPEATS = 3  # a word that comes so often among a column's numbers stands for a missing one


@dataclass
class Looks:
    is_empty: Mask
    has_values: Mask  # a number or a date, where the table has them
    has_words: Mask  # text, where the table has numbers or dates
    is_prose: Mask  # all words, or several: no mere gap in a row with categories
    is_full: Mask  # it fills most of the table's columns


class Kinds(NamedTuple):
    """For each cell. One that is empty, or marks a gap, is neither."""

    is_value: Mask
    is_word: Mask


def kinds(column: pl.Series) -> Kinds:
    values, words = zip(*map(_kinds, batches(column)), strict=True)
    return Kinds(np.concatenate(values), np.concatenate(words))


def _kinds(column: pl.Series) -> tuple[Mask, Mask]:
    """Plain numbers need no look at their spelling."""
    is_value = column.cast(pl.Float64, strict=False).is_not_null().to_numpy(writable=True)
    is_word = ~is_value & column.is_not_null().to_numpy()
    if len(rest := np.flatnonzero(is_word)):
        is_value[rest] = contains(column.gather(rest), VALUE)
        rest = rest[~is_value[rest]]
        is_word &= ~is_value
        is_word[rest] = ~contains(column.gather(rest), IS_GAP)
    return is_value, is_word


def _kinds_by_column(grid: pl.DataFrame) -> Iterator[tuple[str, Mask, Mask]]:
    for names, stack in stacks(grid):
        values, words = (each.reshape(len(names), -1) for each in kinds(stack))
        yield from zip(names, values, words, strict=True)


def _are_gaps(column: pl.Series, labels: pl.Series, is_word: Mask) -> Mask:
    """Words that stand again and again for a number, in rows that each have their own label.

    A header that comes again has the same label, or repeats the column's first word.
    """
    found = np.zeros(len(column), bool)
    if column.name == labels.name or is_word.sum() < GAP_REPEATS:
        return found
    rows = pl.DataFrame({"word": column, "label": labels}).with_row_index().filter(is_word)
    is_header = pl.col("word") == pl.col("word").first()
    rows = rows.filter(~is_header & pl.col("label").is_not_null() & pl.col("label").is_unique())
    found[rows.filter(pl.len().over("word") >= GAP_REPEATS)["index"].to_numpy()] = True
    return found


def classify(grid: pl.DataFrame, categories: Collection[str] = ()) -> Looks:
    """`categories` are the grid's columns that are known to hold text, however it looks."""
    filled = np.zeros(len(grid), np.int16)
    values, words = filled.copy(), filled.copy()
    for column in grid:
        filled += column.is_not_null().to_numpy()
    sample = np.flatnonzero(filled)
    sample = sample[:: math.ceil(len(sample) / SAMPLE_ROWS)].copy()  # a view would keep all
    width = np.median(filled[sample])
    sample = sample[filled[sample] >= HEADER_SHARE * width]
    labels = grid.to_series()
    for name, is_value, is_word in _kinds_by_column(grid.drop(categories)):
        if is_value[sample].any():
            is_word &= ~_are_gaps(grid[name], labels, is_word)
        if is_value[sample].sum() >= max(int(is_word[sample].sum()), 1):
            values += is_value
            words += is_word
    # A title that begins with a number, or a header with years among its names, has more words.
    is_above_the_data = ~np.logical_or.accumulate((values > 0) & (words == 0))
    is_heading = is_above_the_data & (words >= values)
    return Looks(
        is_empty=filled == 0,
        has_values=(values > 0) & ~is_heading,
        has_words=words > 0,
        is_prose=(words == filled) | (words > MOST_GAPS),
        is_full=filled >= max(HEADER_SHARE * width, min(2, width)),
    )


def classify_as_known(grid: pl.DataFrame, known: FileSpelling) -> Looks:
    """The model's headers mark its header, and what its columns held marks a row as data."""
    top = grid.head(SAMPLE_ROWS).rows() if known.columns else []
    counts = [len(known.columns.keys() & set(row)) for row in top]
    if not any(counts):
        return classify(grid)
    header = counts.index(max(counts))
    spellings = {
        column: known.columns[name]
        for column, name in zip(grid.columns, top[header], strict=True)
        if name in known.columns
    }
    looks = classify(grid, [column for column, own in spellings.items() if own.type == "text"])
    first = min(spellings)
    is_header = grid[first].eq_missing(grid[first][header]).to_numpy(writable=True)
    is_data = np.zeros(len(grid), bool)
    for column, own in spellings.items():
        if held := own.levels + own.missing_words:
            is_data |= grid[column].is_in(held).fill_null(False).to_numpy()
    is_data[: header + 1] = False
    is_header &= ~is_data
    return Looks(
        is_empty=looks.is_empty,
        has_values=(looks.has_values | is_data) & ~is_header,
        has_words=(looks.has_words & ~is_data) | is_header,
        is_prose=looks.is_prose | is_header,
        is_full=looks.is_full | is_header,
    )
