"""An equation for amsmath: rounded, and in lines that fit a page."""

import re
import unicodedata
from collections.abc import Mapping

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.tree import Formula, names, substitute
from biogp.engine.front.readable import WIDE, Reader
from biogp.engine.inputs.rows import Rows
from biogp.engine.inputs.shell import opened
from biogp.engine.model.export.typeset import Notation
from biogp.engine.model.predictor import Predictor

LINE = 66  # characters, about as many as fit across the class `article`
DRAWN_ROWS, FEWEST_ROWS = 2000, 20
USUAL = 0.05, 0.95  # quantiles; a drawn row beyond them may lie at a pole, and swell the spread
LATEX_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
LATEX_ESCAPES |= {mark: f"\\{mark}" for mark in "&%$#_{}"}
# pdfLaTeX has these only in math mode. In text, it sets the first three as other marks.
LATEX_ESCAPES |= {mark: f"${mark}$" for mark in "<>|"}
LATEX_ESCAPES |= {mark: f"$_{digit}$" for digit, mark in enumerate("₀₁₂₃₄₅₆₇₈₉")}
GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"


def _latex_name(words: str) -> str:
    printable = "".join(mark if mark.isprintable() else " " for mark in words)
    return rf"\text{{{''.join(map(_latex_letter, ' '.join(printable.split())))}}}"


def _latex_letter(letter: str) -> str:
    if letter not in GREEK:
        return LATEX_ESCAPES.get(letter, letter)
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")  # Unicode's spelling
    return f"$\\{name.capitalize() if letter.isupper() else name.lower()}$"


def _latex_width(code: str) -> int:
    """A fraction counts as if it were on one line."""
    code = re.sub(r"\\(text|operatorname|left|right|big[lr]|frac)\b|[{}^]", "", code)
    return len(re.sub(r" ?\\(cdot|times) ?|\\_", "..", code))


LATEX = Notation(
    key="latex",
    name=_latex_name,
    name_parts=lambda words: [words],
    marks={
        "add": " + ",
        "sub": " - ",
        "neg": "-",
        "mul": r" \cdot ",
        "div": " / ",
        "pow": r" \mathbin{\hat{}} ",
        "times": r" \times ",
        "comma": ", ",
    },
    number="{0}",
    power="{{{0}}}^{{{1}}}",
    brackets=r"\left({0}\right)",
    function=r"\operatorname{{{0}}}{1}",
    open=r"\bigl(",
    close=r"\bigr)",
    width=_latex_width,
    longest=50,  # a printed line
)


def write(model: Predictor, labels: Mapping[str, str] | None = None) -> str:
    short = _rounded(model)
    return equation(short, model.recipe.target, labels, is_rounded=short != model.formula) + "\n"


def equation(
    formula: Formula, target: str, labels: Mapping[str, str] | None = None, is_rounded: bool = False
) -> str:
    """For math mode, with the numbers as given. `labels` are plain text, by variable name."""
    left, relation = LATEX.name(target), r"\approx" if is_rounded else "="
    room = LINE - LATEX.width(left)
    first, *rest = LATEX.terms(substitute(formula, labels or {}))
    lines = [first]
    for piece in rest:
        if LATEX.width(lines[-1] + piece) <= room:
            lines[-1] += piece
        else:
            lines.append(piece)
    if len(lines) == 1:
        return f"{left} {relation} {lines[0]}"
    # The empty group keeps a line's leading sign spaced as an operator.
    body = " \\\\\n&\\quad {}".join(lines)
    return f"\\begin{{aligned}}\n{left} &{relation} {body}\n\\end{{aligned}}"


def _rounded(model: Predictor) -> Formula:
    """As a model's `display` is, but judged on rows drawn from its variables' ranges.

    With too few such rows on which the formula has a value, it keeps all its digits.
    """
    shell, inner = opened(model.formula, model.recipe)
    variables = model.recipe.named(names(model.formula))
    random = np.random.default_rng(0)
    inputs = {each.name: _drawn(*each.range, random) for each in variables if each.range}
    if len(inputs) < len(variables):
        return model.formula
    predicted = evaluate(inner, inputs, DRAWN_ROWS)
    rows = Rows(inputs, predicted, np.ones(DRAWN_ROWS), np.arange(DRAWN_ROWS))
    rows = rows.take(~np.isnan(predicted))
    if len(rows) < FEWEST_ROWS:
        return model.formula
    rows = rows.replace(target=np.clip(rows.target, *np.quantile(rows.target, USUAL)))
    error = float(np.median(model.misses)) if model.misses else 0.0
    error *= 1 + model.growth * float(np.median(np.abs(rows.target)))
    scale = float(shell.scale(rows).mean())
    return shell.around(Reader(rows).shortened(inner, error / scale))


def _drawn(low: float, high: float, random: np.random.Generator) -> Floats:
    spaced = np.geomspace if 0 < WIDE * low < high else np.linspace
    return random.permutation(spaced(low, high, DRAWN_ROWS))
