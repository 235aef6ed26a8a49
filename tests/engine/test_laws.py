"""Laws under the noise, the ranges and the slips of real measurements."""

import re

import numpy as np
import polars as pl
import pytest

from biogp.engine.common.problems import InputError
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import names, size
from support import fit_frame

QUICK = {"max_evaluations": 200_000}


def measured(law, rows, noise, is_relative=False, seed=0, **ranges):
    """An input whose range spans decades is log-uniform."""
    random, inputs = np.random.default_rng(seed), {}
    for name, (low, high) in ranges.items():
        is_wide = low > 0 and high > 100 * low
        values = random.uniform(*(np.log([low, high]) if is_wide else (low, high)), rows)
        inputs[name] = np.exp(values) if is_wide else values
    clean, errors = evaluate(parse(law), inputs, rows), random.normal(0, noise, rows)
    return pl.DataFrame(inputs | {"y": clean * np.exp(errors) if is_relative else clean + errors})


def _shape(result):
    return re.sub(r"[\d.]+(e-?\d+)?", "", result.selected.expression)


def miss(result, law, is_relative=False, **ranges):
    new = measured(law, 500, 0, seed=1, **ranges)
    errors = result.predictor().predict(new.drop("y"))["prediction"] - new["y"]
    return ((errors / new["y"] if is_relative else errors) ** 2).mean() ** 0.5


@pytest.mark.parametrize(
    ("law", "noise", "loss", "ranges"),
    [
        ("3e-9*p*q**2/r", 0.08, "relative", {"p": (1e3, 1e12), "q": (1e-3, 1), "r": (1e-2, 1e4)}),
        ("5*exp(-0.2*t)*sin(2.4*t)", 0.1, "squared", {"t": (0, 14)}),
        ("7*c/(3.3 + c)", 0.05, "squared", {"c": (0, 30), "idle": (0, 1)}),
        ("40 + 6*max(x - 12.4, 0)", 2, "squared", {"x": (0, 25)}),
    ],
)
def test_a_noisy_law_is_found_short_and_under_its_own_loss(law, noise, loss, ranges):
    is_relative = loss == "relative"
    result = fit_frame(measured(law, 150, noise, is_relative, **ranges), **QUICK)
    assert (result.loss, names(parse(result.selected.expression))) == (loss, names(parse(law)))
    assert result.selected.size <= size(parse(law)) + 2
    assert miss(result, law, is_relative, **ranges) < 0.5 * noise


def test_other_units_change_only_the_constants_and_intervals_follow_the_size():
    law, ranges = "4e9*exp(-9000/T)", {"T": (280, 600)}
    frame = measured(law, 200, 0.05, True, **ranges)
    first = fit_frame(frame, **QUICK)
    second = fit_frame(frame.with_columns(pl.col("y") * 1e-30, pl.col("T") * 1e4), **QUICK)
    assert _shape(first) == _shape(second) == "*exp(-/T)"
    new = measured(law, 1000, 0.05, True, seed=1, **ranges)
    answer = first.predictor().predict(new.drop("y"))
    is_held = new["y"].is_between(answer["low"], answer["high"])
    assert all(
        0.8 < is_held.filter(half).mean() < 0.98 for half in (new["T"] < 350, new["T"] > 530)
    )


def test_a_plain_ratio_may_have_its_pole_where_no_row_is():
    frame = measured("a/b", 200, 0.02, True, a=(-5, 5), b=(0.3, 4))
    signs = np.random.default_rng(2).choice([-1, 1], 200)
    assert (
        fit_frame(frame.with_columns(pl.col("b", "y") * signs), **QUICK).selected.expression
        == "a/b"
    )


@pytest.mark.parametrize("formula", [None, "c + k*x"])
@pytest.mark.parametrize("column", ["x", "y"])
def test_slipped_decimal_points_are_named_and_have_no_say(column, formula):
    frame = measured("2.4 + 3.2*x", 120, 0.3, x=(1, 10))
    frame[[5, 50, 77], column] = frame[column][[5, 50, 77]] * 10
    split = {"fractions": [1, 0, 0]} if formula else {"fractions": [0.7, 0.3, 0]}
    result = fit_frame(frame, formula=formula, split=split, max_evaluations=60_000)
    assert (result.loss, any("6, 51 and 78" in note for note in result.notes)) == ("robust", True)
    assert miss(result, "2.4 + 3.2*x", x=(1, 10)) < 0.12


def test_a_named_loss_is_kept():
    frame = measured("2.4 + 3.2*x", 120, 0.3, x=(1, 10))
    frame[5, "y"] = 400
    for loss in ("squared", "relative"):
        assert fit_frame(frame, loss=loss, max_evaluations=30_000).loss == loss
    frame[5, "y"] = 0
    with pytest.raises(InputError, match="is 0 on 1 row"):
        fit_frame(frame, loss="relative", max_evaluations=100)


