"""Finish a short formula: tune all of its numbers in float64, and snap them to simple values."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.formula.intervals import UNDEFINED, Interval
from biogp.engine.formula.numbers import is_free
from biogp.engine.formula.simplify import simplify
from biogp.engine.formula.tree import Call, Formula, names, size, substitute, walk
from biogp.engine.front.refit import DIGITS_OF_ERROR, DIGITS_OF_SPREAD, shortest
from biogp.engine.inputs.ranges import extent
from biogp.engine.inputs.rows import Rows
from biogp.engine.statistics.nonlinear import Effort, Point, named, tune

EXACT_RMSE = 1e-9  # an RMSE under this share of the target's spread is rounding

# These bound the time that one formula takes.
MAX_NUMBERS = 14
MAX_FAILED_SNAPS = 6
# Some numbers have no effect, or the same as others. "trf" then converges too slowly for an exact
# fit, and the last digits of "lm" can differ between equal calls.
QUICK = Effort("dogbox", evaluations=20, least_gain=2e-3)

SLOPE_NOISE = 1e-5  # of the target's spread; a predicted cost under this may well be none
RIDGE = 1e-14  # keeps a matrix invertible where two numbers do the same work
NEARLY_HALF = 1e-6  # a factor this close to a half or a whole, relatively, may be one


def polish(formula: Formula, rows: Rows) -> Formula:
    """The formula tuned, snapped and rounded, or as it was if it cannot be tuned or would grow.

    For example, 2.9999*x**2.0001 + 0.0002 becomes 3*x**2 on rows that follow that law.
    """
    if not 0 < len(named(formula, is_free)[1]) <= MAX_NUMBERS or not rows.spread:
        return formula
    ranges = {name: extent(name, rows) for name in names(formula)}
    with np.errstate(all="ignore"):
        tuned = _tune(formula, rows)
        if tuned and tuned.error < EXACT_RMSE * rows.spread:
            tuned = _tune(simplify(without_idle_branches(tuned.formula, rows)), rows)
        elif tuned and _poles(tuned.formula, ranges) > _poles(formula, ranges):
            return formula
        if tuned is None:
            return formula
        snapped = _snap(tuned, rows, ranges)
        rounded = _rounded(snapped, rows)
        is_safe = _poles(rounded, ranges) <= _poles(snapped.formula, ranges)
    return min(simplify(rounded if is_safe else snapped.formula), formula, key=size)


def _tune(formula: Formula, rows: Rows) -> Point | None:
    return tune(*named(formula, is_free), rows, QUICK)


def _snap(tuned: Point, rows: Rows, ranges: Mapping[str, Interval]) -> Point:
    """Make numbers simple, one at a time, while the error allows and no pole comes of it."""
    # By Schwarz's criterion, a number is needed if it cuts the squared error by a share log(n)/n.
    allowance = math.log(len(rows)) / len(rows) * tuned.error**2 + (EXACT_RMSE * rows.spread) ** 2
    most_cost = allowance + (SLOPE_NOISE * rows.spread) ** 2
    options = _snaps(tuned, most_cost)
    failures = 0
    while failures < MAX_FAILED_SNAPS:
        option = next(options, None)
        if option is None:
            break
        snapped = _tune(option, rows)
        if (
            snapped
            and snapped.error < math.sqrt(tuned.error**2 + allowance)
            and _poles(snapped.formula, ranges) <= _poles(tuned.formula, ranges)
        ):
            tuned = snapped
            options = _snaps(tuned, most_cost)
        else:
            failures += 1
    return tuned


def _snaps(tuned: Point, most_cost: float) -> Iterator[Formula]:
    """Formulas with one number made simple and the others adjusted to it, the cheapest first.

    With slopes J and C = inv(J'J), moving number i by d adds d**2 / C[i, i] to the squared error,
    once each number j has moved by d * C[i, j] / C[i, i]. That is its cost.
    """
    # C is of columns of length 1, so that the ridge is as small for each.
    lengths = tuned.effects + 1e-300  # a number may have no effect at all
    unit = tuned.slopes / lengths
    covariance = np.linalg.inv(unit.T @ unit + RIDGE * np.eye(len(lengths)))
    exponents = _exponents(tuned.template)
    options = []
    for index, (name, value) in enumerate(tuned.constants.items()):
        for simple in _simple_values(value, is_exponent=name in exponents):
            cost = np.square((simple - value) * lengths[index]) / covariance[index, index]
            if cost < most_cost and not is_free(simple):
                options.append((cost, index, simple))
    for _, index, simple in sorted(options):
        move = (simple - tuned.values[index]) * lengths[index]
        values = tuned.values + covariance[index] / covariance[index, index] * move / lengths
        values[index] = simple
        yield simplify(_with_values(tuned, values))


def _simple_values(value: float, is_exponent: bool) -> set[float]:
    nearest_half = round(2 * value) / 2
    if is_exponent:
        return {nearest_half}
    simple = {0.0, math.copysign(1, value)}
    if math.isclose(nearest_half, value, rel_tol=NEARLY_HALF):
        simple.add(nearest_half)
    return simple


def _rounded(tuned: Point, rows: Rows) -> Formula:
    """The formula, with only those digits of each number that move its predictions."""
    negligible = max(DIGITS_OF_ERROR * tuned.error, DIGITS_OF_SPREAD * rows.spread)
    tolerances = np.minimum(negligible / tuned.effects, np.abs(tuned.values))
    values = list(map(shortest, tuned.values.tolist(), tolerances.tolist(), strict=True))
    return _with_values(tuned, np.array(values))


def without_idle_branches(formula: Formula, rows: Rows) -> Formula:
    """A `max`, `min` or `abs` that always gives the same argument is that argument."""
    if not isinstance(formula, Call):
        return formula
    arguments = tuple(without_idle_branches(each, rows) for each in formula.arguments)
    formula = Call(formula.function, arguments)
    if formula.function in ("max", "min", "abs"):
        values = evaluate(formula, rows.inputs, len(rows))
        for argument in arguments:
            if np.array_equal(values, evaluate(argument, rows.inputs, len(rows))):
                return argument
    return formula


def _exponents(formula: Formula) -> set[Formula]:
    calls = (node for node in walk(formula) if isinstance(node, Call))
    return {each.arguments[1] for each in calls if each.function == "pow"}


def _poles(formula: Formula, ranges: Mapping[str, Interval]) -> int:
    """How many divisors may be 0 within the inputs' ranges."""
    count = 0
    for node in walk(formula):
        match node:
            case Call("div", (_, divisor)):
                pass
            case Call("pow", (divisor, float(exponent))) if exponent < 0:
                pass
            case _:
                continue
        low, high = _bounds(divisor, ranges)
        count += not (low > 0 or high < 0)
    return count


def _bounds(formula: Formula, ranges: Mapping[str, Interval]) -> Interval:
    if not isinstance(formula, Call):
        return ranges[formula] if isinstance(formula, str) else (formula, formula)
    arguments = [_bounds(each, ranges) for each in formula.arguments]
    if not np.isfinite(arguments).all():
        return UNDEFINED
    try:
        return FUNCTIONS[formula.function].bounds(arguments[0], arguments[-1])
    except ArithmeticError, ValueError:
        return UNDEFINED


def _with_values(tuned: Point, values: Floats) -> Formula:
    return substitute(tuned.template, dict(zip(tuned.constants, values.tolist(), strict=True)))
