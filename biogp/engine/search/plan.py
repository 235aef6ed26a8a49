"""What runs next: a generation of one of the islands, or a step of the search for a law.

The plan depends only on counts and errors, so one seed and one count give one result.
"""

import itertools
import math
from collections.abc import Iterator
from concurrent.futures import Executor

from biogp.engine.formula.tree import Formula
from biogp.engine.front import links
from biogp.engine.front.bench import Candidates
from biogp.engine.front.judge import Chooser, Findings, Front
from biogp.engine.front.laws import LAWLIKE
from biogp.engine.front.links import IDENTITY, LOG, Link
from biogp.engine.front.soundness import KINKS, WAVES
from biogp.engine.inputs.rows import Rows
from biogp.engine.params import presets
from biogp.engine.params.fit import FitParams
from biogp.engine.search.archipelago import Archipelago, Place
from biogp.engine.search.island import NO_BOUND, Island
from biogp.engine.search.laws.explorer import MOST_INPUTS, Explorer
from biogp.engine.search.laws.standings import LONGEST
from biogp.engine.search.scout import Scout
from biogp.engine.search.trees.terminals import terminals

# Errors here are training errors, as shares of the target's spread.
NOISELESS = 0.003  # an error under this may be the formula's own, and an exact law yet to find
BLURRED = 0.2  # above this, the rows show no more of a law than the first forms did
NEAR = 1.4  # times the least error, for a model as short as the longest form
CONTENDER = 1.05  # a link stays in the running within this factor of the best
WIDE_TARGET = 3  # times its least value; over less, the logarithm of a target is nearly a line
OPENING, HANDICAP = 25, 1.1  # generations, after which the logarithm must lead by that factor
LAW_SIZES = (30, 20, 45)  # the bounds on size, in turn, while a law is sought
SLACK_NODES = 3  # the search counts a bias and a weight that a law may not need
# Forms to fit: for a curve, before any island; after the first round; in each turn.
CURVE_LOOK, SECOND_LOOK, LAW_LOOK = 2000, 1000, 3000
JUDGED_TURNS = (0, 3, 12, 50)  # judging takes as long as a short round, so it is done ever less
FRUITLESS_TURNS = 2  # after which a default budget no longer goes into the search for a law

Step = Island | Explorer


