import math

import numpy as np
import pytest
from scipy.stats import chi2

from biogp.engine.statistics.significance import LinearFit, white

ROWS = 300
RANDOM = np.random.default_rng(0)
X, NOISE = RANDOM.normal(size=(2, ROWS))
ONES = np.ones(ROWS)


def test_a_repeated_column_takes_no_degree_of_freedom():
    once = LinearFit(np.column_stack([ONES, X]), 0.1 * X + NOISE, ONES)
    twice = LinearFit(np.column_stack([ONES, X, X]), 0.1 * X + NOISE, ONES)
    assert twice.rank == 2
    assert twice.wald() == pytest.approx(once.wald())


def test_whites_test_counts_an_indicator_and_its_square_once():
    flag = (X > 0).astype(float)
    residuals = NOISE * (1 + flag / 4)
    expected = ROWS * np.corrcoef(flag, residuals**2)[0, 1] ** 2
    found = white(residuals, np.column_stack([ONES, flag]))
    assert found == pytest.approx((expected, chi2.sf(expected, 1)))


def test_a_fit_with_no_rows_to_spare_has_no_tests():
    fit = LinearFit(np.array([[1.0, 0], [1, 1]]), np.array([2.0, 5]), np.ones(2))
    assert np.isnan(fit.t_tests(np.eye(2))).all()
    assert math.isnan(fit.wald().value)
