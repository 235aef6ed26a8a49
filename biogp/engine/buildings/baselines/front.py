"""The front of a building's evolved baselines. Importing this loads numba."""

import math
from contextlib import suppress

from biogp.engine.buildings.baselines.baseline import Baseline
from biogp.engine.buildings.baselines.effort import PILOT, ROUGH, THOROUGH, Effort
from biogp.engine.buildings.baselines.evolve import Evolution
from biogp.engine.buildings.baselines.explanation import Explainer
from biogp.engine.buildings.baselines.site import Site
from biogp.engine.buildings.baselines.trial import FOLDS, Tried, try_out
from biogp.engine.common.stopping import StoppedError, only_while
from biogp.engine.fitting.outcome import Outcome
from biogp.engine.formula.tree import size
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.fit import FitParams
from biogp.engine.search.catalogue import Catalogue, pick_terms
from biogp.engine.search.monitor import UNLIMITED, Monitor

MOST_SEARCHES = 3 * (1 + FOLDS)  # they share the budget equally
SHELL_NODES, STEP_NODES = 4, 10  # "days*" and the floor; two steps
ROOM_FOR_STEPS = 30  # nodes; under a tighter bound, terms come first


def evolve(site: Site, parts: list[Rows], params: FitParams, monitor: Monitor) -> Outcome:
    assert params.max_size is not None
    has_steps = params.max_size >= ROOM_FOR_STEPS
    room = max(params.max_size - SHELL_NODES - STEP_NODES * has_steps, 1)
    evaluations = max((params.max_evaluations or UNLIMITED) // MOST_SEARCHES, 1)
    narrowed = params.model_copy(update={"max_size": room})

    def pick(catalogue: Catalogue, effort: Effort) -> list[list[int]]:
        own = _with_fewer_prey(narrowed, effort.prey_share)
        return pick_terms(catalogue, own, monitor, evaluations, effort.patience)

    def on_a_fold(own: Site) -> list[Baseline]:
        if not _goes_on(monitor):
            return []
        found: list[Baseline] = []
        with suppress(StoppedError), only_while(monitor.has_time):
            found = Evolution(own, pick, has_steps, monitor.has_time).run(ROUGH, ROUGH)[0]
        return found if _goes_on(monitor) else []

    # On few rows a thorough pilot costs little, and makes the steps that it finds more stable.
    pilot = PILOT if len(site.rows) > PILOT.rows else THOROUGH
    baselines, best = Evolution(site, pick, has_steps, monitor.has_time).run(pilot, THOROUGH)
    tried = try_out(baselines, on_a_fold, site, parts, params.split.method == "folds")
    front = _nondominated(tried, tried[best])
    outcome = Outcome([each.found(Explainer(each.baseline).sentences()) for each in front])
    outcome.selected = [each is tried[best] for each in front].index(True)
    if params.split.method == "folds" and tried[best].errors.test is None:
        outcome.notes.append("There is no test error: the fit had too few rows, or ended too soon.")
    return outcome


def _with_fewer_prey(params: FitParams, share: float) -> FitParams:
    search = params.search
    assert search.prey and search.target_prey
    counts = {
        "prey": math.ceil(share * search.prey),
        "target_prey": math.ceil(share * search.target_prey),
    }
    return params.model_copy(update={"search": search.model_copy(update=counts)})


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
