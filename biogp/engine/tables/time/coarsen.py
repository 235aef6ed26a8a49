"""Coarsen a table's rows to hours or days of local time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Integers, Mask
from biogp.engine.common.problems import InputError, counted
from biogp.engine.params.durations import seconds_in, spelt
from biogp.engine.tables.options import JoinOptions, ask
from biogp.engine.tables.table import END, FAULT, OFFSET, START, Table
from biogp.engine.tables.time import steps, totals, zones
from biogp.engine.tables.time.duplicates import distinct_rows
from biogp.engine.tables.time.logs import Log, on_grid
from biogp.engine.tables.time.periods import Periods, periods
from biogp.engine.tables.time.readings import Fault, evident_faults
from biogp.engine.tables.time.zones import DAY, HOUR

NEARLY_WHOLE = 0.9  # of a period; with less it is missing, and with more a sum is scaled up
ON_STEP = 0.8  # of the gaps between even stamps are whole steps


class Groups(NamedTuple):
    """Rows in time order, gathered into periods."""

    of_row: Integers  # each row's period; the other fields have a value for each period
    first_row: Integers
    start: Integers
    end: Integers
    offset: Integers
    seconds: Integers  # that its rows should cover


def coarsen(table: Table, options: JoinOptions) -> Table:
    interval, times, notes = seconds_in(str(options.interval)), periods(table), list(table.notes)
    if not times.step:
        return table
    lengths = np.full(len(table), times.step)
    lengths[times.known] = steps.row_lengths(times.start[times.known], times.step)
    if (lengths == interval).all():
        return table
    is_even = _is_even(times, lengths)
    fitting = lengths[lengths <= interval]
    if DAY % interval or (is_even and (not len(fitting) or (interval % fitting).any())):
        raise InputError(
            "`interval` must divide a day, "
            f"and be a multiple of the first file's step of {lengths.max()} s."
        )
    named = _aggregated_columns(table, options)
    rows = distinct_rows(table, times.known, named, notes)
    if not is_even:
        return _from_uneven(replace(table, notes=notes).take(rows), options, interval)
    if (lengths != times.step).any():
        notes.append(f"The file has rows of {' and '.join(map(spelt, np.unique(lengths)))}.")
        times = replace(times, end=times.start + lengths, step=int(lengths.min()))
    table, wrong_steps = _differenced(table, options, times, rows, notes)
    order = times.in_order(rows)
    has_offsets = OFFSET in table.extra
    lengths = lengths[order]
    groups = _grouped(times.start[order], times.offset[order], has_offsets, lengths, interval)
    local_starts = (groups.start + groups.offset) // interval * interval
    columns = [zones.as_stamps(str(table.time), local_starts)]
    for series in table.take(order).frame:
        if series.dtype == pl.Float64:
            how = options.aggregate.get(series.name)
            series = series.set(pl.Series(lengths > interval), None)  # a row is never split
            columns.append(_combine(series, lengths, groups, how, notes))
        elif series.dtype == pl.String:
            columns.append(series[groups.first_row])
    notes.append(
        f"Coarsened {counted(len(order), 'row')} to {counted(len(groups.start), 'period')} of "
        f"{options.interval}."
    )
    extra = {START: pl.Series(groups.start), END: pl.Series(groups.end)}
    if has_offsets:
        extra[OFFSET] = pl.Series(groups.offset)
    for name in named:
        faults = evident_faults(table[name].to_numpy()[order], times.local[order] // DAY)
        if name in wrong_steps:
            faults[wrong_steps[name][order]] = Fault.COUNTER
        if faults.any():
            extra[FAULT + name] = _spoilt(faults, lengths, groups)
    origin = table.origin.replace(
        coarsened={name: options.aggregate.get(name) for name in table.number_columns()},
        native_step=times.step,
        running_totals=list(wrong_steps),
    )
    return Table(pl.DataFrame(columns), notes, table.time, origin, extra)


def _aggregated_columns(table: Table, options: JoinOptions) -> list[str]:
    numbers = table.number_columns()
    named = [name for name in numbers if name in options.aggregate]
    if not named:
        example = f'{{"{(numbers or ["kwh"])[0]}": "sum"}}'
        message = (
            "Energy adds up and power averages, and they look alike. Say which with `aggregate`: "
            f"{example}."
        )
        raise ask(message, "aggregate", ["sum", "mean"], column=next(iter(numbers), None))
    return named


def _is_even(times: Periods, lengths: Integers) -> bool:
    """Whether the stamps keep to their steps, but for gaps."""
    starts, firsts = np.unique(times.start[times.known], return_index=True)
    is_on_step = np.diff(starts) % lengths[times.known][firsts[:-1]] == 0
    return times.step >= DAY or bool(is_on_step.mean() >= ON_STEP)


def _from_uneven(table: Table, options: JoinOptions, interval: int) -> Table:
    instants, sums = zones.instants(table), options.aggregate
    logs = [
        Log.of(series, instants, sums.get(series.name) == "sum")
        for series in table.frame
        if not series.dtype.is_temporal()
    ]
    coarse = on_grid(table, logs, interval)
    coarse.notes.append(
        f"Brought {counted(len(table), 'row')} at uneven times to periods of {options.interval}."
    )
    return coarse


def _differenced(
    table: Table, options: JoinOptions, times: Periods, rows: Mask, notes: list[str]
) -> tuple[Table, dict[str, Mask]]:
    """The table with gains in place of the running totals to be summed, and each one's faults."""
    summed = [name for name, how in options.aggregate.items() if how == "sum"]
    found, wrong_steps = [], {}
    for series in table.frame:
        if series.name not in summed or series.dtype != pl.Float64:
            continue
        values, settled = series.to_numpy(), table.origin.running_totals
        if settled is None:
            is_total = totals.is_counter(values, times, rows)
        else:
            is_total = series.name in settled
        if is_total:
            at_end = totals.is_read_at_end(table, times)
            gains = totals.differenced(values, times, rows, at_end)
            wrong_steps[series.name] = totals.faulty(values, times, rows, at_end)
            gains[wrong_steps[series.name]] = np.nan
            found.append(pl.Series(series.name, gains, nan_to_null=True))
            notes.append(f"{series.name!r} is a running total, so its differences were summed.")
    return replace(table, frame=table.frame.with_columns(found)), wrong_steps


