"""Jobs: one fit each."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, ServerSentEvent

from biogp.app.http import dossiers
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
from biogp.app.http.statuses import described
from biogp.app.http.uploads import FitUpload, FormFields
from biogp.app.schemas import Items, Job, Model, Page
from biogp.engine.fitting.outlook import Outlook
from biogp.engine.params.fit import FitParams
from biogp.engine.params.strict import Strict
from biogp.engine.pipeline import prepare
from biogp.engine.reports.charts.front import front
from biogp.engine.reports.charts.spec import Plot
from biogp.engine.search.progress import Generation
from biogp.store import datasets, jobs, models, resources, tables
from biogp.store.database import UNAVAILABLE
from biogp.store.resources import NotFoundError, Request
from biogp.store.tables import UNFINISHED

EVENT_SECONDS = 0.4
ENDED: dict[int | str, dict[str, Any]] = {
    200: {"model": Job, "description": "The job ended within `Prefer: wait`."}
}
router = APIRouter(prefix="/v1", tags=["jobs"])


class JobRequest(Strict):
    dataset: str
    target: str
    params: FitParams = FitParams()


async def _job(id: str, service: ServiceOf) -> Job:
    return await service.statuses.of(service.database, id)


async def _after(seconds: float, job: Job, service: Service) -> Job:
    """The job once it has ended, or as it stands after that many seconds."""
    if job.status not in UNFINISHED or not seconds:
        return job
    await service.watcher.wait(job.id, seconds)
    return await _job(job.id, service)


def _accepted(row: tables.Job, service: Service, response: Response) -> Job:
    service.wake(1)
    job = Job.model_validate(row)
    with suppress(*UNAVAILABLE):  # it is stored, and a 503 would have the client send it again
        (job,) = described([row], service.database)
    return accepted(job, f"/v1/jobs/{job.id}", job.status, response)


@router.post(
    "/fit",
    status_code=202,
    responses=ENDED,
    dependencies=[MAY_WAIT],
    openapi_extra=FitUpload.openapi(),
)
def fit(
    fields: FormFields,
    service: ServiceOf,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Upload a table and start a job on it."""
    upload, database = FitUpload.from_fields(fields), service.database
    target, given = upload.target, upload.params

    def submit(request: Request) -> tables.Job:
        service.check_room(1)
        table, start = upload.table(given.where), models.start_of(database, given)
        params = prepare(table, target, given, start).params
        with upload.saved_for_work(database, table) as dataset:
            return jobs.submit(database, dataset, target, params, request, start, given)

    row = service.once(tables.Job, idempotency_key, upload.identity(), submit)
    return _accepted(row, service, response)


@router.post("/jobs", status_code=202, responses=ENDED, dependencies=[MAY_WAIT])
def submit_job(
    body: JobRequest,
    service: ServiceOf,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Start a job on a stored dataset."""
    database = service.database

    def submit(request: Request) -> tables.Job:
        service.check_room(1)
        table, start = datasets.load(database, body.dataset), models.start_of(database, body.params)
        params = prepare(table, body.target, body.params, start).params
        return jobs.submit(database, body.dataset, body.target, params, request, start, body.params)

    row = service.once(tables.Job, idempotency_key, [body.model_dump_json()], submit)
    return _accepted(row, service, response)


@router.post("/jobs/outlook")
def get_outlook(body: JobRequest, service: ServiceOf) -> Outlook:
    """What this job would use and leave out, or why it would be refused. Nothing is stored."""
    table = datasets.load(service.database, body.dataset)
    start = models.start_of(service.database, body.params)
    return Outlook.of(prepare(table, body.target, body.params, start))


@router.get("/jobs")
def list_jobs(
    service: ServiceOf, limit: Limit = 50, cursor: Cursor = None, studies: bool = True
) -> Page[Job]:
    """`studies=false` leaves out the jobs of studies."""
    conditions = [] if studies else [tables.Job.study.is_(None)]
    rows, next = resources.page(service.database, tables.Job, limit, cursor, *conditions)
    return Page(items=described(rows, service.database), next=next)


@router.get("/jobs/{id}")
async def get_job(job: Annotated[Job, Depends(_job)], service: ServiceOf, wait: Wait) -> Job:
    return await _after(wait, job, service)


@router.get("/jobs/{id}/events", response_class=EventSourceResponse)
async def stream_events(
    job: Annotated[Job, Depends(_job)], service: ServiceOf
) -> AsyncIterator[ServerSentEvent]:
    """A `progress` event for each change, then `done`. Each carries the job."""
    sent = None
    while job.status in UNFINISHED:
        if job != sent:
            yield ServerSentEvent(event="progress", data=(sent := job))
        try:
            job = await _after(EVENT_SECONDS, job, service)
        except UNAVAILABLE:
            continue
        except NotFoundError:
            job = job.model_copy(update={"status": tables.Status.CANCELED})
    yield ServerSentEvent(event="done", data=job)


@router.get("/jobs/{id}/history")
def get_history(id: str, service: ServiceOf) -> Items[Generation]:
    """A line a generation, thinned when long. It is empty until the job ends."""
    return Items[Generation].model_validate({"items": jobs.history(service.database, id)})


@router.get("/jobs/{id}/models")
def get_front(id: str, service: ServiceOf) -> Items[Model]:
    """The whole front, simplest first."""
    return Items[Model].model_validate({"items": models.front(service.database, id)})


@router.get("/jobs/{id}/plot")
def get_plot(job: Annotated[Job, Depends(_job)], service: ServiceOf) -> Plot:
    """The front so far, as a Vega-Lite spec."""
    baselines = job.result.baselines if job.result else []
    return front(dossiers.front(service.database, job.id), baselines, progress=job.progress)


@router.post("/jobs/{id}/cancel")
async def cancel_job(id: str, service: ServiceOf) -> Job:
    """Answers once the job has stopped. The front found so far is kept."""
    await run_in_threadpool(jobs.cancel, service.database, id)
    return await _after(CANCEL_SECONDS, await _job(id, service), service)


@router.delete("/jobs/{id}", status_code=204)
def delete_job(id: str, service: ServiceOf) -> None:
    """Stops the job if it runs, and deletes its models and their savings."""
    jobs.remove(service.database, id)
