"""An xlsx file. XlsxWriter writes all but the rows of its tables, which `cells` writes faster."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZipFile

import xlsxwriter
from xlsxwriter.utility import xl_range

from biogp.engine.model.export.cells import rows_xml
from biogp.engine.model.export.sheets import Column

COMPRESSION = 1  # zlib's fastest level; its usual one takes three times as long to save a fifth
END_OF_ROWS = b"</sheetData>"


class Book:
    def __init__(self) -> None:
        self._outline = io.BytesIO()
        self.writer = xlsxwriter.Workbook(self._outline, {"in_memory": True})
        self._tables: dict[str, Sequence[Column]] = {}  # by their sheets' paths in the archive

    def add_table(self, name: str, columns: Sequence[Column]) -> Any:
        """A sheet with a row of headers that stays in view. Nothing else may go in its cells."""
        sheet = self.writer.add_worksheet(name)
        for place, column in enumerate(columns):
            side = {"align": "left", "indent": 1} if column.is_text else {"align": "right"}
            header = self.writer.add_format({"bold": True, "text_wrap": True, **side})
            body = self.writer.add_format({"num_format": column.shown_as, **side})
            write_text(sheet, 0, place, column.header, header)
            sheet.set_column(place, place, column.width, body)
        sheet.freeze_panes(1, 0)
        self._tables[f"xl/worksheets/sheet{len(self.writer.worksheets())}.xml"] = columns
        return sheet

    def finish(self) -> bytes:
        self.writer.close()
        file = io.BytesIO()
        with (
            ZipFile(self._outline) as outline,
            ZipFile(file, "w", ZIP_DEFLATED, compresslevel=COMPRESSION) as archive,
        ):
            for path in outline.namelist():
                with archive.open(path, "w") as part:
                    if path in self._tables:
                        part.writelines(_with_rows(outline.read(path), self._tables[path]))
                    else:
                        part.write(outline.read(path))
        return file.getvalue()


def write_text(sheet: Any, row: int, place: int, text: str, style: Any = None) -> None:
    """`write` takes some text for a formula, and XlsxWriter 3.2's `write_string` some for XML."""
    looks_like_xml = text.startswith("<r>") and text.endswith("</r>")
    sheet.write_string(row, place, f"{text} " if looks_like_xml else text, style)


def _with_rows(sheet: bytes, columns: Sequence[Column]) -> Iterator[bytes]:
    """The XML of a sheet that has only its headers, with the rows put in."""
    head, tail = sheet.split(END_OF_ROWS)
    extent = xl_range(0, 0, max(len(each.cells) for each in columns), len(columns) - 1)
    yield re.sub(rb'(?<=<dimension ref=")[^"]*', extent.encode(), head)
    yield from rows_xml(columns, _column_styles(sheet))
    yield END_OF_ROWS + tail


def _column_styles(sheet: bytes) -> list[str]:
    """A column's style holds only for its empty cells, so every other cell must name it."""
    styles = []
    for span in ElementTree.fromstring(sheet).iterfind("{*}cols/{*}col"):
        count = int(span.attrib["max"]) - int(span.attrib["min"]) + 1
        styles += [span.attrib["style"]] * count
    return styles
