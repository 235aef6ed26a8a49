import numpy as np
import pytest

from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.text import parse
from biogp.engine.front.noise import Noise
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.fit import FitParams

LONG = parse("exp(x) + " + " + ".join(f"0.1*max(x - 0.{knot}, 0)" for knot in range(1, 8)))


def overfitted_parts(seed):
    """The noise grows with the target, and the formula has fitted most of it on its own rows."""
    random, parts = np.random.default_rng(seed), []
    for first, count, share in ((0, 180, 0.003), (180, 60, 0.03)):
        inputs = {"x": random.uniform(0, 5, count)}
        misses = share * random.choice([-1, 1], count) * random.uniform(0.5, 1, count)
        target = evaluate(LONG, inputs, count) * (1 + misses)
        parts.append(Rows(inputs, target, np.ones(count), first + np.arange(count)))
    return parts


@pytest.mark.parametrize("seed", range(5))
def test_new_rows_are_not_odd_just_because_a_long_formula_fits_its_own_better(seed):
    assert Noise().judged_by_part(LONG, *overfitted_parts(seed), FitParams()).odd == set()


@pytest.mark.parametrize("part", [0, 1])
def test_a_slipped_decimal_point_is_odd_in_either_part(part):
    parts = overfitted_parts(0)
    row = np.argmin(np.abs(parts[part].inputs["x"] - 4))
    parts[part].target[row] *= 10
    assert Noise().judged_by_part(LONG, *parts, FitParams()).odd == {parts[part].places[row]}


def test_a_slipped_decimal_point_is_odd_among_too_few_new_rows_to_judge_apart():
    train, validation = overfitted_parts(0)
    validation = validation.take(np.argsort(np.abs(validation.inputs["x"] - 2))[:5])
    validation.target[0] *= 10
    assert validation.places[0] in Noise().judged_by_part(LONG, train, validation, FitParams()).odd
