"""The records that the kernels work on."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from biogp.engine.common.limits import MAX_DIRECTIONS
from biogp.engine.formula.custom import MAX_BODY_NODES, MAX_CUSTOM_FUNCTIONS
from biogp.engine.search.runtime.records import Array, Matrix, Record

MAX_NODES = 256  # in one term
MAX_COLUMNS = 32  # in one least-squares problem: terms, and slopes while constants are tuned
MAX_FUNCTIONS = 64  # built-in and custom together
DRAWS = 256  # places in the table that functions are drawn from, which rounds their odds
SAMPLES = 128  # training rows that new constants are drawn from
BINS = 16  # that an input's values are sorted into, to be set against the residuals
SCREENED = 4  # inputs that one guided move looks at
TRIED = 2**15  # recent drafts that a population remembers
BLOCK = 512  # rows evaluated at a time, so that a term's intermediate values stay in the L1 cache
ROW_MULTIPLE = 32  # columns are padded to whole unrolled vectors, with rows of weight zero
DOTS_AT_ONCE = 4  # dot products that share one pass over the rows
RAW_SLOTS = 3  # of a lane
SCRATCH_SLOTS = 4 * MAX_COLUMNS  # of a lane: each step of tuning may copy every term
# Relative squared errors below this are float32 rounding, and count as equal.
ROUNDING_FLOOR = 1e-10
NOBODY, PREDATOR = -1, -2  # in a cell of the lattice
CHILD, FOUNDER, TUNED, PLANTED = range(4)  # the kinds of birth

Memory = NDArray[np.float32]


class Term(Record):
    """A tree, and what is known of it once it is admitted."""

    length: int  # how many of `nodes` are in use
    size: int  # nodes in print, with its weight and its sign
    depth: int  # levels; a lone leaf has 1
    functions: int  # function nodes, with custom functions written out
    unit: float  # its stored column times this has length 1
    scale: float  # its centred values times this have length 1
    kurtosis: float  # 1/k if k rows carry it equally
    slopes: Annotated[Matrix[float], MAX_DIRECTIONS, 2]  # low and high, along each direction
    nodes: Annotated[Array[int], MAX_NODES]  # in prefix order


class Individual(Record):
    """A model: a weighted sum of terms."""

    count: int  # of its terms
    size: int  # nodes in print
    complexity: float  # the second objective
    error: float  # squared error, as a share of the target's variance
    front: int  # its nondominated front among the prey; 0 is the best
    cell: int  # on the lattice, or NOBODY
    error_cost: float  # how bad it looks to a predator that minds only error
    complexity_cost: float  # and to one that minds only complexity
    terms: Annotated[Array[int], MAX_COLUMNS]  # their slots
    weights: Annotated[Array[float], MAX_COLUMNS]  # on columns of length 1
    inverse: Annotated[Matrix[float], MAX_COLUMNS, MAX_COLUMNS]  # of the terms' Gram matrix


class Input(Record):
    """What a variable node stands for."""

    low: float  # the start of its padded range
    high: float  # and the end
    size: int  # nodes in print, with any shift and scale
    sign: int  # that its weight must have as a term of its own; 0 for either
    kurtosis: float  # the most that a term may have on the strength of using it
    slopes: Annotated[Array[float], MAX_DIRECTIONS]  # along each direction
    samples: Annotated[Array[float], SAMPLES]  # its values on the sample rows
    bins: int  # how many it has
    bin_means: Annotated[Array[float], BINS]  # rising; the last of its own is repeated


class Rules(Record):
    """An island's settings. Only `max_size`, `seeks_law` and `rates` change during a search."""

    rows: int  # in a column, padded
    target: int  # slot of the centred target
    root_weights: int  # slot of the square roots of the rows' weights
    first_pool_slot: int  # the slots before it are the inputs', the target's and the lanes'
    founders: int  # of a first population, and the children of each generation in phase one
    immigrants: int  # that arrive at a time
    target_prey: int  # that the predators hunt down to
    # These eight are the preset's settings, and `Preset` says more of each.
    small_founders: bool  # a founder has a few small terms
    short_regrowth: bool  # standard mutation grows a shallow subtree
    adds_terms: bool  # a child gains a term, and is pruned and judged against par
    guards_terms: bool  # no poles, no spikes, and no terms that rest on a few rows
    minimises_size: bool  # the second objective is size, not the paper's complexity
    hunts_on_log_error: bool  # predators compare the logarithms of errors
    archive_breeds: bool  # its members return as parents
    adapts_rates: bool  # new rates of mutation are drawn when the prey grow alike
    seeks_law: bool  # the bound on size is a tight one
    picks_terms: bool  # each term is one input, from a catalogue
    directions: int  # how many inputs the model must rise or fall with
    max_size: int  # of an individual
    max_terms: int  # of an individual
    max_depth: int  # of a term
    max_kurtosis: float  # of a term, unless one of its inputs allows more
    max_span: float  # of a term over the inputs' range, in its standard deviations
    largest_jump: float  # of a term when the inputs are nudged, as a share of its range
    depth_weight: float  # the share of depth in the paper's complexity
    node_price: float  # the share of the error that a node must remove to be worth having
    rates: Annotated[Array[float], 3]  # of standard, small and mono-parental mutation
    # These four are by a function's code.
    arity: Annotated[Array[int], MAX_FUNCTIONS]  # how many arguments it takes
    size: Annotated[Array[int], MAX_FUNCTIONS]  # its nodes in print
    operand: Annotated[Array[int], MAX_FUNCTIONS]  # the `Operand` that suits it
    odds: Annotated[Array[float], MAX_FUNCTIONS]  # of being drawn; 0 if it is not allowed
    constant_share: float  # of random leaves
    body_lengths: Annotated[Array[int], MAX_CUSTOM_FUNCTIONS]  # nodes in each custom function
    bodies: Annotated[Matrix[int], MAX_CUSTOM_FUNCTIONS, MAX_BODY_NODES]  # and those nodes
    draws: Annotated[Array[int], DRAWS]  # functions' codes, each as often as its odds say


