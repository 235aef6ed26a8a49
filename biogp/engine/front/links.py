"""Links: fit a sum of terms to a function of the target, and invert that function.

A product of powers is a sum under the logarithm, and a ratio may be one under the reciprocal.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import Formula, size, substitute
from biogp.engine.inputs.rows import Rows

# Noise takes a few values of a one-signed target past zero. They would weigh next to nothing.
MAX_STRAY_SHARE = 0.2
MAX_STRAY_DEPTH = 0.05  # of the target's spread
# The weights of the reciprocal are the target's fourth powers, which float64 must hold.
SMALLEST, LARGEST = 1e-70, 1e70
LEAST_RANGE = 0.1  # of the largest value; over a narrower range, every link is nearly a line
ROOT_FLOOR = 0.1  # of the largest value; a root is so steep near 0 that rows there would dominate


@dataclass(frozen=True)
class Link:
    function: str | None  # what the user must allow
    inverse: str  # of z
    forward: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]  # of the inverse, at each of the target's values

    @cached_property
    def _template(self) -> Formula:
        return parse(self.inverse)

    @property
    def size(self) -> int:
        return size(self._template) - 1

    def invert(self, formula: Formula) -> Formula:
        return substitute(self._template, {"z": formula})

    def rows(self, rows: Rows) -> Rows:
        """Weighted so that small errors in the new target count as they would in the old."""
        if self.function is None:
            return rows
        if rows.target.min() <= 0:
            rows = rows.take(rows.target > 0)
        slopes = self.slope(rows.target)
        return rows.replace(target=self.forward(rows.target), weights=rows.weights * slopes**2)


IDENTITY = Link(None, "z", lambda y: y, np.ones_like)
LOG = Link("exp", "exp(z)", np.log, lambda y: y)
OTHERS = (
    LOG,
    Link("div", "1/z", np.reciprocal, np.square),
    Link("sqrt", "sqrt(z)", np.square, lambda y: 0.5 / np.maximum(y, ROOT_FLOOR * y.max())),
)


def usable(rows: Rows, functions: list[str]) -> list[Link]:
    """The links, other than the identity, that suit the target and the allowed functions."""
    strays = rows.target <= 0
    if strays.mean() > MAX_STRAY_SHARE or rows.target.min() <= -MAX_STRAY_DEPTH * rows.spread:
        return []
    positive = rows.target[~strays]
    is_moderate = positive.min() > SMALLEST and positive.max() < LARGEST
    varies = np.ptp(positive) > LEAST_RANGE * positive.max()
    if not (is_moderate and varies):
        return []
    return [link for link in OTHERS if link.function in functions]
