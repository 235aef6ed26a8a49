"""Levenberg-Marquardt on all the free numbers of one formula, in float64.

A form is fitted thousands of times a second, which SciPy's solvers are too slow for.
"""

import inspect
import math
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np

from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.formula.functions import FUNCTIONS, Function, Operand
from biogp.engine.search.runtime.jit import entry, kernel, switch
from biogp.engine.search.trees.nodes import ADD, CODES, MUL, SUB

DIV, POW, SQUARE, EXP, LOG = (CODES[name] for name in ("div", "pow", "square", "exp", "log"))
# A node's code is its function's, or one of these. An input's is INPUT less its place.
FIXED, FREE, INPUT = -1, -2, -3
MOST_NODES, MOST_NUMBERS = 64, 14
ARITIES = np.array([each.arity for each in FUNCTIONS.values()])
IS_UNITLESS = np.array([each.operand == Operand.UNITLESS for each in FUNCTIONS.values()])
NUDGE = 1e-7  # of an argument, to measure a function's slope
STEPS, RETRIES = 60, 6
FIRST_DAMPING, LEAST_DAMPING, DAMPING_RISE, DAMPING_FALL = 1e-6, 1e-14, 30, 8
LEAST_GAIN = 1e-4  # of the error; a step that takes off less is the last
NO_GAIN = 1e-7  # and one that promises less is not tried
HOPE = 6  # steps; after them, further ones like the last must be able to reach the bar
AFAR = 1.5  # times the bar, in a start's error
WIDEST_LEAP = 60  # in the logarithm of a factor

Grid = Annotated[Floats, 2]  # dimensions


class Desk(NamedTuple):
    """The rows, and room to work on one formula. The last index of a matrix is the row's."""

    inputs: Grid
    target: Floats
    roots: Floats  # of the weights, which add up to 1
    codes: Integers  # of the nodes, in prefix order
    numbers: Floats  # by node
    seconds: Integers  # by node, where its second argument starts
    ends: Integers  # and where its subtree ends
    holds_free: Integers  # whether there is a free number in that subtree
    is_factor: Integers  # 1 if the formula is in proportion to it, and -1 if to its inverse
    free: Integers  # the nodes of the free numbers
    values: Grid  # by node
    slopes: Grid  # by node, of the residuals
    scratch: Grid  # the residuals, and a nudged argument
    normal: Grid  # J'J, with J'r as a last column
    solved: Grid  # the same, as it is reduced
    kept: Floats  # the free numbers before a step


def _loop(function: Function) -> Callable[..., None]:
    scalar: Any = (
        kernel(function.scalar) if inspect.isfunction(function.scalar) else function.scalar
    )

    def unary(out: Floats, first: Floats, second: Floats) -> None:
        for row in range(len(out)):
            out[row] = scalar(first[row])

    def binary(out: Floats, first: Floats, second: Floats) -> None:
        for row in range(len(out)):
            out[row] = scalar(first[row], second[row])

    loop = unary if function.arity == 1 else binary
    loop.__qualname__ = f"exactly_{function.name}"
    return kernel(loop)


_apply = switch([_loop(function) for function in FUNCTIONS.values()])


@entry
def descend(desk: Desk, length: int, is_relative: bool, bar: float) -> float:
    """The least mean square near the present numbers. It gives up if that will be above `bar`."""
    count = _read(desk, length)
    error = _error(desk, length, is_relative)
    if _rescaled(desk, count, is_relative):
        error = _error(desk, length, is_relative)
    damping = FIRST_DAMPING
    for step in range(STEPS if count and error < math.inf else 0):
        _differentiate(desk, length, is_relative)
        _gather(desk, count)
        trial = math.inf
        for _ in range(RETRIES):
            promised = _move(desk, count, damping)
            # Even a straight path may not get there. But from afar, or damped, none is straight.
            is_straight = damping <= FIRST_DAMPING and (step > 0 or error < AFAR * bar)
            if is_straight and (error - promised > bar or promised < NO_GAIN * error):
                break
            trial = _error(desk, length, is_relative)
            if trial < error:
                break
            damping = max(DAMPING_RISE * damping, FIRST_DAMPING)
        if not trial < error:
            for index in range(count):
                desk.numbers[desk.free[index]] = desk.kept[index]
            break
        gain, error = error - trial, trial
        damping = max(damping / DAMPING_FALL, LEAST_DAMPING)
        if gain < LEAST_GAIN * error and (damping < FIRST_DAMPING or step > HOPE):
            break
        if step > HOPE and error * (error / (error + gain)) ** (STEPS - step) > bar:
            break
    return error


