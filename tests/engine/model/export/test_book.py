"""Tables in a workbook, read back as they are stored and as LibreOffice works them out."""

import io
from datetime import datetime
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest

from biogp.engine.common.problems import InputError
from biogp.engine.model.export import cells
from biogp.engine.model.export.book import Book
from biogp.engine.model.export.excel import ROW
from biogp.engine.model.export.sheets import PREVIOUS, TIME, Column
from exports import recalculated, sheets_of
from support import needs_servers

TEXTS = ["=1+1", "007", " a & b ", "<r><t>a</t></r>", "_x0041_", "a\x02b", "{} é \U0001f3e0"]


def content_of(*columns):
    book = Book()
    book.writer.add_worksheet("First")
    book.add_table("Table", columns)
    return book.finish()


def sheet_xml(content):
    return ElementTree.fromstring(ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet2.xml"))


def test_cells_keep_their_values_and_their_types_in_every_batch(monkeypatch):
    monkeypatch.setattr(cells, "BATCH_BYTES", 1000)
    content = content_of(
        Column("a", np.array([0.1 + 0.2, -1e-300, np.nan, np.inf, 1e22])),
        Column("b", pl.Series([1, None, 3])),
        Column("time", [45292.75], shown_as=TIME),
        Column("text", pl.Series([None, "007"])),
    )
    assert sheets_of(content)["Table"] == [
        ["a", "b", "time", "text"],
        [0.1 + 0.2, 1, datetime(2024, 1, 1, 18), ""],
        [-1e-300, "", "", "007"],
        ["", 3, "", ""],
        ["", "", "", ""],
        [1e22, "", "", ""],
    ]
    assert sheet_xml(content).find("{*}dimension").get("ref") == "A1:D6"


def test_a_table_may_have_no_rows():
    assert sheets_of(content_of(Column("a", [])))["Table"] == [["a"]]


def test_a_formula_has_its_own_row_and_its_result_and_builds_up_over_gaps():
    content = content_of(
        Column("sum", [None, 1.0, None, 3.0], f"=A{PREVIOUS}+2"),
        Column("sign", [None, 1.0, None, 1.0], f'=IF(A{ROW}<>"",1,NA())'),
    )
    found = {
        cell.get("r"): (cell.findtext("{*}f"), cell.findtext("{*}v"), cell.get("t"))
        for cell in sheet_xml(content).findall(".//{*}c")[2:]
    }
    assert found == {
        "B2": ('IF(A2<>"",1,NA())', "#N/A", "e"),
        "A3": (None, "1.0", None),
        "B3": ('IF(A3<>"",1,NA())', "1.0", None),
        "B4": ('IF(A4<>"",1,NA())', "#N/A", "e"),
        "A5": ("A3+2", "3.0", None),
        "B5": ('IF(A5<>"",1,NA())', "1.0", None),
    }


@needs_servers
def test_any_text_stays_as_it_is(tmp_path):
    lengths = [float(len(each.encode("utf-16-le")) // 2) for each in TEXTS]
    content = content_of(Column("text", pl.Series(TEXTS)), Column("n", lengths, f"=LEN(A{ROW})"))
    assert [text for text, _ in sheets_of(content)["Table"][1:]] == TEXTS
    _, *rows = recalculated(content, tmp_path)["Table"]
    assert [length for _, length in rows[:-1]] == lengths[:-1]  # programs count an emoji as 1 or 2


def test_text_is_cut_at_excels_limit_between_characters():
    content = content_of(Column("text", pl.Series(["\U0001f3e0" * 20_000, "\uffff"])))
    texts = [each.text for each in sheet_xml(content).iterfind(".//{*}t")]
    assert texts == ["\U0001f3e0" * 16_383, "_xFFFF_"]


def test_a_sheet_too_large_for_its_archive_is_refused():
    column = Column("a", np.zeros(200_000), "=" + "+".join([f"C{ROW}"] * 1000))
    with pytest.raises(InputError, match="2 GiB"):
        content_of(column, column)
