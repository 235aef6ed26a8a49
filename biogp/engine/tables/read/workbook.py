"""The sheets of an xlsx, xlsb, xls or ods workbook, each as a grid of text cells."""

import io
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.problems import InputError, listed, unknown
from biogp.engine.tables.read import archive, strays
from biogp.engine.tables.read.formats.refused import ZIP
from biogp.engine.tables.read.part import Choice, Part

READER = Path(__file__).with_name("sheets.py")
# What the reader may take: enough for a small workbook, and more for each unpacked byte.
BASE_MEMORY, MEMORY_PER_BYTE = 1 << 30, 30
BASE_SECONDS, SECONDS_PER_BYTE = 20, 2e-6
SHARED_STRINGS = "xl/sharedStrings.xml"
SHORT_STRING = 500  # bytes, with its markup. So few in each cell cannot add up to much
STRING_END = re.compile(rb"</(?:\w+:)?si>")
STRING_CELL = re.compile(rb"""\st=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})<""")
ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b([^<>]*)")


def parts(
    raw: bytes, sheet: str | int | None, allowance: archive.Allowance, notes: list[str]
) -> list[Part]:
    """The sheet that is named, or else each that is visible and filled."""
    raw, size = _checked(raw, allowance, notes) if raw.startswith(ZIP) else (raw, len(raw))
    answer = _read_apart(raw, sheet, size)
    if "error" in answer:
        raise InputError(answer["error"])
    limits.workbook_cells_from(size).check(answer["cells"])
    names, sheets = answer["names"], answer["sheets"]
    if not sheets and sheet is not None:
        raise unknown("sheet", str(sheet), names)
    if not sheets:
        hidden = answer["hidden"]
        advice = f" Name a hidden one with `sheet`: {listed(hidden, 'or')}." if hidden else ""
        raise InputError(f"The workbook's sheets are empty.{advice}")
    if len(sheets) == 1 and len(names) > 1:
        notes.append(f"Read the sheet {next(iter(sheets))!r}.")
    return [
        Part(_grid(columns), is_grid=True, choice=Choice("sheet", name))
        for name, columns in sheets.items()
    ]


def _grid(columns: list[list[str]]) -> pl.DataFrame:
    limits.COLUMNS.check(len(columns))
    return pl.DataFrame({str(index): column for index, column in enumerate(columns)})


def _read_apart(raw: bytes, sheet: str | int | None, size: int) -> Any:
    """calamine ends its process where memory runs out, and a few damaged bytes can ask for any."""
    request = {
        "sheet": sheet,
        "most_cells": limits.workbook_cells_from(size).most,
        "most_memory": BASE_MEMORY + MEMORY_PER_BYTE * size,
    }
    try:
        done = subprocess.run(
            [sys.executable, "-P", READER],
            input=json.dumps(request).encode() + b"\n" + raw,
            capture_output=True,
            timeout=BASE_SECONDS + SECONDS_PER_BYTE * size,
            check=True,
        )
    except subprocess.CalledProcessError, subprocess.TimeoutExpired:
        raise InputError(
            "The workbook is damaged, or its cells take too much memory. Save its table as CSV."
        ) from None
    return json.loads(done.stdout)


def _checked(raw: bytes, allowance: archive.Allowance, notes: list[str]) -> tuple[bytes, int]:
    """The workbook without strays, and its unpacked size.

    calamine allocates a sheet's whole rectangle, however few of its cells are filled.
    """
    with archive.opened(archive.File("", raw)) as book:
        size = sum(entry.file_size for entry in book.infolist())
        allowance.take(size)
        limits.table_from(len(raw)).check(_shared_letters(book))
        most_cells, mended = limits.workbook_cells_from(size), {}
        for entry in book.infolist():
            content = archive.content(book, entry)
            if entry.filename == "mimetype" and b"spreadsheet" not in content:
                raise InputError(
                    "The file is a document, and no spreadsheet. Save its table as CSV."
                )
            if entry.filename == "content.xml":
                most_cells.check(sum(map(_ods_cells, content.split(b"<table:table "))))
            elif entry.filename.endswith(".xml") and _may_be_sparse(content):
                sheet = strays.cleared(content)
                most_cells.check(sheet.rows * limits.COLUMNS.check(sheet.columns))
                if sheet.strays:
                    mended[entry.filename] = sheet.xml
                    notes.append(f"Left out {listed(sheet.strays)}, far from the other cells.")
        return _with_members(book, mended) if mended else raw, size


def _shared_letters(book: zipfile.ZipFile) -> int:
    """An xlsx file holds a text once, and calamine copies it for each cell. Long ones add up."""
    if SHARED_STRINGS not in book.namelist():
        return 0
    strings = STRING_END.split(archive.content(book, book.getinfo(SHARED_STRINGS)))
    long = {place: len(each) for place, each in enumerate(strings) if len(each) > SHORT_STRING}
    return sum(
        long.get(int(cell[1]), 0)
        for entry in (book.infolist() if long else ())
        for cell in STRING_CELL.finditer(archive.content(book, entry))
    )


def _with_members(book: zipfile.ZipFile, members: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name, entry in {each.filename: each for each in book.infolist()}.items():
            copy.writestr(name, members.get(name) or archive.content(book, entry))
    return file.getvalue()


def _may_be_sparse(xml: bytes) -> bool:
    """Whether a sheet mentions a row or a column further out than its bytes could fill."""
    letters = set(re.findall(rb"""\sr=["']([A-Za-z]{2,})\d""", xml))
    rows = max(map(int, re.findall(rb"""\sr=["'][A-Za-z]*(\d{4,20})["']""", xml)), default=1000)
    columns = max(map(strays.column_number, letters), default=26)
    most_cells = limits.WORKBOOK_CELLS.most
    return columns > limits.COLUMNS.most or rows * columns > min(len(xml), most_cells)


def _ods_cells(sheet: bytes) -> int:
    """Up to the last filled row and column. Empty cells beyond may be repeated by millions."""
    rows = height = width = 0
    for row in sheet.split(b"<table:table-row")[1:]:
        rows += _repeats(row, b"rows")
        if b"value-type" in row:
            height = rows
            width = max(width, _ods_width(row))
    return height * limits.COLUMNS.check(width)


def _ods_width(row: bytes) -> int:
    columns = width = 0
    for attributes in ODS_CELL.findall(row):
        columns += _repeats(attributes, b"columns")
        if b"value-type" in attributes:
            width = columns
    return width


def _repeats(xml: bytes, what: bytes) -> int:
    if b"-repeated" not in xml:
        return 1
    found = re.search(rb"""number-%b-repeated\s*=\s*["'](\d{1,20})""" % what, xml)
    return int(found[1]) if found else 1
