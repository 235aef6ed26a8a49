"""Random formulas over x and y, and rows to try them on."""

import numpy as np
from hypothesis import strategies as st

from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.formula.tree import Call

_random = np.random.default_rng(0)
COLUMNS = {"x": _random.uniform(0.5, 3, 64), "y": _random.uniform(-2, 2, 64)}
ROWS = [{"x": float(x), "y": float(y)} for x, y in zip(*COLUMNS.values(), strict=True)]


def _calls(children):
    return st.sampled_from(list(FUNCTIONS.values())).flatmap(
        lambda function: st.tuples(*[children] * function.arity).map(
            lambda arguments: Call(function.name, arguments)
        )
    )


leaves = st.sampled_from(["x", "y", "x", "y", 1.0, 2.0, -1.0, 0.5, -2.25, 3.0])
formulas = st.recursive(leaves, _calls, max_leaves=8)


def well_conditioned(evaluate, formula, tolerance):
    """The rows on which the formula is defined, and a tiny nudge to its inputs changes little."""
    value = evaluate(formula, COLUMNS, len(ROWS))
    rows = np.abs(value) < 1e6
    for name in COLUMNS:
        nudged = evaluate(
            formula, COLUMNS | {name: COLUMNS[name] * (1 + tolerance / 100)}, len(ROWS)
        )
        rows &= np.isclose(nudged, value, rtol=tolerance, atol=tolerance)
    return rows
