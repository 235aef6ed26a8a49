"""A formula as MathML, in the pieces between which a line may break."""

import re

import pytest

from biogp.engine.formula.text import parse
from biogp.engine.model.export.mathml import DOT, MINUS, mathml

SUM = "schedule - 48.3*occupied*holiday + 1.53*max(14.1 - temperature, 0)"
TERMS = "schedule | -48.3*occupied*holiday | +1.53*max(14.1-temperature,0)"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (SUM, TERMS),
        (f"max({SUM}, 0)", f"max({TERMS},0)"),
        (f"days*({SUM})", f"days | *({TERMS})"),
        (f"(1 + 0.2*before)*max({SUM}, 0)", f"(1+0.2*before) | *max({TERMS},0)"),
        (f"5 - 2*({SUM})", f"5 | -2 | *({TERMS})"),
    ],
)
def test_a_line_may_break_between_the_terms_of_an_inner_sum(formula, expected):
    pieces = mathml("kwh", parse(formula)).replace("</math> ", " | ")
    text = re.sub("<[^>]*>", "", pieces).replace(DOT, "*").replace(MINUS, "-")
    assert text == f"kwh\u2248 | {expected}"


@pytest.mark.parametrize(
    "formula",
    [
        f"2**({SUM})",
        f"max(14.5 - {'outdoor_' * 7}air, 0)",
        f"abs({SUM})/sqrt({SUM})",
        "exp(tanh(" * 12 + "1234.5678*x" + "))" * 12,
    ],
)
def test_no_piece_of_a_nested_formula_is_wider_than_a_phone_and_no_number_is_lost(formula):
    pieces = re.sub("<[^>]*>", "", mathml("y", parse(formula)).replace("</math>", "\n"))
    assert max(map(len, pieces.splitlines())) <= 38
    assert re.findall(r"\d\d+\.\d+", pieces) == re.findall(r"\d\d+\.\d+", formula)
