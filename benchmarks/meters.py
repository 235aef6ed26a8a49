"""Real meters, fitted on one year and judged on the next, beside TOWT and OpenDSM.

Every third meter is kept aside from tuning. `--meters` chooses among them.
"""

import argparse
import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import numpy as np
import polars as pl

from benchmarks import references
from benchmarks.tables import data_dir
from biogp.engine.model.result import Result
from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import fit
from biogp.engine.tables.files import combine, read_files
from biogp.engine.tables.options import JoinOptions
from biogp.engine.tables.table import Table

ZONE, REGION = "Europe/London", "GB-ENG"
STAMP = "%Y-%m-%dT%H:%MZ"
KINDS = {"heating": "- temperature", "cooling": r"max\(temperature", "holiday": r"\*holiday"} | {
    name: name for name in ("solar", "wind", "humidity", "year_end", "closure", "before")
}


@dataclass
class Meter:
    name: str
    year: int
    hours: pl.DataFrame  # two years of kwh and weather, with times in UTC

    def table(self, step: str, zone: str | None = ZONE, digits: int | None = None) -> Table:
        """Through files, as a user would send them. `digits` rounds the weather."""
        meter, weather = self.hours.select("time", "kwh"), self.hours.drop("kwh")
        if digits is not None:
            days = pl.col("time").dt.convert_time_zone(ZONE).dt.truncate("1d")
            weather = weather.group_by(days).mean() if step == "daily" else weather
            weather = weather.with_columns(pl.exclude("time").round(digits)).sort("time")
        if step == "bills":
            months = meter.group_by_dynamic("time", every="1mo").agg(pl.sum("kwh"))
            meter = months.select("kwh", start="time", end=pl.col("time").dt.offset_by("1mo"))
        files = [("file", frame.write_csv().encode()) for frame in (meter, weather)]
        daily = {"interval": "1d", "aggregate": {"kwh": "sum"}} if step == "daily" else {}
        zone = None if step == "bills" else zone
        return combine(read_files(files, []), JoinOptions(zone=zone, **daily), {})


@dataclass
class Run:
    result: Result
    seconds: float
    actual: np.ndarray  # next year's
    answer: pl.DataFrame

    @property
    def rmse(self) -> float:
        return references.rmse(self.actual, self.answer["prediction"].to_numpy())

    @property
    def total(self) -> float:
        return self.answer["prediction"].sum()

    @property
    def kinds(self) -> set[str]:
        expression = self.result.selected.expression
        return {kind for kind, pattern in KINDS.items() if re.search(pattern, expression)}

    @property
    def terms(self) -> set[str]:
        """With their gates and half-lives, but without their numbers."""
        return {references.NUMBER.sub("", term.expression) for term in self.result.selected.terms}


@cache
def _read(name: str) -> pl.DataFrame:
    frame = pl.read_csv(data_dir() / f"meters/{name}.csv.gz", infer_schema_length=None)
    return frame.with_columns(pl.col("time").str.to_datetime(STAMP, time_zone="UTC"))


def meters(which: str) -> Iterator[Meter]:
    for place, (name, _, year) in enumerate(pl.read_csv(data_dir() / "meters/index.csv").rows()):
        if which == "all" or (place % 3 == 2) == (which == "aside"):
            yield Meter(name, year, _read(name).join(_read("weather"), "time").sort("time"))


def run(meter: Meter, table: Table, **params) -> Run:
    end = datetime(meter.year + 1, 1, 1)
    start = time.process_time()
    result = fit(table, "kwh", FitParams(period={"end": end}, **params))
    seconds = time.process_time() - start
    is_next = (table[table.time] >= end) & table["kwh"].is_not_null()
    answer = result.predictor().answer(result.source, 0.9).filter(is_next)
    return Run(result, seconds, table["kwh"].filter(is_next).to_numpy(), answer)


