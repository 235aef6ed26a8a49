"""The sheets, put together."""

from collections.abc import Mapping, Sequence

import polars as pl

from biogp.engine.buildings.savings.answer import Savings
from biogp.engine.buildings.savings.params import SavingsParams
from biogp.engine.buildings.savings.workbook.months import month_columns
from biogp.engine.buildings.savings.workbook.page import Page
from biogp.engine.buildings.savings.workbook.rows import NAME, RowsSheet
from biogp.engine.buildings.savings.workbook.summary import write_summary
from biogp.engine.model.export.book import Book
from biogp.engine.model.predictor import Predictor
from biogp.engine.tables.time.zones import DAY


def write(
    found: Savings,
    params: SavingsParams,
    references: Mapping[str, str],
    models: Sequence[Predictor],
    rows: pl.DataFrame,
) -> bytes:
    """`models` are as they were applied, the baseline first, and `rows` come from `rows_of`."""
    book, sheet = Book(), RowsSheet(models, rows, found.unit)
    has_long_rows = bool((rows["end"] - rows["start"] > DAY).any())
    tables = {"Months": month_columns(found, sheet, has_long_rows), NAME: sheet.columns}
    write_summary(Page(book, "Summary"), found, params, references, models, sheet)
    for name, columns in tables.items():
        own = book.add_table(name, columns)
        own.set_landscape()
        own.fit_to_pages(1, 0)
        own.repeat_rows(0)
    sheet.lookups.write(book, rows["start"].to_numpy())
    return book.finish()
