"""The first sheet: what was saved, and all that a reviewer must know before signing it."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from biogp.engine.buildings.faults.listing import WORDS
from biogp.engine.buildings.savings.answer import Savings, Totals
from biogp.engine.buildings.savings.params import SavingsParams
from biogp.engine.buildings.savings.workbook.months import PERCENT
from biogp.engine.buildings.savings.workbook.page import ALARM, Number, Page
from biogp.engine.buildings.savings.workbook.rows import ENERGY, RowsSheet, with_unit
from biogp.engine.formula.tree import names
from biogp.engine.model.predictor import Predictor

COUNT = "#,##0"
HOW_TO_READ = (
    "Times are local, and the end of a period is not part of it. "
    "On the sheet Rows, predicted is the model times the scale plus the adjustment, and actual is "
    "the reading times the scale. The scale turns the target into energy, as hours turn kW into "
    "kWh. Only rows with 1 under counts add to the totals. A smoothed input starts from a plain "
    "number, which carries any earlier weather. The margins, windows and peaks are plain numbers "
    "too, and do not follow changes to the rows."
)


def when(moment: str | datetime) -> str:
    """A time in ISO 8601, without seconds or a midnight that say nothing."""
    return re.sub(r"( 00:00)?(?<= \d\d:\d\d):00$", "", str(moment).replace("T", " "))


def write_summary(
    page: Page,
    found: Savings,
    params: SavingsParams,
    references: Mapping[str, str],
    models: Sequence[Predictor],
    rows: RowsSheet,
) -> None:
    kind = "Savings in a typical year" if found.after else "Savings"
    page.title(f"{kind}: {models[0].recipe.target}")
    for check in found.checks:
        if check.accepted:
            page.line(f"Failed, and accepted: {check.name}", check.detail, **ALARM)
    page.line("Unit", found.unit or "The target's header names none.")
    periods = {
        "Baseline": found.baseline,
        "Later model": found.after,
        "Typical year" if found.after else "Reporting period": found,
    }
    for name, each in periods.items():
        if each:
            page.line(name, f"{when(each.start)} up to {when(each.end)}, {each.rows:,} rows")
    _energy(page, found, rows)
    _at_rates(page, found, params, rows)
    _windows_and_peak(page, found)
    page.heading("Checks")
    for check in found.checks:
        status = "fail, accepted" if check.accepted else check.status
        page.line(check.name, status, check.detail, **(ALARM if check.accepted else {}))
    _changes(page, found, params)
    _left_out(page, found)
    _formulas(page, models)
    page.heading("Notes")
    for note in [*found.notes, HOW_TO_READ]:
        page.line(note)
    page.heading("Record")
    for name, text in references.items():
        page.line(name, text)
    for name in ("Reviewed by", "Date and signature"):
        page.line(name, "\n", bottom=4)


def _live(page: Page, name: str, value: float | None, code: str, shown_as: str = ENERGY) -> str:
    """A formula, and beside it the figure that it must come to."""
    return page.line(name, Number(value, shown_as, f"={code}"), Number(value, shown_as))


def _energy(page: Page, found: Savings, rows: RowsSheet) -> None:
    page.heading(with_unit("Energy", found.unit), "In this workbook", "As stored", align="right")
    predicted = _live(page, "Predicted", found.predicted, f"SUM({rows.whole('predicted')})")
    actual = _live(page, "Actual", found.actual, f"SUM({rows.whole('actual')})")
    avoided = _live(page, "Avoided", found.avoided, f"{predicted}-{actual}")
    _live(page, "Fraction of predicted", found.fraction, f"{avoided}/ABS({predicted})", PERCENT)
    noise = page.line("Margin for noise", Number(found.margin.noise, ENERGY))
    drift = page.line("Margin for drift", Number(found.margin.drift, ENERGY))
    margin, level = f"SQRT(SUMSQ({noise},{drift}))", f"{100 * found.confidence:g}% range"
    _live(page, f"{level}, low", found.low, f"{avoided}-{margin}")
    _live(page, f"{level}, high", found.high, f"{avoided}+{margin}")
    _live(page, "Rows that count", found.rows, f"SUM({rows.whole('counts')})", COUNT)


def _at_rates(page: Page, found: Savings, params: SavingsParams, rows: RowsSheet) -> None:
    for title, rate, totals in (("Cost", "price", found.cost), ("Carbon", "carbon", found.carbon)):
        if totals is None:
            continue
        page.heading(title, "In this workbook", "As stored", align="right")
        for name in ("predicted", "actual", "avoided"):
            code = f"SUMPRODUCT({rows.whole(name)},{rows.whole(rate)})"
            _live(page, f"{title}, {name}", getattr(totals, name), code)
        page.line(f"{title}, low", Number(totals.low, ENERGY))
        page.line(f"{title}, high", Number(totals.high, ENERGY))
        given = getattr(params, rate)
        source = f"The column {given!r}" if isinstance(given, str) else Number(given, "General")
        page.line(f"{title} of one {found.unit or 'unit'}", source)


def _windows_and_peak(page: Page, found: Savings) -> None:
    peak = with_unit("Peak", found.peak_unit)
    parts: list[tuple[str, Totals | None]] = [(peak, found.peak)]
    for name, window in found.windows.items():
        parts += [(f"Energy in {name}", window), (f"{peak} in {name}", window.peak)]
    fields = "predicted", "actual", "avoided", "low", "high"
    if found.peak or found.windows:
        page.heading("Peaks and windows", *map(str.capitalize, fields), align="right")
    for name, totals in parts:
        if totals:
            page.line(name, *(Number(getattr(totals, field), ENERGY) for field in fields))


def _changes(page: Page, found: Savings, params: SavingsParams) -> None:
    if found.adjustments:
        page.heading("Adjustments to the baseline", "Energy", "On rows that count", "Reason")
    for each in found.adjustments:
        energies = Number(each.energy, ENERGY), Number(each.applied, ENERGY)
        period = f"{when(each.start)} up to {when(each.end)}"
        page.line(period, *energies, each.reason, align="left")
    if found.events:
        page.heading("Lasting steps in use", "Change", "Energy a day", align="right")
    for event in found.events:
        page.line(event.date, Number(event.change, PERCENT), Number(event.energy_a_day, ENERGY))
    if params.trust_periods:
        page.heading("Readings taken on trust")
    for span in params.trust_periods:
        page.line(f"{when(span.start or 'the start')} up to {when(span.end or 'the end')}")


def _left_out(page: Page, found: Savings) -> None:
    lists = {
        "Left out of the totals": found.left_out,
        "Left out of the baseline": found.baseline.left_out,
        "Left out of the later model": found.after.left_out if found.after else [],
    }
    for title, spells in lists.items():
        if spells:
            page.heading(title, "From", "Up to", "Rows")
        for each in spells:
            rows = Number(each.rows, COUNT) if each.rows else "absent"
            page.line(WORDS[each.kind], when(each.start), when(each.end), rows, align="left")


def _formulas(page: Page, models: Sequence[Predictor]) -> None:
    for title, model in zip(("The baseline", "The later model"), models, strict=False):
        page.heading(f"{title}, as applied")
        page.line("Formula", model.expression)
        for variable in model.recipe.named(names(model.formula)):
            page.line(variable.name, variable.definition)