class Hint(Record):
    """The residuals go with lever * (level + factor * shape), where a shape is of one input."""

    gain: float  # the squared error that this would remove; 0 if there is no hint
    level: float
    factor: float
    input: int
    function: int  # the shape's node, or 0 if the shape is the input itself
    knot: float  # the input's value at which the shape bends
    rate: float  # what a function of a unitless argument multiplies the input by


class Lane(Record):
    """One thread's random stream and scratch space."""

    stream: np.uint64  # of the birth in hand
    evaluations: int  # spent on that birth
    raw: int  # first of RAW_SLOTS, for columns that are not centred
    slots: int  # first of SCRATCH_SLOTS for terms that may never be kept
    used: int  # how many of those the birth has taken
    registers: int  # offset in `World.memory` of the blocks for intermediate values
    child: Individual  # the one being made
    trial: Individual  # the child with tuned constants, until that proves better
    piece: Term  # a subtree on its way into a term
    spare: Term  # a second one, for a swap or a new variable
    operand: Term  # what a move combines a subtree with
    program: Term  # a term with its custom functions written out
    body: Term  # one call of a custom function, being written out
    stack: Annotated[Array[int], MAX_NODES]  # of a walk over a tree: levels, or offsets of values
    levels: Annotated[Array[int], MAX_NODES]  # of each node, from `find_levels`
    lows: Annotated[Array[float], MAX_NODES]  # a stack of ranges: their starts
    highs: Annotated[Array[float], MAX_NODES]  # and their ends
    slopes: Annotated[Matrix[float], MAX_NODES, 2]  # beside it, a stack of the ranges of slopes
    # A new column's correlation with each term, and then with the target.
    dots: Annotated[Array[float], MAX_COLUMNS + DOTS_AT_ONCE]
    reach: Annotated[Array[float], MAX_COLUMNS]  # the vector of a rank-one update of `inverse`
    hint: Hint  # the best of a guided move so far
    screened: Annotated[Array[int], SCREENED]  # the inputs that the move looks at
    pulls: Annotated[Matrix[float], SCREENED, BINS]  # their bins' sums of lever * residual
    masses: Annotated[Matrix[float], SCREENED, BINS]  # and of lever**2
    # These three are by constant, while constants are tuned.
    owners: Annotated[Array[int], MAX_COLUMNS]  # the slot of its term
    places: Annotated[Array[int], MAX_COLUMNS]  # its node in that term
    steps: Annotated[Array[float], MAX_COLUMNS]  # what to add to it


class Birth(Record):
    """An order for one child, and how it turned out."""

    stream: np.uint64  # its own random numbers
    kind: int  # CHILD, FOUNDER, TUNED or PLANTED
    parent: int  # the member that the child starts as a copy of
    mate: int  # the member that gives it parts
    child: int  # the unused member that it is written to
    first_free: int  # where its share of `Population.free` starts
    given: int  # how many of those slots hold the terms of a PLANTED birth
    key: np.uint64  # of its parent and its draft
    evaluations: int  # what it cost
    viable: bool  # whether a child came of it


class Tally(Record):
    """A population's counters."""

    stream: np.uint64  # for all that is drawn outside a birth
    # These four say how much is in use of the `Population` array of the same name.
    prey: int
    archive: int
    retired: int
    births: int
    generation: int  # of this population
    evaluations: int  # candidates whose weights were solved, so far
    attempts: int  # births so far, viable or not
    diversity: float  # of the prey's errors in the last generation; NaN if they were all equal
    entropy: float  # of the same


class World(NamedTuple):
    """The problem, and the pool of terms. Slot `s` is `terms[s]` and column `s` of `memory`.

    The first slots hold the inputs, and the next hold them nudged.
    """

    rules: Rules
    memory: Memory  # the columns end to end, and then the lanes' registers
    terms: Array[Term]
    inputs: Array[Input]
    bins: Annotated[NDArray[np.uint8], 2]  # by input and row
    par: Array[float]  # by size, the error that a model must beat to join the archive
    rivals: Matrix[bool]  # in a catalogue, the pairs of inputs that no model may have both of


class Population(NamedTuple):
    """Individuals live in `members`, and everything else names them by their index there."""

    tally: Tally
    members: Array[Individual]
    prey: Array[int]  # by error
    archive: Array[int]  # the nondominated of all time, by complexity
    retired: Array[int]  # an earlier archive, set aside
    births: Array[Birth]  # of this generation
    next_birth: Array[int]  # one counter, which the lanes share
    free: Array[int]  # unused slots of the pool
    marks: Array[bool]  # whether each slot, and then each member, is in use
    tried: Array[np.uint64]  # the keys of recent births
    edges: Array[float]  # scratch for ranking


class Lattice(NamedTuple):
    side: int  # in cells
    cells: Array[int]  # a prey, PREDATOR or NOBODY
    predators: Array[int]  # their cells
