import math

import numpy as np
import polars as pl
import pytest
from saved import IS_AFTER, KEPT, OFFICE, SAVING, between, files, fit_of, saved

from biogp.engine.buildings.savings.applied import Fit
from biogp.engine.buildings.savings.guideline import guideline_14
from biogp.engine.common.problems import InputError
from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import fit, prepare
from buildings import FIRST_YEAR, IS_WORKDAY, NOISE, TIME, below, weather
from timed import table_of

DAYS, HOURS = weather(), weather(every="1h")
IS_OPEN = IS_WORKDAY & TIME.dt.hour().is_between(8, 17)
LOAD = 40 + 60 * IS_OPEN + 2 * below(15) + 8 * NOISE


@pytest.fixture(scope="module")
def office():
    return fit_of(DAYS, OFFICE * KEPT)


@pytest.fixture(scope="module")
def hourly():
    return fit_of(HOURS, LOAD - 20 * (IS_OPEN & IS_AFTER), algorithm="towt")


def half_width(totals):
    return (totals.high - totals.low) / 2


def test_a_steady_building_has_a_narrow_range_and_a_wandering_one_a_wide_one(office):
    steady = saved(office)
    assert half_width(steady) < 0.015 * steady.predicted
    assert half_width(steady) == pytest.approx(math.hypot(steady.margin.noise, steady.margin.drift))
    waves = 1 + 0.04 * (TIME.dt.ordinal_day() / 17).sin()
    wandering = saved(fit_of(DAYS, OFFICE * waves))
    assert half_width(wandering) == pytest.approx(0.115 * wandering.predicted, rel=0.05)
    assert wandering.margin.drift > 2 * wandering.margin.noise


def test_ranges_of_steady_buildings_hold_the_truth_about_nine_times_in_ten():
    years, months = [], []
    for seed in range(30):
        found = saved(fit_of(weather(seed), OFFICE, algorithm="change_point"))
        years.append(found.low < 0 < found.high)
        months += [each.low < 0 < each.high for each in found.months]
    assert np.mean(years) >= 0.8
    assert 0.85 <= np.mean(months) <= 0.99


def test_a_saving_that_fades_shows_in_the_months_and_as_an_event(office):
    use = OFFICE * (1 - SAVING * between("2024-01-01", "2024-08-01"))
    found = saved(office, *files(DAYS, use))
    assert [each.low > 0 for each in found.months[:9]] == [True] * 7 + [False] * 2
    [event] = found.events
    assert abs(np.datetime64(event.date) - np.datetime64("2024-08-01")) <= np.timedelta64(2, "D")
    assert event.change == pytest.approx(SAVING, abs=0.015)
    assert saved(office).events == []


def test_an_adjustment_makes_up_for_a_new_load_and_ends_its_event(office):
    more = files(DAYS, OFFICE * KEPT + 80 * between("2024-07-01", "2025-01-01"))
    assert saved(office, *more).events[0].energy_a_day == pytest.approx(80, abs=10)
    servers = {"start": "2024-07-01", "end": "2025-07-01", "energy": 80 * 365, "reason": "Servers"}
    found = saved(office, *more, adjustments=[servers])
    assert found.avoided == pytest.approx(saved(office).avoided)
    assert (found.adjustments[0].applied, found.events) == (pytest.approx(80 * 184), [])


def test_excluded_periods_count_in_neither_total(office):
    found = saved(office, exclude_periods=[{"start": "2024-03-01", "end": "2024-08-01"}])
    kept = DAYS.filter(IS_AFTER, ~between("2024-03-01", "2024-08-01"))
    assert found.actual == pytest.approx(kept.select((OFFICE * KEPT).sum()).item())
    assert {each.status for each in found.checks} == {"pass"}


def test_cost_and_carbon_come_from_a_number_or_a_column(hourly):
    tariff = HOURS.select("time", tariff=0.1 + 0.2 * IS_OPEN)
    later = *files(HOURS, LOAD - 20 * (IS_OPEN & IS_AFTER)), tariff
    found = saved(hourly, *later, price="tariff", carbon=0.2)
    assert found.cost.avoided == pytest.approx(0.3 * found.avoided, rel=0.02)
    assert (found.carbon.low, found.carbon.high) == pytest.approx(
        (0.2 * found.low, 0.2 * found.high)
    )


def test_a_window_has_the_saving_of_its_own_hours(hourly, office):
    working = {"days": ["mon", "tue", "wed", "thu", "fri"], "hours": list(range(8, 18))}
    found = saved(hourly, windows={"open": working, "nights": {"hours": [2], "months": [1]}})
    assert found.windows["open"].avoided == pytest.approx(20 * 10 * 262, rel=0.02)
    assert (found.windows["nights"].rows, found.windows["nights"].low < 0) == (31, True)
    with pytest.raises(InputError, match="rows of an hour or less"):
        saved(office, windows={"open": working})


def test_the_baselines_peak_is_that_of_a_noisy_load_and_not_of_its_mean(hourly):
    found = saved(hourly)
    without = HOURS.filter(IS_AFTER).group_by(TIME.dt.month()).agg(peak=LOAD.max())["peak"]
    assert np.mean([each.peak.predicted for each in found.months]) == pytest.approx(
        without.mean(), rel=0.02
    )
    assert sum(each.peak.low < 20 < each.peak.high for each in found.months) >= 9
    assert (found.unit, found.peak_unit) == ("kWh", "kW")


def test_weather_in_the_meters_own_file_needs_no_inputs_and_a_price_is_none():
    frame = DAYS.with_columns(wind=(4 + 1.5 * NOISE.reverse()).clip(0))
    frame = frame.with_columns(kwh=OFFICE * KEPT + 6 * pl.col("wind") * below(15))
    frame = frame.with_columns((pl.col("kwh") / 900).alias("Carbon [kg/kWh]"), price=NOISE + 9)
    table, params = table_of(frame.drop("noise")), FitParams(period=FIRST_YEAR)
    columns = {each.column for each in prepare(table, "kwh", params).source.recipe.variables}
    assert columns == {"time", "temp_c", "wind"}
    assert "wind" in saved(Fit.of(fit(table, "kwh", params))).expression


def test_another_meter_in_a_joined_file_must_be_named():
    gas = DAYS.select("time", (3 * OFFICE * KEPT).alias("Gas (kWh)"))
    with pytest.raises(InputError, match="'Gas \\(kWh\\)', which is no weather"):
        saved(fit_of(DAYS, OFFICE * KEPT, gas))


def test_the_guideline_corrects_only_for_strong_autocorrelation_and_never_bills():
    def figure(rho, step=86_400):
        return guideline_14(365, 4, 0.07167, rho, 365, 12, step, 0.07651, 0.9)

    assert figure(0.6358) == pytest.approx(0.2415, abs=5e-5)
    assert figure(0.49) == figure(0) < figure(0.5)
    assert figure(0.8, 31 * 86_400) == figure(0, 31 * 86_400)
