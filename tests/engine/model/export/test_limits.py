"""Exports at the edges of what a database or a spreadsheet takes."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from biogp.engine import Predictor
from biogp.engine.common.problems import InputError
from biogp.engine.model.export import FORMATS, workbook
from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import prepare
from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read import read
from exports import DATABASES, recalculated
from support import needs_servers

ROWS = 360  # enough for `hour` and `weekday`
in_databases = pytest.mark.parametrize("run_export", DATABASES, indirect=True)


def task_of(inputs=("a", "b"), zone=None):
    random = np.random.default_rng(0)
    columns = {name: random.uniform(1, 2, ROWS) for name in [*inputs, "y"]}
    times = [datetime(2024, 2, 5) + timedelta(hours=row) for row in range(ROWS)]
    content = pl.DataFrame({"time": times, **columns}).write_csv().encode()
    return prepare(read(content, ReadOptions(zone=zone)), "y", FitParams())


TASK = task_of()


def model_of(expression, task=TASK):
    return Predictor.of(expression, task.source, task.parts)


@in_databases
def test_text_that_is_no_number_gives_no_prediction(run_export):
    others = ["", " ", "n/a", "-", "E5", "12,5", "1.234.567", "2024-01-01", "NaN", "inf", None]
    frame = pl.DataFrame({"a": ["2", " -1.5 ", ".5", "1E+2", *others]})
    (found,) = run_export([(model_of("a + 1"), frame)])
    np.testing.assert_equal(found, [3, -0.5, 1.5, 101] + [np.nan] * len(others))


@in_databases
def test_a_value_that_leaves_float64_costs_only_its_own_row(run_export):
    a, b = [2, 1e-200, 1e200, 1e308, np.inf, 0], [4, 1e-200, 1e200, 1e308, 1, 0]
    frame, none = pl.DataFrame({"a": a, "b": b}, strict=False), np.nan
    expected = {
        "1 + a*b": [9, 1, none, none, none, 1],
        "a + b": [6, 2e-200, 2e200, none, none, 0],
        "1 + 1e-200*a": [1, 1, 2, none, none, 1],
        "1 + 1e-200/a": [1, 2, 1, none, none, none],
        "pdiv(1e-200, a) + 1": [1, 2, 1, none, none, 2],
        "1 + exp(-200*a)*exp(-100*b)": [1, 2, 1, none, none, 2],
        "log(a - 3) + sqrt(-b)": [none] * 6,
        "0*sin(a) + a**3": [8, 0, none, none, none, 0],
    }
    found = run_export([(model_of(each), frame) for each in expected])
    np.testing.assert_allclose(found, list(expected.values()))


@in_databases
def test_a_deep_product_stays_a_small_query(run_export):
    expression, value = "a", 0.5
    for _ in range(30):
        expression, value = f"a*(1 + {expression})", 0.5 * (1 + value)
    (found,) = run_export([(model_of(expression), pl.DataFrame({"a": [0.5, 0.0]}))])
    np.testing.assert_allclose(found, [value, 0])


@in_databases
def test_an_instant_is_read_on_the_clocks_of_the_models_zone(run_export):
    model = model_of("hour + 100*weekday", task_of(zone="America/Chicago"))
    instants = pl.Series("time", [datetime(2024, 1, 2, 3), datetime(2040, 7, 2, 12, 30)])
    texts = ["2024-01-02T03:00Z", "2024-07-01T14:30:00.5+05:30", "2024-07-01 09:15", "", "soon"]
    frames = instants.dt.replace_time_zone("UTC").to_frame(), pl.DataFrame({"time": texts})
    of_instants, of_texts = run_export([(model, frame) for frame in frames])
    np.testing.assert_equal(of_instants, [21, 7.5])
    np.testing.assert_equal(of_texts, [21, 4, 9.25, np.nan, np.nan])


@pytest.mark.parametrize("run_export", DATABASES[1:], indirect=True)
def test_a_model_with_no_zone_does_not_take_the_sessions(run_export, monkeypatch):
    monkeypatch.setenv("PGTZ", "Asia/Tokyo")
    instants = pl.Series("time", [datetime(2024, 1, 2, 3)]).dt.replace_time_zone("UTC")
    assert np.isnan(run_export([(model_of("hour"), instants.to_frame())])).all()


def nested(levels):
    return model_of("sin(" * levels + "a" + ")" * levels)


def test_excel_is_given_no_more_than_64_levels():
    assert FORMATS["excel"].write(nested(63)).count("SIN(") == 63
    with pytest.raises(InputError, match="64 levels"):
        FORMATS["excel"].write(nested(64))
    with pytest.raises(InputError, match="64 levels"):
        workbook.write(nested(64), TASK.source, TASK.parts)


@needs_servers
def test_a_workbook_checks_more_inputs_than_one_function_takes(tmp_path):
    inputs = [f"x{index}" for index in range(260)]
    task = task_of(inputs)
    content = workbook.write(model_of(" + ".join(inputs), task), task.source, task.parts)
    _, first, *_ = recalculated(content, tmp_path)["Data"]
    assert first[-1] == pytest.approx(sum(first[: len(inputs)]))


def test_a_workbooks_formula_is_measured_with_its_longest_row_number():
    inputs = [f"x{index}" for index in range(380)]  # they fit in row 2, and not in row 100
    task = task_of(inputs)
    model = model_of(" + ".join(inputs), task)
    with pytest.raises(InputError, match="8,192 characters"):
        workbook.write(model, task.source, task.parts)
