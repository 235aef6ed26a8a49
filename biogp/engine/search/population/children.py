"""The ways to make a child. Each leaves it in `lane.child`, or says that none came of it."""

from biogp.engine.search.population.tried import key_of, was_tried, with_draft
from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.random_numbers import log_uniform, random_index
from biogp.engine.search.runtime.state import (
    Birth,
    Individual,
    Lane,
    Population,
    World,
)
from biogp.engine.search.scoring.admit import admit, scratch_slot
from biogp.engine.search.scoring.columns import correlate
from biogp.engine.search.scoring.least_squares import (
    add_term,
    clear,
    copy_individual,
    index_of,
    remove_term,
)
from biogp.engine.search.scoring.prune import NO_SLOT, over_par, prune_to_par, prune_weak
from biogp.engine.search.scoring.tune import tune
from biogp.engine.search.trees.nodes import copy_subtree, pick_cut
from biogp.engine.search.variation.crossover import crossover
from biogp.engine.search.variation.grow import grow_ramped
from biogp.engine.search.variation.moves import (
    CROSS,
    GRAFT,
    INSERT,
    MOST_WRAPS,
    SHRINK,
    TAKE,
    WRAP,
    WRAP_ROOT,
    any_term,
    draft_blind,
    draft_guided,
    draw_move,
    fresh,
)
from biogp.engine.search.variation.mutation import mutate
from biogp.engine.search.variation.picks import pick, remove_rivals

FOUNDER_TRIES = 4  # random trees drawn for each term of a founder
FOUNDER_TERMS = 4  # at most, in a small founder: the search adds terms by itself
ROUNDING = 3e-7  # of the solver's error, from float32 dot products
# A child may be worse than its parent by the price of a few nodes. Without that, the search stalls.
DRIFT_NODES, LAW_DRIFT_NODES, MOST_DRIFT = 50, 10, 0.03
TUNING_STEPS = 3  # in one birth; a model that still gains is drawn again
DAMPINGS = (0.01, 10.0)  # of the first step, drawn for each model, since no one value suits all
PROMISING = 1.05  # times par, under which a term that was guided or shrunk is tuned
NEARLY_PAR = 1.01  # and one that a blind move has reshaped
NEW_DAMPINGS = (0.01, 1.0)  # for those, which start near their best
DAMPING_FALL = 3  # after a step that gains, as in Levenberg-Marquardt


@kernel
def found(world: World, lane: Lane) -> bool:
    """An individual of random terms."""
    rules, child = world.rules, lane.child
    clear(child)
    terms = rules.max_terms
    if rules.picks_terms:
        terms = 1
    elif rules.small_founders:
        terms = 1 + random_index(lane, min(FOUNDER_TERMS, rules.max_terms))
    for _ in range(FOUNDER_TRIES * terms):
        slot = lane.slots + child.count
        term = world.terms[slot]
        if rules.picks_terms:
            grown = fresh(world, lane, term, 0)
        elif rules.small_founders:
            grown = fresh(world, lane, term, random_index(lane, MOST_WRAPS + 1))
        else:
            grown = grow_ramped(world, lane, term)
        if grown and admit(world, lane, slot):
            correlate(world, lane, child, slot)
            if add_term(world, lane, child, slot, 0.0) and child.count == terms:
                break
    lane.evaluations += child.count > 0
    if rules.adds_terms:
        return prune_to_par(world, lane, child, NO_SLOT)
    prune_weak(world, lane, child)
    return True


@kernel
def plant(world: World, population: Population, lane: Lane, birth: Birth) -> bool:
    """An individual of the terms that were put in the birth's own slots."""
    child = lane.child
    clear(child)
    for place in range(birth.first_free, birth.first_free + birth.given):
        slot = scratch_slot(lane)
        copy_subtree(world.terms[slot], world.terms[population.free[place]], 0)
        if admit(world, lane, slot):
            correlate(world, lane, child, slot)
            add_term(world, lane, child, slot, 0.0)
    return child.size <= world.rules.max_size or prune_to_par(world, lane, child, NO_SLOT)


