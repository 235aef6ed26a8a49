"""Which input the residuals ask for, and in what shape, at the cost of one pass over the rows.

A change to a model moves its predictions by about lever * (level + factor * shape), where the
lever is how much each row responds. Sums over each input's bins give the best level and factor of
every shape by least squares, as they give a boosted tree its best split.
"""

import numpy as np
from numpy import uint64 as u64

from biogp.engine.search.runtime.jit import inlined, kernel
from biogp.engine.search.runtime.random_numbers import log_uniform, random_index, uniform
from biogp.engine.search.runtime.state import BINS, BLOCK, SCREENED, Lane, World
from biogp.engine.search.scoring.columns import apply, offset
from biogp.engine.search.trees.nodes import CROSSING, UNITLESS, code_of

RATES = (2.0, 12.0)  # across an input's range: from nearly straight to a clear step
FAINTEST = 1e-9  # of a shape's squares; what varies by less about its level is rounding


@kernel
def screen(world: World, lane: Lane, function: int, has_level: bool) -> bool:
    """Leave the best shape in `lane.hint`: the input itself, or this function of it.

    The lane's first raw column holds the residuals, and its second the lever.
    """
    inputs = len(world.inputs)
    first = random_index(lane, inputs)
    for turn in range(SCREENED):
        lane.screened[turn] = (first + turn) % inputs
    _sum_bins(world, lane)
    lane.hint.gain, lane.hint.function = 0.0, function
    for turn in range(min(SCREENED, inputs)):
        _try_shapes(world, lane, turn, has_level)
    return lane.hint.gain > 0


@kernel
def _sum_bins(world: World, lane: Lane) -> None:
    """Four inputs go in one pass, so that rows in one bin do not wait for each other."""
    memory, bins, screened = world.memory, world.bins, lane.screened
    residuals, levers = offset(world, lane.raw), offset(world, lane.raw + 1)
    roots = offset(world, world.rules.root_weights)
    for turn in range(SCREENED):
        for each in range(BINS):
            lane.pulls[turn, each] = lane.masses[turn, each] = 0.0
    a, b, c, d = u64(screened[0]), u64(screened[1]), u64(screened[2]), u64(screened[3])
    for row in range(u64(world.rules.rows)):
        lever = np.float64(memory[levers + row] * memory[roots + row])
        pull, mass = lever * memory[residuals + row], lever * lever
        _add(lane, 0, bins[a, row], pull, mass)
        _add(lane, 1, bins[b, row], pull, mass)
        _add(lane, 2, bins[c, row], pull, mass)
        _add(lane, 3, bins[d, row], pull, mass)


@inlined
def _add(lane: Lane, turn: int, place: int, pull: float, mass: float) -> None:
    lane.pulls[turn, place] += pull
    lane.masses[turn, place] += mass


@kernel
def _try_shapes(world: World, lane: Lane, turn: int, has_level: bool) -> None:
    """Bend the input between each two of its bins."""
    memory, function = world.memory, lane.hint.function
    variable = world.inputs[lane.screened[turn]]
    means, operand = variable.bin_means, world.rules.operand[code_of(function)]
    arguments, knots = u64(lane.registers), u64(lane.registers + BLOCK)
    shapes = u64(lane.registers + 2 * BLOCK) if function else arguments
    count = variable.bins - 1 if function else 1
    is_shifted = function != 0 and operand != CROSSING
    rate, share = 1.0, uniform(lane)
    if is_shifted and operand == UNITLESS:
        rate = log_uniform(lane, *RATES) / (means[BINS - 1] - means[0])
    for shape in range(count):
        knot = means[shape] + share * (means[shape + 1] - means[shape])
        start, shift = u64(shape * BINS), knot if is_shifted else 0.0
        for each in range(u64(BINS)):
            memory[arguments + start + each] = (means[each] - shift) * rate
            memory[knots + start + each] = knot
    if function:
        apply(code_of(function), (memory, shapes, arguments, knots, u64(count * BINS)))
    for shape in range(count):
        start = u64(shape * BINS)
        if _is_best(world, lane, turn, shapes + start, has_level):
            lane.hint.knot, lane.hint.rate = memory[knots + start], rate


@kernel
def _is_best(world: World, lane: Lane, turn: int, shape: u64, has_level: bool) -> bool:
    """Regress the residuals on a shape's values by bin, and keep it if it gains most so far."""
    all_pull = all_mass = along = total = squares = 0.0
    for each in range(u64(BINS)):
        pull, mass = lane.pulls[turn, each], lane.masses[turn, each]
        value = world.memory[shape + each]
        all_pull += pull
        all_mass += mass
        along += pull * value
        total += mass * value
        squares += mass * value * value
    mean = total / all_mass if has_level else 0.0
    along -= mean * all_pull
    variance, hint = squares - mean * total, lane.hint
    if not (variance > FAINTEST * squares and along * along > hint.gain * variance):
        return False
    hint.input, hint.factor = lane.screened[turn], along / variance
    hint.gain = hint.factor * along
    hint.level = all_pull / all_mass - hint.factor * mean
    return True
