"""Plan a generation's births: who the parents are, and where a child may be stored."""

from biogp.engine.search.population.lattice import random_neighbour
from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.random_numbers import bits, random_index
from biogp.engine.search.runtime.records import Array
from biogp.engine.search.runtime.state import (
    CHILD,
    FOUNDER,
    NOBODY,
    PLANTED,
    TUNED,
    Lattice,
    Population,
    World,
)

TOURNAMENT = 5  # the paper's size
LITTER = 5  # children of a parent that returns from the archive
TUNINGS = 2  # a generation; each costs a column for every constant


@kernel
def _plan(population: Population, kind: int, parent: int, mate: int, count: int) -> None:
    tally = population.tally
    for _ in range(min(count, len(population.births) - tally.births)):
        birth = population.births[tally.births]
        birth.stream = bits(tally)
        birth.kind = kind
        birth.parent, birth.mate = parent, mate
        tally.births += 1


@kernel
def plan_founders(population: Population, count: int) -> None:
    _plan(population, FOUNDER, 0, 0, count)


@kernel
def plan_plantings(population: Population, count: int) -> None:
    _plan(population, PLANTED, 0, 0, count)


@kernel
def _tournament(population: Population) -> int:
    """The prey are in order of error, so the lowest place drawn wins."""
    place = population.tally.prey
    for _ in range(TOURNAMENT):
        place = min(place, random_index(population.tally, population.tally.prey))
    return population.prey[place]


@kernel
def plan_tournaments(population: Population, count: int) -> None:
    """Phase one: parents are chosen on error alone."""
    if not population.tally.prey:
        return
    for _ in range(count):
        _plan(population, CHILD, _tournament(population), _tournament(population), 1)


@kernel
def plan_matings(population: Population, lattice: Lattice) -> None:
    """Phase two: each prey that has a neighbour mates with one, and they have two children."""
    for place in range(population.tally.prey):
        parent = population.prey[place]
        mate = random_neighbour(population.tally, lattice, population.members[parent].cell)
        if mate != NOBODY:
            _plan(population, CHILD, parent, mate, 1)
            _plan(population, CHILD, mate, parent, 1)


@kernel
def plan_returns(population: Population, count: int) -> None:
    """Members of the archive, mostly accurate ones, return as parents or have constants tuned."""
    tally, archive = population.tally, population.archive
    if not (tally.archive and tally.prey):
        return
    for turn in range(TUNINGS + count):
        place = 0
        for _ in range(TOURNAMENT):
            place = max(place, random_index(tally, tally.archive))
        parent = archive[place]
        if turn < TUNINGS:
            _plan(population, TUNED, parent, parent, 1)
        else:
            mate = population.prey[random_index(tally, tally.prey)]
            _plan(population, CHILD, parent, mate, LITTER)


@kernel
def reserve(world: World, population: Population, most: int) -> None:
    """Give each birth an unused member and slots for its new terms, or call it off.

    Whatever no prey and no member of the archive refers to is unused.
    """
    tally, marks = population.tally, population.marks
    slots = len(world.terms)
    for index in range(len(marks)):
        marks[index] = False
    _mark(population, population.prey, tally.prey, slots)
    _mark(population, population.archive, tally.archive, slots)
    _mark(population, population.retired, tally.retired, slots)
    population.next_birth[0] = 0
    member, slot, free = 0, world.rules.first_pool_slot, 0
    planned = min(tally.births, most)
    tally.births = 0
    for index in range(planned):
        birth = population.births[index]
        while marks[slots + member]:
            member += 1
        birth.child, birth.first_free = member, free
        member += 1
        needed = free + (1 if birth.kind == CHILD else world.rules.max_terms)
        while free < needed and slot < slots:
            population.free[free] = slot
            free += not marks[slot]  # a slot in use is overwritten by the next
            slot += 1
        if free < needed:
            return
        tally.births += 1


@kernel
def _mark(population: Population, alive: Array[int], count: int, slots: int) -> None:
    """`marks` has a flag for each slot, and then one for each member."""
    for place in range(count):
        member = population.members[alive[place]]
        population.marks[slots + alive[place]] = True
        for index in range(member.count):
            population.marks[member.terms[index]] = True
