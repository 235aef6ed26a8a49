"""The fits that a release is pinned with. Each is made from the simulated examples."""

from dataclasses import dataclass, field

import polars as pl

from support import ROOT

BUILDING, METER, WEATHER = (
    pl.read_csv(ROOT / f"examples/simulated_{name}.csv", try_parse_dates=True)
    for name in ("building", "meter", "weather")
)
FIRST_YEAR = {"period": {"end": "2024-01-01"}}


@dataclass
class Case:
    files: list[bytes]
    params: dict = field(default_factory=dict)
    has_savings: bool = False


def csv(frame, **options):
    return frame.write_csv(**options).encode()


def bills():
    months = METER.group_by_dynamic("date", every="1mo").agg(pl.sum("kwh").round(1))
    last_day = pl.col("date").dt.month_end()
    return months.select(start="date", end=last_day, kwh="kwh")


def european():
    """Tabs, decimal commas, and a column of Yes, No and Partly."""
    is_open = pl.when(pl.col("day") == "weekend").then(pl.lit("No")).otherwise(pl.lit("Yes"))
    is_open = pl.when(pl.int_range(pl.len()) % 9 == 0).then(pl.lit("Partly")).otherwise(is_open)
    frame = BUILDING.head(90).select(output=pl.col("kwh") * 3, open=is_open)
    frame = frame.with_columns(kwh=2 * pl.col("output") + 500 * (pl.col("open") == "No"))
    return csv(frame, separator="\t", decimal_comma=True, float_precision=1)


CASES = {
    "plain": Case([csv(BUILDING.head(200))]),
    "timed": Case([csv(METER), csv(WEATHER)], FIRST_YEAR, has_savings=True),
    "bills": Case([csv(bills()), csv(WEATHER)], FIRST_YEAR, has_savings=True),
    "forecast": Case([csv(METER.head(200)), csv(WEATHER.head(200))], {"horizon": "1d"}),
    "european": Case([european()]),
}
SAVED = "timed"  # the case that is also pinned as a saved model, with its rows
PORTFOLIO = [csv(METER.select("date", north="kwh", south=pl.col("kwh") + 100)), csv(WEATHER)]
