"""A sheet as columns of cells and of formulas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from xlsxwriter.utility import xl_col_to_name

from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.model.export.excel import ROW
from biogp.engine.tables.read.date_counts import EXCEL_EPOCH_DAYS
from biogp.engine.tables.time.zones import DAY

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PREVIOUS = "\1"  # stands for the number of the last row above that has a value
DATE, TIME = "yyyy-mm-dd", "yyyy-mm-dd hh:mm"
WIDTH = 17  # characters: enough for a date and a time


class Column(NamedTuple):
    """Under a formula, the cells are its results, for viewers that do not calculate."""

    header: str
    cells: pl.Series | Floats | Sequence[float | None]
    formula: str | None = None
    shown_as: str = "General"  # a number format
    width: int = WIDTH

    @property
    def is_text(self) -> bool:
        return isinstance(self.cells, pl.Series) and self.cells.dtype == pl.String

    def values(self) -> pl.Series:
        """Text, or numbers. A sheet has no NaN and no infinity, so those are null."""
        cells = pl.Series(self.cells)
        if self.is_text:
            return cells
        numbers = cells.cast(pl.Float64)
        return numbers.set(~numbers.is_finite(), None)


def cell_in(place: int) -> str:
    """A column's cell in the same row."""
    return f"{xl_col_to_name(place)}{ROW}"


def as_days(local: Integers) -> Floats:
    """Seconds since 1970, as a spreadsheet counts time."""
    days: Floats = np.asarray(local) / DAY + EXCEL_EPOCH_DAYS
    return days
