"""Oltean and Sas's standard GP, on the trees, evaluator and operators of BioGP."""

import math

import numpy as np

from biogp.engine.formula.custom import define
from biogp.engine.formula.simplify import simplify
from biogp.engine.formula.tree import Formula
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.fit import FitParams
from biogp.engine.params.presets import SEARCH_ROWS
from biogp.engine.search import allocation
from biogp.engine.search.monitor import Monitor
from biogp.engine.search.population.steady_state import Champion, Trees, evolve
from biogp.engine.search.trees.coding import decode
from biogp.engine.search.trees.terminals import terminals

FALLBACKS = 4  # champions kept, in case the last is undefined in float64 or on rows it never saw
# Both parts share one column, so together they stay within the rows of a search.
TRAINING_ROWS, VALIDATION_ROWS = SEARCH_ROWS // 2, SEARCH_ROWS // 4
LARGEST_TARGET = 1e30  # leaves float32 room for the sums over a column


def search(train: Rows, validation: Rows, params: FitParams, monitor: Monitor) -> list[Formula]:
    """The champions of the run, the last one first."""
    inputs = terminals(train, validation)
    population = params.search.prey or 0
    train, validation = train.sample(TRAINING_ROWS), validation.sample(VALIDATION_ROWS)
    rows = train.joined(validation)
    world = allocation.make_world(rows, inputs, params, lanes=1)
    # There is no linear scaling: a tree is compared with the target as it is.
    start = world.rules.target * world.rules.rows
    world.memory[start : start + len(rows)] = rows.target.clip(-LARGEST_TARGET, LARGEST_TARGET)
    lane = allocation.make_lanes(world, 1)[0]
    lane.stream = np.uint64(np.random.default_rng(params.seed).integers(2**63))
    champion = Champion.zero()
    champion.validation_error = champion.training_rmse = best_error = math.inf
    first_slot = world.rules.first_pool_slot
    trees = Trees(first_slot, len(train), np.full(population, math.inf), champion)
    customs = list(define(params.custom_functions).values())
    champions: list[Formula] = []
    while True:
        count = min(population, monitor.evaluations_left)
        evolve(world, lane, trees, monitor.generation == 0, count)
        if champion.validation_error < best_error:
            best_error = champion.validation_error
            champions.insert(0, decode(champion.tree, inputs, customs))
        if not monitor.advance(count, champion.tree.length, champion.training_rmse):
            return [simplify(each) for each in champions[:FALLBACKS]]
