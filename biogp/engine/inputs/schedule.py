"""The target's usual level at each time of the week."""

import numpy as np

from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.inputs.calendar import SATURDAY
from biogp.engine.inputs.cells import Cells, cell_means


def usual_levels(cell: Integers, cells: int, values: Floats, weights: Floats) -> Floats:
    """The level in each cell of the week.

    A cell is drawn towards the same hour of like days, the more the less its own rows can tell.
    """
    own = cell_means(cell, values, cells, weights)
    if cells == 1:
        return own
    hours = cells // 7
    day, hour = np.divmod(np.arange(cells), hours)
    kind = hour + hours * (day >= SATURDAY)
    cell_weights = np.bincount(cell, weights, cells).astype(float)
    like = cell_means(kind, own, 2 * hours, cell_weights)[kind]
    counts = np.bincount(cell, minlength=cells)
    squares = (values - own[cell]) ** 2 @ weights / weights.sum() * len(cell)
    freedom = max(len(cell) - int(np.count_nonzero(counts)), 1)
    noise = squares / freedom / np.maximum(counts, 1)  # the variance of a cell's own mean
    signal = max(float(np.mean(((own - like) ** 2 - noise)[counts > 0])), 0.0)
    trust = (counts > 0) * signal / (signal + noise + 1e-300)
    levels: Floats = like + trust * (own - like)
    return levels


def rounded_levels(levels: Floats) -> list[float]:
    digits = 4 - int(np.log10(np.ptp(levels) or np.abs(levels).max() or 1))
    rounded: list[float] = levels.round(digits).tolist()
    return rounded


def schedule(cell: Integers, cells: int, covariates: Floats, target: Floats) -> list[float]:
    """The target's level in each cell of the week, with the covariates at their means."""
    weights = np.ones(len(cell))
    effect = Cells(cell, weights).slopes(covariates, target) @ covariates
    return rounded_levels(usual_levels(cell, cells, target - effect + effect.mean(), weights))
