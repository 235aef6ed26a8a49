import numpy as np
import pytest

from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.text import parse
from biogp.engine.front.links import IDENTITY
from biogp.engine.front.noise import Noise
from biogp.engine.front.refit import refit
from biogp.engine.front.select import leave_one_out, select
from biogp.engine.inputs.rows import Rows
from biogp.engine.statistics.errors import score

CONSTANT, LINE, CURVE = [], ["x"], ["x", parse("x**2")]


def rows_of(law, count, noise=0.1, seed=0):
    random = np.random.default_rng(seed)
    inputs = {"x": random.uniform(1, 3, count)}
    target = evaluate(parse(law), inputs, count) + random.normal(0, noise, count)
    return Rows(inputs, target, np.ones(count), np.arange(count))


def selected(front, train, validation):
    errors = [each.rmse for each in score(front, train, training=True)]
    return select(front, errors, train, validation, Noise())


@pytest.mark.parametrize("validation_rows", [100, 0])
@pytest.mark.parametrize(("law", "terms"), [("5", CONSTANT), ("1 + 2*x", LINE), ("x**2", CURVE)])
def test_the_smallest_model_that_holds_the_law_is_selected(law, terms, validation_rows):
    train = rows_of(law, 200)
    validation = rows_of(law, validation_rows, seed=1)
    candidates = [CONSTANT, LINE, CURVE]
    front = refit(IDENTITY, candidates, train)
    assert candidates[selected(front, train, validation)] == terms


def test_of_two_exact_models_the_smaller_is_selected():
    train = rows_of("2*x", 50, noise=0)
    validation = rows_of("2*x", 50, noise=0, seed=1)
    front = [parse("4"), parse("2.000000000001*x"), parse("3*x - x")]
    assert selected(front, train, validation) == 1


def test_a_model_that_is_undefined_on_a_validation_row_is_passed_over():
    train = rows_of("log(x)", 100, noise=0.01)
    validation = rows_of("log(x)", 100, noise=0.01, seed=1)
    front = refit(IDENTITY, [LINE, [parse("log(x)")]], train)
    assert selected(front, train, validation) == 1
    validation.inputs["x"][0] = -1
    assert selected(front, train, validation) == 0


def test_leave_one_out_gives_the_residuals_of_weighted_fits_without_each_row():
    rows = rows_of("x**2", 12).replace(weights=np.linspace(1, 4, 12))
    x, y = rows.inputs["x"], rows.target
    expected = []
    for row in range(len(rows)):
        others = np.arange(len(rows)) != row
        line = np.polyfit(x[others], y[others], 1, w=np.sqrt(rows.weights[others]))
        expected.append(y[row] - np.polyval(line, x[row]))
    [formula] = refit(IDENTITY, [LINE], rows)
    np.testing.assert_allclose(leave_one_out(formula, rows, Noise()), expected, atol=1e-4)


@pytest.mark.parametrize(("idle_terms", "expected"), [(0, 0), (20, 1)])
def test_nodes_beyond_the_default_bound_need_to_gain_less(idle_terms, expected):
    """42 more nodes on 200 rows cost 0.84, or 0.34 beyond it, and here they gain 0.6."""
    train, validation = rows_of("x", 200), rows_of("x", 100, seed=1)
    front = [parse("x" + " + 0*max(x, 2)" * count) for count in (idle_terms, idle_terms + 7)]
    errors = [0.1, 0.1 * np.exp(-0.6 / 2)]
    assert select(front, errors, train, validation, Noise()) == expected


@pytest.mark.parametrize(("far_rows", "terms"), [(1, CURVE), (20, LINE)])
def test_one_row_far_beyond_the_training_rows_does_not_decide_but_many_do(far_rows, terms):
    train, validation = rows_of("x**2", 200), rows_of("x**2", 200, seed=1)
    validation.inputs["x"][:far_rows], validation.target[:far_rows] = 20, 76
    front = refit(IDENTITY, [LINE, CURVE], train)
    assert [LINE, CURVE][selected(front, train, validation)] == terms
