"""The sheet of months, which sums the sheet of rows."""

import numpy as np

from biogp.engine.buildings.savings.answer import Savings
from biogp.engine.buildings.savings.workbook.rows import ENERGY, RowsSheet, with_unit
from biogp.engine.model.export.sheets import DATE, Column, as_days, cell_in
from biogp.engine.tables.time.clocks import ONE_MONTH

PERCENT = "0.0%"
FIRST, STOP, PREDICTED, ACTUAL, AVOIDED, _, MARGIN = map(cell_in, range(7))


def month_columns(found: Savings, rows: RowsSheet, shares_rows: bool) -> list[Column]:
    """With `shares_rows`, a row of several days is shared out among months by its days."""
    months = np.array([each.month for each in found.months], "datetime64[M]")
    firsts, stops = (
        as_days(each.astype("datetime64[s]").astype(np.int64))
        for each in (months, months + ONE_MONTH)
    )
    total = _shared_total if shares_rows else _total

    def column(name: str, formula: str) -> Column:
        cells = [getattr(each, name) for each in found.months]
        return Column(with_unit(name, found.unit), cells, formula, ENERGY)

    margins = [each.high - each.avoided for each in found.months]
    margin_header = with_unit(f"\u00b1 at {100 * found.confidence:g}%", found.unit)
    fraction = column("fraction", f"={AVOIDED}/ABS({PREDICTED})")
    return [
        Column("month", firsts, shown_as="mmm yyyy"),
        Column("up to", stops, shown_as=DATE),
        column("predicted", total(rows, "predicted")),
        column("actual", total(rows, "actual")),
        column("avoided", f"={PREDICTED}-{ACTUAL}"),
        fraction._replace(header="fraction", shown_as=PERCENT),
        Column(margin_header, margins, shown_as=ENERGY),
        column("low", f"={AVOIDED}-{MARGIN}"),
        column("high", f"={AVOIDED}+{MARGIN}"),
    ]


def _total(rows: RowsSheet, name: str) -> str:
    starts = rows.whole("start")
    return f'=SUMIFS({rows.whole(name)},{starts},">="&{FIRST},{starts},"<"&{STOP})'


def _shared_total(rows: RowsSheet, name: str) -> str:
    """MIN and MAX do not work row by row, so a row's days in the month come from ABS."""
    starts, ends = rows.whole("start"), rows.whole("end")
    up_to_end, up_to_start = (
        f"(ABS({each}-{FIRST})-ABS({each}-{STOP}))" for each in (ends, starts)
    )
    return f"=SUMPRODUCT({rows.whole(name)}*({up_to_end}-{up_to_start})/2/({ends}-{starts}))"
