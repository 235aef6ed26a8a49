"""From a drafted tree to a column that least squares may use."""

from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.state import MAX_NODES, Lane, Term, World
from biogp.engine.search.scoring.columns import centre, evaluate
from biogp.engine.search.scoring.directions import find_slopes
from biogp.engine.search.trees.bounds import WHOLE_RANGE, bounds
from biogp.engine.search.trees.expand import expanded
from biogp.engine.search.trees.nodes import (
    VARIABLE,
    WEIGHT_NODES,
    arity_of,
    code_of,
    find_levels,
    input_of,
)


@kernel
def scratch_slot(lane: Lane) -> int:
    lane.used += 1
    return lane.slots + lane.used - 1


@kernel
def measure(world: World, lane: Lane, term: Term) -> None:
    term.depth = find_levels(lane, term)
    term.size = WEIGHT_NODES
    term.functions = 0
    program = expanded(world.rules, lane, term, 0)
    if program.length == MAX_NODES:
        term.depth = MAX_NODES  # beyond any limit
        return
    for place in range(program.length):
        node = program.nodes[place]
        if arity_of(node):
            term.functions += 1
            term.size += world.rules.size[code_of(node)]
        elif code_of(node) == VARIABLE:
            term.size += world.inputs[input_of(node)].size
        else:
            term.size += 1


@kernel
def admit(world: World, lane: Lane, slot: int) -> bool:
    """Measure and evaluate a slot's term. False if it is too large, undefined or unsafe."""
    rules, term = world.rules, world.terms[slot]
    measure(world, lane, term)
    if term.depth > rules.max_depth or term.size >= rules.max_size:
        return False
    low, high = 0.0, 1.0
    if rules.guards_terms:
        # A pole between two training rows shows in the bounds, and nowhere else.
        low, high = bounds(world, lane, term, 0, WHOLE_RANGE)
    if not low < high:
        return False
    if rules.directions and not find_slopes(world, lane, term):
        return False
    evaluate(world, lane, term, lane.raw, 0)
    if not centre(world, lane, slot):
        return False
    if not rules.guards_terms or term.length == 1:
        return True
    return (high - low) * term.scale <= rules.max_span and _is_broad(world, term)


@kernel
def _is_broad(world: World, term: Term) -> bool:
    """Whether more than a few rows carry the term, or it is only as rare as an indicator in it."""
    if term.kurtosis <= world.rules.max_kurtosis:
        return True
    for place in range(term.length):
        node = term.nodes[place]
        if code_of(node) == VARIABLE and term.kurtosis <= world.inputs[input_of(node)].kurtosis:
            return True
    return False
