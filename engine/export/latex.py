"""A formula for typesetting."""

from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.formula.text import ATOM, INFIX, POWER, PRODUCT, SIGN, precedence
from biogp.engine.formula.text import write as as_text
from biogp.engine.formula.tree import Call, Formula
from biogp.engine.predictor import Predictor

ESCAPES = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
ESCAPES |= {mark: f"\\{mark}" for mark in "&%$#_{}"}


def write(model: Predictor) -> str:
    return f"{_text(model.recipe.target)} = {latex(model.formula)}\n"


def _text(words: str) -> str:
    return rf"\text{{{''.join(ESCAPES.get(mark, mark) for mark in ' '.join(words.split()))}}}"


def latex(formula: Formula) -> str:
    if isinstance(formula, str):
        return _text(formula)
    if not isinstance(formula, Call):
        digits, _, exponent = as_text(formula).partition("e")
        return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
    name, arguments = formula
    if template := FUNCTIONS[name].spellings.get("latex"):
        return template.format(*map(latex, arguments))
    if name == "neg":
        return f"-{_bracketed(arguments[0], POWER)}"
    if name == "pow":
        return f"{{{_bracketed(arguments[0], ATOM)}}}^{{{latex(arguments[1])}}}"
    if name in INFIX:
        symbol, level = INFIX[name]
        right = _bracketed(arguments[1], level + 1)
        right = rf"\left({right}\right)" if precedence(arguments[1]) == SIGN else right
        return (
            _bracketed(arguments[0], level) + (r" \cdot " if level == PRODUCT else symbol) + right
        )
    return rf"\operatorname{{{name}}}\left({', '.join(map(latex, arguments))}\right)"


def _bracketed(formula: Formula, level: int) -> str:
    is_scientific = isinstance(formula, float) and "e" in repr(formula) and level == ATOM
    is_fraction = isinstance(formula, Call) and formula.function == "div" and level < ATOM
    is_tight = is_fraction or (precedence(formula) >= level and not is_scientific)
    return latex(formula) if is_tight else rf"\left({latex(formula)}\right)"
