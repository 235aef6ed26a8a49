from copy import deepcopy

from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import add_up, depth, size, summands


def test_size_counts_the_operators_calls_names_and_numbers_in_print():
    assert size(parse("-1.5 + 2*x*log(y) - 3*x**2")) == 14


def test_a_long_sum_keeps_its_signs_and_stays_shallow():
    parts = [(-1.0 if index % 3 else 1.0, f"x{index}") for index in range(1000)]
    total = add_up(7.0, parts)
    assert summands(total) == [(1.0, 7.0), *parts]
    assert depth(total) < 100


def test_a_copy_of_a_formula_is_equal_and_as_large():
    formula = parse("2*x*log(y)")
    assert (deepcopy(formula), size(deepcopy(formula))) == (formula, 6)
