"""A formula's constants: fitted from starts that may be far off or missing, with their errors."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from biogp.engine.common.problems import InputError, listed
from biogp.engine.common.stopping import goes_on
from biogp.engine.formula.tree import Formula, names, substitute, walk
from biogp.engine.inputs.rows import Rows
from biogp.engine.statistics import nonlinear
from biogp.engine.statistics.nonlinear import Effort, Point, standard_errors, tune
from biogp.engine.statistics.starts import draws, linear_constants

TRIAL_ROWS = 1000  # starts are tried on a sample
DRAWS, TRIALS = 300, 6  # in a round, so many starts are drawn, and the best followed downhill
REDRAWN, MOST_ROUNDS = 2, 8  # a later round draws so many of the best point's constants anew
BRIEF = Effort("trf", evaluations=40, least_gain=1e-8)
THOROUGH = Effort("trf", evaluations=500, least_gain=1e-14)
LAST_ROWS = 2e7  # that the last descent, on all rows, may evaluate in all
FEWEST_EVALUATIONS = 10
POOR = 0.7  # of the target's spread; a fit that leaves more may be in the wrong valley
SAME_ERROR = 1e-6  # errors that are relatively this close are equals...
EXACT = 1e-12  # ...and so are all under this share of the target's spread
MOST_ASSESSED = 100  # numbers of a found formula; with more, they get no standard errors


class Constant(BaseModel):
    name: str
    value: float
    standard_error: float | None
    """Null where the rows cannot tell it apart from the other constants."""


class Estimate(NamedTuple):
    template: Formula  # with its constants by name
    constants: list[Constant]
    has_converged: bool = True

    @property
    def values(self) -> dict[str, float]:
        return {each.name: each.value for each in self.constants}

    @property
    def formula(self) -> Formula:
        return substitute(self.template, self.values)


def fit_constants(template: Formula, starts: Mapping[str, float], rows: Rows) -> Estimate:
    """Weighted least squares for each name in the formula that is no input of the rows.

    To fit again under other weights, give the last estimate's `values` as the starts.
    """
    own = (node for node in walk(template) if isinstance(node, str) and node not in rows.inputs)
    given = {name: starts.get(name) for name in own}
    rows = rows.replace(inputs={name: rows.inputs[name] for name in names(template) - set(given)})
    sample = _with_extremes(rows)
    affordable = max(int(LAST_ROWS / len(rows)), FEWEST_EVALUATIONS)
    effort = THOROUGH._replace(evaluations=min(affordable, THOROUGH.evaluations))
    for trial in _trials(template, given, sample):
        if point := tune(template, trial.constants, rows, effort):
            return _estimate(point, len(rows))
    if not given:
        raise InputError("The formula is undefined on some training rows. Leave them out.")
    raise InputError(
        "The formula is undefined on some training rows, at every start that was tried. "
        f"Give `constants` other values for {listed(given)}, or leave those rows out."
    )


def assess(formula: Formula, sample: Rows, rows: int) -> Estimate:
    """The numbers of a formula that was fitted on so many `rows`, of which this is a sample.

    0, 1 and -1, and exponents that are halves or wholes, count as its form, not as fitted.
    """
    template, values = nonlinear.named(
        formula, lambda number: abs(number) not in (0, 1), lambda exponent: 2 * exponent % 1 != 0
    )
    point = nonlinear.at(template, values, sample) if 0 < len(values) <= MOST_ASSESSED else None
    hidden = sum(count for name, count in sample.learned.items() if name in names(formula))
    errors = standard_errors(point, rows - hidden) if point else [None] * len(values)
    return Estimate(template, _constants(values, errors))


def _estimate(point: Point, rows: int) -> Estimate:
    errors = standard_errors(point, rows) if point.has_converged else [None] * len(point.constants)
    return Estimate(point.template, _constants(point.constants, errors), point.has_converged)


def _constants(values: Mapping[str, float], errors: Sequence[float | None]) -> list[Constant]:
    return [
        Constant(name=name, value=value, standard_error=error)
        for (name, value), error in zip(values.items(), errors, strict=True)
    ]


def _with_extremes(rows: Rows) -> Rows:
    """A sample with each input's lowest and highest row, where a formula is likeliest to fail."""
    if len(rows) <= TRIAL_ROWS:
        return rows
    drawn = np.random.default_rng(0).choice(len(rows), TRIAL_ROWS, replace=False)
    ends = [place for each in rows.inputs.values() for place in (each.argmin(), each.argmax())]
    return rows.take(np.union1d(drawn, np.array(ends, np.int64)))


def _trials(template: Formula, given: Mapping[str, float | None], rows: Rows) -> list[Point]:
    """Where descents end, the best first. Among equals, the one from the given starts leads."""
    linear = linear_constants(template, list(given))
    missing = [name for name, start in given.items() if start is None and name not in linear]
    starts = {name: 1.0 if start is None else start for name, start in given.items()}
    if missing:
        found = _explored(template, starts, missing, linear, rows)
    else:
        # From far off, solving the linear constants at each step finds the valley more often.
        ways = [linear] if None in given.values() or not linear else [[], linear]
        found = [point for way in ways if (point := tune(template, starts, rows, THOROUGH, way))]
    found = _best_first(found, rows)
    others = [name for name in given if name not in linear]
    if others != missing and not (found and _is_sound(found[0], rows)):
        found += _explored(template, starts, others, linear, rows)
    return _best_first(found, rows)


def _is_sound(point: Point, rows: Rows) -> bool:
    is_determined = None not in standard_errors(point, len(rows))
    return point.has_converged and is_determined and point.error <= POOR * rows.spread


def _explored(
    template: Formula, starts: dict[str, float], drawn: list[str], linear: list[str], rows: Rows
) -> list[Point]:
    """Descents from the best of many starts. Those with small, positive constants come first."""
    values, random = draws(template, rows), np.random.default_rng(0)
    ends = list(filter(None, [tune(template, starts, rows, BRIEF, linear)]))
    for turn in range(min(len(drawn) + 1, MOST_ROUNDS)):
        best = min(ends, key=lambda end: end.error).constants if ends else starts
        count = REDRAWN if turn and ends else len(drawn)
        points = []
        for _ in range(DRAWS):
            if ends and not goes_on(len(rows) * len(starts)):
                break
            changes = {
                drawn[place]: next(values) for place in random.permutation(len(drawn))[:count]
            }
            points.append(nonlinear.solved(template, best | changes, rows, linear))
        for point in sorted(filter(None, points), key=lambda point: point.error)[:TRIALS]:
            ends += filter(None, [tune(template, point.constants, rows, BRIEF, linear)])
    return sorted(ends, key=lambda end: (np.sum(end.values < 0), np.abs(end.values).sum()))


def _best_first(points: list[Point], rows: Rows) -> list[Point]:
    least = min((point.error for point in points), default=0)
    as_good = (1 + SAME_ERROR) * least + EXACT * rows.spread
    return sorted(points, key=lambda point: max(point.error, as_good))
