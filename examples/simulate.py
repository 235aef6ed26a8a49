"""Writes the example files. The building is SIMULATED: no real meter or weather is in them.

Run it from anywhere: python examples/simulate.py
"""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

RETROFIT, SAVING = date(2024, 1, 1), 0.12


def building(random: np.random.Generator, memory: float = 0.0) -> pl.DataFrame:
    """Two years of days. Each day's noise keeps the share `memory` of the day before's."""
    days = pl.date_range(date(2023, 1, 1), date(2024, 12, 31), eager=True)
    season = -np.cos(2 * np.pi * (days.dt.ordinal_day().to_numpy() - 20) / 365)
    temperature = np.round(12 + 11 * season + random.normal(0, 4, len(days)), 1)
    wind = np.round(random.gamma(4, 1, len(days)), 1)
    workday = days.dt.weekday().to_numpy() <= 5
    noise = random.normal(0, 20, len(days))
    for day in range(1, len(days)):
        noise[day] = memory * noise[day - 1] + np.sqrt(1 - memory**2) * noise[day]
    law = 400 + 250 * workday + 5 * wind * np.maximum(14 - temperature, 0)
    law += 35 * np.maximum(temperature - 19, 0)
    return pl.DataFrame(
        {
            "date": days,
            "temperature": temperature,
            "wind": wind,
            "humidity": np.round(random.uniform(35, 95, len(days))),
            "day": np.where(workday, "workday", "weekend"),
            "kwh": np.round(law + noise, 1),
            "saved": np.round(SAVING * law * (days >= RETROFIT).to_numpy(), 1),
        }
    )


if __name__ == "__main__":
    folder, days = Path(__file__).parent, building(np.random.default_rng(0))
    days.drop("date", "saved").write_csv(folder / "simulated_building.csv")
    meter = days.select("date", (pl.col("kwh") - pl.col("saved")).round(1))
    meter.write_csv(folder / "simulated_meter.csv")
    days.select("date", "temperature", "wind", "humidity").write_csv(
        folder / "simulated_weather.csv"
    )
    print(f"The retrofit truly saves {days['saved'].sum():,.0f} kWh in {RETROFIT.year}.")