def years(meter: Meter, table: Table) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that a reference is fitted on, and those that it is judged on."""
    frame = table.frame.drop_nulls().rename({table.time: "time"})
    is_next = frame["time"].dt.year() > meter.year
    return frame.filter(~is_next), frame.filter(is_next)


def accuracy(meter: Meter, step: str, given: argparse.Namespace) -> dict[str, float]:
    table = meter.table(step)
    ours = run(meter, table, **({} if step == "bills" else {"holidays": REGION}), **given.params)
    selected = ours.result.selected
    if step == "bills":
        base = run(meter, table, algorithm="change_point").rmse
    else:
        fitted, later = years(meter, table)
        base = references.rmse(later["kwh"].to_numpy(), references.towt(fitted, later))
    if given.show:
        print(f"{meter.name} {ours.rmse / base:.2f} {selected.display}")
    row = {
        "error": ours.rmse / base,
        "over the quoted": ours.rmse / selected.errors.test.rmse,
        "held": pl.Series(ours.actual).is_between(ours.answer["low"], ours.answer["high"]).mean(),
        "terms": len(selected.terms) - (step != "bills") + selected.expression.count("before_"),
        "seconds": ours.seconds,
    }
    if given.peers and step != "bills":
        row["no place"] = run(meter, meter.table(step, zone=None)).rmse / base
        row["own towt"] = run(meter, table, algorithm="towt").rmse / base
        predicted, seconds = references.opendsm(fitted, later)
        row["OpenDSM"] = references.rmse(later["kwh"].to_numpy(), predicted) / base
        row["OpenDSM seconds"] = seconds
        row["time over OpenDSM"] = ours.seconds / seconds
        if given.show:
            print(f"  {ours.seconds:.2f} s, and OpenDSM {seconds:.2f} s", flush=True)
    return row


def stability(meter: Meter, step: str, given: argparse.Namespace) -> dict[str, float]:
    """Whether another seed, or weather with one more digit, gives the same terms and total."""
    coarse, fine = (meter.table(step, digits=digits) for digits in (1, 2))
    if step == "hourly":  # the weather has one digit to begin with
        coarse = meter.table(step, digits=0)
    first = run(meter, fine, **given.params)
    others = {
        "seed": run(meter, fine, seed=1, **given.params),
        "digit": run(meter, coarse, **given.params),
    }
    row = {}
    for name, other in others.items():
        is_close = abs(other.total / first.total - 1) <= 0.005
        row[f"{name}: total"] = is_close
        row[f"{name}: and kinds"] = is_close and other.kinds == first.kinds
        row[f"{name}: and terms"] = is_close and other.terms == first.terms
    if given.show and not all(row.values()):
        print(
            meter.name,
            *(
                f"{each.total:.0f} {each.result.selected.display}"
                for each in (first, *others.values())
            ),
            sep="\n  ",
        )
    return row


def summarise(step: str, rows: pl.DataFrame) -> None:
    print(f"{step}, {len(rows)} meters")
    for column in rows.cast(pl.Float64):
        known = column.drop_nans()
        with np.errstate(divide="ignore"):
            geometric = np.exp(np.log(known.to_numpy()).mean())
        print(
            f"  {column.name:17} mean {known.mean():.3f}, geometric {geometric:.3f}, "
            f"median {known.median():.3f}, from {known.min():.2f} to {known.max():.2f} "
            f"({len(known)})",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cases = {"accuracy": accuracy, "stability": stability}
    parser.add_argument("case", choices=cases)
    parser.add_argument("steps", nargs="+", choices=["daily", "hourly", "bills"])
    parser.add_argument("--meters", choices=["all", "tuning", "aside"], default="all")
    parser.add_argument("--every", type=int, default=1, help="take only every so many of those")
    parser.add_argument("--peers", action="store_true", help="also OpenDSM, and fits with no zone")
    parser.add_argument("--show", action="store_true", help="print the formulas")
    parser.add_argument("--params", type=json.loads, default={}, help="JSON, added to each fit's")
    given = parser.parse_args()
    case, chosen = cases[given.case], list(meters(given.meters))[:: given.every]
    quiet = argparse.Namespace(**vars(given) | {"show": False})
    for step in given.steps:
        case(chosen[0], step, quiet)  # not counted: both sides import and compile on a first fit
        rows = pl.DataFrame([case(each, step, given) for each in chosen])
        summarise(step, rows)
        if given.meters == "all" and given.every == 1:
            summarise(f"{step}, kept aside", rows[2::3])


if __name__ == "__main__":
    main()
