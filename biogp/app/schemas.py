"""The resources as clients see them."""

from datetime import datetime
from typing import Any, Self

from pydantic import AliasPath, BaseModel, ConfigDict, Field, computed_field

from biogp.engine.buildings.savings import answer
from biogp.engine.buildings.savings.params import SavingsParams
from biogp.engine.model import result
from biogp.engine.params.fit import FitParams, Loss
from biogp.engine.portfolios import answer as portfolios
from biogp.engine.search.progress import Progress
from biogp.engine.statistics.diagnostics import Diagnostics
from biogp.engine.tables.options import JoinOptions, ReadOptions
from biogp.engine.tables.table import Column
from biogp.store.tables import Saving, Status


class Items[Item](BaseModel):
    items: list[Item]


class Page[Item](Items[Item]):
    next: str | None


class Resource(BaseModel):
    model_config = ConfigDict(from_attributes=True, validate_by_name=True)

    id: str
    created_at: datetime


class Span(BaseModel):
    column: str
    start: str
    end: str


class Dataset(Resource):
    files: list[str]
    options: list[ReadOptions] = Field(validation_alias=AliasPath("origin", "options"))
    """As given, with any date order that was worked out."""
    join: JoinOptions | None = Field(validation_alias=AliasPath("origin", "join"))
    rows: int
    columns: list[Column]
    time: Span | None
    notes: list[str]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def name(self) -> str:
        return " + ".join(self.files)


class Preview(BaseModel):
    rows: list[list[float | str | None]]
    targets: list[str]
    """The columns of numbers, with the likeliest target first."""
    meters: list[str]
    """The columns that a portfolio takes for meters, unless it is told otherwise."""
    joined: list[str]
    """The columns that are not from the first file, and so were brought to its periods."""


class Model(result.Model):
    id: str
    job: str
    refit_of: str | None = None
    """For a baseline as a saving applied it, the model whose weights were fitted again."""


class Result(BaseModel):
    selected: Model
    baselines: list[result.Baseline]
    loss: Loss = "squared"
    """What the fit made small."""
    evaluations: int
    seconds: float
    notes: list[str]
    version: str
    diagnostics: Diagnostics | None


class Job(Resource):
    dataset: str
    study: str | None
    target: str
    status: Status
    params: FitParams
    given: dict[str, Any] | None
    """The params that were given, and differ from the defaults."""
    attempt: int
    """How often it has started. It starts again if its worker stops."""
    started_at: datetime | None
    finished_at: datetime | None
    progress: Progress | None
    warning: str | None = None
    error: str | None
    result: Result | None


class SavingsSummary(Resource, answer.Totals):
    name: str | None = None
    """The building's, if it was given."""
    model: str
    """The baseline as it was applied. Its predictions and exports give `predicted`."""
    after_model: str | None
    """In a typical year, the later model as it was applied."""
    unit: str | None
    start: str
    end: str
    confidence: float
    accepted: list[str]
    """The checks that failed, and were accepted."""

    @classmethod
    def stored(cls, row: Saving) -> Self:
        names = "id", "created_at", "model", "after_model", "params"
        accepted = [check["name"] for check in row.answer["checks"] if check["accepted"]]
        own = {name: getattr(row, name) for name in names} | {"accepted": accepted}
        return cls.model_validate(row.answer | own)


class Savings(SavingsSummary, answer.Savings):
    params: SavingsParams
    """As they were given."""

    @property
    def references(self) -> dict[str, str]:
        """What a reviewer needs to find it again."""
        found = {"Savings id": self.id, "Baseline model": self.model}
        if self.after_model:
            found["Later model"] = self.after_model
        return found | {"Worked out": f"{self.created_at:%Y-%m-%d %H:%M} UTC"}


class PortfolioSummary(Resource):
    dataset: str
    status: Status
    counts: dict[Status, int]
    """Of its jobs, one for each meter."""


class Portfolio(PortfolioSummary, portfolios.Portfolio):
    params: dict[str, Any]
    """As they were given."""


class Predictions(BaseModel):
    """Parallel lists, in the rows' order."""

    prediction: list[float | None]
    low: list[float | None]
    high: list[float | None]
    extrapolated: list[bool | None]
    reason: list[str | None]
    time: list[str | None]
    outside: list[str | None] | None = None
    """With `details`: the inputs that are beyond their training range."""
    inputs: dict[str, list[float | str | None]] | None = None
    """With `details`: the columns that the formula uses."""
