"""A recipe applied to a table: the values of its variables and its target on every row."""

from collections.abc import Hashable, Sequence
from copy import copy
from functools import cached_property, partial
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Floats, Integers, Mask
from biogp.engine.common.problems import InputError
from biogp.engine.common.stopping import checkpoint
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.tree import Formula, call, names
from biogp.engine.inputs import calendar
from biogp.engine.inputs.recipe import Recipe
from biogp.engine.inputs.rows import Rows
from biogp.engine.inputs.smoothing import smoothed
from biogp.engine.inputs.special_days import is_special
from biogp.engine.inputs.split import PARTS, Parts
from biogp.engine.inputs.variables import Variable
from biogp.engine.tables.filters import has_level, matches
from biogp.engine.tables.spelling import is_caseless
from biogp.engine.tables.table import DAILY, FILLED, Table
from biogp.engine.tables.time import totals
from biogp.engine.tables.time.periods import Periods, periods
from biogp.engine.tables.time.registers import Sharing, register_columns
from biogp.engine.tables.time.zones import DAY


def numbers(series: pl.Series) -> Floats:
    if series.dtype != pl.Float64 and series.count():
        example = str(series.drop_nulls()[0])[:40]
        raise InputError(f"The column {series.name!r} must hold numbers, not {example!r}.")
    return series.cast(pl.Float64).to_numpy()


