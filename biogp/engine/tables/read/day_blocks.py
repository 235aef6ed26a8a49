"""Files in which a date heads the rows of its day, and these have only a time."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Integers, Mask
from biogp.engine.tables.read.looks import SAMPLE_ROWS
from biogp.engine.tables.read.patterns import contains
from biogp.engine.tables.read.vocabulary import MONTHS, WEEKDAY
from biogp.engine.tables.spelling import unused_name

_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*"
DATE = (
    r"(?i)\b(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})\b"
)
STARTS_WITH_CLOCK = r"^\d\d?:\d\d"


@dataclass
class Headings:
    dates: pl.Series  # for each row of the grid
    is_reading: Mask

    def dating(self, frame: pl.DataFrame, places: Integers) -> pl.DataFrame:
        """The dates may have a column of their own, filled in the first row of each day."""
        dates = self.dates[places]
        for series in frame:
            if series.count() and series.drop_nulls().is_in(dates.implode()).all():
                return frame.with_columns(dates.alias(series.name))
        return frame.insert_column(0, dates.alias(unused_name("date", frame.columns)))


def headings(grid: pl.DataFrame, kept: Mask) -> Headings | None:
    places = np.flatnonzero(kept)
    sample = grid[places[:: math.ceil(len(places) / SAMPLE_ROWS)]]
    clocks = [each.name for each in sample if _mostly(each, STARTS_WITH_CLOCK)]
    if not clocks or any(_mostly(each, DATE) for each in sample):
        return None
    is_reading = contains(grid[clocks[0]], STARTS_WITH_CLOCK)
    anywhere, alone = (
        grid.select(pl.coalesce(pl.all().str.extract(each))).to_series()
        for each in (DATE, rf"(?i)^(?:{WEEKDAY})?{DATE}$")
    )
    dates = alone.zip_with(pl.Series(is_reading), anywhere).forward_fill()  # not from a remark
    days = dates.filter(kept & is_reading)
    if days.has_nulls() or days.n_unique() < 2:
        return None
    return Headings(dates, is_reading)


def _mostly(cells: pl.Series, pattern: str) -> bool:
    return bool(contains(cells, pattern).mean() > 0.5)
