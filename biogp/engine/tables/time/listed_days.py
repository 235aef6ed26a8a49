"""Files that list only special days, such as holidays. Every other day is 0."""

import re
from functools import partial

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Integers
from biogp.engine.tables.table import Table
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.long_periods import END_HEADER
from biogp.engine.tables.time.periods import MOST_DAYS, Periods, each_day
from biogp.engine.tables.time.zones import DAY

SPECIAL = re.compile(r"holiday|vacation|clos|shut|event|feiertag|ferien|f[ée]ri[ée]|festivo", re.I)
LABEL = re.compile(r"name|title|description|summary|occasion|reason", re.I)
# In a file with no header, only the days' own names can tell that they are holidays.
HOLIDAY_NAME = re.compile(
    r"new year|christmas|easter\b|thanksgiving|(independence|labou?r|memorial) day"
    r"|neujahr|weihnacht|no[eë]l\b|navidad",
    re.I,
)
USUAL_NAME = "holiday"


def lists_days(table: Table) -> bool:
    """Whole dates with gaps between them, beside nothing but marks or the days' names."""
    if table.time is None or not table[table.time].count():
        return False
    stamps = zones.seconds(table[table.time].drop_nulls())
    days = _days(table)
    is_unbroken = len(days) > 1 and len(days) == np.ptp(days) + 1
    if (stamps % DAY).any() or is_unbroken:
        return False
    others = _beside_dates(table)
    if any(each.dtype == pl.Float64 and not _is_mark(each) for each in others):
        return False
    headers = " ".join(table.frame.columns)
    is_named_so = SPECIAL.search(headers) or LABEL.search(headers) or _names_holidays(table)
    has_both_answers = any(each.dtype == pl.String and "no" in each for each in others)
    return bool(is_named_so or all(map(_is_mark, others))) and not has_both_answers


def _beside_dates(table: Table) -> list[pl.Series]:
    """The columns that say more than the dates do. A column of their years does not."""
    years = table[str(table.time)].dt.year()
    return [
        series
        for series in table.frame
        if not series.dtype.is_temporal()
        and not (series.dtype == pl.Float64 and (series == years).all())
    ]


def _names_holidays(table: Table) -> bool:
    has_header = not all(re.fullmatch(r"column_\d+", name) for name in table.frame.columns)
    texts = [series.drop_nulls() for series in table.frame if series.dtype == pl.String]
    return not has_header and any(HOLIDAY_NAME.search(cell) for each in texts for cell in each)


def _is_mark(series: pl.Series) -> bool:
    marks = series.drop_nulls().cast(pl.String).str.to_lowercase()
    return marks.is_in(["1.0", "yes", "true", "x", "y"]).all()


def _days(table: Table) -> Integers:
    """Since 1970. With a column of ends, a row lists every day up to its end, that one too."""
    dates = table[str(table.time)]
    first = last = zones.seconds(dates.drop_nulls()) // DAY
    for series in table.frame.filter(dates.is_not_null()):
        holds_other_dates = series.dtype == pl.Datetime and series.name != dates.name
        if holds_other_dates and END_HEADER.search(series.name):
            last = np.clip(zones.seconds(series) // DAY, first, first + MOST_DAYS)
    return np.unique(each_day(first, last - first + 1))


def columns(table: Table, times: Periods) -> list[pl.Series]:
    """For each column of marks, or else for the list, the share of each period's days in it."""
    marked = [each for each in _beside_dates(table) if each.dtype == pl.Float64 and each.count()]
    lists = {each.name: table.take(each.is_not_null().to_numpy()) for each in marked}
    if not lists:
        named = [each.name for each in table.frame if each.dtype == pl.String]
        lists = {next(filter(SPECIAL.search, named), USUAL_NAME): table}
    shares = {
        name: times.share_of_days(partial(np.isin, test_elements=_days(own)))
        for name, own in lists.items()
    }
    return [pl.Series(name, values, nan_to_null=True) for name, values in shares.items()]
