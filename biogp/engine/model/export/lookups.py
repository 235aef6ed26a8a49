"""The sheets in which the formulas of all of a workbook's models look things up."""

from dataclasses import dataclass, field

import numpy as np
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.inputs.special_days import is_special
from biogp.engine.inputs.variables import Variable
from biogp.engine.model.export.book import Book
from biogp.engine.model.export.sheets import DATE, Column, as_days, cell_in
from biogp.engine.tables.time.zones import DAY

CALENDAR_YEARS = 10  # after the last row, for rows that a reader adds
SCHEDULE_WIDTH = 9  # columns: the days, the name, and a gap
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


@dataclass
class Lookups:
    """Each method that adds something gives the cells that will hold it."""

    schedules: list[Variable] = field(default_factory=list)
    calendars: list[Variable] = field(default_factory=list)
    daily: list[Column] = field(default_factory=list)  # each row's weather, day by day

    def add_schedule(self, variable: Variable) -> str:
        """It has a row for each hour, and a column for each weekday."""
        first = SCHEDULE_WIDTH * len(self.schedules)
        self.schedules.append(variable)
        return f"Schedule!{xl_range_abs(1, first, 24, first + len(WEEKDAYS) - 1)}"

    def add_calendar(self, variable: Variable) -> str:
        letters = xl_col_to_name(len(self.calendars))
        self.calendars.append(variable)
        return f"Calendar!${letters}:${letters}"

    def add_daily(self, column: str, means: Floats) -> str:
        """`means` has a row for each of the sheet's, and a column for each of its days."""
        first = len(self.daily)
        self.daily += [Column(f"{column}, day {day}", own) for day, own in enumerate(means.T, 1)]
        return f"Days!{cell_in(first)}:{cell_in(len(self.daily) - 1)}"

    def write(self, book: Book, local: Integers) -> None:
        """`local` has the rows' times."""
        if self.schedules:
            book.add_table("Schedule", self._schedule_columns())
        if self.calendars:
            days = np.arange(local.min() // DAY, local.max() // DAY + 366 * CALENDAR_YEARS)
            columns = [
                Column(each.name, as_days(days[is_special(each, days)] * DAY), shown_as=DATE)
                for each in self.calendars
            ]
            book.add_table("Calendar", columns)
        if self.daily:
            book.add_table("Days", self.daily)

    def _schedule_columns(self) -> list[Column]:
        columns = []
        for variable in self.schedules:
            week = np.reshape(variable.schedule or [], (len(WEEKDAYS), -1))
            columns += [Column(day, hours) for day, hours in zip(WEEKDAYS, week, strict=True)]
            columns += [Column(f"\u2190 {variable.name}", []), Column("", [])]
        return columns
