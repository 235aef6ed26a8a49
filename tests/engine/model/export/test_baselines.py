"""A building's baseline, with all its kinds of input, in each export."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from biogp.engine import Predictor
from biogp.engine.model.export import FORMATS, workbook
from biogp.engine.model.export.excel import Excel
from buildings import IS_WORKDAY, NOISE, TEMP, TIME, below, fitted, lagging, weather
from exports import recalculated
from support import needs_servers

HOLIDAYS = [date(2023, month, 14) for month in range(2, 13)] + [date(2024, 3, 14)]
FRAME = weather(every="3h")


@pytest.fixture(scope="module")
def result():
    is_shut = TIME.dt.date().is_in(HOLIDAYS) | (TIME.dt.ordinal_day() > 357)
    is_open = IS_WORKDAY & TIME.dt.hour().is_between(9, 17) & ~is_shut
    use = (20 + 60 * is_open + 3 * below(15, lagging(24))) * (1 + 0.3 * (TIME.dt.month() < 6))
    frame = FRAME.with_columns(use=use + NOISE)
    gaps = frame.drop("use").with_columns(
        pl.when(~pl.int_range(pl.len()).is_between(99, 120)).then(TEMP)
    )
    result = fitted(gaps, frame["use"], holidays=HOLIDAYS, join={"zone": "Europe/Paris"})
    kinds = {(each.kind, each.part) for each in result.selected.variables}
    assert kinds >= {("smoothed", None), ("dates", None), ("time", "before"), ("time", "schedule")}
    return result


def test_a_smoothed_temperature_follows_its_equation_and_starts_at_its_own(result):
    model = Predictor(expression="temp_c_24h", recipe=result.recipe, misses=[])
    winter = FRAME[:400]
    expected = winter.select(lagging(24)).to_series()
    np.testing.assert_allclose(model.predict(winter.reverse())["prediction"].reverse(), expected)
    assert model.predict(winter[7:8])["prediction"].to_list() == [winter["temp_c"][7]]


def test_rows_that_share_a_stamp_each_follow_their_own_temperature(result):
    model = Predictor(expression="temp_c_24h", recipe=result.recipe, misses=[])
    rows = {"time": ["2024-03-07 09:00"] * 3 + ["2024-03-08 09:00"] * 3, "temp_c": [0, 10, 20] * 2}
    assert model.predict(rows)["prediction"].to_list() == [0, 10, 20, 0, 5, 10]


def test_the_json_model_needs_only_times_and_weather(result, tmp_path):
    (tmp_path / "model.json").write_text(FORMATS["json"].write(result.predictor()))
    table = result.source.table
    table.frame.select("time", "temp_c").write_csv(tmp_path / "new.csv")
    found = Predictor.load(tmp_path / "model.json").predict(tmp_path / "new.csv")
    assert found.equals(result.predictor().answer(result.source, 0.9))


def test_other_exports_take_smoothed_inputs_and_holidays_as_columns(result, run_export):
    model = result.predictor()
    expected, values = result.source.apply(model.formula)
    given = {each.header: values[each.header] for each in Excel(model).inputs if each.definition}
    assert set(given) >= {"temp_c_24h", "holiday"}
    frame = result.source.table.frame.with_columns(**given)
    step = next(each.since for each in model.recipe.variables if each.part == "before")
    near = (frame["time"].dt.date() - step).dt.total_days().abs() <= 1
    rows = np.flatnonzero(near.to_numpy() | (np.arange(len(frame)) % 211 == 0))
    np.testing.assert_allclose(run_export([(model, frame[rows])])[0], expected[rows], rtol=1e-9)


@needs_servers
def test_the_workbook_computes_them_from_times_and_weather(result, tmp_path):
    model = result.predictor()
    sheets = recalculated(workbook.write(model, result.source, result.parts), tmp_path)
    header, *rows = sheets["Data"]
    assert set(header[:2]) == {"time", "temp_c"}
    used = [row[-1] for row in rows if row[header.index("part")]]
    expected = result.source.apply(model.formula)[0][result.parts >= 0]
    np.testing.assert_allclose(used, expected, rtol=1e-9)
