"""Put a function around a subtree, with constants that suit the values it takes."""

from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.random_numbers import chance, log_uniform, random_index, sign
from biogp.engine.search.runtime.state import Lane, Term, World
from biogp.engine.search.trees.bounds import WHOLE_RANGE, bounds, spread, typical
from biogp.engine.search.trees.nodes import (
    ALIKE,
    CROSSING,
    EXPONENT,
    FACTOR,
    MUL,
    POSITIVE,
    SUB,
    UNITLESS,
    arity_of,
    code_of,
    constant_node,
    function_node,
    push,
    push_subtree,
    push_with_constant,
    replace,
)
from biogp.engine.search.variation.grow import draw_function

# By Operand, how often the other argument is a constant. The weights make constant factors idle.
CONSTANT_PARTNER = (0.4, 0.6, 0.05, 0.6, 0.5, 0.5, 0.5)
MATCHED = 0.6  # how often an argument is scaled to suit the function, at the cost of two nodes
SHIFTED_FACTOR = 0.3  # how often a factor is `c - x` rather than `x`
UNIT_SHIFT = 0.15  # how often an added constant is 1, as in so many laws
SHIFTED = 0.5  # how often a lone argument is shifted, which also costs two nodes
RISING = 0.6  # how often a positive argument is `x - c` rather than `c - x`
# The ranges of log-uniform draws.
ABOUT_ONE = (0.3, 3.0)  # for a factor or an exponent that only has to be of the right order
GAPS = (0.01, 1.0)  # from a positive argument to 0, in its ranges: a sharp bend to a gentle one
PARTNER_SPREADS = (0.1, 1.0)  # in the subtree's spreads, so that the partner only corrects it
FACTOR_SHIFTS = (0.1, 10.0)  # in a factor's spreads: from changing sign to nearly constant


@kernel
def wrap(world: World, lane: Lane, term: Term, place: int, other: Term) -> bool:
    """Replace the subtree S at `place` by f(S), f(S, constant) or f(S, other)."""
    node, piece = draw_function(world.rules, lane), lane.piece
    operand = world.rules.operand[code_of(node)]
    piece.length = 0
    push(piece, node)
    if arity_of(node) == 1:
        _push_adjusted(world, lane, term, place, operand)
        return replace(term, place, piece, 0)
    own = random_index(lane, arity_of(node))
    for argument in range(arity_of(node)):
        if argument == own:
            push_subtree(piece, term, place)
        else:
            _push_partner(world, lane, term, place, operand, other)
    return replace(term, place, piece, 0)


@kernel
def _push_adjusted(world: World, lane: Lane, term: Term, place: int, operand: int) -> None:
    """The subtree, often shifted or scaled to where a function of one argument bends."""
    if operand == UNITLESS and chance(lane, MATCHED):
        scale = sign(lane) * log_uniform(lane, *ABOUT_ONE) / spread(world, lane, term, place)
        push_with_constant(world.rules, lane.piece, MUL, scale)
    if chance(lane, SHIFTED):
        level = typical(world, lane, term, place)
        if operand == POSITIVE:
            low, high = bounds(world, lane, term, place, WHOLE_RANGE)
            gap = (high - low) * log_uniform(lane, *GAPS)
            level = high + gap
            if chance(lane, RISING) and world.rules.odds[SUB] > 0:
                push(lane.piece, function_node(world.rules, SUB))
                push_subtree(lane.piece, term, place)
                push(lane.piece, constant_node(low - gap))
                return
        push_with_constant(world.rules, lane.piece, SUB, level)
    push_subtree(lane.piece, term, place)


@kernel
def _push_partner(
    world: World, lane: Lane, term: Term, place: int, operand: int, other: Term
) -> None:
    """A further argument beside the subtree: a constant, or `other` at a fitting scale."""
    if chance(lane, CONSTANT_PARTNER[operand]):
        push(lane.piece, constant_node(_draw_constant(world, lane, term, place, operand)))
        return
    if operand == ALIKE and chance(lane, MATCHED):
        ratio = spread(world, lane, term, place) / spread(world, lane, other, 0)
        ratio *= log_uniform(lane, *PARTNER_SPREADS)
        push_with_constant(world.rules, lane.piece, MUL, ratio)
    elif operand == CROSSING and chance(lane, MATCHED):
        ratio = typical(world, lane, term, place) / typical(world, lane, other, 0)
        push_with_constant(world.rules, lane.piece, MUL, ratio)
    elif operand == FACTOR and chance(lane, SHIFTED_FACTOR):
        level = typical(world, lane, other, 0)
        level += sign(lane) * log_uniform(lane, *FACTOR_SHIFTS) * spread(world, lane, other, 0)
        push_with_constant(world.rules, lane.piece, SUB, level)
    push_subtree(lane.piece, other, 0)


@kernel
def _draw_constant(world: World, lane: Lane, term: Term, place: int, operand: int) -> float:
    if operand in (FACTOR, EXPONENT):
        return sign(lane) * log_uniform(lane, *ABOUT_ONE)
    if operand == ALIKE and chance(lane, UNIT_SHIFT):
        return 1.0
    level = typical(world, lane, term, place)
    if not chance(lane, 0.5):
        return level
    if operand == ALIKE:
        return level * sign(lane) * log_uniform(lane, *ABOUT_ONE)
    return (level + typical(world, lane, term, place)) / 2
