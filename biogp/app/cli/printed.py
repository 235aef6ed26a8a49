"""Results as the commands print them."""

from typing import TYPE_CHECKING

from pydantic_core import to_json

from biogp.engine.fitting.start import Start
from biogp.engine.library.model import Saving
from biogp.engine.model.result import Result
from biogp.engine.statistics.constants import Constant
from biogp.engine.statistics.errors import PartErrors

if TYPE_CHECKING:
    from biogp.engine.library.portfolios import Portfolio


def fit_as_json(result: Result, notes: list[str]) -> str:
    fields = "models", "baselines", "loss", "recipe", "history", "progress", "diagnostics"
    start = Start.after(result) if result.selected.expression else None
    content = {name: getattr(result, name) for name in fields} | {"notes": notes, "start": start}
    return to_json(content, indent=2).decode()


def of_fit(result: Result, notes: list[str]) -> str:
    lines = [f"{'size':>6}{'train':>11}{'validation':>11}{'test':>11}  formula (errors are RMSE)"]
    for model in result.models:
        mark = "*" if model.selected else " "
        lines.append(
            f"{mark}{model.size:>5}{_errors(model.errors)}  {model.display or '(a network)'}"
        )
    lines += [f"{'':6}{_errors(each.errors)}  baseline: {each.name}" for each in result.baselines]
    if result.selected.expression:
        lines += ["", f"Selected (*): {result.recipe.target} = {result.selected.expression}"]
    lines += [
        f"  {variable.name}: {variable.definition}"
        for variable in result.selected.variables
        if variable.name != variable.column
    ]
    if result.params.formula:
        lines += map(_constant, result.selected.constants)
    lines += [f"Loss: {result.loss}", *result.selected.explanation]
    if result.diagnostics:
        lines += [f"{name}: {test.meaning}" for name, test in result.diagnostics.tests.items()]
    return "\n".join([*lines, *notes])


def _constant(constant: Constant) -> str:
    error = constant.standard_error
    doubt = "no standard error" if error is None else f"standard error {error:.4g}"
    return f"  {constant.name} = {constant.value:.8g} ({doubt})"


def _errors(errors: PartErrors) -> str:
    return "".join(f"{part.rmse:11.4g}" if part else f"{'-':>11}" for _, part in errors)


def of_saving(saving: Saving) -> str:
    found = saving.answer
    period = "A typical year" if found.after else f"From {found.start} up to {found.end}"
    lines = [found.verdict]
    lines += [f"The check {name} failed, and was accepted." for name in saving.accepted]
    lines.append(f"{period}: {found.rows:,} rows count, and {found.rows_left_out:,} are left out.")
    lines += ["", repr(saving), ""]
    lines += [
        f"Use changed by {each.change:+.1%} from {each.date}, which the baseline does not explain."
        for each in found.events
    ]
    checks = ", ".join(f"{check.name} {check.status}" for check in found.checks)
    return "\n".join([*lines, f"Checks: {checks}"])


def of_portfolio(found: Portfolio) -> str:
    total = found.total
    first = total.in_words(total.confidence, total.unit) if total else "There is no total."
    return f"{first}\n\n{found!r}"
