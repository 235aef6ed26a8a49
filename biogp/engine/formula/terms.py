"""A formula seen as a constant plus weighted terms."""

from collections.abc import Iterable

from biogp.engine.formula.tree import PRODUCTS, Call, Formula, add_up, call, depth, summands, walk


def split(formula: Formula) -> tuple[float, list[tuple[float, Formula]]]:
    """The constant, and each term with its weight."""
    constant = 0.0
    terms = []
    for sign, summand in summands(formula):
        if isinstance(summand, float):
            constant += sign * summand
        else:
            weight, term = unweighted(summand)
            terms.append((sign * weight, term))
    return constant, terms


def unweighted(term: Formula) -> tuple[float, Formula]:
    """A product's leading number, and the rest of it."""
    if not isinstance(term, Call):
        return 1.0, term
    if term.function == "neg":
        return -1.0, term.arguments[0]
    if term.function not in PRODUCTS:
        return 1.0, term
    first, rest = term.arguments
    if isinstance(first, float):
        return first, rest if term.function == "mul" else call("div", 1.0, rest)
    weight, bare = unweighted(first)
    return weight, term if bare is first else Call(term.function, (bare, rest))


def join(constant: float, terms: Iterable[tuple[float, Formula]]) -> Formula:
    signed = [(_sign(weight), call("mul", abs(float(weight)), term)) for weight, term in terms]
    return add_up(float(constant), signed)


def weighted(weight: float, term: Formula) -> Formula:
    """Undoes `unweighted`."""
    if weight == 1:
        return term
    if isinstance(term, Call) and term.function in PRODUCTS:
        first, rest = term.arguments
        is_reciprocal = term.function == "div" and first == 1
        return Call(term.function, (weight if is_reciprocal else weighted(weight, first), rest))
    return call("neg", term) if weight == -1 else call("mul", weight, term)


def tidy(constant: float, terms: list[tuple[float, Formula]], place: int = 0) -> Formula:
    """As `join`, but with no idle 0, 1 or brackets. So many terms as `place` lead the constant."""
    signed = [(_sign(weight), weighted(abs(weight), term)) for weight, term in terms]
    if not terms or (constant and not place):
        return add_up(constant, signed)
    if constant:
        signed.insert(place, (_sign(constant), abs(constant)))
    return add_up(weighted(*terms[0]), signed[1:])


def _sign(weight: float) -> float:
    return -1.0 if weight < 0 else 1.0


def complexity(formula: Formula, depth_weight: float) -> float:
    """Bevilacqua's eq. 3: a blend of the deepest term's depth and the terms' function nodes."""
    terms = [term for _, term in split(formula)[1]]
    functions = sum(isinstance(node, Call) for term in terms for node in walk(term))
    return depth_weight * max(map(depth, terms), default=0) + (1 - depth_weight) * functions
