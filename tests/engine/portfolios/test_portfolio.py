from datetime import date

import numpy as np
import polars as pl
import pytest

from biogp.engine import InputError, portfolio
from portfolios import RETROFIT, as_long, simulate


def run(*frames, **told):
    return portfolio(*frames, **{"retrofit": RETROFIT, "algorithm": "towt", **told})


def test_a_comparison_group_takes_out_a_common_shock():
    wide, weather, truth = simulate(6, shock=-0.2, spared=3)
    total = run(wide, weather, comparison=["m3", "m4", "m5"]).total
    assert (total.gross.fraction, total.fraction) == pytest.approx((0.28, 0.1), abs=0.01)
    assert total.common_change == pytest.approx(-0.2, abs=0.01)
    assert total.low < truth < total.high
    assert total.meters == 3


def test_a_shock_that_a_later_baseline_holds_is_not_taken_out_twice():
    wide, weather, _ = simulate(4, cut=0, shock=-0.2)
    dates = {"m0": RETROFIT, "m1": "2023-07-01"}
    found = run(wide, weather, retrofit=dates, comparison=["m2", "m3"])
    assert [each.net.fraction for each in found.meters[:2]] == pytest.approx([0, 0], abs=0.03)


def test_meters_that_wander_together_get_a_wider_total():
    together, apart = (run(*simulate(5, **{kind: 0.1})[:2]).total for kind in ("shared", "own"))
    assert together.correlation > 0.7 > 0.4 > apart.correlation


def test_a_rise_in_use_is_ranked_before_clear_savings():
    wide, weather, _ = simulate(3)
    rise = pl.when(pl.col("date") >= date(2023, 1, 1)).then(1.4).otherwise(1)
    found = run(wide.with_columns(pl.col("m2") * rise), weather, price=0.5)
    assert found.table().row(0, named=True)["attention"] == "Its use rose by more than its range."
    assert found.meters[0].meter == "m2"
    assert found.total.cost.avoided == pytest.approx(found.total.avoided / 2)


def test_meters_in_two_units_are_not_added():
    wide, weather, _ = simulate(3)
    found = run(wide.rename({"m0": "a kWh", "m1": "b kWh", "m2": "c therms"}), weather)
    assert (found.total.unit, found.total.meters) == ("kWh", 2)


def test_each_meters_bills_have_their_own_periods():
    wide, weather, _ = simulate(2)
    long = as_long(wide).with_columns(late=10 * (pl.col("site") == "m1"))
    bill = (pl.int_range(pl.len()).over("site") + pl.col("late")) // 30
    bills = long.group_by("site", bill.alias("bill"), maintain_order=True).agg(
        read_date=pl.max("date") + pl.duration(days=1), kwh=pl.sum("kwh")
    )
    bills = bills.drop("bill")
    told = {"algorithm": "change_point", "accept": ["baseline_length", "baseline_coverage"]}
    found = run(bills, weather, meter_column="site", **told)
    alone = run(bills.filter(site="m1").drop("site"), weather, **told)
    own = next(each for each in found.meters if each.meter == "m1")
    assert own.savings.avoided == pytest.approx(alone.total.avoided)
    assert found.total.fraction == pytest.approx(0.1, abs=0.02)


def test_hours_of_many_meters_are_coarsened_each_by_itself():
    wide, weather, _ = simulate(2)
    halves = pl.concat(
        wide.with_columns(pl.col("date").cast(pl.Datetime) + np.timedelta64(hour, "h").item())
        for hour in (0, 12)
    ).sort("date")
    told = {"interval": "1d", "aggregate": "sum"}
    totals = [
        run(halves, weather, **told),
        run(as_long(halves), weather, meter_column="site", **told),
    ]
    twice = 2 * run(wide, weather).total.avoided
    assert [each.total.avoided for each in totals] == pytest.approx([twice] * 2, rel=1e-3)
    with pytest.raises(InputError, match="`target_kind`"):
        run(halves, weather)


def test_a_meter_that_cannot_be_coarsened_fails_alone():
    wide, weather, _ = simulate(2)
    long = as_long(wide).with_columns(pl.col("date").cast(pl.Datetime))
    noon = long.with_columns(pl.col("date") + pl.duration(hours=12))
    clash = long.head(1).with_columns(kwh=1.0)
    told = {"meter_column": "site", "interval": "1d", "aggregate": "sum"}
    failed, sound = run(pl.concat([long, noon, clash]), weather, **told).meters
    assert failed.meter == "m0"
    assert "share their stamps" in failed.problem.detail
    assert sound.savings.fraction == pytest.approx(0.1, abs=0.01)


def test_the_report_leads_with_what_the_total_leaves_out_and_ends_with_how_files_were_read():
    wide, weather, _ = simulate(2)
    found = run(wide.with_columns(m1=pl.when(pl.col("date").dt.year() < 2023).then("m1")), weather)
    first, _, rest = found.report().partition("<h2>")
    assert "The total leaves out 1 meter" in first and "may use" not in first
    assert "each baseline may use" in rest.partition("How the files were read")[2]
