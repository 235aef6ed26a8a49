"""A meter that repeats one reading, and one that makes up for lost time. Rows are in time order."""

import numpy as np

from biogp.engine.buildings.faults.dates import follows_gap
from biogp.engine.common.arrays import Floats, Integers, Mask
from biogp.engine.tables.time.periods import Periods
from biogp.engine.tables.time.zones import DAY, WEEK

LONGER = 3  # times the longest repeats that the meter often has
OFTEN = 0.97  # the quantile of its repeats' lengths that stands for those
FAINT = 0.15  # of the mean use; in a quiet season a pilot light, or a coarse register, repeats
NEAR_FLOOR = 1.1  # the readings beside a base load that use has sunk to
LEAST_WEATHER, OF_A_BILL = 5, 0.2  # days of one temperature; the share of a bill that spoils it
CATCH_UP = 1.5  # times the highest reading nearby
NEARBY_ROWS = 2  # on each side, where a week holds fewer


def repeated(values: Floats, step: int, earlier: Floats | None) -> Mask:
    """Readings other than 0 that stay the same for a day or more, as the meter's seldom do.

    `earlier` readings show what is usual for it. A meter that mostly repeats has a constant load.
    """
    found = _long_repeats(values, step)
    usual = found if earlier is None else _long_repeats(earlier, step)
    is_constant = usual.mean() > 0.5
    return np.zeros_like(found) if is_constant else found


def _long_repeats(values: Floats, step: int) -> Mask:
    is_new = np.r_[True, ~np.isclose(values[1:], values[:-1], rtol=1e-9, atol=0)]
    firsts = np.flatnonzero(is_new)
    lengths, levels = np.diff(firsts, append=len(values)), values[firsts]
    usual = 1
    if np.count_nonzero(levels) > 1:
        usual = np.quantile(lengths[levels != 0], OFTEN, method="lower")
    is_long = (lengths >= LONGER * usual) & (lengths * step >= DAY) & (levels != 0)
    return np.repeat(is_long & ~_is_base_load(levels, step), lengths)


def repeated_weather(daily: Floats) -> Mask:
    """From each row's daily temperatures, padded with NaN. Gaps are often filled with 0."""
    is_known = ~np.isnan(daily)
    firsts = np.flatnonzero(np.diff(daily[is_known].round(6), prepend=np.inf))
    lengths = np.diff(firsts, append=is_known.sum())
    is_stuck = np.zeros(daily.shape, bool)
    if len(lengths) > 1:
        usual = np.quantile(lengths, OFTEN, method="lower")
        is_stuck[is_known] = np.repeat(lengths >= max(LONGER * usual, LEAST_WEATHER), lengths)
    found: Mask = is_stuck.sum(axis=1) > OF_A_BILL * is_known.sum(axis=1)
    return found


def _is_base_load(levels: Floats, step: int) -> Mask:
    """The lowest level of all, if use comes back to it, or sinks to it gently, or is in bills."""
    is_lowest = np.isclose(levels, levels[levels != 0].min(initial=np.inf))
    beside = np.maximum(np.r_[0, levels[:-1]], np.r_[levels[1:], 0])
    is_gentle = (beside > 0) & (beside <= NEAR_FLOOR * levels)
    found: Mask = is_lowest & (is_gentle | (is_lowest.sum() > 1) | (step > DAY))
    return found


def catch_ups(use: Floats, times: Periods, is_lost: Mask) -> Integers:
    """The rows after a lost or an absent one that hold more than their own use."""
    follows_loss = np.r_[False, is_lost[:-1]] | follows_gap(times)
    candidates = np.flatnonzero(follows_loss & ~is_lost)
    candidates = candidates[use[candidates] > CATCH_UP * np.median(np.abs(use))]
    reach, found = max(WEEK // times.step, NEARBY_ROWS), []
    sound = np.flatnonzero(~is_lost)
    for row, place in zip(candidates, np.searchsorted(sound, candidates), strict=True):
        nearby = np.r_[sound[max(place - reach, 0) : place], sound[place + 1 : place + reach + 1]]
        if len(nearby) and use[row] > CATCH_UP * np.abs(use[nearby]).max():
            found.append(row)
    return np.array(found, np.int64)
