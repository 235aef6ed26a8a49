"""Whether a formula behaves between the rows as it does on them: no spike, and no pole."""

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.formula import terms
from biogp.engine.formula.evaluate import Evaluator, evaluate
from biogp.engine.formula.numbers import count_free
from biogp.engine.formula.tree import Call, Formula, functions, names, walk
from biogp.engine.inputs.nudges import LARGEST_JUMP, nudged
from biogp.engine.inputs.ranges import padded
from biogp.engine.inputs.rows import Rows

MOST_ROWS = 2000
PROBES = 400  # points in the box of the inputs' ranges, half of them on its faces and corners
NEAR_POLE = 0.2  # of a divisor's least size on the rows
CLEAR_OF_POLE = 0.002  # of a plain divisor's usual size, that every row must be
LEEWAY = 1.5  # over the search's own limit on a jump, which it measured on other rows
STARTS = 60  # rows
BEYOND = 4  # times the usual padding of a range, since real inputs are often skewed
CLEAR_OF_FITTED_POLE, VALUES_A_SIDE = 0.1, 15
KINKS, WAVES = ("max", "min", "abs"), ("sin", "cos")
ARITHMETIC = ("add", "sub", "mul", "div", "neg")


class Inspector:
    def __init__(self, train: Rows, validation: Rows) -> None:
        rows = train.sample(MOST_ROWS).joined(validation.sample(MOST_ROWS))
        random, sample = np.random.default_rng(0), train.sample(MOST_ROWS)
        # A term is evaluated once, on the rows, the same rows nudged, and the probes.
        self._points = {
            name: np.concatenate([values, nudged(values), _probes(rows.inputs[name], random)])
            for name, values in sample.inputs.items()
        }
        count = len(sample)
        self._on_rows, self._on_nudged = slice(count), slice(count, 2 * count)
        self._on_probes = slice(2 * count, None)
        self._starts, self._targets = rows.sample(STARTS), (rows.target.min(), rows.target.max())
        self._ranges = {
            name: padded(each.min(), each.max(), len(rows), BEYOND)
            for name, each in rows.inputs.items()
        }
        self._verdicts: dict[tuple[Formula, bool, bool], bool] = {}

    def is_sound(self, formula: Formula, is_law: bool = True, is_relative: bool = False) -> bool:
        """Only a law may have a pole within the inputs' ranges, and only where no row is."""
        for _, term in terms.split(formula)[1]:  # the formulas of a front share most of theirs
            if (term, is_law, is_relative) not in self._verdicts:
                with np.errstate(all="ignore"):
                    self._verdicts[term, is_law, is_relative] = self._is_sound_term(
                        term, is_law, is_relative
                    )
            if not self._verdicts[term, is_law, is_relative]:
                return False
        return True

    def is_tame(self, formula: Formula, ranges: float) -> bool:
        """Whether it keeps within so many of the target's ranges, where one input goes too far."""
        starts, (low, high) = self._starts, self._targets
        moves = [(name, end) for name in names(formula) for end in self._ranges[name]]
        inputs = {name: np.tile(starts.inputs[name], (len(moves), 1)) for name in names(formula)}
        for place, (name, end) in enumerate(moves):
            inputs[name][place] = end
        flat = {name: values.ravel() for name, values in inputs.items()}
        values = evaluate(formula, flat, len(moves) * len(starts))
        reach = ranges * (high - low)
        return bool(np.all((values >= low - reach) & (values <= high + reach)))

    def _is_sound_term(self, term: Formula, is_law: bool, is_relative: bool) -> bool:
        if not names(term):
            return bool(np.isfinite(Evaluator({})(term)).all())
        evaluate = Evaluator(self._points)
        calls = [node for node in walk(term) if isinstance(node, Call)]
        divisors = [each for node in calls for each in _divisors(node) if names(each)]
        poles = [each for each in divisors if self._has_pole(each, evaluate(each))]
        if poles:
            return is_law and all(_is_shown(each, evaluate(each)[self._on_rows]) for each in poles)
        if not np.isfinite(evaluate(term)[self._on_probes]).all():
            return False
        if has_wave(term):
            return True  # it may be as quick as the rows are close
        if is_law and is_relative and not has_kink(term):
            return True  # it may rise by decades from one row to the next
        # A spike inside a larger term is small beside its range. A law is short enough to look.
        parts = calls[::-1] if is_law else [term]
        return all(self._is_steady(evaluate(part)) for part in parts)

    def _has_pole(self, divisor: Formula, values: Floats) -> bool:
        probed = values[self._on_probes]
        probed = probed[~np.isnan(probed)]
        nearest = max(probed.min(initial=np.inf), -probed.max(initial=-np.inf))
        if nearest <= 0:  # it changes sign
            return True
        return not (nearest > NEAR_POLE * np.abs(values[self._on_rows]).min() or _is_plain(divisor))

    def _is_steady(self, values: Floats) -> bool:
        if len(values) == 1:  # a constant
            return True
        seen = values[self._on_rows]
        jump = np.abs(values[self._on_nudged] - seen).max()
        return bool(jump <= LEEWAY * LARGEST_JUMP * (seen.max() - seen.min()))


