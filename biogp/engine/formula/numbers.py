"""The numbers of a formula that a fit may move: all but small wholes and halves."""

from collections.abc import Iterable

from biogp.engine.formula.tree import Call, Formula, walk

LARGEST_FIXED = 10


def is_free(node: Formula) -> bool:
    return isinstance(node, float) and (2 * node % 1 != 0 or abs(node) > LARGEST_FIXED)


def count_free(formula: Formula) -> int:
    return sum(map(is_free, walk(formula)))


def with_numbers(template: Formula, values: Iterable[float]) -> Formula:
    """In prefix order."""
    numbers = iter(values)

    def filled(node: Formula) -> Formula:
        if isinstance(node, Call):
            return Call(node.function, tuple(map(filled, node.arguments)))
        return next(numbers) if is_free(node) else node

    return filled(template)
