"""Running totals: columns that count up, and what they gain in each period."""

import numpy as np

from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.tables.table import Table
from biogp.engine.tables.time.periods import Periods
from biogp.engine.tables.time.readings import FAR, exports
from biogp.engine.tables.time.zones import DAY

RISING_SHARE = 0.93  # of a running total's changes; the others are resets
FEWEST_CHANGES = 8  # fewer may all rise by chance, as use does through an autumn
HIGH_GAIN = 0.9  # a quantile, which wrong readings do not reach down to
# A counter that runs backwards for a while still turns seldom, where use turns on most days.
FEWEST_DAYS, MOST_TURNS = 60, 0.1
LEAST_ROUGHNESS = 0.04  # a smooth yearly wave turns seldom too, but its changes hardly differ


def _changes(values: Floats) -> Floats:
    changes = np.diff(values)
    moved: Floats = changes[changes != 0]
    return moved


def keeps_rising(values: Floats, times: Periods, rows: Mask) -> bool:
    """True of a running total, but for its resets, and of a row number or a year."""
    return rises(values[times.in_order(rows & ~np.isnan(values))])


def rises(values: Floats) -> bool:
    changes = _changes(values)
    return len(changes) >= FEWEST_CHANGES and bool(np.mean(changes > 0) >= RISING_SHARE)


def is_counter(values: Floats, times: Periods, rows: Mask) -> bool:
    """For a meter, which may also run backwards: by a fault, or while it exports."""
    if keeps_rising(values, times, rows):
        return True
    order = times.in_order(rows & ~np.isnan(values))
    first_of_day = np.unique(times.local[order] // DAY, return_index=True)[1]
    changes = _changes(values[order[first_of_day]])
    if len(changes) < FEWEST_DAYS:
        return False
    turns = np.mean(np.diff(changes > 0))
    roughness = np.median(np.abs(np.diff(changes))) / np.median(np.abs(changes))
    return bool(turns <= MOST_TURNS and roughness >= LEAST_ROUGHNESS)


def differenced(values: Floats, times: Periods, rows: Mask, read_at_end: bool) -> Floats:
    """What a running total gains in each row's period. A reset or a gap gives NaN."""
    order = times.in_order(rows & ~np.isnan(values))
    earlier, later = order[:-1], order[1:]
    gains = values[later] - values[earlier]
    # A day may be an hour longer or shorter, and stamps may be a little late.
    is_next = np.abs(times.start[later] - times.end[earlier]) < max(times.step / 2, 1)
    is_next |= times.start[later] == times.start[earlier]
    is_next |= ~(times.known[earlier] & times.known[later])
    result = np.full(len(values), np.nan)
    result[later if read_at_end else earlier] = np.where(is_next & ~_falls(gains), gains, np.nan)
    return result


def _falls(gains: Floats) -> Mask:
    """The steps at which a counter goes back, other than by exporting."""
    is_back = gains < 0
    if not (is_back.any() and (gains > 0).any()):
        return is_back
    is_modest = is_back & (-gains < FAR * np.quantile(gains[gains > 0], HIGH_GAIN))
    return is_back & ~is_modest if exports(gains[is_modest | ~is_back]) else is_back


def faulty(values: Floats, times: Periods, rows: Mask, read_at_end: bool) -> Mask:
    """The rows in which a running total falls, goes to a wrong reading or comes back from one."""
    order = times.in_order(rows & ~np.isnan(values))
    gains = np.diff(values[order])
    is_wrong, moves = _falls(gains), np.flatnonzero(gains)
    sizes, falls = gains[moves], is_wrong[moves]
    is_undone = sizes[:-1] + sizes[1:] >= 0
    for pair in np.flatnonzero((falls[:-1] != falls[1:]) & is_undone):
        is_wrong[moves[pair] : moves[pair + 1] + 1] = True
    found = np.zeros(len(values), bool)
    found[order[1:] if read_at_end else order[:-1]] = is_wrong
    return found


def is_read_at_end(table: Table, times: Periods) -> bool:
    """A long period's reading is taken at its end, and any other at its stamp."""
    return times.is_long or table.origin.options[0].stamp == "end"
