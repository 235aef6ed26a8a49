"""A fit day by day, which is how steps, closures and odd days show."""

from dataclasses import dataclass

import numpy as np

from biogp.engine.buildings.baselines.site import Site
from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.inputs.cells import cell_means
from biogp.engine.statistics.outliers import NORMAL_MAD
from biogp.engine.statistics.quantiles import quantiles
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.zones import DAY

ODD = 2.5  # standard deviations; a day that misses by more weighs less, as in Huber's estimate
SPIKE = 4  # standard deviations; a lone day that misses by more counts as if it had missed by this
FEWEST_FOR_ODD = 28  # days or bills, among which one can be called odd
ORDINARY_SHARE = 0.98  # of the days; the few that miss by more do not widen the spread


@dataclass(frozen=True)
class Days:
    """Rows of a day or longer are a "day" each."""

    number: Integers  # since 1970
    of_row: Integers  # each row's place among them
    row_weights: Floats

    @classmethod
    def of(cls, site: Site) -> Days:
        number, of_row = np.unique(site.times.local // DAY, return_inverse=True)
        return cls(number, of_row, site.rows.weights)

    def __len__(self) -> int:
        return len(self.number)

    @property
    def weekday(self) -> Integers:
        return zones.weekday(self.number * DAY)

    def means(self, values: Floats) -> Floats:
        return cell_means(self.of_row, values, len(self), self.row_weights)

    def trust(self, residuals: Floats) -> Floats:
        """For each row a factor on its weight, so that no term bends towards an odd day."""
        return _huber_weights(np.abs(self.means(residuals)), ODD)[self.of_row]

    def without_spikes(self, residuals: Floats) -> Floats:
        """For each row a factor on its weight, so that no term is made for one wild day.

        A term that is missing from the fit leaves spells, as weather does, and no lone days.
        """
        misses = np.abs(self.means(residuals))
        beside = np.maximum(np.r_[0, misses[:-1]], np.r_[misses[1:], 0])
        factors: Floats = np.where(misses > 2 * beside, _huber_weights(misses, SPIKE), 1) ** 2
        return factors[self.of_row]


def _huber_weights(misses: Floats, deviations: float) -> Floats:
    """For each day, 1 up to so many standard deviations, and less the further it lies beyond."""
    usual = deviations * spread(misses)
    if len(misses) < FEWEST_FOR_ODD or not usual:
        return np.ones(len(misses))
    weights: Floats = usual / np.maximum(misses, usual)
    return weights


def spread(misses: Floats) -> float:
    """A standard deviation that odd days do not raise much, nor a summer of zeros lower."""
    sizes = np.abs(misses)
    median, largest_ordinary = quantiles(sizes, [0.5, ORDINARY_SHARE])
    ordinary = np.minimum(sizes, largest_ordinary)
    return float(max(NORMAL_MAD * median, np.sqrt(np.mean(ordinary**2)) / 2))
