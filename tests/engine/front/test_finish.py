import numpy as np

from biogp.engine.formula.text import parse, write
from biogp.engine.formula.tree import names
from biogp.engine.front.finish import finish
from biogp.engine.front.judge import Findings
from biogp.engine.front.links import IDENTITY
from biogp.engine.inputs.rows import Rows
from biogp.engine.params import presets
from biogp.engine.params.fit import FitParams


def test_a_kink_that_no_row_turns_leaves_the_selected_formula():
    random = np.random.default_rng(0)
    a, b = random.uniform(1, 5, (2, 400))
    target = 2 * a * b + 3 * np.maximum(b, 3) + random.normal(0, 0.1, 400)
    rows = Rows({"a": a, "b": b}, target, np.ones(400), np.arange(400))
    train, validation = rows.take(rows.places < 300), rows.take(rows.places >= 300)
    findings = Findings({IDENTITY: [[parse("b*max(a, -1)"), parse("max(b, 3)")]]})
    formula = finish(findings, train, validation, presets.resolve(FitParams(), 300)).choice.formula
    assert write(formula).count("max") == 1
    assert names(formula) == {"a", "b"}
