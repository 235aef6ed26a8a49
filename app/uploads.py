"""Multipart uploads, as curl -F sends them."""

from functools import cached_property
from typing import Annotated, Any

from fastapi import UploadFile
from pydantic import BeforeValidator
from pydantic_core import from_json

from biogp.engine.data.read import read
from biogp.engine.data.table import Table
from biogp.engine.params import FitParams, Strict
from biogp.engine.problems import InputError
from biogp.store import datasets
from biogp.store.database import Database
from biogp.store.resources import Request
from biogp.store.tables import Dataset


def _json(text: Any) -> Any:
    if not isinstance(text, str):
        return text
    try:
        return from_json(text.strip() or "{}")
    except ValueError as error:
        raise InputError(f"This is not JSON: {error}.") from None


AsJson = BeforeValidator(_json)


class Upload(Strict):
    file: list[UploadFile]

    @cached_property
    def contents(self) -> list[bytes]:
        return [file.file.read() for file in self.file]

    @cached_property
    def table(self) -> Table:
        if len(self.file) > 1:
            raise InputError("Send one file.")
        return read(self.contents[0])

    def identity(self) -> list[str | bytes]:
        """All that makes this upload the one that it is."""
        return [self.model_dump_json(exclude={"file"}), *self.contents]

    def save(self, database: Database, request: Request) -> Dataset:
        name = " + ".join(file.filename or "upload" for file in self.file)
        return datasets.save(
            database, name.replace("\0", "")[:255], self.contents, self.table, request
        )


class FitUpload(Upload):
    target: str
    """The column to predict."""
    params: Annotated[FitParams, AsJson] = FitParams()
