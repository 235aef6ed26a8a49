"""Description length, in nats: what it takes to state a formula, and then the rows given it.

After Bartlett, Desmond and Ferreira (2023), Exhaustive Symbolic Regression. Of two formulas, the
data supports the one with the shorter description.
"""

import math

import numpy as np

from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.numbers import count_free
from biogp.engine.formula.tree import Call, Formula, walk
from biogp.engine.inputs.rows import Rows
from biogp.engine.statistics.losses import misses

NODE = 1.15  # one of the handful of symbols that are likely at any place
# Beyond that. A kink must be earned, and a wave can be made to pass through almost any few rows.
RARE = {
    "div": 0.2,
    "max": 2.5,
    "min": 2.5,
    "abs": 3,
    "tanh": 2,
    "atan": 2,
    "erf": 2,
    "sin": 5,
    "cos": 5,
}
FINEST = 1e-20  # of the target's variance; a smaller mean square is rounding


def price_of_function(name: str) -> float:
    return NODE + RARE.get(name, 0)


def price_of_leaf(leaf: float | str, inputs: int) -> float:
    """A free number's digits are paid for with the rows."""
    return NODE + math.log(inputs) if isinstance(leaf, str) else NODE


def price(formula: Formula, inputs: int) -> float:
    return sum(
        price_of_function(node.function) if isinstance(node, Call) else price_of_leaf(node, inputs)
        for node in walk(formula)
    )


class Lengths:
    """With n rows, k free numbers, a mean square e and a variance v of the target, they take::

        (n - k)/2 * log(e/v) + n/2 * log(v) + k/2 * log(n)

    So each number costs the digits that the rows can tell. For relative errors, e and v are those
    of the logarithms, and the sum of log |y| is added: the Jacobian that makes the two comparable.
    """

    def __init__(self, rows: Rows) -> None:
        self._rows, self.count = rows, rows.effective_count
        self._variances = [rows.spread**2 or 1.0, 1.0]
        self._bases = [self.count / 2 * math.log(self._variances[0]), math.inf]
        if rows.target.all():
            logs = rows.replace(target=np.log(np.abs(rows.target)))
            self._variances[1] = logs.spread**2 or 1.0
            self._bases[1] = self.count / 2 * math.log(self._variances[1]) + self.count * logs.level

    def of_rows(self, error: float, free: int, is_relative: bool) -> float:
        share = max(error / self._variances[is_relative], FINEST)
        unexplained = (self.count - free) / 2 * math.log(share)
        return self._bases[is_relative] + unexplained + free / 2 * math.log(self.count)

    def most_error(self, length: float, free: int, is_relative: bool) -> float:
        """The mean square at which the rows take that length, or 0 if none is short enough."""
        variance = self._variances[is_relative]
        log_share = (length - self.of_rows(variance, free, is_relative)) * 2 / (self.count - free)
        if not log_share > math.log(FINEST):
            return 0.0
        return variance * math.exp(log_share) if log_share < -math.log(FINEST) else math.inf

    def of(self, formula: Formula, is_relative: bool) -> float:
        rows = self._rows
        free = count_free(formula)
        predicted = evaluate(formula, rows.inputs, len(rows))
        with np.errstate(over="ignore"):
            error = rows.mean(misses(rows.target, predicted, is_relative) ** 2)
        if not error < math.inf or free >= self.count:
            return math.inf
        return price(formula, len(rows.names)) + self.of_rows(error, free, is_relative)
