"""The rows that a baseline is fitted on, and what their inputs mean for a building."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from biogp.engine.buildings.headers import Weather, weather_role
from biogp.engine.common.arrays import Floats, Integers, Mask
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.tree import Formula, call
from biogp.engine.inputs.calendar import cells_of_week
from biogp.engine.inputs.cells import Cells
from biogp.engine.inputs.rows import Rows
from biogp.engine.inputs.schedule import rounded_levels
from biogp.engine.inputs.source import Source
from biogp.engine.inputs.variables import Namer, Variable
from biogp.engine.tables.time.periods import Periods
from biogp.engine.tables.time.zones import DAY

Role = Weather | Literal["temperature", "closed", "flag", "driver"]


@dataclass(frozen=True)
class Site:
    source: Source
    rows: Rows  # in time order; bills as use a day, weighted by days
    has_calendar: bool

    @classmethod
    def of(cls, source: Source, places: Integers, has_calendar: bool) -> Self:
        return cls(source, source.per_day(source.rows(places)), has_calendar)

    def take(self, which: Mask | Integers) -> Self:
        return replace(self, rows=self.rows.take(which))

    @cached_property
    def times(self) -> Periods:
        return self.source.times.take(self.rows.places)

    @cached_property
    def cells(self) -> int:
        """How many levels the schedule has."""
        if not self.has_calendar or self.source.times.step > DAY:
            return 1
        return cells_of_week(self.source.times.step)

    @cached_property
    def cell(self) -> Integers:
        if self.cells == 1:
            return np.zeros(len(self.rows), np.int64)
        return self.source.cell_of_week(self.cells)[self.rows.places]

    @cached_property
    def within_cells(self) -> Cells:
        return Cells(self.cell, self.rows.weights)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {each.name: each for each in self.source.recipe.variables}

    @property
    def is_never_negative(self) -> bool:
        clock = self.source.recipe.clock
        return clock is not None and clock.is_never_negative

    def role(self, variable: Variable) -> Role | None:
        """None for what the schedule or the shell takes care of."""
        clock = self.source.recipe.clock
        assert clock is not None
        if variable.kind in ("time", "degree_days"):
            return None
        if variable.kind == "dates":
            return "closed"
        if variable.column == clock.temperature:
            return "temperature"
        values = self.rows.inputs[variable.name]
        if ((values == 0) | (values == 1)).all():
            return "flag"
        return weather_role(variable.column) or "driver"

    @cached_property
    def _roles(self) -> dict[str, Role | None]:
        return {name: self.role(each) for name, each in self.variables.items()}

    def named(self, *roles: Role) -> list[str]:
        return [name for name, role in self._roles.items() if role in roles]

    @cached_property
    def temperature(self) -> Variable:
        """As it is, not smoothed."""
        return self.variables[self.named("temperature")[0]]

    @cached_property
    def daily_temperatures(self) -> Floats:
        """For each row, those of its days."""
        return self.source.daily(self.temperature.column)[self.rows.places]

    @cached_property
    def known_temperatures(self) -> Floats:
        """Those of all the rows' days together."""
        return self.daily_temperatures[np.isfinite(self.daily_temperatures)]

    @cached_property
    def temperature_digits(self) -> int:
        """Decimals that give about a three-hundredth of its range, since its unit is unknown."""
        span = np.ptp(self.known_temperatures)
        return 2 - math.floor(math.log10(span or 1))

    def per_day(self, name: str) -> Formula:
        """A bill's own columns, such as production, are totals over its days."""
        recipe, variable = self.source.recipe, self.variables[name]
        is_own = variable.column not in recipe.origin.joined_columns
        is_total = recipe.days and is_own and self.role(variable) == "driver"
        return call("div", name, str(recipe.days)) if is_total else name

    def values(self, formula: Formula) -> Floats:
        if isinstance(formula, str):
            return self.rows.inputs[formula]
        return evaluate(formula, self.rows.inputs, len(self.rows))

    def new_name(self, text: str) -> str:
        return Namer([*self.source.table.frame.columns, *self.variables]).new(text)

    def learning(self, variables: Sequence[Variable]) -> Self:
        """With further inputs, or other values under names that it has."""
        inputs, ranged = dict(self.rows.inputs), []
        for variable in variables:
            values = self.source.values(variable)[self.rows.places]
            inputs[variable.name] = values
            ranged.append(variable.replace(range=(float(values.min()), float(values.max()))))
        rows = self.rows.replace(inputs=inputs)
        return replace(self, source=self.source.with_own(ranged), rows=rows)

    def weekly(self, name: str, definition: str, levels: Floats) -> Variable:
        """An input with a value for each cell of the week."""
        return Variable(
            name=self.new_name(name),
            column=str(self.source.table.time),
            kind="time",
            definition=definition,
            part="schedule",
            schedule=rounded_levels(levels),
        )
