"""Rows for a stored model to work on: given in JSON, named as a dataset, or uploaded."""

from typing import Any, Self

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, model_validator

from biogp.app.uploads import Upload
from biogp.engine.data.read import from_records
from biogp.engine.data.table import Table
from biogp.engine.params import Strict
from biogp.store import datasets
from biogp.store.database import Database


class NewRows(Strict):
    rows: list[dict[str, bool | float | str | None]] | None = Field(None, min_length=1)
    """Each maps the original column names to values."""
    dataset: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.rows is None) == (self.dataset is None):
            raise ValueError("Give either `rows` or `dataset`.")
        return self


async def table_of(request: Request, database: Database) -> Table:
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        async with request.form() as form:
            fields = {**form, "file": form.getlist("file")}
            return await run_in_threadpool(lambda: Upload.model_validate(fields).table)
    return await run_in_threadpool(_from_json, await request.body(), database)


def _from_json(body: bytes, database: Database) -> Table:
    given = NewRows.model_validate_json(body)
    return from_records(given.rows) if given.rows else datasets.load(database, str(given.dataset))


OPENAPI: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {"schema": NewRows.model_json_schema()},
            "multipart/form-data": {"schema": Upload.model_json_schema()},
        },
    }
}
