"""From a table and params to the task that a fit solves. What can be refused is refused here."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from biogp.engine import presets
from biogp.engine.arrays import Mask
from biogp.engine.data import choose, split
from biogp.engine.data.recipe import Namer, Recipe, Variable, column_variables, numbers
from biogp.engine.data.split import MIN_ROWS, TRAIN, UNUSED, Parts
from biogp.engine.data.table import Table
from biogp.engine.params import FitParams
from biogp.engine.problems import InputError, counted, listed

LARGEST_VALUE = 1e100  # squares of larger values overflow


@dataclass
class Task:
    table: Table
    params: FitParams  # as resolved
    recipe: Recipe
    parts: Parts
    notes: list[str]


def prepare(table: Table, target: str, params: FitParams) -> Task:
    notes: list[str] = []
    if table[target].dtype != pl.Float64:
        example = str(table[target].drop_nulls().first())[:40]
        raise InputError(
            f"The target {target!r} must hold numbers, but has text such as {example!r}."
        )
    rows = choose.matching_rows(table, params, notes)
    required = [column for column in (target, params.weights, params.split.column) if column]
    rows = choose.complete_rows(table, required, rows, notes)
    rows = _weighted_rows(table, params, rows, notes)
    columns = choose.input_columns(table, target, params, rows, notes)
    if not columns:
        raise InputError(" ".join([f"There is no column to predict {target!r} from.", *notes]))
    rows = choose.complete_rows(table, columns, rows, notes)
    if rows.sum() < MIN_ROWS:
        found = f"A fit needs at least {MIN_ROWS} rows, and has {rows.sum()}."
        raise InputError(" ".join([found, *notes]))
    _check_magnitudes(table, [target, *columns])

    params = params.model_copy(update={"split": split.resolve(params.split, int(rows.sum()))})
    parts = np.full(len(rows), UNUSED, np.int8)
    labels = pl.DataFrame(table[params.split.column or target]).filter(rows)
    parts[rows] = split.deal(params.split, labels, params.seed)
    if params.split.fractions[0] == 1:
        notes.append("Every row is a training row, so there is no validation or test error.")
    training = parts == TRAIN
    recipe = Recipe(
        target=target, weights=params.weights, variables=_variables(table, columns, training, notes)
    )
    return Task(table, presets.resolve(params, int(training.sum())), recipe, parts, notes)


def _weighted_rows(table: Table, params: FitParams, rows: Mask, notes: list[str]) -> Mask:
    if params.weights is None:
        return rows
    weights = numbers(table[params.weights])
    if (weights[rows] < 0).any():
        raise InputError(f"The weights in {params.weights!r} must not be negative.")
    if weightless := np.sum(weights[rows] == 0):
        notes.append(f"Left out {counted(weightless, 'row')} of weight 0.")
    return rows & (weights > 0)


def _check_magnitudes(table: Table, columns: list[str]) -> None:
    for series in map(table.__getitem__, columns):
        if series.dtype == pl.Float64 and (series.abs() > LARGEST_VALUE).any():
            raise InputError(f"The column {series.name!r} has values beyond {LARGEST_VALUE:g}.")


def _variables(
    table: Table, columns: list[str], training: Mask, notes: list[str]
) -> list[Variable]:
    namer, variables, constant = Namer(table.frame.columns), [], []
    mask = pl.Series(training)
    for column in columns:
        series = table[column].filter(mask)
        if series.min() == series.max():
            constant.append(column)
        else:
            variables += column_variables(series, namer)
    if constant:
        notes.append(f"Left out what is constant over the training rows: {listed(constant)}.")
    return variables
