"""From a file's bytes to a typed table."""

import charset_normalizer
import polars as pl

from biogp.engine.data.table import Table
from biogp.engine.data.write import FORMULA_START
from biogp.engine.problems import InputError, counted

MISSING = ["", "-", "--", "?", "na", "n/a", "#n/a", "nan", "null"]
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]


def read(raw: bytes) -> Table:
    if not raw.strip():
        raise InputError("The file is empty.")
    text = charset_normalizer.from_bytes(raw, cp_isolation=ENCODINGS, threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise InputError("The file is binary, not text. Save the table as CSV.")
    try:
        cells = pl.read_csv(text.output(), infer_schema=False)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"The file is not a CSV table: {str(error).splitlines()[0]}") from None
    if cells.is_empty():
        raise InputError("The file has a header but no rows.")
    notes: list[str] = []
    return Table(pl.DataFrame([typed(column, notes) for column in cells]), notes)


def typed(cells: pl.Series, notes: list[str]) -> pl.Series:
    cells = cells.str.strip_chars()
    cells = cells.set(cells.str.to_lowercase().is_in(MISSING).fill_null(False), None)
    numbers = cells.cast(pl.Float64, strict=False)
    numbers = numbers.set(~numbers.is_finite().fill_null(True), None)
    stray = cells.count() - numbers.count()
    if stray > 0.1 * cells.count():
        lowered = cells.str.to_lowercase()
        if lowered.is_in(["true", "false"]).all():
            return lowered
        return cells.str.replace(f"^'{FORMULA_START}", "$1")
    if stray:
        notes.append(f"{cells.name!r}: {counted(stray, 'cell')} with no number read as missing.")
    return numbers


def from_records(records: list[dict[str, float | bool | str | None]]) -> Table:
    """A table from rows that each map columns to values."""
    names = dict.fromkeys(name for record in records for name in record)
    columns = [
        pl.Series(
            name, ["" if record.get(name) is None else str(record[name]) for record in records]
        )
        for name in names
    ]
    notes: list[str] = []
    return Table(pl.DataFrame([typed(column, notes) for column in columns]), notes)
