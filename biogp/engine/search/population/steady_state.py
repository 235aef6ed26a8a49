"""The generation of standard GP: one tree an individual, scored by its mean absolute error."""

import math
from typing import NamedTuple

from numpy import float32 as f32
from numpy import uint64 as u64

from biogp.engine.search.runtime.jit import entry, kernel
from biogp.engine.search.runtime.random_numbers import chance, random_index
from biogp.engine.search.runtime.records import Array, Record
from biogp.engine.search.runtime.state import Lane, Term, World
from biogp.engine.search.scoring.admit import measure
from biogp.engine.search.scoring.columns import evaluate, offset
from biogp.engine.search.trees.nodes import WEIGHT_NODES, copy_subtree
from biogp.engine.search.variation.crossover import standard_crossover
from biogp.engine.search.variation.grow import grow_ramped
from biogp.engine.search.variation.mutation import small_mutation

CROSSOVER_RATE = 0.9  # the usual rate in standard GP
LEAST_WEIGHT = 1e-30  # so that the errors on no rows are 0, not NaN
TRIES = 20  # for a child within the limits


class Champion(Record):
    """Early stopping: of the trees that were ever the best, the one that validates best."""

    validation_error: float  # mean absolute
    training_rmse: float  # to report
    tree: Term  # of length 0 until there is one


class Trees(NamedTuple):
    first: int  # tree i is in slot `first + i`
    training_rows: int  # the validation rows follow them
    errors: Array[float]  # of each tree: mean absolute, on the training rows
    champion: Champion


@entry
def evolve(world: World, lane: Lane, trees: Trees, is_first: bool, count: int) -> None:
    """Make `count` children. Each takes the place of the worst tree, if it is better."""
    child, champion = world.terms[lane.slots], trees.champion
    for _ in range(count):
        if not _conceive(world, lane, trees, is_first):
            continue
        evaluate(world, lane, child, lane.raw, 0)
        error, squares = _errors(world, lane, 0, trees.training_rows)
        worst, best_error = 0, math.inf
        for tree in range(len(trees.errors)):
            if trees.errors[tree] > trees.errors[worst]:
                worst = tree
            best_error = min(best_error, trees.errors[tree])
        if error < trees.errors[worst]:
            trees.errors[worst] = error
            world.terms[trees.first + worst] = child
        if not error < best_error:
            continue
        validation_error = _errors(world, lane, trees.training_rows, world.rules.rows)[0]
        if validation_error == 0:  # there are no validation rows
            validation_error = error
        if validation_error < champion.validation_error:
            champion.validation_error = validation_error
            champion.training_rmse = math.sqrt(squares)
            copy_subtree(champion.tree, child, 0)


@kernel
def _conceive(world: World, lane: Lane, trees: Trees, is_first: bool) -> bool:
    rules, child = world.rules, world.terms[lane.slots]
    for _ in range(TRIES):
        parent, mate = _tournament(lane, trees), _tournament(lane, trees)
        if is_first or not (world.terms[parent].length and world.terms[mate].length):
            whole = grow_ramped(world, lane, child)
        else:
            copy_subtree(child, world.terms[parent], 0)
            whole = True
            if chance(lane, CROSSOVER_RATE):
                whole = standard_crossover(lane, child, world.terms[mate])
            small_mutation(world, lane, child)
        if whole:
            measure(world, lane, child)
            if child.depth <= rules.max_depth and child.size - WEIGHT_NODES <= rules.max_size:
                return True
    return False


@kernel
def _tournament(lane: Lane, trees: Trees) -> int:
    one, other = random_index(lane, len(trees.errors)), random_index(lane, len(trees.errors))
    return trees.first + (one if trees.errors[one] <= trees.errors[other] else other)


@kernel
def _errors(world: World, lane: Lane, start: int, stop: int) -> tuple[float, float]:
    """The mean absolute and mean squared error of the raw column on a run of rows."""
    memory, raw = world.memory, offset(world, lane.raw) + u64(start)
    target = offset(world, world.rules.target) + u64(start)
    roots = offset(world, world.rules.root_weights) + u64(start)
    absolute, squares, total = f32(0), f32(0), f32(LEAST_WEIGHT)
    for row in range(u64(stop - start)):
        miss = memory[raw + row] - memory[target + row]
        weight = memory[roots + row] * memory[roots + row]
        absolute += weight * abs(miss)
        squares += weight * miss * miss
        total += weight
    return float(absolute / total), float(squares / total)
