"""Rows whose dates cannot be right, or that follow a gap. They are in time order."""

import numpy as np

from biogp.engine.common.arrays import Mask
from biogp.engine.tables.time.periods import Periods
from biogp.engine.tables.time.zones import DAY

FAR_DAYS, FAR_STEPS = 45, 5  # from all other rows; the longer of the two
FEW = 0.02  # of the rows, or one
REGULAR, NEAR_STEP = 0.75, 0.2  # bills are regular if that share are so near their usual length
TWO_BILLS, TOO_LONG = 1.6, 4  # times the usual length
OVERLAP = 2 * DAY


def follows_gap(times: Periods) -> Mask:
    """The rows before which one or more are absent."""
    found: Mask = np.r_[False, times.start[1:] - times.end[:-1] > times.step / 2]
    return found


def strays(times: Periods) -> Mask:
    """A few rows far before or after all others, as a mistyped year puts them."""
    count = len(times.start)
    few = max(int(FEW * count), 1)
    is_far = np.diff(times.start) > max(FAR_DAYS * DAY, FAR_STEPS * times.step)
    firsts = 1 + np.flatnonzero(is_far)  # of the groups that follow a wide gap
    if count <= 2 * few + 1:
        return np.zeros(count, bool)
    first = firsts[firsts <= few].max(initial=0)
    stop = firsts[firsts >= count - few].min(initial=count)
    found: Mask = (np.arange(count) < first) | (np.arange(count) >= stop)
    return found


def doubtful_bills(times: Periods, spans_from_neighbours: bool) -> Mask:
    """Those that overlap a shorter one, or are far too long.

    Where only its neighbour's date tells how long a bill is, an absent one doubles that length.
    """
    lengths = times.end - times.start
    is_regular = np.mean(np.abs(lengths / times.step - 1) <= NEAR_STEP) >= REGULAR
    longest = TWO_BILLS if spans_from_neighbours else TOO_LONG
    found: Mask = (lengths > longest * times.step) & is_regular
    last = None
    for bill in np.flatnonzero(~found):
        if last is not None and times.end[last] - times.start[bill] > OVERLAP:
            longer = last if lengths[last] > lengths[bill] else bill
            found[longer] = True
        if not found[bill]:
            last = bill
    return found
