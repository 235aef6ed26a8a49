"""A fitted baseline, and its formula."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

import numpy as np

from biogp.engine.buildings.baselines import grammar
from biogp.engine.buildings.baselines.grammar import SIDES, Term
from biogp.engine.buildings.baselines.level import Level
from biogp.engine.buildings.baselines.site import Site
from biogp.engine.buildings.baselines.weights import Solution
from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.formula import terms
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.tree import Formula, names
from biogp.engine.front.readable import rounded
from biogp.engine.inputs.calendar import EPOCH
from biogp.engine.inputs.shell import Shell
from biogp.engine.inputs.variables import Variable

DIGITS, LEVEL_DIGITS = 6, 3
SCHEDULE = "the use at that time of the week before the other terms, learned with them"
# The order of terms in print.
ORDER = ("closed", "flag", "heating", "cooling", "sun", "wind", "humidity", "driver")


@dataclass(frozen=True)
class Baseline:
    site: Site  # with every variable that it needs
    formula: Formula
    terms: list[tuple[float, Term]] = field(default_factory=list)  # each with its weight
    levels: Floats = field(default_factory=lambda: np.zeros(1))
    level: Level = field(default_factory=Level)

    @cached_property
    def variables(self) -> list[Variable]:
        return self.site.source.recipe.named(names(self.formula))

    def predict(self, places: Integers) -> Floats:
        """For rows of the table, in the order given."""
        source = self.site.source
        inputs = {each.name: source.values(each)[places] for each in self.variables}
        return evaluate(self.formula, inputs, len(places))


def written(site: Site, solution: Solution, level: Level, floor: bool = False) -> Baseline:
    """With `floor`, a formula that could go below 0 is held there."""
    pairs = zip(solution.weights.tolist(), solution.terms, strict=True)
    weighted = [(rounded(weight, DIGITS), term) for weight, term in pairs if weight]
    weighted.sort(key=lambda pair: ORDER.index(pair[1].kind))
    parts: list[tuple[float, Formula]] = []
    constant = rounded(float(solution.levels[0]), DIGITS)
    if site.cells > 1:
        schedule = site.weekly("schedule", SCHEDULE, solution.levels)
        site, constant = site.learning([schedule]), 0.0
        parts.append((1.0, schedule.name))
    for weight, term in weighted:
        site, formula = _spelt(site, term)
        parts.append((weight, formula))

    steps: list[tuple[float, Formula]] = []
    for day, size in sorted(zip(level.dates, level.sizes, strict=True)):
        before = _before(site, day)
        site = site.learning([before])
        steps.append((rounded(size, LEVEL_DIGITS if level.is_share else DIGITS), before.name))
    factors: list[Formula] = [site.source.recipe.days] if site.source.recipe.days else []
    if steps and level.is_share:
        factors.append(terms.tidy(1.0, steps))
    else:
        parts += steps
    lowest = _lowest(solution.levels, weighted, level)
    shell = Shell(tuple(factors), has_floor=floor and lowest < 0)
    return Baseline(
        site, shell.around(terms.tidy(constant, parts)), weighted, solution.levels, level
    )


def _lowest(levels: Floats, weighted: list[tuple[float, Term]], level: Level) -> float:
    """A bound on the sum of terms. Flags and gates lie between 0 and 1; measurements, anywhere."""
    lowest = float(levels.min())
    if not level.is_share:
        lowest += sum(min(size, 0) for size in level.sizes)
    for weight, term in weighted:
        if term.kind in ("closed", "flag"):
            lowest += min(weight, 0)
        elif term.kind == "driver" or weight < 0:
            return -np.inf
    return lowest


def _spelt(site: Site, term: Term) -> tuple[Site, Formula]:
    """A bill's degrees are counted day by day, so they are a variable and no formula."""
    if not (site.source.recipe.days and term.kind in SIDES):
        return site, grammar.formula(term)
    variable = degree_day_variable(site, term)
    return site.learning([variable]), grammar.formula(Term("driver", variable.name, gate=term.gate))


def degree_day_variable(site: Site, term: Term) -> Variable:
    column, is_heating = site.temperature.column, term.kind == "heating"
    return Variable(
        name=site.new_name("hdd" if is_heating else "cdd"),
        column=column,
        kind="degree_days",
        definition=(
            f"the degrees by which {column!r} is {'below' if is_heating else 'above'} "
            f"{term.base:g} each day, averaged over the bill"
        ),
        base=term.base,
        side=SIDES[term.kind],
    )


def _before(site: Site, day: int) -> Variable:
    date = EPOCH + timedelta(days=day)
    return Variable(
        name=site.new_name(f"before_{date}"),
        column=str(site.source.table.time),
        kind="time",
        definition=f"1 before {date}, when the level of use changed, and 0 from then on",
        part="before",
        since=date,
    )
