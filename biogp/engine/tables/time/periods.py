"""The period that each row covers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Floats, Integers, Mask
from biogp.engine.common.problems import InputError
from biogp.engine.params.fit import Period
from biogp.engine.tables.table import END, OFFSET, START, Table
from biogp.engine.tables.time import long_periods, zones
from biogp.engine.tables.time.long_periods import LONG_STEP
from biogp.engine.tables.time.zones import DAY, HOUR, NO_TIME

MOST_DAYS = 400  # of one period are looked at one by one: a yearly bill that came late
OTHER_STEP = 1.5  # rows this many times as close together as others are of another kind


@dataclass(frozen=True)
class Periods:
    start: Integers  # instants; NO_TIME where unknown
    end: Integers
    offset: Integers
    step: int  # the usual length, in seconds

    @property
    def known(self) -> Mask:
        return zones.is_known(self.start) & (self.end > self.start)

    @property
    def local(self) -> Integers:
        return self.start + self.offset

    @property
    def local_end(self) -> Integers:
        if self.step < DAY:
            return self.end + self.offset
        whole_days: Integers = (self.end - self.start + DAY // 2) // DAY
        return self.local + whole_days * DAY

    @property
    def is_long(self) -> bool:
        return self.step >= LONG_STEP

    @property
    def days(self) -> Floats:
        """A period across a change of the clocks still has whole days."""
        return np.where(self.known, np.maximum(np.round((self.end - self.start) / DAY), 1), np.nan)

    def take(self, rows: Integers) -> Periods:
        return Periods(self.start[rows], self.end[rows], self.offset[rows], self.step)

    def in_order(self, rows: Mask) -> Integers:
        """The places of these rows, earliest first. One with no start comes before all."""
        places = np.flatnonzero(rows)
        return places[np.argsort(self.start[places], kind="stable")]

    def share_of_days(self, is_chosen: Callable[[Integers], Mask]) -> Floats:
        """Of each row's local days, counted from 1970. It is 0 or 1, unless a row has several."""
        counts = np.where(self.known, np.minimum(self.days, MOST_DAYS), 0).astype(np.int64)
        distinct, which = np.unique(each_day(self.local // DAY, counts), return_inverse=True)
        rows = np.repeat(np.arange(len(counts)), counts)
        chosen = np.bincount(rows, is_chosen(distinct)[which], len(counts))
        return np.where(self.known, chosen / np.maximum(counts, 1), np.nan)

    def since(self, moment: datetime, has_offsets: bool) -> Mask:
        """Which rows start at or after a moment, which is local unless it has an offset."""
        if moment.tzinfo is None:
            return self.local >= _seconds(moment)
        return self.start >= self._instant(moment, has_offsets)

    def _instant(self, moment: datetime, has_offsets: bool) -> int:
        """A local moment takes the offset of the nearest row."""
        if moment.tzinfo is None:
            nearest = np.abs(self.local - _seconds(moment)).argmin()
            return _seconds(moment) - int(self.offset[nearest])
        if not has_offsets:
            raise InputError(
                f"{moment.isoformat()} has an offset, and the stamps have none. Leave it out."
            )
        return int(moment.timestamp())

    def shares_of(self, start: datetime, end: datetime, table: Table) -> Floats:
        """The share of the time between two moments that each row covers."""
        first, stop = (self._instant(each, OFFSET in table.extra) for each in (start, end))
        inside = np.minimum(self.end, stop) - np.maximum(self.start, first)
        shares: Floats = inside.clip(min=0) / max(stop - first, 1)
        return shares

    def within(self, period: Period, table: Table) -> Mask:
        """A row of several days, such as a bill, must lie wholly inside."""
        rows = self.known
        if period.start:
            rows &= self.since(period.start, OFFSET in table.extra)
        if period.end:
            last = self._last_moments() if self.step > DAY else self
            rows &= ~last.since(period.end, OFFSET in table.extra)
        return rows

    def touching(self, periods: Sequence[Period], table: Table) -> Mask:
        """The rows of which any part lies in one of the periods."""
        found, last = np.zeros(len(self.start), bool), self._last_moments()
        for period in periods:
            rows = self.known
            if period.start:
                rows &= last.since(period.start, OFFSET in table.extra)
            if period.end:
                rows &= ~self.since(period.end, OFFSET in table.extra)
            found |= rows
        return found

    def _last_moments(self) -> Periods:
        """A day's end may be an hour off, where the clocks change."""
        return replace(self, start=self.end - 1 - HOUR * (self.step >= DAY))


def _seconds(local: datetime) -> int:
    return int(np.datetime64(local, "s").astype(np.int64))


def each_day(first: Integers, counts: Integers) -> Integers:
    """For each row in turn, its first day's number and those of the days that follow."""
    earlier = np.repeat(np.cumsum(counts) - counts, counts)
    days: Integers = np.repeat(first, counts) + np.arange(counts.sum()) - earlier
    return days


def usual_step(instants: Integers) -> int:
    """The median time between stamps, or 0 if there is only one."""
    gaps = pl.Series(instants[zones.is_known(instants)]).unique().sort().diff().drop_nulls()
    return int(gaps.quantile(0.5, "lower") or 0)


def step_of(table: Table) -> int:
    """Several meters' bills may start a day apart, and still last a month."""
    step = usual_step(zones.instants(table))
    if step >= LONG_STEP or (ends := long_periods.end_column(table)) is None:
        return step
    length = int(np.median(zones.seconds(ends) - zones.local_times(table)))
    return length if length >= LONG_STEP else step


def periods(table: Table, step: int | None = None, are_moments: bool = False) -> Periods:
    """`step` is a model's own, for rows that may be too few to show theirs.

    Rows that `are_moments` were measured at their stamps, however far apart these are.
    """
    stamps, offset = zones.instants(table), zones.offsets(table)
    if START in table.extra:
        start, end = table.extra[START].to_numpy(), table.extra[END].to_numpy()
        return Periods(start, end, offset, int(np.median(end - start)))
    if step is None:
        step = usual_step(stamps) if are_moments else step_of(table)
    if step < LONG_STEP or are_moments:
        return Periods(stamps, stamps + max(step, 1), offset, step)
    start, end = long_periods.bounds(table, step)
    unknown = ~zones.is_known(start) | ~zones.is_known(end)
    return Periods(np.where(unknown, NO_TIME, start), np.where(unknown, NO_TIME, end), offset, step)
