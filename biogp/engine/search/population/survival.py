"""Who lives: children settle, prey are ranked, and predators hunt."""

import math

from biogp.engine.search.population.archive import offer, set_par
from biogp.engine.search.population.lattice import NEIGHBOURS, land, neighbour, shift, wander
from biogp.engine.search.population.tried import remember
from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.state import NOBODY, Individual, Lattice, Population, World

MAX_DOMINATORS = 30  # the paper's limit
LEAST_RANGE = 1e-300  # of an objective, so that prey that are all alike divide by no zero
MIN_ATTEMPTS = 100  # counted for a generation, however barren, so that every search ends


@kernel
def settle(world: World, population: Population, lattice: Lattice, evaluations: int) -> None:
    """Children land on the lattice in the order of their births, while the evaluations last."""
    tally, members, prey = population.tally, population.members, population.prey
    for index in range(tally.births):
        birth = population.births[index]
        if birth.evaluations > evaluations:
            continue
        tally.evaluations += birth.evaluations
        evaluations -= birth.evaluations
        remember(population, birth.key)
        if not birth.viable:
            continue
        offer(population, birth.child)
        child = members[birth.child]
        child.cell = land(tally, lattice, birth.child)
        if child.cell != NOBODY:
            place = tally.prey
            while place and _precedes(child, members[prey[place - 1]]):
                prey[place] = prey[place - 1]
                place -= 1
            prey[place] = birth.child
            tally.prey += 1
    tally.attempts += max(tally.births, MIN_ATTEMPTS)
    tally.births = 0
    set_par(world, population)


@kernel
def _precedes(first: Individual, second: Individual) -> bool:
    if first.error == second.error:
        return first.complexity < second.complexity
    return first.error < second.error


@kernel
def _kill(lattice: Lattice, prey: Individual) -> None:
    lattice.cells[prey.cell] = NOBODY
    prey.cell = NOBODY


@kernel
def _bury(population: Population) -> None:
    alive = 0
    for place in range(population.tally.prey):
        population.prey[alive] = population.prey[place]
        alive += population.members[population.prey[place]].cell != NOBODY
    population.tally.prey = alive


@kernel
def truncate(population: Population, lattice: Lattice, count: int) -> None:
    """Phase one keeps the prey with the lowest errors."""
    for place in range(count, population.tally.prey):
        _kill(lattice, population.members[population.prey[place]])
    _bury(population)


@kernel
def rank(population: Population) -> None:
    """Sort the prey into nondominated fronts.

    They come in order of error, so each joins the first front whose members are all more complex.
    """
    simplest, fronts = population.edges, 0
    for place in range(population.tally.prey):
        prey = population.members[population.prey[place]]
        front = 0
        while front < fronts and simplest[front] <= prey.complexity:
            front += 1
        prey.front = front
        simplest[front] = prey.complexity
        fronts = max(fronts, front + 1)


@kernel
def purge(population: Population, lattice: Lattice) -> None:
    """Prey that many others dominate die."""
    members, prey = population.members, population.prey
    for place in range(population.tally.prey):
        population.edges[place] = members[prey[place]].complexity
        dominators = 0
        for better in range(place):
            dominators += population.edges[better] <= population.edges[place]
        if dominators > MAX_DOMINATORS:
            _kill(lattice, members[prey[place]])
    _bury(population)


@kernel
def hunt(world: World, population: Population, lattice: Lattice, target: int) -> None:
    """Each predator weighs error against complexity in its own way, and kills the worst nearby."""
    tally, predators = population.tally, lattice.predators
    if tally.prey <= target:
        return
    _score(world, population)
    for predator in range(len(predators)):
        weight = predator / max(len(predators) - 1, 1)
        for _ in range((tally.prey - target) // len(predators)):
            cell = predators[predator]
            victim = _choose_victim(population, lattice, cell, weight)
            if victim == NOBODY:
                predators[predator] = wander(tally, lattice, cell)
            else:
                predators[predator] = population.members[victim].cell
                _kill(lattice, population.members[victim])
                shift(lattice, cell, predators[predator])
    _bury(population)


@kernel
def _score(world: World, population: Population) -> None:
    """Give each prey the cost that a predator of error sees, and that one of complexity sees."""
    members, prey, count = population.members, population.prey, population.tally.prey
    simplest, most_complex, fronts = math.inf, 0.0, 0
    for place in range(count):
        member = members[prey[place]]
        simplest = min(simplest, member.complexity)
        most_complex = max(most_complex, member.complexity)
        fronts = max(fronts, member.front + 1)
    best = _badness(world, members[prey[0]])
    worst = _badness(world, members[prey[count - 1]])
    error_range = max(worst - best, LEAST_RANGE)
    complexity_range = max(most_complex - simplest, LEAST_RANGE)
    for place in range(count):
        member = members[prey[place]]
        member.error_cost = member.front * (_badness(world, member) - best) / error_range
        member.complexity_cost = member.front * (member.complexity - simplest) / complexity_range
        if fronts == 1 and 0 < place < count - 1:
            # With a single front nobody would ever die, so the most crowded do.
            before, after = members[prey[place - 1]], members[prey[place + 1]]
            room = (_badness(world, after) - _badness(world, before)) / error_range
            room += (before.complexity - after.complexity) / complexity_range
            member.error_cost = member.complexity_cost = 1 / (1 + room)


@kernel
def _badness(world: World, prey: Individual) -> float:
    return math.log(prey.error) if world.rules.hunts_on_log_error else math.sqrt(prey.error)


@kernel
def _choose_victim(population: Population, lattice: Lattice, cell: int, weight: float) -> int:
    """The costliest of two or more prey beside a cell. The first front is free, so safe."""
    victim, highest, seen = NOBODY, 0.0, 0
    for direction in range(NEIGHBOURS):
        occupant = lattice.cells[neighbour(lattice, cell, direction)]
        if occupant >= 0:
            seen += 1
            prey = population.members[occupant]
            cost = weight * prey.error_cost + (1 - weight) * prey.complexity_cost
            if cost > highest:
                victim, highest = occupant, cost
    return victim if seen > 1 else NOBODY
