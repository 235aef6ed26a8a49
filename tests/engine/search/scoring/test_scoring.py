"""Errors, sizes, pruning and tuning, against plain NumPy."""

import numpy as np

from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.tree import depth, size
from islands import ROWS, evolved, prey_of


def columns_of(island, member):
    formulas = [island.decode(slot) for slot in member["terms"][: member["count"]]]
    return formulas, np.column_stack([evaluate(each, ROWS.inputs, len(ROWS)) for each in formulas])


def test_errors_are_those_of_weighted_least_squares(island):
    roots = np.sqrt(ROWS.weights)
    found, expected = [], []
    for member in prey_of(island):
        columns = columns_of(island, member)[1]
        design = np.column_stack([roots, columns / columns.std(axis=0) * roots[:, None]])
        residual = ROWS.target * roots - design @ np.linalg.lstsq(design, ROWS.target * roots)[0]
        expected.append(residual @ residual / ROWS.weights.sum() / ROWS.spread**2)
        found.append(member["error"])
    assert len(found) > 30
    np.testing.assert_allclose(found, expected, rtol=5e-3)


def test_sizes_and_depths_are_those_of_the_trees(island):
    for member in prey_of(island):
        formulas = columns_of(island, member)[0]
        assert max(map(depth, formulas)) <= 4
        assert member["size"] == 1 + sum(
            3 + size(each) + str(each).count("square") for each in formulas
        )


def test_the_paper_prunes_terms_that_explain_too_little():
    for member in prey_of(evolved(preset="paper")):
        count = member["count"]
        assert count <= 7
        assert (member["weights"][:count] ** 2 / np.diag(member["inverse"])[:count] >= 0.001).all()


def test_tuning_finds_an_inner_constant():
    rows = ROWS.replace(target=np.tanh(ROWS.inputs["b"] - 2.46813))
    island = evolved(10, rows, functions=["sub", "tanh"], max_size=8)
    assert island.best_error() < 5e-4 * rows.spread  # how close depends on the processor's rounding
