"""biogp beside Operon and other peers, on the same splits, one thread each."""

import argparse
import json
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import polars as pl
from gplearn.genetic import SymbolicRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_limits

from benchmarks import operon, report
from benchmarks.tables import OTHER_PROBLEMS, PROBLEMS, Problem, fit_problem, load, rmse
from biogp.engine.fitting.solve import warm_up


def ours(problem: Problem, seed: int, **params) -> list[dict]:
    start = time.process_time()
    model = fit_problem(problem, seed=seed, threads=1, **params).selected
    errors = {"validation": model.errors.validation.rmse, "test": model.errors.test.rmse}
    return [{"seconds": time.process_time() - start, "size": model.size, **errors}]


def regressor(make: Callable, problem: Problem, seed: int) -> list[dict]:
    """A scikit-learn regressor, on standardised inputs and target."""
    x, y = problem.rows("train")
    start = time.process_time()
    model = make(random_state=seed).fit((x - x.mean(0)) / x.std(0), (y - y.mean()) / y.std())
    seconds = time.process_time() - start
    errors = {
        part: rmse(actual, model.predict((inputs - x.mean(0)) / x.std(0)) * y.std() + y.mean())
        for part in ("validation", "test")
        for inputs, actual in [problem.rows(part)]
    }
    program = getattr(model, "_program", None)
    return [{"seconds": seconds, "size": program and program.length_, **errors}]


GPLEARN = partial(
    SymbolicRegressor, metric="rmse", function_set=("add", "sub", "mul", "div", "sqrt", "log")
)
PEERS = {
    **{
        f"operon {index}": partial(operon.run, setup=each)
        for index, each in enumerate(operon.SETUPS)
    },
    "gplearn": partial(regressor, GPLEARN),
    "least squares": partial(regressor, lambda random_state: LinearRegression()),
    "boosting": partial(regressor, partial(HistGradientBoostingRegressor, early_stopping=False)),
}
OURS = {
    **{f"biogp {limit} s": partial(ours, max_seconds=limit) for limit in (0.2, 0.55, 2)},
    "biogp default": ours,
    "biogp size 40": partial(ours, max_size=40),
}


def run(method: str, name: str, seed: int, cache: Path | None) -> list[dict]:
    path = cache / f"{method}-{name}-{seed}.json" if cache and method in PEERS else None
    if path and path.exists():
        return json.loads(path.read_text())
    with threadpool_limits(1):
        rows = (PEERS | OURS)[method](load(name, seed), seed)
    rows = [{"method": method, "table": name, "seed": seed, **row} for row in rows]
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(rows))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[70, 71, 72])
    parser.add_argument(
        "--cache", type=Path, help="a folder that keeps the peers' runs, for tuning"
    )
    parser.add_argument("--others", action="store_true", help="the tables kept aside from tuning")
    parser.add_argument("--out", type=Path, default=Path("build/peers"))
    parser.add_argument("--processes", type=int, default=1)
    given = parser.parse_args()
    names = OTHER_PROBLEMS if given.others else PROBLEMS
    work = [
        (method, name, seed) for seed in given.seeds for name in names for method in OURS | PEERS
    ]
    with ProcessPoolExecutor(given.processes, get_context("spawn"), warm_up) as processes:
        done = processes.map(partial(run, cache=given.cache), *zip(*work, strict=True))
        runs = pl.DataFrame([row for rows in done for row in rows], infer_schema_length=None)
    given.out.mkdir(parents=True, exist_ok=True)
    runs.write_csv(given.out / "runs.csv")
    report.show(runs, given.out / "error-against-time.svg")


if __name__ == "__main__":
    main()
