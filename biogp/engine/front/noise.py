"""The kind of error that a fit makes small, and the rows that it leaves out as odd."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.tree import Formula, size
from biogp.engine.front.polish import EXACT_RMSE
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.fit import FitParams, Loss
from biogp.engine.statistics.losses import in_proportion, misses
from biogp.engine.statistics.outliers import FEWEST_ROWS, odd_rows

# A target spans decades if its mean size is so many times its median. A few rows then decide all.
TOP_HEAVY = 5
# Errors are in proportion if their ratios on the smaller rows are at most so many times those on
# the larger ones. Absolute errors would be ten times as large there, or more.
EVEN = 1.7
FITS_NOISE = 45  # nodes, beyond which a formula has fitted some of its own rows' noise


@dataclass(frozen=True)
class Noise:
    is_relative: bool = False
    odd: frozenset[int] = frozenset()  # places in the table

    @property
    def loss(self) -> Loss:
        return "relative" if self.is_relative else "robust" if self.odd else "squared"

    def kept(self, rows: Rows) -> Rows:
        return rows.take(~np.isin(rows.places, list(self.odd))) if self.odd else rows

    def weighed(self, rows: Rows) -> Rows:
        """As least squares is to see them."""
        rows = self.kept(rows)
        return in_proportion(rows, rows.target) if self.is_relative and len(rows) else rows

    def misses(self, formula: Formula, rows: Rows) -> Floats:
        return misses(rows.target, evaluate(formula, rows.inputs, len(rows)), self.is_relative)

    def spread(self, rows: Rows) -> float:
        """The error of a formula that explains nothing."""
        if not self.is_relative:
            return rows.spread
        return rows.replace(target=np.log(np.abs(rows.target))).spread

    def judged_by(self, formula: Formula, rows: Rows, params: FitParams) -> Self:
        """With the odd rows as this formula shows them."""
        if params.loss == "squared":
            return replace(self, odd=frozenset())
        rounding = EXACT_RMSE * self.spread(self.kept(rows))
        own = self.misses(formula, rows)
        own[np.abs(own) < rounding] = rounding
        is_odd = odd_rows(
            rows, evaluate(formula, rows.inputs, len(rows)), own, params.loss == "robust"
        )
        return replace(self, odd=frozenset(rows.places[is_odd].tolist()))

    def judged_by_part(
        self, formula: Formula, train: Rows, validation: Rows, params: FitParams
    ) -> Self:
        """With the odd rows of both. A long formula misses new rows by more, which is not odd."""
        odd = self.judged_by(formula, train.joined(validation), params).odd
        if odd and len(validation) >= FEWEST_ROWS and size(formula) > FITS_NOISE:
            in_train = self.judged_by(formula, train, params).odd
            odd &= in_train | self.judged_by(formula, validation, params).odd
        return replace(self, odd=odd)


def spans_decades(rows: Rows) -> bool:
    sizes = np.abs(rows.target)
    return bool(sizes.all() and sizes.mean() > TOP_HEAVY * np.median(sizes))


def is_relative_throughout(formula: Formula, rows: Rows) -> bool:
    """Whether a target spans decades, and a formula misses it by a like share in all of them."""
    sizes = np.abs(rows.target)
    middle = np.median(sizes)
    shares = np.abs(Noise(is_relative=True).misses(formula, rows))
    if not spans_decades(rows):
        return False
    return bool(np.median(shares[sizes <= middle]) <= EVEN * np.median(shares[sizes > middle]))
