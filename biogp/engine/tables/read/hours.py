"""Columns that number the hours of a day, or its shorter intervals."""

import re

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Integers
from biogp.engine.common.problems import InputError
from biogp.engine.tables.read.vocabulary import CALENDAR, HOUR_WORD, INTERVAL_WORD
from biogp.engine.tables.spelling import FileSpelling
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.zones import DAY, HOUR

HOUR_HEADER = re.compile(
    rf"(?:delivery|trading|settlement)?[ _]?(?:{HOUR_WORD})"
    r"(?:.?(?:end(?:ing)?|beginning|of.?day|number))?(?: ?\(.*\))?|he",
    re.I,
)
INTERVAL_HEADER = re.compile(INTERVAL_WORD, re.I)
FINER_HEADER = re.compile(rf"{CALENDAR[-1]}|(?:delivery.?)?interval|quarter", re.I)
HOURS_A_DAY = 24
INTERVALS_A_DAY = (HOURS_A_DAY, 48, 96, 144, 288)
WHOLE_HOUR = r"^(\d\d?):00(?::00)?$"
EUROPES_CHANGE, AMERICAS_CHANGE = 2 * HOUR, HOUR  # the hour that comes twice, or not at all
NOVEMBER = 11


def numbering(frame: pl.DataFrame, known: FileSpelling) -> pl.Series | None:
    """The column whose header says that it numbers the day's intervals, as numbers."""
    for series in frame:
        is_of_hours = HOUR_HEADER.fullmatch(series.name) is not None
        if is_of_hours and series.dtype == pl.String:
            hours = series.str.extract(WHOLE_HOUR).cast(pl.Float64)
            if hours.count() == series.count():
                return hours
        elif series.dtype == pl.Float64 and (is_of_hours or INTERVAL_HEADER.fullmatch(series.name)):
            return series
    if (dates := known.columns.get("column_1")) is None:
        return _unlabelled(frame)
    return None if dates.hours in (None, "none") else frame.get_column("column_2", default=None)


def _unlabelled(frame: pl.DataFrame) -> pl.Series | None:
    """In a file with no header, a second column that runs through the hours of each date."""
    if frame.columns[:2] != ["column_1", "column_2"] or frame.dtypes[1] != pl.Float64:
        return None
    hours = frame["column_2"]
    are_all = set(hours.unique()) in ({*range(HOURS_A_DAY)}, {*range(1, HOURS_A_DAY + 1)})
    return hours if are_all and (hours.diff() == 1).sum() > len(hours) / 2 else None


def _within_hours(frame: pl.DataFrame) -> pl.Series | None:
    """The column of minutes or quarters that stands beside one of hours."""
    named_so = (each for each in frame if FINER_HEADER.fullmatch(each.name))
    return next((each for each in named_so if each.dtype == pl.Float64), None)


def finer_intervals(frame: pl.DataFrame) -> int:
    """How many intervals a day has, where hours are numbered from 1 to 24."""
    finer = _within_hours(frame)
    count = HOURS_A_DAY * (1 if finer is None else finer.drop_nulls().n_unique())
    return count if count in INTERVALS_A_DAY else HOURS_A_DAY


def through_the_day(numbers: pl.Series, frame: pl.DataFrame, intervals: int) -> pl.Series:
    """Hours and their minutes or quarters, as one number through the day."""
    finer, count = _within_hours(frame), intervals // HOURS_A_DAY
    if finer is None or count == 1 or not HOUR_HEADER.fullmatch(numbers.name):
        return numbers
    if finer_intervals(frame) != intervals:
        raise InputError(
            f"{finer.name!r} must show all {count} parts of an hour. Send whole hours."
        )
    return (numbers - 1) * count + finer.rank("dense")


def fill_days(numbers: pl.Series, dates: pl.Series, intervals: int) -> bool:
    """Whether most of a day's intervals are there, as a lesson's or a dose's "period" is not."""
    pairs = pl.DataFrame({"date": dates, "number": numbers}).n_unique()
    return 2 * pairs >= intervals * dates.n_unique()


def intervals_a_day(numbers: pl.Series) -> int | None:
    """If they count from 1 to the end of a day, which may be an hour longer."""
    known = numbers.drop_nulls().to_numpy()
    if not len(known) or known.min() < 1 or (known % 1).any():
        return None
    return usual_intervals(known.max())


def usual_intervals(count: int) -> int | None:
    """Those of an ordinary day, if `count` are that day's or the longest day's."""
    return next((each for each in INTERVALS_A_DAY if each <= count <= _of_25_hours(each)), None)


def _of_25_hours(intervals: int) -> int:
    return intervals + intervals // HOURS_A_DAY


def ends(dates: pl.Series, numbers: pl.Series, intervals: int, zone: str | None) -> pl.Series:
    """The wall-clock time at which each numbered interval ends, by the clock of its start."""
    step, midnight = DAY // intervals, zones.seconds(dates)
    is_valid = numbers.is_between(1, _of_25_hours(intervals)).fill_null(False).to_numpy()
    elapsed = (np.where(is_valid, numbers.to_numpy(), 1).astype(np.int64) - 1) * step
    days = pl.DataFrame({"day": midnight, "end": elapsed + step})
    end, day = pl.col("end"), pl.col("day")
    length = days.select(end.max().over(day)).to_series().to_numpy()
    is_unbroken = days.select(end.n_unique().over(day)).to_series().to_numpy() * step == length
    is_short = (length == DAY - HOUR) & is_unbroken
    change = np.select([length > DAY, is_short], [-HOUR, HOUR], 0)
    if zone:
        first = zones.local_offsets(midnight, zone)
        shift = (zones.offsets_at(midnight - first + elapsed, zone) - first) * (change != 0)
    else:
        shift = _likely_shift(midnight, elapsed, change)
    times = np.where(is_valid, midnight + elapsed + shift + step, zones.NO_TIME)
    return zones.as_stamps(dates.name, times)


def _likely_shift(midnight: Integers, elapsed: Integers, change: Integers) -> Integers:
    """With no zone: clocks jump at 2:00, and go back at 3:00, or at 2:00 in America's November."""
    repeated = np.where(zones.month(midnight) == NOVEMBER, AMERICAS_CHANGE, EUROPES_CHANGE)
    goes_back = (change < 0) & (elapsed >= repeated + HOUR)
    jumps = (change > 0) & (elapsed >= EUROPES_CHANGE)
    jumps &= zones.may_be_skipped(midnight + EUROPES_CHANGE)
    return np.where(goes_back | jumps, change, 0)
