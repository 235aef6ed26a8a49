"""Best-first search over forms, by description length."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from biogp.engine.common.garbage import without_collections
from biogp.engine.formula.evaluate import Evaluator
from biogp.engine.formula.simplify import simplify
from biogp.engine.formula.tree import Call, Formula, call, names, size, walk
from biogp.engine.front.laws import Law
from biogp.engine.front.noise import Noise
from biogp.engine.front.polish import EXACT_RMSE
from biogp.engine.front.soundness import Inspector, has_plain_waves
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.fit import FitParams
from biogp.engine.search.laws import moves
from biogp.engine.search.laws.forms import Fitter, Form, basis_of
from biogp.engine.search.laws.seeds import seeds
from biogp.engine.search.laws.shapes import WAVE, Match, Shapes
from biogp.engine.search.laws.standings import LONGEST, Standings
from biogp.engine.search.laws.tidy import tidied

MOST_ROWS = 256  # show a short law's form; its numbers are fitted again on all rows
# Nats by which a form may trail the best that is no larger, and still be built on. On the way from
# one law to a better one lie forms with a part too many.
SLACKS = (6.0, 12.0)  # each once no form is left within the one before
NEAR, MOST_LAWS = 3.0, 40  # for the forms that the validation rows get to choose among
SPARE_NODES = 2  # that a move's own numbers take until they are merged
NEW_INPUTS, MOST_INPUTS = 2, 5  # that one form is grown with, beside and with its own
MOST_CANDIDATE_INPUTS = 30
CURVES = 6  # the best of all families and inputs, that are tried as a further term
TWINNED = 12  # nodes, up to which a form is given two curves at once
SAME_ERROR = 1e-6  # fits whose errors are relatively this close are one function, spelled two ways
CONTENDER = 0.05  # nats a row, within which the other kind of error is explored too


class Explorer:
    def __init__(self, rows: Rows, inspector: Inspector, params: FitParams) -> None:
        self._rows = rows.sample(MOST_ROWS, params.seed)
        self._fitter, self._inspector = Fitter(self._rows), inspector
        self._allowed = _allowed(params.functions or [])
        self._longest = min(params.max_size or LONGEST, LONGEST)
        self._inputs = _telling_inputs(self._rows)
        self._kinds = {"auto": [False, True], "relative": [True]}.get(params.loss, [False])
        if not self._rows.target.all():
            self._kinds = [False]
        self._shapes: dict[str, Shapes] = {}
        self._standings = Standings(self._kinds, self._is_sound)
        self._least_lengths: dict[object, float] = {}  # by the shape in which a form was offered
        self._least_sizes: dict[tuple[bool, int], int] = {}  # by the error that it came to
        self._shrunk: set[Form] = set()
        self._grown: set[Form] = set()
        self._turn = 0
        self._slacks = list(SLACKS)

    @property
    def fits(self) -> int:
        return self._fitter.fits

    @property
    def best(self) -> Form | None:
        return self._standings.best

    def front(self) -> list[Form]:
        """Under each kind of error, those that are within a few nats of the best of their size."""
        near = sorted(self._standings.within(NEAR), key=lambda form: form.length)
        return list(islice(self._standings.sound(near), MOST_LAWS))

    def laws(self, rows: Rows) -> list[Law]:
        """The front, fitted on these rows, with only the digits that move predictions."""
        fitter = self._fitter if len(rows) == len(self._rows) else Fitter(rows)
        with np.errstate(all="ignore"):
            forms = [fitter.fit(each.formula, each.is_relative) for each in self.front()]
            return [Law(fitter.rounded(each), each.is_relative) for each in forms if each]

    def is_exact(self, form: Form) -> bool:
        error = np.linalg.norm(self._fitter.linearised(form)[1])
        return bool(error < EXACT_RMSE * Noise(form.is_relative).spread(self._rows))

    def start(self, guesses: Iterable[Formula]) -> None:
        self.offer(guesses)
        for kind in self._kinds:
            self.offer(seeds(self._rows, self._inputs, kind), [kind])

    def offer(self, formulas: Iterable[Formula], kinds: list[bool] | None = None) -> None:
        """Fit them, and keep those that are worth building on."""
        with np.errstate(all="ignore"):
            for formula in formulas:
                for kind in self._kinds if kinds is None else kinds:
                    self._try(formula, kind)

    def has_more(self) -> bool:
        while (form := self._next()) is None and len(self._slacks) > 1:
            del self._slacks[0]
        best = self.best
        is_done = best is not None and best in self._shrunk and self.is_exact(best)
        return form is not None and not is_done

    @without_collections()
    def step(self) -> int:
        """Try the neighbours of one form, the shorter ones first. Return how many were fitted."""
        form, before = self._next(), self.fits
        assert form is not None
        self._turn += 1
        evaluate = Evaluator(self._rows.inputs)
        if form in self._shrunk:
            self._grown.add(form)
            with np.errstate(all="ignore"):
                self._grow(form, evaluate)
        else:
            self._shrunk.add(form)
            self.offer([form.formula], [each for each in self._kinds if each != form.is_relative])
            self.offer(map(simplify, moves.shorter(form.formula, evaluate)), [form.is_relative])
        return self.fits - before

    def try_curves(self) -> None:
        """Instead of steps: the best form with the peak, hinge or wave of any one input."""
        if (best := self.best) and not self.is_exact(best):
            with np.errstate(all="ignore"):
                added = self._matches(best, self._inputs, is_factor=False)[:CURVES]
            self.offer([call("add", best.formula, each.term) for each in added], [best.is_relative])

    def _next(self) -> Form | None:
        """In turn the best form, the smallest that leads, and the best that has no wave."""
        standings, turn = self._standings, len(self._grown) % 3
        leaders = [form for form in standings.within(self._slacks[0]) if form not in self._grown]
        if self._turn > len(self._kinds) * NEW_INPUTS * MOST_INPUTS:
            least = min(par[-1] for par in standings.pars.values())
            reach = least + self._slacks[0] + CONTENDER * len(self._rows)
            leaders = [form for form in leaders if standings.pars[form.is_relative][-1] <= reach]
        if turn == 1:
            leaders.sort(key=lambda form: form.size + 2 * standings.excess(form))
        else:
            leaders.sort(key=lambda form: (turn == 2 and form.has_wave, form.length))
        return next(standings.sound(leaders), None)

    def _grow(self, form: Form, evaluate: Evaluator) -> None:
        inputs = self._inputs_for(form, self._fitter.linearised(form)[1])
        longer = moves.longer(form.formula, inputs, evaluate)
        for formula in chain(self._with_curves(form, inputs), longer):
            self._try(formula, form.is_relative, is_grown=True)

    def _inputs_for(self, form: Form, residuals: np.ndarray) -> list[str]:
        """Its own and a few others: those that go most with the residuals, or with their size."""

        def promise(name: str) -> float:
            ranks = self._rows.inputs[name].argsort().argsort() - (len(residuals) - 1) / 2
            with_size = ranks @ np.abs(residuals) / np.abs(residuals).mean()
            return float(max(abs(ranks @ np.sign(residuals)), abs(with_size)))

        own = names(form.formula)
        ranked = sorted(self._inputs, key=promise, reverse=True)
        others = [name for name in ranked if name not in own][: NEW_INPUTS + (not own)]
        return sorted([name for name in ranked if name in own][: MOST_INPUTS - 1] + others)

    def _with_curves(self, form: Form, inputs: list[str]) -> Iterator[Formula]:
        formula, is_constant = form.formula, not names(form.formula)
        added = self._matches(form, inputs, is_factor=False)
        for match in added if is_constant else added[:CURVES]:
            yield call("add", formula, match.term)
            if match.family == WAVE:  # or two waves that nearly cancel would pass for a damped one
                decay = call("exp", call("mul", moves.IDLE, match.name))
                yield call("add", formula, call("mul", match.term, decay))
            if is_constant:
                yield call("mul", formula, match.curve)
        for match in [] if is_constant else self._matches(form, inputs, is_factor=True)[:CURVES]:
            yield call("mul", formula, call("add", 1.0, match.term))
            yield call("mul", formula, match.curve)
        # Of two peaks or two decays, one alone gains too little to be built on.
        for match in added[: CURVES * (form.size <= TWINNED and len(inputs) == 1)]:
            first = self._fitter.fit(call("add", formula, match.term), form.is_relative)
            if first:
                twins = self._matches(first, inputs, is_factor=False, only=match.family)
                yield from (call("add", first.formula, twin.term) for twin in twins)

    def _matches(
        self, form: Form, inputs: list[str], is_factor: bool, only: Formula | None = None
    ) -> list[Match]:
        """The curves that explain most of its residuals, the best first. `only` names a family."""
        for name in set(inputs) - set(self._shapes):
            self._shapes[name] = Shapes(name, self._rows.inputs[name])
        predicted, residuals, slopes = self._fitter.linearised(form)
        scale = np.sqrt(self._rows.weights / self._rows.weights.sum())
        scale = scale * predicted ** (is_factor - form.is_relative)
        basis = basis_of(slopes)
        found: list[Match] = []
        for name in inputs:
            found += self._shapes[name].best(residuals, basis, scale, only)
        return sorted(found, key=lambda match: -match.gain)

    def _try(self, formula: Formula, kind: bool, is_grown: bool = False) -> None:
        par = self._standings.calm_pars[kind]
        nodes = min(max(size(formula) - SPARE_NODES, 1), LONGEST)
        rough = self._fitter.fit(formula, kind, par[nodes] + SLACKS[-1])
        if rough is None or self._is_repeated(rough) or (is_grown and self._is_respelled(rough)):
            return
        formula = tidied(rough, self._rows)
        if size(formula) > self._longest:
            return
        form = self._fitter.fit(formula, kind, par[size(formula)] + SLACKS[-1])
        if form and self._standings.excess(form) <= SLACKS[-1] and self._is_allowed(form):
            self._standings.add(form)

    def _is_repeated(self, rough: Form) -> bool:
        """Whether its shape was offered before, and fitted within a nat as well."""
        if self._least_lengths.get(rough.shape, math.inf) < rough.length + 1:
            return True
        self._least_lengths[rough.shape] = rough.length
        return False

    def _is_respelled(self, rough: Form) -> bool:
        """Whether a grown form that was no larger came to the very same error."""
        error = rough.is_relative, round(math.log(rough.error + 1e-300) / SAME_ERROR)
        if self._least_sizes.get(error, math.inf) <= rough.size:
            return True
        self._least_sizes[error] = rough.size
        return False

    def _is_sound(self, form: Form) -> bool:
        with np.errstate(all="ignore"):
            if self._fitter.hangs_on_one_row(form):
                return False
        return self._inspector.is_sound(form.formula, True, form.is_relative)

    def _is_allowed(self, form: Form) -> bool:
        if form.has_wave and not has_plain_waves(form.formula):
            return False
        return form.functions <= self._allowed or all(
            node.function in self._allowed or _spelling(node) in self._allowed
            for node in walk(form.formula)
            if isinstance(node, Call)
        )


def _spelling(node: Call) -> str | None:
    return "square" if node.function == "pow" and node.arguments[1] == 2 else None


def _allowed(functions: list[str]) -> set[str]:
    """A sum of weighted terms needs these in any case, and exp(a*log(x)) is a power."""
    allowed = {"add", "sub", "mul", "neg", *functions} - {"pdiv"}
    return allowed | {"pow"} if {"exp", "log"} <= allowed else allowed


def _telling_inputs(rows: Rows) -> list[str]:
    """Of very many, those whose ranks go most with the target's."""
    varied = [name for name in map(str, rows.names) if np.ptp(rows.inputs[name])]
    if len(varied) > MOST_CANDIDATE_INPUTS:
        ranks = rows.target.argsort().argsort() - (len(rows) - 1) / 2
        varied.sort(key=lambda name: -abs(rows.inputs[name].argsort().argsort() @ ranks))
    return varied[:MOST_CANDIDATE_INPUTS]
