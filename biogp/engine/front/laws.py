"""Whether the data supports a law: a short formula that leaves a long one nothing to explain."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.formula import terms
from biogp.engine.formula.tree import Formula, depth, names, size
from biogp.engine.front.length import Lengths
from biogp.engine.front.noise import Noise
from biogp.engine.front.soundness import has_plain_waves
from biogp.engine.inputs.rows import Rows

MOST_ROWS = 20_000
LONGEST, LONGEST_CURVE, INPUTS_OF_A_CURVE = 30, 45, 2  # nodes
LAWLIKE = 0.015  # of the target's spread; a fit this close hints at a short exact law
LOOSEST = 0.35  # of the target's spread; a formula that misses by more is a trend, and no law
A_LEVEL = 0.3  # nats; of two spellings of one law, the less deeply nested is the plainer
ODD_WAVE = 25
# Among hundreds of curves, one always fits a little better than the line that made the rows.
CURVED, RELATIVE = 6, 3
# A rival is clearly better by this share of the squared error, and by so many standard errors in
# its mean gain or in the ranks of its gains.
CLEAR_GAIN, CLEAR_DOUBT, CLEAR_RANK = 0.1, 2.0, 2.5
FAR_CLOSER = 0.25  # of a law's squared error; a rival with so little leaves less to doubt


class Law(NamedTuple):
    formula: Formula
    is_relative: bool


def supported(
    laws: list[Law],
    is_sound: Callable[[Law], bool],
    rival: Law,
    train: Rows,
    validation: Rows,
) -> Law | None:
    """The sound one with the shortest description, if it is short and close, and no rival better.

    A long one is no law. If it has a shorter description still, there is none.
    """
    rows = train.joined(validation).sample(MOST_ROWS)
    lengths = Lengths(rows)

    @cache
    def length(law: Law) -> float:
        oddness = A_LEVEL * depth(law.formula) + ODD_WAVE * (not has_plain_waves(law.formula))
        return lengths.of(*law) + oddness + RELATIVE * law.is_relative

    short = sorted((each for each in laws if size(each.formula) <= LONGEST_CURVE), key=length)
    law = next(filter(is_sound, short), None)
    if law is None:
        return None
    line = next(filter(is_sound, filter(_is_line, short)), None)
    to_beat, favour = length(law), min(CURVED, len(rows) / 5)
    if line and names(law.formula) and length(line) - favour < to_beat:
        law, to_beat = line, length(line) - favour
    if not _is_lawlike(law, rival, rows) or _is_beaten(law, rival, validation.sample(MOST_ROWS)):
        return None
    long = (each for each in laws if size(each.formula) > LONGEST_CURVE)
    return None if any(length(each) < to_beat for each in long) else law


def _is_lawlike(law: Law, rival: Law, rows: Rows) -> bool:
    is_curve = len(rows.names) <= INPUTS_OF_A_CURVE
    if size(law.formula) > (LONGEST_CURVE if is_curve else LONGEST):
        return False
    return is_close(law, rows) or (is_curve and size(law.formula) <= size(rival.formula))


def _is_beaten(law: Law, rival: Law, held_out: Rows) -> bool:
    noise = Noise(law.is_relative)
    if law.is_relative and len(held_out):  # what a rival that minds the large rows is best at
        sizes = np.abs(held_out.target)
        larger = held_out.take(sizes >= np.median(sizes))
        if _is_far_closer(rival.formula, law.formula, larger):
            return True
        if _is_clearly_better(rival.formula, law.formula, noise, larger):
            return True
    return _is_clearly_better(rival.formula, law.formula, noise, held_out)


def _is_line(law: Law) -> bool:
    weighted = terms.split(law.formula)[1]
    return bool(weighted) and all(isinstance(term, str) for _, term in weighted)


def is_close(law: Law, rows: Rows) -> bool:
    noise = Noise(law.is_relative)
    return rows.mean(noise.misses(law.formula, rows) ** 2) <= (LOOSEST * noise.spread(rows)) ** 2


def _is_clearly_better(rival: Formula, law: Formula, noise: Noise, rows: Rows) -> bool:
    if len(rows) < 2:
        return False
    own, theirs = (_losses(each, noise, rows) for each in (law, rival))
    gains = own - theirs
    doubt = gains.std(ddof=1) / np.sqrt(len(rows))
    is_sure = gains.mean() > CLEAR_DOUBT * doubt or _signed_rank(gains) > CLEAR_RANK
    return bool(is_sure and gains.mean() > CLEAR_GAIN * own.mean())


def _is_far_closer(rival: Formula, law: Formula, rows: Rows) -> bool:
    """In the target's own units."""
    own, theirs = (_losses(each, Noise(), rows) for each in (law, rival))
    return bool(theirs.sum() < FAR_CLOSER * own.sum() and _signed_rank(own - theirs) > CLEAR_DOUBT)


def _signed_rank(gains: Floats) -> float:
    """Wilcoxon's statistic, in standard errors. A few huge gains hide the others from the mean."""
    ranks = np.abs(gains).argsort().argsort() + 1.0
    return float(np.sign(gains) @ ranks / np.linalg.norm(ranks))


def _losses(formula: Formula, noise: Noise, rows: Rows) -> Floats:
    losses: Floats = noise.misses(formula, rows) ** 2 * rows.weights
    return losses
