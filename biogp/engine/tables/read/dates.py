"""Read a column of dates. The order of day and month is decided for the whole column."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from biogp.engine.tables.options import ReadOptions, ask
from biogp.engine.tables.read.patterns import looks_like
from biogp.engine.tables.read.vocabulary import CLOCK, LOCAL_ZONES, MONTHS, STAMP, ZONES
from biogp.engine.tables.time import clocks

LEAST_SHARE = 0.9  # of a time column's cells must be dates
CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969
ISO = {  # the usual spellings, which polars reads at once
    r"^\d{4}-\d\d-\d\d$": "%Y-%m-%d",
    r"^\d{4}-\d\d-\d\d \d\d:\d\d$": "%Y-%m-%d %H:%M",
    r"^\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+$": "%Y-%m-%d %H:%M:%S%.f",
    r"^\d{4}-\d\d-\d\dt\d\d:\d\d:[\d.]+$": "%Y-%m-%dT%H:%M:%S%.f",
}


class Places(NamedTuple):
    """Which of a date's three fields, a, b and c, holds each part. With no day, it is the first."""

    year: str
    month: str
    day: str | None = None


ORDERS = {
    "ymd": Places(year="a", month="b", day="c"),
    "dmy": Places(year="c", month="b", day="a"),
    "mdy": Places(year="c", month="a", day="b"),
}


@dataclass
class Dates:
    by_order: dict[str | None, pl.Series]  # the order is None if the spelling leaves no doubt
    offsets: pl.Series | None = None  # seconds


def read_dates(series: pl.Series, options: ReadOptions, is_known: bool = False) -> Dates | None:
    """Where the column `is_known` to hold dates, one valid cell is enough."""
    if not (is_known or looks_like(series, f"^{STAMP}$")):
        return None
    for pattern, spelling in ISO.items():
        if looks_like(series, pattern):
            quick = series.str.to_datetime(spelling, time_unit="us", strict=False, cache=False)
            if quick.count() == series.count():
                return Dates({None: quick})
    fields = series.str.to_lowercase().str.extract_groups(f"^{STAMP}$").struct.unnest()
    by_order = {
        order: fields.select(_stamp(places).alias(series.name)).to_series()
        for order, places in _orders(fields).items()
    }
    most = max((each.count() for each in by_order.values()), default=0)
    if not most or (most < LEAST_SHARE * series.count() and not is_known):
        return None
    best = {order: each for order, each in by_order.items() if each.count() == most}
    if "dmy" in best and not options.date_order and looks_like(fields["mark"], r"\."):
        best = {"dmy": best["dmy"]}  # hardly anyone writes the month first with points
    return Dates(best, _offsets(fields["zone"], pl.concat(best.values()), options.zone))


def _orders(fields: pl.DataFrame) -> dict[str | None, Places]:
    """The orders that the spelling allows."""
    if places := _evident_places(fields):
        return {None: places}
    if not looks_like(fields["c"], r"^(\d\d|\d{4})$"):
        return {}
    may_end_in_a_day = looks_like(fields["c"], r"^\d\d$")
    return {order: ORDERS[order] for order in ORDERS if order != "ymd" or may_end_in_a_day}


def _evident_places(fields: pl.DataFrame) -> Places | None:
    """What a year of four digits or the name of a month gives away."""
    a_is_year, b_is_year = (looks_like(fields[place], r"^\d{4}$") for place in "ab")
    a_is_month, b_is_month = (looks_like(fields[place], "^[a-z]") for place in "ab")
    has_day = fields["c"].count() > 0
    if a_is_year:
        return ORDERS["ymd"] if has_day else Places(year="a", month="b")
    if not has_day:
        return Places(year="b", month="a") if b_is_year or a_is_month else None
    if a_is_month:
        return ORDERS["mdy"]
    return ORDERS["dmy"] if b_is_month else None


