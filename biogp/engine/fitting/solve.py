"""From a task to a front of scored models."""

from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController

from biogp.engine.common.problems import counted
from biogp.engine.common.stopping import only_while
from biogp.engine.fitting import compare, guesses, own_formula
from biogp.engine.fitting.describe import described
from biogp.engine.fitting.prepare import Task
from biogp.engine.inputs.rows import Rows
from biogp.engine.model.result import Result
from biogp.engine.params.fit import TRADE
from biogp.engine.search.monitor import Monitor
from biogp.engine.search.progress import Observer
from biogp.engine.statistics.errors import PartErrors


def solve(
    task: Task, observer: Observer | None = None, threads: int = 1, spent: float = 0
) -> Result:
    """Search with `threads` unless the params name a number. A stopped fit keeps its front.

    `spent` are the seconds of its budget that are gone already.
    """
    if not task.formula:
        load_kernels(task.params.algorithm)
    libraries = _libraries()
    params, source = task.params.filled(threads=threads), task.source
    monitor = Monitor(params, observer, len(task.parts), spent)
    with only_while(monitor.is_wanted):
        parts = source.parts(task.parts)
    notes = list(task.notes)
    # BLAS gives other last digits on other numbers of threads.
    with libraries.limit(limits=1, user_api="blas"):
        baselines = compare.affordable(task.domain.baselines(source, parts, params), monitor, notes)
        if task.formula:
            monitor.begin_search()
            outcome = own_formula.run(task.formula, parts, params, monitor)
        else:
            with only_while(monitor.side_work()):
                seeds = guesses.fitted(task.guesses, source.recipe, parts[0], notes)
            monitor.begin_search()
            seeded = [parts[0].replace(guesses=seeds), *parts[1:]]
            outcome = task.domain.search(source, seeded, params, monitor)
        front, selected = outcome.front, outcome.selected
        models = described(front, selected, source, parts[0], params, outcome.fitted_rows)
    notes += outcome.notes + _undefined_rows(models[outcome.selected].errors, parts)
    return Result(
        models=models,
        baselines=baselines,
        progress=monitor.finish([(model.size, model.errors.training_rmse) for model in models]),
        history=monitor.history(),
        notes=notes,
        diagnostics=outcome.diagnostics,
        source=source.with_own(outcome.front[outcome.selected].variables),
        parts=task.parts,
        params=task.params,
        loss=outcome.loss,
    )


def _undefined_rows(errors: PartErrors, parts: list[Rows]) -> list[str]:
    return [
        f"The selected formula is undefined on {counted(missing, f'{name} row')}, "
        "which its errors leave out."
        for (name, measured), rows in zip(errors, parts, strict=True)
        if (missing := len(rows) - (measured.rows if measured else 0)) > 0
    ]


def warm_up() -> None:
    """Load, and if need be compile, what a process's first search would have to wait for."""
    load_kernels("bioagp")
    _libraries()


@cache
def _libraries() -> ThreadpoolController:
    """It knows only those that are loaded, and SciPy's solvers bring a BLAS of their own."""
    import_module("scipy.optimize")
    return ThreadpoolController()


@cache
def load_kernels(algorithm: str) -> None:
    """Only those that the algorithm uses. The ones that the cache lacks are compiled."""
    if algorithm in TRADE:
        return
    import_module("biogp.engine.fitting.algorithms")  # it loads numba
    if algorithm in ("bioagp", "biogp", "gp"):
        from biogp.engine.fitting import kernels

        kernels.make_ready(is_gp=algorithm == "gp")
