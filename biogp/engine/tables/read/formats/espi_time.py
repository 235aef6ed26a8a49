"""Local time in a Green Button feed: a standard offset, and two rules for daylight saving."""

import calendar
import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Integers, Mask
from biogp.engine.tables.read.formats import channels
from biogp.engine.tables.read.formats.espi import Resource
from biogp.engine.tables.table import spelt_offset
from biogp.engine.tables.time.zones import DAY, HOUR

WIDEST_OFFSET, OFFSET_STEP = 14 * HOUR, HOUR // 4
ON_THE_DAY, ON_OR_AFTER, FIRST_IN_MONTH = 0, 1, 2  # operators; then second, up to fifth and last


@dataclass(frozen=True)
class Rule:
    """When the clocks change. The file packs these into 32 bits, highest first."""

    month: int
    operator: int
    day: int
    weekday: int  # Monday is 1
    seconds: int  # since midnight, on the clock before the change

    def moment(self, year: int) -> int:
        first_weekday, days = calendar.monthrange(year, self.month)
        first = 1 + (self.weekday - 1 - first_weekday) % 7
        if self.operator == ON_THE_DAY:
            day = self.day
        elif self.operator == ON_OR_AFTER:
            day = self.day + (first - self.day) % 7
        else:
            day = range(first, days + 1, 7)[: self.operator - FIRST_IN_MONTH + 1][-1]
        return calendar.timegm((year, self.month, 1, 0, 0, 0)) + (day - 1) * DAY + self.seconds


def _rule(text: str) -> Rule | None:
    """FFFFFFFF, which has no month, turns daylight saving off."""
    bits = int(text, 16) if re.fullmatch("[0-9A-Fa-f]{8}", text) else 0
    rule = Rule(
        month=bits >> 28,
        operator=bits >> 25 & 0b111,
        day=bits >> 20 & 0b11111,
        weekday=bits >> 17 & 0b111,
        seconds=(bits >> 12 & 0b11111) * HOUR + (bits & 0xFFF),
    )
    return rule if 1 <= rule.month <= 12 else None


@dataclass(frozen=True)
class LocalTime:
    standard: int = 0  # seconds from UTC
    saving: int = 0  # added in summer
    start: Rule | None = None
    end: Rule | None = None

    def stamps(self, name: str, instants: Integers) -> pl.Series:
        offsets = self.standard + self.saving * self._is_summer(instants + self.standard)
        spelt = {seconds: spelt_offset(seconds) for seconds in np.unique(offsets).tolist()}
        return channels.as_text(name, instants + offsets) + pl.Series(offsets).replace_strict(spelt)

    def _is_summer(self, standard: Integers) -> Mask:
        if self.start is None or self.end is None:
            return np.zeros(len(standard), bool)
        since_1970 = standard.astype("datetime64[s]").astype("datetime64[Y]").astype(np.int64)
        years, which = np.unique(since_1970 + 1970, return_inverse=True)
        start = np.array([self.start.moment(year) for year in years.tolist()])[which]
        end = np.array([self.end.moment(year) for year in years.tolist()])[which] - self.saving
        has_begun, has_not_ended = standard >= start, standard < end
        # South of the equator, summer spans the new year.
        in_north, in_south = has_begun & has_not_ended, has_begun | has_not_ended
        is_summer: Mask = np.where(start < end, in_north, in_south)
        return is_summer


def local_time(resources: list[Resource], notes: list[str]) -> LocalTime:
    stated = {_stated(each) for each in resources if each.kind == "LocalTimeParameters"}
    if len(stated) == 1 and (only := stated.pop()):
        return only
    notes.append("The file states no one local time, so its stamps are in UTC. Give their `zone`.")
    return LocalTime()


def _stated(parameters: Resource) -> LocalTime | None:
    standard, saving = parameters.whole("tzOffset"), parameters.whole("dstOffset") or 0
    if standard is None or abs(standard) > WIDEST_OFFSET or abs(saving) > 2 * HOUR:
        return None
    if standard % OFFSET_STEP or saving % OFFSET_STEP:
        return None
    start, end = (_rule(parameters.fields.get(name, "")) for name in ("dstStartRule", "dstEndRule"))
    return LocalTime(standard, saving, start, end)