def test_a_value_that_many_rows_share_gets_no_spike():
    frame = measured("2*x + z**2", 600, 0.3, x=(0, 10), z=(0, 3))
    is_shared = pl.int_range(pl.len()) % 8 == 0
    x = pl.when(is_shared).then(5.55).otherwise("x")
    frame = frame.with_columns(y=pl.col("y") + 2 * (x - pl.col("x")) - 3 * is_shared, x=x)
    formula = parse(fit_frame(frame, **QUICK).selected.expression)
    before, own, after = evaluate(formula, {"x": np.array([5.53, 5.55, 5.57]), "z": np.ones(3)}, 3)
    assert min(before, after) - own < 0.25  # the rows there are 3 lower


def test_a_guess_is_found_where_the_budget_would_not_reach_it():
    law = "sin(3.7*a*b)*exp(-c/a) + 0.4*sqrt(b + c)"
    frame = measured(law, 300, 0.01, a=(1, 3), b=(1, 3), c=(0, 2))
    alone, helped = (fit_frame(frame, max_evaluations=300, guesses=each) for each in ([], [law]))
    assert helped.selected.errors.test.rmse < 0.02 < alone.selected.errors.test.rmse


def test_a_noisy_line_is_a_line():
    for seed in range(4):
        result = fit_frame(measured("5 + 2*x", 30, 1, seed=seed, x=(1, 10)))
        assert (result.loss, _shape(result) in (" + *x", "*x + ")) == ("squared", True)


def test_a_rare_kind_of_row_is_not_odd():
    frame = measured("2 + x", 300, 0.5, x=(0, 10)).with_columns(rare=pl.int_range(300) % 100 == 0)
    frame = frame.with_columns(pl.col("y") + 30 * pl.col("rare"), pl.col("rare").cast(pl.Float64))
    result = fit_frame(frame, split={"fractions": [1, 0, 0]})
    assert (result.loss, result.selected.errors.train.rmse < 0.6) == ("squared", True)


def test_a_formula_for_a_narrow_peak_keeps_the_rows_of_that_peak():
    x = np.linspace(0, 100, 200)
    y = 1 + 8 * np.exp(-(((x - 40.2) / 0.5) ** 2)) + np.random.default_rng(0).normal(0, 0.1, 200)
    own = {"formula": "a + b*exp(-((x - m)/s)**2)", "constants": {"m": 40, "s": 0.5}}
    found = fit_frame({"x": x, "y": y}, split={"fractions": [1, 0, 0]}, **own).selected.constants
    assert [each.value for each in found] == pytest.approx([1, 8, 40.2, 0.5], rel=0.05)


def test_a_law_may_rise_by_forty_decades():
    assert _shape(fit_frame(measured("1e-30*exp(23*x)", 60, 0.03, True, x=(1, 5)))) == "*exp(*x)"


@pytest.mark.parametrize("limits", [{}, {"max_seconds": 1}], ids=["by default", "in a hurry"])
def test_a_wave_is_found_among_many_inputs(limits):
    ranges = dict.fromkeys("abcdefg", (0, 10))
    result = fit_frame(measured("2*sin(5*a) + b", 800, 0.3, **ranges), **limits)
    assert miss(result, "2*sin(5*a) + b", **ranges) < 0.1


@pytest.mark.filterwarnings("error")
def test_a_target_that_is_constant_without_its_odd_rows_is_not_searched():
    x = np.random.default_rng(0).normal(size=200)
    result = fit_frame(pl.DataFrame({"x": x, "y": [1.0] * 198 + [2.0] * 2}))
    assert float(result.selected.expression) == 1


def test_a_damped_wave_about_a_level_is_not_taken_for_two_waves_that_cancel():
    law = "3 + 2*exp(-0.3*t)*sin(7*t + 1)"
    result = fit_frame(measured(law, 300, 0.03, t=(1, 5)), max_evaluations=60_000)
    assert len(re.findall("sin|cos", result.selected.expression)) == 1
    assert miss(result, law, t=(0, 8)) < 0.03


def test_a_line_does_not_bend_for_a_slipped_decimal_point_at_its_end():
    frame = measured("2 + 3*x", 200, 0.25, x=(0, 10)).sort("x")
    slips = np.isin(np.arange(200), [0, 40, 90, 150, 170])
    frame = frame.with_columns(pl.col("y") * np.where(slips, 10, 1))
    result = fit_frame(frame, max_evaluations=60_000)
    assert result.selected.size == 5
    assert miss(result, "2 + 3*x", x=(0, 10)) < 0.1
