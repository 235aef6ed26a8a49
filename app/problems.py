"""Every error becomes an application/problem+json answer here (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, ValidationError
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from biogp.engine.limits import TooLargeError
from biogp.engine.problems import InputError, explain
from biogp.store.resources import ConflictError, NotFoundError

MEDIA_TYPE = "application/problem+json"
STATUSES = {NotFoundError: 404, ConflictError: 409, TooLargeError: 413}


class Problem(BaseModel):
    model_config = ConfigDict(extra="allow")

    title: str
    status: int
    detail: str


CONTENT = {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}
RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The `detail` names the cause.", "content": CONTENT},
    503: {"description": "The database is down.", "content": CONTENT},
}


def problem(
    status: int, detail: str, headers: Mapping[str, str] | None = None, **details: object
) -> JSONResponse:
    detail = detail.encode(errors="backslashreplace").decode()
    body = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail, **details}
    return JSONResponse(body, status, headers, MEDIA_TYPE)


async def _answer(_: Request, error: Exception) -> JSONResponse:
    match error:
        case InputError():
            return problem(STATUSES.get(type(error), 422), str(error), None, **error.details)
        case RequestValidationError() | ValidationError():
            return problem(422, explain(error.errors()))
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
        case OperationalError():
            return problem(503, "The database does not answer. Try again.", {"Retry-After": "2"})
    return problem(500, "The server failed. Its log has the details.")


def install(api: FastAPI) -> None:
    kinds = InputError, RequestValidationError, ValidationError, HTTPException, OperationalError
    for kind in (*kinds, Exception):
        api.add_exception_handler(kind, _answer)
