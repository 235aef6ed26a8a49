"""The methods that building baselines are measured against. They share no code with biogp."""

import logging
import re
import time
import warnings
from unittest.mock import patch

import numpy as np
import polars as pl

NUMBER = re.compile(r"(?<![\w.])-?[\d.]+(e[-+]?\d+)?")


def rmse(actual: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.sqrt(np.mean((actual - predicted) ** 2)))


def towt(fitted: pl.DataFrame, later: pl.DataFrame) -> np.ndarray:
    """A level for each time of the week, and five temperature segments at quantiles, fitted apart
    for the busy and the quiet times."""
    both = pl.concat([fitted, later])
    hour_of_week = 24 * both["time"].dt.weekday().cast(int) + both["time"].dt.hour()
    cell = np.unique(hour_of_week.to_numpy(), return_inverse=True)[1]
    rows, use, temperature = len(fitted), fitted["kwh"].to_numpy(), both["temperature"].to_numpy()
    levels = np.bincount(cell[:rows], use) / np.bincount(cell[:rows])
    is_busy = (levels > (levels.min() + levels.max()) / 2)[cell, None]
    knots = np.quantile(temperature[:rows], [0.2, 0.4, 0.6, 0.8])
    hinges = np.column_stack([temperature, np.maximum(temperature[:, None] - knots, 0)])
    design = np.hstack([np.eye(len(levels))[cell], hinges * is_busy, hinges * ~is_busy])
    own = design[:rows]
    return design[rows:] @ np.linalg.lstsq(own.T @ own, own.T @ use, 1e-12)[0]


def opendsm(fitted: pl.DataFrame, later: pl.DataFrame) -> tuple[np.ndarray, float]:
    """Its predictions, and the CPU seconds in which it checked the baseline's data and fitted it.

    Both are NaN where it fails. It gets wall-clock times as UTC, since it fails on Britain's
    changes of the clocks.
    """
    from opendsm import eemeter

    kind = "Hourly" if fitted["time"].dt.hour().max() else "Daily"
    columns = ["temperature", "observed", *(["ghi"] if kind == "Hourly" else [])]
    before, after = _for_opendsm(fitted)[columns], _for_opendsm(later)[columns]
    logging.disable(logging.WARNING)
    with warnings.catch_warnings(action="ignore"), patch("numpy.linalg.eig", _real_eig):
        try:
            start = time.process_time()
            baseline = getattr(eemeter, f"{kind}BaselineData")(before, True)
            model = getattr(eemeter, f"{kind}Model")().fit(baseline, ignore_disqualification=True)
            seconds = time.process_time() - start
            reporting = getattr(eemeter, f"{kind}ReportingData")(after, True)
            predicted = model.predict(reporting, ignore_disqualification=True)["predicted"]
        except Exception:
            return np.full(len(later), np.nan), np.nan
    on_our_rows = predicted.tz_localize(None).reindex(later["time"].to_numpy())
    return on_our_rows.interpolate().to_numpy(), seconds


def _real_eig(matrix: np.ndarray, eig=np.linalg.eig) -> tuple[np.ndarray, ...]:
    """OpenDSM expects real numbers, where NumPy now gives complex ones with no imaginary part."""
    return tuple(map(np.real_if_close, eig(matrix)))


def _for_opendsm(frame: pl.DataFrame):
    fahrenheit = pl.col("temperature") * 1.8 + 32
    own = frame.select("time", fahrenheit, observed="kwh", ghi="solar").unique("time", keep="first")
    return own.sort("time").to_pandas().set_index("time").tz_localize("UTC")
