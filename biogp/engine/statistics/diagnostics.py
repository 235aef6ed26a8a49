"""Tests on a formula's training residuals, and what each input contributes."""

import math

import numpy as np
from pydantic import BaseModel

from biogp.engine.common.arrays import Floats
from biogp.engine.common.stopping import checkpoint
from biogp.engine.formula import terms
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.text import write
from biogp.engine.formula.tree import Formula, names
from biogp.engine.inputs.rows import Rows
from biogp.engine.statistics.significance import (
    LinearFit,
    Statistic,
    durbin_watson,
    jarque_bera,
    white,
)

SIGNIFICANCE = 0.05
SAMPLE_ROWS = 20_000  # for White's test and the importances
MOST_WHITE_COLUMNS = 150
ALL_CLEAR = (1.5, 2.5)  # the customary band for Durbin-Watson
ROUNDING = 1e-9  # of the target's spread; residuals that are all smaller have nothing to test
LARGEST_CHANGE = 1e150  # in a prediction; its square is still finite


class Coefficient(BaseModel):
    term: str
    estimate: float
    standard_error: float | None
    p_value: float | None


class Test(BaseModel):
    statistic: float | None
    p_value: float | None
    meaning: str


class Input(BaseModel):
    name: str
    importance: float
    """Its share of the squared error that shuffling each input in turn adds."""
    correlation: float | None


class Diagnostics(BaseModel):
    rows: int
    coefficients: list[Coefficient]
    tests: dict[str, Test]
    inputs: list[Input]


def diagnose(formula: Formula, train: Rows) -> Diagnostics:
    """The formula's terms are taken as given, which flatters the p-values of searched ones."""
    constant, parts = terms.split(formula)
    columns = np.column_stack(
        [np.ones(len(train)), *(evaluate(term, train.inputs, len(train)) for _, term in parts)]
    )
    design, to_term_weights = _standardised(columns)
    predicted = evaluate(formula, train.inputs, len(train))
    residuals = (train.target - predicted) * np.sqrt(train.weights)
    with np.errstate(all="ignore"):
        fitted = LinearFit(design, train.target, train.weights)
        errors, p_values = fitted.t_tests(to_term_weights)
        if np.abs(residuals).max() <= ROUNDING * train.spread * math.sqrt(train.weights.max()):
            residuals[:] = math.nan
        tests = _tests(fitted, residuals, design, predicted)
        inputs = _inputs(formula, train)
    estimates = [(constant, "1"), *((weight, write(term)) for weight, term in parts)]
    coefficients = [
        Coefficient(
            term=term, estimate=estimate, standard_error=_finite(error), p_value=_finite(p_value)
        )
        for (estimate, term), error, p_value in zip(estimates, errors, p_values, strict=True)
    ]
    return Diagnostics(rows=len(train), coefficients=coefficients, tests=tests, inputs=inputs)


def _standardised(columns: Floats) -> tuple[Floats, Floats]:
    """Columns that keep a solve accurate, and the matrix from their weights to the original ones.

    The first column is the constant, and stays as it is.
    """
    means = columns.mean(axis=0)
    means[0] = 0
    spreads = columns.std(axis=0)
    spreads[spreads == 0] = 1
    to_original = np.diag(1 / spreads)
    to_original[0] -= means / spreads
    return (columns - means) / spreads, to_original


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _tests(
    fitted: LinearFit, residuals: Floats, design: Floats, predicted: Floats
) -> dict[str, Test]:
    serial = durbin_watson(residuals)
    return {
        "wald": _verdict(
            fitted.wald(),
            "The terms together explain more of the target than chance would.",
            "The terms together explain no more of the target than chance might.",
        ),
        "jarque_bera": _verdict(
            jarque_bera(residuals),
            "The residuals are skewed or heavy-tailed, rather than normally distributed.",
            "The residuals are consistent with a normal distribution.",
        ),
        "durbin_watson": _verdict(
            serial,
            "Neighbouring rows have related residuals, so the standard errors are unreliable.",
            "A row's residual says little about the next one's.",
            rejects=not ALL_CLEAR[0] <= serial.value <= ALL_CLEAR[1],
        ),
        "white": _verdict(
            _white(residuals, design, predicted),
            "The size of the errors depends on the inputs, so no one figure fits all rows.",
            "The size of the errors shows no dependence on the inputs.",
        ),
    }


def _verdict(result: Statistic, if_so: str, if_not: str, rejects: bool = False) -> Test:
    statistic, p_value = map(_finite, result)
    if statistic is None:
        meaning = "The test does not apply: the fit is exact or constant, or has too few rows."
    elif rejects or (p_value is not None and p_value < SIGNIFICANCE):
        meaning = if_so
    else:
        meaning = if_not
    return Test(statistic=statistic, p_value=p_value, meaning=meaning)


def _white(residuals: Floats, design: Floats, predicted: Floats) -> Statistic:
    """On the terms' squares and products or, where those are too many, on the prediction's."""
    count = design.shape[1]
    if count == 1 or not np.isfinite(residuals).all():
        return Statistic()
    products = count * (count + 1) / 2
    if products > min(MOST_WHITE_COLUMNS, len(design) / 2):
        design = np.column_stack([design[:, 0], (predicted - predicted.mean()) / predicted.std()])
    step = math.ceil(len(design) / SAMPLE_ROWS)
    return white(residuals[::step], design[::step])


def _inputs(formula: Formula, train: Rows) -> list[Input]:
    rows = train.sample(SAMPLE_ROWS)
    order = np.random.default_rng(0).permutation(len(rows))
    before = evaluate(formula, rows.inputs, len(rows))
    harm = {}
    for name in names(formula):
        checkpoint(len(rows) * len(rows.inputs))
        shuffled = rows.inputs | {name: rows.inputs[name][order]}
        change = evaluate(formula, shuffled, len(rows)) - before
        harm[name] = rows.mean(np.nan_to_num(change.clip(-LARGEST_CHANGE, LARGEST_CHANGE)) ** 2)
    total = math.fsum(harm.values()) or 1
    return [
        Input(
            name=name,
            importance=harm.get(name, 0) / total,
            correlation=_finite(np.corrcoef(values, train.target)[0, 1]),
        )
        for name, values in train.inputs.items()
    ]
