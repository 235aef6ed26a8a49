"""Apply a stored model to a table."""

import numpy as np
import polars as pl

from biogp.engine.arrays import Floats
from biogp.engine.data.recipe import Recipe, numbers
from biogp.engine.data.split import PARTS, UNUSED, Parts
from biogp.engine.data.table import Table
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import names


def _apply(expression: str, recipe: Recipe, table: Table) -> tuple[Floats, dict[str, Floats]]:
    """The formula's values, and those of its variables by their columns' names."""
    formula = parse(expression)
    variables = recipe.named(names(formula))
    inputs = {variable.name: variable.values(table) for variable in variables}
    by_column = {variable.column: inputs[variable.name] for variable in variables}
    return evaluate(formula, inputs, len(table.frame)), by_column


def predict(expression: str, recipe: Recipe, table: Table) -> pl.DataFrame:
    """For each row its `prediction`, or null and the `reason`."""
    values, inputs = _apply(expression, recipe, table)
    reasons = ["The formula is undefined for this row."]
    cause = np.zeros(len(values), np.int32)
    for column, given in inputs.items():
        cause[np.isnan(given) & (cause == 0)] = len(reasons)
        reasons.append(f"The input {column!r} is missing.")
    prediction = pl.Series("prediction", values, nan_to_null=True)
    reason = pl.Series("reason", reasons).gather(cause).set(prediction.is_not_null(), None)
    return pl.DataFrame([prediction, reason])


def residuals(expression: str, recipe: Recipe, table: Table, parts: Parts) -> pl.DataFrame:
    """The rows of a fit, numbered from 1 as in the dataset."""
    used = np.flatnonzero(parts != UNUSED)
    actual, predicted = (
        numbers(table[recipe.target])[used],
        _apply(expression, recipe, table)[0][used],
    )
    return pl.DataFrame(
        {
            "row": used + 1,
            "part": pl.Series(PARTS).gather(parts[used]),
            "actual": actual,
            "predicted": predicted,
            "residual": actual - predicted,
        },
        nan_to_null=True,
    )
