"""One file's column, on the periods of another."""

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Floats, Integers, Mask
from biogp.engine.tables.time.logs import LEAST_COVER, Log, last_by
from biogp.engine.tables.time.periods import MOST_DAYS, Periods, each_day
from biogp.engine.tables.time.steps import COMMON_SHARE
from biogp.engine.tables.time.zones import DAY, HOUR, NO_TIME

# The share of a period of several days that rows must cover for their mean to stand for it.
LEAST_COVER_OF_DAYS = 0.8
LONGEST_GAP, LONGEST_GAP_STEPS = 6 * HOUR, 2  # the longer of these is interpolated
SAME_STEP = 0.1  # steps within this share of each other are equal, as days of 23 and 24 hours are


def repeated_text(series: pl.Series, theirs: Periods, times: Periods) -> pl.Series:
    """The value that holds when each period starts."""
    rows = np.flatnonzero(theirs.known & series.is_not_null().to_numpy())
    rows = rows[np.argsort(theirs.start[rows], kind="stable")]
    if not len(rows):
        return series.clear(len(times.start))
    held, holds = _holding(theirs.start[rows], theirs.end[rows], times.start)
    return series[rows[held]].set(pl.Series(~holds), None)


def _holding(starts: Integers, ends: Integers, moments: Integers) -> tuple[Integers, Mask]:
    """For each moment the last period to start by then, and whether it lasts until then."""
    next_starts = np.r_[starts[1:], 0]
    has_25_hours = (ends - starts == DAY) & (next_starts == ends + HOUR)
    ends = ends + HOUR * has_25_hours
    place = last_by(starts, moments)
    return place, (starts[place] <= moments) & (moments < ends[place])


def _averaging_span(starts: Integers, step: int, longest: int) -> int:
    """Where rows come unevenly, the span of time within which they are averaged first, or else 0.

    A station that reports hourly, and more often in a storm, then gives each hour one weight.
    """
    gaps = np.diff(np.unique(starts))
    if not len(gaps) or step >= longest:
        return 0
    steps, counts = np.unique(gaps[1:][gaps[1:] == gaps[:-1]], return_counts=True)
    is_common = (steps * counts >= COMMON_SHARE * gaps.sum()) & (steps <= longest)
    span = max(step, steps[is_common].max() if is_common.any() else min(HOUR, longest))
    return int(span) if gaps.min() < (1 - SAME_STEP) * span else 0


class Resampler:
    """One number column in time order, with the values of equal stamps averaged."""

    def __init__(self, values: Floats, times: Periods, length: int) -> None:
        """`length` is that of the periods that it will be asked about."""
        rows = times.known & ~np.isnan(values)
        starts, ends, self._step = times.start[rows], times.end[rows], times.step
        log = Log.of(pl.Series(values[rows]), starts)
        has_times_of_day = (times.local[rows] % DAY).any()
        self._changes = log if has_times_of_day and log.is_of_changes else None
        self._last_midnight = int((starts - times.local[rows] % DAY).max(initial=NO_TIME)) + DAY
        if span := _averaging_span(log.starts, times.step, min(length, DAY)):
            starts = starts - times.local[rows] % span
            ends, self._step = starts + span, span
        self._starts, first, group = np.unique(starts, return_index=True, return_inverse=True)
        self._values = np.bincount(group, values[rows]) / np.bincount(group)
        self._ends = ends[first]

    def over(self, starts: Integers, ends: Integers) -> tuple[Floats, Mask]:
        """Its value for each period, and whether that was interpolated."""
        if not len(self._values):
            return np.full(len(starts), np.nan), np.zeros(len(starts), bool)
        if self._changes:
            values = self._changes.means(starts, ends, self._last_midnight)
            return values, np.zeros(len(starts), bool)
        # The rows from `first` up to `stop` start within each period.
        first = np.searchsorted(self._starts, starts)
        stop = np.maximum(np.searchsorted(self._starts, ends), first)
        usual_length = np.median(ends - starts)
        if self._step < (1 - SAME_STEP) * usual_length:
            values = self._means(first, stop, ends - starts)
        else:
            values = self._held(starts)
            if self._step < (1 + SAME_STEP) * usual_length:
                values[stop > first] = self._values[first[stop > first]]
        filled = np.isnan(values) & self._is_in_short_gap(first, stop, starts, ends)
        middles = starts + np.maximum(ends - starts - self._step, 0) / 2
        values[filled] = np.interp(middles[filled], self._starts, self._values)
        return values, filled

    def _means(self, first: Integers, stop: Integers, lengths: Integers) -> Floats:
        """NaN where too few rows lie in a period."""
        edges = np.column_stack([first, stop]).ravel()
        sums = np.add.reduceat(np.r_[self._values, 0], edges)[::2]
        counts = stop - first
        is_of_several_days = lengths > 2 * DAY
        cover = np.where(is_of_several_days, LEAST_COVER_OF_DAYS, LEAST_COVER)
        is_covered = counts * self._step >= np.maximum(cover * lengths, 1)
        return np.where(is_covered, sums / np.maximum(counts, 1), np.nan)

    def _held(self, moments: Integers) -> Floats:
        place, holds = _holding(self._starts, self._ends, moments)
        return np.where(holds, self._values[place], np.nan)

    def _is_in_short_gap(
        self, first: Integers, stop: Integers, starts: Integers, ends: Integers
    ) -> Mask:
        if np.isin(self._values, (0, 1)).all():
            return np.zeros(len(starts), bool)  # nothing lies between off and on
        before = self._starts[np.maximum(first - 1, 0)]
        after = self._starts[np.minimum(stop, len(self._starts) - 1)]
        longest = max(LONGEST_GAP, LONGEST_GAP_STEPS * min(self._step, DAY))
        return (before < starts) & (after >= ends) & (after - before <= longest + self._step)

    def by_day(self, times: Periods) -> pl.Series:
        """For each period its days' means, since a mean of hinges is not the hinge of a mean."""
        days = np.nan_to_num(times.days).astype(int).clip(max=MOST_DAYS)
        day_of_period = each_day(np.zeros_like(days), days)
        starts = np.repeat(times.start, days) + day_of_period * DAY
        means = self.over(starts, starts + DAY)[0] if len(starts) else np.zeros(0)
        lists = [each.tolist() for each in np.split(means, np.cumsum(days)[:-1])]
        return pl.Series(lists, dtype=pl.List(pl.Float64))
