"""A form's neighbours: those with a part more, and those with a part less.

Most new parts start as a factor of 1 or a term of 0, so descent begins from the parent's fit.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from biogp.engine.formula import terms
from biogp.engine.formula.evaluate import Evaluator
from biogp.engine.formula.numbers import is_free
from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import (
    PRODUCTS,
    SUMS,
    Call,
    Formula,
    add_up,
    call,
    map_arguments,
    substitute,
    summands,
    walk,
)
from biogp.engine.search.laws.shapes import UNROUND

IDLE = 1e-150  # a free number that does nothing yet
# Templates of a part S, inputs x and y, an idle number e, a free 1 called u, and a scale k.
FACTORS = ("S*x**e", "S*exp(e*x)", "S*(1 + e*x)", "S/(1 + e*x)", "S*exp(e/x)", "u*S*x", "u*S/x")
PAIR_FACTORS = (
    "u*S*(x - y)",
    "u*S/(x - y)",
    "u*S*(x + y)",
    "u*S/(x + y)",
    "u*S/log(x/y)",
    "u*S*log(x/y)",
    "S*exp(e*x*y)",
)
TERMS = ("S + e*x", "S + e*x**2", "S + e/x", "S + e*log(x)")
PAIR_TERMS = ("S + e*x*y", "S + e*x/y")
BENDS = (
    "S**u",
    "(exp(S/k) - 1)*k",
    "(1 - exp(S/(0 - k)))*k",
    "log(1 + S/k)*k",
    "S/(1 + S/k)",
    "tanh(S/k)*k",
    "atan(S/k)*k",
    "erf(S/k)*k",
    "sin(S/k)*k",
    "S/sqrt(1 + (S/k)**2)",
)
SWAPS = {
    "sin": ("cos",),
    "cos": ("sin",),
    "sqrt": ("log",),
    "log": ("sqrt",),
    "tanh": ("atan", "erf"),
}
PART, SCALE = "the part", "the scale"
CACHED = 4096
HIGHEST_POWER = 12
NEAR = 3  # a number within this factor of 1, or of another, may be just that


class Site(NamedTuple):
    part: Formula
    above: str | None  # the function that it is an argument of
    depth: int  # how many functions above it are no sum
    put: Callable[[Formula], Formula]  # the whole formula, with something else in its place


def sites(
    formula: Formula,
    above: str | None = None,
    depth: int = 0,
    put: Callable[[Formula], Formula] = lambda new: new,
) -> Iterator[Site]:
    yield Site(formula, above, depth, put)
    if isinstance(formula, Call):
        function, arguments = formula.function, formula.arguments
        for place, argument in enumerate(arguments):

            def put_argument(new: Formula, place: int = place) -> Formula:
                return put(Call(function, (*arguments[:place], new, *arguments[place + 1 :])))

            yield from sites(argument, function, depth + (function not in SUMS), put_argument)


def replaced(formula: Formula, part: Formula, new: Formula) -> Formula:
    """Wherever that part stands."""
    if formula == part:
        return new
    if not isinstance(formula, Call):
        return formula
    return map_arguments(formula, lambda each: replaced(each, part, new))


@lru_cache(CACHED)
def _template(text: str, x: str, y: str) -> Formula:
    """Its part and its scale get names that no input has."""
    return substitute(parse(text), {"e": IDLE, "u": UNROUND, "x": x, "y": y, "S": PART, "k": SCALE})


def _filled(text: str, part: Formula, x: str = "", y: str = "", scale: float = 1) -> Formula:
    def filled(node: Formula) -> Formula:
        if not isinstance(node, Call):
            return part if node == PART else scale if node == SCALE else node
        return map_arguments(node, filled)

    return filled(_template(text, x, y))


def _level(part: Formula, evaluate: Evaluator) -> float:
    """Its usual value, with the usual sign."""
    values = evaluate(part)
    return math.copysign(np.abs(values).sum() / len(values), values.sum()) * UNROUND


def longer(formula: Formula, inputs: Sequence[str], evaluate: Evaluator) -> Iterator[Formula]:
    for part, above, depth, put in sites(formula):
        is_number, function = (
            isinstance(part, float),
            part.function if isinstance(part, Call) else None,
        )
        if is_number and above not in (None, *SUMS):
            if not is_free(part) and above == "pow":
                yield put(call("mul", UNROUND, part))
            continue
        is_inside_sum, is_inside_product = above in SUMS, above in PRODUCTS
        grown: list[Formula] = []
        if not (is_inside_product or (is_inside_sum and function in SUMS)):
            grown += [_filled(each, part, x) for each in FACTORS for x in inputs]
            for x, y in combinations(inputs if depth == 0 else (), 2):
                grown += [_filled(each, part, x, y) for each in PAIR_FACTORS]
        if not (is_inside_sum or (is_inside_product and function in PRODUCTS)):
            grown.append(call("add", part, IDLE))
            grown += [_filled(each, part, x) for each in TERMS for x in inputs]
            for x, y in permutations(inputs if above is None or function in SUMS else (), 2):
                grown += [_filled(each, part, x, y) for each in PAIR_TERMS[x > y :]]
            if not is_number:
                scale = 2 * _level(part, evaluate)
                grown += [_filled(each, part, scale=scale) for each in BENDS]
        if isinstance(part, str):
            grown += [call("mul", UNROUND, other) for other in inputs if other != part]
        yield from map(put, grown)


def shorter(formula: Formula, evaluate: Evaluator) -> Iterator[Formula]:
    yield from (_with_simple_powers(formula, step) for step in (0.5, 1))
    yield without_high_powers(formula, evaluate, highest=2)
    for part, above, _, put in sites(formula):
        if isinstance(part, float):
            yield from map(put, _simple_values(part, above == "pow"))
            continue
        level = _level(part, evaluate)
        if above:
            yield put(level)
        if not isinstance(part, Call):
            continue
        for argument in part.arguments:
            if part.function in SUMS:
                is_subtracted = part.function == "sub" and argument is part.arguments[1]
                yield put(call("neg", argument) if is_subtracted else argument)
            elif not isinstance(argument, float) and (own := _level(argument, evaluate)):
                yield put(call("mul", level / own * UNROUND, argument))
        if part.function in SUMS and above not in SUMS:
            yield from map(put, _with_fewer_weights(part))
        yield from map(put, _alike(part))
        if part.function == "mul":
            yield from map(put, _distributed(*part.arguments))


def without_high_powers(
    formula: Formula, evaluate: Evaluator, highest: float = HIGHEST_POWER
) -> Formula:
    """A very high power is an exponential in disguise: (1 + x/n)**n tends to exp(x)."""
    for part in walk(formula):
        if not (isinstance(part, Call) and part.function == "pow"):
            continue
        match part.arguments:
            case base, float(power) if abs(power) > highest:
                values = evaluate(base)
                level = float(values[np.abs(values).argmin()] if power < 0 else values.max())
                scale = float(np.float64(level) ** power)
                rate = call("mul", power / (level or 1), call("sub", base, level))
                return replaced(formula, part, call("mul", scale, call("exp", rate)))
    return formula


def _with_simple_powers(formula: Formula, step: float) -> Formula:
    """All at once, and never 0: a group such as a*b/c often shows as a**0.7*b**0.7/c**0.7."""
    if not isinstance(formula, Call):
        return formula
    arguments = [_with_simple_powers(each, step) for each in formula.arguments]
    if formula.function == "pow" and isinstance(power := arguments[1], float):
        arguments[1] = math.copysign(max(round(abs(power) / step), 1) * step, power)
    return Call(formula.function, tuple(arguments))


def _simple_values(value: float, is_exponent: bool) -> set[float]:
    if not is_free(value):
        return set()
    if is_exponent:
        return {round(2 * value) / 2, float(math.floor(value)), float(math.ceil(value))}
    return {math.copysign(1, value)} if 1 / NEAR < abs(value) < NEAR else set()


def _with_fewer_weights(total: Formula) -> Iterator[Formula]:
    """One weight is taken out in front, where another may absorb it; or two terms share theirs."""
    constant, weighted = terms.split(total)
    weighted += [(constant, 1.0)] if constant else []
    for place, (weight, _) in enumerate(weighted):
        if is_free(weight):
            inside = [(each / weight, term) for each, term in weighted]
            yield call("mul", weight, terms.join(0, inside))
        for other in range(place):
            ratio = weighted[other][0] / (weight or math.inf)
            if 1 / NEAR < abs(ratio) < NEAR and is_free(weight):
                shared = call("add" if ratio > 0 else "sub", weighted[place][1], weighted[other][1])
                rest = [each for index, each in enumerate(weighted) if index not in (place, other)]
                yield terms.join(0, [(weight, shared), *rest])


def _distributed(left: Formula, right: Formula) -> Iterator[Formula]:
    """No shorter, but each term may then lose a factor."""
    for total, factor in ((left, right), (right, left)):
        if len(parts := summands(total)) > 1 and not isinstance(factor, float):
            yield add_up(0.0, [(sign, call("mul", each, factor)) for sign, each in parts])


def _alike(part: Call) -> Iterator[Formula]:
    """The same part by another function, or with a phase of nothing."""
    for function in SWAPS.get(part.function, ()):
        yield Call(function, part.arguments)
    if part.function in ("sin", "cos") and len(summands(part.arguments[0])) > 1:
        angle = terms.join(0, terms.split(part.arguments[0])[1])
        yield from (call(function, angle) for function in ("sin", "cos"))
    if part.function == "pow" and is_free(part.arguments[1]):
        yield call("log", part.arguments[0])
