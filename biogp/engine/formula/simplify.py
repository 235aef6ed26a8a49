"""Rewrite a formula as a shorter one that has the same value wherever the first has any.

A formula is read into a sum of products of powers, where like parts meet and cancel, and is
then written out again. Products are never multiplied out, so no rewrite grows without bound.
"""

import math
from functools import lru_cache, reduce

import numpy as np

from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.formula.tree import (
    Call,
    Formula,
    add_up,
    call,
    chain,
    map_arguments,
    size,
    summands,
)

type Product = tuple[tuple[Formula, float], ...]  # bases and their exponents, sorted
type Sum = dict[Product, float]  # products and their coefficients; () is the constant
CACHED = 4096
LARGEST_EXPONENT = 100  # a larger constant stays inside exp, where the rest may cancel it
SURE_DIGITS = 14  # of a ratio of coefficients; later ones are rounding


def simplify(formula: Formula) -> Formula:
    try:
        shorter = _write_sum(_read(formula))
    except ArithmeticError:
        return without_square(formula)
    if size(shorter) <= size(formula):
        return shorter
    return min(shorter, without_square(formula), key=size)  # x**2 has a node more than square(x)


def without_square(formula: Formula) -> Formula:
    if not isinstance(formula, Call):
        return formula
    formula = map_arguments(formula, without_square)
    return call("pow", formula.arguments[0], 2.0) if formula.function == "square" else formula


@lru_cache(CACHED)
def _read(formula: Formula) -> Sum:
    """The result is shared between callers, who must not change it."""
    if isinstance(formula, str):
        return {((formula, 1.0),): 1.0}
    if not isinstance(formula, Call):
        return _constant(formula)
    if formula.function in ("add", "sub"):
        total: Sum = {}
        for sign, summand in summands(formula):
            for product, coefficient in _read(summand).items():
                total[product] = total.get(product, 0.0) + sign * coefficient
        return {product: _finite(value) for product, value in total.items() if value}
    parts = list(map(_read, formula.arguments))
    if all(map(_is_number, parts)):
        numbers = [part.get((), 0.0) for part in parts]
        with np.errstate(all="ignore"):
            return _constant(float(FUNCTIONS[formula.function].evaluate(*numbers)))
    match formula.function:
        case "neg":
            return {product: -coefficient for product, coefficient in parts[0].items()}
        case "mul":
            return _multiply(*parts)
        case "div":
            return _multiply(parts[0], _raise(parts[1], -1.0))
        case "sqrt":
            return _raise(parts[0], 0.5)
        case "square":
            return _raise(parts[0], 2.0)
        case "pow" if _is_number(parts[1]):
            return _raise(parts[0], parts[1].get((), 0.0))
        case "exp":
            return _exponential(parts[0])
        case "max" | "min" if parts[0] == parts[1]:
            return parts[0]
    written = tuple(map(_write_sum, parts))
    match formula.function, written[0]:
        case "log", Call("exp", (inner,)):
            return _read(inner)
    return {((Call(formula.function, written), 1.0),): 1.0}


def _is_number(parts: Sum) -> bool:
    return not any(parts)  # only the constant's key, (), is false


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise OverflowError
    return value


def _constant(value: float) -> Sum:
    return {(): _finite(value)} if value else {}


def _as_product(parts: Sum) -> tuple[Product, float]:
    if len(parts) > 1:
        return ((_write_sum(parts), 1.0),), 1.0
    return next(iter(parts.items()), ((), 0.0))


def _multiply(left: Sum, right: Sum) -> Sum:
    first, scale = _as_product(left)
    second, other_scale = _as_product(right)
    product = _times(first, second)
    return {product: _finite(scale * other_scale)} if scale and other_scale else {}


def _times(first: Product, second: Product) -> Product:
    if not (first and second):
        return first or second
    exponents = dict(first)
    for base, exponent in second:
        exponents[base] = exponents.get(base, 0.0) + exponent
    bases = sorted(exponents, key=_order)
    return tuple((base, exponents[base]) for base in bases if exponents[base])


@lru_cache(CACHED)
def _order(base: Formula) -> tuple[object, ...]:
    """Names, then numbers, then calls, and each of those alphabetically."""
    if isinstance(base, Call):
        return 2, base.function, *map(_order, base.arguments)
    return int(isinstance(base, float)), str(base)


