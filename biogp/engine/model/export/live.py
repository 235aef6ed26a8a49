"""A model as columns of a sheet: its inputs, what is made from them, and its live prediction."""

from collections.abc import Collection

import polars as pl

from biogp.engine.common.arrays import Integers
from biogp.engine.inputs.source import Source
from biogp.engine.inputs.variables import Variable
from biogp.engine.model.export.excel import ROW, Excel
from biogp.engine.model.export.lookups import Lookups
from biogp.engine.model.export.program import Input, input_of
from biogp.engine.model.export.sheets import PREVIOUS, TIME, Column, as_days, cell_in
from biogp.engine.model.predictor import Predictor
from biogp.engine.tables.time.zones import DAY

# The columns of `values_of`. A header or a variable's name follows each of the first three.
INPUT, MADE, DAILY, PREDICTION = "input ", "made ", "daily ", "prediction"


def values_of(model: Predictor, source: Source, rows: Integers) -> pl.DataFrame:
    """All that `Live` needs of these rows."""
    predicted, values = source.apply(model.formula)
    found = {PREDICTION: pl.Series(predicted[rows])}
    for variable in model.recipe.named(set(values)):
        is_given = variable.is_derived and variable.name in source.table.frame.columns
        if _is_made(variable, model) and not is_given:
            found[MADE + variable.name] = pl.Series(values[variable.name][rows])
        for each in _needs(variable, model, found):
            if each.kind == "time":
                found[INPUT + each.header] = pl.Series(as_days(source.times.local[rows]))
            elif each.definition:
                found[INPUT + each.header] = pl.Series(values[each.header][rows])
            else:
                found[INPUT + each.header] = source.table[each.header][rows]
        if variable.kind == "degree_days" and not is_given:
            found[DAILY + variable.column] = pl.Series(source.daily(variable.column)[rows])
    return pl.DataFrame(found)


def _is_made(variable: Variable, model: Predictor) -> bool:
    """Whether a sheet can work it out from other columns."""
    if variable.kind == "dates":
        return model.recipe.clock is not None and model.recipe.clock.step <= DAY
    return variable.kind not in ("column", "lag") and variable.part != "days"


def _needs(variable: Variable, model: Predictor, values: Collection[str]) -> list[Input]:
    if not (variable.is_derived and MADE + variable.name in values):
        return [input_of(variable, model.recipe)]
    assert model.recipe.clock is not None
    time = Input(model.recipe.clock.column, "time")
    if variable.kind == "smoothed":
        return [time, input_of(variable.replace(kind="column"), model.recipe)]
    return [time]


class Live(Excel):
    """Each variable that is made from a column gets a column too, where a reader can check it."""

    def __init__(
        self,
        model: Predictor,
        values: pl.DataFrame,
        lookups: Lookups,
        first: int = 0,
        time: str | None = None,
    ) -> None:
        """Its columns start at the place `first`. `time` is a cell that has the row's start."""
        self._cells, self._lookups, self._first, self._time = values, lookups, first, time
        self._made: list[Column] = []
        self._daily: dict[str, str] = {}
        self._schedule = ""  # the cells of the one that `look_up` is about to read
        super().__init__(model)

    def columns(self) -> list[Column]:
        """Those that the prediction reads."""
        inputs = [
            Column(
                each.header,
                self._cells[INPUT + each.header],
                shown_as=TIME if each.kind == "time" else "General",
            )
            for each in self._own_inputs()
        ]
        return inputs + self._made

    def prediction(self, header: str) -> Column:
        return Column(header, self._cells[PREDICTION], self.formula(ROW))

    def _own_inputs(self) -> list[Input]:
        return [each for each in self.inputs if not (self._time and each.kind == "time")]

    def cell(self, column: Input) -> str:
        if self._time and column.kind == "time":
            return self._time
        return cell_in(self._first + self._own_inputs().index(column))

    def needs(self, variable: Variable) -> list[Input]:
        return _needs(variable, self.model, self._cells.columns)

    def value_of(self, variable: Variable) -> str:
        if MADE + variable.name not in self._cells.columns:
            return super().value_of(variable)
        own = cell_in(self._first + len(self._own_inputs()) + len(self._made))
        needed = [self.cell(each) for each in self.needs(variable)]
        if variable.kind == "smoothed":
            code = self._smoothed(variable, own, *needed)
        elif variable.kind == "degree_days":
            code = self._degree_days(variable)
        elif variable.kind == "dates":
            code = f"COUNTIF({self._lookups.add_calendar(variable)},INT({needed[0]}))"
        else:
            if variable.schedule:
                self._schedule = self._lookups.add_schedule(variable)
            code = super().value_of(variable)
        cells = self._cells[MADE + variable.name]
        self._made.append(Column(variable.name, cells, f"={code}"))
        return own

    def _smoothed(self, variable: Variable, own: str, time: str, raw: str) -> str:
        before, time_before = own.replace(ROW, PREVIOUS), time.replace(ROW, PREVIOUS)
        seconds = f"MAX(ROUND(({time}-{time_before})*{DAY},0),0)"
        return f"{raw}+({before}-{raw})*0.5^({seconds}/{variable.half_life_seconds})"

    def _degree_days(self, variable: Variable) -> str:
        days, base = self._days_of(variable.column), self.literal(variable.base or 0.0)
        beyond = f"({days}-{base})" if variable.side == 1 else f"({base}-{days})"
        return f"SUMPRODUCT(ISNUMBER({days})*({beyond}>0)*{beyond})/COUNT({days})"

    def _days_of(self, column: str) -> str:
        """The cells that have a row's daily means."""
        if column not in self._daily:
            means = self._cells[DAILY + column].to_numpy()
            self._daily[column] = self._lookups.add_daily(column, means)
        return self._daily[column]

    @property
    def shift(self) -> int:
        return 0  # the sheet has each row's start, whatever its stamp was

    def _is_present(self, column: Input) -> str:
        """Cells that were read hold no codes, and a short formula is quick to check."""
        cell = self.cell(column)
        return f'{cell}<>""' if column.kind == "text" else f"ISNUMBER({cell})"

    def look_up(self, table: list[float], weekday: str, hour: str | None) -> str:
        return f"INDEX({self._schedule},1+INT({hour or 0}),1+{weekday})"
