"""Textbook laws under the noise and the ranges of real measurements, with default settings.

A law is found if, on new clean rows, the selected formula misses by at most 0.7 of the noise, and
has at most 1.3 times the law's size, plus 2.
"""

import argparse
import csv
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.tables import data_dir, rmse
from biogp.engine.fitting.solve import warm_up
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import size
from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import fit
from biogp.engine.tables.table import Table

NEW_ROWS, ODD_SHARE = 2000, 0.03


def drawn(span: str, rows: int, random: np.random.Generator) -> np.ndarray:
    kind, _, ends = span.rpartition(":")
    low, high = map(float, ends.split(".."))
    if not kind:
        return random.uniform(low, high, rows)
    values = np.exp(random.uniform(np.log(low), np.log(high), rows))
    return values * random.choice([-1, 1], rows) if kind == "signed" else values


def clean(law: dict, rows: int, random: np.random.Generator) -> tuple[dict, np.ndarray]:
    spans = dict(item.split("=") for item in law["ranges"].split())
    inputs = {name: drawn(span, rows, random) for name, span in spans.items()}
    return inputs, evaluate(parse(law["formula"]), inputs, rows)


def measured(law: dict, random: np.random.Generator) -> tuple[dict, np.ndarray, float]:
    """Inputs, the noisy target, and the noise."""
    rows, level = int(law["rows"]), float(law["level"])
    inputs, values = clean(law, rows, random)
    if law["noise"] == "relative":
        return inputs, values * np.exp(level * random.normal(size=rows)), level
    noise = level * values.std()
    values = values + noise * random.normal(size=rows)
    if law["noise"] == "outliers":
        values[random.choice(rows, round(ODD_SHARE * rows), replace=False)] *= 10
    return inputs, values, noise


def miss(law: dict, formula, noise: float, random: np.random.Generator) -> float:
    """As a share of the noise."""
    inputs, values = clean(law, NEW_ROWS, random)
    scale = values if law["noise"] == "relative" else 1
    return rmse(values / scale, evaluate(formula, inputs, NEW_ROWS) / scale) / noise


def attempt(law: dict, seed: int, show_all: bool) -> tuple[bool, float]:
    """Whether it was found, and the seconds that the fit took."""
    random = np.random.default_rng(seed)
    inputs, values, noise = measured(law, random)
    start = time.process_time()
    result = fit(Table(pl.DataFrame(inputs | {"y": values})), "y", FitParams(seed=seed, threads=1))
    seconds, model = time.process_time() - start, result.selected
    error, true_size = (
        miss(law, parse(model.expression), noise, random),
        size(parse(law["formula"])),
    )
    found = bool(error <= 0.7) and model.size <= 1.3 * true_size + 2
    if show_all or not found:
        print(
            f"{'found ' if found else 'MISSED'} {law['name']:20} {seed} {error:5.2f} "
            f"{seconds:4.1f} s "
            f"{model.size:3}/{true_size:<2} {result.loss:8} {model.display:.100}",
            flush=True,
        )
    return found, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[10, 11, 12])
    parser.add_argument("--file", type=Path, help="by default, equations/laws.csv of the data")
    parser.add_argument("--show", action="store_true", help="print the laws that are found too")
    parser.add_argument("names", nargs="*", help="by default, every law")
    given = parser.parse_args()
    with (given.file or data_dir() / "equations/laws.csv").open() as file:
        laws = [
            row for row in csv.DictReader(file) if row["name"] in (given.names or [row["name"]])
        ]
    warm_up()
    runs = np.array([[attempt(law, seed, given.show) for law in laws] for seed in given.seeds])
    counts, seconds = runs[..., 0].sum(axis=1), runs[..., 1]
    print(f"found, of {len(laws)}: {counts.astype(int).tolist()}, median {np.median(counts):g}")
    print(f"seconds: median {np.median(seconds):.2f}, most {seconds.max():.1f}")


if __name__ == "__main__":
    main()
