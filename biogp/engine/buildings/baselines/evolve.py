"""Evolve building terms. Between searches, learn what the last one's residuals show."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from biogp.engine.buildings.baselines import closures, grammar, weights
from biogp.engine.buildings.baselines.baseline import Baseline, written
from biogp.engine.buildings.baselines.days import Days
from biogp.engine.buildings.baselines.effort import Effort
from biogp.engine.buildings.baselines.grammar import SIDES, SIGNS, Gates, Term
from biogp.engine.buildings.baselines.level import Level, find_level
from biogp.engine.buildings.baselines.site import Site
from biogp.engine.buildings.baselines.weights import Estimate, Solution, Solver
from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.inputs.calendar import HOURS_A_WEEK
from biogp.engine.inputs.cells import cell_means
from biogp.engine.inputs.special_days import yearly_variable
from biogp.engine.params.presets import SEARCH_ROWS
from biogp.engine.search.catalogue import Catalogue
from biogp.engine.tables.time.zones import DAY

Picker = Callable[[Catalogue, Effort], list[list[int]]]
# A term must cut the log of the squared error by PRICE * log(days) / days: Schwarz's criterion
# for a weight and a balance point, and a little for the choice among many. Hours of one day
# share their errors, but hold more noise that no term can touch.
PRICE, SHARE_FOR_HOURS = 2.4, 0.25
COSTS = {"closed": 0.5, "cooling": 1.25, "humidity": 1.5}  # in prices; any other kind costs 1
# In a few bills, whatever follows the seasons can stand in for the temperature.
BILL_COSTS = {"heating": 0.8, "cooling": 0.8, "sun": 2, "wind": 2, "humidity": 2, "closed": 2}
MOST_TERMS = 10
EXACT = 1e-10  # of the target's variance
CLOSED_WEIGHT = 1e-10  # a closed day tells how busy a time of the week is only if no open one does
LEAST_CONTRAST = 0.02  # of the mean, between the busiest and the quietest time of the week


class Evolution:
    def __init__(
        self, site: Site, pick: Picker, has_room_for_steps: bool, has_time: Callable[[], bool]
    ) -> None:
        self._has_time = has_time
        self._measured, self._ordinary_weights = site.rows, site.rows.weights
        self._site, self._pick, self._has_room_for_steps = site, pick, has_room_for_steps
        self._days, self._day_of_row = Days.of(site), site.times.local // DAY
        self._gates, self._level = Gates(), Level()
        self._closure_names = site.new_name("year_end"), site.new_name("closure")
        self._price = PRICE * math.log(len(self._days)) / len(self._days)
        self._least_error = EXACT * float(site.rows.target.var()) or 1
        self._costs = BILL_COSTS if site.times.is_long else COSTS
        if site.times.step < DAY:
            self._price *= SHARE_FOR_HOURS

    def run(self, pilot: Effort, last: Effort) -> tuple[list[Baseline], int]:
        """The best baseline for each number of terms, and which of them is worth its terms.

        The `last` search chooses the terms. Each `pilot` before it only serves to learn from.
        """
        self._learn_closures(None)
        self._learn_occupancy()
        self._learn_spikes()
        solution = self._solved(self._search(pilot)[1], pilot)
        self._learn_closures(solution)
        self._learn_level(solution)
        self._learn_plant_schedules(solution)
        if self._level.dates:  # the first terms and closures were chosen to fit across the step
            best = self._search(pilot)[1]
            if any(term.input == self._closure_names[1] for term in best):
                self._learn_closures(self._solved(best, pilot))
            self._learn_level(self._solved(best, pilot))
        choices = self._search(last)[0]
        solver = Solver(self._site, last.tuning_steps)
        estimates = [self._tuned(solver, terms) for terms in choices]
        selected = self._pruned(solver, min(estimates, key=self._tuned_score))
        shorter = [each for each in estimates if len(each.terms) < len(selected.terms)]
        longer = [each for each in estimates if len(each.terms) > len(selected.terms)]
        return [self._finished(each) for each in [*shorter, selected, *longer]], len(shorter)

    def _search(self, effort: Effort) -> tuple[list[list[Term]], list[Term]]:
        """The best terms of each number, fewest first, and the best of all."""
        site = self._site
        if len(site.rows) > effort.rows:
            site = replace(site, rows=site.rows.sample(effort.rows))
        terms = grammar.catalogue(site, self._gates, effort.balance_points)
        deviations = grammar.deviations(site, terms)
        covariances = deviations.covariances()
        varies = covariances.diagonal() > EXACT * deviations.between
        if not (varies[-1] and varies[:-1].any()):
            return [[]], []
        terms = list(compress(terms, varies))
        covariances = covariances.compress(varies, axis=0).compress(varies, axis=1)
        signs = [SIGNS.get(term.kind, 0) for term in terms]
        catalogue = Catalogue(covariances, grammar.sizes(terms), signs, grammar.rivals(site, terms))
        picks = [own for own in self._pick(catalogue, effort) if len(own) <= self._most_terms]

        scored = sorted((self._score(covariances, terms, own), sorted(own)) for own in [[], *picks])
        by_count: dict[int, list[Term]] = {}
        for _, own in scored:
            by_count.setdefault(len(own), [terms[entry] for entry in own])
        best = next(iter(by_count.values()))
        return sorted(by_count.values(), key=len), best

    @property
    def _most_terms(self) -> int:
        """Each has a weight and may have a balance point, and as many rows again are left."""
        return min(MOST_TERMS, max(len(self._days) // 4, 1))

    def _score(self, covariances: Floats, terms: list[Term], entries: list[int]) -> float:
        own = covariances[entries]
        shared = own[:, -1]
        explained = shared @ np.linalg.solve(own[:, entries], shared)
        left = max(1 - explained / covariances[-1, -1], EXACT)
        return math.log(left) + self._price_of([terms[entry] for entry in entries])

    def _price_of(self, terms: list[Term]) -> float:
        """It rises as the parameters come near the number of days, as a few bills' do."""
        free_share = max(len(self._days) - 1 - 2 * len(terms), 1) / len(self._days)
        return self._price * sum(self._costs.get(term.kind, 1) for term in terms) / free_share

    def _tuned_score(self, estimate: Estimate) -> float:
        return math.log(max(estimate.error, self._least_error)) + self._price_of(estimate.terms)

    def _pruned(self, solver: Solver, estimate: Estimate) -> Estimate:
        """A term may only have made up for a balance point that was not tuned yet."""
        while (terms := estimate.terms) and self._may_tune():
            rests = [[other for other in terms if other is not term] for term in terms]
            trial = solver.tuned(min(map(solver.physical, rests), key=self._tuned_score))
            if self._tuned_score(trial) > self._tuned_score(estimate):
                break
            estimate = trial
        return estimate

    def _tuned(self, solver: Solver, terms: list[Term]) -> Estimate:
        estimate = solver.physical(terms)
        return solver.tuned(estimate) if self._may_tune() else estimate

    def _solved(self, terms: list[Term], effort: Effort) -> Solution:
        solver = Solver(self._site, effort.tuning_steps)
        return weights.completed(self._site, self._tuned(solver, terms))

    def _may_tune(self) -> bool:
        """On few rows it is so quick that even a stopped fit does it."""
        return len(self._measured) <= SEARCH_ROWS or self._has_time()

    def _learn_occupancy(self) -> None:
        site, rows = self._site, self._measured
        is_closed = self._is_closed(site.named("closed"))
        open_weights = rows.weights * np.where(is_closed, CLOSED_WEIGHT, 1)
        levels = cell_means(site.cell, rows.target, site.cells, open_weights)
        if np.ptp(levels) <= LEAST_CONTRAST * np.abs(levels).mean():
            return
        definition = "how busy that time of the week is, from 0 at the quietest to 1 at the busiest"
        occupied = site.weekly("occupied", definition, _profile(levels - levels.min()))
        self._site, self._gates = site.learning([occupied]), Gates(occupied.name)

    def _is_closed(self, names: Iterable[str]) -> Mask:
        is_closed: Mask = sum(map(self._site.values, names), np.zeros(len(self._measured))) > 0
        return is_closed

    def _learn_spikes(self) -> None:
        """They are judged by a fit too stiff to bend towards them."""
        stiff = weights.solve(self._site, grammar.stiff_terms(self._site, self._gates))
        factors = self._days.without_spikes(self._measured.target - stiff.predicted)
        self._ordinary_weights = self._measured.weights * factors
        self._set_rows(np.ones(len(factors)))

    def _learn_closures(self, solution: Solution | None) -> None:
        """Before there is a fit to go by, only the turn of the year is a candidate."""
        site, column = self._site, str(self._site.source.table.time)
        if site.cells == 1:
            return
        year_end, others = closures.YEAR_END, list[closures.Span]()
        if solution is not None:
            own = [term.input in self._closure_names for term in solution.terms]
            usual = solution.predicted - solution.effects[own].sum(axis=0)
            skipped = self._is_closed(set(site.named("closed")) - set(self._closure_names))
            year_end, others = closures.find_closures(self._days, site.rows.target, usual, skipped)
        pairs = zip(self._closure_names, ([year_end], others), strict=True)
        self._site = site.learning([yearly_variable(name, spans, column) for name, spans in pairs])

    def _learn_level(self, solution: Solution) -> None:
        """Find the steps and the odd days. From here on, the rows are as at the last level."""
        rows, days, day = self._measured, self._days, self._day_of_row
        trust = days.trust(rows.target - self._level.applied(day, solution.predicted))
        if self._site.has_calendar and self._has_room_for_steps:
            closed = [self._site.values(name) for name in self._site.named("closed")]
            effects = np.vstack([solution.effects, *closed])
            self._level = find_level(days, rows.target, solution.predicted, effects, trust)
        self._set_rows(trust)
        refitted = weights.solve(self._site, solution.terms)
        self._set_rows(days.trust(rows.target - self._level.applied(day, refitted.predicted)))

    def _set_rows(self, trust: Floats) -> None:
        target = self._level.removed(self._day_of_row, self._measured.target)
        rows = self._site.rows.replace(target=target, weights=self._ordinary_weights * trust)
        self._site = replace(self._site, rows=rows)

    def _learn_plant_schedules(self, solution: Solution) -> None:
        """Heating and cooling may keep hours of their own, such as a start before people come."""
        site = self._site
        if site.cells != HOURS_A_WEEK or self._gates.occupied is None:
            return
        found = {}
        for kind in SIDES:
            own = [index for index, term in enumerate(solution.terms) if term.kind == kind]
            if own:
                main = max(own, key=lambda index: solution.effects[index].std())
                degrees = grammar.column(site, solution.terms[main]._replace(gate=None))
                use = site.rows.target - solution.predicted + solution.effects[own].sum(axis=0)
                slopes = self._slopes_by_hour(degrees, use)
                definition = f"how hard the {kind} works at that time of the week, from 0 to 1"
                if slopes.max() > 0:
                    found[kind] = site.weekly(f"{kind}_hours", definition, _profile(slopes))
        self._site = site.learning(list(found.values()))
        self._gates = self._gates._replace(**{kind: each.name for kind, each in found.items()})

    def _slopes_by_hour(self, degrees: Floats, use: Floats) -> Floats:
        """For each hour of a busy day and of a quiet one, spread over the week."""
        site = self._site
        busyness = np.reshape(site.variables[str(self._gates.occupied)].schedule or [], (7, 24))
        by_day = busyness.mean(axis=1)
        is_busy = by_day > (by_day.min() + by_day.max()) / 2
        group = (np.arange(24) + 24 * is_busy[:, None]).ravel()
        cell, row_weights = site.cell, site.rows.weights
        centred = degrees - cell_means(cell, degrees, HOURS_A_WEEK, row_weights)[cell]
        products = np.bincount(group[cell], row_weights * centred * use, 48)
        squares = np.bincount(group[cell], row_weights * centred**2, 48)
        slopes: Floats = (np.maximum(products, 0) / np.where(squares > 0, squares, np.inf))[group]
        return slopes

    def _finished(self, estimate: Estimate) -> Baseline:
        """Odd days shape no term, but they count in the total, as they will next year."""
        rows, solution = self._measured, weights.completed(self._site, estimate)
        floor = self._site.is_never_negative
        usual = np.maximum(solution.predicted, 0) if floor else solution.predicted
        predicted = rows.mean(self._level.applied(self._day_of_row, usual))
        level = self._level
        if floor and predicted > 0:
            scale = rows.mean(rows.target) / predicted
            solution = replace(
                solution, weights=solution.weights * scale, levels=solution.levels * scale
            )
            if not level.is_share:
                level = replace(level, sizes=[each * scale for each in level.sizes])
        else:
            solution = replace(
                solution, levels=solution.levels + rows.mean(rows.target) - predicted
            )
        return written(self._site, solution, level, floor)


def _profile(values: Floats) -> Floats:
    return np.round(values / float(values.max()), 2)
