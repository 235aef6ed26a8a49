"""The savings workbook, worked out by LibreOffice from the weather on."""

import io
import re
import zipfile
from datetime import date
from typing import get_args

import numpy as np
import polars as pl
import pytest

from biogp.engine.buildings.savings.applied import Fit
from biogp.engine.buildings.savings.params import CheckName, SavingsParams
from biogp.engine.buildings.savings.reckon import savings
from biogp.engine.buildings.savings.typical import typical_year
from biogp.engine.buildings.savings.workbook import book
from biogp.engine.buildings.savings.workbook.rows import rows_of
from biogp.engine.model import replay
from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import fit
from buildings import FIRST_YEAR, IS_WORKDAY, NOISE, TEMP, TIME, below, fitted, lagging, weather
from exports import all_recalculated, sheets_of
from support import needs_servers
from timed import table_of

pytestmark = needs_servers
ANYHOW = {"accept": get_args(CheckName)}
HOLIDAYS = [date(year, month, 14) for year in (2023, 2024) for month in range(1, 13)]
RETROFIT = 1 - 0.1 * (TIME.dt.year() == 2024)
FORMULA_LIKE = '=HYPERLINK("x")'
XML_LIKE = "<r><t>a</t></r>"
DAYS = weather()
IS_OPEN = IS_WORKDAY & ~TIME.dt.date().is_in(HOLIDAYS)
USE = DAYS.select((200 + 90 * IS_OPEN + 9 * below(15, lagging(48))) * RETROFIT + NOISE).to_series()
CASES = "daily", "given outright", "hourly power", "bills", "counter", "typical year"


def model_of(target, *frames, algorithm="change_point", period=FIRST_YEAR, **join):
    params = FitParams(algorithm=algorithm, period=period)
    return Fit.of(fit(table_of(*frames, **join), target, params))


def metered(model, *frames, **params):
    files = [("file", frame.write_csv().encode()) for frame in frames]
    source = replay.from_files(model.source.recipe, files) if files else model.source
    return savings(model, source, SavingsParams(**params, **ANYHOW))


def eventful(model):
    """With an outage, a gap in the weather, an excluded week, an adjustment and a tariff."""
    day = TIME.dt.ordinal_day() + 1000 * (TIME.dt.year() == 2023)
    meter = DAYS.select("time", kwh=pl.when(day.is_between(40, 50)).then(0).otherwise(USE))
    gaps = pl.when(~day.is_between(100, 109)).then(TEMP)
    adjustment = {"start": "2024-06-01", "end": "2024-08-01", "energy": 610, "reason": FORMULA_LIKE}
    return metered(
        model,
        meter.with_columns(tariff=0.2 + 0.1 * IS_WORKDAY),
        DAYS.select("time", gaps),
        exclude_periods=[{"start": "2024-07-01", "end": "2024-07-08"}],
        adjustments=[adjustment, adjustment | {"energy": 0, "reason": XML_LIKE}],
        price="tariff",
        carbon=0.4,
    )


def hourly_power():
    hours = weather(every="1h").filter(TIME.is_between(date(2023, 10, 1), date(2024, 2, 3)))
    load = (20 + 30 * (IS_WORKDAY & TIME.dt.hour().is_between(9, 17)) + below(15)) * RETROFIT
    halves = pl.concat([hours, hours.with_columns(TIME.dt.offset_by("30m"))]).sort("time")
    meter = halves.select("time", (load + NOISE).alias("Load (kW)"))
    model = model_of("Load (kW)", meter, hours.drop("noise"), algorithm="towt")
    period = {"start": "2024-01-29", "end": "2024-02-03"}
    return metered(model, period=period, windows={FORMULA_LIKE: {"hours": [16, 17]}})


def bills():
    days = DAYS.with_columns(kwh=USE)
    cycles = days.group_by(pl.int_range(pl.len()).floordiv(29).alias("cycle"), maintain_order=True)
    meter = cycles.agg(pl.sum("kwh"), start=TIME.min(), end=TIME.max()).head(-1)
    return metered(model_of("kwh", meter.select("start", "end", "kwh"), DAYS.drop("noise")))


@pytest.fixture(scope="module")
def cases():
    before = Fit.of(fitted(DAYS, USE, holidays=HOLIDAYS, max_evaluations=30_000))
    kinds = {
        each.kind
        for each in before.predictor.recipe.variables
        if each.name in before.predictor.expression
    }
    assert kinds >= {"smoothed", "dates"}
    meter, outside = DAYS.select("time", kwh=USE), DAYS.drop("noise")
    after = model_of("kwh", meter, outside, algorithm="towt", period={"start": "2024-01-01"})
    counter = model_of("kwh", meter.with_columns(pl.col("kwh").cum_sum()), outside)
    assert counter.source.recipe.clock.differenced
    typical = table_of(weather(seed=1).head(365).drop("noise"))
    found = [
        eventful(before),
        metered(before, meter.with_columns(holiday=0), outside, period={"end": "2024-03-01"}),
        hourly_power(),
        bills(),
        metered(counter, period={"end": "2024-03-01"}),
        typical_year(before, after, typical, SavingsParams(price=0.25, **ANYHOW)),
    ]
    return dict(zip(CASES, found, strict=True))