class Plan:
    def __init__(self, train: Rows, validation: Rows, params: FitParams, threads: Executor) -> None:
        self._preset, self._params, self._threads = presets.of(params), params, threads
        self._train = train.sample(presets.SEARCH_ROWS, params.seed)
        self._validation, self._whole = validation.sample(presets.SEARCH_ROWS), (train, validation)
        self._has_default_budget = presets.has_default_budget(params, len(train))
        self._scout = Scout(self._train, self._validation, params)
        self._set_aside: Candidates = {}
        self._leader = IDENTITY
        self._begin(guesses=[])

    @property
    def islands(self) -> list[Island]:
        return list(self._archipelago.islands.values())

    def findings(self, is_final: bool = True) -> Findings:
        for island in self.islands if is_final else ():
            island.recall()
        candidates = self._archipelago.candidates(self._preset.thins_front)
        for link, own in self._set_aside.items():
            candidates.setdefault(link, []).extend(own)
        return Findings(candidates, self._scout.laws(), self._scout.noise)

    def steps(self) -> Iterator[Step]:
        """Yield what is to run next, until there is nothing to gain."""
        scout = self._scout
        if self._is_flat():
            return
        if not self._preset.restarts:
            yield from itertools.repeat(self._archipelago.island(self._general(IDENTITY)))
        has_budget = (self._params.max_evaluations or math.inf) >= presets.LAW_BUDGET
        if self._preset.seeks_laws and has_budget and not self._train.directions:
            noise = scout.noise
            yield from scout.first_looks()
            yield from scout.explore(CURVE_LOOK if scout.is_curve else 0)
            if scout.noise != noise:
                self._begin(guesses=[])
        if self._is_flat():
            return
        yield from self._first_round()
        front = self._judged() if scout.explores and not self._exact_size() else None
        if front and scout.judge_noise(front.choice):  # it shows other odd rows
            if self._is_flat():
                return
            self._set_aside = self.findings().candidates
            scout.start()
            self._begin(guesses=[each.formula for each in front.models])
            yield from self._first_round()
            front = self._judged()
        yield from self._turns(front)
        if exact_size := self._exact_size():  # a last look for a shorter form
            for link in self._usable():
                yield from self._round(self._smooth(link), exact_size + SLACK_NODES)

    def _begin(self, guesses: list[Formula]) -> None:
        """With no islands, and without the rows that are now known to be odd."""
        noise = self._scout.noise
        train = self._train.replace(guesses=(*self._train.guesses, *guesses))
        inputs = terminals(*map(noise.kept, self._whole))
        self._archipelago = Archipelago(train, noise, inputs, self._params, self._threads)

    def _first_round(self) -> Iterator[Step]:
        """Of the target as it is and its logarithm, the one that opens better goes on."""
        archipelago, scout = self._archipelago, self._scout
        entrants = self._general_links()
        if scout.noise.is_relative:
            entrants = entrants[-1:]
        rounds = {link: self._round(self._general(link)) for link in entrants}
        errors = {}
        for link, steps in rounds.items():
            place = self._general(link)
            yield from itertools.islice(steps, 1)
            if scout.best:
                archipelago.set_against(place, scout.best.formula)
            yield from itertools.islice(steps, OPENING)
            errors[link] = archipelago.measure(place) * (HANDICAP if link == LOG else 1)
        self._leader = min(errors, key=errors.__getitem__)
        yield from rounds[self._leader]
        if scout.is_curve or self._may_hide_law(self._general(self._leader)):
            self._offer(self._general(self._leader))
            yield from scout.explore(SECOND_LOOK)

    def _may_hide_law(self, place: Place) -> bool:
        """Among many inputs, forms find one only if the island's short models are near it."""
        errors = self._archipelago.island(place).errors_by_size()
        is_near = bool(errors[: LONGEST + 1].min() < NEAR * errors.min())
        has_few_inputs = len(self._train.names) <= MOST_INPUTS
        return self._least_error() < BLURRED and (has_few_inputs or is_near)

    def _turns(self, front: Front | None) -> Iterator[Step]:
        """Each seeks a law if there may be one, and then a long formula."""
        law_sizes, is_confirmed = itertools.cycle(LAW_SIZES), False
        for turn in itertools.count():
            is_law = front is not None and front.is_law
            is_sought = self._may_find_law(turn, is_law, is_confirmed)
            is_idle = not is_sought and (is_law or not self._contenders())
            if self._exact_size() or (is_idle and self._may_end()):
                return
            if is_sought:
                yield from self._seek_law(next(law_sizes), is_law)
            is_judged = is_sought or turn + 1 in JUDGED_TURNS
            for place in self._contenders()[: 1 if is_law or self._is_noiseless() else None]:
                if not self._exact_size():
                    yield from self._round(place, is_offered=is_judged)
            if front and is_judged and not self._exact_size():
                last, front = front, self._judged()
                is_confirmed = front.choice == last.choice

    def _may_find_law(self, turn: int, has_law: bool, is_confirmed: bool) -> bool:
        """Or a better one. A law is confirmed by a turn that leaves it as it was."""
        if self._is_noiseless():
            return True
        if has_law:
            return not is_confirmed or (turn in JUDGED_TURNS and not self._may_end())
        if self._may_end() and turn >= FRUITLESS_TURNS:
            return False
        is_lawlike = self._least_error() < LAWLIKE and turn % 3 == 0
        return is_lawlike or (self._scout.is_curve and self._scout.explores)

    def _seek_law(self, bound: int, has_law: bool) -> Iterator[Step]:
        """Where no long formula has passed the law, only its form is still in doubt."""
        gains = self._archipelago.gains.values()
        is_whole = has_law and not any(each.have_passed_the_known() for each in gains)
        for link in () if is_whole and self._may_end() else self._usable():
            if not self._exact_size():
                yield from self._round(self._smooth(link), bound, is_offered=True)
        if not self._exact_size():
            yield from self._scout.explore(LAW_LOOK)

    def _round(
        self, place: Place, bound: int = NO_BOUND, is_offered: bool = False
    ) -> Iterator[Step]:
        """If it `is_offered`, the island's shorter models join the forms."""
        yield from self._archipelago.round(place, bound, self._may_end())
        if is_offered:
            self._offer(place)

    def _offer(self, place: Place) -> None:
        if self._scout.explores:
            self._scout.offer(self._archipelago.short_models(place))

    def _judged(self) -> Front:
        """The islands are then set against a law, if there is one."""
        # A chooser that was kept would remember every candidate of a search of hours.
        chooser = Chooser(self._train, self._validation, self._params)
        front = chooser.choose(self.findings(is_final=False))
        for place in self._archipelago.islands if front.is_law else ():
            self._archipelago.set_against(place, front.choice.formula)
        return front

    def _is_flat(self) -> bool:
        """A nearly constant target may be constant on a sample, or without its odd rows."""
        return not self._scout.noise.kept(self._train).spread

    def _exact_size(self) -> int | None:
        sizes = self._scout.exact_size, self._archipelago.exact_size
        return min(filter(None, sizes), default=None)

    def _least_error(self) -> float:
        return min(self._archipelago.errors.values(), default=1)

    def _is_noiseless(self) -> bool:
        return self._least_error() < NOISELESS

    def _may_end(self) -> bool:
        """Before its budget is spent, and with no exact law."""
        return self._has_default_budget and not self._is_noiseless()

    def _usable(self) -> list[Link]:
        """A known direction is kept only for the target as it is."""
        rows = self._scout.noise.kept(self._train)
        others = [] if rows.directions else links.usable(rows, self._params.functions or [])
        return [*others, IDENTITY]

    def _general_links(self) -> list[Link]:
        """Only a law is sought through every link."""
        target = self._scout.noise.kept(self._train).target
        is_wide = LOG in self._usable() and target.max() > WIDE_TARGET * target.min()
        return [IDENTITY, LOG] if is_wide else [IDENTITY]

    def _contenders(self) -> list[Place]:
        """The places that get another round for a long formula."""
        if self._may_end():
            place = self._general(self._leader)
            gains = self._archipelago.gains.get(place)
            return [] if gains and gains.have_ended() else [place]
        general, errors = list(map(self._general, self._general_links())), self._archipelago.errors
        best = min(errors.get(place, math.inf) for place in general)
        return [place for place in general if errors.get(place, 0) <= CONTENDER * best]

    def _general(self, link: Link) -> Place:
        return Place(link, self._scout.noise.is_relative, self._functions(has_waves=False))

    def _smooth(self, link: Link) -> Place:
        functions = self._functions(has_waves=self._is_noiseless())
        smooth = tuple(name for name in functions if name not in (*KINKS, "tanh"))
        return Place(link, (self._scout.best or self._scout.noise).is_relative, smooth or functions)

    def _functions(self, has_waves: bool) -> tuple[str, ...]:
        """Where they are the preset's own, waves are drawn only once the best form has one."""
        functions, best = tuple(self._params.functions or ()), self._scout.best
        are_asked_for = functions != self._preset.functions or not self._preset.seeks_laws
        if has_waves or are_asked_for or (best and best.has_wave):
            return functions
        return tuple(name for name in functions if name not in WAVES)