def has_kink(formula: Formula) -> bool:
    return not functions(formula).isdisjoint(KINKS)


def has_wave(formula: Formula) -> bool:
    return not functions(formula).isdisjoint(WAVES)


def has_plain_waves(formula: Formula, is_outermost: bool = True) -> bool:
    """Each is of a plain angle, and only added or given a size. Others can mimic any curve."""
    if not (isinstance(formula, Call) and has_wave(formula)):
        return True
    if formula.function in WAVES:
        return is_outermost and functions(formula.arguments[0]).issubset(ARITHMETIC)
    is_square = formula.function == "pow" and formula.arguments[1] == 2
    if formula.function == "div" and has_wave(formula.arguments[1]):
        return False
    if formula.function == "mul" and all(map(has_wave, formula.arguments)):
        return False
    is_outermost &= formula.function in ARITHMETIC or is_square
    return all(has_plain_waves(each, is_outermost) for each in formula.arguments)


def _divisors(node: Call) -> list[Formula]:
    """What must not be 0 for this node to have a value."""
    match node:
        case Call("div", (_, divisor)):
            return _factors(divisor)
        case Call("pow", (base, float(power))) if power < 0:
            return _factors(base)
    return []


def _factors(divisor: Formula) -> list[Formula]:
    """A square touches 0 without changing its sign, which probes would miss. Its base does not."""
    match divisor:
        case Call("mul", (first, second)):
            return _factors(first) + _factors(second)
        case Call("pow", (base, float(power))) if power > 0:
            return _factors(base)
        case Call("abs" | "square" | "sqrt", (inner,)):
            return _factors(inner)
    return [divisor]


def _is_shown(divisor: Formula, seen: Floats) -> bool:
    """Whether the rows keep clear of its pole. A fitted one needs rows on both sides."""
    clearance = np.abs(seen).min() / np.median(np.abs(seen))
    if _is_plain(divisor):
        return bool(clearance > CLEAR_OF_POLE)
    sides = [len(np.unique(seen[side])) for side in (seen < 0, seen > 0)]
    return bool(clearance > CLEAR_OF_FITTED_POLE and min(sides) >= VALUES_A_SIDE)


def _is_plain(divisor: Formula) -> bool:
    """Such as `b` or `hot - cold`: a pole that the inputs define, and that no fit has placed."""
    return not (has_kink(divisor) or count_free(divisor))


def _probes(values: Floats, random: np.random.Generator) -> Floats:
    """Evenly over its range, and at its ends. An indicator has only those."""
    ends = np.array([values.min(), values.max()])
    if np.isin(values, ends).all():
        return random.choice(ends, PROBES)
    inside = random.permutation(np.linspace(ends[0], ends[1], PROBES))
    is_at_an_end = random.random(PROBES) < np.linspace(-1, 1, PROBES)
    probes: Floats = np.where(is_at_an_end, random.choice(ends, PROBES), inside)
    return probes
