"""Lasting steps in a building's use. The level after the last one carries forward."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from biogp.engine.buildings.baselines.days import Days, spread
from biogp.engine.common.arrays import Floats, Integers, Mask

MOST_STEPS = 2
SHORTEST_BEFORE, SHORTEST_AFTER = 7, 28  # days; a level must last to be called one
FEWEST_BILLS = 3  # on each side
# A year of bills sees each season once. Where the weather moves use much, they cannot tell a step
# from a heating season that starts or ends by the calendar.
FEWEST_BESIDE_SEASONS, STRONG_SEASONS = 18, 0.2  # bills; a standard deviation over the mean
# In standard errors. The best of a year's dates reaches about 3.3 by chance alone. A building's
# level also wanders, so a step must stand out from that too.
BEYOND_NOISE, BEYOND_WANDER = 4.0, 3.0
# Between these, a step grows to its full size. At once, a few days more or less would swing totals.
FADE = 2.5, 5.5
LONGEST_MEMORY = 0.9  # from week to week
# A step is a share of use, which keeps a summer with no heating at nothing, unless a fixed
# amount leaves so much less squared error.
CLEARLY_FIXED = 1.15
LEAST_NOT_SEASONAL, LEAST_ORDINARY = 0.25, 0.5  # shares of a step
FAR_OUT = 4  # standard deviations
LEAST_FACTOR = 0.1
REFITS = 3
YEAR = 365.25
DEPENDENT = 1e-8  # a mix of columns of length 1 that is shorter than this adds nothing
TINY = 1e-300  # keeps a divisor from 0


@dataclass(frozen=True)
class Level:
    """Before each of the `dates`, use was higher by its size: a share, or else an amount."""

    dates: list[int] = field(default_factory=list)  # days since 1970
    sizes: list[float] = field(default_factory=list)
    is_share: bool = True

    def shift(self, days: Integers) -> Floats:
        shift: Floats = np.array(self.sizes) @ np.greater.outer(np.array(self.dates), days)
        return shift

    def applied(self, days: Integers, usual: Floats) -> Floats:
        return usual * (1 + self.shift(days)) if self.is_share else usual + self.shift(days)

    def removed(self, days: Integers, actual: Floats) -> Floats:
        return actual / (1 + self.shift(days)) if self.is_share else actual - self.shift(days)


class Evidence(NamedTuple):
    """Means for each day."""

    days: Integers
    actual: Floats
    usual: Floats  # as predicted at the last level
    effects: Floats  # a row for each term and each weekday: what a refit could change
    roots: Floats  # of the days' weights


class Unexplained(NamedTuple):
    """What the terms and the steps so far leave."""

    usual: Floats  # refitted beside those steps
    basis: Floats  # orthonormal columns that span what a refit could change
    residuals: Floats  # weighted, and at right angles to the basis


class Candidate(NamedTuple):
    date: int
    squares: float  # that it leaves
    over_noise: float
    over_wander: float


def find_level(days: Days, actual: Floats, usual: Floats, effects: Floats, trust: Floats) -> Level:
    if len(days) < FEWEST_BESIDE_SEASONS and usual.std() > STRONG_SEASONS * abs(usual.mean()):
        return Level()
    evidence = evidence_of(days, actual, usual, effects, trust)
    level, kept = find_steps(evidence, MOST_STEPS, bool(actual.min() < 0))
    sizes = [size * share for size, share in zip(level.sizes, kept, strict=True)]
    return replace(level, sizes=sizes)


def evidence_of(
    days: Days, actual: Floats, usual: Floats, effects: Floats, trust: Floats
) -> Evidence:
    weekdays = (
        np.eye(7)[:, days.weekday]
        if np.ptp(days.number) < 2 * len(days)
        else np.ones((1, len(days)))
    )
    return Evidence(
        days.number,
        days.means(actual),
        days.means(usual),
        np.vstack([*map(days.means, effects), weekdays]),
        np.sqrt(days.means(trust)),
    )


def find_steps(evidence: Evidence, most: int, exports: bool) -> tuple[Level, list[float]]:
    """The steps at their full sizes, and the share of each that may be expected to last."""
    level, kept = Level(), []
    for _ in range(most):
        unexplained = _unexplained(evidence, level)
        trial, best = level, _next_step(evidence, level, unexplained)
        if best and not level.dates:
            fixed = _next_step(evidence, Level(is_share=False), unexplained)
            if fixed and (exports or CLEARLY_FIXED * fixed.squares < best.squares):
                trial, best = Level(is_share=False), fixed
        if not best or best.over_noise < BEYOND_NOISE or best.over_wander < BEYOND_WANDER:
            break
        is_later = evidence.days >= best.date
        if 0 <= evidence.actual[is_later].mean() < LEAST_FACTOR * evidence.actual[~is_later].mean():
            break  # the meter has failed
        trial = replace(trial, dates=[*level.dates, best.date], sizes=[*level.sizes, 0.0])
        trial = _refitted(evidence, trial)[0]
        if trial.is_share and trial.shift(evidence.days).min() < LEAST_FACTOR - 1:
            break
        share = _not_seasonal(evidence, trial)
        if share < LEAST_NOT_SEASONAL or _without_odd_days(evidence, trial) < LEAST_ORDINARY:
            break
        level = trial
        kept.append(share * float(np.interp(best.over_wander, FADE, [0, 1])))
    return level, kept


def _not_seasonal(evidence: Evidence, level: Level) -> float:
    """The share of the newest step that is left beside a yearly wave, which would come back."""
    turn = 2 * np.pi * evidence.days / YEAR
    waves = np.array([np.sin(turn), np.cos(turn)]) * _shape(level, evidence.usual)
    beside = _refitted(evidence._replace(effects=np.vstack([evidence.effects, waves])), level)[0]
    return min(beside.sizes[-1] / level.sizes[-1], 1)


def _without_odd_days(evidence: Evidence, level: Level) -> float:
    """The share of the newest step that is left on ordinary days. A short spell leaves none."""
    usual = _refitted(evidence, level)[1]
    misses = evidence.actual - level.applied(evidence.days, usual)
    is_ordinary = np.abs(misses) <= FAR_OUT * spread(misses)
    ordinary = _refitted(evidence._replace(roots=evidence.roots * is_ordinary), level)[0]
    return ordinary.sizes[-1] / level.sizes[-1]


def _shape(level: Level, usual: Floats) -> Floats:
    """What a step of size 1 adds."""
    return np.maximum(usual, 0) if level.is_share else np.ones(len(usual))


def _design(evidence: Evidence, level: Level, usual: Floats) -> Floats:
    factor = 1 + level.shift(evidence.days) if level.is_share else 1
    steps = np.greater.outer(np.array(level.dates), evidence.days) * _shape(level, usual)
    design: Floats = (np.vstack([evidence.effects * factor, steps]) * evidence.roots).T
    return design


def _refitted(evidence: Evidence, level: Level) -> tuple[Level, Floats]:
    """Gauss-Newton on the steps and the terms' weights together. Also gives the usual use."""
    usual, count = evidence.usual, len(evidence.effects)
    is_linear = not (level.is_share and level.dates)
    for _ in range(1 if is_linear else REFITS):
        residuals = (evidence.actual - level.applied(evidence.days, usual)) * evidence.roots
        design = _design(evidence, level, usual)
        lengths = np.linalg.norm(design, axis=0) + TINY
        change = np.linalg.lstsq(design / lengths, residuals, DEPENDENT)[0] / lengths
        usual = usual + change[:count] @ evidence.effects
        level = replace(level, sizes=(np.array(level.sizes) + change[count:]).tolist())
    return level, usual


