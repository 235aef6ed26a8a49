import numpy as np
import pytest

from biogp.engine.statistics.quantiles import quantiles


@pytest.mark.parametrize("count", [1, 2, 365])
def test_quantiles_are_numpys(count):
    values, shares = np.random.default_rng(0).normal(size=count), [0, 0.05, 0.5, 0.98, 1]
    assert quantiles(values, shares) == pytest.approx(np.quantile(values, shares))
