"""Models: the formulas on a job's front."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from biogp.app import new_rows, tabular
from biogp.app.schemas import Model, Predictions
from biogp.app.service import ServiceOf
from biogp.engine import predict
from biogp.engine.formula.text import parse
from biogp.engine.statistics.diagnostics import Diagnostics, diagnose
from biogp.store import models, resources, tables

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
    table, parts = models.fitted_rows(service.database, model)
    return tabular.csv(predict.residuals(model.expression, model.recipe, table, parts))


@router.get("/diagnostics")
def get_diagnostics(model: Stored, service: ServiceOf) -> Diagnostics:
    """Tests on the training residuals, each term's standard error, and each input's importance."""
    return diagnose(
        parse(model.expression), model.recipe.rows(*models.fitted_rows(service.database, model))[0]
    )


@router.post(
    "/predict",
    response_model=Predictions,
    responses=tabular.ALSO_CSV,
    openapi_extra=new_rows.OPENAPI,
)
async def predict_rows(model: Stored, request: Request, service: ServiceOf) -> Response:
    """Null with a `reason` where there is no answer. CSV on `Accept: text/csv`."""
    table = await new_rows.table_of(request, service.database)
    answer = (
        tabular.csv if "text/csv" in request.headers.get("accept", "") else tabular.parallel_lists
    )
    return await run_in_threadpool(
        lambda: answer(predict.predict(model.expression, model.recipe, table))
    )
