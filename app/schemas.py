"""The resources as clients see them."""

from datetime import datetime
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from biogp.engine import model
from biogp.engine.data.table import Column
from biogp.engine.params import FitParams
from biogp.engine.statistics.diagnostics import Diagnostics
from biogp.store.tables import Status

Item = TypeVar("Item")


class Items(BaseModel, Generic[Item]):
    items: list[Item]


class Page(Items[Item], Generic[Item]):
    next: str | None


class Resource(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    created_at: datetime


class Span(BaseModel):
    column: str
    start: str
    end: str


class Dataset(Resource):
    name: str
    rows: int
    columns: list[Column]
    time: Span | None
    notes: list[str]


class Model(model.Model):
    id: str
    job: str


class Result(BaseModel):
    selected: Model
    baselines: list[model.Baseline]
    evaluations: int
    seconds: float
    notes: list[str]
    diagnostics: Diagnostics | None


class Job(Resource):
    dataset: str
    study: str | None
    target: str
    status: Status
    params: FitParams
    started_at: datetime | None
    finished_at: datetime | None
    progress: model.Progress | None
    error: str | None
    result: Result | None


class Predictions(BaseModel):
    """Parallel lists, in the rows' order."""

    prediction: list[float | None]
    low: list[float | None]
    high: list[float | None]
    extrapolated: list[bool | None]
    reason: list[str | None]
    time: list[str | None]
