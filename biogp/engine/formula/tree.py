"""A formula is an immutable tree: a number, a variable's name, or a call."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple, Self

LONGEST_RUN = 50
SUMS, PRODUCTS = ("add", "sub"), ("mul", "div")


class _Node(NamedTuple):
    function: str
    arguments: tuple[Formula, ...]
    size: int


class Call(_Node):
    """It counts its nodes once, when it is made, since formulas are compared by size throughout."""

    __slots__ = ()

    def __new__(cls, function: str, arguments: tuple[Formula, ...]) -> Self:
        nodes = 1
        for each in arguments:
            nodes += each.size if isinstance(each, Call) else 1
        return tuple.__new__(cls, (function, arguments, nodes))

    def __reduce__(self) -> tuple[type[Self], tuple[str, tuple[Formula, ...]]]:
        """For `copy`, which would pass the size too."""
        return type(self), (self.function, self.arguments)


type Formula = float | str | Call


def call(function: str, *arguments: Formula) -> Call:
    return Call(function, arguments)


def walk(formula: Formula) -> Iterator[Formula]:
    """Every node, in prefix order."""
    pending = [formula]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Call):
            pending += node.arguments[::-1]


def size(formula: Formula) -> int:
    """The operators, calls, names and numbers that the formula has in print."""
    return formula.size if isinstance(formula, Call) else 1


def depth(formula: Formula) -> int:
    return 1 + max(map(depth, formula.arguments)) if isinstance(formula, Call) else 1


def names(formula: Formula) -> set[str]:
    return {node for node in walk(formula) if isinstance(node, str)}


def functions(formula: Formula) -> set[str]:
    return {node.function for node in walk(formula) if isinstance(node, Call)}


def map_leaves(formula: Formula, change: Callable[[float | str], Formula]) -> Formula:
    """The formula with `change` applied to each leaf, in prefix order."""

    def changed(node: Formula) -> Formula:
        return map_arguments(node, changed) if isinstance(node, Call) else change(node)

    return changed(formula)


def map_arguments(node: Call, change: Callable[[Formula], Formula]) -> Call:
    """The very same call if no argument changes, so that formulas go on sharing it."""
    arguments = tuple(map(change, node.arguments))
    is_same = all(map(operator.is_, arguments, node.arguments, strict=True))
    return node if is_same else Call(node.function, arguments)


def summands(formula: Formula) -> list[tuple[float, Formula]]:
    """The parts of a sum, each with its sign, from left to right."""
    parts, pending = [], [(1.0, formula)]
    while pending:
        sign, node = pending.pop()
        if isinstance(node, Call) and node.function in SUMS:
            left, right = node.arguments
            pending += (sign if node.function == "add" else -sign, right), (sign, left)
        else:
            parts.append((sign, node))
    return parts


def add_up(first: Formula, rest: Sequence[tuple[float, Formula]]) -> Formula:
    """A sum. A very long one is bracketed in runs, so that no reader of it recurses too deeply."""
    if len(rest) > LONGEST_RUN:
        runs = [rest[start : start + LONGEST_RUN] for start in range(0, len(rest), LONGEST_RUN)]
        rest = list(runs[0])
        for (lead_sign, lead), *others in runs[1:]:
            # The first sign of a run goes outside its bracket: - a + b is - (a - b).
            inside = [(lead_sign * sign, part) for sign, part in others]
            rest.append((lead_sign, add_up(lead, inside)))
    for sign, part in rest:
        first = Call("add" if sign > 0 else "sub", (first, part))
    return first


def chain(factors: Iterable[Formula]) -> Formula:
    """The product of the factors, from left to right."""
    return reduce(lambda left, right: Call("mul", (left, right)), factors)


def substitute(formula: Formula, values: Mapping[str, Formula]) -> Formula:
    def replaced(leaf: float | str) -> Formula:
        return values.get(leaf, leaf) if isinstance(leaf, str) else leaf

    return map_leaves(formula, replaced)
