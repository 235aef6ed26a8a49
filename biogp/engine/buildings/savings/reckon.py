"""From a model and later rows to a saving."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from biogp.engine.buildings.faults import listing
from biogp.engine.buildings.savings import checks, energy, guideline, meter_units, weather_units
from biogp.engine.buildings.savings.accounts import Accounts
from biogp.engine.buildings.savings.answer import Check, MadeAdjustment, Savings
from biogp.engine.buildings.savings.applied import Applied, Fit
from biogp.engine.buildings.savings.events import find_events
from biogp.engine.buildings.savings.ledger import Ledger, reporting_ledger
from biogp.engine.buildings.savings.params import Adjustment, SavingsParams, TypicalParams
from biogp.engine.buildings.savings.peak import Peaks
from biogp.engine.buildings.savings.ranges import Ranges
from biogp.engine.common.problems import InputError
from biogp.engine.inputs.source import Source
from biogp.engine.params.fit import Period
from biogp.engine.tables.time.readings import Fault
from biogp.engine.tables.time.zones import DAY


@dataclass(frozen=True)
class Reckoning:
    """A saving, and all that is needed to work it out again."""

    savings: Savings
    params: TypicalParams
    baseline: Applied
    ledger: Ledger  # with the rows that do not count
    after: tuple[Applied, Source] | None = None  # in a typical year, and the rows as it reads them


def savings(fit: Fit, new: Source, params: SavingsParams, files: Sequence[str] = ()) -> Reckoning:
    baseline, notes = Applied(fit), list[str]()
    ledger = reporting_ledger(baseline, new, params, notes)
    verdicts = checks.decide(_checks(baseline, ledger, params.period or Period()), params.accept)
    found = totalled(baseline, ledger, params, verdicts, notes)
    found.files = list(files)
    found.guideline_14 = guideline.assess(baseline, found.rows, found.fraction, params.confidence)
    found.adjustments = [_made(each, ledger.counted, found.notes) for each in params.adjustments]
    found.events = find_events(baseline, ledger.counted)
    if found.events:
        steps = ", ".join(f"{each.change:+.0%} on {each.date}" for each in found.events)
        found.notes.append(
            f"Beyond any adjustments, use stepped by {steps}. A step that is no part of the "
            "retrofit calls for an adjustment."
        )
    return Reckoning(found, params, baseline, ledger)


def _checks(baseline: Applied, ledger: Ledger, period: Period) -> list[Check]:
    found, counted = checks.of_model(baseline), ledger.counted
    found.append(checks.reporting_coverage(ledger, period))
    if len(counted):
        found.append(checks.weather_range(baseline, counted, counted.source))
        found.append(meter_units.of_meter(baseline, counted))
        found += weather_units.of_weather(baseline, counted.source, counted.places)
    found.append(checks.readings(baseline.spells, "baseline"))
    found.append(checks.readings(ledger.spells, "reporting period"))
    return found


def totalled(
    baseline: Applied,
    ledger: Ledger,
    params: TypicalParams,
    verdicts: list[Check],
    notes: list[str],
    after: tuple[Applied, Source] | None = None,
) -> Savings:
    """What a saving in a typical year has in common with one that was metered."""
    counted, peaks = ledger.counted, None
    if not len(counted):
        raise InputError(f"No row counts. Left out: {listing.in_words(ledger.spells)}.")
    if counted.times.step < DAY:
        peaks = Peaks(baseline, counted, params.confidence, after[0] if after else None)
    accounts = Accounts(counted, Ranges(baseline, counted, params.confidence, after), peaks)
    whole, margin = accounts.whole(), accounts.margin()
    unit, peak_unit = energy.units(baseline.recipe, params.target_kind)
    dated = ledger.times.take(np.flatnonzero(ledger.faults != Fault.STRAY_DATE))
    rows = counted.source.rows(counted.places, baseline.variables)
    return Savings(
        **dict(whole),
        name=params.name,
        unit=unit,
        peak_unit=peak_unit if peaks else None,
        start=listing.stamp(dated.local[0]),
        end=listing.stamp(dated.local_end[-1]),
        baseline=baseline.summary,
        confidence=params.confidence,
        margin=margin,
        uncertainty=margin.half_width / abs(whole.avoided) if whole.avoided else None,
        checks=verdicts,
        rows_left_out=len(ledger) - len(counted),
        left_out=ledger.spells,
        beyond_range=baseline.share_beyond_range(rows),
        months=accounts.months(),
        windows={name: accounts.in_window(name, each) for name, each in params.windows.items()},
        cost=accounts.at_rate(params.price, "price"),
        carbon=accounts.at_rate(params.carbon, "carbon"),
        expression=baseline.predictor.expression,
        notes=_on_the_baseline(baseline) + notes,
    )


def _on_the_baseline(baseline: Applied) -> list[str]:
    notes = []
    if last := baseline.summary.level_since:
        notes.append(
            f"Use changed its level on {last}, inside the baseline, and the saving is "
            "counted from the later level. If that change was the retrofit, end the baseline "
            "before it."
        )
    if baseline.is_refitted:
        notes.append(
            "The formula's weights were fitted again, on all sound rows of the baseline. "
            "The totals are of that refit."
        )
    return notes


def _made(adjustment: Adjustment, counted: Ledger, notes: list[str]) -> MadeAdjustment:
    applied = float(counted.share_of(adjustment).sum())
    if adjustment.energy and not applied:
        notes.append(f"The adjustment for {adjustment.reason!r} falls on no row that counts.")
    return MadeAdjustment(**dict(adjustment), applied=applied)
