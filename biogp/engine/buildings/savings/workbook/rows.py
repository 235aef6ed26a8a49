"""The sheet of reporting rows: from the weather to each row's avoided energy."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from xlsxwriter.utility import xl_range_abs

from biogp.engine.buildings.faults import listing
from biogp.engine.buildings.savings.accounts import rates
from biogp.engine.buildings.savings.reckon import Reckoning
from biogp.engine.model.export.live import Live, values_of
from biogp.engine.model.export.lookups import Lookups
from biogp.engine.model.export.sheets import DATE, TIME, Column, as_days, cell_in
from biogp.engine.model.predictor import Predictor
from biogp.engine.tables.time.readings import Fault
from biogp.engine.tables.time.zones import DAY

MOST_ROWS = 200_000  # over five years of quarter hours
TOO_MANY_ROWS = (
    f"A workbook holds at most {MOST_ROWS:,} rows, and this saving has more. Fit on "
    "longer rows, with `interval` in `join`, or report on a shorter `period`."
)
NAME = "Rows"
RATES = "price", "carbon"
ENERGY = "#,##0.00"
NARROW, WIDE = 12, 32  # characters


def with_unit(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit else name


def rows_of(found: Reckoning) -> pl.DataFrame:
    """All that the sheet needs besides the models, in a form that can be stored."""
    ledger = found.ledger
    columns = {
        "start": ledger.times.local,
        "end": ledger.times.local_end,
        "fault": ledger.faults,
        "metered": ledger.metered,
        "scale": ledger.scale,
        "adjustment": ledger.adjustment,
        "predicted": ledger.predicted,
        "actual": ledger.actual,
    }
    for name in RATES:
        if (rate := getattr(found.params, name)) is not None:
            columns[name] = rates(ledger, rate)
    roles = {"baseline": (found.baseline, ledger.source)}
    if found.after:
        roles["after"] = found.after
    models = [
        values_of(model.predictor, source, ledger.places).to_struct(role)
        for role, (model, source) in roles.items()
    ]
    return pl.DataFrame(columns).with_columns(models)


class RowsSheet:
    def __init__(self, models: Sequence[Predictor], rows: pl.DataFrame, unit: str | None) -> None:
        """`models` are the baseline and, in a typical year, the later model."""
        self.columns: list[Column] = []
        self.lookups = Lookups()
        self._rows, self._places = rows, dict[str, int]()
        self._add_periods()
        target = models[0].recipe.target
        self._add_model("baseline", models[0], "modelled", f"baseline model ({target})")
        if len(models) > 1:
            self._add_model("after", models[1], "metered", f"later model ({target})")
        else:
            self._add("metered", Column(f"metered ({target})", rows["metered"]))
        self._add_energy(unit)
        for name in RATES:
            if name in rows.columns:
                self._add(name, Column(name, rows[name], width=NARROW))

    def whole(self, name: str) -> str:
        """All cells of a column, as another sheet names them."""
        place = self._places[name]
        return f"{NAME}!{xl_range_abs(1, place, len(self._rows), place)}"

    def _add(self, name: str, column: Column) -> str:
        self._places[name] = len(self.columns)
        self.columns.append(column)
        return self._cell(name)

    def _cell(self, name: str) -> str:
        return cell_in(self._places[name])

    def _add_periods(self) -> None:
        are_days = not np.any(self._rows.select("start", "end").to_numpy() % DAY)
        for name, header in {"start": "from", "end": "up to"}.items():
            days = as_days(self._rows[name].to_numpy())
            self._add(name, Column(header, days, shown_as=DATE if are_days else TIME))
        faults = self._rows["fault"]
        words = {each: listing.WORDS[listing.kind_of(each)] for each in faults.unique() if each}
        reasons = faults.replace_strict(words, default=None, return_dtype=pl.String)
        self._add("reason", Column("left out for", reasons, width=WIDE))
        self._add("counts", Column("counts", faults == Fault.NONE, width=NARROW))

    def _add_model(self, role: str, model: Predictor, name: str, header: str) -> None:
        values = self._rows[role].struct.unnest()
        live = Live(model, values, self.lookups, len(self.columns), self._cell("start"))
        lead = "after: " if role == "after" else ""
        self.columns += [each._replace(header=lead + each.header) for each in live.columns()]
        self._add(name, live.prediction(header)._replace(shown_as=ENERGY))

    def _add_energy(self, unit: str | None) -> None:
        """A row that does not count adds 0, whatever its other cells hold."""
        rows, counts = self._rows, self._rows["fault"].to_numpy() == Fault.NONE

        def counted(name: str, values: pl.Series, code: str) -> str:
            formula = f"=IF({self._cell('counts')}=1,{code},0)"
            cells = np.where(counts, values.to_numpy(), 0)
            return self._add(name, Column(with_unit(name, unit), cells, formula, ENERGY))

        scale = self._add("scale", Column("scale", rows["scale"], width=NARROW))
        adjustments = Column(with_unit("adjustment", unit), rows["adjustment"], shown_as=ENERGY)
        adjustment = self._add("adjustment", adjustments)
        modelled, metered = self._cell("modelled"), self._cell("metered")
        predicted = counted("predicted", rows["predicted"], f"{modelled}*{scale}+{adjustment}")
        actual = counted("actual", rows["actual"], f"{metered}*{scale}")
        counted("avoided", rows["predicted"] - rows["actual"], f"{predicted}-{actual}")
