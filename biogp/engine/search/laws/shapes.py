"""Curves in one input, tried at many values of their inner numbers, which descent cannot guess."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.formula.evaluate import Evaluator
from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import Formula, call, substitute

FEWEST_VALUES, FEWEST_FOR_WAVES = 5, 12  # distinct ones, of the input
RATES = (0.5, 1.5, 4, 10, 30)  # over the input's range
GAPS = (0.02, 0.1, 0.3, 1, 3)  # from the range to a pole, in ranges
WIDTHS = (0.02, 0.04, 0.08, 0.16, 0.32)  # of a peak or a rise, in ranges
# A wave is tried at steps of a quarter of a cycle over the range, from half a cycle up.
CYCLE_STEP, FEWEST_CYCLES, VALUES_A_CYCLE = 0.25, 0.5, 3
LEAST_LEFT = 1e-12  # of a curve's square; with less beside the basis, it has nothing new to give
UNROUND = 1 + 1e-9  # keeps a starting value from being taken for a fixed whole number
WAVE = parse("cos(a*x + b)")


class Match(NamedTuple):
    gain: float  # in the mean square
    weight: float
    family: Formula  # its template
    name: str  # of the input
    start: tuple[float, float]

    @property
    def curve(self) -> Formula:
        a, b = (float(each) * UNROUND + 1e-150 for each in self.start)
        return substitute(self.family, {"x": self.name, "a": a, "b": b})

    @property
    def term(self) -> Formula:
        return call("mul", float(self.weight), self.curve)


class Curves:
    """A row of values for each, and its sums of products with whatever it is set against."""

    def __init__(self, values: Floats) -> None:
        self.values, self._squares = values, values**2

    def against(self, others: Floats, scale: Floats) -> tuple[Floats, Floats, Floats]:
        """Times `scale`: its overlap with the residuals, with the basis, and the square left.

        `others` has the residuals and then the basis as its columns, each times the scale.
        """
        overlaps = self.values @ others
        with_basis, whole = overlaps[:, 1:], self._squares @ scale**2
        left = whole - np.einsum("ij,ij->i", with_basis, with_basis)
        return overlaps[:, 0], with_basis, np.where(left > LEAST_LEFT * whole, left, np.inf)


class Family(NamedTuple):
    template: Formula  # of x, a and b
    starts: list[tuple[float, float]]  # values of a and b
    curves: Curves  # one for each of those


class Shapes:
    def __init__(self, name: str, values: Floats) -> None:
        self._name, distinct = name, np.unique(values)
        starts = _starts(distinct) if len(distinct) >= FEWEST_VALUES else {}
        self._families = [_family(text, own, values) for text, own in starts.items() if own]
        most_cycles = len(distinct) / VALUES_A_CYCLE * (len(distinct) >= FEWEST_FOR_WAVES)
        cycles = np.arange(FEWEST_CYCLES, most_cycles, CYCLE_STEP)
        self._frequencies = cycles * math.tau / (np.ptp(distinct) or 1)
        angles = np.outer(self._frequencies, values)
        self._cosines, self._sines = Curves(np.cos(angles)), Curves(np.sin(angles))
        self._cosines_by_sines = self._cosines.values * self._sines.values

    def best(
        self, residuals: Floats, basis: Floats, scale: Floats, only: Formula | None = None
    ) -> Iterator[Match]:
        """Of each family, the curve that explains most, times `scale` and beside the `basis`."""
        unexplained = residuals - basis @ (residuals @ basis)
        others = np.column_stack([unexplained, basis]) * scale[:, None]
        for template, starts, curves in self._families:
            if only in (None, template):
                overlaps, _, squares = curves.against(others, scale)
                weights = overlaps / squares
                gains = np.fmax(weights * overlaps, 0)
                best = int(gains.argmax())
                yield Match(gains[best], weights[best], template, self._name, starts[best])
        if len(self._frequencies) and only in (None, WAVE):
            yield self._best_wave(others, scale)

    def _best_wave(self, others: Floats, scale: Floats) -> Match:
        """Lomb's periodogram: least squares on a cosine and a sine at each frequency."""
        with_cosine, cosine_in_basis, cc = self._cosines.against(others, scale)
        with_sine, sine_in_basis, ss = self._sines.against(others, scale)
        cs = self._cosines_by_sines @ scale**2
        cs -= np.einsum("ij,ij->i", cosine_in_basis, sine_in_basis)
        apart = 1 + LEAST_LEFT - cs / cc * cs / ss  # the share of each that the other leaves
        of_cosine = (with_cosine - cs / ss * with_sine) / (cc * apart)
        of_sine = (with_sine - cs / cc * with_cosine) / (ss * apart)
        gains = np.fmax(of_cosine * with_cosine + of_sine * with_sine, 0)
        best = int(gains.argmax())
        height = math.hypot(of_cosine[best], of_sine[best])
        start = self._frequencies[best], math.atan2(-of_sine[best], of_cosine[best])
        return Match(gains[best], height, WAVE, self._name, start)


_parsed = cache(parse)


def _family(text: str, starts: list[tuple[float, float]], values: Floats) -> Family:
    a, b = np.array(starts, float).T[:, :, None]
    curves = Evaluator({"x": values, "a": a, "b": b})(_parsed(text))
    return Family(_parsed(text), starts, Curves(np.where(np.isfinite(curves), curves, 0)))


def _starts(distinct: Floats) -> dict[str, list[tuple[float, float]]]:
    low, high, span = distinct[0], distinct[-1], distinct[-1] - distinct[0]
    rates = [sign * rate for sign in (1, -1) for rate in RATES]
    poles = [pole for gap in GAPS for pole in (low - gap * span, high + gap * span)]
    middles = np.linspace(low, high, 25).tolist()
    widths = [span * each for each in WIDTHS]
    knees = [(each, 0.0) for each in np.quantile(distinct, np.arange(1, 10) / 10).tolist()]
    inverse_span = 1 / low - 1 / high if low > 0 else 0
    return {
        "exp(a*x)": [(rate / span, 0) for rate in rates],
        "exp(a/x)": [(rate / inverse_span, 0) for rate in rates if inverse_span],
        "x**a": [(power, 0) for power in (-3, -1.5, -0.7, 0.3, 0.7, 1.5, 3, 6) if low > 0],
        "1/(x - a)": [(pole, 0) for pole in poles],
        "log(x - a)": [(pole, 0) for pole in poles[::2]],
        "exp(b*(x - a)**2)": [(a, -1 / width**2) for a, width in product(middles, widths)],
        "1/(b + (x - a)**2)": [(a, width**2) for a, width in product(middles, widths)],
        "1/(1 + exp(b*(x - a)))": [
            (a, sign / width) for a, width, sign in product(middles[::3], widths[::2], (1, -1))
        ],
        "max(x - a, 0)": knees,
        "max(a - x, 0)": knees,
    }
