"""Tables and files as answers."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import polars as pl
from fastapi import Response
from fastapi.responses import HTMLResponse, StreamingResponse

from biogp.engine.tables.batches import batches
from biogp.engine.tables.spelling import unused_name
from biogp.engine.tables.write import as_csv

LONGEST_NAME = 80
UNSTREAMED_ROWS = 1000  # an answer of so few takes little memory, even with 2,000 inputs
ALSO_CSV: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


def csv(frame: pl.DataFrame) -> Response:
    return CsvResponse(as_csv(frame))


def file_name(title: str, kind: str, suffix: str) -> str:
    """Of letters and digits alone, so that it is safe in a header and on any disk."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title))
    stem = "_".join(words)[:LONGEST_NAME]
    return f"{stem}_{kind}.{suffix}" if stem else f"{kind}.{suffix}"


def disposition(name: str, kind: str = "attachment") -> dict[str, str]:
    """RFC 6266: in ASCII, and in full for clients that read UTF-8."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    full = "" if plain == name else f"; filename*=UTF-8''{quote(name)}"
    plain = re.sub(r"[^\w.]", "_", plain)
    return {"Content-Disposition": f'{kind}; filename="{plain}"{full}'}


def attachment(content: str | bytes, name: str, media_type: str) -> Response:
    return Response(content, media_type=media_type, headers=disposition(name))


def page(html: str, name: str) -> Response:
    """A browser shows it, and saves it under that name."""
    return HTMLResponse(html, headers=disposition(name, "inline"))


def beside(frame: pl.DataFrame, inputs: pl.DataFrame | None) -> pl.DataFrame:
    for series in inputs.get_columns() if inputs is not None else ():
        frame = frame.with_columns(series.alias(unused_name(series.name, frame.columns)))
    return frame


def parallel_lists(frame: pl.DataFrame, inputs: pl.DataFrame | None = None) -> Response:
    """A stream passes each piece between two threads, which is slower than a short answer."""
    pieces = _as_json(frame, inputs)
    if len(frame) <= UNSTREAMED_ROWS:
        return Response("".join(pieces), media_type="application/json")
    return StreamingResponse(pieces, media_type="application/json")


def _as_json(frame: pl.DataFrame, inputs: pl.DataFrame | None) -> Iterator[str]:
    yield "{"
    yield from _members(frame)
    if inputs is not None and inputs.width:
        yield ',"inputs":{'
        yield from _members(inputs)
        yield "}"
    yield "}\n"


def _members(frame: pl.DataFrame) -> Iterator[str]:
    """Each column as a list under its name, a batch of rows at a time."""
    for place, column in enumerate(frame):
        yield "," * bool(place) + json.dumps(column.name, ensure_ascii=False) + ":["
        for number, batch in enumerate(batches(column)):
            line = batch.implode().to_frame("v").write_ndjson()
            yield "," * bool(number) + line.removeprefix('{"v":[').removesuffix("]}\n")
        yield "]"