def _unexplained(evidence: Evidence, level: Level) -> Unexplained:
    level, usual = _refitted(evidence, level)
    design = _design(evidence, level, usual)
    lengths = np.linalg.norm(design, axis=0) + TINY
    directions, strengths, _ = np.linalg.svd(design / lengths, full_matrices=False)
    basis = directions[:, strengths > DEPENDENT]
    residuals = (evidence.actual - level.applied(evidence.days, usual)) * evidence.roots
    return Unexplained(usual, basis, residuals - basis @ (basis.T @ residuals))


def _next_step(evidence: Evidence, level: Level, unexplained: Unexplained) -> Candidate | None:
    """The date that explains the most of what is left."""
    usual, basis, residuals = unexplained
    # Entry k is for a step that follows day k: its column is `shape` up to there, and then 0.
    shape = _shape(level, usual) * evidence.roots
    overlaps = np.cumsum(shape[:, None] * basis, axis=0)
    lengths = np.cumsum(shape**2) - np.sum(overlaps**2, axis=1)
    allowed = _allowed(evidence.days, level) & (lengths > 1e-9 * (shape @ shape))
    freedom = len(shape) - basis.shape[1] - 2
    if not allowed.any() or freedom < 1 or residuals @ residuals < 1e-12 * (usual @ usual):
        return None
    gains = np.where(allowed, np.cumsum(shape * residuals) ** 2 / np.where(allowed, lengths, 1), -1)
    last = int(gains.argmax())
    column = shape * (np.arange(len(shape)) <= last) - basis @ overlaps[last]
    left = residuals - column * (column @ residuals) / lengths[last]
    noise = left @ left / freedom + TINY
    wander = max(_long_run_variance(evidence.days, left), noise / 2)
    over_noise, over_wander = np.sqrt(gains[last] / noise), np.sqrt(gains[last] / wander)
    return Candidate(int(evidence.days[last + 1]), left @ left, over_noise, over_wander)


def _allowed(days: Integers, level: Level) -> Mask:
    """Whether each day may be the last before a step."""
    before = np.arange(1, len(days) + 1)
    after = len(days) - before
    step = np.median(np.diff(days))
    allowed: Mask = (before * step >= SHORTEST_BEFORE) & (after * step >= SHORTEST_AFTER)
    allowed &= np.minimum(before, after) >= FEWEST_BILLS
    for date in level.dates:
        allowed &= np.abs(days - date) >= SHORTEST_AFTER
    return allowed


def _long_run_variance(days: Integers, residuals: Floats) -> float:
    """From the weeks' sums, as a first-order process: s^2 * (1 + rho) / (1 - rho)."""
    weeks = np.bincount(np.unique(days // 7, return_inverse=True)[1], residuals)
    squares = weeks @ weeks + TINY
    memory = np.clip(weeks[1:] @ weeks[:-1] / squares, 0, LONGEST_MEMORY)
    return float(squares / len(residuals) * (1 + memory) / (1 - memory))
