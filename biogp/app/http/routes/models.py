"""Models: the formulas on a job's front."""

from enum import StrEnum
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse

from biogp.app.http import dossiers, new_rows, tabular
from biogp.app.http.row_requests import PREDICT, PredictBody, PredictUpload
from biogp.app.http.service import ServiceOf
from biogp.app.schemas import Model, Predictions
from biogp.engine.library import exports
from biogp.engine.model import fitted
from biogp.engine.model.predict import details
from biogp.engine.reports import report
from biogp.engine.statistics.diagnostics import Diagnostics
from biogp.store import models, resources, savings, tables

ExportFormat = StrEnum("ExportFormat", [*exports.EXPORTS])  # type: ignore[misc]
EXPORT_TYPES = [each.media_type for each in exports.EXPORTS.values()]
router = APIRouter(prefix="/v1/models/{id}", tags=["models"])


def _stored(id: str, service: ServiceOf) -> models.StoredModel:
    return models.load(service.database, id)


Stored = Annotated[models.StoredModel, Depends(_stored)]


@router.get("")
def get_model(id: str, service: ServiceOf) -> Model:
    return Model.model_validate(resources.fetch(service.database, tables.Model, id).content)


@router.get("/residuals.csv", response_class=tabular.CsvResponse)
def get_residuals(model: Stored, service: ServiceOf) -> Response:
    """Each row of the fit: its part of the split, and its actual and predicted values."""
    rows = models.fitted_rows(service.database, model)
    return tabular.csv(fitted.residuals(model.formula, *rows))


@router.get(
    "/export",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in EXPORT_TYPES}}},
)
def export_model(id: str, format: ExportFormat, model: Stored, service: ServiceOf) -> Response:
    """`saved` is the JSON model with the fit's rows, for Python and the command line."""
    suffix, media_type, _ = exports.EXPORTS[format]
    content = exports.write(format, model.predictor, lambda: dossiers.gather(service.database, id))
    name = tabular.file_name(dossiers.title(service.database, model), "model", suffix)
    return tabular.attachment(content, name, media_type)


@router.get("/diagnostics")
def get_diagnostics(model: Stored, service: ServiceOf) -> Diagnostics:
    """Tests on the training residuals, each term's standard error, and each input's importance."""
    return fitted.diagnostics(model.formula, *models.fitted_rows(service.database, model))


@router.get("/plots")
def get_plots(id: str, service: ServiceOf) -> report.Plots:
    """Vega-Lite specs, thinned for large tables, and the formula typeset."""
    return report.plots(dossiers.gather(service.database, id))


@router.post(
    "/predict",
    response_model=Predictions,
    responses=tabular.ALSO_CSV,
    openapi_extra=PREDICT.openapi(),
)
async def predict_rows(model: Stored, request: Request, service: ServiceOf) -> Response:
    """Null with a `reason` where there is no answer. CSV on `Accept: text/csv`."""
    as_csv = "text/csv" in request.headers.get("accept", "")

    def predict(given: PredictBody | PredictUpload) -> Response:
        source = new_rows.source_of(given, model, service.database)
        found, inputs = model.predictor.answer(source, given.confidence), None
        if given.details:
            outside, inputs = details(model.formula, source)
            found = found.with_columns(outside)
        if as_csv:
            return tabular.csv(tabular.beside(found, inputs))
        return tabular.parallel_lists(found, inputs)

    return await PREDICT.answer(request, predict)


@router.get("/report", response_class=HTMLResponse)
def get_report(id: str, service: ServiceOf, name: dossiers.Name = None) -> Response:
    """One self-contained page that prints well, with the model's latest saving if it has one."""
    database = service.database
    dossier, latest = dossiers.gather(database, id), savings.latest(database, id)
    if latest is None:
        return dossiers.report_page(dossier, None, name)
    return dossiers.report_page(dossier.as_fitted, dossiers.case(database, latest), name)
