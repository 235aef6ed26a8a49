"""Moves that ask the parent's residuals for the input, the shape and the constants to bring in."""

from numpy import float32 as f32
from numpy import uint64 as u64

from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.random_numbers import chance, random_index
from biogp.engine.search.runtime.state import MAX_NODES, Individual, Lane, Term, World
from biogp.engine.search.scoring.columns import evaluate, offset, residual_error
from biogp.engine.search.scoring.screen import screen
from biogp.engine.search.trees.bounds import spread
from biogp.engine.search.trees.expand import expanded
from biogp.engine.search.trees.nodes import (
    ADD,
    BUILT_IN,
    CENTRED,
    CONSTANT,
    CROSSING,
    MUL,
    UNITLESS,
    code_of,
    constant_node,
    copy_subtree,
    function_node,
    push,
    push_subtree,
    push_with_constant,
    replace,
    value_of,
    variable_node,
)
from biogp.engine.search.variation.grow import draw_function

SITE_DRAWS = 4  # to hit a constant, which takes up a level at no cost in nodes
PAID_LEVEL = 0.3  # how often any other site gets a level, for two more nodes
STEP = 0.01  # of a site's size, to measure how the term responds to it
SHAPE_DRAWS = 2  # to hit a function that bends; with none, the shape is the input itself


@kernel
def insert(world: World, lane: Lane, term: Term, parent: Individual, weight: float) -> bool:
    """Somewhere in a term of that weight, S becomes level + S + factor*shape."""
    rules, piece, place = world.rules, lane.piece, 0
    for _ in range(SITE_DRAWS):
        place = random_index(lane, term.length)
        if code_of(term.nodes[place]) == CONSTANT:
            break
    node = term.nodes[place]
    is_constant = code_of(node) == CONSTANT
    has_level = is_constant or chance(lane, PAID_LEVEL)
    step = STEP * (abs(value_of(node)) if is_constant else spread(world, lane, term, place))
    if not _find_lever(world, lane, term, place, step, weight):
        return False
    if not _ask(world, lane, parent, has_level):
        return False
    piece.length = 0
    push(piece, function_node(rules, ADD))
    if is_constant:
        push(piece, constant_node(value_of(node) + lane.hint.level))
    else:
        if has_level:
            push_with_constant(rules, piece, ADD, lane.hint.level)
        push_subtree(piece, term, place)
    push_with_constant(rules, piece, MUL, lane.hint.factor)
    _push_shape(world, lane)
    return replace(term, place, piece, 0)


@kernel
def multiply(world: World, lane: Lane, term: Term, parent: Individual, weight: float) -> bool:
    """T becomes T*(c + shape). The weight is T's own in the parent, or 0 if it is no term there."""
    evaluate(world, lane, term, lane.raw + 1, 0)
    if not _ask(world, lane, parent, True):
        return False
    piece = lane.piece
    piece.length = 0
    push(piece, function_node(world.rules, MUL))
    push_subtree(piece, term, 0)
    push_with_constant(world.rules, piece, ADD, (weight + lane.hint.level) / lane.hint.factor)
    _push_shape(world, lane)
    return replace(term, 0, piece, 0)


@kernel
def extend(world: World, lane: Lane, term: Term, parent: Individual) -> bool:
    """A shape as a term of its own."""
    levers = offset(world, lane.raw + 1)
    for row in range(u64(world.rules.rows)):
        world.memory[levers + row] = f32(1)
    if not _ask(world, lane, parent, True):
        return False
    lane.piece.length = 0
    _push_shape(world, lane)
    return replace(term, 0, lane.piece, 0)


@kernel
def _find_lever(
    world: World, lane: Lane, term: Term, place: int, step: float, weight: float
) -> bool:
    """Write the slope of the weighted term along one subtree to the second raw column."""
    piece, stepped = lane.piece, lane.spare
    piece.length = 0
    push_with_constant(world.rules, piece, ADD, step)
    push_subtree(piece, term, place)
    copy_subtree(stepped, term, 0)
    if not (step > 0 and replace(stepped, place, piece, 0)):
        return False
    if expanded(world.rules, lane, stepped, 0).length == MAX_NODES:
        return False
    evaluate(world, lane, stepped, lane.raw, 0)
    evaluate(world, lane, term, lane.raw + 2, 0)
    memory, scale = world.memory, f32(weight / step)
    after, levers = offset(world, lane.raw), offset(world, lane.raw + 1)
    before = offset(world, lane.raw + 2)
    for row in range(u64(world.rules.rows)):
        memory[levers + row] = (memory[after + row] - memory[before + row]) * scale
    return True


@kernel
def _ask(world: World, lane: Lane, parent: Individual, has_level: bool) -> bool:
    """Screen the shapes of one function, once the lever is in place."""
    residual_error(world, lane, parent)
    function = 0
    for _ in range(SHAPE_DRAWS):
        node = draw_function(world.rules, lane)
        bends = world.rules.operand[code_of(node)] in (CENTRED, CROSSING, UNITLESS)
        if bends and code_of(node) < BUILT_IN:
            function = node
    return screen(world, lane, function, has_level)


@kernel
def _push_shape(world: World, lane: Lane) -> None:
    """One of x, f(x, knot), f(x - knot) and f(rate*(x - knot))."""
    rules, piece, hint = world.rules, lane.piece, lane.hint
    operand = rules.operand[code_of(hint.function)]
    if hint.function:
        push(piece, hint.function)
        if operand == UNITLESS:
            push_with_constant(rules, piece, MUL, hint.rate)
        if operand == CROSSING:
            push(piece, constant_node(hint.knot))
        else:
            push_with_constant(rules, piece, ADD, -hint.knot)
    push(piece, variable_node(hint.input))
