"""Every error becomes an application/problem+json answer here (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, ValidationError
from sqlalchemy.exc import DataError, IntegrityError
from starlette.exceptions import HTTPException

from biogp.engine.common.limits import TooLargeError
from biogp.engine.common.problems import InputError, explain
from biogp.store.database import UNAVAILABLE
from biogp.store.resources import BusyError, ConflictError, NotFoundError

MEDIA_TYPE = "application/problem+json"
RETRY = {"Retry-After": "2"}
STATUSES = {NotFoundError: 404, ConflictError: 409, BusyError: 429, TooLargeError: 413}
CODES = {
    401: "needs_key",
    403: "forbidden",
    404: "not_found",
    409: "conflict",
    413: "too_large",
    429: "busy",
    500: "failed",
    503: "unavailable",
}


class Problem(BaseModel):
    model_config = ConfigDict(extra="allow")

    title: str
    status: int
    code: str
    """Stable, as the wording of `detail` is not."""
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
    title, code = HTTPStatus(status).phrase, CODES.get(status, "bad_request")
    body = {"title": title, "status": status, "code": code, "detail": detail, **details}
    return JSONResponse(body, status, headers, MEDIA_TYPE)


def answer_to(error: Exception) -> JSONResponse:
    match error:
        case InputError():
            status = STATUSES.get(type(error), 422)
            headers = RETRY if status == 429 else None
            return problem(status, str(error), headers, code=error.code, **error.details)
        case RequestValidationError() | ValidationError():
            return problem(422, explain(error.errors()))
        case HTTPException(__cause__=OSError()) | OSError():
            return problem(503, "The server's disk is full or failing. Try again.", RETRY)
        case HTTPException():
            # FastAPI answers 400 for a body that it cannot parse, or that is nested too deeply.
            status = 422 if error.status_code == 400 else error.status_code
            return problem(status, error.detail, error.headers)
        case IntegrityError():
            return problem(409, "Another request changed what this one needs. Try again.")
        case DataError():
            return problem(422, "The request has a character, such as NUL, that cannot be stored.")
        case _ if isinstance(error, UNAVAILABLE):
            return problem(503, "The database is down or full. Try again.", RETRY)
    return problem(500, "The server failed. Its log has the details.")


def install(api: FastAPI) -> None:
    async def answer(_: Request, error: Exception) -> JSONResponse:
        return answer_to(error)

    kinds = InputError, RequestValidationError, ValidationError, HTTPException, OSError, DataError
    for kind in (*kinds, IntegrityError, *UNAVAILABLE, Exception):
        api.add_exception_handler(kind, answer)
