"""Proof, by interval arithmetic, that a formula only rises or only falls with an input."""

import math
from collections.abc import Mapping

from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.formula.intervals import ONE, ZERO, Interval, chain
from biogp.engine.formula.tree import Formula


def obeys(formula: Formula, directions: Mapping[str, int], ranges: Mapping[str, Interval]) -> bool:
    """`directions` has 1 where the formula must not fall with a variable, -1 for the reverse."""
    try:
        slopes = [(sign, _analyse(formula, name, ranges)[1]) for name, sign in directions.items()]
    except ArithmeticError, ValueError:
        return False
    return all(sign * low >= 0 and sign * high >= 0 for sign, (low, high) in slopes)


def _analyse(
    formula: Formula, name: str, ranges: Mapping[str, Interval]
) -> tuple[Interval, Interval]:
    """The range of a formula's values, and that of its slope along one variable."""
    if isinstance(formula, float):
        return (formula, formula), ZERO
    if isinstance(formula, str):
        return ranges[formula], ONE if formula == name else ZERO
    function = FUNCTIONS[formula.function]
    a, along_a = _analyse(formula.arguments[0], name, ranges)
    b, along_b = ZERO, ZERO
    if function.arity == 2:
        b, along_b = _analyse(formula.arguments[1], name, ranges)
    values = function.bounds(a, b)
    if not math.isfinite(values[0] + values[1]):
        raise ArithmeticError
    if along_a == ZERO and along_b == ZERO:
        return values, ZERO
    return values, chain(function.slopes(a, b), along_a, along_b)
