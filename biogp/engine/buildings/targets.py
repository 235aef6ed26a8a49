"""Which columns a user most likely wants a formula for."""

import re
from enum import IntEnum, auto

import polars as pl

from biogp.engine.buildings import headers
from biogp.engine.tables.read.vocabulary import PART_OF_DATE
from biogp.engine.tables.table import Table
from biogp.engine.tables.time.long_periods import DAYS_HEADER
from biogp.engine.tables.units import ENERGY, POWER, metered_kind, spaced, words

LABEL = words(r"id|code|ean|no|nr|number|index|row|account|mp[ar]n|nmi|cups|zip|flag|status|week")
ANSWER = re.compile(r"y\d?|target|output|response|label", re.I)
SENT_OUT = re.compile(r"export|receiv|inject|generat|reactive|^b\d", re.I)


class Rank(IntEnum):
    """The likeliest first."""

    ANSWER = auto()
    METER_WITH_UNIT = auto()
    METER = auto()
    UNKNOWN = auto()
    WEATHER_OR_PRICE = auto()
    JOINED_OR_DAYS = auto()
    NO_MEASUREMENT = auto()


def likeliest_first(table: Table) -> list[str]:
    """Its columns of numbers. Among equals, a time series has it first, and other tables last."""
    columns = [series for series in table.frame if series.dtype == pl.Float64]
    columns = columns if table.time else columns[::-1]
    return [series.name for series in sorted(columns, key=lambda each: _rank(each, table))]


def _rank(series: pl.Series, table: Table) -> Rank:
    header = spaced(series.name)
    tells_time = PART_OF_DATE.fullmatch(header)
    is_whole = bool((series % 1 == 0).all())
    if series.min() == series.max() or tells_time or (LABEL.search(header) and is_whole):
        return Rank.NO_MEASUREMENT
    if ANSWER.fullmatch(header):
        return Rank.ANSWER
    if not table.time:
        return Rank.UNKNOWN
    is_weather = headers.is_weather(header) or headers.TEMPERATURE.search(header)
    if series.name in table.origin.joined_columns or DAYS_HEADER.match(header):
        return Rank.JOINED_OR_DAYS
    if headers.is_price_or_carbon(header) or (is_weather and not metered_kind(header)):
        return Rank.WEATHER_OR_PRICE
    is_metered = POWER.search(header) or ENERGY.search(header) or headers.METERED.search(header)
    if is_metered and not SENT_OUT.search(header):
        return Rank.METER_WITH_UNIT if metered_kind(header) else Rank.METER
    return Rank.UNKNOWN
