"""What runs next: a generation of one of the islands, or a step of the search for a law.

The plan depends only on counts and errors, so a larger budget extends the same search.
"""

import itertools
import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from biogp.engine.formula.tree import names, size
from biogp.engine.front import links
from biogp.engine.front.judge import Candidates, Findings, Front, choose
from biogp.engine.front.laws import INPUTS_OF_A_CURVE, LAWLIKE, LOOSEST, Law, is_close
from biogp.engine.front.links import IDENTITY, LOG, Link
from biogp.engine.front.noise import Noise, is_relative_throughout
from biogp.engine.front.polish import EXACT_RMSE, polish
from biogp.engine.front.refit import refit
from biogp.engine.front.soundness import KINKS, WAVES, Inspector
from biogp.engine.inputs.rows import Rows
from biogp.engine.params import presets
from biogp.engine.params.fit import FitParams
from biogp.engine.search.gains import Gains
from biogp.engine.search.island import NO_BOUND, Island
from biogp.engine.search.laws.explorer import Explorer
from biogp.engine.search.rounds import one_round
from biogp.engine.search.trees.terminals import terminals
from biogp.engine.statistics.outliers import far_inputs, far_rows

# Errors here are training errors, as shares of the target's spread.
NEARLY_EXACT = 1e-4  # as close as float32 can tell
CONTENDER = 1.05  # a link stays in the running within this factor of the best
LAW_SIZES = (30, 20, 45)  # the bounds on size, in turn, while a law is sought
SLACK_NODES = 3  # the search counts a bias and a weight that a law may not need
# Forms to fit: to see the noise; for a curve, before any island; after the first round; each turn.
FIRST_LOOK, CURVE_LOOK, SECOND_LOOK, LAW_LOOK = 300, 2000, 1000, 4000
LOOKS_FOR_ODD_ROWS = 3
JUDGED_TURNS = (0, 3, 12, 50)
WIDE = 3  # times its least value; over less, the target's logarithm is nearly a line
OPENING, HANDICAP = 25, 1.03  # generations, after which the logarithm must lead by that factor
HURRY = 3  # seconds
SHARED_SIZE = 30  # nodes, without the weights
NOISELESS = 0.003  # an error under this may be the formula's own, and an exact law yet to find
SETTLED = 2  # turns that leave a law as it was, after which a default budget is not spent

Step = Island | Explorer


class Place(NamedTuple):
    """What sets one island apart from the others."""

    link: Link
    is_relative: bool
    functions: tuple[str, ...]


