"""All that a report says of a model, whether it comes from a database, a file or a fresh fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Self

import polars as pl
from pydantic import BaseModel

from biogp.engine.buildings.savings.answer import Savings
from biogp.engine.buildings.savings.applied import Applied, Fit
from biogp.engine.buildings.savings.params import SavingsParams
from biogp.engine.model.result import Baseline, Model, Result
from biogp.engine.params.fit import Loss
from biogp.engine.statistics.errors import PartErrors


class Point(BaseModel):
    """A model of the front, as its chart shows it."""

    id: str | None = None
    size: int
    selected: bool
    errors: PartErrors


class Record(BaseModel):
    """How a fit went. All of its models share one."""

    files: list[str]
    fitted_at: datetime
    version: str  # of biogp
    loss: Loss
    evaluations: int
    was_canceled: bool
    notes: list[str]  # the table has its own
    front: list[Point]
    baselines: list[Baseline]

    @classmethod
    def of(cls, result: Result, files: Sequence[str], was_canceled: bool = False) -> Self:
        return cls(
            files=list(files),
            fitted_at=datetime.now(UTC),
            version=version("biogp"),
            loss=result.loss,
            evaluations=result.progress.evaluations,
            was_canceled=was_canceled,
            notes=result.notes,
            front=[Point.model_validate(each, from_attributes=True) for each in result.models],
            baselines=result.baselines,
        )


@dataclass(frozen=True)
class Dossier:
    """A model, its rows and the record of its fit."""

    model: Model
    fit: Fit  # a refit has its own predictor and parts here
    record: Record
    position: int  # on the front, of the model or of the one that it is a refit of
    origin: Dossier | None = None  # the model that it is a refit of
    id: str | None = None

    @property
    def as_fitted(self) -> Dossier:
        """A refit stands for its origin, whose held-out rows a saving's range needs."""
        return self.origin or self

    def as_applied(self, applied: Applied) -> Dossier:
        if not applied.is_refitted:
            return self
        fit = Fit(applied.predictor, applied.source, applied.parts, self.fit.params)
        return replace(self, model=applied.as_model(), fit=fit, origin=self, id=None)


@dataclass(frozen=True)
class Case:
    """A saving, with the models and the rows that it came from."""

    savings: Savings
    params: SavingsParams
    references: Mapping[str, str]  # what a reviewer needs to find it again
    applied: Dossier  # the baseline, as it was applied
    later: Dossier | None  # in a typical year, the later model likewise
    rows: pl.DataFrame | None  # the reporting rows, unless they were too many to keep
