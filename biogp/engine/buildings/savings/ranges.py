"""How far any weighted total of avoided energy may be off."""

import math

import numpy as np

from biogp.engine.buildings.savings.answer import Margin
from biogp.engine.buildings.savings.applied import Applied
from biogp.engine.buildings.savings.drift import Drift
from biogp.engine.buildings.savings.ledger import Ledger
from biogp.engine.common.arrays import Floats
from biogp.engine.inputs.source import Source


class Ranges:
    def __init__(
        self,
        baseline: Applied,
        ledger: Ledger,
        confidence: float,
        after: tuple[Applied, Source] | None = None,
    ) -> None:
        """In a typical year the model of `after`, on its own source, stands in for the meter."""
        self._ledger, self._confidence = ledger, confidence
        rows = ledger.source.rows(ledger.places, baseline.variables)
        self._designs = [(baseline.noise, baseline.design(rows))]
        self._variances, self._moments = baseline.variances(rows), ledger.times.start
        if after:
            model, source = after
            own_rows = source.rows(ledger.places, model.variables)
            self._designs.append((model.noise, model.design(own_rows)))
            self._variances = np.zeros(len(ledger))
            self._moments = np.full(len(ledger), int(model.times.start.mean()))
        self._drift = Drift(baseline, confidence)

    def margin(self, rows: slice, weights: Floats) -> Margin:
        """Of the sum of these rows' avoided energy, each times its weight."""
        factors = weights * self._ledger.scale[rows]
        own_noise = float(factors**2 @ self._variances[rows])
        of_each_model = [
            noise.margin(factors @ design[rows], own_noise, self._confidence)
            for noise, design in self._designs
        ]
        use = np.abs(factors * self._ledger.modelled[rows]).sum()
        drift = use * self._drift.at(self._moments[rows])
        return Margin(noise=math.hypot(*of_each_model), drift=drift)
