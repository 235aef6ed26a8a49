"""Ranking, hunting, the purge and the archive."""

import numpy as np

from biogp.engine.search.population import survival
from islands import evolved, prey_of


def test_ranking_is_nondominated_sorting(island):
    survival.rank(island.population)
    prey = prey_of(island)
    points, remaining = np.column_stack([prey["error"], prey["complexity"]]), np.arange(len(prey))
    front = 0
    while len(remaining):
        own = points[remaining]
        # Of two equal prey, the earlier counts as the better, so that copies are not safe.
        beaten = np.triu((own[:, None] <= own[None]).all(axis=2), 1).any(axis=0)
        assert (prey["front"][remaining[~beaten]] == front).all()
        remaining, front = remaining[beaten], front + 1


def test_predators_spare_the_first_front():
    island = evolved(preset="paper")
    survival.rank(island.population)
    prey = island.population.prey[: island.tally.prey].copy()
    best = set(prey[prey_of(island)["front"] == 0])
    with np.errstate(over="ignore"):  # the random numbers wrap around, here in plain Python
        survival.hunt(island.world, island.population, island.lattice, 2)
    assert best <= set(island.population.prey[: island.tally.prey])
    assert island.tally.prey < len(prey)


def test_the_purge_kills_those_with_over_30_dominators():
    island = evolved(1, preset="paper")
    prey = prey_of(island)
    dominators = np.triu(prey["complexity"][:, None] <= prey["complexity"], 1).sum(axis=0)
    survival.purge(island.population, island.lattice)
    assert dominators.max() > 30
    assert prey_of(island)["error"].tolist() == prey["error"][dominators <= 30].tolist()


def test_the_archive_is_nondominated_and_covers_the_prey(island):
    archive = island.population.members[island.population.archive[: island.tally.archive]]
    assert (np.diff(archive["complexity"]) > 0).all()
    assert (np.diff(archive["error"]) < 0).all()
    for member in prey_of(island):
        as_simple = archive["complexity"] <= member.complexity
        assert archive["error"][as_simple].min() <= member.error
