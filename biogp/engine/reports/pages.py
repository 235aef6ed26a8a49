"""The templates of this folder, with the filters and the style that they share."""

import re
from functools import cache
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from biogp.engine.buildings.savings.verdict import amount
from biogp.engine.formula.text import parse
from biogp.engine.model.export.mathml import TIMES, mathml
from biogp.engine.reports import drawing, words

if TYPE_CHECKING:
    import jinja2

FOLDER = Path(__file__).parent
STYLE = FOLDER / "style.css"  # the page has it too
NO_VALUE = "\u2013"  # an en dash
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
NUMBER = re.compile(r"(?<![\w#])\d[\d.]*(e[-+]?\d+)?")  # not in a name or an entity
LEAST_CHANCE = 0.001  # that is printed; no test's assumptions hold well enough for less


def render(template: str, **values: object) -> str:
    """Values are escaped. A whole page extends `page.html`, and fills its blocks."""
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> jinja2.Environment:
    import jinja2

    loader = jinja2.FileSystemLoader(FOLDER)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "svg": drawing.svg,
        "number": lambda value: _powers(figure(value)),
        "powers": _powers,
        "code": _code,
        "amount": amount,
        "percent": percent,
        "chance": _chance,
        "day": words.day,
        "month": words.month,
        "period": words.period,
        "method": words.method,
        "plain": words.plain,
        "typeset": typeset,
    }
    environment.tests["narrow"] = drawing.is_narrow
    sheets = STYLE, FOLDER / "report.css"
    environment.globals["style"] = "".join(each.read_text("utf-8") for each in sheets)
    return environment


def typeset(display: str, target: str) -> str:
    return mathml(target, parse(display.removeprefix("≈")))


def figure(value: float | None) -> str:
    if value is None:
        return NO_VALUE
    if 1000 <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value:.4g}"


def percent(value: float | None) -> str:
    return NO_VALUE if value is None else f"{value:z.1%}"


def _powers(number: str) -> str:
    """With a power of ten in place of a program's `e`."""
    digits, _, exponent = number.partition("e")
    if not exponent:
        return number
    return f"{digits} {TIMES} 10{str(int(exponent)).translate(SUPERSCRIPTS)}"


def _code(expression: str) -> str:
    """As HTML. A line may break before a number, and never inside one."""
    return NUMBER.sub(r'<wbr><span class="whole">\g<0></span>', escape(expression))


def _chance(value: float | None) -> str:
    if value is None:
        return NO_VALUE
    return f"under {LEAST_CHANCE}" if value < LEAST_CHANCE else f"{value:.3f}"
