"""When a search ends, and which of its models are kept."""

import itertools

import numpy as np
import polars as pl
import pytest

from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import fit
from biogp.engine.search.gains import Gains
from biogp.engine.tables.table import Table
from islands import ROWS, evolved


def end_of(rmse_after, known=None):
    """The attempts at which a search ends whose models of 50 nodes or more have that error."""
    gains = Gains(ROWS.replace(weights=np.ones(len(ROWS))))
    if known:
        gains.start_from(known, 9)
    for attempts in range(500, 3_000_000, 500):
        gains.note(attempts, np.where(np.arange(101) < 50, 100, rmse_after(attempts)))
        if gains.have_ended():
            return attempts
    return None


def test_a_search_goes_on_while_it_gains():
    assert end_of(lambda attempts: attempts**-0.05) is None


def test_it_ends_at_eight_times_the_attempts_of_its_last_gain():
    assert end_of(lambda attempts: 2 if attempts < 6_000 else 1) == pytest.approx(48_000, rel=0.1)
    assert end_of(lambda attempts: 2 if attempts < 30_000 else 1) == pytest.approx(240_000, rel=0.1)


def test_what_only_catches_up_with_a_known_formula_is_no_gain():
    assert end_of(lambda attempts: attempts**-0.05, known=0.1) < 15_000


@pytest.fixture(scope="module")
def noisy_table():
    random = np.random.default_rng(3)
    inputs = {name: random.normal(size=900) for name in "abcdef"}
    return Table(pl.DataFrame(inputs | {"y": inputs["a"] + random.normal(size=900)}))


def test_a_default_fit_ends_early_and_its_params_repeat_it(noisy_table):
    first = fit(noisy_table, "y", FitParams())
    assert first.progress.evaluations < first.params.max_evaluations / 4
    assert [each.name for each in first.selected.variables] == ["a"]
    again = fit(noisy_table, "y", first.params, threads=2)
    assert again.models == first.models
    assert again.progress.evaluations == first.progress.evaluations


def test_another_budget_is_used_in_full(noisy_table):
    assert fit(noisy_table, "y", FitParams(max_evaluations=90_000)).progress.evaluations == 90_000


def test_thinning_leaves_out_only_long_models_that_gain_next_to_nothing():
    island = evolved(150, ROWS.replace(target=np.sin(9 * ROWS.inputs["a"] * ROWS.inputs["b"])))
    archive = island.population.members[island.population.archive[: island.tally.archive]]
    thinned = island.candidates(is_thinned=True)
    is_kept = np.array([each in thinned for each in island.candidates()])
    assert not is_kept.all()
    assert is_kept[-1]
    assert is_kept[archive["size"] <= 30].all()
    best_kept = itertools.accumulate(np.where(is_kept, archive["error"], np.inf), min)
    assert (np.sqrt(np.array(list(best_kept)) / archive["error"]) < 1.013).all()