def workbook(found, rows=None):
    models = [found.baseline.predictor, *([found.after[0].predictor] if found.after else [])]
    rows = rows_of(found) if rows is None else rows
    return book.write(found.savings, found.params, {}, models, rows)


def warmer(found, role, column="input temp_c"):
    """Only the weather changes. All that was made from it keeps its stored value."""
    return workbook(
        found, rows_of(found).with_columns(pl.col(role).struct.with_fields(pl.field(column) + 3))
    )


@pytest.fixture(scope="module")
def contents(cases):
    return {name: workbook(found) for name, found in cases.items()} | {
        "warmer days": warmer(cases["daily"], "baseline"),
        "warmer bills": warmer(cases["bills"], "baseline", "daily temp_c"),
        "warmer after": warmer(cases["typical year"], "after"),
    }


@pytest.fixture(scope="module")
def books(contents, tmp_path_factory):
    found = all_recalculated(list(contents.values()), tmp_path_factory.mktemp("books"))
    return dict(zip(contents, found, strict=True))


def summary(sheets):
    return {row[0]: row[1] for row in sheets["Summary"]}


@pytest.mark.parametrize("name", CASES)
def test_the_totals_and_the_months_come_to_the_answers(cases, books, name):
    found, lines = cases[name].savings, summary(books[name])
    labels = "Predicted", "Actual", "Avoided", "Fraction of predicted", "Rows that count"
    expected = found.predicted, found.actual, found.avoided, found.fraction, found.rows
    assert [lines[label] for label in labels] == pytest.approx(expected, rel=1e-9)
    assert (lines["90% range, low"], lines["90% range, high"]) == pytest.approx(
        (found.low, found.high)
    )
    assert next(iter(books[name])) == "Summary"
    months = [[row[2], row[3], row[-2], row[-1]] for row in books[name]["Months"][1:]]
    expected = [[each.predicted, each.actual, each.low, each.high] for each in found.months]
    np.testing.assert_allclose(months, expected, rtol=1e-8)


def test_a_viewer_that_does_not_calculate_shows_the_same_rows(contents, books):
    stored, worked_out = (each["Rows"] for each in (sheets_of(contents["daily"]), books["daily"]))
    for own, theirs in zip(stored[1:], worked_out[1:], strict=True):
        assert own[4:] == pytest.approx(theirs[4:], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "case", "line"),
    [
        ("warmer days", "daily", "Predicted"),
        ("warmer bills", "bills", "Predicted"),
        ("warmer after", "typical year", "Actual"),
    ],
)
def test_warmer_weather_in_the_sheet_lowers_the_total(books, name, case, line):
    assert 0.8 < summary(books[name])[line] / summary(books[case])[line] < 0.98


def test_rows_left_out_are_there_with_their_reasons(books):
    header, *rows = books["daily"]["Rows"]
    reasons = {row[0]: row[2] for row in rows if not row[header.index("counts")]}
    assert len(rows) == 366
    assert [reasons[date(2024, *day)] for day in [(2, 10), (4, 12), (7, 1)]] == [
        "an outage",
        "a missing input, such as the weather",
        "excluded",
    ]
    assert ["excluded", "2024-07-01", "2024-07-08", 7] in [
        row[:4] for row in books["daily"]["Summary"]
    ]


def test_cost_and_carbon_are_live(cases, books):
    found, lines = cases["daily"].savings, summary(books["daily"])
    assert lines["Cost, avoided"] == pytest.approx(found.cost.avoided)
    assert lines["Carbon, avoided"] == pytest.approx(0.4 * found.avoided)
    assert 0.2 < found.cost.avoided / found.avoided < 0.3


def test_an_accepted_failure_stands_at_the_top(books):
    assert books["hourly power"]["Summary"][1][0] == "Failed, and accepted: baseline_length"


def test_a_users_text_stays_text(contents, books):
    assert ["2024-06-01 up to 2024-08-01", 610, pytest.approx(540), FORMULA_LIKE] in [
        row[:4] for row in books["daily"]["Summary"]
    ]
    assert XML_LIKE in [str(row[3]).strip() for row in books["daily"]["Summary"]]
    for name in ("daily", "hourly power"):
        with zipfile.ZipFile(io.BytesIO(contents[name])) as parts:
            sheet = parts.read("xl/worksheets/sheet1.xml")
            assert b"HYPERLINK" in parts.read("xl/sharedStrings.xml")
        assert not re.search(rb"<f>[^<]*HYPERLINK", sheet)
