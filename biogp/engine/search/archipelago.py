"""The islands of one search, each made when it is first needed, and how well each has done."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from biogp.engine.formula.tree import Formula, size
from biogp.engine.front.bench import Candidates
from biogp.engine.front.laws import LONGEST
from biogp.engine.front.links import Link
from biogp.engine.front.noise import Noise
from biogp.engine.front.polish import EXACT_RMSE, polish
from biogp.engine.front.refit import refit
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.fit import FitParams
from biogp.engine.search.gains import Gains
from biogp.engine.search.island import NO_BOUND, Island
from biogp.engine.search.rounds import one_round
from biogp.engine.search.trees.terminals import Terminal

NEARLY_EXACT = 1e-4  # of the target's spread: as close as float32 can tell


class Place(NamedTuple):
    """What sets one island apart from the others."""

    link: Link
    is_relative: bool
    functions: tuple[str, ...]


class Archipelago:
    """All of its islands leave out the odd rows of one noise."""

    def __init__(
        self,
        train: Rows,
        noise: Noise,
        terminals: list[Terminal],
        params: FitParams,
        threads: Executor,
    ) -> None:
        self._train, self._noise, self._terminals = train, noise, terminals
        self._params, self._threads = params, threads
        self._random = np.random.default_rng(params.seed)
        self.islands: dict[Place, Island] = {}
        self.gains: dict[Place, Gains] = {}
        self.errors: dict[Place, float] = {}  # after its last round, as a share of the spread
        self.exact_size: int | None = None  # of the shortest exact model

    def island(self, place: Place) -> Island:
        if place not in self.islands:
            params = self._params.model_copy(update={"functions": list(place.functions)})
            rows = self._rows_of(place)
            self.islands[place] = Island(
                rows, place.link, self._terminals, params, self._threads, self._random
            )
            self.gains[place] = Gains(place.link.rows(rows))
        return self.islands[place]

    def round(self, place: Place, bound: int, may_end: bool) -> Iterator[Island]:
        """If it `may_end`, it does so as soon as the island has stopped gaining."""
        rows = self._rows_of(place)
        guesses = () if place in self.islands else rows.guesses
        island = self.island(place)
        gains = self.gains[place]
        for step in one_round(island, bound, guesses, rows.spread):
            yield step
            if bound != NO_BOUND or not gains.is_due(island.attempts):
                continue
            gains.note(island.attempts, island.errors_by_size())
            if may_end and gains.have_ended():
                island.recall()
                break
        self.errors[place] = self.measure(place)

    def measure(self, place: Place) -> float:
        """The error of the island's most accurate model, in float64, which may be exact."""
        island, rows = self.islands[place], self._rows_of(place)
        if not island.tally.archive:
            return math.inf
        [best] = refit(place.link, [island.most_accurate()], rows)
        if island.best_error() < NEARLY_EXACT * rows.spread:
            best = polish(best, rows)
        error = _rmse(best, rows) / rows.spread
        if error < EXACT_RMSE:
            self.exact_size = min(size(best), self.exact_size or size(best))
        return error

    def set_against(self, place: Place, formula: Formula) -> None:
        """An island gains nothing until it has passed a formula that is known already."""
        self.gains[place].start_from(_rmse(formula, self._rows_of(place)), size(formula))

    def short_models(self, place: Place) -> list[Formula]:
        return refit(place.link, self.islands[place].shortest(LONGEST), self._rows_of(place))

    def candidates(self, is_thinned: bool) -> Candidates:
        candidates: Candidates = {}
        for place, island in self.islands.items():
            candidates.setdefault(place.link, []).extend(island.candidates(is_thinned))
        return candidates

    def _rows_of(self, place: Place) -> Rows:
        """The kernels take their sums about the first row, so with ratios that is the smallest."""
        rows = replace(self._noise, is_relative=place.is_relative).weighed(self._train)
        return rows.take(np.argsort(-rows.weights, kind="stable")) if place.is_relative else rows


def _rmse(formula: Formula, rows: Rows) -> float:
    squares = rows.mean(Noise().misses(formula, rows) ** 2)
    return math.sqrt(squares) if squares >= 0 else math.inf
