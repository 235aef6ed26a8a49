"""The first table of a join, with one row for each period of each of its meters."""

from dataclasses import replace

import numpy as np
import polars as pl

from biogp.engine.common.problems import InputError, counted
from biogp.engine.tables.options import JoinOptions
from biogp.engine.tables.table import (
    END,
    FAULT,
    START,
    Table,
    rows_by_name,
)
from biogp.engine.tables.time import registers
from biogp.engine.tables.time.coarsen import coarsen
from biogp.engine.tables.time.periods import Periods, periods


def on_own_periods(table: Table, options: JoinOptions, step: int | None) -> Table:
    return _for_each_meter(table, options, step) if options.by else _for_one(table, options, step)


def _for_one(table: Table, options: JoinOptions, step: int | None) -> Table:
    table = registers.with_one_row_a_stamp(table, options)
    if options.interval:
        table = coarsen(table, options)
    times = periods(table, step)
    return replace(table, extra=table.extra | _bounds(times)) if times.is_long else table


def _bounds(times: Periods) -> dict[str, pl.Series]:
    return {START: pl.Series(times.start), END: pl.Series(times.end)}


def _for_each_meter(table: Table, options: JoinOptions, step: int | None) -> Table:
    """One meter's bill does not end where another's starts, nor do their hours add up."""
    names = table[str(options.by)]
    meters = rows_by_name(names)
    tables: dict[str, Table] = {}
    unusable, notes = dict[str, str](), list(table.notes)
    if nameless := names.null_count():
        notes.append(f"Left out {counted(nameless, 'row')} with no meter in {options.by!r}.")
    for name, rows in meters.items():
        try:
            tables[name] = _for_one(replace(table.take(rows), notes=[]), options, step)
        except InputError as error:
            is_its_own_fault = error.code in ("bad_input", "needs_where")
            if not is_its_own_fault or len(unusable) + 1 == len(meters):
                raise type(error)(f"The meter {name!r}: {error}", **error.details) from None
            unusable[name] = str(error)
            notes.append(f"The meter {name!r} cannot be used. {error}")
    if not tables:
        raise InputError(f"The column {options.by!r} names no meter.")
    first = next(iter(tables.values()))
    for name, rows in meters.items():
        own = tables.get(name) or _placeholder(first)
        label = names.new_from_index(int(rows[0]), len(own))
        tables[name] = replace(own, frame=own.frame.with_columns(label))
    if first.notes:
        notes.append(f"Each meter was taken by itself. The first: {' '.join(first.notes)}")
    origin = first.origin.replace(unusable=unusable)
    return replace(_one_below_another(list(tables.values())), notes=notes, origin=origin)


def _placeholder(like: Table) -> Table:
    """One row with a time and no values, so that a meter is still listed."""
    row = like.take(np.zeros(1, np.int64))
    return replace(row, frame=row.frame.clear(1).with_columns(row[str(row.time)]))


def _one_below_another(tables: list[Table]) -> Table:
    if any(START in own.extra for own in tables):
        for own in tables:
            own.extra = own.extra | _bounds(periods(own))
    extras = pl.concat([pl.DataFrame(own.extra) for own in tables], how="diagonal")
    frame = pl.concat([own.frame for own in tables], how="diagonal", rechunk=True)
    extra = {
        each.name: each.fill_null(0) if each.name.startswith(FAULT) else each for each in extras
    }
    return Table(frame, time=tables[0].time, extra=extra)
