"""Datasets: uploaded tables."""

import numpy as np
from fastapi import APIRouter, Response
from pydantic import Field

from biogp.app.http import tabular
from biogp.app.http.service import Cursor, IdempotencyKey, Limit, ServiceOf
from biogp.app.http.uploads import FormFields, Upload
from biogp.app.schemas import Dataset, Items, Page, Preview
from biogp.engine.buildings.targets import likeliest_first
from biogp.engine.params.strict import Strict
from biogp.engine.portfolios.columns import likely_meters
from biogp.engine.tables.files import MAX_FILES, read_files_again
from biogp.engine.tables.options import JoinOptions, ReadOptions
from biogp.engine.tables.table import rows_by_name
from biogp.engine.tables.time.join import join
from biogp.store import datasets, resources, tables
from biogp.store.resources import Request

router = APIRouter(prefix="/v1/datasets", tags=["datasets"])


@router.post("", status_code=201, openapi_extra=Upload.openapi())
def upload_dataset(
    fields: FormFields,
    service: ServiceOf,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Dataset:
    upload = Upload.from_fields(fields)

    def create(request: Request) -> tables.Dataset:
        return upload.save(service.database, upload.table(), request)

    row = service.once(tables.Dataset, idempotency_key, upload.identity(), create)
    return _created(row, response)


class JoinRequest(JoinOptions):
    datasets: list[str] = Field(min_length=1, max_length=MAX_FILES)
    """The first sets the periods."""


@router.post("/join", status_code=201)
def join_datasets(
    body: JoinRequest,
    service: ServiceOf,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Dataset:
    """Join by time: finer datasets are averaged into the periods, and coarser ones repeated."""
    database = service.database

    def create(request: Request) -> tables.Dataset:
        options = JoinOptions.model_validate(body.model_dump(exclude={"datasets"}))
        table = join([datasets.load(database, id) for id in body.datasets], options)
        return datasets.save_joined(database, body.datasets, table, request)

    row = service.once(tables.Dataset, idempotency_key, [body.model_dump_json()], create)
    return _created(row, response)


class Rereading(Strict):
    """Each value replaces the dataset's own, and all others stay."""

    options: list[ReadOptions] = []
    """One for all files, or one each."""
    join: JoinOptions = JoinOptions()
    first: int = Field(0, ge=0)
    """The place of the file that is to set the periods."""


NO_CHANGE = Rereading()


@router.post("/{id}/reread", status_code=201)
def read_again(
    id: str,
    service: ServiceOf,
    response: Response,
    body: Rereading = NO_CHANGE,
    idempotency_key: IdempotencyKey = None,
) -> Dataset:
    """A new dataset from the same files, with other options."""
    database = service.database

    def create(request: Request) -> tables.Dataset:
        files, origin = datasets.originals(database, id)
        files, table = read_files_again(files, origin, body.options, body.join, body.first)
        names, contents = zip(*files, strict=True)
        return datasets.save(database, names, contents, table, request)

    identity = id, body.model_dump_json(exclude_unset=True)
    return _created(service.once(tables.Dataset, idempotency_key, identity, create), response)


def _created(dataset: tables.Dataset, response: Response) -> Dataset:
    response.headers["Location"] = f"{router.prefix}/{dataset.id}"
    return Dataset.model_validate(dataset)


@router.get("")
def list_datasets(service: ServiceOf, limit: Limit = 50, cursor: Cursor = None) -> Page[Dataset]:
    rows, next = resources.page(service.database, tables.Dataset, limit, cursor)
    return Page(items=[Dataset.model_validate(row) for row in rows], next=next)


@router.get("/{id}")
def get_dataset(id: str, service: ServiceOf) -> Dataset:
    return Dataset.model_validate(resources.fetch(service.database, tables.Dataset, id))


@router.get("/{id}/data.csv", response_class=tabular.CsvResponse)
def get_data(id: str, service: ServiceOf) -> Response:
    """The table as it was read."""
    return tabular.csv(datasets.load(service.database, id).as_read())


@router.get("/{id}/preview")
def get_preview(id: str, service: ServiceOf, limit: Limit = 6) -> Preview:
    """The first rows, as they were read."""
    table = datasets.sample(service.database, id)
    rows = table.take(np.arange(min(limit, len(table)))).as_read().rows()
    return Preview(
        rows=rows,
        targets=likeliest_first(table),
        meters=likely_meters(table),
        joined=table.origin.joined_columns,
    )


@router.get("/{id}/values")
def get_values(id: str, column: str, service: ServiceOf) -> Items[str]:
    """A column's distinct values, as `where` and a portfolio name them."""
    table = datasets.load(service.database, id)
    return Items(items=list(rows_by_name(table[column])))


@router.delete("/{id}", status_code=204)
def delete_dataset(id: str, service: ServiceOf) -> None:
    """409 while any job uses it."""
    datasets.remove(service.database, id)
