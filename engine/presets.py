"""The settings that a preset gives to whatever the user left out."""

from biogp.engine.data.split import MIN_ROWS_TO_HOLD_OUT
from biogp.engine.params import FitParams

FUNCTIONS = {
    "default": "add sub mul div square sqrt log exp tanh abs max min",
    "paper": "add sub mul div pow sqrt log",
}
SEARCH: dict[str, dict[str, object]] = {
    "default": {"depth": 16, "roots": 28, "prey": 80, "predators": 15, "first_phase": 3},
    "paper": {
        "depth": 11,
        "roots": 7,
        "prey": 500,
        "predators": 100,
        "first_phase": 10,
        "generations": 20,
    },
}
TARGET_PREY_SHARE = {"default": 1.0, "paper": 0.6}
MAX_SIZE = 100
SMALL_SIZE = (
    10  # with no rows to hold out, a formula has this many nodes and one for every two rows
)
SEARCH_ROWS = 16_384  # larger tables are searched on a sample, and refitted on every row
# The default budget is WORK / (rows + OVERHEAD_ROWS) evaluations, which takes about as long on any
# table: an evaluation costs a pass over the rows, and other work worth that many rows.
WORK, OVERHEAD_ROWS = 3.6e9, 1500
EVALUATIONS_A_ROW = 10_000  # on a few rows, more would only find more chance fits


def resolve(params: FitParams, training_rows: int) -> FitParams:
    search = params.search.filled(**SEARCH[params.preset], depth_weight=0.5, rates=(0.1 / 3,) * 3)
    assert search.prey is not None
    search = search.filled(target_prey=round(search.prey * TARGET_PREY_SHARE[params.preset]))
    params = params.filled(functions=FUNCTIONS[params.preset].split())
    if params.preset == "default":
        is_small = training_rows < MIN_ROWS_TO_HOLD_OUT and params.split.fractions[0] == 1
        params = params.filled(max_size=SMALL_SIZE + training_rows // 2 if is_small else MAX_SIZE)
        if params.max_seconds is None and search.generations is None:
            evaluations = WORK / (min(training_rows, SEARCH_ROWS) + OVERHEAD_ROWS)
            evaluations = min(evaluations, EVALUATIONS_A_ROW * training_rows)
            params = params.filled(max_evaluations=int(round(evaluations, -4)))
    return params.model_copy(update={"search": search})
