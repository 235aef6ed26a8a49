"""Work on cells in batches: long columns in slices, to save memory, and short ones together."""

import math
from collections.abc import Callable, Iterator

import polars as pl

BATCH_ROWS = 100_000  # a step's result is then a few megabytes, and its call costs next to nothing


def batches(column: pl.Series) -> Iterator[pl.Series]:
    """At least one, even of an empty column."""
    for start in range(0, len(column) or 1, BATCH_ROWS):
        yield column.slice(start, BATCH_ROWS)


def stacks(frame: pl.DataFrame) -> Iterator[tuple[list[str], pl.Series]]:
    """The names of as many columns as fill a batch, and their cells one below another.

    It empties `frame`, so that a column can be freed as soon as it is done with.
    """
    names, count = frame.columns, max(BATCH_ROWS // max(len(frame), 1), 1)
    for first in range(0, len(names), count):
        own = names[first : first + count]
        yield own, pl.concat([frame.drop_in_place(name) for name in own], rechunk=len(own) > 1)


def thinned(column: pl.Series, most: int) -> pl.Series:
    """Evenly spaced cells from all along it."""
    return column.gather_every(math.ceil(len(column) / most)) if len(column) > most else column


def rewritten(column: pl.Series, rewrite: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Batches that come out as they were are not copied."""
    if len(column) <= BATCH_ROWS:
        return rewrite(column)
    pairs = ((batch, rewrite(batch)) for batch in batches(column))
    return pl.concat([old if new.equals(old) else new for old, new in pairs], rechunk=False)
