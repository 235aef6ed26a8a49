"""Allocate and fill the arrays of one island."""

import math

import numpy as np

from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.common.stopping import checkpoint
from biogp.engine.formula.custom import define
from biogp.engine.formula.evaluate import Evaluator
from biogp.engine.formula.functions import FUNCTIONS, Operand
from biogp.engine.formula.tree import size
from biogp.engine.inputs.nudges import LARGEST_JUMP, nudged
from biogp.engine.inputs.rows import Rows
from biogp.engine.params import presets
from biogp.engine.params.fit import FitParams
from biogp.engine.search.runtime import state
from biogp.engine.search.runtime.state import (
    BLOCK,
    RAW_SLOTS,
    SCRATCH_SLOTS,
    Birth,
    Individual,
    Input,
    Lane,
    Lattice,
    Memory,
    Population,
    Rules,
    Tally,
    Term,
    World,
)
from biogp.engine.search.trees.coding import encode
from biogp.engine.search.trees.nodes import BUILT_IN
from biogp.engine.search.trees.terminals import Terminal

VALUE_BYTES = 4  # a float32
CACHE_LINE_BYTES = 64  # columns start on a line, so that no vector load straddles two
POOL_BYTES = 400 << 20  # bounds an island's memory on a long table
MAX_POOL_SLOTS = 40_000  # and on a short one, where a term's record outweighs its column
MAX_ARCHIVE = 1000  # one for each size, up to the largest `max_size`
UNBOUNDED_SIZE = 2**31
LANE_SLOTS = RAW_SLOTS + SCRATCH_SLOTS
REGISTERS = 2 * BLOCK * (state.MAX_NODES // 2 + 2)  # two blocks for each level of the deepest stack
CUSTOM_ODDS = 3  # a user who defines a function expects it to matter
CELLS_PER_OCCUPANT = 6  # the paper's 60 x 60 lattice holds 500 prey and 100 predators
# A term is carried by about 1/kurtosis rows. It needs one in NARROWEST of them, and FEWEST_ROWS.
NARROWEST, FEWEST_ROWS = 50, 7
# It may also be about as narrow as the target, or as one of its inputs: a holiday, a heavy tail.
TARGET_LEEWAY, INDICATOR_LEEWAY, INPUT_LEEWAY = 2, 4, 1.3
# Over the inputs' range a term may span this many of its standard deviations. The fewer the rows,
# the less they say about the corners of that range.
WIDEST, WIDEST_A_SQUARED_ROW = 30, 1 / 80


def make_world(rows: Rows, terminals: list[Terminal], params: FitParams, lanes: int) -> World:
    world = blank_world(rows, len(terminals), params, lanes, MAX_POOL_SLOTS)
    columns = columns_of(world)
    samples = np.random.default_rng(params.seed).integers(len(rows), size=state.SAMPLES)
    evaluate = Evaluator(rows.inputs)
    evaluate_nudged = Evaluator({name: nudged(values) for name, values in rows.inputs.items()})
    for slot, terminal in enumerate(terminals):
        checkpoint(len(rows))
        values = evaluate(terminal.formula)
        columns[slot, : len(rows)] = values
        columns[slot, len(rows) :] = values[0]  # a term must be defined on the padding too
        columns[len(terminals) + slot] = columns[slot]
        columns[len(terminals) + slot, : len(rows)] = evaluate_nudged(terminal.formula)
        variable = world.inputs[slot]
        variable.low, variable.high = terminal.low, terminal.high
        variable.size = size(terminal.formula)
        variable.kurtosis = _allowed_kurtosis(values, rows)
        variable.slopes[: len(terminal.slopes)] = terminal.slopes
        variable.samples[:] = values[samples]
        world.bins[slot, : len(rows)] = bins = _bins(values)
        means = np.bincount(bins, values) / np.bincount(bins)
        variable.bins = len(means)
        variable.bin_means[:] = np.pad(means, (0, state.BINS - len(means)), "edge")
    return world


def blank_world(rows: Rows, inputs: int, params: FitParams, lanes: int, most_terms: int) -> World:
    """With the rows' target and weights, and with room for so many inputs and terms.

    Slots are the inputs twice, the target, the weights, the lanes' scratch, and the pool.
    """
    rules = _rules(rows, params)
    rules.rows = math.ceil(len(rows) / state.ROW_MULTIPLE) * state.ROW_MULTIPLE
    rules.target = 2 * inputs
    rules.root_weights = rules.target + 1
    pool_slots = min(POOL_BYTES // (VALUE_BYTES * rules.rows), most_terms)
    rules.first_pool_slot = _first_slot_of(rules, lanes)
    slots = rules.first_pool_slot + pool_slots
    memory = _aligned_zeros(slots * rules.rows + lanes * REGISTERS)
    terms = Term.zeros(slots)
    terms[rules.target].unit = 1
    par = np.ones((params.max_size or 0) + 1)
    bins, rivals = np.zeros((inputs, rules.rows), np.uint8), np.zeros((0, 0), bool)
    world = World(rules, memory, terms, Input.zeros(inputs), bins, par, rivals)

    columns, roots = columns_of(world), np.sqrt(rows.weights / rows.weights.sum())
    columns[rules.root_weights, : len(rows)] = roots
    columns[rules.target, : len(rows)] = (rows.target - rows.level) / rows.spread * roots
    return world


def columns_of(world: World) -> Memory:
    """A view of its memory, with a row for each slot."""
    slots, rows = len(world.terms), world.rules.rows
    return world.memory[: slots * rows].reshape(slots, rows)


def _first_slot_of(rules: Rules, lane: int) -> int:
    return rules.root_weights + 1 + lane * LANE_SLOTS


def _aligned_zeros(count: int) -> Memory:
    """Zeroed pages take no memory until they are written, and the pool fills from its start."""
    memory = np.zeros(count + CACHE_LINE_BYTES // VALUE_BYTES, np.float32)
    bytes_to_next_line = -memory.ctypes.data % CACHE_LINE_BYTES
    return memory[bytes_to_next_line // VALUE_BYTES :]


def _bins(values: Floats) -> Integers:
    """A bin for each value if there are few, and otherwise for about as many rows each."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(counts) <= state.BINS:
        return places
    middles = (np.cumsum(counts) - counts / 2) / len(values)
    bins: Integers = np.unique((state.BINS * middles).astype(int), return_inverse=True)[1]
    return bins[places]


def _allowed_kurtosis(values: Floats, rows: Rows) -> float:
    """How narrow a term may be because it uses this input."""
    is_indicator = np.all((values == values.min()) | (values == values.max()))
    return _kurtosis(values, rows) * (INDICATOR_LEEWAY if is_indicator else INPUT_LEEWAY)


def _kurtosis(values: Floats, rows: Rows) -> float:
    """The sum of fourth powers of a normalised column: 1/k if k rows carry it equally."""
    squares = (values - rows.mean(values)) ** 2 * rows.weights
    return float(np.sum((squares / squares.sum()) ** 2)) if squares.any() else 0.0


def _rules(rows: Rows, params: FitParams) -> Rules:
    rules, search = Rules.zero(), params.search
    assert search.depth is not None and search.depth_weight is not None
    preset = presets.of(params)
    rules.small_founders = preset.small_founders
    rules.short_regrowth = preset.short_regrowth
    rules.adds_terms = preset.adds_terms
    rules.guards_terms = preset.guards_terms
    rules.minimises_size = preset.objective == "size"
    rules.hunts_on_log_error = preset.hunts_on_log_error
    rules.archive_breeds = preset.archive_breeds
    rules.adapts_rates = preset.adapts_rates
    rules.founders, rules.target_prey = search.prey or 0, search.target_prey or 0
    rules.immigrants = round(rules.founders * preset.immigrant_share)
    rules.constant_share = preset.constant_share
    rules.directions = len(rows.directions)
    rules.max_size = params.max_size or UNBOUNDED_SIZE
    rules.max_terms = search.roots or 1
    rules.max_depth = search.depth
    rules.depth_weight = search.depth_weight
    rules.rates[:] = search.rates or 0
    usual_kurtosis = min(NARROWEST / len(rows), 1 / FEWEST_ROWS)
    rules.max_kurtosis = max(usual_kurtosis, TARGET_LEEWAY * _kurtosis(rows.target, rows))
    rules.largest_jump = LARGEST_JUMP
    rules.node_price = 1 / len(rows)
    rules.max_span = max(WIDEST, WIDEST_A_SQUARED_ROW * len(rows) ** 2)
    _add_functions(rules, params, preset.weighs_functions)
    return rules


def _add_functions(rules: Rules, params: FitParams, weighed: bool) -> None:
    for code, function in enumerate(FUNCTIONS.values()):
        rules.arity[code] = function.arity
        rules.size[code] = function.size
        rules.operand[code] = function.operand
        if function.name in (params.functions or ()):
            rules.odds[code] = function.odds if weighed else 1
    for index, custom in enumerate(define(params.custom_functions).values()):
        body = encode(custom, rules)
        rules.body_lengths[index] = len(body)
        for place, node in enumerate(body):
            rules.bodies[index, place] = node
        code = BUILT_IN + index
        rules.arity[code] = len(custom.parameters)
        rules.operand[code] = Operand.CROSSING
        rules.odds[code] = CUSTOM_ODDS if weighed else 1
    quantiles = (np.arange(state.DRAWS) + 0.5) / state.DRAWS
    rules.draws[:] = np.searchsorted(np.cumsum(rules.odds), quantiles * np.sum(rules.odds))


def make_lanes(world: World, count: int) -> list[Lane]:
    lanes = list(Lane.zeros(count))
    for index, lane in enumerate(lanes):
        lane.raw = _first_slot_of(world.rules, index)
        lane.slots = lane.raw + RAW_SLOTS
        lane.registers = len(world.terms) * world.rules.rows + index * REGISTERS
    return lanes


def make_lattice(prey: int, predators: int, random: np.random.Generator) -> Lattice:
    side = math.isqrt(CELLS_PER_OCCUPANT * (prey + predators))
    cells = np.full(side * side, state.NOBODY)
    places = random.choice(len(cells), predators, replace=False)
    cells[places] = state.PREDATOR
    return Lattice(side, cells, places)


def make_population(world: World, lattice: Lattice, random: np.random.Generator) -> Population:
    cells = len(lattice.cells)
    # A building runs a dozen short searches, and clearing a large archive would take as long.
    archive = world.rules.max_size + 1 if world.rules.picks_terms else MAX_ARCHIVE
    births = max(2 * cells, archive)  # two for each prey, or the recall of a whole archive
    members = cells + 2 * archive + births  # prey, archive, retired and children
    tally = Tally.zero()
    tally.stream = np.uint64(random.integers(2**63))
    tally.diversity = math.nan
    return Population(
        tally=tally,
        members=Individual.zeros(members),
        prey=np.zeros(cells, np.int64),
        archive=np.zeros(archive, np.int64),
        retired=np.zeros(archive, np.int64),
        births=Birth.zeros(births),
        next_birth=np.zeros(1, np.int64),
        free=np.zeros(len(world.terms) + 1, np.int64),
        marks=np.zeros(len(world.terms) + members, bool),
        tried=np.zeros(state.TRIED, np.uint64),
        edges=np.zeros(cells),
    )
