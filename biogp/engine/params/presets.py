"""Presets: what each algorithm does, and what it gives to the params that the user left out.

Code asks `of(params)` for a setting, and never for a preset's name.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

from biogp.engine.params.fit import FitParams, Search

MIN_ROWS_TO_HOLD_OUT = 40  # with fewer, the error on held-out rows is mostly chance
MAX_SIZE = 100  # nodes; a longer formula is no longer read
# With no rows to hold out, a formula has this many nodes and one for every two rows.
SMALL_SIZE = 10
SEARCH_ROWS = 16_384  # larger tables are searched on a sample, and refitted on every row
# The default budget is WORK / (rows + OVERHEAD_ROWS) evaluations, which takes about as long on any
# table: an evaluation costs a pass over the rows, and other work worth that many rows.
WORK, OVERHEAD_ROWS = 1.4e9, 1500
EVALUATIONS_A_ROW = 10_000  # on a few rows, more would only find more chance fits
LAW_BUDGET = 30_000  # evaluations, below which no forms are searched
FEWEST_EVALUATIONS = 600_000  # to find a law
DEPTH_WEIGHT = 0.5  # depth and function nodes count alike in a formula's complexity
STARTING_RATES = (0.1 / 3,) * 3  # a rate of 0.1, shared among the three mutations


@dataclass(frozen=True, kw_only=True)
class Preset:
    """A set of named settings. Where BioAGP has a choice, the default is the published one."""

    # What the user left out.
    functions: tuple[str, ...] = ()
    """What formulas are built of."""
    search: Search = field(default_factory=Search)
    """The sizes of trees and populations, and the starting rates of mutation."""
    target_prey_share: float | None = None
    """The predators hunt down to this share of the first population."""
    generations: int | None = None
    """The length of a run that was given no budget."""
    suits_data: bool = False
    """Whether the functions, the bound on size and a budget of evaluations follow the table."""

    # How terms and children are made.
    constant_share: float = 0.2
    """How often a random leaf is a constant."""
    weighs_functions: bool = False
    """Whether functions are drawn by their odds in the function table, or all alike."""
    small_founders: bool = False
    """Whether a founder has a few small terms, or a ramped tree at every root."""
    short_regrowth: bool = False
    """Whether standard mutation grows a shallow subtree, or one as deep as there is room for."""
    adds_terms: bool = False
    """Whether a child gains a term by one of many moves, and is pruned and judged against par.

    Otherwise one root is crossed and mutated, and weak terms are pruned. Par needs a `max_size`.
    """
    adapts_rates: bool = True
    """Whether new mutation rates are drawn when diversity and entropy both fall."""

    # Guards.
    guards_terms: bool = False
    """Whether a term is rejected if it has a pole in the inputs' range, or rests on a few rows."""
    drops_strays: bool = False
    """Whether odd rows are looked for, and kept from the search and from the weights."""

    # Who survives.
    objective: Literal["complexity", "size"] = "complexity"
    """What is minimised beside the error: the paper's measure, or the nodes in print."""
    hunts_on_log_error: bool = False
    """Whether predators compare the logarithms of errors, or the RMSEs."""
    immigrant_share: float = 0.4
    """How many immigrants arrive at a time, as a share of the first population."""
    archive_breeds: bool = False
    """Whether members of the archive return as parents, and have their constants tuned."""
    restarts: bool = False
    """Whether a stalled population gives way to a new one, which may try a link or seek a law."""

    seeks_laws: bool = False
    """Whether short forms are searched too, and the one that the data supports is preferred."""

    # From the search's candidates to the selected model.
    adds_plain_models: bool = False
    """Whether the constant and the straight line are candidates too."""
    thins_front: bool = False
    """Whether a long candidate is left out if it is hardly better than the one before."""
    polishes: bool = False
    """Whether the selected formula's numbers are tuned together, and snapped to round ones."""
    selection: Literal["training_error", "score"] = "training_error"
    """The selected model has the lowest training error, or is the smallest with a good score."""


PAPER = Preset(
    functions=("add", "sub", "mul", "div", "pow", "sqrt", "log"),
    search=Search(depth=11, roots=7, prey=500, predators=100, first_phase=10, rates=STARTING_RATES),
    target_prey_share=0.6,
    generations=20,
)
DEFAULT = Preset(
    functions=(
        *("add", "sub", "mul", "div", "square", "sqrt"),
        *("log", "exp", "sin", "cos", "tanh", "abs", "max", "min"),
    ),
    search=Search(depth=16, roots=28, prey=40, predators=8, first_phase=3, rates=STARTING_RATES),
    target_prey_share=1.0,
    suits_data=True,
    weighs_functions=True,
    small_founders=True,
    short_regrowth=True,
    adds_terms=True,
    guards_terms=True,
    drops_strays=True,
    objective="size",
    hunts_on_log_error=True,
    immigrant_share=0.125,
    archive_breeds=True,
    restarts=True,
    seeks_laws=True,
    adds_plain_models=True,
    thins_front=True,
    polishes=True,
    selection="score",
)
GP = Preset(
    functions=("add", "sub", "mul", "pdiv", "exp", "sin"),
    search=Search(depth=7, prey=50),
    generations=51,
    constant_share=0.0,
)
NEURAL = Preset(generations=2000)
NEAT = Preset(search=Search(prey=500), generations=50)
NO_SEARCH = Preset()

_BY_NAME = {"default": DEFAULT, "paper": PAPER}
_BY_ALGORITHM = {"gp": GP, "neural": NEURAL, "neat": NEAT}


def of(params: FitParams) -> Preset:
    """The settings of a fit. Only BioAGP and BioGP have a choice of presets."""
    if params.algorithm == "bioagp":
        return _BY_NAME[params.preset]
    if params.algorithm == "biogp":
        return replace(_BY_NAME[params.preset], adapts_rates=False)
    return _BY_ALGORITHM.get(params.algorithm, NO_SEARCH)


def resolve(
    params: FitParams, training_rows: int, functions: str | None = None, max_size: int = MAX_SIZE
) -> FitParams:
    """`functions` and `max_size` are what suits the data. A published method keeps its own."""
    preset = of(params)
    has_budget = params.max_seconds or params.max_evaluations or params.search.generations

    if preset.suits_data:
        if functions:
            params = params.filled(functions=functions.split())
        holds_none_out = params.split.fractions[0] == 1
        if holds_none_out and training_rows < MIN_ROWS_TO_HOLD_OUT:
            max_size = SMALL_SIZE + training_rows // 2
        params = params.filled(max_size=max_size)
        if not has_budget:
            params = params.filled(max_evaluations=_evaluations(training_rows))
    if preset.functions:
        params = params.filled(functions=list(preset.functions))

    own = preset.search.model_dump(exclude_none=True, by_alias=False)
    search = params.search.filled(**own).filled(depth_weight=DEPTH_WEIGHT)
    if preset.target_prey_share and search.prey:
        search = search.filled(target_prey=round(search.prey * preset.target_prey_share))
    if preset.generations and not has_budget:
        search = search.filled(generations=preset.generations)
    return params.model_copy(update={"search": search})


def has_default_budget(params: FitParams, training_rows: int) -> bool:
    """Then it may end sooner. A search that was given another is to use it."""
    return params.max_evaluations == _evaluations(training_rows)


def _evaluations(training_rows: int) -> int:
    """The default budget, to the nearest ten thousand."""
    affordable = WORK / (min(training_rows, SEARCH_ROWS) + OVERHEAD_ROWS)
    useful = max(EVALUATIONS_A_ROW * training_rows, FEWEST_EVALUATIONS)
    return int(round(min(affordable, useful), -4))