class Plan:
    def __init__(self, train: Rows, validation: Rows, params: FitParams, threads: Executor) -> None:
        self._preset, self._params, self._threads = presets.of(params), params, threads
        self._train = train.sample(presets.SEARCH_ROWS, params.seed)
        self._validation, self._whole = validation.sample(presets.SEARCH_ROWS), (train, validation)
        self._random = np.random.default_rng(params.seed)
        self._is_curve = len(train.names) <= INPUTS_OF_A_CURVE
        # The islands gain most at first, so a short limit leaves forms only the obvious ones.
        self._is_hurried = (params.max_seconds or math.inf) < HURRY and not self._is_curve
        self._may_settle = presets.has_default_budget(params, len(train))
        self._gains: dict[Place, Gains] = {}
        self._errors: dict[Place, float] = {}
        self._law_size: int | None = None
        self._explorer: Explorer | None = None
        self._set_aside: Candidates = {}
        self.islands: dict[Place, Island] = {}
        self._noise = Noise(is_relative=params.loss == "relative")
        if self._preset.drops_strays:
            rows = self._train.joined(self._validation)
            self._noise = replace(self._noise, odd=frozenset(rows.places[far_rows(rows)].tolist()))

    def findings(self, is_final: bool = True) -> Findings:
        candidates = {link: list(own) for link, own in self._set_aside.items()}
        for place, island in self.islands.items():
            if is_final:
                island.recall()
            candidates.setdefault(place.link, []).extend(island.candidates())
        laws = self._explorer.laws(self._noise.kept(self._train)) if self._explorer else []
        return Findings(candidates, laws, self._noise)

    def steps(self) -> Iterator[Step]:
        """Yield what is to run next, until there is nothing to gain."""
        if not self._noise.kept(self._train).spread:  # a sample of a nearly constant target
            return
        if not self._preset.restarts:
            yield from itertools.repeat(self._island(self._general(IDENTITY)))
        has_budget = (self._params.max_evaluations or math.inf) >= presets.LAW_BUDGET
        if self._preset.seeks_laws and has_budget and not self._train.directions:
            yield from self._first_looks()
            yield from self._explore(CURVE_LOOK if self._is_curve else 0)
        yield from self._first_round()
        yield from self._explore(SECOND_LOOK if min(self._errors.values()) < LOOSEST else 0)
        yield from self._turns()
        for link in self._usable() if self._law_size else ():  # a last look for a shorter form
            yield from self._round(self._smooth(link), (self._law_size or 0) + SLACK_NODES)

    def _first_round(self) -> Iterator[Step]:
        """Of the target as it is and of its logarithm, the one that opens better goes on."""
        rows = self._noise.kept(self._train)
        is_wide = LOG in self._usable() and rows.target.max() > WIDE * rows.target.min()
        if is_wide:
            links = [LOG] if self._noise.is_relative else [IDENTITY, LOG]
        else:
            links = [IDENTITY]
        rounds = {place: self._round(place, is_shared=True) for place in map(self._general, links)}
        self._leader = self._general(links[0])
        if len(rounds) > 1:
            for steps in rounds.values():
                yield from itertools.islice(steps, OPENING)
            plain, logarithmic = (self._error_at(place) for place in rounds)
            self._leader = self._general(LOG if HANDICAP * logarithmic < plain else IDENTITY)
        yield from rounds[self._leader]

    def _turns(self) -> Iterator[Step]:
        """Each seeks a law if there may be one, and then a long formula."""
        law_sizes, unchanged, front = itertools.cycle(LAW_SIZES), 0, None
        for turn in itertools.count():
            if self._law_size:
                return
            is_lawlike = min(self._errors.values()) < LAWLIKE
            was_law = front is not None and front.is_law
            # Judging takes as long as a short round, so a table with no law is judged ever less.
            is_due = was_law or self._is_curve or turn in JUDGED_TURNS
            if self._explorer and is_due and not self._is_hurried:
                last, front = front, self._judged(is_first=turn == 0)
                unchanged = unchanged + 1 if last and front.choice == last.choice else 0
            is_law = front is not None and front.is_law
            if self._may_settle and not self._is_noiseless():
                if is_law and unchanged >= SETTLED:
                    return
                is_open = is_law or ((self._is_curve or is_lawlike) and turn < SETTLED)
                if not is_open and all(map(self._has_ended, self._contenders())):
                    return
            is_likely = is_law or self._is_noiseless()
            if is_likely or (self._is_curve and front) or (is_lawlike and turn % 3 == 0):
                yield from self._seek_law(next(law_sizes))
            for place in self._contenders()[-1 if is_likely else 0 :]:
                if self._law_size is None and not self._has_ended(place):
                    yield from self._round(
                        place, is_shared=turn + 1 in JUDGED_TURNS or self._is_curve
                    )

    def _has_ended(self, place: Place) -> bool:
        may_end = self._may_settle and place in self.islands and not self._is_noiseless()
        return may_end and self._gains[place].have_ended()

    def _is_noiseless(self) -> bool:
        return min(self._errors.values(), default=1) < NOISELESS

    def _seek_law(self, bound: int) -> Iterator[Step]:
        for link in self._usable():
            if self._law_size is None:
                yield from self._round(self._smooth(link), bound, is_shared=True)
        if self._law_size is None:
            yield from self._explore(LAW_LOOK)

    def _judged(self, is_first: bool) -> Front:
        """If the first good formula shows other odd rows, all starts afresh without those."""
        findings = self.findings(is_final=False)
        front = choose(findings, self._train, self._validation, self._params)
        if is_first and self._judge_noise(front.choice):
            self._set_aside, self.islands = findings.candidates, {}
            earlier = [each.formula for each in front.models]
            self._train = self._train.replace(guesses=(*self._train.guesses, *earlier))
            self._start_exploring()
        return front

    def _first_looks(self) -> Iterator[Step]:
        """A rough law shows the odd rows, and without those the next one is better."""
        for _ in range(LOOKS_FOR_ODD_ROWS):
            self._start_exploring()
            yield from self._explore(FIRST_LOOK)
            best = self._explorer and self._explorer.best
            if not best or not self._judge_noise(Law(best.formula, best.is_relative)):
                return
        self._start_exploring()

    def _judge_noise(self, law: Law) -> bool:
        """Whether the odd training rows have changed. No law vouches for inputs it lacks."""
        rows, before = self._train.joined(self._validation), self._noise
        if self._params.loss == "squared":
            return False
        is_relative = self._params.loss == "relative" or (
            law.is_relative and is_relative_throughout(law.formula, before.kept(rows))
        )
        by_ratios = is_relative or (law.is_relative and is_close(law, before.kept(rows)))
        noise = Noise(by_ratios, before.odd).judged_by(law.formula, rows, self._params)
        unused = [name for name in rows.inputs if name not in names(law.formula)]
        odd = noise.odd | frozenset(rows.places[far_inputs(rows, unused)].tolist())
        self._noise = Noise(is_relative, odd)
        return bool(np.isin(self._train.places, list(odd ^ before.odd)).any())

    def _start_exploring(self) -> None:
        earlier = [each.formula for each in self._explorer.front()] if self._explorer else []
        train, validation = map(self._noise.kept, (self._train, self._validation))
        self._explorer = Explorer(train, Inspector(train, validation), self._params)
        self._explorer.start([*earlier, *self._whole[0].guesses])

    def _explore(self, fits: int) -> Iterator[Step]:
        explorer = self._explorer
        if explorer is None or self._is_hurried:
            return
        enough = explorer.fits + fits
        while explorer.fits < enough and explorer.has_more():
            yield explorer
        if (best := explorer.best) and explorer.is_exact(best):
            self._law_size = min(best.size, self._law_size or best.size)

    def _usable(self) -> list[Link]:
        """A known direction is kept only for the target as it is."""
        rows = self._noise.kept(self._train)
        others = [] if rows.directions else links.usable(rows, self._params.functions or [])
        return [*others, IDENTITY]

    def _contenders(self) -> list[Place]:
        """Only a law is sought through every link."""
        if self._may_settle and not self._is_noiseless():
            return [
                self._general(
                    self._leader.link if self._leader.link in self._usable() else IDENTITY
                )
            ]
        general = [self._general(link) for link in self._usable() if link in (LOG, IDENTITY)]
        best = min(self._errors.get(place, math.inf) for place in general)
        return [place for place in general if self._errors.get(place, 0) <= CONTENDER * best]

    def _general(self, link: Link) -> Place:
        return Place(link, self._noise.is_relative, self._functions(has_waves=False))

    def _smooth(self, link: Link) -> Place:
        functions = self._functions(has_waves=self._is_noiseless())
        smooth = tuple(name for name in functions if name not in (*KINKS, "tanh"))
        best = self._explorer and self._explorer.best
        return Place(link, (best or self._noise).is_relative, smooth or functions)

    def _functions(self, has_waves: bool) -> tuple[str, ...]:
        """Where they are the preset's own, waves are drawn only once the best form has one."""
        functions = tuple(self._params.functions or ())
        best = self._explorer and self._explorer.best
        are_asked_for = functions != self._preset.functions or not self._preset.seeks_laws
        if has_waves or are_asked_for or (best and best.has_wave):
            return functions
        return tuple(name for name in functions if name not in WAVES)

    def _rows_of(self, place: Place) -> Rows:
        """The kernels take their sums about the first row, so with ratios that is the smallest."""
        rows = replace(self._noise, is_relative=place.is_relative).weighed(self._train)
        return rows.take(np.argsort(-rows.weights, kind="stable")) if place.is_relative else rows

    def _island(self, place: Place) -> Island:
        if place not in self.islands:
            params = self._params.model_copy(update={"functions": list(place.functions)})
            inputs = terminals(*map(self._noise.kept, self._whole))
            self.islands[place] = Island(
                self._rows_of(place), place.link, inputs, params, self._threads, self._random
            )
            self._gains[place] = Gains(len(self._train))
        return self.islands[place]

    def _round(
        self, place: Place, bound: int = NO_BOUND, is_shared: bool = False
    ) -> Iterator[Step]:
        """If it `is_shared`, the island's shorter models join the forms."""
        is_new = place not in self.islands
        island, rows = self._island(place), self._rows_of(place)
        for step in one_round(island, bound, rows.guesses if is_new else (), rows.spread):
            yield step
            if bound == NO_BOUND:
                self._gains[place].note(island)
                if self._has_ended(place):
                    island.recall()
                    break
        self._errors[place] = self._error_at(place)
        if self._explorer and is_shared and not self._is_hurried:
            short = [each for each in island.candidates() if sum(map(size, each)) <= SHARED_SIZE]
            self._explorer.offer(refit(place.link, short, rows))

    def _error_at(self, place: Place) -> float:
        """Of the island's most accurate model, in float64. If that is exact, a law is found."""
        island, rows = self.islands[place], self._rows_of(place)
        for best in refit(place.link, island.candidates()[-1:], rows):
            if island.best_error() < NEARLY_EXACT * rows.spread:
                best = polish(best, rows)
            squares = rows.mean(Noise().misses(best, rows) ** 2)
            error = math.sqrt(squares) / rows.spread if squares >= 0 else math.inf
            if error < EXACT_RMSE:
                self._law_size = min(size(best), self._law_size or size(best))
            return error
        return math.inf
