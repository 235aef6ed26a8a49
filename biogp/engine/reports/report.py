"""The report: one HTML file that needs nothing else, and prints well."""

import numpy as np
from pydantic import BaseModel

from biogp.engine.buildings.faults.listing import WORDS, stamp
from biogp.engine.buildings.savings.applied import Fit
from biogp.engine.buildings.savings.params import SavingsParams
from biogp.engine.inputs.split import UNUSED
from biogp.engine.model.fitted import diagnostics
from biogp.engine.reports import pages, words
from biogp.engine.reports.charts import savings
from biogp.engine.reports.charts.front import front
from biogp.engine.reports.charts.model import of_model
from biogp.engine.reports.charts.schedule import DAYS
from biogp.engine.reports.charts.spec import PART_LABELS, Plot, target_title
from biogp.engine.reports.record import Case, Dossier

LEADING_INPUTS = 4  # that the first page names
FIRST_SENTENCES = 4  # a longer explanation would spill over from a saving's first page


class Charts(BaseModel):
    items: list[Plot]


class Plots(Charts):
    formula: str
    """The rounded formula, as MathML."""


def plots(dossier: Dossier) -> Plots:
    fit, record = dossier.fit, dossier.record
    recipe = fit.source.recipe
    errors = front(record.front, record.baselines, dossier.position, target=target_title(recipe))
    has_balance_points = fit.params.algorithm != "towt"
    own = of_model(fit.predictor.formula, fit.source, fit.parts, has_balance_points)
    return Plots(
        formula=pages.typeset(str(dossier.model.display), recipe.target), items=[errors, *own]
    )


def charts_of(case: Case) -> Charts:
    return Charts(items=[savings.series(case), savings.by_month(case.savings)])


def render(dossier: Dossier, case: Case | None = None, name: str | None = None) -> str:
    """With a saving, give the baseline as it was fitted: a refit has no errors on other rows."""
    fit, record = dossier.fit, dossier.record
    found = diagnostics(fit.predictor.formula, fit.source, fit.parts)
    inputs = [each for each in found.inputs if each.importance]
    inputs.sort(key=lambda each: -each.importance)
    charts = plots(dossier).items
    first_charts = [] if case else _first_charts(charts)
    reading_notes = [words.with_file_name(note, record.files) for note in fit.source.table.notes]
    return pages.render(
        "report.html",
        name=name or (case and case.savings.name) or words.building(record.files),
        dossier=dossier,
        model=dossier.model,
        record=record,
        target=target_title(fit.source.recipe),
        fit_params=fit.params,
        fitted_period=_fitted_period(fit),
        split=words.SPLITS.get(fit.params.split.method, ""),
        table=fit.source.table,
        notes=reading_notes + record.notes,
        origin=fit.source.recipe.origin,
        first_charts=first_charts,
        other_charts=[each for each in charts if each not in first_charts],
        diagnostics=found,
        inputs=inputs,
        leading=inputs[:LEADING_INPUTS],
        case=case,
        is_brief=len(dossier.model.explanation) <= FIRST_SENTENCES,
        savings=case and case.savings,
        params=case and case.params,
        saving_charts=charts_of(case).items if case else [],
        saving_settings=set(SavingsParams.model_fields),
        causes=WORDS,
        part_labels=PART_LABELS,
        days=DAYS,
    )


def _first_charts(charts: list[Plot]) -> list[Plot]:
    """Two that share the first page's width: a building's schedule or the fit, and a response."""
    first = {each.name: each for each in reversed(charts)}
    return [first.get("schedule", first["fit"]), first.get("response", first["residuals"])]


def _fitted_period(fit: Fit) -> str | None:
    if fit.source.recipe.clock is None:
        return None
    times = fit.source.times.take(np.flatnonzero(fit.parts != UNUSED))
    return words.period(stamp(int(times.local.min())), stamp(int(times.local_end.max())))
