import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from pydantic import ValidationError
from statsmodels.stats.diagnostic import het_white
from statsmodels.stats.stattools import durbin_watson, jarque_bera

from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import Call, depth, walk
from biogp.engine.inputs.rows import Rows
from biogp.engine.methods import neural
from biogp.engine.methods.network import Training
from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import fit
from biogp.engine.tables.read import read
from biogp.engine.tables.table import Table
from support import fit_frame, in_plain_python, noisy_frame, public_data

SHORT = {"gp": {}, "neural": {"generations": 150}, "neat": {"prey": 40, "generations": 15}}
EVERY_ROW = {"fractions": [1, 0, 0]}


@pytest.mark.parametrize("algorithm", SHORT)
def test_each_method_learns_and_follows_its_seed(algorithm):
    first, again, other = (
        fit_frame(noisy_frame(), algorithm=algorithm, search=SHORT[algorithm], seed=seed)
        for seed in (0, 0, 1)
    )
    assert first.models == again.models != other.models
    assert first.selected.errors.test.r2 > 0.8
    assert (first.selected.expression is None) == (algorithm != "gp")


@pytest.mark.parametrize("algorithm", SHORT)
def test_each_method_reports_progress_and_stops_when_told(algorithm):
    params = FitParams(algorithm=algorithm, max_seconds=600, search={"prey": 20})
    result = fit(Table(noisy_frame()), "y", params, lambda progress: not progress.front)
    assert result.progress.fraction < 0.1
    assert result.selected.errors.train.rows == 180


def test_gp_keeps_to_the_papers_functions_and_depth():
    result = fit_frame(noisy_frame(), algorithm="gp")
    formula = parse(result.selected.expression)
    used = {node.function for node in walk(formula) if isinstance(node, Call)}
    assert not used & {"log", "sqrt", "div", "max"}
    assert depth(formula) <= 12  # simplifying may deepen a tree of 7 levels
    assert result.history[-1].best_error == pytest.approx(
        result.selected.errors.train.rmse, rel=1e-4
    )


def test_backpropagation_gives_the_slope_of_the_loss():
    frame = noisy_frame(40)
    rows = Rows(
        {name: frame[name].to_numpy() for name in "abc"},
        frame["y"].to_numpy(),
        frame["a"].to_numpy(),
        np.arange(40),
    )
    training, random = Training(rows, rows), np.random.default_rng(0)
    shapes = [(4, 91), (92, 84), (85, 68), (69, 1)]
    weights, direction = ([random.normal(0, 0.15, shape) for shape in shapes] for _ in range(2))
    loss, slopes = neural.gradients(weights, training)
    nudged = neural.gradients(
        [w + 1e-7 * d for w, d in zip(weights, direction, strict=True)], training
    )[0]
    expected = sum(np.sum(slope * d) for slope, d in zip(slopes, direction, strict=True))
    assert (nudged - loss) / 1e-7 == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("weights", [None, "w"])
def test_linear_matches_statsmodels_and_names_what_it_drops(weights):
    frame = noisy_frame().with_columns(
        twice=2 * pl.col("a") - pl.col("b"), w=pl.col("c") if weights else 1.0
    )
    result = fit_frame(frame, algorithm="linear", weights=weights, split=EVERY_ROW)
    design = sm.add_constant(frame.select("a", "b", "c").to_numpy())
    expected, found = (
        sm.WLS(frame["y"].to_numpy(), design, frame["w"].to_numpy()).fit(),
        result.diagnostics,
    )
    assert "linearly on earlier inputs: 'twice'." in result.notes[-1]
    np.testing.assert_allclose(
        in_plain_python(result.selected.expression, frame.to_dicts()), expected.fittedvalues
    )
    np.testing.assert_allclose([each.estimate for each in found.coefficients], expected.params)
    np.testing.assert_allclose([each.standard_error for each in found.coefficients], expected.bse)
    assert {name: test.statistic for name, test in found.tests.items()} == pytest.approx(
        {
            "wald": expected.fvalue,
            "jarque_bera": jarque_bera(expected.wresid)[0],
            "durbin_watson": durbin_watson(expected.wresid),
            "white": het_white(expected.wresid, design)[0],
        }
    )
    p_values = [each.p_value for each in found.coefficients]
    assert p_values == pytest.approx(expected.pvalues, rel=1e-6, abs=0)
    chances = {name: test.p_value for name, test in found.tests.items()}
    assert chances.pop("durbin_watson") is None
    assert chances == pytest.approx(
        {
            "wald": expected.f_pvalue,
            "jarque_bera": jarque_bera(expected.wresid)[1],
            "white": het_white(expected.wresid, design)[1],
        },
        rel=1e-6,
        abs=0,
    )


def test_linear_gives_the_measured_error_on_proben1():
    frame = read(public_data("proben1/building1.csv").read_bytes()).frame
    split = {"method": "ordered", "fractions": [0.5, 0.25, 0.25]}
    result = fit_frame(frame, "cw", algorithm="linear", exclude=["ep", "hw"], split=split)
    assert 100 * result.selected.errors.test.mae == pytest.approx(3.72, abs=0.005)


@pytest.mark.parametrize("settings", [{}, {"preset": "paper"}, {"algorithm": "gp"}])
def test_a_custom_function_is_searched_and_written_out(settings):
    frame = noisy_frame().with_columns(y=pl.max_horizontal(pl.col("b") - pl.col("a"), 0) ** 2)
    custom = {"load(t, base)": "hdd(t, base)**2", "hdd(t, base)": "max(base - t, 0)"}
    result = fit_frame(frame, functions=["add"], custom_functions=custom, **settings)
    assert "max(" in result.selected.expression
    np.testing.assert_allclose(
        in_plain_python(result.selected.expression, frame.to_dicts()), frame["y"], atol=1e-8
    )


@pytest.mark.parametrize(
    ("custom", "cause"),
    [
        ({"f(x)": "f(x) + 1"}, "recursive"),
        ({"f(x)": "g(x)", "g(x)": "f(x)"}, "recursive"),
        ({"f(x)": "x + y"}, "no parameter of f named 'y'"),
        ({"f(x)": "open(x)"}, "no function 'open'"),
        ({"f(x)": "x.real"}, "not arithmetic"),
        ({"f(x, x)": "x"}, "not a signature"),
        ({"log(x)": "x"}, "built-in"),
        ({"f(x)": "x*x*x", "g(x)": "f(f(f(f(f(x)))))"}, "at most 64 nodes"),
        ({"f(x)": "-" * 990 + "x"}, "not a formula"),
    ],
)
def test_a_bad_custom_function_is_refused(custom, cause):
    with pytest.raises(ValidationError, match=cause):
        FitParams(custom_functions=custom)
