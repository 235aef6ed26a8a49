"""Stamps that end their intervals, and how they are moved to the start."""

from dataclasses import replace

import numpy as np
import polars as pl

from biogp.engine.common.problems import counted
from biogp.engine.tables.table import OFFSET, Table
from biogp.engine.tables.time import steps, zones
from biogp.engine.tables.time.continued import repeated_share
from biogp.engine.tables.time.long_periods import LONG_STEP
from biogp.engine.tables.time.periods import usual_step
from biogp.engine.tables.time.zones import DAY, NO_TIME


def with_closing_midnights(stamps: pl.Series, notes: list[str]) -> pl.Series:
    """A 00:00 that comes a step after the last evening stamp of its own date is 24:00."""
    if stamps.drop_nulls().is_sorted():
        return stamps
    local = zones.seconds(stamps)
    rows = np.flatnonzero(zones.is_known(local))
    if np.sum(np.sign(np.diff(local[rows]))) < 0:
        rows = rows[::-1]
    is_new = np.diff(local[rows], prepend=NO_TIME) != 0  # several rows may share a stamp
    distinct = local[rows][is_new]
    days, seconds = np.divmod(distinct, DAY)
    step = usual_step(distinct)
    is_last_of_day = np.diff(days, append=NO_TIME) != 0
    is_next = np.diff(distinct, prepend=NO_TIME) + DAY == step
    closes = (seconds == 0) & is_next & is_last_of_day & (step < DAY)
    if 2 * closes.sum() <= np.sum(seconds == 0):
        return stamps
    moved = np.zeros(len(local), np.int64)
    moved[rows] = closes[np.cumsum(is_new) - 1]
    notes.append(f"Read {counted(moved.sum(), 'stamp')} of 00:00 as the end of their day.")
    return zones.later(stamps, moved * DAY)


def has_short_steps(table: Table) -> bool:
    """Regular ones, of under a day. An "end date" may be its own day, and events have no step."""
    instants = np.unique(zones.instants(table))
    step = usual_step(instants)
    lengths = steps.row_lengths(instants, step)
    return 0 < step < DAY and bool(np.mean(np.diff(instants) == lengths[:-1]) > 0.5)


def started(table: Table, zone: str | None, known_step: int | None) -> Table:
    """From stamps that end their intervals, in `zone` if there is one."""
    moved = _moved_to_start(table, known_step)
    if not zone:
        return moved
    # An interval's end may be written by the clock of its start, or by the clock after a change.
    ways = [zones.in_zone(moved, zone)]
    if OFFSET not in table.extra and repeated_share(ways[0]):
        ways.append(zones.in_zone(_moved_to_start(zones.in_zone(table, zone), known_step), zone))
    return min(ways, key=repeated_share)


def _moved_to_start(table: Table, known_step: int | None) -> Table:
    """Rows that lie further apart than the model's are a choice of such rows, and no longer."""
    instants = zones.instants(table)
    step = usual_step(instants)
    if known_step:
        step = min(step or known_step, known_step)
    if max(step, known_step or 0) >= LONG_STEP:
        return table
    lengths = steps.row_lengths(-instants, step)
    known = instants[zones.is_known(instants)]
    for early in (1, 60):  # the last second or minute of an interval stands for its end
        is_on_step = step > 2 * early and not ((known + early) % step).any()
        if is_on_step:
            lengths -= early
    notes = [*table.notes, "Moved each stamp from the end of its interval to the start."]
    frame = table.frame.with_columns(zones.later(table[str(table.time)], -lengths))
    return replace(table, frame=frame, notes=notes)
