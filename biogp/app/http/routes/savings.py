"""Savings: metered or in a typical year, and stored with all that a reviewer needs."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import computed_field

from biogp.app.http import dossiers, new_rows, row_requests, tabular
from biogp.app.http.routes.models import Stored
from biogp.app.http.row_requests import SAVINGS, TYPICAL
from biogp.app.http.service import Cursor, IdempotencyKey, Limit, Service, ServiceOf
from biogp.app.schemas import Page, Savings, SavingsSummary
from biogp.engine.buildings.savings import reckon
from biogp.engine.buildings.savings.typical import typical_year
from biogp.engine.buildings.savings.workbook import book
from biogp.engine.buildings.savings.workbook.rows import TOO_MANY_ROWS, rows_of
from biogp.engine.common.problems import InputError
from biogp.engine.model.export.sheets import MEDIA_TYPE as XLSX
from biogp.engine.reports import report
from biogp.engine.reports.charts.savings import by_month
from biogp.engine.reports.charts.spec import Plot
from biogp.engine.reports.record import Case
from biogp.store import models, resources, savings, tables
from biogp.store.database import Database
from biogp.store.models import StoredModel

Metered = row_requests.SavingsBody | row_requests.SavingsUpload
Typical = row_requests.TypicalBody | row_requests.TypicalUpload
ModelId = Annotated[
    str | None, Query(pattern="^[0-9a-f]{24}$", description="Only the savings that use this model.")
]
router = APIRouter(prefix="/v1", tags=["savings"])


class PlottedSavings(Savings):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def plot(self) -> Plot:
        return by_month(self)


def _reckoned(database: Database, model: StoredModel, given: Metered) -> reckon.Reckoning:
    source = new_rows.source_of(given, model, database)
    files = new_rows.files_of(given, model, database)
    return reckon.savings(models.fit_of(database, model), source, given, files)


def _store_metered(
    service: Service, model: StoredModel, key: str | None, given: Metered
) -> PlottedSavings:
    database = service.database

    def save(request: resources.Request) -> tables.Saving:
        return savings.save(database, _reckoned(database, model, given), request, model)

    row = service.once(tables.Saving, key, [model.id, *given.identity()], save)
    return PlottedSavings.stored(row)


def _store_typical(
    service: Service, model: StoredModel, key: str | None, given: Typical
) -> PlottedSavings:
    database = service.database

    def save(request: resources.Request) -> tables.Saving:
        after = models.load(database, given.after)
        weather = new_rows.weather_of(given, database)
        fits = models.fit_of(database, model), models.fit_of(database, after)
        found = typical_year(*fits, weather, given, new_rows.files_of(given, model, database))
        return savings.save(database, found, request, model, after)

    row = service.once(tables.Saving, key, [model.id, *given.identity()], save)
    return PlottedSavings.stored(row)


@router.post("/models/{id}/savings", openapi_extra=SAVINGS.openapi())
async def work_out_savings(
    model: Stored, request: Request, service: ServiceOf, idempotency_key: IdempotencyKey = None
) -> PlottedSavings:
    """Predicted, actual and avoided energy over a period after the fit's. The answer is stored.

    A failed check that `accept` does not name gives a 422 with `checks`.
    """
    return await SAVINGS.answer(request, partial(_store_metered, service, model, idempotency_key))


@router.post("/models/{id}/typical-year", openapi_extra=TYPICAL.openapi())
async def work_out_typical_year(
    model: Stored, request: Request, service: ServiceOf, idempotency_key: IdempotencyKey = None
) -> PlottedSavings:
    """This model less the model `after`, on a typical year's weather. The answer is stored."""
    return await TYPICAL.answer(request, partial(_store_typical, service, model, idempotency_key))


@router.post("/models/{id}/report", response_class=HTMLResponse, openapi_extra=SAVINGS.openapi())
async def get_report_with_savings(model: Stored, request: Request, service: ServiceOf) -> Response:
    """The report with savings. It takes what `/savings` takes, and stores nothing."""

    def render(given: Metered) -> Response:
        found = _reckoned(service.database, model, given)
        baseline = dossiers.gather(service.database, model.origin)
        applied = baseline.as_applied(found.baseline)
        case = Case(found.savings, given, {}, applied, None, rows_of(found))
        return dossiers.report_page(baseline, case, None)

    return await SAVINGS.answer(request, render)


@router.get("/savings")
def list_savings(
    service: ServiceOf, limit: Limit = 50, cursor: Cursor = None, model: ModelId = None
) -> Page[SavingsSummary]:
    conditions = [savings.uses(model)] if model else []
    rows, next = resources.page(service.database, tables.Saving, limit, cursor, *conditions)
    return Page(items=[SavingsSummary.stored(row) for row in rows], next=next)


@router.get("/savings/{id}")
def get_savings(id: str, service: ServiceOf) -> PlottedSavings:
    return PlottedSavings(**dict(dossiers.saving(service.database, id)))


@router.get("/savings/{id}/plots")
def get_savings_plots(id: str, service: ServiceOf) -> report.Charts:
    """Vega-Lite specs: use against the baseline over time, and the saving by month."""
    return report.charts_of(dossiers.case(service.database, id))


@router.get("/savings/{id}/report", response_class=HTMLResponse)
def get_savings_report(id: str, service: ServiceOf, name: dossiers.Name = None) -> Response:
    """One self-contained page that prints well: the saving, and then its baseline."""
    case = dossiers.case(service.database, id)
    return dossiers.report_page(case.applied.as_fitted, case, name)


@router.get(
    "/savings/{id}/export", response_class=Response, responses={200: {"content": {XLSX: {}}}}
)
def export_savings(id: str, service: ServiceOf, format: Literal["xlsx"] = "xlsx") -> Response:
    """A workbook with the reporting rows, and live formulas from the weather to the totals."""
    database = service.database
    found = dossiers.saving(database, id)
    title = dossiers.title(database, models.load(database, found.model), found.name)
    name = tabular.file_name(title, "savings", format)
    return tabular.attachment(_workbook(database, found), name, XLSX)


def _workbook(database: Database, found: Savings) -> bytes:
    ids = filter(None, [found.model, found.after_model])
    predictors = [models.load(database, each).predictor for each in ids]
    rows = savings.rows(database, found.id)
    if rows is None:
        raise InputError(TOO_MANY_ROWS)
    return book.write(found, found.params, found.references, predictors, rows)


@router.delete("/savings/{id}", status_code=204)
def delete_savings(id: str, service: ServiceOf) -> None:
    savings.remove(service.database, id)
