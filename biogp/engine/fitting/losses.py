"""What a fit's loss means for its answer: its notes, its weights and the width of its intervals."""

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.common.problems import InputError, counted, listed
from biogp.engine.fitting.outcome import Outcome
from biogp.engine.formula.evaluate import Evaluator
from biogp.engine.front.noise import Noise
from biogp.engine.inputs.rows import Rows
from biogp.engine.model.band import MOST_ROWS, Band
from biogp.engine.params.fit import FitParams


def check_loss(params: FitParams, parts: list[Rows]) -> None:
    if params.loss == "relative" and (zeros := sum(np.sum(rows.target == 0) for rows in parts)):
        raise InputError(
            f"The target is 0 on {counted(int(zeros), 'row')}, where no error can be relative. "
            "Leave those rows out, or use another `loss`."
        )


def under(noise: Noise, outcome: Outcome, parts: list[Rows], params: FitParams) -> Outcome:
    train, validation, test = parts
    held_out = validation.joined(test).sample(MOST_ROWS)
    outcome.loss = noise.loss if params.loss == "auto" else params.loss
    evaluate = Evaluator(held_out.inputs)
    outcome.front = [
        each._replace(band=_band(held_out.target, evaluate(each.formula), noise))
        if each.formula is not None
        else each
        for each in outcome.front
    ]
    if noise != Noise():
        outcome.fitted_rows = noise.weighed(train)
    if noise.is_relative and params.loss == "auto":
        outcome.notes.append(
            "The errors grow in proportion to the target, so the fit makes relative errors small."
        )
    if noise.odd:
        rows = listed([place + 1 for place in sorted(noise.odd)], most=10)
        outcome.notes.append(
            f"{counted(len(noise.odd), 'row')} lay far from the formula and from the rows nearby, "
            f"and had no say in it: {rows}. The errors still count every row."
        )
    return outcome


def _band(actual: Floats, predicted: Floats, noise: Noise) -> Band:
    band_of = Band.in_proportion if noise.is_relative else Band.following_noise
    return band_of(actual, np.broadcast_to(predicted, actual.shape))
