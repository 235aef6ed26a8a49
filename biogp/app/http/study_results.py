"""A study's table: for each target and variant, how its jobs did."""

import json
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import polars as pl
from pydantic import BaseModel

from biogp.app.schemas import Resource
from biogp.engine.inputs.split import PARTS
from biogp.store import studies, tables
from biogp.store.database import Database
from biogp.store.tables import Json, Status

BEST: dict[str, Callable[[list[float]], float]] = {
    "rmse": min,
    "mae": min,
    "r2": max,
    "cv_rmse": min,
    "nmbe": lambda values: min(values, key=abs),
    "relative": min,
}


class Spread(BaseModel):
    mean: float
    std: float
    """The sample standard deviation, and 0 for one job."""
    best: float


class StudyRow(BaseModel):
    """The figures are over the selected models of the jobs that succeeded."""

    target: str
    variant: Json
    jobs: list[str]
    counts: dict[Status, int]
    errors: dict[str, dict[str, Spread | None] | None]
    size: Spread | None
    seconds: Spread | None


class Study(Resource):
    dataset: str
    targets: list[str]
    variants: list[Json]
    repeats: int
    status: Status
    rows: list[StudyRow]


def describe(database: Database, study: tables.Study) -> Study:
    runs, cells = studies.runs(database, study.id), defaultdict(list)
    for run in runs:
        cells[run.cell].append(run)
    pairs = [(target, variant) for target in study.targets for variant in study.variants]
    rows = [_row(target, variant, cells[cell]) for cell, (target, variant) in enumerate(pairs)]
    return Study(
        **vars(study), rows=rows, status=studies.status([run.status for run in runs], study)
    )


def _row(target: str, variant: Json, runs: list[Any]) -> StudyRow:
    results = [run.result for run in runs if run.status == Status.SUCCEEDED]
    errors = {}
    for part in PARTS:
        own = [found for result in results if (found := result["selected"]["errors"][part])]
        measures = {
            name: _spread((each.get(name) for each in own), best) for name, best in BEST.items()
        }
        errors[part] = measures if own else None
    return StudyRow(
        target=target,
        variant=variant,
        jobs=[run.id for run in runs],
        counts=Counter(run.status for run in runs),
        errors=errors,
        size=_spread((result["selected"]["size"] for result in results), min),
        seconds=_spread((result["seconds"] for result in results), min),
    )


def _spread(values: Iterable[float | None], best: Callable[[list[float]], float]) -> Spread | None:
    known = [value for value in values if value is not None]
    if not known:
        return None
    std = statistics.stdev(known) if len(known) > 1 else 0
    return Spread(mean=statistics.fmean(known), std=std, best=best(known))


def as_frame(study: Study) -> pl.DataFrame:
    return pl.DataFrame([_line(row) for row in study.rows], infer_schema_length=None)


def _line(row: StudyRow) -> Json:
    line = {
        "target": row.target,
        "variant": json.dumps(row.variant),
        "succeeded": row.counts.get(Status.SUCCEEDED, 0),
    }
    errors = {
        f"{part}_{name}": (row.errors[part] or {}).get(name) for part in PARTS for name in BEST
    }
    for name, spread in (errors | {"size": row.size, "seconds": row.seconds}).items():
        line |= {f"{name}_{field}": getattr(spread, field, None) for field in Spread.model_fields}
    return line
