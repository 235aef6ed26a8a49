"""Apply a stored model to a table."""

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.formula.tree import Formula
from biogp.engine.inputs.source import Source


def predict(
    formula: Formula, source: Source, margin: float, growth: float, caveat: str | None
) -> pl.DataFrame:
    """For each row its `prediction`, or null and the `reason`, which is otherwise the caveat."""
    values, inputs = source.apply(formula)
    values = np.where(source.matching, values, np.nan)
    prediction = pl.Series("prediction", values, nan_to_null=True)
    margins = margin * (1 + growth * prediction.abs())
    low = (prediction - margins).fill_nan(None).alias("low")
    high = (prediction + margins).fill_nan(None).alias("high")
    if source.recipe.clock and source.recipe.clock.is_never_negative:
        low = low.clip(lower_bound=0)
    extrapolated = pl.Series("extrapolated", _extrapolated(source, inputs))
    extrapolated = extrapolated.set(prediction.is_null(), None)
    reason = _reasons(source, inputs, ~np.isnan(values), caveat)
    time = source.table.stamps() if source.table.time else reason.clear(len(reason))
    return pl.DataFrame([prediction, low, high, extrapolated, reason, time.alias("time")])


def _reasons(
    source: Source, inputs: dict[str, Floats], is_predicted: Mask, caveat: str | None
) -> pl.Series:
    """For each row the first cause of its having no prediction, or the caveat if it has one."""
    reasons = [
        "The formula is undefined for this row.",
        "The row does not match the model's `where`, or is a further register of its stamp.",
    ]
    cause = (~source.matching).astype(np.int32)  # a place in `reasons`
    for variable in source.recipe.named(set(inputs)):
        cause[np.isnan(inputs[variable.name]) & (cause == 0)] = len(reasons)
        name = variable.name if variable.kind == "lag" else variable.column
        reasons.append(f"The input {name!r} is missing.")
    cause[is_predicted] = len(reasons)
    return pl.Series("reason", [*reasons, caveat]).gather(cause)


def details(formula: Formula, source: Source) -> tuple[pl.Series, pl.DataFrame]:
    """For each row the inputs that are out of range, in words; and the columns that it uses."""
    inputs = source.apply(formula)[1]
    named = [
        pl.when(pl.Series(rows)).then(pl.lit(column))
        for column, rows in _outside(source, inputs).items()
    ]
    words = pl.concat_str(
        [pl.repeat(None, len(source.table), dtype=pl.String), *named],
        separator=", ",
        ignore_nulls=True,
    )
    used = {each.column for each in source.recipe.named(set(inputs))} - {source.table.time}
    columns = [series for series in source.table.as_read() if series.name in used]
    return pl.select(outside=words.replace("", None)).to_series(), pl.DataFrame(columns)


def _extrapolated(source: Source, inputs: dict[str, Floats]) -> Mask:
    found = np.zeros(len(source.table), bool)
    for rows in _outside(source, inputs).values():
        found |= rows
    return found


def _outside(source: Source, inputs: dict[str, Floats]) -> dict[str, Mask]:
    """By column, the rows beyond its training range, or with a level that training never saw."""
    variables = source.recipe.named(set(inputs))
    outside: dict[str, Mask] = {}
    for variable in variables:
        rows = outside.setdefault(variable.column, np.zeros(len(source.table), bool))
        if variable.range and variable.name != source.recipe.days:
            values, (low, high) = inputs[variable.name], variable.range
            rows |= (values < low) | (values > high)
    for column in {each.column for each in variables if each.kind == "indicator"}:
        own = [each for each in source.recipe.variables if each.column == column and each.level]
        outside[column] |= np.sum([source.values(each) for each in own], axis=0) == 0
    return outside
