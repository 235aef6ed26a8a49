"""The search over forms, and what its laws show of the noise: its kind, and the odd rows."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from biogp.engine.formula.tree import Formula, names
from biogp.engine.front.laws import INPUTS_OF_A_CURVE, Law, is_close
from biogp.engine.front.links import IDENTITY
from biogp.engine.front.noise import Noise, is_relative_throughout
from biogp.engine.front.refit import refit
from biogp.engine.front.soundness import Inspector
from biogp.engine.inputs.rows import Rows
from biogp.engine.params import presets
from biogp.engine.params.fit import FitParams
from biogp.engine.search.laws.explorer import MOST_INPUTS, Explorer
from biogp.engine.search.laws.forms import Form
from biogp.engine.statistics.outliers import far_inputs, far_rows

FIRST_LOOK = 300  # forms to fit, to see the noise. Among many inputs, that is too slow.
LOOKS_FOR_ODD_ROWS = 3
AS_GOOD = 1.5  # times a curve's median miss, for a line
HURRY = 3  # seconds. The islands gain most at first, so less leaves forms only the obvious ones.


class Scout:
    def __init__(self, train: Rows, validation: Rows, params: FitParams) -> None:
        self._train, self._validation, self._params = train, validation, params
        self._explorer: Explorer | None = None
        self.is_curve = len(train.names) <= INPUTS_OF_A_CURVE
        self._is_hurried = (params.max_seconds or math.inf) < HURRY and not self.is_curve
        self.exact_size: int | None = None  # of the shortest exact form
        self.noise = Noise(is_relative=params.loss == "relative")
        if presets.of(params).drops_strays:
            rows = train.joined(validation)
            self.noise = replace(self.noise, odd=frozenset(rows.places[far_rows(rows)].tolist()))

    @property
    def explores(self) -> bool:
        return self._explorer is not None and not self._is_hurried

    @property
    def best(self) -> Form | None:
        return self._explorer.best if self._explorer else None

    def laws(self) -> list[Law]:
        return self._explorer.laws(self.noise.kept(self._train)) if self._explorer else []

    def first_looks(self) -> Iterator[Explorer]:
        """A rough law shows the odd rows, and without those the next one is better."""
        for _ in range(LOOKS_FOR_ODD_ROWS):
            explorer = self.start()
            if self._is_hurried or len(self._train.names) > MOST_INPUTS:
                explorer.try_curves()
            else:
                yield from self.explore(FIRST_LOOK)
            best = self.best
            if not best or not self.judge_noise(Law(best.formula, best.is_relative)):
                return
        self.start()

    def start(self) -> Explorer:
        """Afresh, on the rows that now count, from the forms so far."""
        earlier = [each.formula for each in self._explorer.front()] if self._explorer else []
        train, validation = map(self.noise.kept, (self._train, self._validation))
        self._explorer = Explorer(train, Inspector(train, validation), self._params)
        self._explorer.start([*earlier, *self._train.guesses])
        return self._explorer

    def explore(self, fits: int) -> Iterator[Explorer]:
        explorer = self._explorer
        if explorer is None or self._is_hurried:
            return
        enough = explorer.fits + fits
        while explorer.fits < enough and explorer.has_more():
            yield explorer
        if (best := explorer.best) and explorer.is_exact(best):
            self.exact_size = min(best.size, self.exact_size or best.size)

    def offer(self, formulas: Iterable[Formula]) -> None:
        assert self._explorer is not None
        self._explorer.offer(formulas)

    def judge_noise(self, law: Law) -> bool:
        """Whether the odd training rows have changed. No law vouches for inputs it lacks."""
        rows, before = self._train.joined(self._validation), self.noise
        if self._params.loss == "squared":
            return False
        is_relative = self._params.loss == "relative" or (
            law.is_relative and is_relative_throughout(law.formula, before.kept(rows))
        )
        by_ratios = is_relative or (law.is_relative and is_close(law, before.kept(rows)))
        noise = Noise(by_ratios, before.odd).judged_by_part(
            law.formula, self._train, self._validation, self._params
        )
        unused = [name for name in rows.inputs if name not in names(law.formula)]
        odd = noise.odd | frozenset(rows.places[far_inputs(rows, unused)].tolist())
        self.noise = Noise(is_relative, odd | self._bent_for(law, noise, rows))
        return bool(np.isin(self._train.places, list(odd ^ before.odd)).any())

    def _bent_for(self, law: Law, noise: Noise, rows: Rows) -> frozenset[int]:
        """Where some rows are odd, a curve that is otherwise a line may have bent for one more."""
        if not (noise.odd and self.is_curve):
            return frozenset()
        by_line = noise.judged_by(self._line(noise), rows, self._params)
        formulas = law.formula, self._line(by_line)
        curved, straight = (np.median(np.abs(noise.misses(each, rows))) for each in formulas)
        return by_line.odd if straight < AS_GOOD * curved else frozenset()

    def _line(self, noise: Noise) -> Formula:
        return refit(IDENTITY, [self._train.names], noise.weighed(self._train))[0]
