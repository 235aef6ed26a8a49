"""Turn planned births into children. Lanes share nothing that they write, so threads can too."""

from numpy import uint64 as u64

from biogp.engine.search.population.children import (
    ROUNDING,
    cross,
    found,
    keeps_up,
    plant,
    retune,
    vary,
)
from biogp.engine.search.population.tried import key_of, was_tried
from biogp.engine.search.runtime.jit import entry, fetch_and_add, kernel
from biogp.engine.search.runtime.state import (
    CHILD,
    FOUNDER,
    PLANTED,
    ROUNDING_FLOOR,
    SCRATCH_SLOTS,
    TUNED,
    Birth,
    Individual,
    Lane,
    Population,
    World,
)
from biogp.engine.search.scoring.columns import copy, offset, residual_error
from biogp.engine.search.scoring.directions import keeps_directions
from biogp.engine.search.scoring.least_squares import (
    MIN_PIVOT,
    copy_individual,
)
from biogp.engine.search.scoring.spikes import has_spike
from biogp.engine.search.variation.picks import keeps_signs

PRECISION = 2e-4  # of an error; one that may be further off is summed again row by row
CHUNK = 5  # births in a row for one lane: a litter shares its parent's columns in the cache


@entry
def breed(world: World, population: Population, lane: Lane) -> None:
    """Lanes take a few births at a time, so one that starts late or draws hard ones does fewer."""
    count = population.tally.births
    while True:  # numba cannot type this call in the loop's condition
        start = fetch_and_add(population.next_birth, CHUNK)
        if start >= count:
            return
        for index in range(start, min(start + CHUNK, count)):
            _bear(world, population, lane, population.births[index])


@kernel
def _bear(world: World, population: Population, lane: Lane, birth: Birth) -> None:
    lane.stream = birth.stream
    lane.evaluations = lane.used = 0
    parent, mate = population.members[birth.parent], population.members[birth.mate]
    if birth.kind == FOUNDER:
        viable = found(world, lane)
    elif birth.kind == TUNED:
        birth.key = key_of(parent)
        viable = not was_tried(population, birth.key) and retune(world, lane, parent)
    elif birth.kind == PLANTED:
        viable = plant(world, population, lane, birth)
    elif world.rules.adds_terms:
        viable = vary(world, population, lane, birth)
    else:
        viable = cross(world, lane, parent, mate)
    birth.viable = viable and _confirm(world, lane, birth, parent)
    birth.evaluations = lane.evaluations
    if birth.viable:
        _keep(world, population, lane, birth)


@kernel
def _confirm(world: World, lane: Lane, birth: Birth, parent: Individual) -> bool:
    """Check the child's error. Under `adds_terms`, it must still keep up with its parent."""
    child, rules = lane.child, world.rules
    for index in range(child.count):
        if not 0 < child.inverse[index, index] < 1 / MIN_PIVOT:
            return False
    if not keeps_directions(world, child) or (rules.picks_terms and not keeps_signs(world, child)):
        return False
    if birth.kind != CHILD or not (_is_precise(child) and _is_precise(parent)):
        child.error = max(residual_error(world, lane, child), ROUNDING_FLOOR)
    if not (child.count and child.error < 1):
        return False
    has_parent = birth.kind in (CHILD, TUNED)
    if rules.adds_terms and has_parent and not keeps_up(world, child, parent, 0.0):
        return False
    for index in range(child.count if rules.guards_terms else 0):
        slot = child.terms[index]
        if _is_scratch(lane, slot) and has_spike(world, lane, world.terms[slot]):
            return False
    return True


@kernel
def _is_scratch(lane: Lane, slot: int) -> bool:
    return lane.slots <= slot < lane.slots + SCRATCH_SLOTS


@kernel
def _is_precise(individual: Individual) -> bool:
    """Whether the solver's error is good enough. Its rounding grows with the squared weights."""
    squares = 1.0
    for index in range(individual.count):
        squares += individual.weights[index] ** 2
    return ROUNDING * squares < PRECISION * individual.error


@kernel
def _keep(world: World, population: Population, lane: Lane, birth: Birth) -> None:
    """Move the child, and its new terms, from the lane into the places reserved for them."""
    rules, child = world.rules, population.members[birth.child]
    free = birth.first_free
    copy_individual(child, lane.child)
    depth = functions = 0
    for index in range(child.count):
        slot = child.terms[index]
        term = world.terms[slot]
        depth = max(depth, term.depth)
        functions += term.functions
        if _is_scratch(lane, slot):
            kept = population.free[free]
            child.terms[index] = kept
            free += 1
            world.terms[kept] = term
            copy(world.memory, offset(world, kept), offset(world, slot), u64(rules.rows))
    if rules.minimises_size:
        child.complexity = child.size
    else:
        child.complexity = rules.depth_weight * depth + (1 - rules.depth_weight) * functions
