"""Error measures, after ASHRAE Guideline 14. A residual is actual minus predicted."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.formula.evaluate import batches
from biogp.engine.formula.tree import Call, Formula, names
from biogp.engine.inputs.rows import Rows

NEAR_ZERO = 0.01  # of the target's spread; errors relative to a smaller mean say nothing
NO_VARIANCE = 1e-300  # of the squared error; against less variance, R2 would overflow
MEDIAN_ROWS = 10_000  # on more rows, the median is of a sample of about so many


class Errors(BaseModel):
    """Over the `rows` on which the model is defined. `cv_rmse` and `nmbe` are fractions."""

    rows: int
    rmse: float
    mae: float
    r2: float | None
    cv_rmse: float | None
    nmbe: float | None
    relative: float | None = None
    """The median of |residual| / |actual|, over the rows whose actual value is not 0."""


class PartErrors(BaseModel):
    train: Errors | None
    validation: Errors | None
    test: Errors | None

    @classmethod
    def of(cls, errors: Iterable[Errors | None]) -> Self:
        return cls(**dict(zip(cls.model_fields, errors, strict=True)))

    @property
    def training_rmse(self) -> float:
        return self.train.rmse if self.train else math.inf


class Sums(NamedTuple):
    """Over the rows where a model is defined.

    A row has weight w and residual e, and its target is d away from the mean of all rows.
    """

    rows: float
    weight: float  # of w
    deviation: float  # of w * d
    squared_deviation: float  # of w * d**2
    residual: float  # of w * e
    absolute_residual: float  # of w * |e|
    squared_residual: float  # of w * e**2


def parameters(formula: Formula, learned: Mapping[str, int]) -> int:
    """How many numbers were fitted: all but whole exponents, and those behind learned inputs."""
    count = _numbers(formula)
    if learned:
        count += sum(learned.get(name, 0) for name in names(formula))
    return count


def _numbers(formula: Formula) -> int:
    if not isinstance(formula, Call):
        return int(isinstance(formula, float))
    last = formula.arguments[-1]
    has_whole_exponent = formula.function == "pow" and isinstance(last, float) and last % 1 == 0
    return sum(map(_numbers, formula.arguments)) - has_whole_exponent


def score(formulas: Sequence[Formula], rows: Rows, training: bool) -> list[Errors | None]:
    fitted = [parameters(formula, rows.learned) if training else 0 for formula in formulas]
    return measure(batches(formulas, rows.inputs, len(rows)), rows, fitted)


def errors_of(predicted: Floats, rows: Rows, fitted: int = 0) -> Errors | None:
    """Those of one model, which has `fitted` so many numbers to these rows."""
    return measure([(slice(None), predicted[None])], rows, [fitted])[0]


def measure(
    predictions: Iterable[tuple[slice, Floats]], rows: Rows, fitted: Sequence[int]
) -> list[Errors | None]:
    """The errors of several models, from batches that hold a row of predictions for each."""
    if not len(rows):
        return [None] * len(fitted)
    level = rows.level
    totals = np.zeros((len(fitted), len(Sums._fields)))
    is_sampled, shares = _median_rows(rows.target), []
    for batch, predicted in predictions:
        actual = rows.target[batch][is_sampled[batch]]
        with np.errstate(over="ignore"):
            shares.append(np.abs((predicted[:, is_sampled[batch]] - actual) / actual))
        sums = _sums(predicted, rows.target[batch], rows.weights[batch], level)
        with np.errstate(over="ignore", invalid="ignore"):
            totals += sums
    return [
        _errors(Sums(*total), level, count, _median(own))
        for total, count, own in zip(totals.tolist(), fitted, np.hstack(shares), strict=True)
    ]


def _median_rows(actual: Floats) -> Mask:
    """A random sample, since every so many rows might be one hour of the day."""
    rows: Mask = actual != 0
    count = np.count_nonzero(rows)
    if count > MEDIAN_ROWS:
        rows &= np.random.default_rng(0).random(len(rows), np.float32) < MEDIAN_ROWS / count
    return rows


def _median(values: Floats) -> float | None:
    ordered = np.sort(values)  # quicker than np.median, and NaN goes last
    known = int(ordered.searchsorted(np.nan))
    if not known:
        return None
    median = float(ordered[(known - 1) // 2] / 2 + ordered[known // 2] / 2)
    return median if math.isfinite(median) else None


def _sums(predicted: Floats, actual: Floats, weights: Floats, level: float) -> Floats:
    """A row of `Sums` for each model's row of predictions."""
    deviations = actual - level
    weighted = weights * deviations
    of_target = np.array([np.ones(len(actual)), weights, weighted, weighted * deviations])
    residuals = actual - predicted
    undefined = np.isnan(residuals)
    if undefined.any():
        residuals[undefined] = 0
        target_sums = ~undefined @ of_target.T
    else:
        target_sums = np.tile(of_target.sum(axis=1), (len(predicted), 1))
    # The residuals are overwritten, since they are the largest array here.
    with np.errstate(over="ignore", invalid="ignore"):
        residual = residuals @ weights
        absolute_residual = np.abs(residuals, out=residuals) @ weights
        squared_residual = np.square(residuals, out=residuals) @ weights
    return np.column_stack([target_sums, residual, absolute_residual, squared_residual])


def _errors(sums: Sums, level: float, fitted: int, relative: float | None) -> Errors | None:
    """With residuals e on n rows, and p fitted numbers, and where all weights are equal:

    CV(RMSE) = sqrt(sum(e**2) / (n - p)) / |mean(y)|
    NMBE = sum(e) / (n - p) / mean(y)
    """
    if not sums.rows or not math.isfinite(sums.squared_residual):
        return None
    mean_deviation = sums.deviation / sums.weight
    mean = level + mean_deviation
    variance = max(sums.squared_deviation / sums.weight - mean_deviation**2, 0)
    mse = sums.squared_residual / sums.weight
    bias = sums.residual / sums.weight
    free_share = (sums.rows - fitted) / sums.rows
    has_relative = sums.rows > fitted and abs(mean) > NEAR_ZERO * math.sqrt(variance)
    return Errors(
        rows=int(sums.rows),
        rmse=math.sqrt(mse),
        mae=sums.absolute_residual / sums.weight,
        r2=1 - mse / variance if variance > NO_VARIANCE * mse else None,
        cv_rmse=math.sqrt(mse / free_share) / abs(mean) if has_relative else None,
        nmbe=bias / free_share / mean if has_relative else None,
        relative=relative,
    )
