"""What headers and values say about a column: a temperature, a running total, energy or power."""

import re
from typing import Literal

import numpy as np

from biogp.engine.arrays import Floats, Mask
from biogp.engine.data.table import Table
from biogp.engine.time.periods import Periods

TargetKind = Literal["energy", "power"]


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])", re.I)


TEMPERATURE = re.compile(
    r"(?<!at)temp(?!o|l)|°\s?[cf]|deg.?[cf]|dry.?bulb|(?<![a-z])(oat|tavg|tmean|t_?out|t_?air|oa_t)(?![a-z])",
    re.I,
)
NOT_OUTDOOR = re.compile(
    r"dew|wet|indoor|inside|room|zone|supply|return|set.?point|water|soil|source|uncert|flag", re.I
)
OUTDOOR = re.compile(r"out|exterior|ambient|dry|au[sß]+en|(?<![a-z])oa", re.I)
POWER = _words(r"[kmg]?w|kva|k?btu/hr?|btuh|[kmg]wh/h|demand|power|tons?")
ENERGY = _words(
    r"[kmg]?wh|therms?|[cm]cf|[kmg]j|(k|mm)?btu(?!/)|m3|m³|gal(lons)?|lit(re|er)s?|energy|usage|consumption"
)
RISING_SHARE, FEWEST_CHANGES = 0.93, 8


def outdoor_temperature(table: Table, columns: list[str]) -> str | None:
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


def kind_in_header(header: str) -> TargetKind | None:
    """A unit outranks a word: "Power (kWh)" is energy."""
    found = [
        (len(match[0]) > 5 or match[0].lower() in ("power", "usage"), kind)
        for kind, pattern in (("power", POWER), ("energy", ENERGY))
        for match in pattern.finditer(header)
    ]
    kinds = {kind for is_word, kind in found if not is_word}
    return (
        ("power" if "power" in kinds else "energy")
        if len(kinds) == 1 or ("/h" in header.lower() and kinds)
        else None
    )


def _in_order(values: Floats, times: Periods, rows: Mask) -> np.ndarray:
    usable = np.flatnonzero(rows & ~np.isnan(values))
    # The first bill of a series of readings has no start, but its reading counts.
    return usable[np.argsort(times.start[usable], kind="stable")]


def keeps_rising(values: Floats, times: Periods, rows: Mask) -> bool:
    """True of a running total, but for its resets, and of a row number or a year."""
    changes = np.diff(values[_in_order(values, times, rows)])
    changes = changes[changes != 0]
    return len(changes) >= FEWEST_CHANGES and bool(np.mean(changes > 0) >= RISING_SHARE)


def differenced(values: Floats, times: Periods, rows: Mask, read_at_end: bool) -> Floats:
    """What a running total gains in each row's period. A reset or a gap gives NaN."""
    order = _in_order(values, times, rows)
    earlier, later = order[:-1], order[1:]
    gains = values[later] - values[earlier]
    # A day may be an hour longer or shorter, and stamps may be a little late.
    is_next = np.abs(times.start[later] - times.end[earlier]) < max(times.step / 2, 1)
    is_next |= (
        (times.start[later] == times.start[earlier]) | ~times.known[earlier] | ~times.known[later]
    )
    result = np.full(len(values), np.nan)
    result[later if read_at_end else earlier] = np.where(is_next & (gains >= 0), gains, np.nan)
    return result


def is_read_at_end(table: Table, times: Periods) -> bool:
    """A bill's reading is taken at its end, and any other at its stamp."""
    return times.is_billed or table.origin.options[0].stamp == "end"
