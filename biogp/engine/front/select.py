"""Which model of the front to recommend."""

import math

import numpy as np

from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.formula import terms
from biogp.engine.formula.evaluate import batches
from biogp.engine.formula.tree import Formula, size
from biogp.engine.front.noise import Noise
from biogp.engine.front.polish import EXACT_RMSE
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.presets import MAX_SIZE
from biogp.engine.statistics.losses import misses

# A search fits this many rows' worth of noise with each node, so training errors are that much low.
OPTIMISM = 4.0
DISCOUNT = 0.6  # on nodes beyond the default bound: whoever raises it asks for accuracy
NOISE = 0.4  # standard errors; a smaller model this close to the best is as good
MOST_ROWS = 30_000
MOST_STRAYS = 0.01  # of the validation rows
UNDEFINED = 1e12  # the loss of a row with no prediction, in variances of the target
LEAST_FREEDOM = 1e-9  # of 1 - leverage, which is 0 on a row that a term fits alone


def select(
    front: list[Formula], errors: list[float], train: Rows, validation: Rows, noise: Noise
) -> int:
    """The smallest model that is as good as the best within noise.

    The log of a model's validation error and that of its training error, corrected for its size,
    count equally: on a few dozen rows, validation error alone often picks by chance.
    Without validation rows, leave-one-out errors stand in.
    """
    if len(front) == 1:
        return 0
    spread = noise.spread(train)
    if len(validation):
        rows = validation.sample(MOST_ROWS)
        sizes = [float(size(formula)) for formula in front]
    else:
        rows = train.sample(MOST_ROWS)
        sizes = [_unchecked_size(formula, len(train.inputs)) for formula in front]
    with np.errstate(all="ignore"):
        if len(validation):
            residuals = misses(rows.target, _values(front, rows), noise.is_relative)
            residuals[:, _strays(rows, train)] *= 0  # a row with no prediction stays NaN
        else:
            residuals = np.array([leave_one_out(formula, rows, noise) for formula in front])
        squares = np.fmin((residuals / spread) ** 2, UNDEFINED)
        losses = squares * rows.weights / rows.weights.mean()

    held_out_mse = np.maximum(losses.mean(axis=1), EXACT_RMSE**2)
    training_rmse = np.maximum(np.array(errors) / spread, EXACT_RMSE)
    nodes = np.array(sizes)
    beyond = np.maximum([size(formula) - MAX_SIZE for formula in front], 0)
    optimism = OPTIMISM * (nodes - DISCOUNT * beyond) / len(train)
    scores = np.log(held_out_mse) + 2 * np.log(training_rmse) + optimism
    best = np.argmin(scores)

    # The standard error of each score's distance from the best, from the rows' paired losses.
    relative_losses = losses / held_out_mse[:, None]
    standard_errors = (relative_losses - relative_losses[best]).std(axis=1) / np.sqrt(len(rows))
    is_as_good = scores - NOISE * standard_errors <= scores[best]
    return int(np.argmax(is_as_good))  # the first, since the front is in order of size


def _strays(validation: Rows, train: Rows) -> Mask:
    """The rows with an input that lies a whole range beyond those of the training rows.

    No long formula predicts one, so it alone would decide. Many are a fair test, and no strays.
    """
    is_far = np.zeros(len(validation), bool)
    for name, seen in train.inputs.items():
        values, width = validation.inputs[name], np.ptp(seen)
        is_far |= (values < seen.min() - width) | (values > seen.max() + width)
    return is_far if is_far.mean() <= MOST_STRAYS else np.zeros_like(is_far)


def _unchecked_size(formula: Formula, inputs: int) -> float:
    """Leave-one-out pays for the weights, but not for the other nodes or for the pick of inputs."""
    count = len(terms.split(formula)[1])
    return 2 * (size(formula) - 2 * count) + count * math.log(inputs)


def _values(formulas: list[Formula], rows: Rows) -> Floats:
    return np.hstack([values for _, values in batches(formulas, rows.inputs, len(rows))])


def leave_one_out(formula: Formula, rows: Rows, noise: Noise) -> Floats:
    """Each row's residual had the formula's weights been fitted without it."""
    _, parts = terms.split(formula)
    rows = noise.weighed(rows)
    predicted, *columns = _values([formula, *(term for _, term in parts)], rows)
    centred = [column - rows.mean(column) for column in columns]
    design = np.column_stack([np.ones(len(rows)), *centred]) * np.sqrt(rows.weights)[:, None]
    leverage = np.sum(np.linalg.qr(design)[0] ** 2, axis=1)
    residuals: Floats = misses(rows.target, predicted, noise.is_relative) / np.maximum(
        1 - leverage, LEAST_FREEDOM
    )
    return residuals
