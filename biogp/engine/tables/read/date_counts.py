"""Dates that are written as numbers: 20250131, Unix time, or a spreadsheet's count of days."""

import re

import polars as pl

from biogp.engine.tables.spelling import DateCount
from biogp.engine.tables.table import iso
from biogp.engine.tables.time.zones import DAY

DATE_HEADER = re.compile(r"date|stamp|datum|fecha|^dat[ao]$|yyyymmdd", re.I)
TIME_HEADER = re.compile(
    rf"{DATE_HEADER.pattern}|(?<!run)(?<!up)(?<!down)(?<!life)time|epoch|^ts$|^dt$", re.I
)
FEWEST_BARE_DATES = 5  # that must all be valid, where no header says that numbers are dates
EXCEL_EPOCH_DAYS = 25_569  # from 1899-12-30 to 1970
# Day counts under a header that says date, and under "time", which may be seconds: 2000 to 2040.
ANY_SERIAL, RECENT_SERIAL = (10_000, 70_000), (36_526, 51_136)
UNIX_SECONDS = (6e8, 4e9)  # 1989 to 2096
UNIX_MILLISECONDS = (1000 * UNIX_SECONDS[0], 1000 * UNIX_SECONDS[1])
LAST_MICROSECOND = 2e17  # since 1970, which is before the year 9999


def are_whole(series: pl.Series, low: float, high: float) -> bool:
    if series.dtype != pl.Float64 or not series.count():
        return False
    return bool(series.is_between(low, high).all() and (series % 1 == 0).all())


def date_count(series: pl.Series, holds_dates: bool) -> DateCount | None:
    """How numbers count dates, if they do. Unless that is known, their header must suggest it."""
    if not (holds_dates or TIME_HEADER.search(series.name)) or not series.count():
        return None
    for digits in (8, 10, 12, 14):  # up to the day, the hour, the minute or the second
        a_year = 10 ** (digits - len("2025"))
        if are_whole(series, 1900 * a_year, 2100 * a_year):
            return "digits"
    if series.is_between(*UNIX_SECONDS).all():
        return "unix_seconds"
    if series.is_between(*UNIX_MILLISECONDS).all():
        return "unix_milliseconds"
    serials = ANY_SERIAL if holds_dates or DATE_HEADER.search(series.name) else RECENT_SERIAL
    return "spreadsheet_days" if series.is_between(*serials).all() else None


def unlabelled_count(series: pl.Series) -> DateCount | None:
    """Numbers are dates under any header if they step through days as only dates do."""
    are_numbers = series.dtype == pl.Float64 and series.count() >= FEWEST_BARE_DATES
    if not are_numbers or (count := date_count(series, True)) is None:
        return None
    steps = series.drop_nulls().unique().sort().diff().drop_nulls()
    is_headless = re.fullmatch(r"column_\d+", series.name) is not None
    if count == "digits":
        stamps = counted_dates(series, count).str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False)
        has_months = stamps.dt.month().n_unique() > 1
        return count if stamps.count() == series.count() and (is_headless or has_months) else None
    is_regular = len(steps) > 0 and (steps == steps.median()).sum() > len(steps) / 2
    return count if is_headless and is_regular and count != "spreadsheet_days" else None


def counted_dates(series: pl.Series, count: DateCount) -> pl.Series:
    """As text, to be read like any other dates."""
    if count == "digits":
        text = series.cast(pl.Int64, strict=False).cast(pl.String).str.pad_end(14, "0")
        return text.str.replace(r"(....)(..)(..)(..)(..)(..)", "$1-$2-$3 $4:$5:$6")
    if count == "spreadsheet_days":
        return _since_1970(((series - EXCEL_EPOCH_DAYS) * DAY).round() * 1e6)
    return _since_1970(series * (1e6 if count == "unix_seconds" else 1e3)) + "Z"


def _since_1970(microseconds: pl.Series) -> pl.Series:
    is_a_date = (microseconds.abs() < LAST_MICROSECOND).fill_null(False)
    return iso(microseconds.set(~is_a_date, None).cast(pl.Int64).cast(pl.Datetime("us")))
