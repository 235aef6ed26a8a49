"""A form is a formula whose free numbers are yet to be fitted."""

import math
from typing import NamedTuple

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.formula.numbers import is_free, with_numbers
from biogp.engine.formula.tree import Call, Formula, size
from biogp.engine.front.length import Lengths, price_of_function, price_of_leaf
from biogp.engine.front.noise import Noise
from biogp.engine.front.refit import DIGITS_OF_ERROR, DIGITS_OF_SPREAD, shortest
from biogp.engine.front.soundness import WAVES
from biogp.engine.inputs.rows import Rows
from biogp.engine.search.laws import descent
from biogp.engine.search.laws.descent import FIXED, FREE, INPUT, MOST_NODES, MOST_NUMBERS, Desk
from biogp.engine.search.trees.nodes import CODES

NAMES = {code: name for name, code in CODES.items()}
# By the number of rows. Among few, an extreme one rightly has much say.
MOST_LEVERAGE = {20: 0.98, 80: 0.9}


def basis_of(slopes: Floats) -> Floats:
    """Orthonormal columns for all that a form's numbers can change."""
    scaled = slopes / (np.abs(slopes).max(axis=1, keepdims=True) + 1e-300)
    scaled[np.isnan(scaled)] = 0
    directions, strengths, _ = np.linalg.svd(scaled.T, full_matrices=False)
    return directions[:, strengths > 1e-6]


class Form(NamedTuple):
    formula: Formula
    is_relative: bool  # its errors are ratios
    error: float  # their mean square
    length: float  # of its description and the rows', in nats
    size: int
    functions: frozenset[str]
    has_wave: bool
    shape: object  # equal for forms that differ only in their free numbers


class Fitter:
    def __init__(self, rows: Rows) -> None:
        count, self.rows = len(rows), rows
        self._codes = {name: INPUT - place for place, name in enumerate(rows.inputs)}
        self.lengths = Lengths(rows)
        self._most_numbers = min(MOST_NUMBERS, self.lengths.count // 2)
        self._prices = {code: price_of_function(name) for name, code in CODES.items()}
        self._prices |= dict.fromkeys((FIXED, FREE), price_of_leaf(1.0, len(rows.names)))
        self._prices |= dict.fromkeys(self._codes.values(), price_of_leaf("x", len(rows.names)))
        self.fits = 0

        def by_node() -> np.ndarray:
            return np.zeros(MOST_NODES, np.int64)

        self._desk = Desk(
            inputs=np.array(list(rows.inputs.values()), float),
            target=np.array(rows.target, float),
            roots=np.sqrt(rows.weights / rows.weights.sum()),
            codes=by_node(),
            numbers=np.zeros(MOST_NODES),
            seconds=by_node(),
            ends=by_node(),
            holds_free=by_node(),
            is_factor=by_node(),
            free=by_node(),
            values=np.zeros((MOST_NODES, count)),
            slopes=np.zeros((MOST_NODES, count)),
            scratch=np.zeros((2, count)),
            normal=np.zeros((MOST_NUMBERS, MOST_NUMBERS + 1)),
            solved=np.zeros((MOST_NUMBERS, MOST_NUMBERS + 1)),
            kept=np.zeros(MOST_NUMBERS),
        )

    def fit(self, formula: Formula, is_relative: bool, bar: float = math.inf) -> Form | None:
        """None unless its length comes under the `bar`."""
        if size(formula) > MOST_NODES:
            return None
        codes, numbers = self._lay_out(formula)
        free, price = codes.count(FREE), sum(map(self._prices.__getitem__, codes))
        if free > self._most_numbers:
            return None
        self.fits += 1
        most = self.lengths.most_error(bar - price, free, is_relative)
        if not most:
            return None
        error = descent.descend(self._desk, len(codes), is_relative, most)
        if not error < most:
            return None
        fitted = self._desk.numbers[self._desk.free[:free]][::-1]
        functions = frozenset([NAMES[code] for code in codes if code >= 0])
        fixed = [number for code, number in zip(codes, numbers, strict=True) if code == FIXED]
        return Form(
            formula=with_numbers(formula, fitted.tolist()),
            is_relative=is_relative,
            error=error,
            length=price + self.lengths.of_rows(error, free, is_relative),
            size=len(codes),
            functions=functions,
            has_wave=not functions.isdisjoint(WAVES),
            shape=(is_relative, tuple(codes), tuple(fixed)),
        )

    def linearised(self, form: Form) -> tuple[Floats, Floats, Floats]:
        """Its values, its weighted residuals, and a row of their slopes for each free number."""
        desk = self._desk
        self._lay_out(form.formula)
        free = descent.linearise(desk, form.size, form.is_relative)
        return desk.values[0].copy(), desk.scratch[0].copy(), desk.slopes[desk.free[:free]]

    def hangs_on_one_row(self, form: Form) -> bool:
        """Whether some row has a number to itself, and so is fitted whatever its value."""
        slopes = self.linearised(form)[2]
        if len(self.rows) < min(MOST_LEVERAGE) or not len(slopes):
            return False
        most = np.interp(len(self.rows), list(MOST_LEVERAGE), list(MOST_LEVERAGE.values()))
        return bool(np.sum(basis_of(slopes) ** 2, axis=1).max() > most)

    def rounded(self, form: Form) -> Formula:
        """With only those digits of each number that move its predictions."""
        _, residuals, slopes = self.linearised(form)
        spread = Noise(form.is_relative).spread(self.rows)
        negligible = max(DIGITS_OF_ERROR * np.linalg.norm(residuals), DIGITS_OF_SPREAD * spread)
        numbers = self._desk.numbers[self._desk.free[: len(slopes)]]
        tolerances = np.fmin(negligible / np.linalg.norm(slopes, axis=1), np.abs(numbers))
        short = list(map(shortest, numbers.tolist(), tolerances.tolist(), strict=True))
        return with_numbers(form.formula, short[::-1])

    def _lay_out(self, formula: Formula) -> tuple[list[int], list[float]]:
        """Put its nodes' codes and numbers on the desk, and return them."""
        codes, numbers, pending = list[int](), [0.0] * size(formula), [formula]
        while pending:
            node = pending.pop()
            if isinstance(node, Call):
                codes.append(CODES[node.function])
                pending += node.arguments[::-1]
            elif isinstance(node, str):
                codes.append(self._codes[node])
            else:
                numbers[len(codes)] = node
                codes.append(FREE if is_free(node) else FIXED)
        self._desk.codes[: len(codes)] = codes
        self._desk.numbers[: len(codes)] = numbers
        return codes, numbers
