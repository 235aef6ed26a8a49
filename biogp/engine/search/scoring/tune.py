"""Tune the constants inside terms: a damped Gauss-Newton step, with the weights projected out.

Each constant's slope joins the least-squares problem as one more column. The weight that it gets,
over the weight of its term, is the constant's step.
"""

from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.state import MAX_COLUMNS, Lane, World
from biogp.engine.search.scoring.admit import admit, scratch_slot
from biogp.engine.search.scoring.columns import centre, correlate, evaluate, subtract
from biogp.engine.search.scoring.least_squares import (
    add_term,
    copy_individual,
    index_of,
    raw_weight,
    remove_term,
)
from biogp.engine.search.trees.nodes import CONSTANT, code_of, constant_node, copy_subtree, value_of

NUDGE = 2e-3  # relative step of the finite difference, well above float32 rounding
LEAST_GAIN = 1e-4  # of the error; a step that promises less is not tried


@kernel
def tune(world: World, lane: Lane, damping: float, first: int, count: int) -> bool:
    """Step the constants in `count` terms of `lane.child`, from `first` on and around.

    False if that does not lower its error.
    """
    child, trial, used = lane.child, lane.trial, lane.used
    found = _find_steps(world, lane, damping, first, count)
    lane.used = used
    if not found or not trial.error < (1 - LEAST_GAIN) * child.error:
        return False
    copy_individual(trial, child)
    step = 0
    while step < found:
        owner, slot = lane.owners[step], scratch_slot(lane)
        term = world.terms[slot]
        copy_subtree(term, world.terms[owner], 0)
        while step < found and lane.owners[step] == owner:
            place = lane.places[step]
            term.nodes[place] = constant_node(value_of(term.nodes[place]) + lane.steps[step])
            step += 1
        if admit(world, lane, slot):
            remove_term(world, lane, trial, index_of(trial, owner))
            correlate(world, lane, trial, slot)
            add_term(world, lane, trial, slot, 0.0)
    lane.evaluations += 1
    if not trial.error < child.error:
        lane.used = used
        return False
    copy_individual(child, trial)
    return True


@kernel
def _find_steps(world: World, lane: Lane, damping: float, first: int, count: int) -> int:
    """Fill the lane's `owners`, `places` and `steps`, and return how many there are."""
    child, trial, found = lane.child, lane.trial, 0
    copy_individual(trial, child)
    for index in range(first, first + count):
        owner = child.terms[index % child.count]
        source = world.terms[owner]
        for place in range(source.length):
            node = source.nodes[place]
            if code_of(node) != CONSTANT or trial.count == MAX_COLUMNS:
                continue
            slot = lane.slots + lane.used
            nudged = world.terms[slot]
            copy_subtree(nudged, source, 0)
            nudged.nodes[place] = constant_node(value_of(node) * (1 + NUDGE))
            evaluate(world, lane, nudged, lane.raw, 0)
            if not (centre(world, lane, slot) and subtract(world, slot, owner)):
                continue
            correlate(world, lane, trial, slot)
            if add_term(world, lane, trial, slot, damping):
                lane.owners[found], lane.places[found] = owner, place
                lane.steps[found] = value_of(nudged.nodes[place]) - value_of(node)
                lane.used += 1
                found += 1
    for step in range(found):
        own_weight = raw_weight(world, child, index_of(child, lane.owners[step]))
        lane.steps[step] *= raw_weight(world, trial, child.count + step) / own_weight
    return found
