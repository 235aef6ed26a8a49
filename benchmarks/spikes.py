"""The selected formulas of the nine tables: their error, and the sharpest spike in their response.

Each input is swept alone, from 40 rows. A spike is how far the prediction stands out from both of
its neighbours, 0.2% of the input's range away, in standard deviations of the target. It is looked
for at the data's own values and on a fine grid.
"""

import argparse
import time

import numpy as np

from benchmarks.tables import PROBLEMS, fit_problem, load
from biogp.engine.fitting.solve import warm_up
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import Formula, names

ROWS, GRID, REACH = 40, 1000, 0.002


def sharpest(formula: Formula, x: np.ndarray) -> float:
    """Infinite where the formula has no value."""
    rows, found = x[:: len(x) // ROWS], 0.0
    for column in (int(name.removeprefix("column_")) for name in names(formula)):
        low, high = x[:, column].min(), x[:, column].max()
        places = np.union1d(x[:, column], np.linspace(low, high, GRID))
        inputs = {
            f"column_{index}": np.repeat(each, len(places)) for index, each in enumerate(rows.T)
        }
        responses = []
        for shift in REACH * (high - low) * np.array([-1, 0, 1]):
            inputs[f"column_{column}"] = np.tile(np.clip(places + shift, low, high), len(rows))
            responses.append(evaluate(formula, inputs, len(rows) * len(places)))
        before, own, after = responses
        heights = np.maximum(own - np.maximum(before, after), np.minimum(before, after) - own)
        found = max(found, np.nan_to_num(heights, nan=np.inf).max())
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[70, 71, 72])
    parser.add_argument("names", nargs="*", help="by default, every table")
    given = parser.parse_args()
    warm_up()
    for name in given.names or PROBLEMS:
        for seed in given.seeds:
            problem, start = load(name, seed), time.process_time()
            result = fit_problem(problem, seed=seed)
            seconds, model = time.process_time() - start, result.selected
            spike = sharpest(parse(model.expression), problem.x) / problem.y.std()
            print(
                f"{name:12} {seed} RMSE {model.errors.test.rmse:.4g} size {model.size:3} "
                f"{result.loss:8} {seconds:4.1f} s spike {spike:.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
