"""A formula's response to each input alone, which shows spikes where no row lies too."""

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.formula.evaluate import Evaluator
from biogp.engine.formula.tree import Formula, names
from biogp.engine.inputs.rows import Rows

ROWS, GRID, MOST_VALUES = 48, 400, 200
WIDE = 50  # times its least value, that an input must reach to be swept in even ratios
SKEWED = 4  # times its median, that it must reach as well
HIGHEST = 0.04  # of the target's spread


def has_peak(formula: Formula, rows: Rows) -> bool:
    return not sharpest_peak(formula, rows) <= HIGHEST * rows.spread


def sharpest_peak(formula: Formula, rows: Rows) -> float:
    """How far the response stands out from both of its neighbours, up or down. NaN at a gap."""
    starts, heights = rows.sample(ROWS), [0.0]
    for name in sorted(names(formula)):
        distinct, counts = np.unique(rows.inputs[name], return_counts=True)
        if len(distinct) <= 2:
            continue  # an indicator has nothing in between
        low, high = distinct[0], distinct[-1]
        grid = np.linspace(low, high, GRID)
        if _is_spaced_by_ratios(rows.inputs[name]):
            grid = np.geomspace(low, high, GRID)
        own = distinct[np.argsort(-counts, kind="stable")[:MOST_VALUES]]  # the most common
        # The grid's points are each other's neighbours. Each of the data's values gets two.
        reach = np.interp(own, grid[1:], np.diff(grid))
        around = own[:, None] + reach[:, None] * np.array([-1, 0, 1])
        places = np.r_[grid, around.clip(low, high).ravel()]
        # With the starts down and the places across, few parts of a formula have both.
        inputs = {each: values[:, None] for each, values in starts.inputs.items()}
        responses = np.atleast_2d(Evaluator(inputs | {name: places})(formula))
        responses = np.where(np.isinf(responses), np.nan, responses)
        steps = np.diff(responses)
        peaks = np.maximum(
            np.minimum(steps[:, :-1], -steps[:, 1:]), np.minimum(-steps[:, :-1], steps[:, 1:])
        )
        middles = np.r_[1 : GRID - 1, GRID + 1 : len(places) : 3]
        heights.append(peaks.max(axis=0)[middles - 1].max())
    return float(np.max(heights))


def _is_spaced_by_ratios(values: Floats) -> bool:
    """An evenly spread input that starts near 0 spans decades too, but its median is central."""
    low, high = values.min(), values.max()
    return bool(low > 0 and high > WIDE * low and np.median(values) < high / SKEWED)
