"""The moves that draft a child's new term, under `adds_terms`."""

import numpy as np

from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.random_numbers import chance, random_index
from biogp.engine.search.runtime.state import Individual, Lane, Term, World
from biogp.engine.search.scoring.least_squares import raw_weight
from biogp.engine.search.trees.nodes import (
    ADD,
    MUL,
    arity_of,
    copy_subtree,
    push,
    replace,
    subtree_end,
)
from biogp.engine.search.variation.crossover import crossover
from biogp.engine.search.variation.grow import draw_variable
from biogp.engine.search.variation.guided import extend, insert, multiply
from biogp.engine.search.variation.mutation import mutate, small_mutation
from biogp.engine.search.variation.wrap import wrap

SHARES = (  # in a hundred: of moves that are all blind, and with the guided ones
    (10, 10),  # CROSS: the paper's crossover, then its mutations at their adaptive rates
    (34, 17),  # WRAP: a function around a subtree
    (12, 7),  # WRAP_ROOT: a function around the whole term
    (10, 17),  # SHRINK: a function gives way to one of its arguments
    (10, 10),  # NUDGE: the paper's small mutation alone
    (4, 4),  # FRESH: a new small term
    (6, 10),  # TAKE: one of the mate's terms
    (8, 6),  # GRAFT: a subtree gives way to an operand
    (6, 3),  # COMBINE: a function of two operands
    (0, 7),  # INSERT: a shape is added to a subtree
    (0, 4),  # MULTIPLY: the term times a shape
    (0, 2),  # BRANCH: a subtree times a shape
    (0, 3),  # EXTEND: a shape alone
)
CROSS, WRAP, WRAP_ROOT, SHRINK, NUDGE, FRESH, TAKE, GRAFT, COMBINE = range(9)
INSERT, MULTIPLY, BRANCH, EXTEND = range(9, len(SHARES))
BLIND, GUIDED = (np.repeat(np.arange(len(SHARES)), shares) for shares in zip(*SHARES, strict=True))
FEW_ROWS = 128  # on which the residuals would guide a move to noise
BORROWED_OPERAND = 0.5  # how often an operand is part of a parent
WRAPPED_OPERAND = 0.4  # how often a new one is more than a variable
MOST_WRAPS = 2  # of a fresh term; larger ones are better reached a step at a time
SHRINK_TRIES = 4  # to hit a function; about half of the nodes are leaves


@kernel
def any_term(world: World, lane: Lane, individual: Individual) -> Term:
    return world.terms[individual.terms[random_index(lane, individual.count)]]


@kernel
def fresh(world: World, lane: Lane, term: Term, wraps: int) -> bool:
    """A variable, wrapped a few times."""
    term.length = 0
    push(term, draw_variable(world, lane))
    for _ in range(wraps):
        lane.spare.length = 0
        push(lane.spare, draw_variable(world, lane))
        if not wrap(world, lane, term, random_index(lane, term.length), lane.spare):
            return False
    return True


@kernel
def _draw_operand(world: World, lane: Lane, parent: Individual, mate: Individual) -> None:
    """Something to combine with: part of what either parent uses, or a new small tree."""
    if chance(lane, BORROWED_OPERAND):
        donor = any_term(world, lane, parent if chance(lane, 0.5) else mate)
        copy_subtree(lane.operand, donor, random_index(lane, donor.length))
    else:
        fresh(world, lane, lane.operand, int(chance(lane, WRAPPED_OPERAND)))


@kernel
def shrink(lane: Lane, term: Term) -> bool:
    """Replace a function by one of its arguments."""
    for _ in range(SHRINK_TRIES):
        place = random_index(lane, term.length)
        if arity_of(term.nodes[place]):
            argument = place + 1
            for _ in range(random_index(lane, arity_of(term.nodes[place]))):
                argument = subtree_end(term, argument)
            copy_subtree(lane.piece, term, argument)
            return replace(term, place, lane.piece, 0)
    return False


@kernel
def draw_move(world: World, lane: Lane) -> int:
    """Guided moves write sums and products of fitted constants, of which a law has few."""
    rules, draw = world.rules, random_index(lane, len(BLIND))
    is_allowed = rules.odds[ADD] > 0 and rules.odds[MUL] > 0
    is_guided = is_allowed and rules.rows > FEW_ROWS and not rules.seeks_law
    return int(GUIDED[draw] if is_guided else BLIND[draw])


@kernel
def draft_guided(
    world: World, lane: Lane, move: int, term: Term, parent: Individual, source: int
) -> bool:
    """Change a copy of the parent's term `source`. False if nothing came of it."""
    if move == EXTEND:
        return extend(world, lane, term, parent)
    weight = raw_weight(world, parent, source)
    if move == INSERT:
        return insert(world, lane, term, parent, weight)
    if move == BRANCH:
        copy_subtree(term, world.terms[parent.terms[source]], random_index(lane, term.length))
        weight = 0.0
    return multiply(world, lane, term, parent, weight)


@kernel
def draft_blind(
    world: World, lane: Lane, move: int, term: Term, parent: Individual, mate: Individual
) -> bool:
    """Change a copy of one of the parent's terms at random. False if nothing came of it."""
    if move == CROSS:
        crossed = crossover(lane, term, any_term(world, lane, mate))
        mutate(world, lane, term)
        return crossed
    if move == SHRINK:
        return shrink(lane, term)
    if move == NUDGE:
        small_mutation(world, lane, term)
        return True
    if move == FRESH:
        return fresh(world, lane, term, random_index(lane, MOST_WRAPS + 1))
    if move == TAKE:
        copy_subtree(term, any_term(world, lane, mate), 0)
        return True
    _draw_operand(world, lane, parent, mate)
    if move == GRAFT:
        return replace(term, random_index(lane, term.length), lane.operand, 0)
    if move == COMBINE:
        copy_subtree(term, lane.operand, 0)
        _draw_operand(world, lane, parent, mate)
    place = random_index(lane, term.length) if move == WRAP else 0
    return wrap(world, lane, term, place, lane.operand)
