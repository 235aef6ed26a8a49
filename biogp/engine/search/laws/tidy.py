"""A fitted form in its plainest spelling, so that two ways to one law meet."""

from biogp.engine.formula import terms
from biogp.engine.formula.evaluate import Evaluator
from biogp.engine.formula.numbers import count_free, is_free
from biogp.engine.formula.simplify import simplify
from biogp.engine.formula.tree import SUMS, Call, Formula, call, map_arguments, size, walk
from biogp.engine.inputs.rows import Rows
from biogp.engine.search.laws import moves
from biogp.engine.search.laws.forms import Form
from biogp.engine.search.laws.shapes import UNROUND


def tidied(form: Form, rows: Rows) -> Formula:
    formula = form.formula
    if "pow" in form.functions:
        formula = moves.without_high_powers(formula, Evaluator(rows.inputs))
    has_exp = "exp" in form.functions or formula is not form.formula
    formula = simplify(formula)
    return _multiplied_out(_with_rates(formula) if has_exp else formula)


def _with_rates(formula: Formula) -> Formula:
    """exp(x)**1.5 is exp(1.5*x)."""
    if not isinstance(formula, Call):
        return formula
    formula = map_arguments(formula, _with_rates)
    if formula.function in ("pow", "sqrt"):
        match formula.arguments:
            case Call("exp", (inner,)), float(power):
                return call("exp", simplify(call("mul", power * UNROUND, inner)))
            case (Call("exp", (inner,)),):
                return call("exp", simplify(call("mul", UNROUND / 2, inner)))
    return formula


def _multiplied_out(formula: Formula) -> Formula:
    """Of 3*(x + 2) and 3*x + 6, which are as short, the second: its numbers mean more."""
    for part in filter(_is_scaled_sum, walk(formula)):
        factor, inside = terms.unweighted(part)
        constant, weighted = terms.split(inside)
        # Each further weight takes two nodes, and only the factor's two are saved.
        if sum(weight in (1, -1) for weight, _ in weighted) > 1:
            continue
        total = terms.join(factor * constant, [(factor * w, each) for w, each in weighted])
        other = simplify(moves.replaced(formula, part, total))
        if size(other) <= size(formula) and count_free(other) <= count_free(formula):
            return other
    return formula


def _is_scaled_sum(part: Formula) -> bool:
    if not (isinstance(part, Call) and part.function == "mul"):
        return False
    factor, inside = part.arguments
    return isinstance(inside, Call) and inside.function in SUMS and is_free(factor)
