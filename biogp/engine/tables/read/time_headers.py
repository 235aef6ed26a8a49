"""What the header of a column of times says of them."""

import re

import numpy as np

from biogp.engine.common.arrays import Integers
from biogp.engine.tables.options import zone_names
from biogp.engine.tables.read.vocabulary import ZONES
from biogp.engine.tables.time import clocks, zones
from biogp.engine.tables.time.zones import DAY, HOUR
from biogp.engine.tables.units import spaced, words

ENDS = words(
    r"end(ing|e|zeit\w*|date|time\w*)?|he|fin|fine|eind\w*|slut\w*|bis|until"
    r"|tot?(?=[ _]*($|[(\[]|dat|time|tijd))"  # not "time to market"
)
STARTS = words(r"start\w*|begin\w*|from|von|van|ab|d[eé]but|ini[cz]io")
FIXED = re.compile(r"(?<![a-z])(?:utc|gmt)(?: ?([-+])(\d\d?)(?::?(\d\d))?)?(?![a-z])", re.I)
# In a name such as Etc/GMT+5, the sign is the opposite of that in GMT+5.
NAMED = re.compile(r"Etc/GMT[-+]\d\d?|[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+)+")
ABBREVIATION = re.compile(r"(?<![A-Za-z])[A-Z]{3,4}(?![A-Za-z])")


def says_end(header: str) -> bool:
    return bool(ENDS.search(spaced(header))) and not STARTS.search(spaced(header))


def zone_in(header: str, local: Integers, given: str | None) -> str | None:
    """A zone's name, or a fixed offset in seconds. None where the header settles nothing."""
    named = NAMED.search(header)
    short = [each for each in ABBREVIATION.findall(header) if each.lower() in ZONES]
    fixed = FIXED.search(spaced(header))
    if not (named or fixed or short):
        return None
    local = local[zones.is_known(local)]
    if not (local % DAY).any():
        return None  # a date is the same in any zone
    if named and named[0] in zone_names():
        return named[0]
    is_utc = fixed and fixed[0].lower() == "utc"
    if len(set(short)) > 1 or (not is_utc and _change_with_the_clocks(local)):
        return None  # "CET/CEST", or "EST" for Eastern time all year: that is the wall clock
    if fixed:
        sign, hours, minutes = fixed.groups()
        seconds = int(hours or 0) * HOUR + int(minutes or 0) * 60
        return str(-seconds if sign == "-" else seconds) if seconds < DAY else None
    if not short:
        return None
    year = zones.as_stamps("", local[:1]).dt.year()
    own = clocks.abbreviations(given, year).get(short[0].lower()) if given else None
    return str(min(own) if own else round(HOUR * ZONES[short[0].lower()]))


def _change_with_the_clocks(local: Integers) -> bool:
    """Whether the only gaps of an hour are in nights when clocks go forward, or the
    only stamps that come again are in nights when they go back."""
    stamps, counts = np.unique(local, return_counts=True)
    again = stamps[counts == 2 * np.median(counts)]
    if len(again) and zones.may_come_twice(again).all():
        return True
    gaps = np.diff(stamps)
    if len(gaps) < 2:
        return False
    step = np.sort(gaps)[len(gaps) // 2]
    lacking = stamps[:-1][gaps == step + HOUR] + step
    return bool(len(lacking) and zones.may_be_skipped(lacking).mean() >= 0.5)


def offsets(zone: str, local: Integers) -> Integers:
    """For what `zone_in` gave."""
    return zones.local_offsets(local, zone) if "/" in zone else np.full(len(local), int(zone))