def _spoilt(faults: Integers, lengths: Integers, groups: Groups) -> pl.Series:
    """Each period's worst fault. An outage counts if it is longer than a gap that is filled."""
    worst = np.zeros(len(groups.start), np.int64)
    np.maximum.at(worst, groups.of_row, faults)
    faulty_seconds = np.bincount(groups.of_row, lengths * (faults > 0))
    is_brief = faulty_seconds <= (1 - NEARLY_WHOLE) * groups.seconds
    worst[(worst == Fault.OUTAGE) & is_brief] = Fault.NONE
    return pl.Series(worst, dtype=pl.Int8)


def _grouped(
    instants: Integers, offset: Integers, has_offsets: bool, lengths: Integers, interval: int
) -> Groups:
    local = instants + offset
    begins = local - local % interval
    # Where the clocks go back and stamps have no offsets, an hour's stamps come twice.
    is_second_time = ~pl.Series(instants).is_first_distinct().to_numpy()
    # That hour makes two periods of an hour or less, which differ in their offsets or in which
    # time it is. A longer period holds both.
    if interval <= HOUR:
        keys = pl.DataFrame({"start": begins - offset, "is_second_time": is_second_time})
    else:
        keys = pl.DataFrame({"start": begins})
    group = keys.to_struct().rank("dense").to_numpy().astype(np.int64) - 1
    first = np.unique(group, return_index=True)[1]
    last = len(group) - 1 - np.unique(group[::-1], return_index=True)[1]
    start, end = begins[first] - offset[first], begins[first] + interval - offset[last]
    if has_offsets:  # a day whose midnight is skipped starts when the one before it ends
        start[1:] = np.maximum(start[1:], end[:-1])
    seconds = end - start
    if not has_offsets and interval > HOUR:
        seconds += np.bincount(group, lengths * is_second_time).astype(int)
        seconds -= HOUR * _skipped_in_spring(local, group, lengths)
    return Groups(group, first, start, end, offset[first], seconds)


def _skipped_in_spring(local: Integers, group: Integers, lengths: Integers) -> Integers:
    """For each period, the hours that the clocks jumped over."""
    ends = (local + lengths)[:-1]
    is_jump = local[1:] - ends == HOUR
    is_jump[is_jump] = zones.may_be_skipped(ends[is_jump])
    return np.bincount(group[1:][is_jump], minlength=group.max() + 1)


def _combine(
    series: pl.Series, lengths: Integers, groups: Groups, how: str | None, notes: list[str]
) -> pl.Series:
    group, expected, values = groups.of_row, groups.seconds, series.fill_null(0).to_numpy()
    present = np.bincount(group, lengths * series.is_not_null().to_numpy())
    is_short, is_missing = present < expected, present < np.maximum(NEARLY_WHOLE * expected, 1)
    present = np.maximum(present, 1)
    if how == "sum":
        values = np.bincount(group, values) * np.where(is_short, expected / present, 1)
    else:
        shortest = lengths.min()
        values = np.bincount(group, values * (lengths / shortest)) / (present / shortest)
    if how and is_short.any():
        notes.append(
            f"{series.name!r} has too little data in {counted(is_missing.sum(), 'period')}, "
            "now missing, "
            f"and a small gap in {np.sum(is_short & ~is_missing):,}, filled with the period's mean."
        )
    return pl.Series(series.name, np.where(is_missing, np.nan, values), nan_to_null=True)
