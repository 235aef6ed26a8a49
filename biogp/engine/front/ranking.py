"""Which models may stand on a front, under one kind of noise, and which of them is selected."""

import math
from collections.abc import Iterable
from functools import cached_property

from biogp.engine.formula import terms
from biogp.engine.formula.monotonic import obeys
from biogp.engine.formula.tree import Formula, size
from biogp.engine.front.bench import Bench, Model
from biogp.engine.front.laws import LAWLIKE
from biogp.engine.front.line import Line, straight_line
from biogp.engine.front.noise import Noise
from biogp.engine.front.polish import EXACT_RMSE
from biogp.engine.front.select import select
from biogp.engine.front.soundness import Inspector
from biogp.engine.inputs.ranges import extent, padded
from biogp.engine.inputs.rows import Rows
from biogp.engine.params import presets
from biogp.engine.params.fit import FitParams
from biogp.engine.params.presets import SEARCH_ROWS

FEWEST_NODES_AN_INPUT = 2  # in a straight line: "+ x"
# In ranges of the target. On few rows the search's guards are blind.
TAME_ON_FEW_ROWS, FEW_ROWS = 10.0, 100


class Ranking:
    """All that does not depend on the candidates, and so serves every choice among them."""

    def __init__(self, noise: Noise, train: Rows, validation: Rows, params: FitParams) -> None:
        self.noise, self._params, self.preset = noise, params, presets.of(params)
        self.bench = Bench(train, noise)
        self.train, self.validation = self.bench.rows, noise.kept(validation)
        is_large = len(self.train) > SEARCH_ROWS
        self.sample = Bench(self.train.sample(SEARCH_ROWS), noise) if is_large else self.bench
        self.spread = noise.spread(self.train)
        self.inspector = Inspector(self.train, self.validation)
        self._most_nodes = params.max_size or math.inf
        count = len(self.train) + len(self.validation)
        self._ranges = {
            name: padded(*extent(name, self.train, self.validation), count)
            for name in (train.inputs if train.directions else ())
        }

    @cached_property
    def line(self) -> Line | None:
        """If it may be short enough."""
        has_room = FEWEST_NODES_AN_INPUT * len(self.train.names) <= self._most_nodes
        is_wanted = has_room and self.preset.adds_plain_models
        return straight_line(self.bench.weighed) if is_wanted else None

    def is_fit(self, formula: Formula, is_law: bool = False, is_relative: bool = False) -> bool:
        if size(formula) > self._most_nodes:
            return False
        if self.preset.guards_terms and not self.inspector.is_sound(formula, is_law, is_relative):
            return False
        return obeys(formula, self.train.directions, self._ranges)

    def nondominated(self, models: Iterable[Model]) -> list[Model]:
        """Those that no other beats on both error and simplicity. Exact fits are equals."""
        exact = EXACT_RMSE * self.spread
        front: list[Model] = []
        for model in sorted(models, key=lambda each: (self._nodes(each), max(each.error, exact))):
            is_better = not front or max(model.error, exact) < front[-1].error
            if is_better and self.is_fit(model.formula) and self._is_tame(model):
                front.append(model)
        return front

    def select(self, front: list[Model], train: Rows) -> int:
        if self.preset.selection == "training_error":
            return len(front) - 1
        formulas, errors = [each.formula for each in front], [each.error for each in front]
        return select(formulas, errors, train, self.validation, self.noise)

    def _nodes(self, model: Model) -> float:
        if self.preset.objective == "size":
            return size(model.formula)
        return complexity(model.formula, self._params)

    def _is_tame(self, model: Model) -> bool:
        is_loose = model.error > LAWLIKE * self.spread and not self.noise.is_relative
        is_judged = self.preset.guards_terms and is_loose and len(self.train) <= FEW_ROWS
        return not is_judged or self.inspector.is_tame(model.formula, TAME_ON_FEW_ROWS)


def complexity(formula: Formula, params: FitParams) -> float:
    assert params.search.depth_weight is not None
    return terms.complexity(formula, params.search.depth_weight)
