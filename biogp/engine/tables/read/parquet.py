"""A Parquet file's columns. Numbers stay numbers; all else becomes text, typed as a CSV's is."""

import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.problems import InputError, first_line, listed
from biogp.engine.tables.read.columns import numbers_or_text
from biogp.engine.tables.read.part import Part

SIGNATURE = b"PAR1"
FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
FIRST_ROWS, GROWTH = 64, 4  # of the runs of rows in which text is measured


def part(raw: bytes, notes: list[str]) -> Part:
    try:
        lazy = pl.scan_parquet(raw)
        schema = lazy.collect_schema()
        rows = lazy.select(pl.len()).collect().item()
        limits.check_shape(rows, len(schema))
        flat = [place for place, kind in enumerate(schema.dtypes()) if not kind.is_nested()]
        _check_size(lazy.select(pl.nth(flat)), rows, len(raw))
        stored = lazy.select(pl.nth(flat)).collect()
    except FAILURES as error:
        raise InputError(f"The Parquet file cannot be read: {first_line(error)}.") from None
    frame = pl.DataFrame([column for column in map(_plain, stored) if column is not None])
    if left_out := [name for name in schema if name not in frame.columns]:
        odd = f"{listed(left_out)}, whose cells are not single numbers, times or text."
        if not frame.width:
            raise InputError(f"The Parquet file has only {odd}")
        notes.append(f"Left out {odd}")
    if durations := [name for name, kind in schema.items() if kind == pl.Duration]:
        notes.append(f"Read the durations in {listed(durations)} as seconds.")
    if frame.is_empty():
        raise InputError("The file has no rows.")
    return Part(frame)


def _check_size(lazy: pl.LazyFrame, rows: int, file_bytes: int) -> None:
    """Encodings hide how long the text is. Ever longer runs show it before it is all unpacked."""
    limit = limits.table_from(file_bytes)
    most_bytes = limits.Limit(limit.most, f"{limit.what} (send it as CSV)")
    schema = lazy.collect_schema()
    cell_bytes = most_bytes.check(rows * len(schema) * limits.CELL_BYTES)
    lengths = [_lengths(pl.nth(place), kind) for place, kind in enumerate(schema.dtypes())]
    of_text = [each for each in lengths if each is not None]
    start, count, letters = 0, FIRST_ROWS, 0
    while of_text and start < rows:
        for column in lazy.slice(start, count).select(of_text).collect():
            limits.CELL_LENGTH.check(int(column.fill_null(0).to_numpy().max(initial=0)))
            letters += int(column.cast(pl.Int64).sum())
        most_bytes.check(cell_bytes + limits.UNPACKED_BYTES.check(letters))
        start, count = start + count, count * GROWTH


def _lengths(column: pl.Expr, kind: pl.DataType) -> pl.Expr | None:
    """In bytes. None for cells of a fixed size."""
    if isinstance(kind, pl.BaseExtension):
        return _lengths(column.ext.storage(), pl.Series(dtype=kind).ext.storage().dtype)
    if kind in (pl.Categorical, pl.Enum):
        return column.cat.len_bytes()
    if kind == pl.Binary:
        return column.bin.size()
    return column.str.len_bytes() if kind == pl.String else None


def _plain(series: pl.Series) -> pl.Series | None:
    """None for what has no text, such as bytes that are not UTF-8."""
    if isinstance(series.dtype, pl.BaseExtension):
        series = series.ext.storage()
    try:
        return None if series.dtype.is_nested() else numbers_or_text(series)
    except FAILURES:
        return None
