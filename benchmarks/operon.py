"""Operon, set up to do its best, with its front recorded as it runs."""

import time
import warnings
from unittest import mock

import numpy as np
import pyoperon
from pyoperon.sklearn import SymbolicRegressor

from benchmarks.tables import Problem, rmse

CHECKPOINTS = (0.6, 1, 2, 3, 6, 10, 15, 20, 30, 45, 60)
SETUPS = (
    {
        "allowed_symbols": "add,sub,mul,div,square,sqrt,log,exp,constant,variable",
        "population_size": 1000,
        "optimizer_iterations": 1,
    },
    {
        "allowed_symbols": "add,sub,mul,aq,tanh,square,exp,fmax,fmin,constant,variable",
        "population_size": 250,
        "optimizer_iterations": 3,
    },
)


def run(problem: Problem, seed: int, setup: dict) -> list[dict]:
    """Every member of the front at every checkpoint: its size and errors, in the target's units."""
    x_train, y_train = problem.rows("train")
    x = (problem.x - x_train.mean(0)) / np.where(x_train.std(0) > 0, x_train.std(0), 1)
    y = (problem.y - y_train.mean()) / y_train.std()
    train = problem.part == "train"
    fronts = []

    class Recorded(pyoperon.NSGA2Algorithm):
        def Run(self, rng, _callback, *rest):
            start = time.process_time()

            def record():
                trees = [
                    pyoperon.Tree(member.Genotype.Nodes).UpdateNodes() for member in self.BestFront
                ]
                fronts.append((time.process_time() - start, trees))

            def record_when_due():
                if (
                    time.process_time() - start
                    >= CHECKPOINTS[min(len(fronts), len(CHECKPOINTS) - 1)]
                ):
                    record()

            super().Run(rng, record_when_due, *rest)
            record()

    regressor = SymbolicRegressor(
        objectives=["r2", "length"],
        max_length=50,
        max_time=CHECKPOINTS[-1],
        generations=10**9,
        max_evaluations=10**15,
        n_threads=1,
        random_state=seed,
        **setup,
    )
    with mock.patch.object(pyoperon, "NSGA2Algorithm", Recorded), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        regressor.fit(x[train], y[train])

    def score(tree) -> dict:
        output = regressor.evaluate_model(tree, x).astype(float)
        scale, offset = pyoperon.FitLeastSquares(output[train], y[train])
        with np.errstate(all="ignore"):
            errors = {
                part: y_train.std()
                * rmse(y[problem.part == part], scale * output[problem.part == part] + offset)
                for part in ("validation", "test")
            }
        # Operon's own `complexity`: a variable carries a weight, and the output is rescaled.
        return {"size": tree.AdjustedLength + 4, **errors}

    return [
        {"checkpoint": checkpoint, "seconds": seconds, **score(tree)}
        for index, checkpoint in enumerate(CHECKPOINTS)
        for seconds, trees in [
            fronts[-1] if checkpoint == CHECKPOINTS[-1] else fronts[min(index, len(fronts) - 1)]
        ]
        for tree in trees
    ]
