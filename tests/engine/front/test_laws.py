import numpy as np
import pytest

from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.text import parse
from biogp.engine.front.laws import Law, supported
from biogp.engine.inputs.rows import Rows

LAW = Law(parse("3*x"), False)


def rows_of(truth, seed, count=40):
    random = np.random.default_rng(seed)
    inputs = {"x": np.linspace(1, 10, count)}
    target = evaluate(parse(truth), inputs, count) + random.normal(0, 0.05, count)
    return Rows(inputs, target, np.ones(count), np.arange(count))


def chosen(truth, rival, seed):
    train, validation = rows_of(truth, seed), rows_of(truth, seed + 100)
    return supported([LAW], lambda _: True, Law(parse(rival), False), train, validation)


@pytest.mark.parametrize("seed", range(5))
def test_a_law_loses_to_a_rival_that_is_better_on_most_rows_and_far_better_on_one(seed):
    truth = "3*x + 0.3*sin(2*x) + 40*max(x - 9.8, 0)"
    assert chosen(truth, truth, seed) is None


@pytest.mark.parametrize("seed", range(5))
def test_a_true_law_stands_against_a_rival_that_is_only_as_good(seed):
    assert chosen("3*x", "3*x + 0.01*sin(2*x)", seed) == LAW


def test_a_relative_law_loses_to_a_rival_that_is_far_closer_on_the_large_rows():
    """By ratios the rival is the worse, since it misses the middling rows by a large share."""
    truth = "exp(x)*(1 + 0.1*sin(5*x))"
    law, rival = Law(parse("exp(x)"), True), Law(parse(f"{truth} + 80"), False)
    train, validation = rows_of(truth, 0, 60), rows_of(truth, 1, 60)
    assert supported([law], lambda _: True, rival, train, validation) is None
    assert supported([law], lambda _: True, law, train, validation) == law
