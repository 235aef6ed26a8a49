"""Least squares for given terms beside a schedule, and the tuning of their balance points."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from biogp.engine.buildings.baselines import grammar
from biogp.engine.buildings.baselines.grammar import SIDES, SIGNS, Term
from biogp.engine.buildings.baselines.site import Site
from biogp.engine.common.arrays import Floats
from biogp.engine.formula.tree import Formula
from biogp.engine.inputs.cells import Deviations, cell_means
from biogp.engine.inputs.schedule import usual_levels
from biogp.engine.statistics.quantiles import quantiles

PROBE = 0.02  # of the temperature's spread: how far a balance point is moved to find its slope
LEAST_SHARE = 0.05  # of the rows lie beyond a tuned balance point
KEPT_VALUES = 4_000_000  # of the columns that a solver has made; it bounds their memory


class Estimate(NamedTuple):
    """Enough to choose among sets of terms."""

    terms: list[Term]
    weights: Floats
    error: float  # the weighted mean square
    has_base_load: bool = True

    @property
    def wrong_signs(self) -> list[Term]:
        pairs = zip(self.terms, self.weights.tolist(), strict=True)
        return [term for term, own in pairs if not own or own * SIGNS.get(term.kind, 0) < 0]


@dataclass(frozen=True)
class Solution:
    """An estimate with its schedule, and with what it predicts."""

    terms: list[Term]
    weights: Floats
    effects: Floats  # a row for each term: what it adds
    levels: Floats  # the schedule, or one constant
    predicted: Floats


def solve(site: Site, terms: list[Term], shrinks: bool = True) -> Solution:
    """If it `shrinks`, a cell of the schedule with few rows borrows from like days."""
    estimate = _estimate(site, terms, grammar.deviations(site, terms))
    return completed(site, estimate, shrinks)


def completed(site: Site, estimate: Estimate, shrinks: bool = True) -> Solution:
    rows = site.rows
    effects = estimate.weights[:, None] * _columns(site, estimate.terms)
    of_terms = effects.sum(axis=0)
    if not estimate.has_base_load:
        levels = np.zeros(1)
    elif shrinks:
        levels = usual_levels(site.cell, site.cells, rows.target - of_terms, rows.weights)
    else:
        levels = cell_means(site.cell, rows.target - of_terms, site.cells, rows.weights)
    return Solution(estimate.terms, estimate.weights, effects, levels, levels[site.cell] + of_terms)


def _columns(site: Site, terms: list[Term]) -> Floats:
    """A row for each term."""
    return np.array(list(grammar.columns(site, terms))).reshape(len(terms), len(site.rows))


def _estimate(site: Site, terms: list[Term], deviations: Deviations) -> Estimate:
    """No building has a base load below 0. Its balance point is lower instead."""
    weights = deviations.slopes()
    is_all_weather = terms and all(term.kind in SIDES for term in terms)
    if site.cells == 1 and is_all_weather and site.is_never_negative:
        columns, target = _columns(site, terms), site.rows.target
        if site.rows.mean(target - weights @ columns) < 0:
            weights = _through_zero(site, columns)
            error = site.rows.mean((target - weights @ columns) ** 2)
            return Estimate(terms, weights, error, has_base_load=False)
    return Estimate(terms, weights, deviations.error(weights))


def _through_zero(site: Site, columns: Floats) -> Floats:
    roots = np.sqrt(site.rows.weights)
    return np.linalg.lstsq((columns * roots).T, site.rows.target * roots)[0].astype(float)


class Solver:
    """For many sets of terms on the same rows. They have most terms in common, so it keeps them."""

    def __init__(self, site: Site, tuning_steps: int) -> None:
        self._site, self._tuning_steps = site, tuning_steps
        self._probe = PROBE * float(site.known_temperatures.std())
        self._target = site.within_cells.deviations([site.rows.target], 1)
        self._columns: dict[tuple[Term, bool], Deviations] = {}
        self._quantiles: dict[Formula, list[float]] = {}

    def estimate(self, terms: list[Term]) -> Estimate:
        return _estimate(self._site, terms, self._deviations(terms, []))

    def physical(self, terms: list[Term]) -> Estimate:
        """Without the terms whose weights, on these rows, would have the wrong sign."""
        estimate = self.estimate(terms)
        while wrong := estimate.wrong_signs:
            estimate = self.estimate([term for term in estimate.terms if term != wrong[0]])
        return estimate

    def tuned(self, estimate: Estimate) -> Estimate:
        """Gauss-Newton steps on the balance points, halved where they overshoot."""
        hinges = [index for index, term in enumerate(estimate.terms) if term.kind in SIDES]
        reach, moves = 1.0, None
        for _ in range(self._tuning_steps if hinges else 0):
            if moves is None:
                moves = self._moves(estimate, hinges)
            terms = list(estimate.terms)
            for index, move in zip(hinges, reach * moves, strict=True):
                terms[index] = self._moved(terms, index, move)
            if terms == estimate.terms:
                break
            trial = self.estimate(terms)
            if trial.error < estimate.error and not trial.wrong_signs:
                estimate, moves = trial, None
            else:
                reach /= 2
        return estimate

    def _moves(self, estimate: Estimate, hinges: list[int]) -> Floats:
        """A balance point's slope joins the terms. Its weight over its term's is the move."""
        site, terms = self._site, estimate.terms
        moving = [terms[index] for index in hinges]
        if estimate.has_base_load:
            found = self._deviations(terms, moving).slopes()
        else:
            slopes = [self._slope(term) for term in moving]
            found = _through_zero(site, np.vstack([_columns(site, terms), *slopes]))
        moves: Floats = found[len(terms) :] / estimate.weights[hinges]
        return moves

    def _slope(self, term: Term) -> Floats:
        """Of its column, as its balance point rises."""
        lower = grammar.column(self._site, term._replace(base=term.base - self._probe))
        higher = grammar.column(self._site, term._replace(base=term.base + self._probe))
        return (higher - lower) / (2 * self._probe)

    def _deviations(self, terms: list[Term], moving: list[Term]) -> Deviations:
        """Those of the terms, of the slopes of the `moving` ones, and of the target."""
        if len(self._columns) * len(self._site.rows) > KEPT_VALUES:
            self._columns.clear()
        columns = [self._column(term, is_slope=False) for term in terms]
        slopes = [self._column(term, is_slope=True) for term in moving]
        return Deviations.stacked([*columns, *slopes, self._target])

    def _column(self, term: Term, is_slope: bool) -> Deviations:
        if (term, is_slope) not in self._columns:
            values = self._slope(term) if is_slope else grammar.column(self._site, term)
            self._columns[term, is_slope] = self._site.within_cells.deviations([values], 1)
        return self._columns[term, is_slope]

    def _moved(self, terms: list[Term], index: int, move: float) -> Term:
        """Within the data, and with heating below cooling."""
        term = terms[index]
        if term.input not in self._quantiles:
            shares = [0, LEAST_SHARE, 1 - LEAST_SHARE, 1]
            seen = grammar.temperatures(self._site, term.input)
            self._quantiles[term.input] = quantiles(seen, shares).tolist()
        coldest, cold, warm, warmest = self._quantiles[term.input]
        if term.kind == "heating":
            low = cold
            high = min([warmest, *(other.base for other in terms if other.kind == "cooling")])
        else:
            low = max([coldest, *(other.base for other in terms if other.kind == "heating")])
            high = warm
        base = min(max(term.base + move, low), high)
        return term._replace(base=grammar.rounded_base(self._site, base))
