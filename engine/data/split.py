"""Deal rows into training, validation and test parts."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from biogp.engine.arrays import Floats
from biogp.engine.params import Split
from biogp.engine.problems import InputError, counted, listed

Parts = NDArray[np.int8]  # for each row, its index in PARTS, or UNUSED
PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST, UNUSED = 0, 1, 2, -1
MIN_ROWS = 6
MIN_ROWS_TO_HOLD_OUT = 40


def resolve(split: Split, rows: int) -> Split:
    if split.method != "auto":
        return split
    if rows < MIN_ROWS_TO_HOLD_OUT and "fractions" not in split.model_fields_set:
        return Split(method="random", fractions=(1, 0, 0))
    return split.model_copy(update={"method": "random"})


def deal(split: Split, frame: pl.DataFrame, seed: int) -> Parts:
    random, rows = np.random.default_rng(seed), len(frame)
    if split.method == "given":
        parts = _given(frame.get_column(str(split.column)))
    elif split.method == "group":
        parts = _by_group(frame.get_column(str(split.column)), split, random)
    else:
        order = random.permutation(rows) if split.method == "random" else np.arange(rows)
        parts = _cut((order + 0.5) / rows, split)
    training = int(np.sum(parts == TRAIN))
    if training < MIN_ROWS:
        raise InputError(
            f"The split leaves {counted(training, 'training row')}, and a fit needs {MIN_ROWS}."
        )
    return parts


def _cut(places: Floats, split: Split) -> Parts:
    """The parts of rows that have places between 0 and 1."""
    return np.searchsorted(np.cumsum(split.fractions[:2]), places).astype(np.int8)


def _given(labels: pl.Series) -> Parts:
    names = labels.cast(pl.String).str.to_lowercase()
    strange = names.filter(~names.is_in(PARTS)).unique(maintain_order=True)
    if len(strange):
        raise InputError(
            f"The column {labels.name!r} must hold {listed(PARTS, 'or')}, "
            f"not {listed(strange, most=3)}."
        )
    return names.replace_strict(PARTS, range(len(PARTS))).to_numpy().astype(np.int8)


def _by_group(labels: pl.Series, split: Split, random: np.random.Generator) -> Parts:
    group = labels.rank("dense").to_numpy().astype(np.int64) - 1
    wanted = np.flatnonzero(split.fractions)
    if group.max() + 1 < len(wanted):
        raise InputError(
            f"The column {labels.name!r} has {counted(group.max() + 1, 'group')}, "
            f"and the split needs {len(wanted)}."
        )
    group = random.permutation(group.max() + 1)[group]
    shares = np.bincount(group) / len(group)
    # Each wanted part gets the groups whose middles fall in its share, and one at least.
    middles, ends = np.cumsum(shares) - shares / 2, np.cumsum(split.fractions)
    parts, start = np.empty(len(shares), np.int8), 0
    for done, part in enumerate(wanted, 1):
        end = int(np.searchsorted(middles, ends[part]))
        end = min(max(end, start + 1), len(shares) - len(wanted) + done)
        parts[start:], start = part, end
    return np.take(parts, group)
