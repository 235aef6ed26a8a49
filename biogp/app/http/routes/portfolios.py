"""Portfolios: a job and a saving for each of many meters, and their total."""

from typing import Annotated, Any, Self

from fastapi import APIRouter, Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic.json_schema import SkipJsonSchema

from biogp.app.http import dossiers, tabular
from biogp.app.http.service import (
    CANCEL_SECONDS,
    MAY_WAIT,
    Cursor,
    IdempotencyKey,
    Limit,
    Service,
    ServiceOf,
    Wait,
    accepted,
)
from biogp.app.http.uploads import MULTIPART, Fields, Upload, as_fields, inlined
from biogp.app.schemas import Page, Portfolio, PortfolioSummary
from biogp.engine.portfolios import members, settings, summary
from biogp.engine.portfolios.params import MAX_METERS, PortfolioParams
from biogp.engine.reports import portfolio as report
from biogp.engine.reports import words
from biogp.store import datasets, portfolios, resources, studies, tables
from biogp.store.database import Database
from biogp.store.resources import ConflictError

MAX_FIELDS = 3 * MAX_METERS  # a form may name each meter, with its date
router = APIRouter(prefix="/v1/portfolios", tags=["portfolios"])


class PortfolioBody(PortfolioParams):
    dataset: str


class PortfolioUpload(Upload):
    settings = settings.MODELS

    portfolio: SkipJsonSchema[PortfolioParams]

    @classmethod
    def from_fields(cls, fields: Fields) -> Self:
        given, own = cls.sort(fields)
        found = settings.from_plain(given, own.get("options"), own.get("join"))
        return cls.model_validate(own | found._asdict())


BODIES = {
    "application/json": {"schema": inlined(PortfolioBody.model_json_schema())},
    MULTIPART: PortfolioUpload.described(),
}


@router.post(
    "",
    status_code=202,
    dependencies=[MAY_WAIT],
    responses={200: {"model": Portfolio, "description": "It ended within `Prefer: wait`."}},
    openapi_extra={"requestBody": {"required": True, "content": BODIES}},
)
async def submit_portfolio(
    request: Request,
    service: ServiceOf,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Portfolio:
    """On a stored `dataset`, or on the files of a form."""
    if request.headers.get("content-type", "").lower().startswith(MULTIPART):
        async with request.form(max_fields=MAX_FIELDS) as form:
            row = await run_in_threadpool(_from_form, as_fields(form), service, idempotency_key)
    else:
        row = await run_in_threadpool(_from_json, await request.body(), service, idempotency_key)
    service.wake(len(row.targets))
    portfolio = await _after(0, row.id, service)
    return accepted(portfolio, f"{router.prefix}/{row.id}", portfolio.status, response)


def _from_json(text: bytes, service: Service, key: str | None) -> tables.Study:
    body = PortfolioBody.model_validate_json(text)
    database = service.database

    def submit(request: resources.Request) -> tables.Study:
        table = datasets.load(database, body.dataset)
        plan = members.plan(table, body)
        service.check_room(len(plan.works))
        return portfolios.submit(database, body.dataset, table, plan, body, request)

    return service.once(tables.Study, key, [body.model_dump_json()], submit)


def _from_form(fields: Fields, service: Service, key: str | None) -> tables.Study:
    upload = PortfolioUpload.from_fields(fields)
    database = service.database

    def submit(request: resources.Request) -> tables.Study:
        table = upload.table()
        plan = members.plan(table, upload.portfolio)
        service.check_room(len(plan.works))
        with upload.saved_for_work(database, table) as dataset:
            return portfolios.submit(database, dataset, table, plan, upload.portfolio, request)

    return service.once(tables.Study, key, upload.identity(), submit)


def _summary(database: Database, row: tables.Study) -> PortfolioSummary:
    counts = portfolios.counts(database, row.id)
    own = {"counts": counts, "status": studies.status(counts, row)}
    return PortfolioSummary.model_validate(vars(row) | own)


def _described(database: Database, row: tables.Study) -> Portfolio:
    """The status is read first, so one that has ended comes with all its meters."""
    state, own = _summary(database, row), row.portfolio or {}
    found = summary.summarised(portfolios.outcomes(database, row.id), own["notes"])
    return Portfolio(**dict(state), **dict(found), params=own["params"])


async def _after(seconds: float, id: str, service: Service) -> Portfolio:
    row = await service.study_after(seconds, id, "portfolio")
    return await run_in_threadpool(_described, service.database, row)


@router.get("")
def list_portfolios(
    service: ServiceOf, limit: Limit = 20, cursor: Cursor = None
) -> Page[PortfolioSummary]:
    rows, next = studies.page(service.database, "portfolio", limit, cursor)
    return Page(items=[_summary(service.database, row) for row in rows], next=next)


@router.get("/{id}", response_model=Portfolio, responses=tabular.ALSO_CSV)
async def get_portfolio(
    id: str, service: ServiceOf, wait: Wait, accept: Annotated[str, Header()] = ""
) -> Any:
    """CSV on `Accept: text/csv`. There is no `total` until every meter has ended."""
    portfolio = await _after(wait, id, service)
    return tabular.csv(summary.as_frame(portfolio)) if "text/csv" in accept else portfolio


@router.get("/{id}/report", response_class=HTMLResponse)
def get_portfolio_report(id: str, service: ServiceOf, name: dossiers.Name = None) -> Response:
    """One self-contained page that prints well."""
    row = studies.fetch(service.database, id, "portfolio")
    portfolio = _described(service.database, row)
    if portfolio.status in tables.UNFINISHED:
        raise ConflictError("The portfolio has not ended. Wait for it, or cancel it.")
    files = dossiers.files_of(service.database, portfolio.dataset)
    name = name or portfolio.params.get("savings", {}).get("name")
    html = report.render(portfolio, files, (row.portfolio or {})["notes"], name)
    return tabular.page(html, tabular.file_name(name or words.stem(files), "report", "html"))


@router.post("/{id}/cancel")
async def cancel_portfolio(id: str, service: ServiceOf) -> Portfolio:
    """Answers once its jobs have stopped. Finished meters keep their savings."""
    await run_in_threadpool(studies.cancel, service.database, id, "portfolio")
    return await _after(CANCEL_SECONDS, id, service)


@router.delete("/{id}", status_code=204)
def delete_portfolio(id: str, service: ServiceOf) -> None:
    """Stops and deletes its jobs and their savings too."""
    studies.remove(service.database, id, "portfolio")
