"""The rows under a sheet's headers, as SpreadsheetML (ECMA-376, part 1, 18.3.1).

polars puts them together a column at a time, so no Python runs for a cell.
"""

import re
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape
from zipfile import ZIP64_LIMIT

import polars as pl
from xlsxwriter.utility import xl_col_to_name

from biogp.engine.common.problems import InputError
from biogp.engine.model.export.excel import ROW, within_limits
from biogp.engine.model.export.sheets import PREVIOUS, Column

FIRST_ROW = 2  # under the headers
BATCH_BYTES = 4 << 20  # of XML that is in memory at once
MARKUP_BYTES = 100  # at most, for a cell's tags, address and number, and its share of the row's
LONGEST_CELL = 32_767  # Excel's limit, in units of UTF-16
ROW_MARKS = re.compile(f"([{ROW}{PREVIOUS}])")
# What is written as _xHHHH_: all that XML cannot hold, and the start of text that looks like that.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# The columns of the frame that the XML is made from. A place follows each of the last two.
ROW_NUMBER, VALUE, ROW_BEFORE = "row", "value", "before"


def rows_xml(columns: Sequence[Column], styles: Sequence[str]) -> Iterator[bytes]:
    """In batches. `styles` has the index of each column's style."""
    frame = _frame(columns)
    batch_rows = max(BATCH_BYTES * len(frame) // _size(columns, frame), 1)
    cells = [_cell(place, column, styles[place]) for place, column in enumerate(columns)]
    start = pl.format('<row r="{}">', ROW_NUMBER)
    row = pl.concat_str(start, *cells, pl.lit("</row>"), ignore_nulls=True)
    for batch in frame.iter_slices(batch_rows):
        yield batch.select(row.str.join("")).item().encode()


def _frame(columns: Sequence[Column]) -> pl.DataFrame:
    """All that differs from row to row, as text that XML can hold."""
    height = max(len(each.cells) for each in columns)
    rows = pl.int_range(FIRST_ROW, FIRST_ROW + height, eager=True).cast(pl.String)
    found = {ROW_NUMBER: rows}
    for place, column in enumerate(columns):
        values = column.values().extend_constant(None, height - len(column.cells))
        if column.is_text:
            values = values.replace({text: _as_xml(text) for text in values.drop_nulls().unique()})
        found[f"{VALUE}{place}"] = values.cast(pl.String)
        if PREVIOUS in (column.formula or ""):
            found[f"{ROW_BEFORE}{place}"] = rows.set(values.is_null(), None).forward_fill().shift()
    return pl.DataFrame(found)


def _as_xml(text: str) -> str:
    units = text.encode("utf-16-le")[: 2 * LONGEST_CELL]
    fitting = units.decode("utf-16-le", errors="ignore")  # the cut may fall inside a character
    return escape(UNWRITABLE.sub(lambda mark: f"_x{ord(mark[0]):04X}_", fitting))


def _size(columns: Sequence[Column], frame: pl.DataFrame) -> int:
    """The XML's bytes, at most. It refuses what Excel or a plain zip archive cannot hold."""
    last_row, row_bytes = str(FIRST_ROW + len(frame) - 1), MARKUP_BYTES * len(columns)
    for column in columns:
        if column.formula:
            longest = within_limits(ROW_MARKS.sub(last_row, column.formula))
            row_bytes += len(escape(longest).encode())
    size = row_bytes * (len(frame) + 1) + int(frame.estimated_size())
    if size > ZIP64_LIMIT:
        raise InputError(
            f"With these formulas in each of {len(frame):,} rows, a sheet would take about 2 GiB "
            "or more. Use a smaller model, or fewer rows."
        )
    return size


def _cell(place: int, column: Column, style: str) -> pl.Expr:
    """Null for an empty cell."""
    value = pl.col(f"{VALUE}{place}")
    start = pl.format(f'<c r="{xl_col_to_name(place)}{{}}" s="{style}"', ROW_NUMBER)
    if column.is_text:
        text = '{} t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>'
        return pl.format(text, start, value)
    plain = pl.format("{}><v>{}</v></c>", start, value)
    if column.formula is None:
        return plain
    code = _code(place, column.formula)
    if PREVIOUS in column.formula:
        # It builds on the row before, so it starts from a plain number, and skips gaps.
        return pl.format("{}><f>{}</f><v>{}</v></c>", start, code, value).fill_null(plain)
    kind = pl.when(value.is_null()).then(pl.lit(' t="e"')).otherwise(pl.lit(""))
    return pl.format("{}{}><f>{}</f><v>{}</v></c>", start, kind, code, value.fill_null("#N/A"))


def _code(place: int, formula: str) -> pl.Expr:
    """With each row's own numbers in it, and with no equals sign, as a file has it."""
    numbers = {ROW: pl.col(ROW_NUMBER), PREVIOUS: pl.col(f"{ROW_BEFORE}{place}")}
    pieces = ROW_MARKS.split(escape(formula.removeprefix("=")))
    return pl.concat_str(numbers.get(piece, pl.lit(piece)) for piece in pieces)
