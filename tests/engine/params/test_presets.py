"""What presets give to the params that a user left out."""

import pytest

from biogp.engine.params import presets
from biogp.engine.params.fit import FitParams


def resolved(rows=1000, *suited, **params):
    return presets.resolve(FitParams(**params), rows, *suited)


def test_the_default_budget_follows_the_rows():
    budgets = [resolved(rows).max_evaluations for rows in (20, 1000, 10**5, 10**6)]
    assert budgets == [600_000, 560_000, 80_000, 80_000]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_budget_that_was_given_is_the_only_one(preset):
    params = resolved(preset=preset, max_seconds=5)
    assert (params.max_evaluations, params.search.generations) == (None, None)


def test_a_published_method_keeps_its_own_functions_and_has_no_bound_on_size():
    assert resolved(1000, "add abs", 60).functions == ["add", "abs"]
    paper = resolved(1000, "add abs", 60, preset="paper")
    assert (paper.functions, paper.max_size) == (list(presets.PAPER.functions), None)


def test_a_small_table_with_no_rows_held_out_gets_short_formulas():
    assert resolved(20, split={"fractions": (1, 0, 0)}).max_size == 20
    assert resolved(20).max_size == presets.MAX_SIZE


def test_the_predators_target_follows_the_population_that_was_given():
    assert resolved(preset="paper", search={"prey": 100}).search.target_prey == 60


def test_the_other_algorithms_ignore_the_preset():
    assert presets.of(FitParams(algorithm="gp", preset="paper")) is presets.GP
    assert resolved(algorithm="linear").max_evaluations is None
