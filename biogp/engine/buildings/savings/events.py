"""Lasting steps in the reporting period, which may call for an adjustment."""

import numpy as np

from biogp.engine.buildings.baselines.days import Days
from biogp.engine.buildings.baselines.level import evidence_of, find_steps
from biogp.engine.buildings.faults import listing
from biogp.engine.buildings.savings.answer import Event
from biogp.engine.buildings.savings.applied import Applied
from biogp.engine.buildings.savings.ledger import Ledger
from biogp.engine.tables.time.zones import DAY

MOST_EVENTS = 6
FEWEST_DAYS = 6  # or bills
LEAST_CHANGE = 0.02  # of use; a smaller step is seldom worth a visit


def find_events(baseline: Applied, ledger: Ledger) -> list[Event]:
    """A retrofit changes the terms' weights, so a step must stand out from any other weights."""
    number, of_row = np.unique(ledger.times.local // DAY, return_inverse=True)
    if len(number) < FEWEST_DAYS:
        return []
    lengths = (ledger.times.end - ledger.times.start) / DAY
    days = Days(number, of_row, lengths)
    usual = ledger.modelled * ledger.scale / lengths
    actual = (ledger.actual - ledger.adjustment) / lengths
    design = baseline.design(ledger.source.rows(ledger.places, baseline.variables))
    effects = design.T * ledger.scale / lengths
    evidence = evidence_of(days, actual, usual, effects, days.trust(actual - usual))
    level = find_steps(evidence, MOST_EVENTS, bool(actual.min() < 0))[0]
    last_level = level.removed(number, evidence.actual).mean() if level.is_share else 1
    use, events = np.abs(evidence.usual).mean(), []
    for day, size in sorted(zip(level.dates, level.sizes, strict=True)):
        rise = -size * last_level
        if abs(rise) >= LEAST_CHANGE * use > 0:
            events.append(Event(date=listing.date(day), change=rise / use, energy_a_day=rise))
    return events
