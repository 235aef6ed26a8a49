"""Deal rows into training, validation and test parts."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from biogp.engine.common.arrays import Floats, Integers, Mask
from biogp.engine.common.problems import InputError, counted, listed
from biogp.engine.inputs.repeats import Repeats
from biogp.engine.params.fit import FRACTIONS, FitParams, Split
from biogp.engine.params.presets import MIN_ROWS_TO_HOLD_OUT
from biogp.engine.tables.table import OFFSET, Table
from biogp.engine.tables.time.periods import Periods
from biogp.engine.tables.time.zones import DAY, WEEK

Parts = NDArray[np.int8]  # for each row, its index in PARTS, or UNUSED
PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST, UNUSED = 0, 1, 2, -1
MIN_ROWS = 6
FEWEST_BLOCKS = 10
GOLDEN = (5**0.5 - 1) / 2  # steps of this size spread any share of the blocks evenly over time


def resolve(params: FitParams, rows: Mask, times: Periods | None, repeats: Repeats | None) -> Split:
    split = params.split
    if split.method == "folds" and split.fractions[0] < 1:
        return split.model_copy(update={"fractions": (1, 0, 0)})
    if split.method != "auto":
        return split
    method = "random" if times is None else "ordered" if params.horizon else "blocks"
    distinct = len(repeats.firsts) if repeats else rows.sum()
    is_small = distinct < MIN_ROWS_TO_HOLD_OUT and split.fractions == FRACTIONS
    return split.model_copy(
        update={"method": method} | ({"fractions": (1, 0, 0)} if is_small else {})
    )


def deal(
    split: Split,
    table: Table,
    rows: Mask,
    times: Periods | None,
    seed: int,
    repeats: Repeats | None,
) -> Parts:
    """`repeats` are those among `rows`, if the method is `random`."""
    parts, usable = np.full(len(rows), UNUSED, np.int8), rows
    if split.test_from and times:
        late = rows & times.since(split.test_from, OFFSET in table.extra)
        if not late.any():
            raise InputError(f"No row is as late as `test_from`, {split.test_from.isoformat()}.")
        parts[late] = TEST
        rows = rows & ~late
        train, validation, _ = split.fractions
        shares = train / (train + validation), validation / (train + validation), 0
        split = split.model_copy(update={"fractions": shares})
    random = np.random.default_rng(seed)
    if not rows.any():
        pass
    elif split.method == "given":
        parts[rows] = _given(table[str(split.column)].filter(rows))
    elif split.method == "group":
        parts[rows] = _by_group(table[str(split.column)].filter(rows), split, random)
    else:
        places = _places(split, int(rows.sum()), times.local[rows] if times else None, random)
        if repeats:
            drawn = np.ones(len(rows))  # `test_from` has placed some of them already
            drawn[rows] = places
            places = repeats.places(drawn[usable])[rows[usable]]
        parts[rows] = _cut(places, split)
    training = int(np.sum(parts == TRAIN))
    if training < MIN_ROWS:
        raise InputError(
            f"The split leaves {counted(training, 'training row')}, and a fit needs {MIN_ROWS}."
        )
    return parts


def _places(
    split: Split, count: int, local: Integers | None, random: np.random.Generator
) -> Floats:
    """For each row a place between 0 and 1. Rows of one block share theirs."""
    if split.method == "random":
        return (random.permutation(count) + 0.5) / count
    order = np.arange(count) if local is None else local
    if split.method == "blocks" and np.ptp(order) >= FEWEST_BLOCKS * DAY - DAY:
        order = (random.random() + GOLDEN * _blocks(order)) % 1
    _, which, counts = np.unique(order, return_inverse=True, return_counts=True)
    return np.take(np.cumsum(counts) - counts / 2, which) / count


def _blocks(local: Integers) -> Integers:
    """Each row's week or, where those are too few, its day. They are numbered from 0."""
    has_weeks = np.ptp(local) >= FEWEST_BLOCKS * WEEK - DAY
    block = (local + 3 * DAY) // WEEK if has_weeks else local // DAY  # weeks start on Monday
    return np.unique(block, return_inverse=True)[1]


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
