"""The input recipe: how a table becomes a formula's variables and its target.

It is built once, from a fit's rows, and then replayed on new ones.
"""

from functools import cached_property
from typing import Any, Literal, Self

from biogp.engine.formula.tree import Call, Formula, call
from biogp.engine.inputs.variables import Variable
from biogp.engine.params.fit import TargetKind, Where
from biogp.engine.tables.spelling import FileSpelling, Frozen, Spelling, as_one_file
from biogp.engine.tables.table import Origin
from biogp.engine.tables.time.long_periods import LONG_STEP


class Clock(Frozen):
    """What a model knows about time. Spans are in seconds, and moments in seconds since 1970."""

    column: str
    step: int
    offsets: list[int] = []  # from UTC, that the stamps had
    end: int = 0  # of the rows of the fit
    start: int = 0
    are_moments: bool = False  # rows were measured at their stamps, not over periods
    differenced: bool = False  # the target is a running total
    target_kind: TargetKind | None = None
    temperature: str | None = None
    days: str | None = None  # the variable that an amount a day is multiplied by
    has_daily_weather: bool = False  # degree days came from it, not from each period's mean
    is_never_negative: bool = False  # a formula that could go below 0 is held there
    unvetted: list[str] = []  # inputs from the target's own file that the user did not name


class Recipe(Frozen):
    version: Literal[2] = 2
    target: str
    weights: str | None = None
    where: Where = {}
    origin: Origin = Origin()
    clock: Clock | None = None
    variables: list[Variable] = []

    def with_clock(self, **changes: Any) -> Self:
        assert self.clock is not None
        return self.replace(clock=self.clock.replace(**changes))

    def levels(self, column: str) -> list[str]:
        return self._levels.get(column, [])

    @cached_property
    def _levels(self) -> dict[str, list[str]]:
        levels: dict[str, list[str]] = {}
        for each in self.variables:
            if each.level:
                levels.setdefault(each.column, []).append(each.level)
        return levels

    @cached_property
    def one_file(self) -> FileSpelling:
        """The spelling of rows that have every column, and may give derived inputs outright."""
        file = as_one_file(self.origin.spellings)
        columns, number = dict(file.columns), Spelling(type="number", missing_codes=())
        for variable in self.variables:
            if variable.kind in ("lag", "smoothed"):
                columns[variable.name] = columns[variable.column]
            elif variable.is_derived:
                columns[variable.name] = number
            elif variable.kind == "column":
                columns.setdefault(variable.column, number)
        return file.replace(columns=columns)

    @property
    def stamp_shift(self) -> int:
        """The seconds from a row's start to its stamp, for a model of one file's own rows."""
        is_own_rows = len(self.origin.options) == 1 and not self.origin.coarsened
        if not (self.clock and is_own_rows and self.origin.options[0].stamp == "end"):
            return 0
        return self.clock.step if self.clock.step < LONG_STEP else 0

    def named(self, names: set[str]) -> list[Variable]:
        return [variable for variable in self.variables if variable.name in names]

    @property
    def days(self) -> str | None:
        return self.clock.days if self.clock else None

    def per_row(self, formula: Formula) -> Formula:
        """Where rows differ in their days, a formula of an amount a day becomes one of a row's."""
        return call("mul", self.days, formula) if self.days else formula

    def per_day(self, formula: Formula) -> Formula:
        """Undoes `per_row`. A user's own formula need not have the days as a factor."""
        match formula:
            case Call("mul", (self.days, rest)):
                return rest
        return call("div", formula, self.days) if self.days else formula
