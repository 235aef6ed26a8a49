"""From each meter's outcome to a portfolio's answer."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from biogp.engine.buildings.savings.answer import Savings, Totals
from biogp.engine.common.problems import counted, listed
from biogp.engine.portfolios.answer import Member, Meter, MeterSavings, Portfolio, Problem, Total
from biogp.engine.portfolios.total import Sum

FAILED = "It has no saving."
ROSE = "Its use rose by more than its range."
MOVED = "Its use changed by more than its range, with no retrofit."
ACCEPTED = "A check failed, and was accepted."
STEPPED = "Its use stepped during the reporting period."
UNCLEAR = "Its saving cannot be told from no change."
URGENCY = [FAILED, ROSE, MOVED, ACCEPTED, STEPPED, UNCLEAR, None]


class Outcome(NamedTuple):
    """With neither a saving nor a problem, the meter is still to come."""

    member: Member
    savings: Savings | None = None
    problem: Problem | None = None
    job: str | None = None
    savings_id: str | None = None
    model: str | None = None


def summarised(outcomes: Sequence[Outcome], notes: Sequence[str]) -> Portfolio:
    meters, notes = [_meter(each) for each in outcomes], list(notes)
    is_complete = all(each.savings or each.problem for each in outcomes)
    total = _total(meters, outcomes, notes) if is_complete else None
    for meter in meters:
        meter.attention = _attention(meter)
    return Portfolio(meters=sorted(meters, key=_rank), total=total, notes=notes)


def _meter(outcome: Outcome) -> Meter:
    meter = Meter(**dict(outcome.member), job=outcome.job, problem=outcome.problem)
    if outcome.savings:
        meter.unit = outcome.savings.unit or meter.unit
        names = {"id": outcome.savings_id, "model": outcome.model, "unit": meter.unit}
        meter.savings = MeterSavings.model_validate(dict(outcome.savings) | names)
    return meter


def _total(meters: list[Meter], outcomes: Sequence[Outcome], notes: list[str]) -> Total | None:
    """It also gives the meters their net savings."""
    pairs = zip(meters, outcomes, strict=True)
    found = [(meter, outcome.savings) for meter, outcome in pairs if outcome.savings]
    group = [savings for meter, savings in found if meter.comparison and savings.predicted > 0]
    retrofitted = [(meter, savings) for meter, savings in found if not meter.comparison]
    if lacking := sum(not (meter.comparison or meter.savings) for meter in meters):
        notes.append(f"The total leaves out {counted(lacking, 'meter')} with no saving.")
    if not group and any(meter.comparison for meter in meters):
        notes.append("No meter of the comparison group has a result, so nothing was taken out.")
    if not retrofitted:
        return None
    units = Counter(meter.unit for meter, _ in retrofitted if meter.unit)
    unit = units.most_common(1)[0][0] if units else None
    if len(units) > 1:
        others = [meter.meter for meter, _ in retrofitted if meter.unit != unit]
        notes.append(
            f"The meters are in {listed(units)}, which do not add up. The total is of those in "
            f"{unit}, and leaves out {listed(others)}. Make a portfolio for each unit."
        )
        retrofitted = [(meter, savings) for meter, savings in retrofitted if meter.unit == unit]
    whole = Sum([savings for _, savings in retrofitted], group)
    for place, (meter, _) in enumerate(retrofitted):
        meter.net = whole.of_one(place)
    return whole.total(unit)


def _attention(meter: Meter) -> str | None:
    if meter.savings is None:
        return FAILED if meter.problem else None
    own = meter.net or meter.savings
    includes_zero = own.low <= 0 <= own.high
    if meter.comparison:
        return None if includes_zero else MOVED
    if own.high < 0:
        return ROSE
    if any(check.accepted for check in meter.savings.checks):
        return ACCEPTED
    if meter.savings.events:
        return STEPPED
    return UNCLEAR if includes_zero else None


def _rank(meter: Meter) -> tuple[bool, int, float]:
    """The comparison group comes last. Among equals, the larger meter matters more."""
    size = abs(meter.savings.predicted) if meter.savings else 0
    return meter.comparison, URGENCY.index(meter.attention), -size


def as_frame(portfolio: Portfolio) -> pl.DataFrame:
    """A row a meter, in their order."""
    lines, has_group = [], any(meter.comparison for meter in portfolio.meters)
    for meter in portfolio.meters:
        own = meter.savings
        line = {
            "meter": meter.meter,
            "comparison": meter.comparison,
            "retrofit": meter.retrofit.isoformat(),
            "unit": meter.unit,
        }
        line |= {name: getattr(own, name, None) for name in Totals.model_fields}
        if has_group:
            line |= {f"net_{name}": getattr(meter.net, name, None) for name in Totals.model_fields}
        for name in ("cost", "carbon"):
            if getattr(portfolio.total, name, None):
                line[f"avoided_{name}"] = getattr(getattr(own, name, None), "avoided", None)
        doubts = [check for check in meter.checks if check.status != "pass"]
        line["checks"] = "; ".join(f"{check.name}: {check.status}" for check in doubts)
        line["attention"] = meter.attention
        line["problem"] = meter.problem.detail if meter.problem else None
        lines.append(line)
    return pl.DataFrame(lines, infer_schema_length=None)
