"""Signs that a meter changed its unit, which no formula can tell from a saving."""

from typing import NamedTuple, Self

import numpy as np

from biogp.engine.buildings.faults import listing
from biogp.engine.buildings.faults.daily import Daily
from biogp.engine.buildings.savings.answer import Check
from biogp.engine.buildings.savings.applied import Applied
from biogp.engine.buildings.savings.ledger import Ledger
from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.common.problems import figure
from biogp.engine.tables.time.readings import runs

# Just under the least of the usual factors: 2.83 m³ in 100 ft³, 3.41 kBtu and 3.6 MJ in a kWh.
FACTOR = 2.7
FACTOR_IN_BASELINE = 2  # a fit bends its terms towards a change, and so hides part of it
DOUBTFUL = 1.8  # kW for the kWh of half an hour is 2, as is a saving of one half
BUSY = 0.5  # of the mean use; on quieter days a ratio says little
SIDE = 21  # days, and days of mean use, on each side of a lasting change
LONG, SHORT = 21, 3  # days that an odd spell must last; that it must if it breaks all records
RECORD = 1.25  # times the baseline's highest day, or its lowest over this
YEAR = 365  # days
LIKE = "as after a change of units or of meter"
WAY_OUT = "Convert the file, or leave that time out with `exclude_periods`."


class Course(NamedTuple):
    """A period day by day. It has the sizes of readings, so that a meter may export."""

    days: Daily
    used: Floats
    expected: Floats

    @classmethod
    def of(cls, days: Daily, predicted: Floats) -> Self:
        return cls(days, days.a_day(np.abs(days.readings)), days.a_day(np.abs(predicted)))


def of_meter(baseline: Applied, ledger: Ledger) -> Check:
    """The meter in the baseline, and after it."""
    days, predicted = Daily.of(ledger.source, ledger.places), ledger.predicted / ledger.scale
    before, after = Course.of(baseline.days, baseline.at_last_level), Course.of(days, predicted)
    mean = before.expected.mean()
    cause = (
        _reversed(days, days.a_day(predicted), mean)
        or _lasting_change(before, mean, FACTOR_IN_BASELINE)
        or _lasting_change(after, mean, FACTOR)
        or _odd_spell(after, before, mean)
        or _odd_spell(before, after, mean, has_records=False)
    )
    if cause:
        return Check(name="units", status="fail", detail=f"{cause} {WAY_OUT}")
    is_quiet_season = after.expected.mean() < BUSY * mean
    return of_totals(ledger, is_telling=not is_quiet_season)


def of_totals(ledger: Ledger, is_telling: bool = True) -> Check:
    used, expected = np.abs(ledger.actual).sum(), np.abs(ledger.predicted).sum()
    ratio = used / expected if expected and is_telling else 1
    if 1 / DOUBTFUL <= ratio <= DOUBTFUL:
        return Check(name="units", status="pass", detail="No change of units shows.")
    detail = f"Use is {figure(ratio)} times the baseline's, {LIKE}."
    if 1 / FACTOR <= ratio <= FACTOR:
        return Check(name="units", status="warn", detail=f"{detail} Make sure that it is real.")
    return Check(name="units", status="fail", detail=f"{detail} {WAY_OUT}")


def _reversed(days: Daily, predicted: Floats, mean: float) -> str | None:
    busy = np.flatnonzero(np.abs(predicted) > BUSY * mean)
    for run in runs(days.use[busy] / predicted[busy] < -1 / DOUBTFUL):
        if days.length[busy[run]].sum() >= min(LONG, days.length.sum() / 2):
            return f"From {days.dates(busy[run])}, the readings have the opposite sign."
    return None


def _lasting_change(course: Course, mean: float, factor: float) -> str | None:
    """Use over expected use from some day on, against the same before. A new unit comes at once."""
    days = course.days
    used, expected, passed = (
        np.r_[0, np.cumsum(each * days.length)] for each in (course.used, course.expected, 1)
    )
    has_use = np.minimum(expected, expected[-1] - expected) > SIDE * mean
    cuts = np.flatnonzero(has_use & (np.minimum(passed, passed[-1] - passed) > SIDE))

    def ratio(first: Integers | int, stop: Integers | int) -> Floats:
        found: Floats = (used[stop] - used[first]) / (expected[stop] - expected[first])
        return np.maximum(found, 1e-12)

    change = ratio(cuts, -1) / ratio(0, cuts)
    just_before = expected.searchsorted(expected[cuts] - SIDE * mean, "right") - 1
    just_after = expected.searchsorted(expected[cuts] + SIDE * mean)
    before, after = ratio(just_before, cuts), ratio(cuts, just_after)
    is_large = np.abs(np.log(change)) > np.log(factor)
    is_sudden = np.abs(np.log(after / before)) > np.log(DOUBTFUL)
    is_beyond = is_large & is_sudden
    if not is_beyond.any():
        return None
    best = np.argmax(is_beyond * np.abs(after - before))
    date = listing.date(days.number[cuts[best]])
    return f"From about {date} on, the meter reads {figure(change[best])} times as much, {LIKE}."


def _odd_spell(own: Course, other: Course, mean: float, has_records: bool = True) -> str | None:
    """Days far from what is expected, unless the other period has the like at that time of year."""
    busy = np.flatnonzero((own.expected > BUSY * mean) & (own.used > 0))  # zeros left are rest
    if not len(busy):
        return None
    ratios = own.used / np.maximum(own.expected, BUSY * mean)
    kept = np.clip(np.median(ratios[busy]), 1 / DOUBTFUL, 1)  # what a saving leaves
    is_record = np.zeros(len(ratios), bool)
    if has_records:
        lowest, highest = kept * other.used.min() / RECORD, other.used.max() * RECORD
        is_record = (own.used < lowest) | (own.used > highest)
    spells = [busy[run] for run in runs(ratios[busy] < kept / FACTOR)]
    spells += [np.arange(run.start, run.stop) for run in runs((ratios > kept * FACTOR) & is_record)]
    for spell in spells:
        lengths = own.days.length[spell]
        is_long = lengths.sum() >= LONG and len(spell) > 1
        if (is_long or lengths @ is_record[spell] >= SHORT) and not _recurs(own, spell, other):
            return (
                f"From {own.days.dates(spell)}, use is {figure(np.median(ratios[spell]))} times "
                "what the baseline predicts, as when a meter fails or changes its unit. If the "
                "building was shut, give such days as `holidays`."
            )
    return None


def _recurs(own: Course, spell: Integers, other: Course) -> bool:
    """As a school's summer does."""
    middle = np.median(own.days.number[spell])
    distances = np.abs((other.days.number - middle + YEAR // 2) % YEAR - YEAR // 2)
    is_alike = distances <= max(own.days.length[spell].sum() / 2, SHORT)
    if not is_alike.any():
        return False
    levels = np.median(own.used[spell]), np.median(other.used[is_alike])
    return bool(max(levels) < FACTOR * min(levels))
