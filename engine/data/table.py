"""A table as it was read: typed columns, and notes that account for every choice made."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl
from pydantic import BaseModel

from biogp.engine.problems import unknown

ColumnType = Literal["number", "category", "time", "text"]
MAX_CATEGORIES = 60


class Column(BaseModel):
    name: str
    type: ColumnType
    missing: int


@dataclass
class Table:
    """Numbers are Float64, and a missing value is null, never NaN."""

    frame: pl.DataFrame
    notes: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> pl.Series:
        if name not in self.frame.columns:
            raise unknown("column", name, self.frame.columns)
        return self.frame.get_column(name)

    def columns(self) -> list[Column]:
        return [
            Column(name=series.name, type=type_of(series), missing=series.null_count())
            for series in self.frame
        ]


def type_of(series: pl.Series) -> ColumnType:
    if series.dtype == pl.Float64:
        return "number"
    if series.dtype == pl.Datetime:
        return "time"
    values = series.drop_nulls()
    repeats = values.n_unique() <= min(MAX_CATEGORIES, 2 * len(values) / 3)
    return "category" if repeats else "text"
