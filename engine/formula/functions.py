"""The function table. A new function is a row here, and its interval rule."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from biogp.engine.formula import intervals
from biogp.engine.formula.intervals import Interval


class Operand(IntEnum):
    """What suits a function's argument, which tells the search how to draw constants for it."""

    ALIKE = 0  # in the same unit as the other argument
    CROSSING = 1  # the same, and now above the other argument, now below it
    FACTOR = 2  # in any unit
    EXPONENT = 3
    CENTRED = 4  # crosses zero
    POSITIVE = 5
    UNITLESS = 6  # varies by about 1


@dataclass(frozen=True)
class Function:
    name: str
    arity: int
    evaluate: Callable[..., Any]
    bounds: Callable[[Interval, Interval], Interval]
    operand: Operand
    odds: float = 1  # how often the `default` preset draws it
    size: int = 1  # the nodes that it takes in print
    partial: bool = False  # whether finite arguments can leave it undefined


def protected_divide(a: Any, b: Any) -> Any:
    """Standard GP's division, which gives 1 where the divisor is next to 0."""
    return np.where(np.abs(b) <= intervals.PROTECTED, 1 + 0 * a, np.divide(a, b))[()]


FUNCTIONS = {
    function.name: function
    for function in (
        Function("add", 2, np.add, intervals.add, Operand.ALIKE, odds=2),
        Function("sub", 2, np.subtract, intervals.sub, Operand.ALIKE, odds=2),
        Function("mul", 2, np.multiply, intervals.mul, Operand.FACTOR, odds=5),
        Function("div", 2, np.divide, intervals.div, Operand.FACTOR, odds=3, partial=True),
        Function("pdiv", 2, protected_divide, intervals.pdiv, Operand.FACTOR, partial=True),
        Function("pow", 2, np.power, intervals.power, Operand.EXPONENT, partial=True),
        Function("neg", 1, np.negative, intervals.neg, Operand.CENTRED),
        Function("square", 1, np.square, intervals.square, Operand.CENTRED, size=2),
        Function("sqrt", 1, np.sqrt, intervals.sqrt, Operand.POSITIVE, odds=0.5, partial=True),
        Function("log", 1, np.log, intervals.log, Operand.POSITIVE, partial=True),
        Function("exp", 1, np.exp, intervals.exp, Operand.UNITLESS, partial=True),
        Function("sin", 1, np.sin, intervals.sin, Operand.UNITLESS),
        Function("cos", 1, np.cos, intervals.cos, Operand.UNITLESS),
        Function("tanh", 1, np.tanh, intervals.tanh, Operand.UNITLESS),
        Function("abs", 1, np.abs, intervals.absolute, Operand.CENTRED, odds=0.5),
        Function("max", 2, np.maximum, intervals.maximum, Operand.CROSSING, odds=1.5),
        Function("min", 2, np.minimum, intervals.minimum, Operand.CROSSING, odds=1.5),
    )
}
