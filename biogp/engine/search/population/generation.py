"""A generation, as the paper has it: what comes before its children are bred, and what after."""

from biogp.engine.search.population.adapt import adapt
from biogp.engine.search.population.births import (
    plan_founders,
    plan_matings,
    plan_plantings,
    plan_returns,
    plan_tournaments,
    reserve,
)
from biogp.engine.search.population.lattice import move
from biogp.engine.search.population.survival import hunt, purge, rank, settle, truncate
from biogp.engine.search.runtime.jit import entry
from biogp.engine.search.runtime.state import Lattice, Population, World

# An ARRIVAL is no generation: its children are guesses, or the members of an earlier archive.
FOUNDING, PHASE_ONE, PHASE_TWO, ARRIVAL = range(4)
IMMIGRATION_PERIOD = 10  # generations, as in the paper


@entry
def begin(world: World, population: Population, lattice: Lattice, phase: int, most: int) -> None:
    """Plan at most so many births."""
    rules = world.rules
    if phase == ARRIVAL:
        plan_plantings(population, most)
    elif phase == FOUNDING:
        plan_founders(population, rules.founders)
    elif phase == PHASE_ONE:
        plan_tournaments(population, rules.founders)
    else:
        move(population, lattice)
        if population.tally.generation % IMMIGRATION_PERIOD == 0:
            purge(population, lattice)
            plan_founders(population, rules.immigrants)
        if rules.archive_breeds:
            plan_returns(population, rules.founders)
        plan_matings(population, lattice)
    reserve(world, population, most)


@entry
def end(world: World, population: Population, lattice: Lattice, phase: int, budget: int) -> None:
    """The children settle, while the budget of evaluations lasts, and some prey die."""
    settle(world, population, lattice, budget)
    if phase == ARRIVAL:
        return
    if phase == PHASE_ONE:
        truncate(population, lattice, world.rules.founders)
    elif phase == PHASE_TWO:
        rank(population)
        hunt(world, population, lattice, world.rules.target_prey)
    adapt(world, population)
    population.tally.generation += 1
