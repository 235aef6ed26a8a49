"""What a fit does differently when its rows have timestamps."""

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.common.problems import InputError, counted, listed
from biogp.engine.inputs import calendar
from biogp.engine.inputs.recipe import Clock
from biogp.engine.inputs.schedule import schedule
from biogp.engine.inputs.source import Source, numbers
from biogp.engine.inputs.special_days import holiday_variable
from biogp.engine.inputs.split import MIN_ROWS
from biogp.engine.inputs.variables import Namer, TimePart, Variable
from biogp.engine.params.fit import FitParams
from biogp.engine.tables.read.vocabulary import PART_OF_DATE
from biogp.engine.tables.table import OFFSET, Table
from biogp.engine.tables.time import totals
from biogp.engine.tables.time.periods import Periods
from biogp.engine.tables.time.zones import DAY, WEEK

CYCLES = 2  # of a day or a week, that the training rows must span for inputs made from it
MOST_COVARIATES = 30
TREND = 0.8  # the rank correlation with time of a target that grows or decays


def uses_time(table: Table, params: FitParams) -> bool:
    asked = {
        "period": params.period,
        "exclude_periods": params.exclude_periods,
        "lags": params.lags,
        "horizon": params.horizon,
        "test_from": params.split.test_from,
        "blocks": params.split.method == "blocks",
    }
    if table.time is None and (needing := [name for name, value in asked.items() if value]):
        raise InputError(f"`{needing[0]}` needs timestamps, and no column was read as dates.")
    if table.time is None:
        return False
    # A column of a few dates, such as that of the export, makes no time series.
    is_series = table.time not in params.exclude and table[table.time].n_unique() >= MIN_ROWS
    return is_series or any(asked.values())


def dated_rows(
    table: Table, times: Periods, params: FitParams, rows: Mask, notes: list[str]
) -> Mask:
    """Those of `rows` that have a time, within the fit's period."""
    if undated := (rows & ~times.known).sum():
        notes.append(f"Dropped {counted(undated, 'row')} with no time, or no known period.")
    rows = rows & times.known
    if params.period:
        within = times.within(params.period, table)
        notes.append(f"Left out {counted((rows & ~within).sum(), 'row')} outside the period.")
        rows &= within
    if params.exclude_periods:
        excluded = rows & times.touching(params.exclude_periods, table)
        notes.append(f"Left out {counted(excluded.sum(), 'row')} in `exclude_periods`.")
        rows &= ~excluded
    return rows


def clock_of(table: Table, times: Periods, rows: Mask) -> Clock:
    offsets = np.unique(times.offset[rows]).tolist() if OFFSET in table.extra else []
    return Clock(column=str(table.time), step=max(times.step, 1), offsets=offsets)


def assumptions(target: pl.Series, times: Periods, rows: Mask) -> list[str]:
    """Notes on what is fitted as it stands, though it might have been meant otherwise."""
    notes = []
    if totals.keeps_rising(target.to_numpy(), times, rows):
        notes.append(
            f"{target.name!r} only rises, and is fitted as it stands. If it is a running total "
            "of energy, say so with `target_kind`."
        )
    if shared := pl.Series(times.start[rows]).is_duplicated().sum():
        notes.append(
            f"{counted(int(shared), 'row')} share their stamps, and all are used. If they are of "
            "different kinds, keep one with `where`."
        )
    return notes


def without_trends(source: Source, columns: list[str], rows: Mask, notes: list[str]) -> list[str]:
    """For a model of later times, at which a year or a row number is beyond all that it saw."""
    trends = [name for name in columns if _follows_the_date(source, name, rows)]
    if trends:
        notes.append(f"Left out what only follows the date: {listed(trends)}.")
    return [name for name in columns if name not in trends]


def _follows_the_date(source: Source, column: str, rows: Mask) -> bool:
    series, clock = source.table[column], source.recipe.clock
    if not series.dtype.is_float() or (clock and column == clock.temperature):
        return False
    if PART_OF_DATE.fullmatch(column):
        return True
    return any(totals.keeps_rising(sign * numbers(series), source.times, rows) for sign in (1, -1))


def has_trend(source: Source, training: Mask) -> bool:
    frame = pl.DataFrame({"time": source.times.start, "target": source.target}).filter(training)
    closeness: float = frame.select(pl.corr("time", "target", method="spearman")).item()
    return abs(closeness) > TREND


def holiday_variables(source: Source, params: FitParams, namer: Namer) -> list[Variable]:
    if not params.holidays:
        return []
    return [holiday_variable(params.holidays, str(source.table.time), namer)]


def calendar_variables(
    source: Source, training: Mask, namer: Namer, explained: Floats | None = None
) -> list[Variable]:
    """Time of day, day of week and the weekly schedule, as far as the rows show them.

    `explained` has further columns whose effect is kept out of the schedule.
    """
    clock, times = source.recipe.clock, source.times
    assert clock is not None
    span = np.ptp(times.start[training]) + times.step
    has_days = times.step < DAY and span >= CYCLES * DAY
    has_weeks = times.step <= DAY and span >= CYCLES * WEEK
    parts: list[TimePart] = []
    if has_days:
        parts += ["hour", "day_sin", "day_cos"]
    if has_weeks:
        parts += ["weekday", "weekend"]
    variables = [calendar.variable(part, clock.column, namer) for part in parts]
    if has_weeks:
        usual = _weekly_schedule(source, training, explained)
        variables.append(calendar.variable("schedule", clock.column, namer, usual))
    return variables


def _weekly_schedule(source: Source, training: Mask, explained: Floats | None) -> list[float]:
    variables = source.recipe.variables
    rows = source.rows(np.flatnonzero(training), variables[:MOST_COVARIATES])
    covariates = [np.zeros(len(rows))]
    # The recent past would explain the weekly cycle away.
    if not any(each.kind == "lag" for each in variables):
        covariates += rows.inputs.values()
        covariates += [] if explained is None else [explained[:, rows.places]]
    cells = calendar.cells_of_week(source.times.step)
    cell = source.cell_of_week(cells)[rows.places]
    return schedule(cell, cells, np.vstack(covariates), rows.target)
