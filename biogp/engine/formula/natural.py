"""Rewrite a formula as a person would write it.

`simplify` looks for the fewest nodes. This chooses among forms that are no longer: with few
minus signs, polynomials multiplied out, and hinges that start from zero. Only a hinge may grow.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

from biogp.engine.formula.brackets import absorbed, expanded, factored
from biogp.engine.formula.products import (
    CACHED,
    Factor,
    Product,
    constant_of,
    is_bracket,
    length,
    merged,
    product,
    read,
    scaled,
    times,
    written,
)
from biogp.engine.formula.simplify import without_square
from biogp.engine.formula.tree import Call, Formula, call, map_arguments, size

ARITHMETIC = "add", "sub", "mul", "div", "neg"
ODD = "sin", "tanh", "atan", "erf"  # f(-x) is -f(x)
EVEN = "cos", "abs"  # f(-x) is f(x)
OPPOSITE = {"max": "min", "min": "max"}
HINGE_NODES = 2  # that a term of the outermost sum may grow by: "- 18"
FARTHEST_KNOT = 1e6  # times the intercept; beyond it, c - max(c - x, 0) would round x away
CLEAN_DIGITS, NOISE = 12, 5e-16  # a number within NOISE of so few digits was meant to have them
MOST_ROUNDS = 10  # one rewrite can open the way to another, but seldom more than twice


def natural(formula: Formula) -> Formula:
    """The same value, up to rounding, wherever the formula has one."""
    formula = _cleaned(formula)
    try:
        for _ in range(MOST_ROUNDS):
            before, formula = formula, _cleaned(_with_hinges(_rewritten(formula)))
            if formula == before:
                break
    except ArithmeticError:  # its numbers cannot be combined in float64
        pass
    return formula


@lru_cache(CACHED)
def _cleaned(formula: Formula) -> Formula:
    """0.30000000000000004 is 0.3, and square(x) is x**2."""
    if isinstance(formula, str):
        return formula
    if isinstance(formula, Call):
        formula = map_arguments(formula, _cleaned)
        return without_square(formula) if formula.function == "square" else formula
    short = float(f"{formula:.{CLEAN_DIGITS}g}")
    is_noisy = math.isclose(short, formula, rel_tol=NOISE)
    return float(short if is_noisy else formula) + 0.0  # adding 0 turns -0.0 into 0.0


def _with_hinges(formula: Formula) -> Formula:
    parts = list(read(formula))
    hinged = _hinged(parts, HINGE_NODES)
    return formula if hinged == parts else written(hinged)


@lru_cache(CACHED)
def _rewritten(formula: Formula, may_lead_with_minus: bool = False) -> Formula:
    if not isinstance(formula, Call):
        return formula
    parts = merged(map(_product, read(formula)))
    parts = factored(_hinged(expanded(parts), 0))
    if _are_negative(parts) and not may_lead_with_minus:
        parts = _with_a_plus(parts)
    return written(parts) if length(parts) <= size(formula) else formula


def _product(part: Product) -> Product:
    sign, factors = _factors(part.factors)
    part = product(sign * part.weight, factors)
    if part.weight < 0:
        part = _turned(part, only_if_backwards=True) or part
    return absorbed(part)


@lru_cache(CACHED)
def _factors(factors: tuple[Factor, ...]) -> tuple[float, tuple[Factor, ...]]:
    """Each rewritten, and the sign that came out of them all."""
    total_sign, rewritten = 1.0, []
    for base, power in factors:
        sign, base = _base(base, is_squared=power % 2 == 0)
        match base:
            case Call("pow", (Call("div", (above, below)), exponent)) if power < 0:
                base, power = call("pow", call("div", below, above), exponent), -power
        total_sign *= sign
        rewritten.append((base, power))
    return total_sign, tuple(rewritten)


def _base(base: Formula, is_squared: bool) -> tuple[float, Formula]:
    """A factor rewritten, and the sign that came out of it."""
    if not isinstance(base, Call):
        return 1, base
    if base.function in ARITHMETIC:
        return (1, _either_way(base)) if is_squared else _unsigned(base)
    sign, rewritten = _call(base)
    if not is_squared:
        return sign, rewritten
    match rewritten:
        case Call("abs", (inner,)):
            return 1, inner
        case Call(function, (inner,)) if function in ODD:
            return 1, call(function, _either_way(inner))
    return 1, rewritten


@lru_cache(CACHED)
def _call(formula: Call) -> tuple[float, Formula]:
    function, arguments = formula.function, formula.arguments
    if function in ODD:
        sign, inner = _unsigned(arguments[0])
        return sign, call(function, inner)
    if function in EVEN:
        arguments = (_either_way(arguments[0]),)
    else:  # a decay is written exp(-k*(t - 3))
        arguments = tuple(_rewritten(each, function == "exp") for each in arguments)
    match function, *arguments:
        case "max" | "min", first, second:
            return _kink(function, first, second)
        case "abs", Call("abs" | "exp" | "sqrt") as inner:
            return 1, inner
        case "abs", Call("pow", (_, float(power))) as inner if power % 2 == 0:
            return 1, inner
        case "sqrt", Call("pow", (inner, 2.0)):
            return 1, call("abs", inner)
        case "sqrt", Call("sqrt", (inner,)):
            return 1, call("pow", inner, 0.25)
    return 1, Call(function, arguments)


def _kink(function: str, first: Formula, second: Formula) -> tuple[float, Formula]:
    """A number comes second, and max(-x, -3) is -min(x, 3)."""
    if isinstance(first, float) and not isinstance(second, float):
        first, second = second, first
    if _are_negative(read(first)) and _are_negative(read(second)):
        return -1, call(OPPOSITE[function], _negated(first), _negated(second))
    return 1, call(function, first, second)


def _are_negative(parts: Sequence[Product]) -> bool:
    return bool(parts) and all(part.weight < 0 for part in parts)


def _is_backwards(parts: Sequence[Product]) -> bool:
    """As 3 - x is. A share that is left, such as 1 - exp(-t), is not."""
    varying = [part for part in parts if part.factors]
    is_share = constant_of(parts) == 1 and not all(
        isinstance(part.lone_base, str) for part in varying
    )
    return _are_negative(varying) and not is_share


def _negated(formula: Formula) -> Formula:
    return written(scaled(read(formula), -1))


def _unsigned(formula: Formula) -> tuple[float, Formula]:
    """-x - 3 is -1 times x + 3."""
    formula = _rewritten(formula, True)
    return (-1, _negated(formula)) if _are_negative(read(formula)) else (1, formula)


def _either_way(formula: Formula) -> Formula:
    """The formula or its negative, whichever reads better."""
    _, formula = _unsigned(formula)
    return _negated(formula) if _is_backwards(read(formula)) else formula


def _turned(part: Product, only_if_backwards: bool) -> Product | None:
    """The same product with the other sign, if it has a difference to turn round."""
    for place, (base, power) in enumerate(part.factors):
        function, inner = None, base
        if isinstance(base, Call) and base.function in ODD:
            function, inner = base.function, base.arguments[0]
        if power % 2 == 0 or not is_bracket(inner):
            continue
        inside = read(inner)
        is_difference = any(each.weight < 0 for each in inside)
        if _is_backwards(inside) if only_if_backwards else is_difference:
            factors = list(part.factors)
            factors[place] = call(function, _negated(inner)) if function else _negated(inner), power
            return Product(-part.weight, tuple(factors))
    return None


def _with_a_plus(parts: list[Product]) -> list[Product]:
    """Negative products, of which one is made positive if any can be."""
    for place, part in enumerate(parts):
        if turned := _turned(part, only_if_backwards=False):
            return [*parts[:place], turned, *parts[place + 1 :]]
    return parts


def _hinged(parts: list[Product], most_growth: int) -> list[Product]:
    """max(x, c) is c + max(x - c, 0), and min(x, c) is c - max(c - x, 0)."""
    for place, part in enumerate(parts):
        base = part.lone_base
        if not (isinstance(base, Call) and base.function in OPPOSITE):
            continue
        inner, knot = base.arguments
        if not (isinstance(knot, float) and (knot or base.function == "min")):
            continue
        side = 1.0 if base.function == "max" else -1.0
        level = times(part.weight, knot)
        is_far = abs(level) > FARTHEST_KNOT * abs(constant_of(parts))
        if is_far and side * knot < 0:
            continue
        beyond = written(scaled(merged([*read(inner), Product(-knot)]), side))
        hinge = Product(side * part.weight, ((call("max", beyond, 0.0), 1),))
        hinged = merged([Product(level), *parts[:place], hinge, *parts[place + 1 :]])
        if length(hinged) - length(parts) <= (most_growth if knot else 0):
            return _hinged(hinged, most_growth)
    return parts
