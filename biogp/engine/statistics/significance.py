"""The textbook tests of a linear regression and of its residuals.

Their distributions are from scipy.special, since scipy.stats is slow to import.
"""

import math
from typing import NamedTuple

import numpy as np

from biogp.engine.common.arrays import Floats


class Statistic(NamedTuple):
    """Either is NaN where it does not apply."""

    value: float = math.nan
    p_value: float = math.nan


class LinearFit:
    """Weighted least squares on columns that include a constant, and may depend on each other."""

    def __init__(self, design: Floats, target: Floats, weights: Floats) -> None:
        roots = np.sqrt(weights)
        basis, strengths, directions = np.linalg.svd(design * roots[:, None], full_matrices=False)
        is_independent = strengths > strengths[0] * max(design.shape) * np.finfo(float).eps
        self.rank = int(is_independent.sum())
        self._freedom = len(target) - self.rank
        # The target along each direction of the basis, and the matrix from there to coefficients.
        self._projection = ((target * roots) @ basis)[is_independent]
        self._to_coefficients = directions[is_independent].T / strengths[is_independent]
        fitted = design @ (self._to_coefficients @ self._projection)
        self._unexplained = weights @ (target - fitted) ** 2
        self._explained = weights @ (fitted - np.average(target, weights=weights)) ** 2
        self._noise = self._unexplained / self._freedom if self._freedom else math.nan

    @property
    def r2(self) -> float:
        return float(self._explained / (self._explained + self._unexplained))

    def t_tests(self, combinations: Floats) -> tuple[Floats, Floats]:
        """For each row's combination of coefficients: its standard error, and the p-value of 0."""
        from scipy.special import stdtr

        loadings = combinations @ self._to_coefficients
        errors = np.sqrt(self._noise) * np.linalg.norm(loadings, axis=1)
        ratios = loadings @ self._projection / errors
        return errors, 2 * stdtr(self._freedom, -np.abs(ratios))

    def wald(self) -> Statistic:
        """That all coefficients but the constant are 0: F = explained / (rank - 1) / noise."""
        from scipy.special import fdtrc

        if self.rank == 1:
            return Statistic()
        ratio = self._explained / (self.rank - 1) / self._noise
        return Statistic(ratio, fdtrc(self.rank - 1, self._freedom, ratio))


def jarque_bera(residuals: Floats) -> Statistic:
    """That they are normal: n/6 * (skewness**2 + (kurtosis - 3)**2 / 4)."""
    standardised = (residuals - residuals.mean()) / residuals.std()
    squares = standardised**2
    skewness, kurtosis = np.mean(squares * standardised), np.mean(squares**2)
    return _chi_squared(len(residuals) / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4), freedom=2)


def durbin_watson(residuals: Floats) -> Statistic:
    """sum(diff(e)**2) / sum(e**2), which is near 2 if neighbours are unrelated."""
    changes = np.diff(residuals)
    return Statistic(float(changes @ changes / (residuals @ residuals)))


def white(residuals: Floats, design: Floats) -> Statistic:
    """That their variance is constant: n * R2 of their squares on the products of the columns."""
    first, second = np.triu_indices(design.shape[1])
    fit = LinearFit(design[:, first] * design[:, second], residuals**2, np.ones(len(design)))
    return _chi_squared(len(design) * fit.r2, freedom=fit.rank - 1)


def _chi_squared(value: float, freedom: int) -> Statistic:
    from scipy.special import chdtrc

    return Statistic(value, chdtrc(freedom, value))
