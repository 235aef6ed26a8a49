import polars as pl
import pytest
from saved import IS_AFTER, NO_FOLDS, OFFICE, as_bills, fit_of

from biogp.engine.buildings.savings.applied import Fit
from biogp.engine.buildings.savings.params import TypicalParams
from biogp.engine.buildings.savings.typical import typical_year
from biogp.engine.common.problems import InputError
from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import fit
from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read import read
from buildings import NOISE, TEMP, TIME, below, weather
from exported import epw, pvgis
from timed import table_of

DAYS = weather()
USE = OFFICE - 10 * below(15) * IS_AFTER  # insulation
COLD = weather(7, "1h").filter(~IS_AFTER).select("time", TEMP - 2)


@pytest.fixture(scope="module")
def models():
    return fit_of(DAYS, USE), fit_of(DAYS, USE, period={"start": "2024-01-01"})


def typical(models, frame):
    return typical_year(*models, table_of(frame), TypicalParams()).savings


def test_the_saving_is_that_of_the_typical_weather_whatever_its_years_and_header(models):
    days = COLD.group_by(TIME.dt.date()).agg(TEMP.mean())
    true = days.select(10 * below(15).sum()).item()
    found = typical(models, COLD)
    assert found.avoided == pytest.approx(true, rel=0.05)
    assert 0.01 < found.uncertainty < 0.1
    assert found.verdict.startswith("In a typical year, the saving would be ")
    mixed = COLD.select(TIME.dt.replace(year=1990 + TIME.dt.month().cast(pl.Int32)), dry_bulb=TEMP)
    moved = typical(models, mixed)
    assert (moved.avoided, moved.start[:10]) == (
        pytest.approx(found.avoided, rel=0.01),
        "2025-01-01",
    )


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (COLD.head(24 * 200), "whole year"),
        (DAYS.drop("noise"), "one typical year"),
        (COLD.with_columns(TEMP * 1.8 + 32), "°F"),
        (COLD.rename({"temp_c": "x"}), "uses 'temp_c'"),
    ],
    ids=["short", "long", "fahrenheit", "no temperature"],
)
def test_weather_that_is_no_typical_year_is_refused(models, frame, cause):
    with pytest.raises(InputError, match=cause):
        typical(models, frame)


def test_the_later_model_must_be_of_a_later_time(models):
    with pytest.raises(InputError, match="after the retrofit"):
        typical(models[::-1], COLD)


def pair_of(table, **params):
    periods = {"end": "2024-01-01"}, {"start": "2024-01-01"}
    every = [FitParams(**NO_FOLDS | params, period=period) for period in periods]
    return [Fit.of(fit(table, "kwh", each)) for each in every]


def from_file(models, raw, **options):
    return typical_year(*models, read(raw, ReadOptions(**options)), TypicalParams())


def rows_of(frame):
    """With months from several years."""
    dated = TIME.dt.replace(year=1990 + TIME.dt.month().cast(pl.Int32))
    return frame.select(dated, TEMP, sun=100, wind=4).rows()


def test_an_epw_serves_a_model_in_fahrenheit_with_wind_in_miles_an_hour():
    days = DAYS.with_columns(wind=4 + weather(3)["noise"].clip(-3, 3))
    use = USE + 40 * pl.col("wind")
    frame = days.select("time", kwh=use, OAT=TEMP * 1.8 + 32, wind_mph=pl.col("wind") / 0.44704)
    found = from_file(
        pair_of(table_of(frame), inputs=["OAT", "wind_mph"]), epw(rows_of(COLD))
    ).savings
    means = COLD.group_by(TIME.dt.date()).agg(TEMP.mean())
    assert found.avoided == pytest.approx(means.select(10 * below(15).sum()).item(), rel=0.05)
    assert all(words in " ".join(found.notes) for words in ("°C to °F", "m/s to mph"))


def test_pvgis_serves_a_model_of_bills():
    bills = as_bills(DAYS, USE)
    models = pair_of(table_of(bills, DAYS.drop("noise")), algorithm="change_point")
    found = from_file(models, pvgis(rows_of(COLD))).savings
    assert found.avoided == pytest.approx(typical(models, COLD).avoided, rel=0.01)


HOURS = weather(0, "1h").select("time", TEMP, kwh=40 + (3 - IS_AFTER) * below(15) + NOISE)


def test_weather_in_utc_is_put_on_the_models_clock_and_fills_both_ends_of_the_year():
    models = pair_of(table_of(HOURS, options=[{"zone": "Etc/GMT+9"}]), algorithm="towt")
    found = from_file(models, pvgis(rows_of(COLD))).ledger.source.table["temp_c"]
    assert found.to_list() == pytest.approx([*COLD["temp_c"][9:], *COLD["temp_c"][:9]])


def test_hourly_models_with_no_zone_ask_for_that_of_weather_in_utc():
    models, raw = pair_of(table_of(HOURS), algorithm="towt"), pvgis(rows_of(COLD))
    with pytest.raises(InputError, match="`zone`"):
        from_file(models, raw)
    found = from_file(models, raw, zone="Asia/Tokyo").ledger.source.table["temp_c"]
    assert found.to_list() == pytest.approx([*COLD["temp_c"][-9:], *COLD["temp_c"][:-9]])
