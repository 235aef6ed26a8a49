"""The files and settings that every interface is given, at each size."""

from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.formats import FORMATS
from tests.support import noisy_frame


class Size(NamedTuple):
    step: str  # of a building's rows, for a year before its retrofit and a year after it
    rows: int  # of a plain table
    meters: int  # of a portfolio, each with daily rows
    years: Fraction  # of a file in a named format


SIZES = {
    "small": Size("1d", 1000, 2, Fraction(30, 365)),
    "usual": Size("1h", 20_000, 3, Fraction(1)),
    "ten times": Size("6m", 200_000, 30, Fraction(10)),
}
WARM_UP = Size("1d", 500, 2, Fraction(7, 365))  # other rows, so that no cache holds an answer
NAMED_FORMATS = {
    "Green Button": "green_button",
    "NEM12": "nem12",
    "EPW": "epw",
    "PVGIS": "pvgis",
    "JSON": "json",
}
RETROFIT = "2023-01-01"
SAVED = 0.1  # of the use after it
BASELINE = {"period": {"end": RETROFIT}}
LATER = {"period": {"start": RETROFIT}, "algorithm": "towt"}
SEARCH = {"max_evaluations": 20_000}
OWN_FORMULA = {"formula": "k * a * b + m * log(c + n)"}
ROW = {"a": 2.0, "b": 3.0, "c": 4.0}


@dataclass(frozen=True)
class Inputs:
    folder: Path

    def __getitem__(self, name: str) -> Path:
        return self.folder / name

    @property
    def building(self) -> list[Path]:
        return [self["meter.csv"], self["weather.csv"]]

    @property
    def portfolio(self) -> list[Path]:
        return [self["meters.csv"], self["daily_weather.csv"]]


def written(size: Size, folder: Path) -> Inputs:
    folder.mkdir()
    weather, daily = _weather(size.step), _weather("1d")
    meters = {f"site {each}": _use(daily, size.rows + each) for each in range(size.meters)}
    frames = {
        "meter": weather.select("time", kwh=_use(weather, size.rows)),
        "weather": weather,
        "typical": weather.head(len(weather) // 2),
        "meters": daily.select("time", **meters),
        "daily_weather": daily,
        "table": noisy_frame(size.rows),
        "row": pl.DataFrame([ROW]),
    }
    for name, frame in frames.items():
        frame.write_csv(folder / f"{name}.csv", float_precision=3, datetime_format="%F %R")
    for name in NAMED_FORMATS.values():
        (folder / name).write_bytes(FORMATS[name](size.years))
    return Inputs(folder)


def _weather(step: str) -> pl.DataFrame:
    ends = datetime(2022, 1, 1), datetime(2024, 1, 1)
    time = pl.datetime_range(*ends, step, closed="left", eager=True)
    days = (time - time[0]).dt.total_seconds().to_numpy() / 86_400
    spells = np.interp(days, np.arange(731), np.random.default_rng(0).normal(0, 3, 731))
    cycles = 10 * np.cos(2 * np.pi * days / 365) + 3 * np.cos(2 * np.pi * days)
    return pl.DataFrame({"time": time, "temperature": 13 - cycles + spells})


def _use(weather: pl.DataFrame, seed: int) -> pl.Series:
    """An office that is heated and cooled. A daily row starts at hour 0."""
    time, temperature = weather["time"], weather["temperature"]
    is_open = (time.dt.weekday() <= 5) & ~time.dt.hour().is_between(1, 8)
    weather_load = 3 * (14 - temperature).clip(0) + 4 * (temperature - 19).clip(0)
    use = 40 + 25 * is_open.cast(float) + weather_load
    is_after = time >= datetime.fromisoformat(RETROFIT)
    noise = np.random.default_rng([seed, 1]).normal(1, 0.05, len(time))
    return use * (1 - SAVED * is_after.cast(float)) * noise
