"""Where rows of about a month or more, such as bills, start and end. No two need be as long."""

import re
from typing import Literal

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Integers
from biogp.engine.tables.options import ask
from biogp.engine.tables.table import Dating, Table
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.zones import DAY, NO_TIME

LONG_STEP = 20 * DAY  # above a fortnight, and below the shortest monthly bill
LONGEST_MONTH = 31 * DAY + zones.HOUR  # one in which the clocks go back
END_HEADER = re.compile(
    r"(?<![a-z])(end|to|tot|until|thru|through|read|reading|bill|statement)(?![a-z])|end.?(date|time)|read.?date",
    re.I,
)
START_HEADER = re.compile(r"start|begin|(?<![a-z])(from|van)(?![a-z])", re.I)
DELIVERY = re.compile(
    r"^delivery$|delivery.?date|date.?(of.)?deliver|(gal|lit)\w*.deliver|refill|fill.?(up|date)"
    r"|liefer(datum|ung)|livraison",
    re.I,
)
DAYS_HEADER = re.compile(r"(?!.*(degree|hdd|cdd|per|work|occup)).*(?<![a-z])days", re.I)


def bounds(table: Table, step: int) -> tuple[Integers, Integers]:
    """From a start and an end, from a date and a count of days, or from consecutive dates."""
    stamps, offset = zones.instants(table), zones.offsets(table)
    if (ends := end_column(table)) is not None:
        return stamps, zones.seconds(ends) - offset + DAY * ends_inclusively(table)
    found = dating(table, step)
    assert found is not None
    is_start = found.stamp == "start"
    if (lengths := stated_lengths(table)) is not None:
        return (stamps, stamps + lengths) if is_start else (stamps - lengths, stamps)
    dates = table[str(table.time)]
    if found.is_calendar_month and is_start:
        return stamps, zones.seconds(dates.dt.offset_by("1mo")) - offset
    if found.is_calendar_month:
        return zones.seconds(dates.dt.month_start()) - offset, stamps + DAY
    edges = np.r_[NO_TIME, np.unique(stamps), NO_TIME]
    place = np.searchsorted(edges[1:-1], stamps) + 1
    return (stamps, edges[place + 1]) if is_start else (edges[place - 1], stamps)


def spans_from_neighbours(table: Table, step: int) -> bool:
    """Whether a period's length is only known from the date of the one before or after it."""
    found = None if are_deliveries(table) else dating(table, step)
    return found is not None and not found.is_calendar_month and stated_lengths(table) is None


def are_deliveries(table: Table) -> bool:
    """Oil and gas in tanks come at any interval, and make up for the use since the last time."""
    dates = zones.local_times(table)
    has_times = (dates[zones.is_known(dates)] % DAY).any()
    return not has_times and any(DELIVERY.search(name) for name in table.frame.columns)


def end_column(table: Table) -> pl.Series | None:
    for series in table.frame:
        is_end = series.dtype == pl.Datetime and END_HEADER.search(series.name)
        if is_end and np.median(zones.seconds(series) - zones.local_times(table)) > LONG_STEP / 2:
            return series
    return None


def stated_lengths(table: Table) -> Integers | None:
    """In seconds, from a column that counts each period's days."""
    for series in table.frame:
        if series.dtype == pl.Float64 and DAYS_HEADER.match(series.name):
            return (series * DAY).cast(pl.Int64, strict=False).fill_null(0).to_numpy()
    return None


def ends_inclusively(table: Table) -> bool:
    """An end date is one of its period's days when the next period starts a day later."""
    ends = end_column(table)
    if ends is None:
        return False
    same_day, next_day = (_meetings(table, zones.seconds(ends) + gap) for gap in (0, DAY))
    return next_day > same_day if same_day or next_day else table.origin.inclusive_ends


def _meetings(table: Table, moments: Integers) -> int:
    """How many of these local times fall on the date of some row."""
    dates = zones.local_times(table)
    return int(np.isin(moments // DAY, dates[zones.is_known(dates)] // DAY).sum())


def dating(table: Table, step: int) -> Dating | None:
    """None where a column of ends leaves nothing to settle."""
    if end_column(table) is not None:
        return None
    settled = table.origin.dating
    stamp = table.origin.options[0].stamp or (settled and settled.stamp) or _evident_stamp(table)
    if stamp is None:
        message = (
            f"Do the dates in {table.time!r} start or end their bills? Say which with `stamp`."
        )
        if pl.Float64 not in table.frame.dtypes:
            message += " If the file lists holidays instead, give it the header `date,holiday`."
        raise ask(message, "stamp", ["start", "end"], column=table.time, file=0)
    is_monthly = settled.is_calendar_month if settled else step <= LONGEST_MONTH
    return Dating(stamp=stamp, is_calendar_month=is_monthly and _is_edge_of_month(table, stamp))


def _evident_stamp(table: Table) -> Literal["start", "end"] | None:
    if START_HEADER.search(str(table.time)):
        return "start"
    if END_HEADER.search(str(table.time)) or _is_edge_of_month(table, "end"):
        return "end"
    if _is_edge_of_month(table, "start"):
        return "start"
    if are_deliveries(table):
        return "end"
    if (lengths := stated_lengths(table)) is None:
        return None
    forwards, backwards = (
        _meetings(table, zones.local_times(table) + sign * lengths) for sign in (1, -1)
    )
    return "start" if forwards > backwards else "end"


def _is_edge_of_month(table: Table, edge: str) -> bool:
    """Whether every date is the first of its month, or the last."""
    dates = zones.local_times(table)
    dates = dates[zones.is_known(dates)]
    beyond = dates - DAY if edge == "start" else dates + DAY
    return bool((zones.month(beyond) != zones.month(dates)).all())
