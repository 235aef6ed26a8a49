"""How results, models and savings show in a notebook and at a prompt: a formula and a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from biogp.engine.buildings.savings.answer import Savings, Totals
from biogp.engine.inputs.split import PARTS
from biogp.engine.inputs.variables import Variable
from biogp.engine.model.predictor import Predictor
from biogp.engine.model.result import Baseline, Model
from biogp.engine.portfolios.answer import Portfolio
from biogp.engine.reports import pages
from biogp.engine.reports.pages import figure, percent
from biogp.engine.reports.record import Dossier
from biogp.engine.statistics.errors import PartErrors

NETWORK = "(a network, with no formula)"


@dataclass
class View:
    target: str | None
    formula: str | None  # None for a network, and empty where the table stands alone
    head: list[str]
    rows: list[list[str]]  # the first and the last column are text, and the others figures
    sentences: Sequence[str] = field(default_factory=list)

    def html(self) -> str:
        formula = pages.typeset(self.formula, self.target) if self.target and self.formula else None
        return pages.render("notebook.html", view=self, formula=formula)

    def text(self) -> str:
        table = [self.head, *self.rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = []
        for first, *figures, last in table:
            middle = map(str.rjust, figures, widths[1:-1], strict=True)
            lines.append("  ".join([first.ljust(widths[0]), *middle, last]).rstrip())
        equation = [self._equation(), ""] if self.formula != "" else []
        return "\n".join([*equation, *lines, *self.sentences])

    def _equation(self) -> str:
        if not self.formula:
            return NETWORK
        return f"{self.target} {self.formula if '≈' in self.formula else '= ' + self.formula}"


def of_model(model: Model, target: str | None) -> View:
    rows = [
        [part, figure(own.rows), figure(own.rmse), figure(own.r2), percent(own.cv_rmse)]
        for part, own in model.errors
        if own
    ]
    head = ["part", "rows", "RMSE", "R²", "CV(RMSE)"]
    return View(target, model.display, head, rows, model.explanation)


def of_predictor(predictor: Predictor, variables: Sequence[Variable]) -> View:
    rows = [
        [each.name, *map(figure, each.range or (None, None)), each.definition] for each in variables
    ]
    head = ["variable", "lowest", "highest", "definition"]
    return View(predictor.recipe.target, predictor.expression, head, rows)


def of_result(
    front: Sequence[Model], baselines: Sequence[Baseline], target: str, notes: Sequence[str]
) -> View:
    selected = next(model for model in front if model.selected)
    rows = []
    for position, model in enumerate(front):
        name = f"{position} (selected)" if model.selected else str(position)
        rows.append([name, str(model.size), *_rmses(model.errors), model.display or NETWORK])
    rows += [["baseline", "", *_rmses(each.errors), each.name] for each in baselines]
    head = ["model", "size", *(f"{part} RMSE" for part in PARTS), "formula"]
    return View(target, selected.display, head, rows, [*selected.explanation, *notes])


def _rmses(errors: PartErrors) -> list[str]:
    return [figure(own.rmse if own else None) for _, own in errors]


def of_savings(savings: Savings, applied: Dossier) -> View:
    totals = {"total": savings, "cost": savings.cost, "carbon": savings.carbon}
    rows = [_totals(name, own) for name, own in totals.items() if own]
    rows += [_totals(name, own) for name, own in savings.windows.items()]
    rows += [_totals(month.month, month) for month in savings.months]
    level = f"{100 * savings.confidence:g}% range"
    head = [savings.unit or "", "predicted", "actual", "avoided", "fraction", level]
    doubts = [
        f"{check.name} ({check.status}): {check.detail}"
        for check in savings.checks
        if check.status != "pass"
    ]
    target = applied.fit.source.recipe.target
    return View(target, applied.model.display, head, rows, [*doubts, *savings.notes])


def of_portfolio(portfolio: Portfolio) -> View:
    total, rows = portfolio.total, []
    for meter in portfolio.meters:
        name = f"{meter.meter} (comparison)" if meter.comparison else meter.meter
        own = meter.net or meter.savings
        remark = meter.problem.detail if meter.problem else meter.attention
        rows.append([*(_totals(name, own) if own else [name, *[""] * 5]), remark or ""])
    level = f"{100 * total.confidence:g}% range" if total else "range"
    head = [(total and total.unit) or "", "predicted", "actual", "avoided", "fraction", level, ""]
    if total:
        change = total.common_change
        remark = "" if change is None else f"Less the comparison group's {percent(change)}."
        rows.append([*_totals("total", total), remark])
    return View(None, "", head, rows, portfolio.notes)


def _totals(name: str, own: Totals) -> list[str]:
    amounts = map(figure, (own.predicted, own.actual, own.avoided))
    return [name, *amounts, percent(own.fraction), f"{figure(own.low)} to {figure(own.high)}"]


def months(savings: Savings) -> pl.DataFrame:
    rows = [month.model_dump(exclude={"peak"}) for month in savings.months]
    return pl.DataFrame(rows, infer_schema_length=None).select("month", pl.exclude("month"))
