"""Run a search until its plan or its budget ends."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from biogp.engine.common.stopping import StoppedError, only_while
from biogp.engine.front.judge import Findings
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.fit import FitParams
from biogp.engine.search.island import Island
from biogp.engine.search.monitor import Monitor
from biogp.engine.search.plan import Plan

EVALUATIONS_A_FIT = 25  # fitting all the numbers of a form takes about as long as so many


def search(train: Rows, validation: Rows, params: FitParams, monitor: Monitor) -> Findings:
    best = math.inf

    def describe(island: Island) -> dict[str, object]:
        return island.describe() | {"best_error": best}

    def front() -> list[tuple[int, float]]:
        return [point for each in plan.islands for point in each.points()]

    def may_go_on() -> bool:
        """Within a step. Only a stop, and no time limit, comes before the first generation."""
        return monitor.has_time() if monitor.generation else monitor.is_wanted()

    with ThreadPoolExecutor(params.threads) as threads:
        plan = Plan(train, validation, params, threads)
        with suppress(StoppedError), only_while(may_go_on):
            for runner in plan.steps():
                if isinstance(runner, Island):
                    evaluations, attempts = runner.step(monitor.evaluations_left)
                    best = min(best, runner.best_error())
                    monitor.record(evaluations, attempts, partial(describe, runner))
                else:
                    monitor.spend(EVALUATIONS_A_FIT * runner.step())
                if not monitor.goes_on(front):
                    break
    return plan.findings()
