"""Weighted least squares for the named constants of any formula, and their standard errors."""

import math
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.common.stopping import StoppedError, checkpoint
from biogp.engine.formula.tree import Call, Formula, call, names, substitute
from biogp.engine.inputs.rows import Rows
from biogp.engine.statistics.slopes import with_slopes

BATCH_ROWS = 16_384  # bounds the memory that the values of a formula's nodes take
ROUNDING = 1e-15  # float64's, relatively
# With slopes of length 1, a mix of them that is shorter than this has no effect on the formula...
NO_EFFECT = 1e-10
INVOLVED = 1e-5  # ...and leaves open each constant that has more than this part in it.
MEANINGLESS = 1e8  # a standard error of so many times the value: the formula is flat along it


class Effort(NamedTuple):
    method: Literal["dogbox", "trf"]  # SciPy's
    evaluations: int  # at most
    least_gain: float  # it ends at a step that takes less than this share off the squared error


class Point(NamedTuple):
    """A formula at some values of its constants.

    With weighted slopes J and residuals r, `slopes` and `residuals` are the columns of R in
    [J r] = QR. They have the same lengths and angles as J and r, however many rows there are.
    """

    template: Formula  # with its constants by name
    constants: dict[str, float]
    slopes: Floats  # a column for each constant
    residuals: Floats  # predicted less actual
    has_converged: bool = False

    @property
    def formula(self) -> Formula:
        return substitute(self.template, self.constants)

    @property
    def values(self) -> Floats:
        return np.array(list(self.constants.values()))

    @property
    def error(self) -> float:
        """The RMSE."""
        return math.hypot(*self.residuals)

    @property
    def effects(self) -> Floats:
        """For each constant, the root mean square of the formula's slopes along it."""
        effects: Floats = np.hypot.reduce(self.slopes, axis=0, initial=0)
        return effects


def named(
    formula: Formula,
    is_free: Callable[[float], bool],
    is_free_exponent: Callable[[float], bool] | None = None,
) -> tuple[Formula, dict[str, float]]:
    """The formula with c1, c2 and so on for its free numbers, from left to right, and those."""
    taken, stem = names(formula), "c"
    while any(name.startswith(stem) and name.removeprefix(stem).isdigit() for name in taken):
        stem += "_"
    constants: dict[str, float] = {}

    def with_names(node: Formula, is_named: Callable[[float], bool] = is_free) -> Formula:
        if isinstance(node, Call):
            if node.function != "pow":
                return Call(node.function, tuple(map(with_names, node.arguments)))
            base, exponent = node.arguments
            return call("pow", with_names(base), with_names(exponent, is_free_exponent or is_free))
        if isinstance(node, str) or not is_named(node):
            return node
        own = f"{stem}{len(constants) + 1}"
        constants[own] = node
        return own

    return with_names(formula), constants


def at(template: Formula, constants: Mapping[str, float], rows: Rows) -> Point | None:
    """None if the formula or a slope is undefined on a row."""
    roots = np.sqrt(rows.weights / rows.weights.sum())
    triangles = []
    for start in range(0, len(rows), BATCH_ROWS):
        batch = slice(start, start + BATCH_ROWS)
        inputs = {name: column[batch] for name, column in rows.inputs.items()}
        columns = with_slopes(template, constants, inputs, len(roots[batch]))
        if columns is None:
            return None
        columns[-1] -= rows.target[batch]
        columns *= roots[batch]
        triangles.append(_triangle(columns.T))
    whole = triangles[0] if len(triangles) == 1 else _triangle(np.vstack(triangles))
    if not np.isfinite(whole).all():
        return None
    return Point(template, dict(constants), whole[:, :-1], whole[:, -1])


