"""BioAGP over a catalogue of ready terms: the same population, with a narrower grammar."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import numpy as np

from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.front.links import IDENTITY
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.fit import FitParams
from biogp.engine.search import allocation
from biogp.engine.search.island import Island
from biogp.engine.search.monitor import Monitor
from biogp.engine.search.trees.terminals import Terminal

RIDGE = 1e-9  # makes the correlations of terms that add up to others positive definite
LEAST_GAIN = 1e-5  # of the best error at some size; a generation that gains less has stalled
# Over the number of entries: the share of the error that a node must remove. The more entries there
# are, the finer the differences between them.
NODE_PRICE = 0.5
SLOTS_A_PREY = 16  # for the terms of its children, and those that outlive their generation
SPARE_SLOTS = 200  # for a small population's archive


@dataclass(frozen=True)
class Catalogue:
    covariances: Floats  # of the terms, which all vary, and last of the target
    sizes: list[int]  # of each term in print
    signs: list[int]  # that each weight must have; 0 for either
    rivals: Mask  # the pairs of terms that no model may have both of


def pick_terms(
    catalogue: Catalogue, params: FitParams, monitor: Monitor, evaluations: int, patience: int
) -> list[list[int]]:
    """The entries of the best model of each size, found within so many evaluations.

    The search ends after `patience` generations with no gain at any size.
    """
    with ThreadPoolExecutor(1) as threads:  # a generation is too short to share
        island = _island(catalogue, params.model_copy(update={"threads": 1}), threads)
        budget = monitor.evaluations + min(evaluations, monitor.evaluations_left)
        stalled = 0
        while stalled < patience and monitor.evaluations < budget:
            before = np.array(island.world.par)
            spent = island.step(budget - monitor.evaluations)
            monitor.record(*spent, lambda: island.describe() | {"best_error": island.best_error()})
            has_gained = (np.array(island.world.par) < (1 - LEAST_GAIN) * before).any()
            stalled = 0 if has_gained else stalled + 1
            if not monitor.goes_on(island.points):
                break
    return [[int(str(name)) for name in terms] for terms in island.candidates()]


def _island(catalogue: Catalogue, params: FitParams, threads: ThreadPoolExecutor) -> Island:
    """An entry is ready as it is, so it needs none of the guards on a term that the search made."""
    stand_in = _stand_in(catalogue.covariances)
    entries, target = stand_in[:-1], stand_in[-1]
    rows = Rows({}, target, np.ones(len(target)), np.arange(len(target)))
    world = allocation.blank_world(rows, len(entries), params, 1, _pool_slots(params))
    world = world._replace(rivals=catalogue.rivals)
    world.rules.picks_terms, world.rules.guards_terms = True, False
    world.rules.node_price = NODE_PRICE / len(stand_in)
    allocation.columns_of(world)[: len(entries), : len(rows)] = entries
    inputs = np.asarray(world.inputs)
    inputs["size"], inputs["sign"] = catalogue.sizes, catalogue.signs
    terminals = list(map(_terminal, range(len(entries))))
    random = np.random.default_rng(params.seed)
    return Island(rows, IDENTITY, terminals, params, threads, random, world)


def _pool_slots(params: FitParams) -> int:
    """A founder reserves a slot for each root. Prey and the archive hold far fewer than that."""
    search = params.search
    assert search.prey and search.target_prey and search.roots and params.max_size
    slots = max(search.prey, search.target_prey) * (search.roots + SLOTS_A_PREY) + params.max_size
    return min(slots + SPARE_SLOTS, allocation.MAX_POOL_SLOTS)


@cache
def _terminal(entry: int) -> Terminal:
    """An island answers in formulas, so an entry's number is its name."""
    return Terminal(str(entry), -np.inf, np.inf, [])


def _stand_in(covariances: Floats) -> Floats:
    """A few rows of each entry and of the target, so that a search costs the same on any table.

    The Cholesky factor F has the right products, F F', about 0. With one more value, which is
    the sum of its n others over sqrt(n + 1) - 1, each column has them about its own mean.
    """
    count, spreads = len(covariances), np.sqrt(np.diag(covariances))
    correlations = covariances / spreads / spreads[:, None]
    correlations[np.diag_indices(count)] += RIDGE
    factor = np.linalg.cholesky(correlations)
    columns = np.column_stack([factor, factor.sum(axis=1) / (np.sqrt(count + 1) - 1)])
    columns[-1] *= spreads[-1] * np.sqrt(count + 1)  # its errors are shown, so it keeps its units
    return columns
