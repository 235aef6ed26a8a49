"""A formula as a list of products, in the order in which it was written.

Unlike `simplify`, this keeps a writer's choices. Numbers are combined as the decimals that they
print as, so that 0.1 + 0.2 is 0.3.
"""

import math
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from biogp.engine.formula.tree import Call, Formula, add_up, call, chain, size, summands

type Factor = tuple[Formula, int]  # a base and its power, which is negative below the line
CACHED = 4096
SHORT_DIGITS = 6  # x/4 folds into a weight, but x/3 would take more digits than these


class Product(NamedTuple):
    weight: float
    factors: tuple[Factor, ...] = ()  # a constant has none

    @property
    def lone_base(self) -> Formula | None:
        """What the weight multiplies, if that is one thing to the power of 1."""
        is_lone = len(self.factors) == 1 and self.factors[0][1] == 1
        return self.factors[0][0] if is_lone else None


def _plus(a: float, b: float) -> float:
    return _as_float(Decimal(repr(a)) + Decimal(repr(b)))


def times(a: float, b: float) -> float:
    if abs(a) == 1 or abs(b) == 1:
        return a * b
    return _as_float(Decimal(repr(a)) * Decimal(repr(b)))


def _as_float(exact: Decimal) -> float:
    value = float(exact)
    if not math.isfinite(value) or (exact and not value):
        raise OverflowError
    return value


def is_bracket(formula: Formula | None) -> bool:
    return isinstance(formula, Call) and formula.function in ("add", "sub")


def product(weight: float, factors: Iterable[Factor]) -> Product:
    """With numbers folded into the weight, like bases joined, and names before calls."""
    divisor = 1.0
    powers: dict[Formula, int] = {}
    for base, power in factors:
        if isinstance(base, float) and power == 1:
            weight = times(weight, base)
        elif isinstance(base, float) and power == -1:
            weight, divisor = weight * math.copysign(1, base), times(divisor, abs(base))
        else:
            powers[base] = powers.get(base, 0) + power
    kept = [(base, power) for base, power in powers.items() if power]
    kept.sort(key=lambda factor: isinstance(factor[0], Call))
    if divisor == 1:
        return Product(weight, tuple(kept))
    quotient = float(f"{weight / divisor:.{SHORT_DIGITS}g}")
    if abs(weight) != 1 and times(quotient, divisor) == weight:
        return Product(quotient, tuple(kept))
    return Product(weight, ((divisor, -1), *kept))


def merged(parts: Iterable[Product]) -> list[Product]:
    """Like products are added up, in the place of the first."""
    found: dict[frozenset[Factor], Product] = {}
    for part in parts:
        key = frozenset(part.factors)
        like = found.get(key)
        found[key] = Product(_plus(like.weight, part.weight), like.factors) if like else part
    return [part for part in found.values() if part.weight]


def scaled(parts: Iterable[Product], weight: float) -> list[Product]:
    return [Product(times(weight, part.weight), part.factors) for part in parts]


def constant_of(parts: Iterable[Product]) -> float:
    return next((part.weight for part in parts if not part.factors), 0.0)


@lru_cache(CACHED)
def read(formula: Formula) -> tuple[Product, ...]:
    """The outermost sum's products. What is inside their factors is left as it is."""
    parts = []
    for sign, summand in summands(formula):
        part = product(sign, _factors(summand))
        if abs(part.weight) == 1 and is_bracket(part.lone_base):
            parts += scaled(read(part.lone_base), part.weight)
        else:
            parts.append(part)
    return tuple(merged(parts))


def _factors(formula: Formula) -> list[Factor]:
    if not isinstance(formula, Call):
        return [(formula, 1)]
    first, last = formula.arguments[0], formula.arguments[-1]
    match formula.function:
        case "mul":
            return _factors(first) + _factors(last)
        case "div":
            return _factors(first) + [(base, -power) for base, power in _factors(last)]
        case "neg":
            return [(-1.0, 1), *_factors(first)]
        case "pow" if last == 1:
            return _factors(first)
        case "pow" if isinstance(last, float) and last > 1 and last % 1 == 0:
            return [(first, int(last))]
    return [(formula, 1)]


def written(parts: Iterable[Product]) -> Formula:
    """The sum, which starts with a minus only if all its products have one."""
    ordered = list(parts)
    if not ordered:
        return 0.0
    lead = min(ordered, key=lambda part: (part.weight < 0, _needs_negation(part)))
    if lead is not ordered[0] and not ordered[0].factors:
        ordered.append(ordered.pop(0))  # -3 + x + y is x + y - 3
    rest = [
        (math.copysign(1, part.weight), _written(Product(abs(part.weight), part.factors)))
        for part in ordered
        if part is not lead
    ]
    return add_up(_written(lead), rest)


def length(parts: list[Product]) -> int:
    """The size of the sum when it is written."""
    sizes = [_unsigned_size(abs(part.weight) == 1, part.factors) for part in parts]
    return sum(sizes) + len(parts) - 1 + all(map(_needs_negation, parts)) + (not parts)


@lru_cache(CACHED)
def _unsigned_size(is_bare: bool, factors: tuple[Factor, ...]) -> int:
    return size(_written(Product(1.0 if is_bare else 2.0, factors)))


def _needs_negation(part: Product) -> bool:
    """Whether, at the start of a sum, it has no number to carry its minus."""
    return part.weight == -1 and any(power > 0 for _, power in part.factors)


@lru_cache(CACHED)
def _written(part: Product) -> Formula:
    above = [_raised(base, power) for base, power in part.factors if power > 0]
    below = [_raised(base, -power) for base, power in part.factors if power < 0]
    if abs(part.weight) != 1 or not above:
        above.insert(0, part.weight)
    elif part.weight < 0:
        above[0] = call("neg", above[0])
    return call("div", chain(above), chain(below)) if below else chain(above)


def _raised(base: Formula, power: int) -> Formula:
    return base if power == 1 else call("pow", base, float(power))
