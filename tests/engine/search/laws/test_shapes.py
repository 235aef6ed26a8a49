import numpy as np
import pytest

from biogp.engine.formula.evaluate import evaluate
from biogp.engine.search.laws.shapes import Shapes


def test_each_match_has_the_weight_and_the_gain_of_least_squares():
    random = np.random.default_rng(0)
    x, scale = random.uniform(1, 5, 60), random.uniform(0.5, 2, 60)
    basis = np.linalg.qr(np.column_stack([scale, scale * x]))[0]
    residuals = scale * np.sin(4 * x)
    left = np.linalg.lstsq(basis, residuals)[1][0]
    matches = list(Shapes("x", x).best(residuals, basis, scale))
    for match in matches:
        design = np.column_stack([basis, scale * evaluate(match.curve, {"x": x}, 60)])
        weights, squares, *_ = np.linalg.lstsq(design, residuals)
        assert match.weight == pytest.approx(weights[-1], rel=1e-4)
        assert match.gain == pytest.approx(left - squares[0], rel=1e-4)
    assert max(matches, key=lambda match: match.gain).start[0] == pytest.approx(4, abs=0.2)
