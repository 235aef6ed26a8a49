"""The front of a building's evolved baselines. Importing this loads numba."""

from contextlib import suppress
from functools import partial

from biogp.engine.buildings.baselines.baseline import Baseline
from biogp.engine.buildings.baselines.evolve import Evolution
from biogp.engine.buildings.baselines.explanation import Explainer
from biogp.engine.buildings.baselines.site import Site
from biogp.engine.buildings.baselines.trial import FOLDS, Tried, try_out
from biogp.engine.common.stopping import StoppedError, only_while
from biogp.engine.fitting.outcome import Outcome
from biogp.engine.formula.tree import size
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.fit import FitParams
from biogp.engine.params.presets import SEARCH_ROWS
from biogp.engine.search.catalogue import pick_terms
from biogp.engine.search.monitor import UNLIMITED, Monitor

MOST_SEARCHES = 3 * (1 + FOLDS)  # they share the budget equally
# Generations, each of which tries every term about twice. A fold's terms are never shown, so
# it matters less that another seed would find the same.
PATIENCE, PATIENCE_ON_A_FOLD = 30, 4
# The hours of one day tell much the same, so a dozen of each hour of the week find as good terms.
SEARCH_ROWS_ON_A_FOLD = 2048
SHELL_NODES, STEP_NODES = 4, 10  # "days*" and the floor; two steps
ROOM_FOR_STEPS = 30  # nodes; under a tighter bound, terms come first


def evolve(site: Site, parts: list[Rows], params: FitParams, monitor: Monitor) -> Outcome:
    assert params.max_size is not None
    has_steps = params.max_size >= ROOM_FOR_STEPS
    room = max(params.max_size - SHELL_NODES - STEP_NODES * has_steps, 1)
    evaluations = max((params.max_evaluations or UNLIMITED) // MOST_SEARCHES, 1)
    narrowed = params.model_copy(update={"max_size": room})
    pick = partial(pick_terms, params=narrowed, monitor=monitor, evaluations=evaluations)

    def on_a_fold(own: Site) -> list[Baseline]:
        if not _goes_on(monitor):
            return []
        quick = partial(pick, patience=PATIENCE_ON_A_FOLD)
        evolution = Evolution(own, quick, has_steps, monitor.has_time, SEARCH_ROWS_ON_A_FOLD)
        found: list[Baseline] = []
        with suppress(StoppedError), only_while(monitor.has_time):
            found = evolution.run()[0]
        return found if _goes_on(monitor) else []

    thorough = partial(pick, patience=PATIENCE)
    baselines, best = Evolution(site, thorough, has_steps, monitor.has_time, SEARCH_ROWS).run()
    tried = try_out(baselines, on_a_fold, site, parts, params.split.method == "folds")
    front = _nondominated(tried, tried[best])
    outcome = Outcome([each.found(Explainer(each.baseline).sentences()) for each in front])
    outcome.selected = [each is tried[best] for each in front].index(True)
    if params.split.method == "folds" and tried[best].errors.test is None:
        outcome.notes.append("There is no test error: the fit had too few rows, or ended too soon.")
    return outcome


def _goes_on(monitor: Monitor) -> bool:
    return not monitor.stopped and (monitor.fraction < 1 or not monitor.evaluations_left)


def _nondominated(tried: list[Tried], selected: Tried) -> list[Tried]:
    """In order of size, each with less training error than the last. The selected one stays."""

    def objectives(each: Tried) -> tuple[int, float]:
        return size(each.baseline.formula), each.errors.training_rmse

    def can_follow(first: Tried, second: Tried) -> bool:
        (small, worse), (large, better) = objectives(first), objectives(second)
        return small < large and better < worse

    front: list[Tried] = []
    for each in sorted(tried, key=objectives):
        agrees = each is selected or can_follow(each, selected) or can_follow(selected, each)
        if agrees and (not front or can_follow(front[-1], each)):
            front.append(each)
    return front
