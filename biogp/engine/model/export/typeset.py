"""A formula for the eye, in any notation: in pieces between which a line may break."""

from collections.abc import Callable
from dataclasses import dataclass

from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.formula.text import ATOM, INFIX, POWER, PRODUCT, precedence, write
from biogp.engine.formula.tree import Call, Formula, summands

OVERHANG = 6  # characters of signs and brackets that a piece may gain


@dataclass(frozen=True)
class Notation:
    key: str  # in the function table's spellings
    name: Callable[[str], str]
    name_parts: Callable[[str], list[str]]  # of a long name, between which a line may break
    marks: dict[str, str]
    number: str
    power: str
    brackets: str
    function: str
    open: str  # a bracket whose partner may be on another line
    close: str
    width: Callable[[str], int]  # of some code, roughly, in characters
    longest: int  # the width of a piece that fits a line

    def of(self, formula: Formula) -> str:
        if isinstance(formula, str):
            return self.name(formula)
        if not isinstance(formula, Call):
            return self._number(formula)
        function, arguments = formula.function, formula.arguments
        if template := FUNCTIONS[function].spellings.get(self.key):
            return template.format(*map(self.of, arguments))
        if function == "neg":
            return self.marks["neg"] + self._at_least(arguments[0], POWER)
        if function == "pow":
            return self.power.format(self._at_least(arguments[0], ATOM), self.of(arguments[1]))
        if function in INFIX:
            level = INFIX[function][1]
            is_signed = write(arguments[1]).startswith("-")
            right = self._at_least(arguments[1], POWER if is_signed else level + 1)
            return self._at_least(arguments[0], level) + self.marks[function] + right
        inside = self.brackets.format(self.marks["comma"].join(map(self.of, arguments)))
        return self.function.format(function, inside)

    def _number(self, value: float) -> str:
        digits, _, exponent = write(abs(value)).partition("e")
        text = self.number.format(digits)
        if exponent:
            decades = self.power.format(self._number(10), self._number(int(exponent)))
            text = decades if digits == "1" else text + self.marks["times"] + decades
        return self.marks["neg"] * (value < 0) + text

    def _at_least(self, formula: Formula, level: int) -> str:
        own = precedence(formula)
        if _has_exponent(formula):
            own = min(own, POWER)
        elif isinstance(formula, Call) and formula.function == "div":
            own = POWER  # a fraction's bar holds it together
        return self.of(formula) if own >= level else self.brackets.format(self.of(formula))

    def terms(self, formula: Formula) -> list[str]:
        """A piece for each term, or several for a long one."""
        (_, first), *rest = summands(formula)
        pieces = self._pieces(first)
        for sign, term in rest:
            is_signed = write(term).startswith("-")
            own = self._enclosed(term) if is_signed else self._pieces(term)
            pieces += self._wrapped(self.marks["add" if sign > 0 else "sub"], own)
        return pieces

    def _pieces(self, formula: Formula) -> list[str]:
        """A short formula whole. A long one is parted at its terms, factors or arguments."""
        if isinstance(formula, str) and self._is_long(formula):
            return [self.name(part) for part in self.name_parts(formula)]
        if not isinstance(formula, Call) or not self._is_long(formula):
            return [self.of(formula)]
        match formula:
            case Call("add" | "sub"):
                return self.terms(formula)
            case Call("mul" | "div" as function, (left, right)):
                after = self._wrapped(self.marks[function], self._factor(right, POWER))
                return self._factor(left, PRODUCT) + after
            case Call("neg", (inner,)):
                return self._wrapped(self.marks["neg"], self._factor(inner, POWER))
            case Call("sqrt", (base,)):
                return self._raised(base, 0.5)
            case Call("pow", (base, exponent)):
                return self._raised(base, exponent)
        inside = self._pieces(formula.arguments[0])
        for argument in formula.arguments[1:]:
            inside[-1] += self.marks["comma"]
            if isinstance(argument, Call) or self._is_long(argument):
                inside += self._pieces(argument)
            else:
                inside = self._wrapped("", inside, self.of(argument))
        name = "ln" if formula.function == "log" and self.key == "latex" else formula.function
        return self._wrapped(self.function.format(name, self.open), inside, self.close)

    def _raised(self, base: Formula, exponent: Formula) -> list[str]:
        if self._is_long(exponent):  # a superscript cannot break
            raised = self._wrapped(self.marks["pow"], self._enclosed(exponent))
            return self._factor(base, ATOM) + raised
        close = self.power.format(self.close, self.of(exponent))
        return self._wrapped(self.open, self._pieces(base), close)

    def _factor(self, formula: Formula, level: int) -> list[str]:
        is_bare = precedence(formula) >= level and not (level == POWER and _has_exponent(formula))
        return self._pieces(formula) if is_bare else self._enclosed(formula)

    def _enclosed(self, formula: Formula) -> list[str]:
        return self._wrapped(self.open, self._pieces(formula), self.close)

    def _is_long(self, formula: Formula) -> bool:
        match formula:
            case Call("div", arguments):  # one stands above the other
                return any(map(self._is_long, arguments))
        return self.width(self.of(formula)) > self.longest

    def _wrapped(self, before: str, pieces: list[str], after: str = "") -> list[str]:
        """Signs and brackets stay with their neighbours, until many would overfill a piece."""
        pieces = self._joined(before, pieces[0]) + pieces[1:]
        return pieces[:-1] + self._joined(pieces[-1], after)

    def _joined(self, left: str, right: str) -> list[str]:
        fits = self.width(left + right) <= self.longest + OVERHANG
        return [left + right] if fits or not (left and right) else [left, right]


def _has_exponent(formula: Formula) -> bool:
    """Whether it is a number that is set with a power of ten."""
    return isinstance(formula, float) and "e" in write(formula)
