"""A column as a slow thing follows it, such as a building the weather."""

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Floats, Integers, Mask
from biogp.engine.inputs.variables import Namer, Variable
from biogp.engine.tables.time.periods import Periods
from biogp.engine.tables.time.zones import DAY, HOUR


def smoothed_variable(raw: Variable, hours: int, namer: Namer) -> Variable:
    return Variable(
        name=namer.new(f"{raw.name}_{hours}h"),
        column=raw.column,
        kind="smoothed",
        definition=f"{raw.column!r}, smoothed over earlier rows with a half-life of {hours} hours",
        half_life_seconds=hours * HOUR,
    )


def smoothed(values: Floats, times: Periods, rows: Mask, half_life: int) -> Floats:
    """s = x + (s_before - x) * 0.5**(t / half_life), with t the local time since the row before.

    The first of `rows` that has a value keeps it. Where the clocks go back, t is 0. Other rows that
    share a stamp ask "what if", and each follows the stamp before.
    """
    order = times.in_order(rows & times.known & ~np.isnan(values))
    local = times.local[order]
    passed = np.cumsum(np.maximum(np.diff(local, prepend=local[:1]), 0))
    ordered = values[order]
    means = pl.Series(ordered).ewm_mean_by(pl.Series(passed), half_life=f"{half_life}i").to_numpy()
    stamps = times.start[order]
    if (stamps[1:] == stamps[:-1]).any():
        means = means + _what_ifs(ordered, stamps, passed / half_life, times.step)
    found = np.full(len(values), np.nan)
    found[order] = means
    return found


def _what_ifs(values: Floats, stamps: Integers, half_lives: Floats, step: int) -> Floats:
    """How far each row's smoothed value lies from that of the first row with its stamp."""
    first, end = np.searchsorted(stamps, stamps), np.searchsorted(stamps, stamps, "right")
    is_clock_change = (end - first == 2) & (first > 0) & (step < DAY)
    since_stamp_before = (half_lives - half_lives[first - 1]).clip(0)
    kept = np.where(first > 0, 0.5**since_stamp_before, 0)
    differences: Floats = (values - values[first]) * (1 - kept) * ~is_clock_change
    return differences
