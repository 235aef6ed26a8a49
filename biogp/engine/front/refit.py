"""From the search's candidates to printed formulas, with weights refitted in float64."""

import math
from functools import lru_cache

import numpy as np

from biogp.engine.formula import terms
from biogp.engine.formula.simplify import simplify
from biogp.engine.formula.tree import Formula
from biogp.engine.front.links import Link
from biogp.engine.inputs.rows import Rows
from biogp.engine.statistics.regression import TARGET, Regression

# A number keeps the digits that move predictions by more than this share of the model's error...
DIGITS_OF_ERROR = 1e-5
# ...or, for an exact model and for the constant, of the target's spread.
DIGITS_OF_SPREAD = 1e-12


def refit(link: Link, candidates: list[list[Formula]], rows: Rows) -> list[Formula]:
    candidates = [[_bare(term) for term in candidate] for candidate in candidates]
    all_terms = [term for candidate in candidates for term in candidate]
    regression = Regression(all_terms, link.rows(rows))
    return [simplify(link.invert(_weighted(regression, candidate))) for candidate in candidates]


@lru_cache(4096)
def _bare(term: Formula) -> Formula:
    """A term simplified, and rid of the offset and factor that the weights would absorb."""
    _, parts = terms.split(simplify(term))
    return parts[0][1] if len(parts) == 1 else simplify(terms.join(0, parts))


def _weighted(regression: Regression, candidate: list[Formula]) -> Formula:
    """The candidate's weighted sum, with only the digits that matter."""
    _, solved = regression.solve(candidate)
    weights = np.array([weight for weight, _ in solved])
    kept = [term for _, term in solved]
    chosen = [regression.index[term] for term in kept]
    spreads = regression.spreads[chosen]
    target_spread = regression.spreads[TARGET]
    explained = weights * spreads @ regression.correlations[chosen, TARGET] * target_spread
    error = math.sqrt(max(target_spread**2 - explained, 0))
    tolerance = max(DIGITS_OF_ERROR * error, DIGITS_OF_SPREAD * target_spread)
    rounded = list(map(shortest, weights.tolist(), (tolerance / spreads).tolist(), strict=True))
    constant = regression.means[TARGET] - np.dot(rounded, regression.means[chosen])
    constant = shortest(float(constant), DIGITS_OF_SPREAD * target_spread)
    return terms.join(constant, zip(rounded, kept, strict=True))


def shortest(value: float, tolerance: float) -> float:
    """The value rounded as coarsely as keeps it within the tolerance."""
    if not tolerance:
        return value
    decimals = -math.floor(math.log10(2 * tolerance))
    return round(value, decimals) + 0.0  # adding 0 turns -0.0 into 0.0