def with_century(year: pl.Expr) -> pl.Expr:
    century = pl.when(year < CENTURY_PIVOT).then(2000).when(year < 100).then(1900).otherwise(0)
    return year + century


def _stamp(places: Places) -> pl.Expr:
    year = with_century(pl.col(places.year).cast(pl.Int32, strict=False))
    written = pl.col(places.month)
    month = written.str.head(3).replace(MONTHS, [str(index) for index in range(1, 13)])
    month = pl.when(~written.str.contains(r"^\d{3}")).then(month)
    day = pl.col(places.day) if places.day else pl.lit("1")
    midnight = pl.format("{}-{}-{}", year, month, day)
    dates = midnight.str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)
    return pl.when(year.is_between(1000, 9998)).then(dates + _since_midnight())


def _since_midnight() -> pl.Expr:
    """24:00 is the next midnight, and 12:00 AM this one."""
    hour, minute = (pl.col(part).cast(pl.Int64).fill_null(0) for part in ("hour", "minute"))
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64).fill_null(0)
    half = pl.col("half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * half.str.starts_with("p"))
    micros = ((hour * 3600 + minute * 60 + second) * 1e6).round().cast(pl.Int64)
    is_valid = (hour <= 24) & (minute < 60) & (second < 61)  # 60 is a leap second
    return pl.when(is_valid).then(pl.duration(microseconds=micros))


def read_clock(series: pl.Series, is_known: bool) -> pl.Series | None:
    """A column of times of day, as durations since midnight."""
    if not (is_known or looks_like(series, f"^{CLOCK}$")):
        return None
    fields = series.str.to_lowercase().str.extract_groups(f"^{CLOCK}$").struct.unnest()
    since_midnight = pl.when(pl.col("hour").is_not_null()).then(_since_midnight())
    clock = fields.select(since_midnight.alias(series.name)).to_series()
    return clock if is_known or clock.count() >= LEAST_SHARE * series.count() else None


def _offsets(written: pl.Series, stamps: pl.Series, zone: str | None) -> pl.Series | None:
    """None where the stamps have no offsets, or only the given zone's clocks can tell them."""
    spellings = written.drop_nulls().unique().to_list()
    names = [each for each in spellings if each.isalpha()]
    meanings = _meanings(zone if names else None, stamps)
    if unknown := [name for name in names if name not in meanings]:
        if zone:
            return None
        message = (
            f"The zone {unknown[0].upper()!r} in {stamps.name!r} is unknown or ambiguous. "
            "Name it with `zone`."
        )
        raise ask(message, "zone", [])
    seconds = {each: meanings[each] if each in names else _seconds(each) for each in spellings}
    return written.replace_strict(seconds, default=None, return_dtype=pl.Int64) if seconds else None


def _meanings(zone: str | None, stamps: pl.Series) -> dict[str, int]:
    """The offset of each abbreviation. A zone's own use of one comes first."""
    meanings = {name: round(3600 * hours) for name, hours in ZONES.items()}
    if zone is None:
        return meanings
    own = clocks.abbreviations(zone, stamps.dt.year().drop_nulls().unique())
    for name, hours in LOCAL_ZONES.items():
        if any(3600 * hours in offsets for offsets in own.values()):
            meanings[name] = round(3600 * hours)
    for name, offsets in own.items():
        meanings[name] = min(offsets)
        if len(offsets) > 1:  # the zone moved, and kept the name
            del meanings[name]
    return meanings


def _seconds(offset: str) -> int:
    offset = offset.removeprefix("utc").removeprefix("gmt")
    digits = offset[1:].replace(":", "")
    hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
    return (-1 if offset[0] == "-" else 1) * (3600 * int(hours) + 60 * int(minutes))


def unevenness(stamps: pl.Series) -> float:
    """The longest gap between stamps, as a multiple of the usual one."""
    gaps = np.diff(np.unique(stamps.drop_nulls().to_physical().to_numpy()))
    return float(gaps.max() / np.median(gaps)) if len(gaps) else 1.0
