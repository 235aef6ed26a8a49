"""Rows that do not count, listed by date."""

from typing import Literal, cast

import numpy as np
from pydantic import BaseModel

from biogp.engine.buildings.faults.dates import follows_gap
from biogp.engine.common.arrays import Integers
from biogp.engine.tables.time.periods import Periods
from biogp.engine.tables.time.readings import Fault
from biogp.engine.tables.time.zones import DAY

Kind = Literal[
    "outage",
    "error_code",
    "counter",
    "stuck",
    "catch_up",
    "stray_date",
    "unknown_period",
    "missing",
    "no_prediction",
    "excluded",
    "stuck_weather",
]
WORDS: dict[Kind, str] = {
    "outage": "an outage",
    "error_code": "an error code, or a reading far beyond all others",
    "counter": "a counter that jumps or goes back",
    "stuck": "a stuck reading",
    "stuck_weather": "a temperature that stays the same",
    "catch_up": "a reading that makes up for a gap",
    "stray_date": "a date far from all others",
    "unknown_period": "a bill whose period is in doubt, as after an absent one",
    "missing": "no reading",
    "no_prediction": "a missing input, such as the weather",
    "excluded": "excluded",
}
MOST_NAMED = 8  # spells of one kind, in a sentence
FIRST_MOMENT = np.datetime64("0001-01-01T00:00:00")
LAST_MOMENT = np.datetime64("9999-12-31T23:59:59")


class Spell(BaseModel):
    """Rows in a row that are left out for one cause. Times are local."""

    kind: Kind
    start: str
    end: str
    """Excluded."""
    rows: int
    """0 where the rows are absent altogether."""

    @property
    def dates(self) -> str:
        first, last = self.start[:10], str(np.datetime64(self.end) - np.timedelta64(1, "s"))[:10]
        return first if first == last else f"{first} to {last}"


def kind_of(fault: int) -> Kind:
    return cast(Kind, Fault(fault).name.lower())


def spells(times: Periods, faults: Integers) -> list[Spell]:
    """From rows in time order. Time between rows is `missing`, unless one of them is a stray."""
    starts, ends = times.local, times.local_end
    is_after_gap = follows_gap(times)
    firsts = np.flatnonzero(is_after_gap | (np.diff(faults, prepend=-1) != 0))
    found = []
    for first, stop in zip(firsts, [*firsts[1:], len(faults)], strict=False):
        if is_after_gap[first] and Fault.STRAY_DATE not in faults[first - 1 : first + 1]:
            found.append(_spell("missing", ends[first - 1], starts[first], 0))
        if faults[first]:
            found.append(
                _spell(kind_of(faults[first]), starts[first], ends[stop - 1], int(stop - first))
            )
    return found


def _spell(kind: Kind, start: int, end: int, rows: int) -> Spell:
    return Spell(kind=kind, start=stamp(start), end=stamp(end), rows=rows)


def stamp(local: int) -> str:
    """Within the years 1 to 9999, which is all that readers of ISO 8601 take."""
    return str(min(max(np.datetime64(int(local), "s"), FIRST_MOMENT), LAST_MOMENT))


def date(day: int) -> str:
    return stamp(day * DAY)[:10]


def are_faults(found: list[Spell]) -> list[Spell]:
    """Those whose readings were there, and were not believed."""
    return [each for each in found if each.kind not in ("missing", "no_prediction", "excluded")]


def in_words(found: list[Spell]) -> str:
    """Such as "an outage (2024-03-01 to 2024-03-09, 2024-05-02)". The longest spells are named."""
    phrases = []
    for kind, words in WORDS.items():
        own = [each for each in found if each.kind == kind]
        own.sort(key=lambda each: np.datetime64(each.start) - np.datetime64(each.end))
        dates = sorted({each.dates for each in own[:MOST_NAMED]})
        if len(own) > MOST_NAMED:
            dates.append(f"and {len(own) - MOST_NAMED:,} shorter")
        if dates:
            phrases.append(f"{words} ({', '.join(dates)})")
    return "; ".join(phrases)
