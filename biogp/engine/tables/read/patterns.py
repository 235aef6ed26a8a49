"""Regular expressions over columns of text."""

import re

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Mask

FEW_CELLS = 1000  # Python searches so few in less time than polars takes to compile a pattern
SAMPLE_CELLS = 50  # enough to show what most of a column is
MOST = 0.9  # of a sample, which leaves room for a few stray cells
LONGEST_LOOK = 200  # letters of a cell, so that a long one cannot make a search slow


def contains(cells: pl.Series, pattern: str) -> Mask:
    if len(cells) > FEW_CELLS:
        return cells.str.contains(pattern).fill_null(False).to_numpy()
    search = re.compile(pattern).search
    return np.array([cell is not None and bool(search(cell)) for cell in cells.to_list()], bool)


def any_contains(cells: pl.Series, pattern: str) -> bool:
    """Most often one of the first cells does, and the rest need no look."""
    first = cells.head(SAMPLE_CELLS).to_list()
    if any(cell is not None and re.search(pattern, cell) for cell in first):
        return True
    return len(cells) > SAMPLE_CELLS and cells.str.contains(pattern).any()


def looks_like(cells: pl.Series, pattern: str, share: float = MOST) -> bool:
    """Whether that share of a sample matches, in lower case."""
    sample = cells.drop_nulls() if cells.has_nulls() else cells
    if len(sample) > 2 * SAMPLE_CELLS:
        sample = sample.gather_every(len(sample) // SAMPLE_CELLS)
    texts = [cell.strip().lower()[:LONGEST_LOOK] for cell in sample.to_list()]
    matches = sum(re.search(pattern, text) is not None for text in texts)
    return bool(texts) and matches >= share * len(texts)
