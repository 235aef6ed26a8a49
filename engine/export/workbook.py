"""A workbook with the fit's rows, a live formula in each, and a chart."""

import io
import math
from typing import Any

import numpy as np
import xlsxwriter

from biogp.engine.data.source import Source
from biogp.engine.data.split import PARTS, UNUSED, Parts
from biogp.engine.export.excel import Excel
from biogp.engine.export.program import Input
from biogp.engine.predict import apply
from biogp.engine.predictor import Predictor

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MOST_ROWS = 40_000  # a year of quarter hours; a longer fit is thinned evenly
# Whatever a header or a level holds, it is written as text.
OPTIONS = {
    "strings_to_formulas": False,
    "strings_to_urls": False,
    "default_date_format": "yyyy-mm-dd hh:mm",
    "in_memory": True,
}


def write(model: Predictor, source: Source, parts: Parts) -> bytes:
    program, used = Excel(model), np.flatnonzero(parts != UNUSED)
    rows = used[:: -(-len(used) // MOST_ROWS)]
    predicted, values = apply(model.formula, source)

    def cells(column: Input) -> list[Any]:
        if column.definition:
            return list(values[column.header][rows].tolist())
        return source.table[column.header][rows].to_list()

    columns = [
        *map(cells, program.inputs),
        [PARTS[part] for part in parts[rows]],
        source.target[rows].tolist(),
    ]
    last, file = len(columns), io.BytesIO()
    with xlsxwriter.Workbook(file, OPTIONS) as book:
        data, about, bold = (
            book.add_worksheet("Data"),
            book.add_worksheet("Model"),
            book.add_format({"bold": True}),
        )
        for place, header in enumerate(
            [*(each.header for each in program.inputs), "part", "actual", "predicted"]
        ):
            data.write_string(0, place, header, bold)
        for row, (own, value) in enumerate(
            zip(zip(*columns, strict=True), predicted[rows].tolist(), strict=True), 1
        ):
            for place, cell in enumerate(own):
                (data.write_string if isinstance(cell, str) else data.write)(row, place, cell)
            data.write_formula(
                row, last, program.formula(row + 1), None, "#NUM!" if math.isnan(value) else value
            )
        data.freeze_panes(1, 0)
        data.set_column(0, last, 17)
        data.insert_chart(1, last + 2, _chart(book, len(rows), last))
        lines = [
            ("Target", model.recipe.target),
            ("Formula", model.expression),
            ("Rows", f"{len(rows):,} of the fit's {len(used):,}"),
        ]
        lines += [(each.name, each.definition) for each in model.recipe.named(set(values))]
        for row, (name, text) in enumerate(lines):
            about.write_string(row, 0, name, bold)
            about.write_string(row, 1, text)
        about.set_column(0, 0, 24)
    return file.getvalue()


def _chart(book: Any, rows: int, predicted: int) -> Any:
    chart = book.add_chart({"type": "scatter"})
    chart.add_series(
        {
            "categories": ["Data", 1, predicted - 1, rows, predicted - 1],
            "values": ["Data", 1, predicted, rows, predicted],
            "marker": {"type": "circle", "size": 3},
        }
    )
    chart.set_x_axis({"name": "actual"})
    chart.set_y_axis({"name": "predicted"})
    chart.set_legend({"none": True})
    return chart
