"""Guided moves, against plain NumPy. A kernel is also a plain Python function."""

import numpy as np
import pytest

from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import Call, names, walk
from biogp.engine.search import allocation
from biogp.engine.search.scoring.screen import screen
from islands import ROWS, evolved

pytestmark = pytest.mark.filterwarnings("ignore:overflow")  # the random stream wraps around


@pytest.mark.parametrize("has_level", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_the_hint_is_the_best_regression_on_the_means_of_an_input_s_bins(seed, has_level):
    world, random = evolved(0).world, np.random.default_rng(seed)
    [lane], count = allocation.make_lanes(world, 1), len(ROWS)
    columns = allocation.columns_of(world)
    roots = columns[world.rules.root_weights, :count]
    lever = random.uniform(0.5, 2, count)
    residuals = roots * (lever * (1 - 0.7 * ROWS.inputs["abc"[seed]]) + random.normal(size=count))
    columns[lane.raw, :count], columns[lane.raw + 1, :count] = residuals, lever

    assert screen(world, lane, 0, has_level)

    fits = []
    for variable, bins in zip(world.inputs, world.bins[:, :count], strict=True):
        shape = variable.bin_means[bins]
        design = (roots * lever * np.array([shape, np.ones(count)][: 1 + has_level])).T
        weights, [squares] = np.linalg.lstsq(design, residuals)[:2]
        fits.append((squares, weights))
    best = int(np.argmin([squares for squares, _ in fits]))
    assert lane.hint.input == best
    found = [lane.hint.factor, lane.hint.level][: 1 + has_level]
    np.testing.assert_allclose(found, fits[best][1], rtol=1e-4)


def test_bins_hold_about_as_many_rows_each_or_one_value():
    levels = np.arange(len(ROWS)) % 3 * 2.5
    world = evolved(0, ROWS.replace(inputs=ROWS.inputs | {"c": levels})).world
    counts = np.bincount(world.bins[0, : len(ROWS)])
    assert len(counts) == 16
    assert np.ptp(counts) <= 1
    assert world.inputs[2].bin_means[world.bins[2, : len(ROWS)]].tolist() == levels.tolist()


def test_a_product_with_a_hinge_in_it_is_found_in_a_few_generations():
    law = parse("a*(2.5 - 0.8*max(b, 2.2)) + 0.3*c")
    rows = ROWS.replace(target=evaluate(law, ROWS.inputs, len(ROWS)))
    assert evolved(40, rows).best_error() < 0.01 * rows.spread


@pytest.mark.parametrize("functions", [["add", "mul", "max"], ["mul", "tanh"], ["sub", "abs"]])
def test_guided_moves_keep_to_the_functions(functions):
    terms = [term for each in evolved(30, functions=functions).candidates() for term in each]
    used = {node.function for term in terms for node in walk(term) if isinstance(node, Call)}
    assert used == set(functions)
    assert set().union(*map(names, terms)) <= set("abc")
