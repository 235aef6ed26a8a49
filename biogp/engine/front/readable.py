"""A formula for reading: rounded, and term by term."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from biogp.engine.common.arrays import Floats
from biogp.engine.formula import terms
from biogp.engine.formula.evaluate import Evaluator
from biogp.engine.formula.text import write
from biogp.engine.formula.tree import Call, Formula, call, map_arguments, summands
from biogp.engine.inputs.rows import Rows

SAMPLE_ROWS = 2000
DIGITS = (3, 4, 5, 6, 8, 10, 12)
ALL_DIGITS = 17  # so many leave any float64 as it is
TOLERANCE = 0.1  # of the model's error, that rounding any one term may move it by
LEAST_ERROR = 0.005  # of the target's spread: an exact model is rounded as if it missed by this
# Predictions that differ by a factor of WIDE are each kept to RELATIVE_TOLERANCE of their own size.
WIDE, RELATIVE_TOLERANCE = 100, 0.001
MOST_SHIFT = 0.05  # of the constant; moved further, it is no longer the model's own
TINY = 1e-300  # stands for 0 in a divisor


class Contribution(BaseModel):
    """What a term adds to the prediction, over the training rows."""

    expression: str
    mean: float
    std: float
    share: float
    """Its `std`, as a share of the sum of all terms' own."""


def rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


class RoundedTerm(NamedTuple):
    weight: float
    term: Formula
    shift: float  # what rounding added on average, for the constant to take off


class Leeway:
    """How far rounding may move each row's prediction."""

    def __init__(self, inverse: Floats) -> None:
        self._inverse = inverse  # 0 for a row with no weight
        weights = (inverse / inverse.max()) ** 2
        self._shares = weights / weights.sum()

    def mean(self, moves: Floats) -> float:
        return float(moves @ self._shares if len(moves) > 1 else moves[0])

    def allows(self, moves: Floats | float) -> bool:
        """Whether they are within it, in the root mean square."""
        relative = moves * self._inverse
        return bool(relative @ relative <= len(relative))


class Reader:
    """Describes the formulas of one front, which share most of their terms."""

    def __init__(self, train: Rows) -> None:
        self._rows = train.sample(SAMPLE_ROWS)
        self._evaluate = Evaluator(self._rows.inputs)
        self._least_error = max(LEAST_ERROR * train.spread, TINY)
        self._roundings: dict[tuple[Formula, int], tuple[Formula, Floats]] = {}
        self._known_moments: dict[Formula, tuple[float, float]] = {}

    def describe(self, formula: Formula, error: float) -> tuple[Formula, list[Contribution]]:
        """The formula with as few digits as leave it about as accurate, and its terms."""
        # Where small rows weigh more, the weighted error is far below the plain one.
        residuals = self._rows.target - self._evaluate(formula)
        weighted_error = math.sqrt(self._rows.mean(residuals**2))
        short = self.shortened(formula, min(error, weighted_error))
        return short, self._contributions(terms.split(formula)[1])

    def shortened(self, formula: Formula, error: float) -> Formula:
        """The same terms in the same order, rounded to suit a weighted root mean square error."""
        constant, parts = terms.split(formula)
        with np.errstate(all="ignore"):
            leeway = self._leeway(formula, error)
            # A constant makes up for what rounding does to the terms' means, if it is big enough.
            for may_shift in (constant != 0, False):
                rounded_parts = [self._term(*part, leeway, may_shift) for part in parts]
                shift = sum(part.shift for part in rounded_parts)
                if abs(shift) <= MOST_SHIFT * abs(constant):
                    break
            options = (rounded(constant - shift, digits) for digits in DIGITS)
            fitting = (each for each in options if leeway.allows(each - (constant - shift)))
            short_constant = next(fitting, constant - shift)
        numbers = [isinstance(summand, float) for _, summand in summands(formula)]
        place = numbers.index(True) if constant else 0
        short_parts = [(part.weight, part.term) for part in rounded_parts]
        return terms.tidy(short_constant, short_parts, place)

    def _leeway(self, formula: Formula, error: float) -> Leeway:
        weights = self._rows.weights
        inverse = np.sqrt(weights / weights.mean()) / (TOLERANCE * max(error, self._least_error))
        predicted = self._evaluate(formula)
        sizes = np.abs(predicted)
        has_one_sign = (predicted > 0).all() or (predicted < 0).all()
        if has_one_sign and sizes.max() > WIDE * sizes.min():
            inverse = np.maximum(inverse, 1 / (RELATIVE_TOLERANCE * np.maximum(sizes, TINY)))
        return Leeway(inverse)

    def _term(self, weight: float, term: Formula, leeway: Leeway, may_shift: bool) -> RoundedTerm:
        """A weight and its term, at the fewest digits that keep their product within the leeway."""
        exact = weight * self._rounding(term, ALL_DIGITS)[1]
        for digits in DIGITS:
            short_weight = rounded(weight, digits)
            short, values = self._rounding(term, digits)
            moves = short_weight * values - exact
            shift = leeway.mean(moves) if may_shift else 0.0
            if leeway.allows(moves - shift):
                return RoundedTerm(short_weight, short, shift)
        return RoundedTerm(weight, term, 0.0)

    def _contributions(self, parts: list[tuple[float, Formula]]) -> list[Contribution]:
        stds = [abs(weight) * self._moments(term)[1] for weight, term in parts]
        total = sum(stds) or 1
        return [
            Contribution(
                expression=write(terms.weighted(weight, term)),
                mean=weight * self._moments(term)[0],
                std=std,
                share=std / total,
            )
            for (weight, term), std in zip(parts, stds, strict=True)
        ]

    def _moments(self, term: Formula) -> tuple[float, float]:
        """Its mean and its standard deviation."""
        if term not in self._known_moments:
            values = self._evaluate(term)
            self._known_moments[term] = float(values.mean()), float(values.std())
        return self._known_moments[term]

    def _rounding(self, term: Formula, digits: int) -> tuple[Formula, Floats]:
        if (term, digits) not in self._roundings:
            short = term if digits == ALL_DIGITS else _with_digits(term, digits)
            self._roundings[term, digits] = short, self._evaluate(short)
        return self._roundings[term, digits]


def _with_digits(formula: Formula, digits: int) -> Formula:
    """A factor or an exponent that rounds to 1 is left out."""
    if not isinstance(formula, Call):
        return formula if isinstance(formula, str) else rounded(formula, digits)
    short = map_arguments(formula, lambda each: _with_digits(each, digits))
    first, last = short.arguments[0], short.arguments[-1]
    if short.function == "mul" and first in (1, -1):
        return last if first == 1 else call("neg", last)
    return first if short.function == "pow" and last == 1 else short
