"""A sheet that is written from top to bottom, to be read and printed."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from biogp.engine.model.export.book import Book, write_text

WIDTHS = 34, 18, 18, 18, 18, 18  # characters
LINE = 15  # points
TALLEST = 409  # points, Excel's limit
ALARM = {"font_color": "#B3261E", "bold": True}


class Number(NamedTuple):
    value: float | None
    shown_as: str
    formula: str | None = None


class Page:
    def __init__(self, book: Book, name: str) -> None:
        self._writer, self._sheet = book.writer, book.writer.add_worksheet(name)
        self._styles: dict[str, Any] = {}
        self._row = 0
        for place, width in enumerate(WIDTHS):
            self._sheet.set_column(place, place, width)
        self._sheet.hide_gridlines(2)
        self._sheet.fit_to_pages(1, 0)

    def title(self, text: str) -> None:
        self._sheet.set_row(self._row, 2 * LINE)
        write_text(self._sheet, self._row, 0, text, self._style(bold=True, font_size=16))
        self._row += 1

    def heading(self, *texts: str, align: str = "left") -> None:
        """After an empty row. The texts beyond the first head the columns below them."""
        self._row += 1
        for place in range(len(WIDTHS)):
            style = self._style(bold=True, bottom=1, align=align if place else "left")
            text = texts[place] if place < len(texts) else ""
            write_text(self._sheet, self._row, place, text, style)
        self._row += 1

    def line(self, *cells: str | Number, **look: Any) -> str:
        """Text at the end takes the rest of the row. Gives the name of the row's second cell."""
        lines = 1
        for place, cell in enumerate(cells):
            if isinstance(cell, Number):
                self._number(place, cell, look)
                continue
            last = len(WIDTHS) - 1 if place == len(cells) - 1 else place
            style = self._style(text_wrap=True, **look)
            if last > place:
                self._sheet.merge_range(self._row, place, self._row, last, "", style)
            write_text(self._sheet, self._row, place, cell, style)
            lines = max(lines, _lines(cell, WIDTHS[place : last + 1]))
        self._sheet.set_row(self._row, min(LINE * lines, TALLEST))  # merged cells do not grow
        self._row += 1
        return f"B{self._row}"

    def _number(self, place: int, cell: Number, look: dict[str, Any]) -> None:
        style = self._style(num_format=cell.shown_as, **look)
        if cell.value is None:
            return
        if cell.formula:
            self._sheet.write_formula(self._row, place, cell.formula, style, cell.value)
        else:
            self._sheet.write_number(self._row, place, cell.value, style)

    def _style(self, **look: Any) -> Any:
        if (key := repr(look)) not in self._styles:
            self._styles[key] = self._writer.add_format({"valign": "top", **look})
        return self._styles[key]


def _lines(text: str, widths: Sequence[int]) -> int:
    return sum(math.ceil(len(line) / sum(widths)) or 1 for line in text.split("\n"))
