"""Know long rows of a point and its value, as building management systems export them."""

import re
from typing import NamedTuple

import polars as pl

from biogp.engine.common.problems import InputError, listed
from biogp.engine.tables.read.date_counts import TIME_HEADER
from biogp.engine.tables.read.patterns import looks_like
from biogp.engine.tables.read.vocabulary import (
    CLOCK,
    IS_NUMBER,
    PART_OF_DATE,
    STAMP,
)
from biogp.engine.tables.table import column_of

POINT_HEADER = re.compile(
    r"_?((data.?)?point|tag|sensor|object|entity|variable|parameter|metric|channel|trend(.?log)?"
    r"|signal|item|field|measurement|name|datenpunkt)s?(.?(name|id|path|ref\w*|label))*",
    re.I,
)
VALUE_HEADER = re.compile(
    r"_?((present|object|point|trend|sample|measured).?)?(value|val|reading|state|wert|valeur|valor)",
    re.I,
)
UNIT_HEADER = re.compile(r"(eng\w*.?)?(units?|uom|einheit)", re.I)
STATUS_HEADER = re.compile(r"status|quality|reliab|flags?", re.I)
OF_THE_LOG = re.compile(rf"{STATUS_HEADER.pattern}|event|reason|comment|remark|note", re.I)
FEWEST_READINGS = 0.1  # of the values; the others may be modes, such as "heat"
MOSTLY_NUMBERS = 0.5  # of the values, in a column that no header marks as theirs
SWITCHES = {
    **dict.fromkeys(["on", "true", "active", "open", "running", "occupied"], "1"),
    **dict.fromkeys(["off", "false", "inactive", "closed", "stopped", "unoccupied"], "0"),
}
IS_SWITCH = f"^({'|'.join(SWITCHES)})$"


class Long(NamedTuple):
    """The headers of long rows."""

    point: str
    value: str


def find(frame: pl.DataFrame, named: str | None) -> Long | None:
    """Unless the column of points is `named`, both headers must be those of such an export."""
    values = [name for name in frame.columns if VALUE_HEADER.fullmatch(name)]
    if named:
        others = frame.drop(column_of(frame, named).name)
        numbers = [each for each in others if _are_numbers(each)]
        varying = [each for each in numbers if _varies(each, frame, named)]
        values = values or [each.name for each in varying or numbers]
        if len(values) != 1:
            raise InputError(
                f"Long rows have one column of values, and these have {listed(values) or 'none'}."
            )
        return Long(named, values[0])
    points = [each for each in frame if POINT_HEADER.fullmatch(each.name) and _are_names(each)]
    if len(values) != 1 or not points or not any(map(_tells_time, frame)):
        return None
    # The column that tells the most points apart, and of those a name before a number.
    point = max(points, key=lambda each: (each.n_unique(), not looks_like(each, r"^\d+$")))
    long = Long(point.name, values[0])
    return long if _are_readings(frame[long.value]) and not lost_columns(frame, long) else None


def _are_readings(values: pl.Series) -> bool:
    """Some are numbers or a switch's, as those of a column of American states are not."""
    is_reading = f"{IS_NUMBER}|{IS_SWITCH}"
    return values.dtype != pl.String or looks_like(values, is_reading, FEWEST_READINGS)


def lost_columns(frame: pl.DataFrame, long: Long) -> list[str]:
    """The columns, such as a site or a treatment, that have no place beside a column a point."""
    others = [each for each in frame.drop(*long) if not _is_of_the_log(each)]
    return [each.name for each in others if _varies(each, frame, long.point)]


def _is_of_the_log(series: pl.Series) -> bool:
    """A time, a status, a remark or a unit, which any export may have beside its values."""
    name = series.name
    return bool(_tells_time(series) or OF_THE_LOG.search(name) or UNIT_HEADER.fullmatch(name))


def _are_names(series: pl.Series) -> bool:
    return 1 < series.n_unique() <= len(series) / 2


def _tells_time(series: pl.Series) -> bool:
    if TIME_HEADER.search(series.name) or PART_OF_DATE.fullmatch(series.name):
        return True
    if series.dtype != pl.String or looks_like(series, IS_NUMBER):
        return False
    return looks_like(series, f"^{STAMP}$") or looks_like(series, f"^{CLOCK}$")


def times_of(cells: pl.DataFrame) -> pl.DataFrame:
    """The columns that may date the rows."""
    return cells.select(each.name for each in cells if _tells_time(each))


def _are_numbers(series: pl.Series) -> bool:
    """Other than times and flags."""
    if _tells_time(series) or STATUS_HEADER.search(series.name):
        return False
    return series.dtype != pl.String or looks_like(series, IS_NUMBER, MOSTLY_NUMBERS)


def _varies(series: pl.Series, frame: pl.DataFrame, point: str) -> bool:
    """Within a point, as its id does not."""
    return frame.n_unique([point, series.name]) > frame[point].n_unique()
