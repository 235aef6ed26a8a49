"""BioAGP's adaptive mutation (Bevilacqua's eq. 4 to 6)."""

import math

from numpy import float32 as f32

from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.random_numbers import uniform
from biogp.engine.search.runtime.state import Population, World

LOWEST_RATE, HIGHEST_RATE = 0.1, 0.33  # the published range


@kernel
def adapt(world: World, population: Population) -> None:
    """Measure diversity and entropy. If both fell, and the search adapts, draw new rates."""
    tally, members, prey = population.tally, population.members, population.prey
    if not tally.prey:
        return
    mean, entropy, alike = 0.0, 0.0, 0
    for place in range(tally.prey):
        error = members[prey[place]].error
        mean += math.sqrt(error) / tally.prey
        alike += 1  # copies of one model differ in their last digits
        if place + 1 == tally.prey or f32(members[prey[place + 1]].error) != f32(error):
            entropy -= alike / tally.prey * math.log(alike / tally.prey)
            alike = 0
    best = math.sqrt(members[prey[0]].error)
    worst = math.sqrt(members[prey[tally.prey - 1]].error)
    diversity = (worst - mean) / (worst - best) if worst > best else math.nan
    if world.rules.adapts_rates and diversity < tally.diversity and entropy < tally.entropy:
        rates = world.rules.rates
        for mutation in range(len(rates)):
            rates[mutation] = LOWEST_RATE + (HIGHEST_RATE - LOWEST_RATE) * uniform(tally)
    tally.diversity, tally.entropy = diversity, entropy