@entry
def linearise(desk: Desk, length: int, is_relative: bool) -> int:
    """Leave the residuals and their slopes on the desk, and return how many numbers are free."""
    count = _read(desk, length)
    _error(desk, length, is_relative)
    _differentiate(desk, length, is_relative)
    return count


@kernel
def _read(desk: Desk, length: int) -> int:
    """Find the formula's shape and its free numbers."""
    count = 0
    for node in range(length - 1, -1, -1):
        code = desk.codes[node]
        desk.ends[node], desk.holds_free[node], desk.is_factor[node] = node + 1, code == FREE, 0
        if code >= 0:
            second = desk.ends[node + 1] if ARITIES[code] == 2 else node + 1
            desk.seconds[node], desk.ends[node] = second, desk.ends[second]
            desk.holds_free[node] = desk.holds_free[node + 1] | desk.holds_free[second]
        elif code == FREE:
            desk.free[count] = node
            count += 1
    desk.is_factor[0] = 1
    for node in range(length):
        code = desk.codes[node]
        if code in (MUL, DIV):
            desk.is_factor[node + 1] = desk.is_factor[node]
            desk.is_factor[desk.seconds[node]] = desk.is_factor[node] * (1 if code == MUL else -1)
    for node in range(length - 1, -1, -1):
        if not desk.holds_free[node]:
            _evaluate(desk, node)
    return count


@kernel
def _evaluate(desk: Desk, node: int) -> None:
    code, out = desk.codes[node], desk.values[node]
    if code == POW and desk.codes[desk.seconds[node]] == FIXED:
        code = SQUARE if desk.numbers[desk.seconds[node]] == 2 else POW  # it is many times quicker
    if code >= 0:
        _apply(code, (out, desk.values[node + 1], desk.values[desk.seconds[node]]))
    elif code <= INPUT:
        column = desk.inputs[INPUT - code]
        for row in range(len(out)):
            out[row] = column[row]
    else:
        for row in range(len(out)):
            out[row] = desk.numbers[node]


@kernel
def _error(desk: Desk, length: int, is_relative: bool) -> float:
    for node in range(length - 1, -1, -1):
        if desk.holds_free[node]:
            _evaluate(desk, node)
    predicted, residuals, squares = desk.values[0], desk.scratch[0], 0.0
    for row in range(len(predicted)):
        if is_relative:
            residuals[row] = math.log(desk.target[row] / predicted[row]) * desk.roots[row]
        else:
            residuals[row] = (desk.target[row] - predicted[row]) * desk.roots[row]
        squares += residuals[row] * residuals[row]
    return squares if squares < math.inf else math.inf


@kernel
def _rescaled(desk: Desk, count: int, is_relative: bool) -> bool:
    """Give a factor of the whole formula its best value, which may have the other sign."""
    for index in range(count):
        node = desk.free[index]
        if desk.is_factor[node]:
            predicted, above, below = desk.values[0], 0.0, 0.0
            for row in range(len(predicted)):
                above += desk.target[row] * predicted[row] * desk.roots[row] ** 2
                below += (predicted[row] * desk.roots[row]) ** 2
            factor = math.copysign(1, above) if is_relative else above / below
            if not 0 < abs(factor) < math.inf or abs(factor - 1) < NUDGE:
                return False
            desk.numbers[node] *= factor if desk.is_factor[node] > 0 else 1 / factor
            return True
    return False


