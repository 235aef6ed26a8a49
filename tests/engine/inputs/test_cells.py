import numpy as np
import pytest

from biogp.engine.inputs.cells import Cells

ROWS = 9000  # so that the columns fall into several blocks
RANDOM = np.random.default_rng(0)
CELL = RANDOM.choice([0, 2, 3, 167], ROWS)
WEIGHTS = RANDOM.uniform(0.1, 2, ROWS)
COLUMNS = RANDOM.normal(size=(7, ROWS)) + CELL / 50
INDICATORS = np.equal.outer([0, 2, 3, 167], CELL)


def test_slopes_and_error_are_those_of_least_squares_with_a_level_for_each_cell():
    target = np.arange(7) @ COLUMNS + CELL + RANDOM.normal(size=ROWS)
    design, roots = np.vstack([COLUMNS, INDICATORS]), np.sqrt(WEIGHTS / WEIGHTS.sum())
    expected, (error,), *_ = np.linalg.lstsq((design * roots).T, target * roots)
    deviations = Cells(CELL, WEIGHTS).deviations([*COLUMNS, target], 8)
    assert deviations.slopes() == pytest.approx(expected[:7])
    assert deviations.error(expected[:7]) == pytest.approx(error)


def test_the_variances_within_and_between_cells_add_up_even_at_a_large_level():
    deviations = Cells(CELL, WEIGHTS).deviations(COLUMNS + 1e9, 7)
    whole = np.cov(COLUMNS, aweights=WEIGHTS, bias=True).diagonal()
    assert deviations.covariances().diagonal() + deviations.between == pytest.approx(whole)


def test_a_column_that_the_cells_explain_has_no_slope_and_twins_share_theirs():
    covariates = np.array([np.full(ROWS, 0.1), CELL / 7, COLUMNS[0], COLUMNS[0]])
    slopes = Cells(CELL, WEIGHTS).slopes(covariates, 6 * COLUMNS[0] + CELL)
    assert slopes.tolist() == [0, 0, pytest.approx(3), pytest.approx(3)]
