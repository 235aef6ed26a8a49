"""The fit: from a task to a front of scored models."""

from contextlib import nullcontext
from functools import cache

import numpy as np
import polars as pl
from filelock import FileLock
from threadpoolctl import ThreadpoolController

from biogp.engine.data.rows import Rows
from biogp.engine.data.table import Table
from biogp.engine.formula import terms
from biogp.engine.formula.simplify import simplify
from biogp.engine.formula.text import write
from biogp.engine.formula.tree import Formula, names, size
from biogp.engine.front import Scored, complexity, finish
from biogp.engine.model import Baseline, Model, Observer, Result
from biogp.engine.monitor import Monitor
from biogp.engine.params import FitParams, Search
from biogp.engine.problems import counted
from biogp.engine.search.cache import COMPILED
from biogp.engine.search.run import search
from biogp.engine.statistics.errors import PartErrors, score
from biogp.engine.statistics.regression import Regression
from biogp.engine.task import Task, prepare

SMALLEST_WITH_A_TERM = 5  # a + b*x
_libraries = cache(ThreadpoolController)


def fit(task: Task, observer: Observer | None = None, threads: int = 1) -> Result:
    """Search with `threads` unless the params name a number. A stopped fit keeps its front."""
    warm_up()
    return _fit(task, observer, threads)


def _fit(task: Task, observer: Observer | None, threads: int) -> Result:
    params = task.params.filled(threads=threads)
    monitor = Monitor(params, observer, len(task.parts))
    parts = train, validation, _ = task.rows()
    # BLAS gives other last digits on other numbers of threads.
    with _libraries().limit(limits=1, user_api="blas"):
        baselines = [_linear_baseline(parts)]
        has_room = (params.max_size or SMALLEST_WITH_A_TERM) >= SMALLEST_WITH_A_TERM
        is_worthwhile = train.spread > 0 and train.inputs and has_room
        candidates = search(train, validation, params, monitor) if is_worthwhile else {}
        front, selected = finish(candidates, train, validation, params)
        errors = _errors(front, parts)
    models = [
        Model(
            expression=write(formula),
            variables=task.recipe.named(names(formula)),
            size=size(formula),
            complexity=complexity(formula, params),
            selected=index == selected,
            errors=errors[index],
        )
        for index, (formula, _) in enumerate(front)
    ]
    notes = task.notes + _undefined_rows(errors[selected], parts)
    progress = monitor.finish([(size(each.formula), each.train.rmse) for each in front])
    return Result(models, baselines, task.recipe, monitor.history(), progress, notes)


def _linear_baseline(parts: list[Rows]) -> Baseline:
    inputs: list[Formula] = list(parts[0].inputs)
    line = simplify(terms.join(*Regression(inputs, parts[0]).solve(inputs)))
    train, validation, test = (score([line], rows, rows is parts[0])[0] for rows in parts)
    errors = PartErrors(train=train, validation=validation, test=test)
    return Baseline(name="linear", expression=write(line), errors=errors)


def _errors(front: list[Scored], parts: list[Rows]) -> list[PartErrors]:
    formulas = [each.formula for each in front]
    held_out = [score(formulas, rows, training=False) for rows in parts[1:]]
    return [
        PartErrors(train=each.train, validation=validation, test=test)
        for each, validation, test in zip(front, *held_out, strict=True)
    ]


def _undefined_rows(errors: PartErrors, parts: list[Rows]) -> list[str]:
    return [
        f"The selected formula is undefined on {counted(missing, f'{name} row')}, "
        "which its errors leave out."
        for (name, measured), rows in zip(errors, parts, strict=True)
        if (missing := len(rows) - (measured.rows if measured else 0))
    ]


@cache
def warm_up() -> None:
    """Compile the kernels, or load them from the cache, by running a tiny fit."""
    x = np.linspace(1, 2, 50)
    table = Table(pl.DataFrame({"x": x, "y": np.cos(99 * x) + x}))
    task = prepare(table, "y", FitParams(search=Search(prey=8, generations=12)))
    # While one process compiles, the others wait for its result.
    with nullcontext() if COMPILED.exists() else FileLock(COMPILED.with_name("lock")):
        _fit(task, None, 1)
        if not COMPILED.exists():
            COMPILED.touch()
