import numpy as np
import pytest

from biogp.engine.formula.custom import define
from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.formula.text import write


@pytest.mark.parametrize("name", ["erf", "pdiv"])
def test_a_functions_scalar_form_gives_what_its_array_form_does(name):
    function = FUNCTIONS[name]
    arguments = [np.linspace(-3, 3, 9), np.linspace(1, -1, 9) + 1e-7][: function.arity]
    found = list(map(function.scalar, *arguments, strict=True))
    np.testing.assert_allclose(found, function.evaluate(*arguments), rtol=1e-14)


def test_a_stored_jobs_own_erf_still_stands_for_its_own_formula():
    defined = define({"erf(x)": "tanh(1.2*x)", "step(x)": "1 + erf(x)"})
    assert write(defined["step"].body) == "1 + tanh(1.2*x)"
