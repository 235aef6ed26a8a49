"""Long formulas beside tuned LightGBM, on the same splits, one thread each."""

import argparse
import time

import lightgbm
import numpy as np
import polars as pl

from benchmarks.tables import OTHER_PROBLEMS, PROBLEMS, Problem, fit_problem, load, rmse
from biogp.engine.fitting.solve import warm_up

TREES = ((7, 5), (15, 5), (31, 10), (63, 20))  # leaves, and the fewest rows in one
COMMON = {"learning_rate": 0.05, "bagging_fraction": 0.8, "bagging_freq": 1, "num_threads": 1}
MOST_ROUNDS, PATIENCE = 3000, 100


def tuned_lightgbm(problem: Problem, seed: int) -> float:
    """The test RMSE of the setting that validates best, each stopped early on those rows."""
    errors = []
    for leaves, rows in TREES:
        booster = lightgbm.train(
            COMMON | {"num_leaves": leaves, "min_data_in_leaf": rows, "seed": seed, "verbose": -1},
            lightgbm.Dataset(*problem.rows("train")),
            MOST_ROUNDS,
            valid_sets=[lightgbm.Dataset(*problem.rows("validation"))],
            callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
        )
        parts = (problem.rows("validation"), problem.rows("test"))
        errors.append([rmse(y, booster.predict(x)) for x, y in parts])
    return min(errors)[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[70, 71, 72])
    parser.add_argument("--others", action="store_true", help="the tables kept aside from tuning")
    parser.add_argument("--max-size", type=int, default=300)
    parser.add_argument("--max-seconds", type=float, default=15)
    given = parser.parse_args()
    limits = {"max_size": given.max_size, "max_seconds": given.max_seconds, "threads": 1}
    warm_up()
    runs = []
    for name in OTHER_PROBLEMS if given.others else PROBLEMS:
        for seed in given.seeds:
            problem, start = load(name, seed), time.perf_counter()
            model = fit_problem(problem, seed=seed, **limits).selected
            own = {"biogp": model.errors.test.rmse, "size": model.size}
            own["seconds"] = time.perf_counter() - start
            runs.append({"table": name, "lightgbm": tuned_lightgbm(problem, seed), **own})
    medians = pl.DataFrame(runs).group_by("table", maintain_order=True).median()
    medians = medians.with_columns(ratio=pl.col("biogp") / pl.col("lightgbm"))
    with pl.Config(tbl_rows=-1, float_precision=4):
        print(medians)
    print(f"{np.exp(medians['ratio'].log().mean()):.3f} of LightGBM's error, in the geometric mean")


if __name__ == "__main__":
    main()
