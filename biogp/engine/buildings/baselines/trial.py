"""Fit baselines, and measure them on rows that they never saw."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from biogp.engine.buildings.baselines.baseline import Baseline
from biogp.engine.buildings.baselines.site import Site
from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.fitting.outcome import Found
from biogp.engine.formula.tree import size
from biogp.engine.inputs.rows import Rows
from biogp.engine.inputs.split import MIN_ROWS
from biogp.engine.model.band import Band
from biogp.engine.statistics.errors import PartErrors, errors_of, parameters

# The rows fall into runs of time, two months each in a year, and a fold is every third run.
# Shorter runs lean on their neighbours' habits, and longer ones lack a season's weather.
FOLDS, RUNS = 3, 6
DRIFT_ALLOWANCE = 1.1  # on intervals: a year on, a building has drifted further than within one

# From rows to baselines in order of size, or to none if there is no time left.
Method = Callable[[Site], list[Baseline]]


class Tried(NamedTuple):
    baseline: Baseline
    errors: PartErrors
    unseen: Floats  # the target on rows that were left out
    predicted: Floats  # for those rows

    def found(self, explanation: list[str]) -> Found:
        formula, variables = self.baseline.formula, self.baseline.variables
        band = Band.following_load(self.unseen, self.predicted, DRIFT_ALLOWANCE)
        return Found(formula, size(formula), self.errors, variables, explanation, band)


def try_out(
    baselines: list[Baseline], method: Method, site: Site, parts: list[Rows], in_folds: bool
) -> list[Tried]:
    """`in_folds`, with no rows held out, the whole method is run again without each fold."""
    train, validation, test = parts
    held_out = validation.joined(test)
    crossed = None
    if in_folds and not len(held_out):
        crossed = _cross_predicted(baselines, method, site)
    tried = []
    for index, baseline in enumerate(baselines):
        learned = {each.name: _learned_numbers(each.schedule) for each in baseline.variables}
        fitted = parameters(baseline.formula, learned)
        on_train = errors_of(baseline.predict(train.places), train, fitted)
        if crossed is not None:
            unseen, predicted = train, crossed[index]
            errors = PartErrors(train=on_train, validation=None, test=errors_of(predicted, train))
        else:
            unseen, predicted = held_out, baseline.predict(held_out.places)
            errors = PartErrors(
                train=on_train,
                validation=errors_of(predicted[: len(validation)], validation),
                test=errors_of(predicted[len(validation) :], test),
            )
        tried.append(Tried(baseline, errors, unseen.target, predicted))
    return tried


def _learned_numbers(schedule: list[float] | None) -> int:
    return len(set(schedule or ()))


def _cross_predicted(baselines: list[Baseline], method: Method, site: Site) -> Floats | None:
    """For each baseline, each row as predicted by its like among those fitted without its fold."""
    fold = _folds(site)
    if len(fold) - np.bincount(fold).max() < MIN_ROWS:
        return None
    predicted = np.empty((len(baselines), len(fold)))
    for left_out in np.unique(fold):
        is_left_out = fold == left_out
        others = method(site.take(~is_left_out))
        if not others:
            return None
        for own, baseline in zip(predicted, baselines, strict=True):
            no_longer = [each for each in others if len(each.terms) <= len(baseline.terms)]
            like = (no_longer or others[:1])[-1]
            own[is_left_out] = like.predict(site.rows.places[is_left_out])
    return predicted


def _folds(site: Site) -> Integers:
    return np.arange(len(site.rows)) * RUNS // len(site.rows) % FOLDS
