"""Studies: targets x variants x repeats, as ordinary jobs."""

from functools import partial
from typing import Annotated, Any, Self

from fastapi import APIRouter, Header, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, model_validator

from biogp.app.http import tabular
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
from biogp.app.http.study_results import Study, as_frame, describe
from biogp.app.schemas import Page
from biogp.engine.fitting.choose import check_columns
from biogp.engine.fitting.start import Start
from biogp.engine.params.fit import FitParams
from biogp.engine.params.strict import Strict
from biogp.engine.pipeline import prepare
from biogp.store import datasets, models, resources, studies, tables

MAX_CELLS, MAX_JOBS = 500, 10_000
# Beyond so many values of the table in all, a study's other rows are prepared by their workers.
PREPARED_VALUES = 10_000_000
router = APIRouter(prefix="/v1/studies", tags=["studies"])


class StudyRequest(Strict):
    dataset: str
    targets: list[str] = Field(min_length=1)
    """None is an input for another, unless a variant's `inputs` names it."""
    variants: list[FitParams] = Field([FitParams()], min_length=1)
    repeats: int = Field(1, ge=1)
    """Repeat k uses each variant's seed + k, so variants with one seed share their splits."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        cells = len(self.targets) * len(self.variants)
        if cells > MAX_CELLS or cells * self.repeats > MAX_JOBS:
            raise ValueError(f"A study has at most {MAX_CELLS} rows and {MAX_JOBS:,} jobs.")
        return self


def _submit(body: StudyRequest, service: Service, request: resources.Request) -> tables.Study:
    service.check_room(len(body.targets) * len(body.variants) * body.repeats)
    table = datasets.load(service.database, body.dataset)
    cells: list[tuple[str, FitParams, Start | None]] = []
    starts = [models.start_of(service.database, variant) for variant in body.variants]
    for target in body.targets:
        for variant, start in zip(body.variants, starts, strict=True):
            params = _without_other_targets(variant, target, body.targets)
            values = (len(cells) + 1) * len(table) * table.frame.width
            if not cells or values <= PREPARED_VALUES:
                params = prepare(table, target, params, start).params
            else:
                check_columns(table, target, params)
            cells.append((target, params, start))
    variants = [each.model_dump(mode="json", exclude_unset=True) for each in body.variants]
    plan = body.model_dump() | {"variants": variants}
    return studies.submit(service.database, plan, cells, request)


def _without_other_targets(params: FitParams, target: str, targets: list[str]) -> FitParams:
    kept = target, *(params.inputs or ())
    excluded = params.exclude + [name for name in targets if name not in kept]
    return params.model_copy(update={"exclude": list(dict.fromkeys(excluded))})


async def _after(seconds: float, id: str, service: Service) -> Study:
    study = await service.study_after(seconds, id, "study")
    return await run_in_threadpool(describe, service.database, study)


@router.post(
    "",
    status_code=202,
    dependencies=[MAY_WAIT],
    responses={200: {"model": Study, "description": "It ended within `Prefer: wait`."}},
)
def submit_study(
    body: StudyRequest,
    service: ServiceOf,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Study:
    submit = partial(_submit, body, service)
    row = service.once(tables.Study, idempotency_key, [body.model_dump_json()], submit)
    service.wake(len(row.targets) * len(row.variants) * row.repeats)
    study = describe(service.database, row)
    return accepted(study, f"{router.prefix}/{row.id}", study.status, response)


@router.get("")
def list_studies(service: ServiceOf, limit: Limit = 20, cursor: Cursor = None) -> Page[Study]:
    rows, next = studies.page(service.database, "study", limit, cursor)
    service.check_light(*(row.id for row in rows))
    return Page(items=[describe(service.database, row) for row in rows], next=next)


@router.get("/{id}", response_model=Study, responses=tabular.ALSO_CSV)
async def get_study(
    id: str, service: ServiceOf, wait: Wait, accept: Annotated[str, Header()] = ""
) -> Any:
    """CSV on `Accept: text/csv`."""
    study = await _after(wait, id, service)
    return tabular.csv(as_frame(study)) if "text/csv" in accept else study


@router.post("/{id}/cancel")
async def cancel_study(id: str, service: ServiceOf) -> Study:
    """Answers once its jobs have stopped. Finished ones keep their results."""
    await run_in_threadpool(studies.cancel, service.database, id, "study")
    return await _after(CANCEL_SECONDS, id, service)


@router.delete("/{id}", status_code=204)
def delete_study(id: str, service: ServiceOf) -> None:
    """Stops and deletes its jobs too."""
    studies.remove(service.database, id, "study")
