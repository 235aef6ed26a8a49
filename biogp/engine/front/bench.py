"""The rows that formulas are tried on, under one kind of noise, and what is known from them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biogp.engine.formula.evaluate import batches
from biogp.engine.formula.tree import Formula
from biogp.engine.front.links import Link
from biogp.engine.front.noise import Noise
from biogp.engine.front.refit import refit
from biogp.engine.inputs.rows import Rows
from biogp.engine.statistics.losses import misses

Candidates = dict[Link, list[list[Formula]]]  # for each link, the terms of each model
Sources = dict[Formula, tuple[Link, list[Formula]]]  # the candidate that each formula came from


class Model(NamedTuple):
    formula: Formula
    error: float  # on the training rows that count, as the noise measures it


class Bench:
    """It refits each candidate and measures each formula once, however often it is asked."""

    def __init__(self, rows: Rows, noise: Noise) -> None:
        self.rows, self.weighed = noise.kept(rows), noise.weighed(rows)
        self._is_relative = noise.is_relative
        self._formulas: dict[tuple[Link, tuple[Formula, ...]], Formula] = {}
        self._errors: dict[Formula, float] = {}

    def refitted(self, candidates: Candidates) -> Sources:
        sources: Sources = {}
        for link, own in candidates.items():
            new = [each for each in own if (link, tuple(each)) not in self._formulas]
            formulas = refit(link, new, self.weighed) if new else []
            for candidate, formula in zip(new, formulas, strict=True):
                self._formulas[link, tuple(candidate)] = formula
            sources |= {self._formulas[link, tuple(each)]: (link, each) for each in own}
        return sources

    def measured(self, formulas: Sequence[Formula]) -> list[Model]:
        """Those that are defined on every row."""
        if new := [each for each in formulas if each not in self._errors]:
            self._errors.update(zip(new, self._errors_of(new), strict=True))
        models = (Model(each, self._errors[each]) for each in formulas)
        return [each for each in models if each.error < math.inf]

    def _errors_of(self, formulas: list[Formula]) -> list[float]:
        rows, squares = self.rows, np.zeros(len(formulas))
        with np.errstate(over="ignore", invalid="ignore"):
            for batch, predicted in batches(formulas, rows.inputs, len(rows)):
                own = misses(rows.target[batch], predicted, self._is_relative)
                squares += np.square(own, out=own) @ rows.weights[batch]
        errors: list[float] = np.sqrt(squares / rows.weights.sum()).tolist()
        return errors