class Source:
    """Every array has a value for each row of the table, and NaN where there is none."""

    def __init__(self, recipe: Recipe, table: Table) -> None:
        self.recipe, self.table = recipe, table
        self._earlier: dict[int, tuple[Integers, Mask]] = {}
        self._categories: dict[str, tuple[pl.Series, Integers]] = {}
        self._smooth: dict[tuple[str, int], Floats] = {}
        self._special: dict[Hashable, Floats] = {}
        self._cells: dict[int, Integers] = {}

    def with_recipe(self, recipe: Recipe) -> Self:
        """For a recipe that has grown by inputs: the rows' times and target stay as they are."""
        source = copy(self)
        source.recipe = recipe
        return source

    def with_own(self, variables: Sequence[Variable]) -> Self:
        """For one model of a front, which may have learned a schedule or balance points itself."""
        by_name = {each.name: each for each in [*self.recipe.variables, *variables]}
        return self.with_variables(list(by_name.values()))

    def with_variables(self, variables: list[Variable]) -> Self:
        return self.with_recipe(self.recipe.replace(variables=variables))

    @cached_property
    def _wanted(self) -> Mask:
        rows = np.ones(len(self.table), bool)
        for column, value in self.recipe.where.items():
            if column in self.table.frame.columns:
                rows &= matches(self.table[column], value)
        return rows

    @cached_property
    def _registers(self) -> Sharing | None:
        is_meter = self.recipe.clock and not self.recipe.clock.are_moments and self.table.time
        columns = register_columns(self.recipe.where, self.table)
        return Sharing(self.table, self._wanted, columns) if is_meter and columns else None

    @property
    def matching(self) -> Mask:
        """The rows that `where` keeps, as far as the table has its columns.

        Of a meter's registers, the first row of each stamp stands for all.
        """
        return self._registers.firsts if self._registers else self._wanted

    @cached_property
    def readings(self) -> Floats:
        """The target's column, with a meter's registers added up."""
        values = numbers(self.table[self.recipe.target])
        return self._registers.sums(values) if self._registers else values

    @cached_property
    def times(self) -> Periods:
        assert self.recipe.clock is not None
        if self.table.time is None:
            raise InputError(
                f"The model needs the rows' times, as in its column {self.recipe.clock.column!r}."
            )
        return periods(self.table, self.recipe.clock.step, self.recipe.clock.are_moments)

    @cached_property
    def target(self) -> Floats:
        if self.recipe.clock and self.recipe.clock.differenced:
            at_end = totals.is_read_at_end(self.table, self.times)
            return totals.differenced(self.readings, self.times, self.matching, at_end)
        return self.readings

    def values(self, variable: Variable) -> Floats:
        checkpoint(len(self.table))
        if variable.is_derived and variable.name in self.table.frame.columns:
            return numbers(self.table[variable.name])
        match variable.kind:
            case "indicator":
                return self._indicator(variable.column, str(variable.level))
            case "time" if variable.schedule:
                return self._weekly(variable.schedule)
            case "time":
                return calendar.values(variable, self.times)
            case "dates":
                return self._special_days(variable)
            case "smoothed":
                return self._smoothed(variable.column, variable.half_life_seconds or 0)
            case "lag":
                return self.lagged(variable.column, variable.lag_seconds or 0)
            case "degree_days":
                assert variable.base is not None and variable.side is not None
                return degree_days(self.daily(variable.column), variable.base, variable.side)
        return numbers(self.table[variable.column])

    def cell_of_week(self, cells: int) -> Integers:
        if cells not in self._cells:
            self._cells[cells] = calendar.cell_of_week(self.times.local, cells)
        return self._cells[cells]

    def _weekly(self, levels: list[float]) -> Floats:
        values = np.array(levels).take(self.cell_of_week(len(levels)))
        values[self._undated] = np.nan
        return values

    @cached_property
    def _undated(self) -> Integers:
        return np.flatnonzero(~self.times.known)

    def _special_days(self, variable: Variable) -> Floats:
        days = variable.region, tuple(variable.dates or ()), tuple(variable.yearly or ())
        if days not in self._special:
            self._special[days] = self.times.share_of_days(partial(is_special, variable))
        return self._special[days]

    def _indicator(self, column: str, level: str) -> Floats:
        """A category's text is compared once for each of its values, not for each row."""
        if column not in self._categories:
            text = self.table[column].cast(pl.String)
            codes = text.rank("dense").fill_null(0).to_numpy()  # from 1, in the order of `sort`
            self._categories[column] = text.drop_nulls().unique().sort(), codes
        distinct, codes = self._categories[column]
        found = has_level(distinct, level, is_caseless(level, self.recipe.levels(column)))
        values: Floats = np.concatenate([[np.nan], found.to_numpy()])[codes]
        return values

    def _smoothed(self, column: str, half_life: int) -> Floats:
        if (column, half_life) not in self._smooth:
            raw = numbers(self.table[column])
            self._smooth[column, half_life] = smoothed(raw, self.times, self.matching, half_life)
        return self._smooth[column, half_life]

    def apply(self, formula: Formula) -> tuple[Floats, dict[str, Floats]]:
        """The formula's values, and its variables'."""
        inputs = {each.name: self.values(each) for each in self.recipe.named(names(formula))}
        return evaluate(formula, inputs, len(self.table)), inputs

    def daily(self, column: str) -> Floats:
        """For each row a row of its days' means, padded with NaN, or of just its own value."""
        own, lists = numbers(self.table[column]), self.table.extra.get(DAILY + column)
        if lists is None and self.recipe.clock and self.recipe.clock.has_daily_weather:
            raise InputError(
                f"A bill's mean {column!r} does not give its degree days. "
                "Send a daily or hourly weather file too, "
                "or columns named for the degree-day variables."
            )
        if lists is None:
            return own[:, None]
        means = np.full((len(lists), max([1, *lists.list.len()])), np.nan)
        for row, days, mean in zip(means, lists.to_list(), own, strict=True):
            row[: len(days)] = days if np.isfinite(mean) else np.nan
        return means

    def lagged(self, column: str, seconds: int) -> Floats:
        """By time, not by row. An interpolated value was made from later ones, so it is missing."""
        values = self.target if column == self.recipe.target else numbers(self.table[column])
        if (filled := self.table.extra.get(FILLED + column)) is not None:
            values = np.where(filled.to_numpy(), np.nan, values)
        if seconds not in self._earlier:
            self._earlier[seconds] = self._rows_earlier(seconds)
        earlier, exists = self._earlier[seconds]
        return np.where(exists, values[earlier], np.nan)

    def _rows_earlier(self, seconds: int) -> tuple[Integers, Mask]:
        """For each row the one that starts so much earlier, and whether there is one."""
        times = self.times
        starts = times.local if times.step >= DAY else times.start
        usable = np.flatnonzero(times.known & self.matching)
        if not len(usable):
            return np.zeros(len(starts), np.int64), np.zeros(len(starts), bool)
        usable = usable[np.argsort(starts[usable], kind="stable")]
        wanted = starts - seconds
        place = np.searchsorted(starts[usable], wanted, "right") - 1
        is_near = wanted - starts[usable[place]] < max(times.step / 2, 1)
        return usable[place], (place >= 0) & is_near

    def rows(self, which: Integers, variables: list[Variable] | None = None) -> Rows:
        """Some rows, in time order if they have one."""
        if self.recipe.clock:
            which = which[np.argsort(self.times.start[which], kind="stable")]
        variables = self.recipe.variables if variables is None else variables
        weights = np.ones(len(which))
        if self.recipe.weights:
            weights = numbers(self.table[self.recipe.weights])[which]
        if self.recipe.days:  # as weighting the amount a day by days does
            weights = weights / self.times.days[which]
        inputs = {variable.name: self.values(variable)[which] for variable in variables}
        directions: dict[str, int] = {
            each.name: each.direction for each in variables if each.direction
        }
        learned = {each.name: len(each.schedule) for each in variables if each.schedule}
        return Rows(
            inputs,
            self.target[which],
            weights,
            which,
            self.recipe.clock is not None,
            learned,
            _changes(self.recipe),
            directions=directions,
        )

    def parts(self, parts: Parts) -> list[Rows]:
        """The training, validation and test rows."""
        return [self.rows(np.flatnonzero(parts == part)) for part in range(len(PARTS))]

    def per_day(self, rows: Rows) -> Rows:
        """Rows that differ in their days as amounts a day, weighted by days."""
        if not self.recipe.days:
            return rows
        days = self.times.days[rows.places]
        return rows.replace(
            target=rows.target / days, weights=rows.weights * days**2, unsearched=self.recipe.days
        )


def _changes(recipe: Recipe) -> tuple[Formula, ...]:
    """Differences between lags, which are too alike for the search to combine."""
    return tuple(
        call("sub", newer.name, older.name)
        for newer, older in pairwise(recipe.variables)
        if newer.kind == older.kind == "lag" and newer.column == older.column
    )


def degree_days(daily: Floats, base: float, side: int) -> Floats:
    """The mean, over each row's days, of the degrees beyond the base."""
    known = np.isfinite(daily).sum(axis=1)
    beyond = np.nansum(np.maximum(side * (daily - base), 0), axis=1)
    return np.where(known, beyond / np.maximum(known, 1), np.nan)
