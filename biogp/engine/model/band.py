"""How far a model misses on rows that it never saw, from which its intervals are read."""

from typing import Self

import numpy as np
from pydantic import BaseModel

from biogp.engine.common.arrays import Floats
from biogp.engine.statistics.quantiles import quantiles

MOST_MISSES = 500  # that are kept
MOST_ROWS = 2000  # that the misses are taken from
CLEAR_GROWTH = 3  # standard errors, in the correlation of the misses' ranks with the predictions'
STEEP = 1e6  # a growth so many times over the least prediction leaves a width of next to 0 at 0
LARGEST = 1e120  # the square of a larger prediction may overflow in a sum
LEAST_WIDTH = 0.25  # at a prediction of 0, as a share of the mean width


class Band(BaseModel):
    """An interval is a quantile of `misses`, times 1 + `growth` * abs(prediction)."""

    misses: list[float]  # absolute residuals over that factor, sorted
    growth: float = 0

    @classmethod
    def following_load(cls, actual: Floats, predicted: Floats, allowance: float) -> Self:
        """With a width that is a straight line in the prediction, times the `allowance`."""
        misses, load = _known(actual, predicted)
        growth = 0.0
        if len(misses) and misses.any() and np.ptp(load):
            mean_miss, mean_load = misses.mean(), load.mean()
            centred = load - mean_load
            slope = float(centred @ (misses - mean_miss) / (centred @ centred))
            slope = min(max(slope, 0), (1 - LEAST_WIDTH) * mean_miss / mean_load)
            growth = float(slope / (mean_miss - slope * mean_load))
        return cls._of(allowance * misses, load, growth)

    @classmethod
    def following_noise(cls, actual: Floats, predicted: Floats) -> Self:
        """Of one width, unless the misses clearly grow with the prediction."""
        misses, load = _known(actual, predicted)
        of_misses, of_load = _centred_ranks(misses), _centred_ranks(load)
        correlation = of_misses @ of_load / (of_misses @ of_misses or 1)
        if correlation * len(misses) ** 0.5 > CLEAR_GROWTH:
            return cls.following_load(actual, predicted, 1)
        return cls._of(misses, load, 0)

    @classmethod
    def in_proportion(cls, actual: Floats, predicted: Floats) -> Self:
        misses, load = _known(actual, predicted)
        return cls._of(misses, load, STEEP / load[load > 0].min(initial=np.inf))

    @classmethod
    def _of(cls, misses: Floats, load: Floats, growth: float) -> Self:
        scaled = np.sort(misses / (1 + growth * load))
        if len(scaled) > MOST_MISSES:
            shares = np.arange(1, MOST_MISSES + 1) / (MOST_MISSES + 1)
            scaled = quantiles(scaled, shares)
        return cls(misses=scaled.tolist(), growth=growth)


def _centred_ranks(values: Floats) -> Floats:
    ranks = values.argsort().argsort().astype(np.float64)
    return ranks - (len(values) - 1) / 2


def _known(actual: Floats, predicted: Floats) -> tuple[Floats, Floats]:
    """The sizes of the misses and of the predictions, where there are any."""
    known = np.abs(predicted) < LARGEST
    return np.abs(actual - predicted)[known], np.abs(predicted[known])
