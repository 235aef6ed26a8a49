"""A formula for a browser."""

import re
from html import escape, unescape

from biogp.engine.formula.tree import Formula
from biogp.engine.model.export.typeset import Notation

TIMES, DOT, MINUS = "\u00d7", "\u22c5", "\u2212"
NAME_PART = re.compile(r"[^_\s]{1,20}[_\s]?|[_\s]")


def _mathml_width(code: str) -> int:
    """An operator has room on both sides."""
    return len(unescape(re.sub("<[^>]*>", "", code))) + code.count('form="infix"')


MATHML = Notation(
    key="mathml",
    name=lambda words: f'<mi class="variable" mathvariant="normal">{escape(words)}</mi>',
    name_parts=lambda words: NAME_PART.findall(words.replace(" ", "\u00a0")),  # or it is trimmed
    marks={
        name: f'<mo form="{"prefix" if name == "neg" else "infix"}">{mark}</mo>'
        for name, mark in {
            "add": "+",
            "sub": MINUS,
            "neg": MINUS,
            "mul": DOT,
            "div": "/",
            "pow": "^",
            "times": TIMES,
            "comma": ",",
        }.items()
    },
    number="<mn>{0}</mn>",
    power="<msup><mrow>{0}</mrow><mrow>{1}</mrow></msup>",
    brackets="<mrow><mo>(</mo>{0}<mo>)</mo></mrow>",
    function="<mi>{0}</mi>{1}",
    open='<mo form="prefix" stretchy="false">(</mo>',
    close='<mo form="postfix" stretchy="false">)</mo>',
    width=_mathml_width,
    longest=31,  # a phone's
)


def mathml(target: str, rounded: Formula) -> str:
    """A <math> element for each term, since browsers break lines only between them."""
    *left, last = MATHML.terms(target)
    pieces = [*left, f'{last}<mo form="infix">\u2248</mo>', *MATHML.terms(rounded)]
    # Brackets stretch only around a fraction: without a maths font, browsers overdo it.
    pieces = [
        each if "<mfrac>" in each else each.replace("<mo>", '<mo stretchy="false">')
        for each in pieces
    ]
    return " ".join(f'<math displaystyle="true">{piece}</math>' for piece in pieces)