def _raise(parts: Sum, power: float) -> Sum:
    if power == 0:
        return _constant(1.0)
    product, scale = _as_product(parts)
    if power % 1 == 0:
        return {tuple((base, exponent * power) for base, exponent in product): scale**power}
    # sqrt(a*b) is not sqrt(a)*sqrt(b) where both are negative, nor sqrt(a**2) a.
    base = _write_product(product, math.copysign(1, scale))
    return {((base, power),): abs(scale) ** power}


def _exponential(parts: Sum) -> Sum:
    """exp(c + p*log(x) + rest) is exp(c) * x**p * exp(rest)."""
    factors, rest = [], {}
    for product, coefficient in parts.items():
        match product:
            case ((Call("log", (inner,)), 1.0),):
                factors.append(_raise(_read(inner), coefficient))
            case () if abs(coefficient) < LARGEST_EXPONENT:
                factors.append(_constant(math.exp(coefficient)))
            case _:
                rest[product] = coefficient
    if rest:
        factors.append({((call("exp", _write_sum(rest)), 1.0),): 1.0})
    return reduce(_multiply, factors)


def _write_sum(parts: Sum) -> Formula:
    """The sum written out, or with its common factor in front if that is shorter."""
    plain = _write_terms(parts)
    terms = {product: coefficient for product, coefficient in parts.items() if product}
    if len(terms) < 2:
        return plain
    first, scale = next(iter(terms.items()))
    common = tuple(factor for factor in first if all(factor in product for product in terms))
    magnitudes = map(abs, terms.values())
    if not all(math.isclose(each, abs(scale), rel_tol=10**-SURE_DIGITS) for each in magnitudes):
        scale = 1.0
    if not common and abs(scale) == 1:
        return plain
    rest: Sum = {}
    for product, coefficient in terms.items():
        own_factors = tuple(factor for factor in product if factor not in common)
        rest[own_factors] = float(f"{coefficient / scale:.{SURE_DIGITS}g}")
    factored = _write_terms(_constant(parts.get((), 0.0)) | _multiply({common: scale}, rest))
    return min(plain, factored, key=size)


def _write_terms(parts: Sum) -> Formula:
    terms = list(parts.items())
    if not terms:
        return 0.0
    # A leading -x takes a node more than x does.
    if _is_subtracted(terms[0]):
        terms.sort(key=_is_subtracted)
    rest = [
        (math.copysign(1, value), _write_product(product, abs(value)))
        for product, value in terms[1:]
    ]
    return add_up(_write_product(*terms[0]), rest)


def _is_subtracted(term: tuple[Product, float]) -> bool:
    """A negative constant is not: its sign is part of the number."""
    product, coefficient = term
    return bool(product) and coefficient < 0


def _write_product(product: Product, coefficient: float) -> Formula:
    above, below = _factors(product)
    if abs(coefficient) != 1 or not above:
        above = (coefficient, *above)
    elif coefficient < 0:
        above = (call("neg", above[0]), *above[1:])
    return _fraction(above, below)


@lru_cache(CACHED)
def _factors(product: Product) -> tuple[tuple[Formula, ...], tuple[Formula, ...]]:
    """The factors above the line and below it. Bases that share a power are raised together."""
    above: list[Formula] = []
    below: list[Formula] = []
    powers = {abs(exponent) for _, exponent in product}
    for power in sorted(powers, key=lambda power: (power != 1, power)):  # plain factors first
        up = tuple(base for base, exponent in product if exponent == power)
        down = tuple(base for base, exponent in product if exponent == -power)
        if power == 1:
            above += up
            below += down
        elif up:
            above.append(_power(_fraction(up, down), power))
        else:
            below.append(_power(chain(down), power))
    return tuple(above), tuple(below)


def _fraction(above: tuple[Formula, ...], below: tuple[Formula, ...]) -> Formula:
    return call("div", chain(above), chain(below)) if below else chain(above)


def _power(base: Formula, exponent: float) -> Formula:
    return call("sqrt", base) if exponent == 0.5 else call("pow", base, exponent)