@kernel
def cross(world: World, lane: Lane, parent: Individual, mate: Individual) -> bool:
    """The paper's child: crossover at one root, then mutation. An empty root takes a subtree."""
    child, slot = lane.child, scratch_slot(lane)
    term, donor = world.terms[slot], any_term(world, lane, mate)
    root = random_index(lane, world.rules.max_terms)
    copy_individual(child, parent)
    if root >= parent.count:
        copy_subtree(term, donor, pick_cut(lane, donor))
    else:
        copy_subtree(term, world.terms[parent.terms[root]], 0)
        remove_term(world, lane, child, root)
        if not crossover(lane, term, donor):
            return False
    mutate(world, lane, term)
    if not admit(world, lane, slot):
        return False
    correlate(world, lane, child, slot)
    if not add_term(world, lane, child, slot, 0.0):
        return False
    lane.evaluations += 1
    prune_weak(world, lane, child)
    return True


@kernel
def vary(world: World, population: Population, lane: Lane, birth: Birth) -> bool:
    """A new term joins the parent's, and the least useful ones leave."""
    parent, mate = population.members[birth.parent], population.members[birth.mate]
    child, slot = lane.child, scratch_slot(lane)
    source = draw_source(world, lane, parent)
    term = world.terms[slot]
    move = TAKE if world.rules.picks_terms else draw_move(world, lane)
    copy_subtree(term, world.terms[parent.terms[source]], 0)
    if world.rules.picks_terms:
        drafted = pick(world, lane, term, mate)
    elif move >= INSERT:
        drafted = draft_guided(world, lane, move, term, parent, source)
    else:
        drafted = draft_blind(world, lane, move, term, parent, mate)
    if not drafted or _holds(world, parent, slot):
        return False
    birth.key = with_draft(key_of(parent), term)
    is_repeat = was_tried(population, birth.key) and not world.rules.picks_terms
    if is_repeat or not admit(world, lane, slot):
        return False
    copy_individual(child, parent)
    if world.rules.picks_terms:
        remove_rivals(world, lane, child, slot)
    correlate(world, lane, child, slot)
    if not add_term(world, lane, child, slot, 0.0):
        if child.count < parent.count:
            return False  # `source` may have left already
        remove_term(world, lane, child, source)
        if not add_term(world, lane, child, slot, 0.0):
            return False
    lane.evaluations += 1
    if not prune_to_par(world, lane, child, slot):
        return False
    if over_par(world, child.error, child.size) < _tuned_under(world, move):
        damping = log_uniform(lane, *NEW_DAMPINGS)
        if tune(world, lane, damping, index_of(child, slot), 1):
            prune_to_par(world, lane, child, NO_SLOT)
    return keeps_up(world, child, parent, ROUNDING)


@kernel
def _tuned_under(world: World, move: int) -> float:
    """The multiple of par under which the constants of a move's new term get a step."""
    if world.rules.seeks_law:
        return 0.0
    if move >= INSERT or move == SHRINK:
        return PROMISING
    return NEARLY_PAR if move in (CROSS, WRAP, WRAP_ROOT, GRAFT) else 0.0


@kernel
def draw_source(world: World, lane: Lane, parent: Individual) -> int:
    """Which term to vary. A long one is drawn more often, so that all nodes have the same odds."""
    source, node = 0, random_index(lane, parent.size - 1)
    while node >= world.terms[parent.terms[source]].size:
        node -= world.terms[parent.terms[source]].size
        source += 1
    return source


@kernel
def keeps_up(world: World, child: Individual, parent: Individual, doubt: float) -> bool:
    """Whether the child is nearly as close to par as its parent, or closer."""
    nodes = LAW_DRIFT_NODES if world.rules.seeks_law else DRIFT_NODES
    drift = min(nodes * world.rules.node_price, MOST_DRIFT)
    allowed = over_par(world, parent.error, parent.size) * (1 + drift)
    return over_par(world, child.error - doubt, child.size) < allowed


@kernel
def _holds(world: World, individual: Individual, slot: int) -> bool:
    """Whether the individual has a term with the same nodes."""
    term = world.terms[slot]
    for index in range(individual.count):
        other = world.terms[individual.terms[index]]
        if other.length != term.length:
            continue
        same = 0
        while same < term.length and other.nodes[same] == term.nodes[same]:
            same += 1
        if same == term.length:
            return True
    return False


@kernel
def retune(world: World, lane: Lane, parent: Individual) -> bool:
    """The parent, with all its constants tuned together."""
    copy_individual(lane.child, parent)
    damping = log_uniform(lane, *DAMPINGS)
    for _ in range(TUNING_STEPS):
        first = random_index(lane, lane.child.count)  # a long model's constants do not all fit
        if not tune(world, lane, damping, first, lane.child.count):
            break
        damping /= DAMPING_FALL
    return lane.used > 0 and prune_to_par(world, lane, lane.child, NO_SLOT)
