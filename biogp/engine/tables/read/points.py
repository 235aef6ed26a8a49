"""From long rows of a point and its value to a column for each point."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.arrays import Integers, Mask
from biogp.engine.common.problems import InputError, counted, listed
from biogp.engine.params.durations import spelt
from biogp.engine.tables.read.long_rows import (
    IS_SWITCH,
    STATUS_HEADER,
    SWITCHES,
    UNIT_HEADER,
    Long,
    lost_columns,
)
from biogp.engine.tables.read.patterns import looks_like
from biogp.engine.tables.spelling import FileSpelling, unused_name
from biogp.engine.tables.table import Table, rows_by_name
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.logs import Log, on_grid
from biogp.engine.tables.time.periods import usual_step
from biogp.engine.tables.time.zones import DAY, HOUR
from biogp.engine.tables.units import metered_kind

BAD_STATUS = r"(?i)\b(bad|fault|error|fail\w*|offline|down|invalid|stale|unreliable)\b"
MOSTLY_SWITCH = 0.5  # of its values; the others may be words such as "unavailable"
SHARED = 0.9  # of all stamps; points that each have so many were logged together
CHANGES_STEP, BRIEF_CHANGES_STEP = 900, 60  # for changes alone, in logs of a day or more, or less
Typer = Callable[[pl.DataFrame], tuple[pl.DataFrame, FileSpelling]]


def widened(table: Table, cells: pl.DataFrame, long: Long, typed: Typer) -> Table:
    """`table` dates the rows of `cells`. Each point's values are typed as a column's are."""
    if table.time is None:
        raise InputError(f"Long rows of {long.point!r} need a column of dates.")
    instants = zones.instants(table)
    usable = cells[long.point].is_not_null().to_numpy() & zones.is_known(instants)
    if not usable.any():
        raise InputError(f"No row has both a date and a point in {long.point!r}.")
    values = _trusted(cells, long, table.notes)
    rows = _rows_of_points(cells[long.point], usable, table.time)
    longest = max(map(len, rows.values()))
    limits.check_shape(longest, len(rows))
    columns = [_as_numbers(values[own]).alias(name) for name, own in rows.items()]
    padded = [each.extend_constant(None, longest - len(each)) for each in columns]
    frame, spelling = typed(pl.DataFrame(padded))
    units = _units(cells, rows)
    logs = [
        Log.of(frame[name].head(len(own)), instants[own], _is_amount(frame[name], units.get(name)))
        for name, own in rows.items()
    ]
    notes = [*table.notes, f"The {counted(len(rows), 'point')} in {long.point!r} are now columns."]
    if units:
        notes.append(f"Their units: {listed(f'{name}: {unit}' for name, unit in units.items())}.")
    if lost := lost_columns(cells, long):
        notes.append(f"Left out {listed(lost, most=5)}. With `reshape` off, the rows stay long.")
    if dropped := int(np.sum(~usable)):
        notes.append(f"Skipped {counted(dropped, 'row')} with no point or no date.")
    own = table.origin.spellings[0]
    times = {name: each for name, each in own.columns.items() if each.type == "time"}
    own = own.replace(columns=times | spelling.columns, points=long.point)
    table = replace(table, notes=notes, origin=table.origin.replace(spellings=[own])).take(usable)
    return _side_by_side(table, logs) if _share_stamps(logs) else _resampled(table, logs)


def _trusted(cells: pl.DataFrame, long: Long, notes: list[str]) -> pl.Series:
    values = cells[long.value]
    for series in cells.drop(*long):
        if series.dtype == pl.String and STATUS_HEADER.search(series.name):
            is_bad = series.str.contains(BAD_STATUS) & ~series.str.contains(r"(?i)^no\b")
            if count := int(is_bad.sum()):
                notes.append(
                    f"Read {counted(count, 'value')} with a bad {series.name!r} as missing."
                )
                values = values.set(is_bad.fill_null(False), None)
    return values


def _rows_of_points(points: pl.Series, usable: Mask, time: str) -> dict[str, Integers]:
    limits.COLUMNS.check(points.n_unique())
    rows = rows_by_name(points.set(pl.Series(~usable), None))
    return {unused_name(name, [time]): own for name, own in rows.items()}


def _as_numbers(values: pl.Series) -> pl.Series:
    """A switch is 1 or 0, so that its mean is the share of time for which it is on."""
    if values.dtype != pl.String or not looks_like(values, IS_SWITCH, MOSTLY_SWITCH):
        return values
    return values.str.to_lowercase().replace(SWITCHES)


def _units(cells: pl.DataFrame, rows: dict[str, Integers]) -> dict[str, str]:
    column = next((each for each in cells if UNIT_HEADER.fullmatch(each.name)), None)
    if column is None:
        return {}
    units = {}
    for name, own in rows.items():
        found = column[own].drop_nulls().unique(maintain_order=True)
        if len(found) > 1:
            raise InputError(
                f"The point {name!r} has the units {listed(found)}. Convert it to one."
            )
        if len(found):
            units[name] = str(found[0])
    return units


def _is_amount(values: pl.Series, unit: str | None) -> bool:
    kind = metered_kind(unit or values.name)
    if not (kind or unit) and re.search(r"(energy|usage|consumption)$", values.name, re.I):
        kind = "energy"
    return values.dtype == pl.Float64 and kind == "energy"


def _share_stamps(logs: list[Log]) -> bool:
    """Whether the points can stand side by side as they are."""
    stamps = np.unique(np.concatenate([log.starts for log in logs]))
    filled = [log for log in logs if len(log.starts)]
    if all(len(log.starts) >= SHARED * len(stamps) for log in filled):
        return True
    are_days_apart = not (stamps % HOUR).any() and usual_step(stamps) >= DAY - HOUR
    if are_days_apart:
        return True
    is_regular = not any(log.is_of_changes for log in filled)
    return is_regular and {log.step for log in filled} == {int(np.diff(stamps).min())}


def _side_by_side(table: Table, logs: list[Log]) -> Table:
    """A stamp that a point has twice, as when the clocks go back, is two rows."""
    instants = zones.instants(table)
    stamps, firsts = np.unique(instants, return_index=True)
    places = [np.searchsorted(stamps, log.starts) for log in logs]
    counts = np.ones(len(stamps), np.int64)
    for own in places:
        counts = np.maximum(counts, np.bincount(own, minlength=len(stamps)))
    limits.check_shape(int(counts.sum()), len(logs))
    table = replace(table, frame=table.frame.select(table.time)).take(np.repeat(firsts, counts))
    first_rows, columns = np.cumsum(counts) - counts, []
    for log, own in zip(logs, places, strict=True):
        turn = np.arange(len(own)) - np.searchsorted(own, own)
        columns.append(log.values.clear(len(table)).scatter(first_rows[own] + turn, log.values))
    return replace(table, frame=table.frame.with_columns(columns))


def _resampled(table: Table, logs: list[Log]) -> Table:
    """To the meters' longest step, or else the longest up to an hour: nothing is made finer."""
    regular = [log for log in logs if log.is_regular and not DAY % log.step]
    steps = [log.step for log in regular if log.is_amount]
    steps = steps or [log.step for log in regular if log.step <= HOUR]
    is_brief = np.ptp(zones.instants(table)) < DAY / 2
    step = max(steps, default=BRIEF_CHANGES_STEP if is_brief else CHANGES_STEP)
    if table.origin.options[0].stamp == "end":
        moved = usual_step(zones.instants(table))  # as all stamps were, whatever their own step
        logs = [log.earlier(max(log.step - moved, 0)) if log.is_regular else log for log in logs]
    table = on_grid(table, logs, step)
    table.notes.append(
        f"The points were logged at their own times, and are now in rows of {spelt(step)}, "
        "as means over time."
    )
    amounts = [log for log in logs if log.is_amount and not log.is_running_total]
    if added := [log.values.name for log in amounts if log.step <= step]:
        table.notes.append(f"The energy in {listed(added, most=5)} is added up instead.")
    if coarse := [log.values.name for log in amounts if log.step > step]:
        table.notes.append(
            f"The energy in {listed(coarse, most=5)} is of longer periods, and is missing here. "
            "Send it as a first file of its own."
        )
    if changes := [log.values.name for log in logs if log.is_of_changes]:
        table.notes.append(f"Each value of {listed(changes, most=5)} holds until its next change.")
    return table
