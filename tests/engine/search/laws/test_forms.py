import numpy as np
import pytest
from scipy.optimize import least_squares

from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.numbers import is_free, with_numbers
from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import walk
from biogp.engine.inputs.rows import Rows
from biogp.engine.search.laws.forms import Fitter

FORMS = [
    "2.2*a**1.3*exp(-0.4*b)",
    "3.1/(0.7 + a) + 0.3*sqrt(a + 1.2*b)",
    "4.1 + 0.9*sin(1.1*a + 0.2) + 0.3*log(b + 0.6)",
    "2.3 + 1.4*max(a - 1.7, 0) + 0.4*tanh(0.6*b) + 0.2*erf(0.3*a*b)",
]


@pytest.mark.parametrize("is_relative", [False, True])
@pytest.mark.parametrize("text", FORMS)
def test_descent_ends_where_scipy_does(text, is_relative):
    random, formula = np.random.default_rng(0), parse(text)
    inputs = {name: random.uniform(0.5, 4, 150) for name in "ab"}
    target = evaluate(formula, inputs, 150) * np.exp(random.normal(0, 0.005, 150))
    rows = Rows(inputs, target, random.uniform(0.5, 2, 150), np.arange(150))

    def residuals(fitted):
        predicted = evaluate(fitted, inputs, 150)
        return (
            np.log(target / predicted) if is_relative else target - predicted
        ) * rows.weights**0.5

    start = 1.07 * np.array(list(filter(is_free, walk(formula))))
    best = least_squares(lambda values: residuals(with_numbers(formula, values.tolist())), start)
    fitter = Fitter(rows)
    form = fitter.fit(with_numbers(formula, start.tolist()), is_relative)
    assert np.sum(residuals(form.formula) ** 2) == pytest.approx(2 * best.cost, rel=2e-3)
    assert form.length == pytest.approx(fitter.lengths.of(form.formula, is_relative))
    assert fitter.fit(form.formula, is_relative, form.length - 1) is None
