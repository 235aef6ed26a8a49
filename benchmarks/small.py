"""Too few rows, and nothing to find: 50 training rows against ridge regression, and pure noise."""

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.tables import PROBLEMS, Problem, fit_problem, load, rmse, split

SEEDS = (10, 11, 12)


def against_ridge(name: str, seed: int) -> float:
    """Both train on 50 rows. We select on 17 more, and ridge tunes by leave-one-out."""
    whole = load(name, seed)
    place = np.random.default_rng(seed).permutation(len(whole.y))
    problem = Problem(
        whole.x, whole.y, np.select([place < 50, place < 67], ["train", "validation"], "test")
    )
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 25))).fit(
        *problem.rows("train")
    )
    x, y = problem.rows("test")
    return fit_problem(problem, seed=seed).selected.errors.test.rmse / rmse(y, ridge.predict(x))


def selects_the_constant(rows: int, seed: int) -> bool:
    random = np.random.default_rng(seed)
    problem = split(random.normal(size=(rows, 6)), random.normal(size=rows), seed)
    return fit_problem(problem, seed=seed).selected.size == 1


def main() -> None:
    ratios = np.array([[against_ridge(name, seed) for seed in SEEDS] for name in PROBLEMS])
    for name, row in zip(PROBLEMS, ratios, strict=True):
        print(f"{name:12}", *(f"{ratio:.2f}" for ratio in row))
    mean = np.exp(np.log(np.median(ratios, axis=1)).mean())
    print(f"test RMSE over ridge's: geometric mean {mean:.2f}, worst run {ratios.max():.2f}")
    constants = [selects_the_constant(rows, seed) for rows in (60, 300, 2000) for seed in SEEDS]
    print(f"pure noise: the constant is selected in {sum(constants)} of {len(constants)} runs")


if __name__ == "__main__":
    main()
