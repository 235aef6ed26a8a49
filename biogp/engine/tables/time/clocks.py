"""What a zone's clocks show. Times are whole seconds since 1970, and offsets seconds from UTC.

Every offset comes from `zoneinfo`, with the database of the package tzdata. A system's database
and the one that is built into polars are often older, and differ from one machine to the next.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.resources import files
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Integers

DAY = 86_400
ONE_MONTH = np.timedelta64(1, "M")
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Python's dates end with the years 1 and 9999. These are a few days inside them.
FIRST_DAY, LAST_DAY = -719_160, 2_932_890


class Offsets(NamedTuple):
    """The offsets that a wall-clock stamp may have. They differ only where the clocks change.

    In an hour that comes twice, `before` is the larger, and in one that is skipped the smaller.
    """

    before: Integers
    after: Integers


@cache
def _rules(zone: str) -> ZoneInfo:
    with files("tzdata").joinpath("zoneinfo", *zone.split("/")).open("rb") as file:
        return ZoneInfo.from_file(file, key=zone)


def _offset(instant: int, zone: str) -> int:
    moment = (EPOCH + timedelta(seconds=instant)).astimezone(_rules(zone))
    return round((moment.utcoffset() or timedelta()).total_seconds())


def _change(first: int, last: int, zone: str) -> int:
    """The instant between two others at which the clocks change, by bisection."""
    old = _offset(first, zone)
    while last - first > 1:
        middle = (first + last) // 2
        first, last = (middle, last) if _offset(middle, zone) == old else (first, middle)
    return last


def spans(times: Integers, zone: str) -> tuple[Integers, Integers]:
    """The changes within a day of the times, and the offsets before, between and after them."""
    days = pl.Series(times // DAY).clip(FIRST_DAY, LAST_DAY).unique().to_numpy()
    # No zone changes its clocks twice in a day, so a look at each midnight finds every change.
    midnights = DAY * np.unique(days[:, None] + np.arange(-1, 3))
    found = np.array([_offset(each, zone) for each in midnights.tolist()], np.int64)
    places = np.flatnonzero(np.diff(found))
    changes = [_change(int(midnights[each]), int(midnights[each + 1]), zone) for each in places]
    return np.array(changes, np.int64), np.concatenate([found[:1], found[places + 1]])


def offsets_at(instants: Integers, zone: str) -> Integers:
    changes, offsets = spans(instants, zone)
    return offsets[np.searchsorted(changes, instants, side="right")]


def possible_offsets(local: Integers, zone: str) -> Offsets:
    changes, offsets = spans(local, zone)
    # On the wall clock, a change is a stretch of time, from its earlier name to its later.
    starts = changes + np.minimum(offsets[:-1], offsets[1:])
    ends = changes + np.maximum(offsets[:-1], offsets[1:])
    return Offsets(
        before=offsets[np.searchsorted(ends, local, side="right")],
        after=offsets[np.searchsorted(starts, local, side="right")],
    )


def abbreviations(zone: str, years: Iterable[int]) -> dict[str, set[int]]:
    """What the zone calls its times in these years, in lower case, and the offsets of each."""
    found: dict[str, set[int]] = {}
    for year in years:
        for month in range(1, 13):
            moment = datetime(year, month, 15, tzinfo=_rules(zone))
            offset = _offset(int(moment.timestamp()), zone)
            found.setdefault(str(moment.tzname()).lower(), set()).add(offset)
    return found
