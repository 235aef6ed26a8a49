"""From text to a grid of cells, in which a row's index is its place in the file."""

import csv
import re

import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.problems import InputError, first_line
from biogp.engine.tables.read.formats import read_named
from biogp.engine.tables.read.part import Part
from biogp.engine.tables.spelling import ALIGNED, FileSpelling

SAMPLE_LINES, SAMPLE_BYTES = 300, 1 << 20  # of a file's start, which reach past any title
DIALECT_LINES, DIALECT_CHARACTERS = 25, 20_000  # for clevercsv, which is slow on more
FEW_LINES = 20  # so short a file is looked at whole
SEPARATORS = "\t;|,"
ONE_COLUMN = "\x1f"  # as a separator, it parts nothing
# Blanks that may part the columns of aligned text.
WIDE_BLANK, ANY_BLANK = r"[ \t]{2,}|\t", r"[ \t]+"
DATE_THEN_CLOCK = r"(\d[-/.]\d{1,4}) (\d{1,2}:\d\d)"
ONLY_NUMBERS = r"^[-+]?\.?\d[^a-zA-Z]*$"  # in a line
MARKUP = re.compile(r"""\s*(?:[\[\]{}]+,?\s*$|\{?"[^"]*"\s*:|</?[A-Za-z][^>]*>)""")


def with_plain_line_ends(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def part(text: bytes, table: int | None, known: FileSpelling, notes: list[str]) -> Part:
    """From UTF-8 with plain line ends."""
    if not text or text.isspace():
        raise InputError("The file is empty.")
    if named := read_named(text, notes, table):
        return named
    _refuse_markup(_sample(text))
    limits.ROWS.check(text.count(b"\n") - SAMPLE_LINES)
    _refuse_long_lines(text)
    separator = _known_separator(text, known) or _separator(text)
    if separator is None:
        return Part(_from_aligned(text), ALIGNED, is_grid=True)
    dialect = None if separator == ONE_COLUMN else separator
    return Part(_from_delimited(text, separator), dialect, is_grid=True)


def _refuse_markup(lines: list[str]) -> None:
    if len(lines) > 2 and 2 * sum(bool(MARKUP.match(line)) for line in lines) > len(lines):
        raise InputError("The file is JSON or XML with other text before it. Remove that text.")


def _refuse_long_lines(text: bytes) -> None:
    start, most = 0, limits.LINE_LENGTH.most
    while len(text) - start > most:
        end = text.rfind(b"\n", start, start + most + 1)
        if end < 0:
            limits.LINE_LENGTH.check(len(text) - start)
        start = end + 1


def _sample(text: bytes) -> list[str]:
    lines = text[:SAMPLE_BYTES].decode(errors="ignore").split("\n", SAMPLE_LINES)
    is_cut = len(lines) > 1 and (len(text) > SAMPLE_BYTES or len(lines) > SAMPLE_LINES)
    return [line for line in (lines[:-1] if is_cut else lines) if line.strip()]


def _known_separator(text: bytes, known: FileSpelling) -> str | None:
    """The one that parts some line into the most known headers. A row or two would not show it."""
    best, most = None, (0, 0)
    for line in _sample(text) if known.columns else ():
        for separator in SEPARATORS:
            names = [cell.strip(' "') for cell in line.split(separator)]
            found = sum(name in known.columns for name in names), len(names)
            if found[0] and found > most:
                best = separator if len(names) > 1 else ONE_COLUMN
                most = found
    return best


def _separator(text: bytes) -> str | None:
    """None for columns that are parted by blanks."""
    if declared := re.match(rb'"?sep=([,;|\t])', text, re.I):
        return declared[1].decode()
    lines = _sample(text)
    # The first lines may be a title, and the last a footer.
    start = len(lines) // 3 if len(lines) > FEW_LINES else 0
    body = "\n".join(lines[start : start + DIALECT_LINES])[:DIALECT_CHARACTERS]
    # A separator is in the header too; a decimal or thousands comma is not.
    worded = [line for line in lines if re.search(r"[^\W\d_eET]|[eET]\D", line)] or lines
    marks = [mark for mark in SEPARATORS if mark in body and any(mark in line for line in worded)]
    if len(marks) > 1:
        import clevercsv  # it takes a third of a second to load

        try:
            dialect = clevercsv.Detector().detect(body, marks, method="consistency")
        except clevercsv.Error:
            dialect = None
        return dialect.delimiter if dialect and dialect.delimiter else marks[0]
    return marks[0] if marks else next((mark for mark in "\t;|" if mark in body), None)


def _from_delimited(text: bytes, separator: str) -> pl.DataFrame:
    # A quote is special only at the start of a cell: 12" is a length.
    has_quotes = text.startswith(b'"') or f'{separator}"'.encode() in text or b'\n"' in text
    try:
        width = max(map(len, csv.reader(_sample(text), delimiter=separator)), default=1)
        rows = text.count(b"\n")
        limits.check_shape(rows, width)
        limits.table_from(len(text)).check(rows * width * limits.CELL_BYTES)
        return _with_spare_column(text, separator, '"' if has_quotes else None, width)
    except (pl.exceptions.PolarsError, csv.Error) as error:
        raise InputError(
            f"The file is not a table: {first_line(error)}. Is a quote left open?"
        ) from None


def _with_spare_column(text: bytes, separator: str, quote: str | None, width: int) -> pl.DataFrame:
    """It shows the rows that are longer than the header. Where none is, it takes no memory."""

    def parsed(columns: int) -> pl.DataFrame:
        return pl.read_csv(
            text,
            has_header=False,
            separator=separator,
            quote_char=quote,
            schema={str(index): pl.String for index in range(columns)},
            truncate_ragged_lines=columns > width,
            missing_columns="insert",
        )

    try:
        grid = parsed(width)
    except pl.exceptions.PolarsError:
        return parsed(width + 1)
    # In the others' chunks, or polars would copy all columns to line them up.
    lengths = grid.to_series().chunk_lengths()
    nothing = pl.Series(str(width), dtype=pl.String).clear(max(lengths))
    return grid.hstack([pl.concat(map(nothing.head, lengths), rechunk=False)])


def _from_aligned(text: bytes) -> pl.DataFrame:
    lines = pl.Series(text.decode().removesuffix("\n").split("\n"))
    lines = lines.str.replace(r"^\s*#", "").str.strip_chars()
    if (lines == "").all():
        raise InputError("The file is empty.")
    # A blank between a date and its clock time may be inside one cell.
    joined = lines.str.replace_all(DATE_THEN_CLOCK, "${1}T${2}")

    def widths(own: pl.Series, blank: str) -> pl.Series:
        return (own.str.count_matches(blank) + 1).set(own == "", None)

    def agreement(way: tuple[pl.Series, str]) -> tuple[bool, int]:
        counts = widths(*way).drop_nulls()
        width = counts.mode().max()
        return width != 1, int((counts == width).sum())

    ways = [(lines, WIDE_BLANK), (lines, ANY_BLANK), (joined, ANY_BLANK)]
    lines, blank = max(ways, key=agreement)
    counts = widths(lines, blank)
    usual = counts.drop_nulls().mode().max()
    short = (counts < usual) & lines.str.contains(ONLY_NUMBERS)
    if short.any():
        raise InputError(
            f"Line {short.arg_true()[0] + 1} has fewer values than the others, and blanks do not "
            "show which one is missing. Save the file as CSV, or write NA in the gap."
        )
    tabbed = lines.str.replace_all(blank, "\t").str.join("\n").item()
    return _from_delimited(tabbed.encode() + b"\n", "\t")
