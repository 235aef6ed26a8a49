import numpy as np
import pytest

from biogp.engine.formula.text import parse
from biogp.engine.front.soundness import Inspector
from biogp.engine.front.sweep import has_peak
from biogp.engine.inputs.rows import Rows

RANDOM = np.random.default_rng(0)
X = np.r_[np.full(40, 185.7), RANDOM.uniform(120, 250, 360).round(1)]
COLD = RANDOM.uniform(10, 50, 400)
INPUTS = {
    "x": X,
    "cold": COLD,
    "hot": COLD + RANDOM.uniform(5, 30, 400),
    "k": RANDOM.choice([1.0, 4, 9], 400),
}
ROWS = Rows(INPUTS, RANDOM.normal(0, 1, 400), np.ones(400), np.arange(400))


@pytest.mark.parametrize(
    ("text", "is_sound"),
    [
        ("max(x - 185.7, 0)", True),
        ("x/(hot - cold)", True),
        ("exp(-(x - 180)**2/90)", True),
        ("min(8.7e-8, abs(185.7 - x))", False),
        ("x/max(0, hot - cold)", False),
        ("1/(k - 6.3)", False),
        ("sqrt(hot - cold)", False),
    ],
)
def test_spikes_and_fitted_poles_are_unsound(text, is_sound):
    assert Inspector(ROWS, ROWS).is_sound(parse(text)) == is_sound


def test_a_sweep_finds_a_peak_between_the_rows():
    assert has_peak(parse("cold/40 + min(20*abs(k - 6.3), 1)"), ROWS)
    assert not has_peak(parse("cold/40 + abs(k - 6.3)"), ROWS)


@pytest.mark.parametrize("text", ["1/(x - 3.001)**2", "1/abs(x - 3.001)", "1/(x*(x - 3.001)**4)"])
def test_a_pole_is_seen_though_its_divisor_keeps_one_sign(text):
    levels = np.tile([1.0, 2, 3, 5, 8], 8)
    rows = Rows({"x": levels}, levels, np.ones(40), np.arange(40))
    assert not Inspector(rows, rows).is_sound(parse(text), is_relative=True)


def test_a_step_beside_a_slope_is_no_peak_on_an_even_input_that_starts_near_0():
    x = np.linspace(0.001, 1, 900)
    rows = Rows({"x": x}, np.sin(40 * x), np.ones(900), np.arange(900))
    assert not has_peak(parse("tanh(900*(x - 0.8)) - 6*x"), rows)
