"""The straight line, which a formula must beat on few rows."""

import math
from typing import NamedTuple

import numpy as np

from biogp.engine.formula import terms
from biogp.engine.formula.numbers import count_free
from biogp.engine.formula.simplify import simplify
from biogp.engine.formula.tree import Formula, size
from biogp.engine.front.links import IDENTITY
from biogp.engine.front.noise import Noise
from biogp.engine.front.refit import DIGITS_OF_ERROR, DIGITS_OF_SPREAD, refit, shortest
from biogp.engine.inputs.rows import Rows

FEW_ROWS_AN_INPUT = 50
PENALTIES = np.logspace(-5, 1, 19).tolist()  # on the weights of inputs with a spread of 1
# The rows' worth of noise that a search fits: with each node, and in a law with each number.
A_NODE, A_NUMBER = 2.0, 3.0
LAW_LEEWAY = 1.25  # in squared error, by which a law may trail the line


class Line(NamedTuple):
    formula: Formula
    left_out: float = math.inf  # its mean square on each row left out in turn, if there are few


def straight_line(rows: Rows) -> Line:
    """On few rows it is ridge regression, with the penalty that leaving one out asks for."""
    if len(rows) > FEW_ROWS_AN_INPUT * len(rows.names):
        return Line(refit(IDENTITY, [rows.names], rows)[0])
    columns = np.array([rows.inputs[str(name)] for name in rows.names])
    shares = rows.weights / rows.weights.sum()
    centred = columns - (columns @ shares)[:, None]
    spreads = np.sqrt(centred**2 @ shares) + 1e-300
    design = (centred / spreads[:, None] * np.sqrt(shares)).T
    left, strengths, right = np.linalg.svd(design, full_matrices=False)
    target = (rows.target - rows.level) * np.sqrt(shares)

    def left_out(penalty: float) -> float:
        kept = strengths**2 / (strengths**2 + penalty)
        residuals = target - left @ (kept * (left.T @ target))
        freedom = np.maximum(1 - shares - left**2 @ kept, 1e-9)
        return float(np.sum((residuals / freedom) ** 2))

    penalty = min(PENALTIES, key=left_out)
    weights = right.T @ (strengths / (strengths**2 + penalty) * (left.T @ target)) / spreads
    tolerance = max(DIGITS_OF_ERROR * math.sqrt(left_out(penalty)), DIGITS_OF_SPREAD * rows.spread)
    short = list(map(shortest, weights.tolist(), (tolerance / spreads).tolist(), strict=True))
    constant = shortest(rows.level - float(columns @ shares @ short), tolerance)
    formula = simplify(terms.join(constant, zip(short, rows.names, strict=True)))
    return Line(formula, left_out(penalty))


def beats(line: Line, formula: Formula, is_law: bool, train: Rows, validation: Rows) -> bool:
    """On all of these rows. A searched formula's training error is raised for the noise it fits."""
    if isinstance(formula, float):
        return False

    def squares(each: Formula, rows: Rows) -> float:
        return rows.mean(Noise().misses(each, rows) ** 2) * len(rows) if len(rows) else 0

    fitted = A_NUMBER * count_free(formula) if is_law else A_NODE * size(formula)
    own = squares(formula, train) * math.exp(fitted / len(train)) + squares(formula, validation)
    of_line = line.left_out * len(train) + squares(line.formula, validation)
    return of_line * (LAW_LEEWAY if is_law else 1) < own
