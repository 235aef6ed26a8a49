"""Forms, as curl -F and curl -d send them."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, BinaryIO, ClassVar, Self

from fastapi import Depends, UploadFile
from fastapi import Request as HttpRequest
from pydantic import Field
from sqlalchemy.exc import IntegrityError
from starlette.datastructures import ImmutableMultiDict

from biogp.engine.common.problems import InputError
from biogp.engine.params.fit import FitParams, Where
from biogp.engine.params.strict import Strict
from biogp.engine.tables import plain
from biogp.engine.tables.content import Content
from biogp.engine.tables.files import MAX_FILES, table_of
from biogp.engine.tables.options import JoinOptions, ReadOptions
from biogp.engine.tables.table import Table
from biogp.store import datasets
from biogp.store.database import Database
from biogp.store.resources import Request
from biogp.store.tables import Dataset

Fields = dict[str, list[Any]]  # any field may be repeated
MULTIPART = "multipart/form-data"
AS_JSON = "params", "options", "join"


class Upload(Strict):
    settings: ClassVar[tuple[type[Strict], ...]] = plain.READING
    """Their fields may be given plainly."""

    file: list[UploadFile] = Field(min_length=1, max_length=MAX_FILES)
    """Several are joined by time; the first sets the periods."""
    options: list[ReadOptions] = []
    """One object for all files, or a list in their order."""
    join: JoinOptions | None = None

    @classmethod
    def from_fields(cls, fields: Fields) -> Self:
        given, own = cls.sort(fields)
        options, join = plain.for_reading(given, (), own.get("options"), own.get("join"))
        return cls.model_validate(own | {"options": options, "join": join})

    @classmethod
    def sort(cls, fields: Fields) -> tuple[dict[str, Any], dict[str, Any]]:
        """The plain settings, and the values of the form's own fields."""
        plain.refuse_unknown(fields, {**cls.model_fields, **plain.fields(*cls.settings)})
        given, own = plain.apart(fields, *cls.settings)
        return given, {name: _value(name, own[name]) for name in own if own[name] != [""]}

    @classmethod
    def openapi(cls) -> dict[str, Any]:
        return {"requestBody": {"required": True, "content": {MULTIPART: cls.described()}}}

    @classmethod
    def described(cls) -> dict[str, Any]:
        schema = inlined(cls.model_json_schema())
        fields = plain.fields(*cls.settings).items()
        schema["properties"] |= {name: _described(field) for name, field in fields}
        return {"schema": schema}

    @property
    def files(self) -> list[tuple[str, BinaryIO]]:
        return list(zip(self.names, (file.file for file in self.file), strict=True))

    @property
    def names(self) -> list[str]:
        return [(file.filename or "upload").replace("\0", "") for file in self.file]

    def table(self, where: Where | None = None) -> Table:
        return table_of(self.files, self.options, self.join, where or {})

    def identity(self) -> list[str | Content]:
        """All that makes this upload the one that it is."""
        return [self.model_dump_json(exclude={"file"}), *(content for _, content in self.files)]

    def save(self, database: Database, table: Table, request: Request) -> Dataset:
        names, contents = zip(*self.files, strict=True)
        return datasets.save(database, names, contents, table, request)

    @contextmanager
    def saved_for_work(self, database: Database, table: Table) -> Iterator[str]:
        """The id of its dataset, which is removed again if the work is refused."""
        dataset = self.save(database, table, Request(database.owner or ""))
        try:
            yield dataset.id
        except InputError, IntegrityError:
            datasets.remove(database, dataset.id)
            raise


class FitUpload(Upload):
    settings = plain.FITTING

    target: str
    """The column to predict."""
    params: FitParams = FitParams()

    @classmethod
    def from_fields(cls, fields: Fields) -> Self:
        given, own = cls.sort(fields)
        whole = {name: own.get(name) for name in AS_JSON}
        found = plain.for_fit(given, [str(own.get("target"))], **whole)
        return cls.model_validate(own | found._asdict())


def _value(name: str, values: list[Any]) -> Any:
    if name == "file":
        return values
    value = plain.one(name, values)
    return plain.decoded(name, value) if name in AS_JSON else value


def _described(field: plain.Field) -> dict[str, Any]:
    text: dict[str, Any] = {"type": "string"} | ({"enum": field.choices} if field.choices else {})
    schema = {"type": "array", "items": text} if field.is_repeated else text
    hint = {"pairs": "Each is `name=value`, or a JSON object.", "json": "As JSON."}.get(field.form)
    return schema | {"description": " ".join(filter(None, [field.description, hint]))}


def inlined(schema: Any, definitions: dict[str, Any] | None = None) -> Any:
    """A schema with its references written out, since it stands outside the API's own."""
    if isinstance(schema, list):
        return [inlined(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    definitions = schema.get("$defs", definitions)
    if "$ref" in schema and definitions:
        return inlined(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {key: inlined(value, definitions) for key, value in schema.items() if key != "$defs"}


def as_fields(*parts: ImmutableMultiDict[str, Any]) -> Fields:
    fields: Fields = {}
    for part in parts:
        for name, value in part.multi_items():
            if name != "file" and not isinstance(value, str):
                raise InputError(f"{name[:200]!r} was sent as a file. Only `file` takes one.")
            fields.setdefault(name, []).append(value)
    return fields


async def _form(request: HttpRequest) -> AsyncIterator[Fields]:
    """The form's files stay open until the answer is sent."""
    async with request.form() as form:
        yield as_fields(form)


FormFields = Annotated[Fields, Depends(_form)]
