"""Which columns of a table a fit uses."""

import re

import polars as pl

from biogp.engine.common.arrays import Mask
from biogp.engine.common.problems import InputError
from biogp.engine.params.fit import FitParams
from biogp.engine.tables.filters import missing
from biogp.engine.tables.table import Table, type_of

ROW_NUMBER = re.compile(r"id|idx|index|row|nr|no\.?|#|unnamed.*|.*[ _]id|row.?(no|number)", re.I)
MIN_COMPLETE_SHARE = 0.5


def is_wanted(column: str, params: FitParams) -> bool:
    return column not in params.exclude and (params.inputs is None or column in params.inputs)


def check_columns(table: Table, target: str, params: FitParams) -> None:
    """Refuses a name that is no column, and looks at no row."""
    for name in [target, *named_columns(params)]:
        table[name]


def named_columns(params: FitParams) -> list[str]:
    named = [*(params.inputs or ()), *params.exclude, *params.where, *params.monotonic]
    named += [*params.lags, *params.known_ahead]
    return named + [
        each for each in (params.weights, params.temperature, params.split.column) if each
    ]


def input_columns(
    table: Table, target: str, params: FitParams, rows: Mask, notes: list[str]
) -> list[str]:
    excluded: set[str | None] = {table[column].name for column in params.exclude}
    excluded |= {series.name for series in table.frame if series.dtype.is_temporal()}
    if target in [table[column].name for column in params.known_ahead]:
        raise InputError("The target cannot be `known_ahead`.")
    if params.inputs is not None:
        for column in params.inputs:
            if column == target:
                raise InputError(f"The target {target!r} cannot be one of its own inputs.")
            if type_of(table[column]) == "text":
                raise InputError(f"The input {column!r} is free text, not numbers or categories.")
        return [column for column in dict.fromkeys(params.inputs) if column not in excluded]
    excluded |= {target, params.weights, params.split.column, *params.where}
    offered = [series for series in table.frame if series.name not in excluded]
    texts = [series.name for series in offered if type_of(series) == "text"]
    counters = [series.name for series in offered if _numbers_the_rows(series)]
    if len(texts) + len(counters) == len(offered):
        counters = []  # then the formula can only be meant to be of them
    notes += [f"{column!r} is not an input: it is free text." for column in texts]
    notes += [f"{column!r} is not an input: it numbers the rows." for column in counters]
    usable = [series.name for series in offered if series.name not in texts + counters]
    return _without_sparse(table, usable, rows, notes)


def _numbers_the_rows(series: pl.Series) -> bool:
    """Distinct whole numbers under a header such as "ID", or with no header, a count."""
    if series.dtype != pl.Float64 or series.count() < 2:
        return False
    if series.name == "column_1":
        return bool((series.diff() == 1).all())
    is_named_so = ROW_NUMBER.fullmatch(series.name) is not None
    return is_named_so and series.n_unique() == len(series) and bool((series % 1 == 0).all())


def _without_sparse(table: Table, columns: list[str], rows: Mask, notes: list[str]) -> list[str]:
    """Leave out the columns with the most gaps, rather than most of the rows."""
    complete, sparse = rows, []
    for column in sorted(columns, key=lambda column: table[column].null_count()):
        narrower = complete & ~missing(table, column) if table[column].has_nulls() else complete
        if narrower.sum() < MIN_COMPLETE_SHARE * rows.sum():
            sparse.append(column)
            notes.append(f"{column!r} is not an input: too many of its values are missing.")
        else:
            complete = narrower
    return [column for column in columns if column not in sparse]
