"""Times that are spread over several columns, and periods that are packed into one."""

import re
from typing import NamedTuple

import polars as pl

from biogp.engine.tables.read import hours
from biogp.engine.tables.read.date_counts import DATE_HEADER, are_whole
from biogp.engine.tables.read.dates import read_clock, with_century
from biogp.engine.tables.read.patterns import looks_like
from biogp.engine.tables.read.vocabulary import CALENDAR, PERIOD, STAMP
from biogp.engine.tables.spelling import FileSpelling, Hours, Spelling
from biogp.engine.tables.time.zones import DAY

LONGEST_DAY = 25  # hours, when the clocks go back
LAST_HHMM = 2400  # midnight, where 1330 is half past one
CLOCK_RANGE = r"^([01]\d|2[0-3])(:\d\d)?\s?[-\u2013]\s?(?:[01]\d|2[0-4])(?::\d\d)?$"
FEWEST_RANGES = 23  # as in a day's hours. Fewer are shifts, or a tariff's bands


def with_periods_split(frame: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """A cell such as "2025-01-01 to 2025-01-31" is a start and an end."""
    for series in frame:
        if series.dtype == pl.String and looks_like(series, PERIOD):
            start, end = series.str.extract(PERIOD, 1), series.str.extract(PERIOD, 2)
            if all(looks_like(each, f"^{STAMP}$") for each in (start, end)):
                notes.append(
                    f"{series.name!r} holds periods, whose ends are now a column of their own."
                )
                frame = frame.with_columns(start, end.alias(f"{series.name} end"))
    return frame


def with_calendar_date(frame: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Columns for the year, the month and the day make a date, unless there is one already."""
    year, month, day = (_column_named(frame, pattern) for pattern in CALENDAR[:3])
    if year is None or month is None or day is None or any(map(DATE_HEADER.search, frame.columns)):
        return frame
    if not (are_whole(year, 0, 2200) and are_whole(month, 1, 12) and are_whole(day, 1, 31)):
        return frame
    years, months, days = (pl.lit(each).cast(pl.Int32) for each in (year, month, day))
    notes.append(f"Made 'timestamp' from {year.name!r}, {month.name!r} and {day.name!r}.")
    return frame.with_columns(timestamp=pl.format("{}-{}-{}", with_century(years), months, days))


def _column_named(frame: pl.DataFrame, pattern: str) -> pl.Series | None:
    return next((each for each in frame if re.fullmatch(pattern, each.name, re.I)), None)


def clock_columns(frame: pl.DataFrame, known: FileSpelling) -> dict[str, pl.Series]:
    """The columns of times of day, as durations since midnight."""
    clocks = {}
    for series in frame:
        own = known.columns.get(series.name)
        if series.dtype != pl.String or (own and own.type != "time"):
            continue
        cells = series
        if looks_like(series, CLOCK_RANGE) and (own or series.n_unique() >= FEWEST_RANGES):
            cells = _range_starts(series)
        if (clock := read_clock(cells, own is not None)) is not None:
            clocks[series.name] = clock
    return clocks


def _range_starts(ranges: pl.Series) -> pl.Series:
    hour, minute = (ranges.str.extract(CLOCK_RANGE, group) for group in (1, 2))
    return hour + minute.fill_null(":00")


class TimeOfDay(NamedTuple):
    """What was added to a column of dates."""

    header: str = ""  # of the column that it came from
    hours: Hours = "none"
    intervals: int | None = None


def with_times_of_day(
    frame: pl.DataFrame, dates: list[str], zone: str | None, known: FileSpelling, notes: list[str]
) -> tuple[pl.DataFrame, dict[str, TimeOfDay]]:
    """Add to each column of bare dates the nearest column of times, or else one of hours."""
    clocks, numbers = clock_columns(frame, known), hours.numbering(frame, known)
    used = dict.fromkeys(dates, TimeOfDay())
    for name in dates:
        stamps, own = frame[name], known.columns.get(name)
        is_bare = stamps == stamps.dt.truncate("1d")
        if not (is_bare.all() or (own and is_bare.any())):
            continue
        added = TimeOfDay()
        if numbers is not None and is_bare.all():
            added = _numbered(numbers, stamps, frame, own)
        if numbers is not None and added.intervals:
            numbers = hours.through_the_day(numbers, frame, added.intervals)
            frame = frame.with_columns(hours.ends(stamps, numbers, added.intervals, zone))
            if frame[added.header].dtype == pl.String:
                frame = frame.drop(added.header)
                clocks.pop(added.header, None)
            numbers = None
        elif clocks:
            just_after = frame.get_column_index(name) + 0.5
            nearest = min(clocks, key=lambda other: abs(frame.get_column_index(other) - just_after))
            frame = frame.with_columns((stamps + clocks.pop(nearest)).zip_with(is_bare, stamps))
            frame, added = frame.drop(nearest), TimeOfDay(nearest)
        elif numbers is not None and added.hours != "none":
            frame = frame.with_columns(stamps + _durations(frame, numbers, added.hours))
        used[name] = added
        if added.header:
            kind = "times" if added.hours == "none" else "hours"
            notes.append(f"Added the {kind} in {added.header!r} to the dates in {name!r}.")
    of_day = [
        (clock.dt.total_nanoseconds() % (DAY * 10**9)).cast(pl.Time) for clock in clocks.values()
    ]
    return frame.with_columns(of_day), used


def _numbered(
    numbers: pl.Series, dates: pl.Series, frame: pl.DataFrame, known: Spelling | None
) -> TimeOfDay:
    """Numbers belong to the dates if these repeat. They count from 1 or from 0, or read HHMM."""
    if known and known.hours:
        header = "" if known.hours == "none" else numbers.name
        return TimeOfDay(header, known.hours, known.intervals)
    if not dates.is_duplicated().any():
        return TimeOfDay()
    is_of_hours = not hours.INTERVAL_HEADER.fullmatch(numbers.name)
    intervals = hours.intervals_a_day(numbers)
    if is_of_hours and intervals == hours.HOURS_A_DAY:
        intervals = hours.finer_intervals(frame)
    if intervals and (is_of_hours or hours.fill_days(numbers, dates, intervals)):
        return TimeOfDay(numbers.name, "counted", intervals)
    if not (is_of_hours and are_whole(numbers, 0, LAST_HHMM)):
        return TimeOfDay()
    return TimeOfDay(numbers.name, "whole" if are_whole(numbers, 0, LONGEST_DAY) else "hhmm")


def _durations(frame: pl.DataFrame, given: pl.Series, how: Hours) -> pl.Series:
    given = given.set(~given.is_between(0, LAST_HHMM).fill_null(False), None)
    minutes = given // 100 * 60 + given % 100
    if how == "whole":
        minutes = (given * 60).zip_with(given <= LONGEST_DAY, minutes)
    more = _column_named(frame, CALENDAR[-1])
    if more is not None and are_whole(more, 0, 60):
        minutes += more
    return (minutes * 60e6).cast(pl.Int64).cast(pl.Duration("us"))
