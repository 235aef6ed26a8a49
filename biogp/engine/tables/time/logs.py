"""Values that were logged at their own times, and their means over periods of time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.tables.table import OFFSET, Table
from biogp.engine.tables.time import totals, zones
from biogp.engine.tables.time.zones import DAY

LEAST_COVER = 0.5  # of a period, that values must cover for their mean to stand for it
JITTER = 0.05  # of a step, by which a logger's stamps may be late
MOST_STATES = 10  # distinct values of a switch, a mode or a set point
LONGEST_SILENCE = DAY  # after this long without a change, a measurement's logger is off
# The steps that loggers are set to.
ROUND_SECONDS, ROUND_MINUTES = [1, 2, 5, 10, 15, 20, 30], [1, 2, 3, 5, 6, 10, 15, 20, 30]
ROUND_STEPS = np.r_[ROUND_SECONDS, 60 * np.array(ROUND_MINUTES), zones.HOUR * np.arange(1, 25)]


def last_by(starts: Integers, moments: Integers) -> Integers:
    """For each moment, the place of the last start that is not after it, or else of the first."""
    return np.maximum(np.searchsorted(starts, moments, "right") - 1, 0)


@dataclass(frozen=True)
class Log:
    """One point's values in time order, with none missing."""

    values: pl.Series
    starts: Integers
    breaks: Integers  # when a missing value was logged, so that the one before holds no longer
    is_amount: bool = False  # each value is of its own interval, so they add up

    @classmethod
    def of(cls, values: pl.Series, starts: Integers, is_amount: bool = False) -> Log:
        is_missing = values.is_null().to_numpy()
        rows = np.flatnonzero(~is_missing & (zones.is_known(starts)))
        rows = rows[np.argsort(starts[rows], kind="stable")]
        return cls(values[rows], starts[rows], np.sort(starts[is_missing]), is_amount)

    def earlier(self, seconds: int) -> Log:
        return replace(self, starts=self.starts - seconds, breaks=self.breaks - seconds)

    @cached_property
    def step(self) -> int:
        """The time between regular stamps, or 0."""
        gaps = np.diff(np.unique(self.starts))
        if not len(gaps):
            return 0
        usual = np.sort(gaps)[(len(gaps) - 1) // 2]
        if np.mean(np.abs(gaps - usual) <= JITTER * usual) <= 0.5:
            return 0
        nearest = ROUND_STEPS[np.abs(ROUND_STEPS - usual).argmin()]
        return int(nearest if abs(nearest - usual) <= JITTER * usual else usual)

    @cached_property
    def _has_states(self) -> bool:
        return self.values.n_unique() <= min(MOST_STATES, len(self.values) / 2)

    @cached_property
    def is_of_changes(self) -> bool:
        """Whether a value was only logged when it changed, and so holds until the next."""
        if self.is_amount or not len(self.values) or (self.values == self.values.shift()).any():
            return False
        return self._has_states or not self.step

    @property
    def is_regular(self) -> bool:
        return bool(self.step) and not self.is_of_changes

    @property
    def is_running_total(self) -> bool:
        return self.is_amount and totals.rises(self.values.to_numpy())

    def spans(self, end: int) -> tuple[Integers, Integers]:
        """From when until when each value holds, in a log that runs to `end`."""
        starts, longest = self.starts, LONGEST_SILENCE
        if self.is_regular:
            early = round(JITTER * self.step)
            late = (starts + early) % self.step - early
            starts, longest = np.where(np.abs(late) <= early, starts - late, starts), self.step
        elif self.values.n_unique() <= MOST_STATES:
            longest = end - starts[0]
        end = max(end, starts[-1])
        broken = np.r_[self.breaks, end][np.searchsorted(self.breaks, self.starts, "right")]
        return starts, np.minimum.reduce([np.r_[starts[1:], end], starts + longest, broken])

    def means(self, starts: Integers, ends: Integers, end: int) -> Floats:
        """Over time. NaN for a period that the log covers too little of."""
        values = self.values.to_numpy()
        since, until = self.spans(end)

        def integral(heights: Floats, moments: Integers) -> Floats:
            earlier = np.r_[0, np.cumsum(heights * (until - since))]
            row = last_by(since, moments)
            inside = (np.minimum(moments, until[row]) - since[row]).clip(min=0)
            result: Floats = earlier[row] + heights[row] * inside
            return result

        ones = np.ones(len(values))
        covered = integral(ones, ends) - integral(ones, starts)
        means = (integral(values, ends) - integral(values, starts)) / np.maximum(covered, 1)
        # A value that holds all through a period is kept exactly, free of the sums' rounding.
        row = last_by(since, starts)
        is_alone = np.searchsorted(since, ends) == row + 1
        means = np.where(is_alone, values[row], means)
        return np.where(covered >= LEAST_COVER * (ends - starts), means, np.nan)

    def over(self, starts: Integers, ends: Integers) -> pl.Series:
        """One value for each of these periods, which follow each other."""
        if not len(self.values):
            return self.values.clear(len(starts))
        since, until = self.spans(int(ends[-1]))
        if self.values.dtype != pl.Float64:
            row = last_by(since, starts)
            holds = (since[row] <= starts) & (starts < until[row])
            return self.values[row].set(pl.Series(~holds), None)
        values = self.means(starts, ends, int(ends[-1]))
        if self.is_running_total:
            at_start = np.interp(starts, since, self.values.to_numpy(), np.nan, np.nan)
            values = np.where(np.isnan(values), np.nan, at_start)
        elif self.is_amount:
            values = self._sums(since, starts, ends)
        return pl.Series(self.values.name, values, nan_to_null=True)

    def _sums(self, since: Integers, starts: Integers, ends: Integers) -> Floats:
        """NaN for a period that lacks a value, or is shorter than one. A copy counts once."""
        rows = pl.DataFrame({"start": self.starts, "value": self.values})
        is_counted = rows.to_struct().is_first_distinct().to_numpy()
        if zones.may_come_twice(since[~is_counted]).all():  # no copies, but an hour that came twice
            is_counted = np.ones(len(rows), bool)
        period = last_by(starts, since[is_counted])
        sums = np.bincount(period, self.values.to_numpy()[is_counted], len(starts))
        counts = np.bincount(period, minlength=len(starts))
        lengths = ends - starts
        expected = np.maximum(lengths // self.step, 1) if self.step else 1
        return np.where((counts >= expected) & (self.step <= lengths.max()), sums, np.nan)


def on_grid(table: Table, logs: list[Log], step: int) -> Table:
    """The logs, on periods of `step` that span the table's stamps."""
    clock = Log.of(pl.Series(zones.offsets(table)), zones.instants(table))
    offsets = clock.values.to_numpy()
    first, last = clock.starts[[0, -1]] + offsets[[0, -1]]
    limits.check_shape((last - first) // step, len(logs))
    fine = min(step, zones.HOUR)  # days begin at another instant once the clocks have changed
    moments = np.arange(first - first % step - offsets[0], clock.starts[-1] + step + DAY, fine)
    offset = offsets[last_by(clock.starts, moments)]
    is_edge = (moments + offset) % step < fine
    edges, offset = moments[is_edge], offset[is_edge]
    count = np.searchsorted(edges, clock.starts[-1], "right")
    starts, ends, offset = edges[:count], edges[1 : count + 1], offset[:count]
    columns = [zones.as_stamps(str(table.time), starts + offset)]
    columns += [log.over(starts, ends) for log in logs]
    extra = {OFFSET: pl.Series(offset)} if OFFSET in table.extra else {}
    return Table(pl.DataFrame(columns), list(table.notes), table.time, table.origin, extra)
