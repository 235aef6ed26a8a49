"""Which column of a table is a meter, of what, and which is the outdoor temperature."""

import re
from typing import Literal

import numpy as np
import polars as pl

from biogp.engine.fitting.series import uses_time
from biogp.engine.params.fit import TRADE, FitParams
from biogp.engine.tables.options import ask
from biogp.engine.tables.table import Table
from biogp.engine.tables.time import long_periods, totals
from biogp.engine.tables.time.periods import periods
from biogp.engine.tables.units import ENERGY, POWER, kind_in_header, spaced, words

TEMPERATURE = re.compile(
    r"(?<!at)temp(?!o|l)|°\s?[cf]|deg.?[cf]|dry.?bulb|(?<![a-z])(oat|t2m|tavg|tmean|t_?out|t_?air|oa_t)(?![a-z])",
    re.I,
)
NOT_OUTDOOR = re.compile(
    r"dew|wet|indoor|inside|room|zone|supply|return|set.?point|water|soil|source|uncert|flag", re.I
)
OUTDOOR = re.compile(r"out|exterior|ambient|dry|au[sß]+en|(?<![a-z])oa", re.I)
METERED = words(
    r"(sub)?meter(s|ing|ed)?|readings?|counter|register|elec\w*|gas|steam|(hot|chilled).?water|chw|hhw|heating|cooling"
    r"|hvac|fuel|oil|import|export|verbrauch|verbruik|consum\w*|conso|strom|z(ä|ae)hler\w*|stroom"
)
# Headers that name no quantity, or only a place. Beside an outdoor temperature, they are meters'.
UNSPECIFIC = re.compile(
    r"values?|index|state|amount|use|load|heat|column_\d+|\w{0,3}[\d_ -]{2,}", re.I
)
PRICE = words(r"prices?|tariffs?")
RATE = words(
    r"prices?|tariffs?|costs?|charges?|preis|prix|prijs|unit.?rate|carbon|emissions?|ghg|[kt]?g?.?co[2₂]e?"
    r"|eur|usd|gbp|[£$€¢]|(/|per.)(k|m)wh"
)
Weather = Literal["sun", "wind", "humidity"]
WEATHER: dict[Weather, re.Pattern[str]] = {
    "sun": re.compile(
        r"solar|sunsh|irradi|radiation|insol|(?<![a-z])(sun|ghi|g\(h\))(?![a-z])", re.I
    ),
    "wind": re.compile(r"wind(?!ow|.*(dir|chill))|ws10m", re.I),
    "humidity": re.compile(r"humid|feucht|(?<![a-z])rh(?![a-z])", re.I),
}
OTHER_WEATHER = words(
    r"dew.?p\w*|wet.?bulb|rain\w*|precip\w*|snow\w*|cloud\w*|[hc]dd|degree.?days?|holidays?"
)
AIR = re.compile(r"outd|outs|ambient|air|dry|t2m|max|min", re.I)  # marks a temperature as weather
INDOORS = re.compile(r"indoor|inside|room|zone|supply|return|exhaust", re.I)
PLACE = words(r"building|bldg|site|campus|school|office|store|main|chiller|boiler")


def is_meter(table: Table, target: str, params: FitParams) -> bool:
    """Whether the rules for meters hold. A growth curve with dates is no running total."""
    if table[target].dtype != pl.Float64 or not uses_time(table, params):
        return False
    if params.algorithm in TRADE:
        return True
    if params.target_kind:
        return params.target_kind != "other"
    header = spaced(target)
    if table.origin.coarsened.get(target) or params.temperature:
        return True
    if PRICE.search(header) or (TEMPERATURE.search(header) and not kind_in_header(header)):
        return False
    if POWER.search(header) or ENERGY.search(header) or METERED.search(header):
        return True
    temperature = temperature_of(table, target, params)
    if temperature and (UNSPECIFIC.fullmatch(header) or PLACE.search(header)):
        return True
    has_weather = temperature in table.origin.joined_columns or OUTDOOR.search(temperature or "")
    if not (has_weather or _has_bill_dates(table)):
        return False
    every_row = np.ones(len(table), bool)
    if totals.keeps_rising(table[target].to_numpy(), periods(table, are_moments=True), every_row):
        message = (
            f"{target!r} only rises. Say with `target_kind` whether it is a meter's running total "
            "(energy), or grows by itself (other)."
        )
        raise ask(message, "target_kind", ["energy", "other"])
    return True


def is_price_or_carbon(header: str) -> bool:
    """CO2 in parts per million is a room's air, which tells how full it is."""
    return RATE.search(spaced(header)) is not None and "ppm" not in header.lower()


def weather_role(header: str) -> Weather | None:
    return next((role for role, pattern in WEATHER.items() if pattern.search(header)), None)


def is_weather(header: str) -> bool:
    """Or the calendar: what no retrofit can change. `Solar (kWh)` is a meter, and not sunshine."""
    is_temperature = TEMPERATURE.search(header) and not NOT_OUTDOOR.search(header)
    is_outdoors = is_temperature and AIR.search(header)
    is_named_so = weather_role(header) or OTHER_WEATHER.search(spaced(header)) or is_outdoors
    return bool(is_named_so) and not INDOORS.search(header) and not is_other_meter(header)


def is_other_meter(header: str) -> bool:
    """Sunshine has units of energy too, but for an area."""
    is_for_an_area = re.search(r"m\^?-?[2²]|ft\^?[2²]|sq.?(ft|m)", header, re.I)
    is_generated = re.search(r"(?<![a-z])pv(?![a-z])|generat", header, re.I)
    return bool(is_generated or kind_in_header(header)) and not is_for_an_area


def _has_bill_dates(table: Table) -> bool:
    if not periods(table, are_moments=True).is_long:
        return False
    is_named_so = re.search("bill|statement|read", str(table.time), re.I) is not None
    is_said_so = table.origin.options[0].stamp is not None
    return is_named_so or is_said_so or long_periods.end_column(table) is not None


def temperature_of(table: Table, target: str, params: FitParams) -> str | None:
    others = [name for name in table.frame.columns if name not in (target, *params.exclude)]
    return params.temperature or _outdoor_temperature(table, others)


def _outdoor_temperature(table: Table, columns: list[str]) -> str | None:
    """The one number column whose header says so."""
    found = [
        name
        for name in columns
        if table[name].dtype.is_float()
        and TEMPERATURE.search(name)
        and not NOT_OUTDOOR.search(name)
    ]
    found = [name for name in found if OUTDOOR.search(name)] or found
    found = [name for name in found if name in table.origin.joined_columns] or found
    found = [name for name in found if not re.search("min|max|high|low", name, re.I)] or found
    return found[0] if len(found) == 1 else None