@kernel
def _differentiate(desk: Desk, length: int, is_relative: bool) -> None:
    """From the root down, the slope of the weighted predictions along each node."""
    for row in range(len(desk.target)):
        desk.slopes[0, row] = desk.roots[row] / (desk.values[0, row] if is_relative else 1)
    for node in range(length):
        if desk.codes[node] < 0:
            continue
        if desk.holds_free[node + 1]:
            _pass_down(desk, node, node + 1)
        if desk.seconds[node] > node + 1 and desk.holds_free[desk.seconds[node]]:
            _pass_down(desk, node, desk.seconds[node])


@kernel
def _pass_down(desk: Desk, node: int, argument: int) -> None:
    code, is_first = desk.codes[node], argument == node + 1
    first, second = desk.values[node + 1], desk.values[desk.seconds[node]]
    above, out, value = desk.slopes[node], desk.slopes[argument], desk.values[node]
    if code in (ADD, SUB):
        sign = 1.0 if is_first or code == ADD else -1.0
        for row in range(len(out)):
            out[row] = sign * above[row]
    elif code in (MUL, EXP):
        other = value if code == EXP else second if is_first else first
        for row in range(len(out)):
            out[row] = above[row] * other[row]
    elif code == DIV:
        for row in range(len(out)):
            out[row] = above[row] * (1 if is_first else -value[row]) / second[row]
    elif code == LOG:
        for row in range(len(out)):
            out[row] = above[row] / first[row]
    elif code == POW:
        for row in range(len(out)):
            rate = second[row] / first[row] if is_first else math.log(first[row])
            slope = above[row] * value[row] * rate
            out[row] = slope if abs(slope) < math.inf else 0.0
    else:
        own, nudged = desk.values[argument], desk.scratch[1]
        least = 1.0 if IS_UNITLESS[code] else 1e-200
        for row in range(len(out)):
            nudged[row] = own[row] + NUDGE * max(abs(own[row]), least)
        _apply(code, (out, nudged, second) if is_first else (out, first, nudged))
        for row in range(len(out)):
            slope = above[row] * ((out[row] - value[row]) / (nudged[row] - own[row]))
            out[row] = slope if abs(slope) < math.inf else 0.0


@kernel
def _gather(desk: Desk, count: int) -> None:
    for index in range(count):
        desk.kept[index] = desk.numbers[desk.free[index]]
        own = desk.slopes[desk.free[index]]
        for column in range(index, count + 1):
            other = desk.slopes[desk.free[column]] if column < count else desk.scratch[0]
            total = 0.0
            for row in range(len(own)):
                total += own[row] * other[row]
            desk.normal[index, column] = total


@kernel
def _move(desk: Desk, count: int, damping: float) -> float:
    """Step from the kept numbers, by Gaussian elimination. Return the gain that it promises."""
    solved = desk.solved
    for index in range(count):
        for column in range(index, count + 1):
            solved[index, column] = desk.normal[index, column]
        solved[index, index] = desk.normal[index, index] * (1 + damping) + 1e-300
    for index in range(count):
        for later in range(index + 1, count):
            share = solved[index, later] / solved[index, index]
            for column in range(later, count + 1):
                solved[later, column] -= share * solved[index, column]
    promised = 0.0
    for index in range(count - 1, -1, -1):
        for later in range(index + 1, count):
            solved[index, count] -= solved[index, later] * solved[later, count]
        solved[index, count] /= solved[index, index]
        node, before, step = desk.free[index], desk.kept[index], solved[index, count]
        promised += step * desk.normal[index, count]
        if desk.is_factor[node]:
            # It trades against exponents, along a path that is straight in logs.
            leap = min(max(step / before, -WIDEST_LEAP), WIDEST_LEAP)
            desk.numbers[node] = before * math.exp(leap)
        else:
            desk.numbers[node] = before + step
    return promised
