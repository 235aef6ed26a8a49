import numpy as np

from biogp.engine.formula.evaluate import evaluate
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


def test_a_quick_wave_that_fits_closely_is_no_spike_though_it_is_too_long_for_a_law():
    random = np.random.default_rng(0)
    inputs = dict(zip("abc", random.uniform(1, 4, (3, 1000)), strict=True))
    wave = parse("cos(a*b*(12/c + 0.1*sqrt(a + b + c) + 0.1*log(a + 2*b + 3*c) + 0.01*a*b*c))")
    target = evaluate(wave, inputs, 1000) + random.normal(0, 0.003, 1000)
    rows = Rows(inputs, target, np.ones(1000), np.arange(1000))
    train, validation = rows.take(rows.places < 750), rows.take(rows.places >= 750)
    findings = Findings({IDENTITY: [["a"], [wave]]})
    front = finish(findings, train, validation, presets.resolve(FitParams(), 750))
    assert not front.is_law
    assert front.models[front.selected].error < 0.004
