"""The input recipe: how a table's columns become a formula's variables.

It is fitted on training rows, stored with the model, and replayed on new rows.
"""

import keyword
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

import numpy as np
import polars as pl
from pydantic import BaseModel

from biogp.engine.arrays import Floats
from biogp.engine.data.rows import Rows
from biogp.engine.data.split import PARTS, Parts
from biogp.engine.data.table import Table
from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.problems import InputError


class Variable(BaseModel):
    name: str
    column: str
    kind: Literal["column", "indicator"]
    definition: str
    level: str | None = None

    def values(self, table: Table) -> Floats:
        """NaN where the table has no value."""
        series = table[self.column]
        if self.kind == "indicator":
            series = matches(series, str(self.level))
        return numbers(series)


class Recipe(BaseModel):
    version: Literal[1] = 1
    target: str
    weights: str | None
    variables: list[Variable]

    def named(self, names: set[str]) -> list[Variable]:
        return [variable for variable in self.variables if variable.name in names]

    def rows(self, table: Table, parts: Parts) -> list[Rows]:
        """The training, validation and test rows."""
        whole = Rows(
            {variable.name: variable.values(table) for variable in self.variables},
            numbers(table[self.target]),
            numbers(table[self.weights]) if self.weights else np.ones(len(parts)),
        )
        return [whole.take(np.flatnonzero(parts == part)) for part in range(len(PARTS))]


def matches(series: pl.Series, value: str | float | bool) -> pl.Series:
    """Where a column holds a value, also if a category's rows at hand are all numbers."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if series.dtype != pl.Float64:
        return series.cast(pl.String) == text
    return series == pl.Series([text]).cast(pl.Float64, strict=False).fill_null(float("inf"))


def numbers(series: pl.Series) -> Floats:
    if series.dtype == pl.String and series.count():
        example = series.drop_nulls()[0]
        raise InputError(f"The column {series.name!r} must hold numbers, not {example[:40]!r}.")
    return series.cast(pl.Float64).to_numpy()


class Namer:
    """Gives each variable a name of its own that is safe in a formula."""

    def __init__(self, headers: Iterable[str]) -> None:
        self._own = {header for header in headers if _identifier(header) == header}
        self._taken = set(self._own)

    def for_column(self, header: str) -> str:
        return header if header in self._own else self.new(header)

    def new(self, text: str) -> str:
        stem = name = _identifier(text)
        count = 1
        while name in self._taken:
            count += 1
            name = f"{stem}_{count}"
        self._taken.add(name)
        return name


def _identifier(text: str) -> str:
    name = unicodedata.normalize("NFKC", text)
    if not name.isidentifier():
        letters = (letter if f"_{letter}".isidentifier() else "_" for letter in name)
        name = re.sub("_+", "_", "".join(letters)).strip("_")[:60].rstrip("_")
    if not name.isidentifier() or name.startswith("__"):
        name = f"x_{name}".rstrip("_")
    return f"{name}_" if keyword.iskeyword(name) or name in FUNCTIONS else name


def column_variables(series: pl.Series, namer: Namer) -> list[Variable]:
    """A number column as it is, or an indicator for each level of a category."""
    column = series.name
    if series.dtype == pl.Float64:
        name, definition = namer.for_column(column), f"the column {column!r}"
        return [Variable(name=name, column=column, kind="column", definition=definition)]
    levels = series.unique().sort().to_list()
    return [
        Variable(
            name=namer.new(f"{column}_{level}"),
            column=column,
            kind="indicator",
            definition=f"1 where {column!r} is {level!r}, else 0",
            level=level,
        )
        for level in levels
    ]
