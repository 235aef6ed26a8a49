"""A default fit beside that of an earlier release, table by table in turn, on one thread."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.tables import OTHER_PROBLEMS, PROBLEMS, load

# Each checkout runs this, with its own `benchmarks`. The first fit loads the kernels.
FITTER = """
import json, sys, time
import numpy as np
from benchmarks.tables import Problem, fit_problem

for line in sys.stdin:
    path, seed = json.loads(line)
    problem = Problem(**np.load(path))
    fit_problem(problem, max_evaluations=100)
    start = time.process_time()
    model = fit_problem(problem, seed=seed, threads=1).selected
    seconds = time.process_time() - start
    print(json.dumps({"seconds": seconds, "test": model.errors.test.rmse, "size": model.size}))
"""
MEASURES = ("seconds", "test", "size")


def fitter(checkout: Path) -> subprocess.Popen:
    command = [checkout / ".venv/bin/python", "-u", "-c", FITTER]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=checkout, stdin=pipe, stdout=pipe, text=True)


def measured(process: subprocess.Popen, path: Path, seed: int) -> dict:
    print(json.dumps([str(path), seed]), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of that release, after its `make run`")
    parser.add_argument("--seeds", type=int, nargs="+", default=[70, 71, 72])
    parser.add_argument("--others", action="store_true", help="the tables kept aside from tuning")
    given = parser.parse_args()
    runs = []
    with (
        tempfile.TemporaryDirectory() as folder,
        fitter(given.checkout.resolve()) as earlier,
        fitter(Path(__file__).parents[1]) as current,
    ):
        path = Path(folder, "problem.npz")
        for name in OTHER_PROBLEMS if given.others else PROBLEMS:
            for seed in given.seeds:
                np.savez(path, **vars(load(name, seed)))
                then, now = measured(earlier, path, seed), measured(current, path, seed)
                runs.append({"table": name, **now, **{f"{key} then": then[key] for key in then}})
    medians = pl.DataFrame(runs).group_by("table", maintain_order=True).median()
    with pl.Config(tbl_rows=-1, float_precision=4):
        print(medians)
    for key in MEASURES:
        ratio = np.exp((medians[key] / medians[f"{key} then"]).log().mean())
        print(f"{key}: {ratio:.3f} of the earlier release's, in the geometric mean")


if __name__ == "__main__":
    main()
