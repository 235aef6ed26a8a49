import numpy as np
import pytest

from biogp.engine.formula.tree import size
from biogp.engine.search import allocation
from biogp.engine.search.population.children import draw_source
from islands import evolved


def test_the_shortest_and_the_most_accurate_candidates_are_those_of_the_archive():
    island = evolved(30)
    candidates = island.candidates()
    short = [each for each in candidates if sum(map(size, each)) <= 20]
    assert 0 < len(short) < len(candidates)
    assert island.shortest(20) == short
    assert island.most_accurate() == candidates[-1]


@pytest.mark.filterwarnings("ignore:overflow")  # the random stream wraps around
def test_a_term_is_varied_in_proportion_to_its_size():
    island = evolved(30)
    world, population = island.world, island.population
    parent = population.members[population.archive[island.tally.archive - 1]]
    sizes = np.array([world.terms[slot].size for slot in parent.terms[: parent.count]])
    [lane] = allocation.make_lanes(world, 1)
    draws = [draw_source(world, lane, parent) for _ in range(4000)]
    assert sizes.max() > 2 * sizes.min()
    np.testing.assert_allclose(np.bincount(draws) / len(draws), sizes / sizes.sum(), atol=0.025)