def _triangle(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def solved(
    template: Formula, constants: Mapping[str, float], rows: Rows, linear: Collection[str]
) -> Point | None:
    """As `at`, but with the best values for some constants in which the formula is linear."""
    if not linear:
        return at(template, constants, rows)
    without = at(template, {**constants, **dict.fromkeys(linear, 0.0)}, rows)
    if without is None:
        return None
    is_linear = np.array([name in linear for name in constants])
    lengths = _lengths(without)[is_linear]
    values = without.values
    with np.errstate(all="ignore"):
        moves = np.linalg.lstsq(without.slopes[:, is_linear] / lengths, -without.residuals)[0]
        values[is_linear] = moves / lengths
    return at(template, dict(zip(constants, values.tolist(), strict=True)), rows)


def tune(
    template: Formula,
    starts: Mapping[str, float],
    rows: Rows,
    effort: Effort,
    linear: Collection[str] = (),
) -> Point | None:
    """The least squares that lie downhill from the starts. None if the formula is undefined there.

    The constants in `linear` are solved anew at each step, so their starts do not matter. That is
    variable projection, with the slopes that leave out what those constants can make up for.
    """
    # The import is slow, and a process that only predicts has no use for it.
    from scipy.optimize import least_squares

    first = solved(template, starts, rows, linear)
    is_moved = np.array([name not in linear for name in starts], bool)
    if first is None or not is_moved.any():
        return first and first._replace(has_converged=True)
    # SciPy's tolerances and trust region depend on units. So it is given residuals in spreads of
    # the target, and each constant as a move from its start, where 1 is worth about one spread.
    spread = rows.spread or abs(rows.level) or 1.0
    with np.errstate(all="ignore"):
        sizes = np.where(first.values, np.abs(first.values), np.inf)
        units = np.fmin(spread / _lengths(first), sizes)[is_moved]

    visited = [first]

    @lru_cache(2)  # SciPy asks for the residuals and then for the slopes, at the same point
    def moved(*moves: float) -> Point | None:
        if not any(moves):
            return first
        values = first.values
        values[is_moved] += units * moves
        return solved(template, dict(zip(starts, values.tolist(), strict=True)), rows, linear)

    def residuals(moves: Floats) -> Floats:
        checkpoint(len(rows) * len(starts))
        point = moved(*moves)  # SciPy steps back from a point that is undefined
        visited.extend(filter(None, [point]))
        return point.residuals / spread if point else np.full(len(first.residuals), np.nan)

    def slopes(moves: Floats) -> Floats:
        point = moved(*moves)
        assert point is not None
        own: Floats = point.slopes[:, is_moved] * units / spread
        if linear:
            others = (point.slopes / _lengths(point))[:, ~is_moved]
            own -= others @ np.linalg.lstsq(others, own)[0]
        return own

    try:
        with np.errstate(all="ignore"):
            solution = least_squares(
                residuals,
                np.zeros(len(units)),
                jac=slopes,
                method=effort.method,
                ftol=effort.least_gain,
                xtol=ROUNDING,
                gtol=ROUNDING,
                max_nfev=effort.evaluations,
            )
    except StoppedError:
        return min(visited, key=lambda point: point.error)
    except ValueError:  # the scaled residuals or slopes overflow
        return first
    last = moved(*solution.x)
    return last and last._replace(has_converged=bool(solution.success))


def standard_errors(point: Point, rows: int) -> list[float | None]:
    """The roots of the diagonal of s**2 * inv(J'WJ), with s**2 = r'Wr / (rows - constants).

    None for a constant that the rows leave open, since others can make up for a change in it.
    `rows` may be more than the point was taken on, if those were a sample.
    """
    count, lengths = len(point.constants), _lengths(point)
    if not count:
        return []
    with np.errstate(all="ignore"):
        doubts, is_open, rank = _doubts(point.slopes / lengths)
        errors = doubts / lengths * point.error / np.sqrt(rows - rank)
        is_open |= (point.values != 0) & (errors > MEANINGLESS * np.abs(point.values))
    is_open |= ~np.isfinite(errors)
    return [None if unknown else float(each) for each, unknown in zip(errors, is_open, strict=True)]


def _doubts(slopes: Floats) -> tuple[Floats, Mask, int]:
    """For columns J of length 1: the roots of inv(J'J)'s diagonal, the open ones, and the rank."""
    count = slopes.shape[1]
    # The slopes are a triangle. If its inverse is small, every mix of constants has an effect.
    with suppress(np.linalg.LinAlgError):
        doubts = np.linalg.norm(np.linalg.inv(slopes[:count]), axis=1)
        if doubts.sum() < 1 / NO_EFFECT:
            return doubts, np.zeros(count, bool), count
    _, found, mixes = np.linalg.svd(slopes)
    effects = np.r_[found, np.zeros(count - len(found))]
    has_effect = effects > NO_EFFECT
    doubts = np.linalg.norm(mixes[has_effect] / effects[has_effect, None], axis=0)
    return doubts, np.linalg.norm(mixes[~has_effect], axis=0) > INVOLVED, int(has_effect.sum())


def _lengths(point: Point) -> Floats:
    """What to divide the slopes by for columns of length 1. A constant may have no effect."""
    effects = point.effects
    return np.where(effects > 0, effects, 1.0)
