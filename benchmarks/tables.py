"""The regression problems, and the splits that every method shares."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from biogp.engine.model.result import Result
from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import fit
from biogp.engine.tables.table import Table

# Each is a file, its target, and the columns that are no inputs.
PROBLEMS = {
    "heating": ("tables/enb2012", "heating_load", ["cooling_load"]),
    "cooling": ("tables/enb2012", "cooling_load", ["heating_load"]),
    "airfoil": ("tables/airfoil", "sound_pressure", []),
    "concrete": ("tables/concrete", "strength", []),
    "yacht": ("tables/yacht", "resistance", []),
    "tower": ("tables/tower", "target", []),
    "kin8nm": ("tables/kin8nm", "distance", []),
    "power_plant": ("tables/power_plant", "power", []),
    "wine_red": ("tables/wine_red", "quality", []),
}
# No setting of the search was chosen with these in view. Keep it so.
OTHER_PROBLEMS = {
    "electricity": ("proben1/building2", "ep", ["cw", "hw"]),
    "chilled_water": ("proben1/building2", "cw", ["ep", "hw"]),
    "hot_water": ("proben1/building2", "hw", ["ep", "cw"]),
    "room": ("tables/sml2010", "Temperature_Habitacion_Sensor", ["Temperature_Comedor_Sensor"]),
    "wine_density": ("tables/wine_red", "density", ["quality"]),
    "exhaust_vacuum": ("tables/power_plant", "vacuum", []),
}


def data_dir() -> Path:
    if "BIOGP_DATA_DIR" not in os.environ:
        raise SystemExit("Set BIOGP_DATA_DIR; docs/benchmarks.md says what it holds.")
    return Path(os.environ["BIOGP_DATA_DIR"])


@dataclass
class Problem:
    x: np.ndarray
    y: np.ndarray
    part: np.ndarray

    def rows(self, part: str) -> tuple[np.ndarray, np.ndarray]:
        return self.x[self.part == part], self.y[self.part == part]


def split(x: np.ndarray, y: np.ndarray, seed: int) -> Problem:
    place = np.random.default_rng(seed).permutation(len(y)) / len(y)
    part = np.select([place < 0.6, place < 0.8], ["train", "validation"], "test")
    return Problem(x, y, part)


def load(name: str, seed: int) -> Problem:
    file, target, exclude = (PROBLEMS | OTHER_PROBLEMS)[name]
    frame = pl.read_csv(data_dir() / f"{file}.csv", infer_schema_length=None)
    frame = frame.select(pl.selectors.numeric()).cast(pl.Float64)
    return split(frame.drop(target, *exclude).to_numpy(), frame[target].to_numpy(), seed)


def fit_problem(problem: Problem, **params) -> Result:
    frame = pl.DataFrame(problem.x).with_columns(y=problem.y, part=problem.part)
    given = FitParams(split={"method": "given", "column": "part"}, **params)
    return fit(Table(frame), "y", given)


def rmse(actual: np.ndarray, predicted: np.ndarray) -> float:
    error = float(np.sqrt(np.mean((actual - predicted) ** 2)))
    return error if np.isfinite(error) else np.inf
