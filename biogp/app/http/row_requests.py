"""Requests that bring rows for a stored model: in JSON, named as a dataset, or uploaded."""

from collections.abc import Callable
from typing import Any, Self

from fastapi import Request, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, PrivateAttr, TypeAdapter, model_validator

from biogp.app.http.uploads import MULTIPART, Fields, Upload, as_fields, inlined
from biogp.engine.buildings.savings.params import SavingsParams, TypicalParams
from biogp.engine.common.problems import InputError
from biogp.engine.inputs.recipe import Recipe
from biogp.engine.params.strict import Strict
from biogp.engine.tables import plain
from biogp.engine.tables.content import Content
from biogp.engine.tables.files import MAX_FILES, table_of
from biogp.engine.tables.options import JoinOptions, ReadOptions
from biogp.engine.tables.read import Records
from biogp.engine.tables.table import Table

URL_ENCODED = "application/x-www-form-urlencoded"
PLAIN_IN_JSON = {"accept", *plain.PERIOD_ENDS}  # whose plain forms hold in a JSON body too
OBJECT = TypeAdapter(dict[str, Any])


class NewRows(Strict):
    bulky = ("rows",)  # pydantic's JSON parser has refused any surrogate

    rows: Records | None = Field(None, min_length=1)
    """Each maps the original column names to values."""
    dataset: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.rows and self.dataset:
            raise ValueError("Give either `rows` or `dataset`.")
        return self

    def identity(self) -> list[str | Content]:
        return [self.model_dump_json()]


class NewFiles(Upload):
    file: list[UploadFile] = Field([], max_length=MAX_FILES)
    """Several are joined by time; the first sets the periods."""
    dataset: str | None = None
    _reading: dict[str, Any] = PrivateAttr({})

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.file and self.dataset:
            raise ValueError("Give either `file` or `dataset`.")
        return self

    @classmethod
    def from_fields(cls, fields: Fields) -> Self:
        """How to read the files is left open, since it depends on the model."""
        given, own = cls.sort(fields)
        reading, rest = plain.apart(given, *plain.READING)
        if reading and not own.get("file"):
            raise InputError(f"`{next(iter(reading))}` says how to read a `file`. There is none.")
        if isinstance(own.get("options"), dict):
            own["options"] = [own["options"]]
        form = cls.model_validate(own | _given(plain.merged(cls.settings[0], rest)))
        form._reading = reading
        return form

    def for_model(self, recipe: Recipe) -> tuple[list[ReadOptions], JoinOptions | None]:
        given = self._reading, [recipe.target], self.options, self.join
        return plain.for_new_rows(*given, recipe.origin.join)

    def weather(self) -> Table:
        options, join = plain.for_reading(self._reading, (), self.options, self.join)
        return table_of(self.files, options, join, {})

    def identity(self) -> list[str | Content]:
        reading = [repr(each) for each in sorted(self._reading.items())]
        return [*super().identity(), *reading]


class PredictParams(Strict):
    confidence: float = Field(0.9, gt=0, lt=1)
    details: bool = False
    """Adds the inputs, and which of them are out of range."""


class PredictUpload(NewFiles, PredictParams):
    settings = PredictParams, *plain.READING

    @model_validator(mode="after")
    def _check_given(self) -> Self:
        if not (self.file or self.dataset):
            raise ValueError("Give either `file` or `dataset`.")
        return self


class PredictBody(NewRows, PredictParams):
    @model_validator(mode="after")
    def _check_given(self) -> Self:
        if not (self.rows or self.dataset):
            raise ValueError("Give either `rows` or `dataset`.")
        return self


class SavingsBody(NewRows, SavingsParams):
    """With neither `rows` nor `dataset`, the fit's own dataset is used."""


class SavingsUpload(NewFiles, SavingsParams):
    """With neither `file` nor `dataset`, the fit's own dataset is used."""

    settings = SavingsParams, *plain.READING


class TypicalRequest(TypicalParams):
    after: str
    """The id of a model of the time after the retrofit."""


class TypicalBody(NewRows, TypicalRequest):
    """`rows` or `dataset` holds a typical year's weather."""


class TypicalUpload(NewFiles, TypicalRequest):
    """`file` or `dataset` holds a typical year's weather."""

    settings = TypicalRequest, *plain.READING


class Either[Body: NewRows, Form: NewFiles]:
    """A request that comes as JSON or as a form. Its query may hold plain fields too."""

    def __init__(self, body: type[Body], form: type[Form]) -> None:
        self._body, self._form = body, form

    def openapi(self) -> dict[str, Any]:
        body = {"schema": inlined(self._body.model_json_schema())}
        content = {"application/json": body, MULTIPART: self._form.described()}
        return {"requestBody": {"content": content}}

    async def answer[Answer](
        self, request: Request, work: Callable[[Body | Form], Answer]
    ) -> Answer:
        """`work` runs in a thread, while the form's files are open."""
        if await _is_form(request):
            async with request.form() as form:
                fields = as_fields(request.query_params, form)
                return await run_in_threadpool(lambda: work(self._form.from_fields(fields)))
        text, query = await request.body(), as_fields(request.query_params)
        return await run_in_threadpool(lambda: work(self._from_json(text, query)))

    def _from_json(self, text: bytes, query: Fields) -> Body:
        body = OBJECT.validate_json(text or "{}")
        for name in body.keys() & PLAIN_IN_JSON:
            query[name] = [*query.get(name, []), *plain.items(body.pop(name))]
        return plain.merged(self._body, query, body, name="")


async def _is_form(request: Request) -> bool:
    """curl -d calls all that it sends URL-encoded, JSON too."""
    kind = request.headers.get("content-type", "").lower()
    if kind.startswith(URL_ENCODED):
        return (await request.body()).lstrip()[:1] not in (b"{", b"[", b"")
    return kind.startswith("multipart/")


def _given(params: Strict) -> dict[str, Any]:
    return {name: getattr(params, name) for name in params.model_fields_set}


PREDICT = Either(PredictBody, PredictUpload)
SAVINGS = Either(SavingsBody, SavingsUpload)
TYPICAL = Either(TypicalBody, TypicalUpload)
