"""Join tables by time. The first sets the periods, and the others are fitted to them."""

from dataclasses import replace

from biogp.engine.common import limits
from biogp.engine.common.problems import InputError, unknown
from biogp.engine.tables import filters
from biogp.engine.tables.options import JoinOptions, ask
from biogp.engine.tables.table import (
    OFFSET,
    STANDARD,
    Table,
)
from biogp.engine.tables.time import continued, listed_days, registers, zones
from biogp.engine.tables.time.attach import attach, attach_list
from biogp.engine.tables.time.evident import with_evident_options
from biogp.engine.tables.time.own_periods import on_own_periods
from biogp.engine.tables.time.periods import Periods, periods


def join(tables: list[Table], options: JoinOptions, step: int | None = None) -> Table:
    """`step` is a model's own, for a first table that may be too short to show one."""
    file_options = [each for table in tables for each in table.origin.of_each_file]
    series = continued.stacked(_with_numbered_notes(tables))
    file_numbers, tables = [place + 1 for place in series], list(series.values())
    tables[0] = registers.with_columns_added(tables[0], options.add)
    if earlier_join := tables[0].origin.join:
        options = options.filled(zone=earlier_join.zone)
    lists = _day_lists(tables)
    first, *others = _on_one_clock(tables, options.zone, lists)
    options = _with_every_column(options, first)
    _check_aggregates(options, tables)

    first = replace(first, notes=list(first.notes), extra=dict(first.extra))
    if options.where:
        first = first.take(filters.matching_rows(first, options.where, first.notes))
    if step is None:
        options = with_evident_options(first, options)
    first = on_own_periods(first, options, step)
    times, own_width = periods(first, step), first.frame.width
    _check_size(first, times, others)

    for number, other in enumerate(others, 2):
        first.notes += other.notes
        if number in lists:
            attach_list(first, times, other, file_numbers[number - 1])
        else:
            attach(first, times, other, file_numbers[number - 1], options)
    origin = first.origin.replace(
        options=[each for table in tables for each in table.origin.options],
        spellings=[each for table in tables for each in table.origin.spellings],
        file_options=file_options,
        join=options,
        day_lists=lists,
        joined_columns=first.origin.joined_columns + first.frame.columns[own_width:],
    )
    return replace(first, origin=origin)


def _with_numbered_notes(tables: list[Table]) -> list[Table]:
    if len(tables) == 1:
        return tables
    return [
        replace(table, notes=[f"File {number}: {note}" for note in table.notes])
        for number, table in enumerate(tables, 1)
    ]


def _day_lists(tables: list[Table]) -> list[int]:
    """The later tables, counted from 1 with the first, that list only special days."""
    origin = tables[0].origin
    settled_by_a_model = [] if origin.join else origin.day_lists
    return [
        number
        for number, table in enumerate(tables[1:], 2)
        if number in settled_by_a_model or listed_days.lists_days(table)
    ]


def _check_aggregates(options: JoinOptions, tables: list[Table]) -> None:
    columns = [name for table in tables for name in table.frame.columns]
    for name in options.aggregate:
        if name not in columns:
            raise unknown("column", name, columns)


def _check_size(first: Table, times: Periods, others: list[Table]) -> None:
    """Of the result. A long period also keeps each joined column's value on each of its days."""
    added = sum(not each.dtype.is_temporal() for other in others for each in other.frame)
    limits.check_shape(len(first), first.frame.width + added)
    if times.is_long:
        limits.CELLS.check(added * int(times.days[times.known].sum()))


def _with_every_column(options: JoinOptions, first: Table) -> JoinOptions:
    """In `aggregate`, `*` stands for the first file's other numbers."""
    named = dict(options.aggregate)
    if "*" not in named or "*" in first.frame.columns:
        return options
    numbers = [name for name in first.number_columns() if name != options.by]
    every = dict.fromkeys(numbers, named.pop("*"))
    return options.model_copy(update={"aggregate": every | named})


def _on_one_clock(tables: list[Table], zone: str | None, lists: list[int]) -> list[Table]:
    """A list of days is on no clock: its dates are the first file's own."""
    for number, table in enumerate(tables, 1):
        if table.time is None or not table[table.time].count():
            raise InputError(f"File {number} has no column of dates, and files are joined by time.")
    if zone:
        return [
            table if number in lists else zones.in_zone(table, zone)
            for number, table in enumerate(tables, 1)
        ]
    timed = [table for number, table in enumerate(tables, 1) if number not in lists]
    if len({OFFSET in table.extra for table in timed}) > 1:
        if all(OFFSET in table.extra or STANDARD in table.extra for table in timed):
            return [_with_standard_offset(table) for table in tables]
        message = (
            "One file's stamps have UTC offsets and another's have none. "
            "Name their `zone` in `join`."
        )
        raise ask(message, "zone", [])
    return tables


def _with_standard_offset(table: Table) -> Table:
    extra = {OFFSET if name == STANDARD else name: each for name, each in table.extra.items()}
    return replace(table, extra=extra)
