"""Rows in cells, such as the hours of the week, and least squares beside a level for each cell."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.common.stopping import checkpoint

ROUNDING = 1e-13  # of a variance: what is left of a column that the cells explain
DEPENDENT = 1e-10  # of the largest singular value
BLOCK_VALUES = 30_000  # that are worked on together, so that they stay in the processor's cache


def cell_means(cell: Integers, values: Floats, cells: int, weights: Floats | None = None) -> Floats:
    """A cell with no rows gets the mean of all."""
    weights = np.ones(len(cell)) if weights is None else weights
    totals, sums = np.bincount(cell, weights, cells), np.bincount(cell, weights * values, cells)
    return np.where(totals, sums / np.where(totals, totals, 1), sums.sum() / totals.sum())


class Deviations(NamedTuple):
    """Columns less their means in each cell, weighted so that their products are covariances."""

    values: Floats  # a row for each column, in the order of the cells
    between: Floats  # for each column, the variance of the means that were taken out

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        values, between = zip(*parts, strict=True)
        return cls(np.concatenate(values), np.concatenate(between))

    def covariances(self) -> Floats:
        checkpoint(self.values.size)
        products: Floats = self.values @ self.values.T
        return products

    def slopes(self) -> Floats:
        """Of the last column on the others. Columns that add up to another share its slope."""
        checkpoint(self.values.size)
        # On a few columns, BLAS takes less time for this product than for the symmetric one.
        products = self.values[:-1] @ self.values.T
        within = np.append(products.diagonal(), self.values[-1] @ self.values[-1])
        spreads = np.sqrt(within + self.between)
        spreads[spreads == 0] = 1
        products /= spreads * spreads[:-1, None]
        products[np.abs(products) < ROUNDING] = 0
        scaled = np.linalg.lstsq(products[:, :-1], products[:, -1], DEPENDENT)[0]
        slopes: Floats = scaled * spreads[-1] / spreads[:-1]
        return slopes

    def error(self, slopes: Floats) -> float:
        """The weighted mean square of what these slopes leave of the last column."""
        residuals = self.values[-1] - slopes @ self.values[:-1]
        return float(residuals @ residuals)


class Cells:
    """The rows are put in the order of their cells once, for any number of columns."""

    def __init__(self, cell: Integers, weights: Floats) -> None:
        counts = np.bincount(cell)
        self._counts = counts[counts > 0]
        self._firsts = np.cumsum(self._counts) - self._counts
        # NumPy sorts integers of 16 bits by radix, which is several times as fast.
        self._order = np.argsort(cell.astype(np.int16), kind="stable")
        self._shares = weights[self._order] / weights.sum()
        self._roots = np.sqrt(self._shares)
        self._cell_shares = np.add.reduceat(self._shares, self._firsts)
        self._heaviest = int(self._shares.argmax())

    def deviations(self, columns: Iterable[Floats], count: int) -> Deviations:
        """Those of so many columns, which may be made one by one as they are taken."""
        rows = len(self._order)
        checkpoint(count * rows)
        found = Deviations(np.empty((count, rows)), np.empty(count))
        waiting, step = iter(columns), max(BLOCK_VALUES // rows, 1)
        for start in range(0, count, step):
            block = found.values[start : start + step]
            for row in block:
                next(waiting).take(self._order, out=row, mode="clip")  # this mode makes no copy
            found.between[start : start + step] = self._centre(block)
        return found

    def _centre(self, block: Floats) -> Floats:
        """Turn ordered columns into their deviations, and return the variances of their means."""
        # A large level would swamp the digits, and a constant column is to leave exactly nothing.
        block -= block[:, self._heaviest, None].copy()
        means = np.add.reduceat(block * self._shares, self._firsts, axis=1) / self._cell_shares
        block -= means.repeat(self._counts, axis=1)
        block *= self._roots
        overall = means @ self._cell_shares
        between: Floats = (means - overall[:, None]) ** 2 @ self._cell_shares
        return between

    def slopes(self, covariates: Floats, target: Floats) -> Floats:
        """The least-squares slopes of the rows of `covariates`."""
        return self.deviations([*covariates, target], len(covariates) + 1).slopes()
