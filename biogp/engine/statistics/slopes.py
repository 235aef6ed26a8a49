"""A formula's exact slopes along its named constants, by the chain rule from the root down."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.formula.intervals import PROTECTED
from biogp.engine.formula.tree import Call, Formula

# For each function, its derivative along each argument, from its value v and its arguments.
DERIVATIVES: dict[str, tuple[Callable[..., Any], ...]] = {
    "add": (lambda v, a, b: 1.0, lambda v, a, b: 1.0),
    "sub": (lambda v, a, b: 1.0, lambda v, a, b: -1.0),
    "mul": (lambda v, a, b: b, lambda v, a, b: a),
    "div": (lambda v, a, b: 1 / b, lambda v, a, b: -v / b),
    "pdiv": (
        lambda v, a, b: (abs(b) > PROTECTED) / b,
        lambda v, a, b: (abs(b) > PROTECTED) * -v / b,
    ),
    "pow": (lambda v, a, b: b * a ** (b - 1), lambda v, a, b: v * np.log(a)),
    "neg": (lambda v, a: -1.0,),
    "square": (lambda v, a: 2 * a,),
    "sqrt": (lambda v, a: 0.5 / v,),
    "log": (lambda v, a: 1 / a,),
    "exp": (lambda v, a: v,),
    "sin": (lambda v, a: np.cos(a),),
    "cos": (lambda v, a: -np.sin(a),),
    "tanh": (lambda v, a: 1 - v * v,),
    "atan": (lambda v, a: 1 / (1 + a * a),),
    "erf": (lambda v, a: 2 / math.sqrt(math.pi) * np.exp(-a * a),),
    "abs": (lambda v, a: np.sign(a),),
    "max": (lambda v, a, b: 1.0 * (a >= b), lambda v, a, b: 1.0 * (a < b)),
    "min": (lambda v, a, b: 1.0 * (a <= b), lambda v, a, b: 1.0 * (a > b)),
}


@dataclass(slots=True)
class _Node:
    formula: Formula
    value: Any  # one number, or one for each row
    arguments: Sequence[_Node] = ()
    has_constant: bool = False


def with_slopes(
    formula: Formula, constants: Mapping[str, float], inputs: Mapping[str, Floats], rows: int
) -> Floats | None:
    """A row of slopes for each constant, and last the formula's values. None if undefined."""
    found = np.zeros((len(constants) + 1, rows))
    slopes = dict(zip(constants, found, strict=False))
    with np.errstate(all="ignore"):
        try:
            root = _evaluated(formula, constants, inputs)
        except FloatingPointError:
            return None
        found[-1] = root.value
        _hand_down(root, np.float64(1), slopes)
    return found if np.isfinite(found).all() else None


def _evaluated(
    formula: Formula, constants: Mapping[str, float], inputs: Mapping[str, Floats]
) -> _Node:
    if not isinstance(formula, Call):
        if not isinstance(formula, str):
            return _Node(formula, np.float64(formula))
        if formula in constants:
            return _Node(formula, np.float64(constants[formula]), (), True)
        return _Node(formula, inputs[formula])
    function = FUNCTIONS[formula.function]
    arguments, values, has_constant = [], [], False
    for each in formula.arguments:
        argument = _evaluated(each, constants, inputs)
        arguments.append(argument)
        values.append(argument.value)
        has_constant |= argument.has_constant
    value = function.evaluate(*values)
    if function.partial and np.count_nonzero(~np.isfinite(value)):
        raise FloatingPointError
    return _Node(formula, value, arguments, has_constant)


def _hand_down(node: _Node, slope: Any, slopes: dict[str, Floats]) -> None:
    """`slope` is that of the whole formula along this node's value."""
    if isinstance(node.formula, Call):
        values = [each.value for each in node.arguments]
        derivatives = DERIVATIVES[node.formula.function]
        for argument, derivative in zip(node.arguments, derivatives, strict=True):
            if argument.has_constant:
                _hand_down(argument, slope * derivative(node.value, *values), slopes)
    elif isinstance(node.formula, str) and node.has_constant:
        # NaN is 0 times infinity, as for sqrt(c*x) or x**c at x = 0, where c has no effect.
        is_idle = np.isnan(slope)
        slopes[node.formula] += np.where(is_idle, 0, slope) if np.count_nonzero(is_idle) else slope
