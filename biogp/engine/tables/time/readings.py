"""Faults that show in a meter's readings alone. All arrays are in time order."""

import re
from enum import IntEnum

import numpy as np

from biogp.engine.common.arrays import Floats, Integers, Mask

FAR = 5  # times the next largest reading. Real peaks come in all sizes, and leave no such gap.
BEYOND = 1.2  # likewise, for a number that is known as a code
RARE = 0.1  # of the readings; what is more common is a way of working
FEWEST_VALUES = 5  # distinct ones. Fewer are states, among which none is far from the rest
MOST_CODES = 3  # distinct negative numbers. More are measured
# The largest numbers of registers of 16, 24 and 32 bits, or a row of nines, with any decimal point.
CODE = re.compile("3276[78]|65535|838860[78]|16777215|214748364[78]|4294967295|9{3,}")
MOST_DAYS_WITH_ZEROS = 0.25  # beyond this share, a meter reads 0 as part of its day
# Shares of the mean, in a meter that is always on: with a few spells of zeros, and with many.
LEAST_BASE_LOAD, WITH_MANY_SPELLS, MANY_SPELLS = 0.1, 0.2, 12
BASE_LOAD = 0.05  # the quantile of the readings that stands for it
STRAY_ZEROS = 0.002  # of the readings; a meter with fewer does not read 0 by habit
# The length of the mean of the zeros' times of day, as points on a circle. A timer or the sun
# keeps to its hours, and a failing link does not.
SAME_HOURS = 0.45
FEWEST_EXPORTS = 5  # separate spells below 0, in a meter that nets what it exports
NEAR_ZERO = 0.25  # of its usual reading, which its least export is under
MOST_BACKWARDS = 0.25  # of the readings; with more, the sign is part of what is measured


class Fault(IntEnum):
    """Why a row does not count. Datasets store these numbers."""

    NONE = 0
    OUTAGE = 1
    ERROR_CODE = 2
    COUNTER = 3
    STUCK = 4
    CATCH_UP = 5
    STRAY_DATE = 6
    UNKNOWN_PERIOD = 7
    MISSING = 8
    NO_PREDICTION = 9
    EXCLUDED = 10
    STUCK_WEATHER = 11


def runs(is_set: Mask) -> list[slice]:
    """Each stretch of rows in which it is set."""
    edges = np.flatnonzero(np.diff(np.r_[False, is_set, False])).tolist()
    return list(map(slice, edges[::2], edges[1::2], strict=True))


def evident_faults(values: Floats, days: Integers, earlier: Floats | None = None) -> Integers:
    """`days` number the readings' days. `earlier` readings show what is usual for the meter."""
    faults = np.zeros(len(values), np.int64)
    pool = values if earlier is None else np.r_[values, earlier]
    is_code = _error_codes(pool)[: len(values)]
    values = np.where(is_code, np.nan, values)
    had_no_zeros = earlier is not None and np.mean(earlier == 0) < STRAY_ZEROS
    faults[_dropouts(values, days, had_no_zeros)] = Fault.OUTAGE
    if earlier is None or earlier.min() >= 0:
        faults[_backwards(values, days)] = Fault.COUNTER
    faults[is_code] = Fault.ERROR_CODE
    return faults


def _error_codes(values: Floats) -> Mask:
    sizes = np.abs(values)
    distinct = np.unique(sizes[sizes > 0])
    if len(distinct) < FEWEST_VALUES:
        return np.zeros(len(values), bool)
    found: Mask = sizes > _highest_real(distinct, sizes[sizes > 0])
    negatives, counts = np.unique(values[(values < 0) & ~found], return_counts=True)
    if len(negatives) <= MOST_CODES:  # such as -1 and -999.9 for no reading
        found |= np.isin(values, negatives[(negatives % 1 == 0) | (counts > 1)])
    return found


def _highest_real(distinct: Floats, sizes: Floats) -> float:
    top = distinct[-max(int(RARE * len(distinct)), 2) - 1 :]
    for place in np.flatnonzero(top[1:] > BEYOND * top[:-1]):
        lower, higher = top[place : place + 2].tolist()
        is_rare = np.sum(sizes > lower) <= max(RARE * len(sizes), 1)
        digits = f"{higher:.12g}".replace(".", "").strip("0")
        if CODE.fullmatch(digits) or (higher > FAR * lower and is_rare):
            return float(lower)
    return float(top[-1])


def exports(values: Floats) -> bool:
    """A meter that nets its exports goes below 0 on many days apart, and by any amount."""
    moving = values[np.abs(values) > 0]
    if len(runs(moving < 0)) < FEWEST_EXPORTS:
        return False
    return bool(-moving[moving < 0].max() < NEAR_ZERO * np.median(np.abs(moving)))


def _backwards(values: Floats, days: Integers) -> Mask:
    """In bills, one summer below 0 may well be exports."""
    is_negative: Mask = values < 0
    if not is_negative.any() or len(values) < 2 or np.median(np.diff(days)) > 1:
        return np.zeros_like(is_negative)
    is_reversed = is_negative.mean() < MOST_BACKWARDS and not exports(values)
    return is_negative if is_reversed else np.zeros_like(is_negative)


def _dropouts(values: Floats, days: Integers, had_no_zeros: bool) -> Mask:
    """Zeros in part of a day, in a meter that is always on. A whole day of them may be rest."""
    is_zero, others = values == 0, values[np.abs(values) > 0]
    if not (is_zero.any() and len(others)):
        return np.zeros(len(values), bool)
    _, firsts, day = np.unique(days, return_index=True, return_inverse=True)
    is_alive = np.bincount(day, np.abs(values) > 0) > 0
    found: Mask = is_zero & is_alive[day]
    time_of_day = (np.arange(len(day)) - firsts[day]) / np.bincount(day).max()
    are_many = len(runs(found)) >= MANY_SPELLS
    keeps_hours = are_many and abs(np.exp(2j * np.pi * time_of_day[found]).mean()) > SAME_HOURS
    least = WITH_MANY_SPELLS if are_many else LEAST_BASE_LOAD
    is_always_on = np.quantile(others, BASE_LOAD) > least * np.abs(others).mean()
    is_rare = np.mean(np.bincount(day, is_zero)[is_alive] > 0) <= MOST_DAYS_WITH_ZEROS
    are_dropouts = is_always_on and not keeps_hours and (is_rare or had_no_zeros)
    return found if are_dropouts else np.zeros_like(found)
