"""Writes the example files. The building is SIMULATED: no real meter or weather is in them.

Run it from anywhere: python examples/simulate.py
"""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl


def building(random: np.random.Generator) -> pl.DataFrame:
    """Two years of days. The law behind `kwh` is what a fit should find."""
    days = pl.date_range(date(2023, 1, 1), date(2024, 12, 31), eager=True)
    season = -np.cos(2 * np.pi * (days.dt.ordinal_day().to_numpy() - 20) / 365)
    temperature = np.round(12 + 11 * season + random.normal(0, 4, len(days)), 1)
    wind = np.round(random.gamma(4, 1, len(days)), 1)
    workday = days.dt.weekday().to_numpy() <= 5
    kwh = (
        400
        + 250 * workday
        + 5 * wind * np.maximum(14 - temperature, 0)
        + 35 * np.maximum(temperature - 19, 0)
        + random.normal(0, 20, len(days))
    )
    return pl.DataFrame(
        {
            "temperature": temperature,
            "wind": wind,
            "humidity": np.round(random.uniform(35, 95, len(days))),
            "day": np.where(workday, "workday", "weekend"),
            "kwh": np.round(kwh, 1),
        }
    )


if __name__ == "__main__":
    building(np.random.default_rng(0)).write_csv(Path(__file__).parent / "simulated_building.csv")
