"""Readings that add up to one: a meter's registers, and the deliveries of one date."""

from dataclasses import replace

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.common.problems import InputError, counted, listed
from biogp.engine.params.fit import Where
from biogp.engine.tables.options import JoinOptions
from biogp.engine.tables.table import Table, column_of
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.periods import usual_step
from biogp.engine.tables.time.zones import DAY

NEARLY_ALL = 0.8  # of the stamps; if so many have every register, one that lacks any is incomplete


def register_columns(where: Where, table: Table) -> list[str]:
    """Those of which `where` keeps several values."""
    lists = [name for name, wanted in where.items() if isinstance(wanted, list) and wanted[1:]]
    return [name for name in lists if name in table.frame.columns]


class Sharing:
    """Some rows of a table, in groups that share a stamp."""

    def __init__(self, table: Table, rows: Mask, registers: list[str]) -> None:
        """A register's second row of one stamp, as when the clocks go back, starts a new group."""
        self._places = np.flatnonzero(rows)
        self._has_registers = bool(registers)
        keys = pl.DataFrame({"instant": zones.instants(table)[rows]})
        if registers:
            register = table.frame.select(registers).filter(rows).to_struct("register")
            turn = pl.int_range(pl.len()).over("instant", "register")
            keys = keys.with_columns(register).select("instant", turn=turn)
        self._group = keys.to_struct().rank("dense").to_numpy().astype(np.int64) - 1
        self._sizes = np.bincount(self._group)
        self.firsts: Mask = np.zeros(len(table), bool)
        self.firsts[self._places[np.unique(self._group, return_index=True)[1]]] = True

    def sums(self, values: Floats) -> Floats:
        """For each row the sum of its group, or NaN if any part of that is missing."""
        sums = np.bincount(self._group, values[self._places]).astype(float)
        is_whole = self._sizes == self._sizes.max(initial=0)
        if self._has_registers and is_whole.sum() >= NEARLY_ALL * len(is_whole):
            sums[~is_whole] = np.nan
        result = np.full(len(values), np.nan)
        result[self._places] = sums[self._group]
        return result

    def means(self, values: Floats) -> Floats:
        return self.sums(values) / self.sums(np.ones(len(values)))

    def shared(self, values: Floats) -> Floats:
        """For each row the value that all its group has, or else NaN."""
        return np.where(np.isclose(self.means(values), values, atol=0), values, np.nan)


def with_one_row_a_stamp(table: Table, options: JoinOptions) -> Table:
    """Registers always add up. Other rows of one date are combined as `aggregate` says."""
    named = [name for name in options.aggregate if name in table.frame.columns]
    registers, instants = register_columns(options.where, table), zones.instants(table)
    are_dates = not options.interval and usual_step(instants) >= DAY
    if not (named and (registers or are_dates)):
        return table
    rows = zones.is_known(instants)
    if not registers:
        rows &= table.frame.to_struct().is_first_distinct().to_numpy()
    sharing = Sharing(table, rows, registers)
    if sharing.firsts.all():
        return table
    columns = []
    for name in named:
        is_added = bool(registers) or options.aggregate[name] == "sum"
        values = (sharing.sums if is_added else sharing.means)(_numbers(table.frame, name))
        columns.append(pl.Series(name, values, nan_to_null=True))
    for name in table.number_columns():
        if not registers and name not in named:  # such as the cost of one of two deliveries
            values = sharing.shared(table[name].to_numpy())
            columns.append(pl.Series(name, values, nan_to_null=True))
    notes = list(table.notes)
    if dropped := int(np.sum(~rows)):
        notes.append(f"Dropped {counted(dropped, 'row')} with no date, or the same as another.")
    if added := int(np.sum(rows & ~sharing.firsts)):
        notes.append(f"Added {counted(added, 'row')} of {listed(named)} to others of one stamp.")
    frame = table.frame.with_columns(columns).drop(registers)
    return replace(table, frame=frame, notes=notes).take(sharing.firsts)


def with_columns_added(table: Table, sums: dict[str, list[str]]) -> Table:
    """The registers go, or a fit would explain their sum by them."""
    frame, notes = table.frame, list(table.notes)
    for name, registers in sums.items():
        if name in frame.columns and name not in registers:
            raise InputError(f"There is a column {name!r} already. Give the sum another name.")
        total = np.sum([_numbers(frame, each) for each in registers], axis=0)
        frame = frame.drop(set(registers)).with_columns(pl.Series(name, total, nan_to_null=True))
        notes.append(f"{name!r} is the sum of {listed(registers)}.")
    return replace(table, frame=frame, notes=notes)


def _numbers(frame: pl.DataFrame, name: str) -> Floats:
    if column_of(frame, name).dtype != pl.Float64:
        raise InputError(f"The column {name!r} must hold numbers, to be added up.")
    return frame[name].to_numpy()
