"""Refit the search's candidates, rank them on a front, and choose one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from biogp.engine.common.garbage import without_collections
from biogp.engine.formula.tree import Formula, size
from biogp.engine.front import laws, line
from biogp.engine.front.bench import Candidates, Model
from biogp.engine.front.laws import Law
from biogp.engine.front.links import IDENTITY
from biogp.engine.front.noise import Noise
from biogp.engine.front.polish import EXACT_RMSE, polish
from biogp.engine.front.ranking import Ranking
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.fit import FitParams

# On a large table the front is thinned, so that refitting it on every row takes about a second.
MOST_MODEL_ROWS = 8e6
FEWEST_MODELS = 8
TAME = 1.0  # in ranges of the target, for a form, which has not had the search's guards
NEARLY_EXACT = 1e-5  # of the spread; a law that close may be exact once it is polished


@dataclass
class Findings:
    candidates: Candidates = field(default_factory=dict)
    laws: list[Law] = field(default_factory=list)  # whole formulas, with all their numbers fitted
    noise: Noise = field(default_factory=Noise)  # under which the candidates were found
    banned: list[Formula] = field(default_factory=list)


class Front(NamedTuple):
    models: list[Model]  # simplest first
    selected: int
    noise: Noise
    is_law: bool = False
    terms: Sequence[Formula] = ()  # of the selected model, as the search found them

    @property
    def choice(self) -> Law:
        return Law(self.models[self.selected].formula, self.noise.is_relative)


class Chooser:
    """Asked again, it works only on what is new in the findings."""

    def __init__(
        self, train: Rows, validation: Rows, params: FitParams, polishes: bool = False
    ) -> None:
        self._train, self._validation, self._params = train, validation, params
        self._polishes = polishes
        self._rankings: dict[Noise, Ranking] = {}

    @without_collections()
    def choose(self, findings: Findings) -> Front:
        """The front under the search's own noise, or under that of a law that the data supports."""
        ranking = self.ranking(findings.noise)
        judge = Judge(findings, ranking)
        front = judge.front(self._polishes)
        if not ranking.preset.seeks_laws:
            return front
        if law := judge.law_beside(front):
            noise = replace(findings.noise, is_relative=law.is_relative)
            of_law = judge if noise == findings.noise else Judge(findings, self.ranking(noise))
            front = of_law.front_with(law.formula, self._polishes)
        return judge.line_if_better(front) or front

    def ranking(self, noise: Noise) -> Ranking:
        if noise not in self._rankings:
            self._rankings[noise] = Ranking(noise, self._train, self._validation, self._params)
        return self._rankings[noise]


class Judge:
    """The fronts that can be made of some findings, under one kind of noise."""

    def __init__(self, findings: Findings, ranking: Ranking) -> None:
        self._findings, self._ranking = findings, ranking
        candidates, whole = findings.candidates, self._whole_formulas()
        if ranking.preset.adds_plain_models:
            candidates = candidates | {IDENTITY: [[], *candidates.get(IDENTITY, [])]}
        sources = ranking.sample.refitted(candidates)
        most = max(int(MOST_MODEL_ROWS / len(ranking.train)), FEWEST_MODELS)
        if len(whole) + len(sources) > most:
            kept = self._thinned([*whole, *sources], most)
            whole = [each for each in whole if each in kept]
            candidates = {}
            for link, candidate in (sources[each] for each in kept if each in sources):
                candidates.setdefault(link, []).append(candidate)
        self._sources = ranking.bench.refitted(candidates)
        self._models = ranking.bench.measured(self._allowed([*whole, *self._sources]))

    def front(self, polishes: bool) -> Front:
        ranking = self._ranking
        models = ranking.nondominated(self._models)
        models = models or ranking.bench.measured([ranking.bench.weighed.level])
        selected = ranking.select(models, ranking.train)
        _, own_terms = self._sources.get(models[selected].formula, (IDENTITY, []))
        polished = self._polished(models[selected].formula) if polishes and own_terms else None
        if polished and polished != models[selected]:
            models = ranking.nondominated([polished, *models])
            selected = ranking.select(models, ranking.train)
        return Front(models, selected, ranking.noise, terms=own_terms)

    def front_with(self, formula: Formula, polishes: bool) -> Front:
        """Around a law. What beats it on the training rows at no greater size has lost to it."""
        ranking = self._ranking
        [law] = ranking.bench.measured([formula])
        if polishes and (formula in self._sources or law.error < NEARLY_EXACT * ranking.spread):
            polished = self._polished(formula)
            if polished and ranking.is_fit(polished.formula, is_law=True):
                law = polished
        smaller = [each for each in self._models if size(each.formula) < size(law.formula)]
        larger = [each for each in self._models if size(each.formula) > size(law.formula)]
        before = ranking.nondominated(each for each in smaller if each.error > law.error)
        after = []
        if law.error > EXACT_RMSE * ranking.spread:
            after = ranking.nondominated(each for each in larger if each.error < law.error)
        return Front([*before, law, *after], len(before), ranking.noise, is_law=True)

    def law_beside(self, front: Front) -> Law | None:
        """The form or the model of this front that the data supports as a law, if any."""
        ranking, banned = self._ranking, self._findings.banned

        def is_sound(law: Law) -> bool:
            return law.formula not in banned and ranking.is_fit(law.formula, True, law.is_relative)

        forms = [each for each in self._findings.laws if size(each.formula) <= laws.LONGEST_CURVE]
        own = [Law(each.formula, front.noise.is_relative) for each in front.models]
        return laws.supported(
            [*forms, *own], is_sound, front.choice, ranking.train, ranking.validation
        )

    def line_if_better(self, front: Front) -> Front | None:
        ranking, straight = self._ranking, self._ranking.line
        if not straight or ranking.noise.is_relative or straight.formula in self._findings.banned:
            return None
        is_better = ranking.is_fit(straight.formula) and line.beats(
            straight, front.choice.formula, front.is_law, ranking.train, ranking.validation
        )
        if not is_better:
            return None
        return self.front_with(straight.formula, polishes=False)._replace(is_law=False)

    def _whole_formulas(self) -> list[Formula]:
        """Those that join the candidates as they are, with no refit."""
        ranking = self._ranking
        forms = [each.formula for each in self._findings.laws]
        tame = [each for each in forms if ranking.inspector.is_tame(each, TAME)]
        lines = [ranking.line.formula] if ranking.line else []
        return [*tame, *ranking.train.guesses, *lines]

    def _allowed(self, formulas: list[Formula]) -> list[Formula]:
        return [each for each in formulas if each not in self._findings.banned]

    def _polished(self, formula: Formula) -> Model | None:
        polished = polish(formula, self._ranking.sample.weighed)
        return next(iter(self._ranking.bench.measured(self._allowed([polished]))), None)

    def _thinned(self, formulas: list[Formula], most: int) -> list[Formula]:
        """A sample's selected formula, and others spread along its front."""
        ranking = self._ranking
        front = ranking.nondominated(ranking.sample.measured(self._allowed(formulas)))
        if not front:
            return []
        places = np.linspace(0, len(front) - 1, most - 1).round().astype(int).tolist()
        selected = ranking.select(front, ranking.sample.rows)
        return [front[place].formula for place in sorted({*places, selected})]
