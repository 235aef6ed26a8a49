"""A workbook with the fit's rows, live formulas in each, and a chart."""

import math
from typing import Any

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Integers
from biogp.engine.formula.tree import names
from biogp.engine.inputs.source import Source
from biogp.engine.inputs.split import PARTS, UNUSED, Parts
from biogp.engine.inputs.variables import Variable
from biogp.engine.model.export.book import Book, write_text
from biogp.engine.model.export.live import Live, values_of
from biogp.engine.model.export.lookups import Lookups
from biogp.engine.model.export.sheets import Column
from biogp.engine.model.predictor import Predictor

MOST_ROWS = 40_000  # a year of quarter hours
DATA = "Data"
NAME_WIDTH = 24  # characters


def write(model: Predictor, source: Source, parts: Parts) -> bytes:
    book, lookups = Book(), Lookups()
    variables = model.recipe.named(names(model.formula))
    rows = _rows(source, parts, any(each.kind == "smoothed" for each in variables))
    live = Live(model, values_of(model, source, rows), lookups)
    part_names = pl.Series(parts[rows]).replace_strict(dict(enumerate(PARTS)), default=None)
    columns = [
        *live.columns(),
        Column("part", part_names),
        Column("actual", source.target[rows]),
        live.prediction("predicted"),
    ]
    book.add_table(DATA, columns).insert_chart(1, len(columns) + 1, _chart(book, columns))
    shown, used = np.sum(parts[rows] != UNUSED), np.sum(parts != UNUSED)
    _add_description(book, model, variables, f"{shown:,} of the fit's {used:,}")
    if model.recipe.clock:
        lookups.write(book, source.times.local[rows])
    return book.finish()


def _add_description(book: Book, model: Predictor, variables: list[Variable], rows: str) -> None:
    lines = [
        ("Target", model.recipe.target),
        ("Formula", model.expression),
        ("Rows", rows),
        *((each.name, each.definition) for each in variables),
    ]
    sheet, bold = book.writer.add_worksheet("Model"), book.writer.add_format({"bold": True})
    for row, (name, text) in enumerate(lines):
        write_text(sheet, row, 0, name, bold)
        write_text(sheet, row, 1, text)
    sheet.set_column(0, 0, NAME_WIDTH)


def _rows(source: Source, parts: Parts, has_memory: bool) -> Integers:
    """The fit's, thinned evenly. A smoothed input needs all the rows between them, in order."""
    used = np.flatnonzero(parts != UNUSED)
    if not has_memory:
        return used[:: math.ceil(len(used) / MOST_ROWS)]
    starts = source.times.start
    is_between = (starts >= starts[used].min()) & (starts <= starts[used].max())
    rows = np.flatnonzero(is_between & source.matching)
    return rows[np.argsort(starts[rows], kind="stable")][-MOST_ROWS:]


def _chart(book: Book, columns: list[Column]) -> Any:
    """The last column against the one before it."""
    series: dict[str, Any] = {"marker": {"type": "circle", "size": 3}}
    for axis, place in {"categories": len(columns) - 2, "values": len(columns) - 1}.items():
        points = columns[place].values().to_list()
        series[axis] = [DATA, 1, place, len(points), place]
        series[f"{axis}_data"] = points  # the chart's own copy, which some viewers draw from
    chart = book.writer.add_chart({"type": "scatter"})
    chart.add_series(series)
    chart.set_x_axis({"name": "actual"})
    chart.set_y_axis({"name": "predicted"})
    chart.set_legend({"none": True})
    return chart
