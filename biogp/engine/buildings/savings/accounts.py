"""Totals of the rows that count: in all, by month, in windows of time, and at a rate."""

from typing import get_args

import numpy as np

from biogp.engine.buildings.savings.answer import Margin, Month, Part, Totals
from biogp.engine.buildings.savings.ledger import Ledger
from biogp.engine.buildings.savings.params import Weekday, Window
from biogp.engine.buildings.savings.peak import Peaks
from biogp.engine.buildings.savings.ranges import Ranges
from biogp.engine.common.arrays import Floats, Integers, Mask
from biogp.engine.common.problems import InputError, counted
from biogp.engine.inputs.source import numbers
from biogp.engine.params.durations import spelt
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.clocks import ONE_MONTH
from biogp.engine.tables.time.zones import DAY, HOUR

ALL = slice(None)


class Accounts:
    def __init__(self, ledger: Ledger, ranges: Ranges, peaks: Peaks | None) -> None:
        self._ledger, self._ranges, self._peaks = ledger, ranges, peaks

    def margin(self) -> Margin:
        return self._ranges.margin(ALL, np.ones(len(self._ledger)))

    def whole(self) -> Part:
        return self._part(ALL, np.ones(len(self._ledger)))

    def months(self) -> list[Month]:
        """A row of several days is shared out by its days."""
        times = self._ledger.times
        starts, ends = times.local, times.local_end
        if times.step <= DAY:
            ends = starts + 1
        # A clock that goes back can take local time back over the turn of a month.
        sorted_starts, sorted_ends = np.maximum.accumulate(starts), np.maximum.accumulate(ends)
        months = []
        for month in _months_of(starts, ends):
            first, stop = np.array([month, month + ONE_MONTH], "datetime64[s]").astype(np.int64)
            rows = slice(sorted_ends.searchsorted(first, "right"), sorted_starts.searchsorted(stop))
            inside = np.minimum(sorted_ends[rows], stop) - np.maximum(sorted_starts[rows], first)
            if len(inside):
                part = self._part(rows, inside / (ends - starts)[rows])
                months.append(Month(month=str(month), **dict(part)))
        return months

    def in_window(self, name: str, window: Window) -> Part:
        times = self._ledger.times
        if window.hours and times.step > HOUR:
            raise _too_coarse(name, "hours", "an hour", times.step)
        if window.days and times.step > DAY:
            raise _too_coarse(name, "days", "a day", times.step)
        if times.step > DAY:
            weights = times.share_of_days(lambda days: _matches(window, days * DAY))
        else:
            weights = _matches(window, times.local).astype(float)
        return self._part(ALL, weights)

    def at_rate(self, rate: float | str | None, name: str) -> Totals | None:
        if rate is None:
            return None
        found = rates(self._ledger, rate)
        if missing := int(np.isnan(found).sum()):
            raise InputError(
                f"`{name}` names {rate!r}, which has no value on {counted(missing, 'row')}. "
                "Fill them in, or leave them out with `exclude_periods`."
            )
        return self._totals(ALL, found)

    def _part(self, rows: slice, weights: Floats) -> Part:
        places = np.arange(len(self._ledger))[rows][weights > 0]
        totals, peak = self._totals(rows, weights), None
        if self._peaks and len(places):
            use = np.abs(self._ledger.predicted[places]).sum()
            peak = self._peaks.among(places, (totals.high - totals.avoided) / use if use else 0)
        return Part(**dict(totals), rows=len(places), peak=peak)

    def _totals(self, rows: slice, weights: Floats) -> Totals:
        predicted = float(weights @ self._ledger.predicted[rows])
        actual = float(weights @ self._ledger.actual[rows])
        margin = self._ranges.margin(rows, weights)
        return Totals.of(predicted, actual, margin.half_width)


def rates(ledger: Ledger, rate: float | str) -> Floats:
    """A price or a carbon factor for each row."""
    if isinstance(rate, str):
        return numbers(ledger.source.table[rate])[ledger.places]
    return np.full(len(ledger), rate)


def _months_of(starts: Integers, ends: Integers) -> list[np.datetime64]:
    firsts, lasts = (
        each.astype("datetime64[s]").astype("datetime64[M]") for each in (starts, ends - 1)
    )
    longer = np.flatnonzero(lasts > firsts)
    later = [np.arange(firsts[row], lasts[row]) + ONE_MONTH for row in longer]
    return list(np.unique(np.concatenate([firsts, *later])))


def _matches(window: Window, local: Integers) -> Mask:
    found = np.ones(len(local), bool)
    if window.days:
        found &= np.isin(zones.weekday(local), list(map(get_args(Weekday).index, window.days)))
    if window.hours:
        found &= np.isin(local % DAY // HOUR, window.hours)
    if window.months:
        found &= np.isin(zones.month(local), window.months)
    return found


def _too_coarse(name: str, field: str, length: str, step: int) -> InputError:
    return InputError(
        f"The window {name!r} has `{field}`, which need rows of {length} or less, "
        f"and these are of {spelt(step)}."
    )
