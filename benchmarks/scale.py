"""Speed and memory at the edges: throughput, threads, a long table, a wide one, a long budget."""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import polars as pl

from biogp.engine.fitting.solve import warm_up
from biogp.engine.model.result import Result
from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import fit
from biogp.engine.tables.table import Table

ALL_TRAINING = {"fractions": (1, 0, 0)}


def table(rows: int, columns: int) -> Table:
    """Five of the columns matter, in a way that no short formula captures exactly."""
    random = np.random.default_rng(10)
    x = {f"x{index}": random.uniform(0, 1, rows) for index in range(columns)}
    y = (
        10 * np.sin(np.pi * x["x0"] * x["x1"])
        + 20 * (x["x2"] - 0.5) ** 2
        + 10 * x["x3"]
        + 5 * x["x4"]
    )
    return Table(pl.DataFrame(x | {"y": y + random.normal(0, 1, rows)}))


def timed(data: Table, observer=None, **params) -> tuple[Result, float]:
    start = time.perf_counter()
    return fit(data, "y", FitParams(**params), observer), time.perf_counter() - start


def summary(result: Result, seconds: float) -> str:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    model = result.selected
    return (
        f"{seconds:.1f} s, {peak:.0f} MB, test RMSE {model.errors.test.rmse:.3f} (the noise is 1), "
        f"size {model.size}, inputs {' '.join(each.name for each in model.variables)}"
    )


def throughput() -> str:
    result, seconds = timed(table(2000, 8), split=ALL_TRAINING, max_evaluations=500_000)
    return f"{result.progress.evaluations / seconds:,.0f} evaluations a second on 2,000 x 8"


def threads() -> str:
    lines = []
    for rows, budget in ((5000, None), (5000, 500_000), (20_000, 200_000)):
        data = table(rows, 8)
        one, alone = timed(data, threads=1, max_evaluations=budget)
        two, together = timed(data, threads=2, max_evaluations=budget)
        lines.append(
            f"{rows:,} rows, {budget or 'default'} evaluations: {alone:.1f} s on one, "
            f"{alone / together:.2f} times as fast on two, same: {one.models == two.models}"
        )
    return "; ".join(lines)


def long() -> str:
    return summary(*timed(table(1_000_000, 20)))


def wide() -> str:
    return summary(*timed(table(2000, 500)))


def budget() -> str:
    first, seconds = timed(table(2000, 8))
    usual = summary(first, seconds)
    longer = timed(table(2000, 8), max_evaluations=10 * first.params.max_evaluations)
    return f"{usual}; ten times: {summary(*longer)}"


def stop() -> str:
    lines = []
    for rows in (2000, 1_000_000):
        data = table(rows, 20)
        canceled = timed(data, lambda progress: progress.seconds < 2, max_seconds=60)[
            0
        ].progress.seconds
        limited = timed(data, max_seconds=4)[0].progress.seconds
        lines.append(
            f"{rows:,} rows: canceled at 2 s ends at {canceled:.2f}, max_seconds 4 at {limited:.2f}"
        )
    return "; ".join(lines)


CASES = {case.__name__: case for case in (throughput, threads, long, wide, budget, stop)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; by default, all")
    for name in parser.parse_args().cases or CASES:
        with ProcessPoolExecutor(1, get_context("spawn"), warm_up) as process:
            print(f"{name}: {process.submit(CASES[name]).result()}", flush=True)


if __name__ == "__main__":
    main()
