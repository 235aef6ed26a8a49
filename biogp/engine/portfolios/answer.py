"""What a portfolio gives back."""

from datetime import datetime

from biogp.engine.buildings.savings.answer import Answer, Check, Event, Totals


class Member(Answer):
    meter: str
    comparison: bool
    """It had no retrofit, and is no part of the total."""
    retrofit: datetime
    unit: str | None
    """Of energy, where the files name one."""


class Problem(Answer):
    """Why a meter has no saving."""

    code: str = "failed"
    detail: str
    checks: list[Check] = []


class MeterSavings(Totals):
    """The chief figures of one meter's saving."""

    id: str | None = None
    """Of the stored saving, which has all the others."""
    model: str | None = None
    unit: str | None
    start: str
    end: str
    checks: list[Check]
    events: list[Event]
    cost: Totals | None
    carbon: Totals | None
    expression: str


class Meter(Member):
    job: str | None = None
    savings: MeterSavings | None = None
    problem: Problem | None = None
    net: Totals | None = None
    """Its saving, less the comparison group's change."""
    attention: str | None = None
    """Why it is worth a look."""

    @property
    def checks(self) -> list[Check]:
        outcome = self.savings or self.problem
        return outcome.checks if outcome else []


class Total(Totals):
    """Of the retrofitted meters that have a saving, less any comparison group's change."""

    unit: str | None
    confidence: float
    meters: int
    correlation: float
    """The share of a meter's uncertainty that was taken to be common to all."""
    gross: Totals | None = None
    """With a comparison group, the total before its change was taken out."""
    common_change: float | None = None
    """The comparison group's rise in use, as a fraction."""
    cost: Totals | None = None
    carbon: Totals | None = None


class Portfolio(Answer):
    meters: list[Meter]
    """Those worth a look come first."""
    total: Total | None
    notes: list[str]
