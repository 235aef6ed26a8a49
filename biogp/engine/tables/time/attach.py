"""A later file's columns, added to the first table of a join. Files are numbered from 1."""

import numpy as np
import polars as pl

from biogp.engine.common.problems import InputError, counted
from biogp.engine.tables.options import Aggregate, JoinOptions
from biogp.engine.tables.spelling import unused_name
from biogp.engine.tables.table import (
    DAILY,
    FILLED,
    Table,
)
from biogp.engine.tables.time import listed_days, steps
from biogp.engine.tables.time.periods import OTHER_STEP, Periods, periods
from biogp.engine.tables.time.resample import Resampler, repeated_text
from biogp.engine.tables.time.zones import DAY


def attach(table: Table, times: Periods, other: Table, number: int, options: JoinOptions) -> None:
    try:
        theirs = periods(other)
    except InputError as error:
        raise error.of_file(number - 1, f"File {number}") from None
    if not theirs.step:  # one row: a day if it starts at midnight
        theirs = periods(other, DAY if (theirs.local % DAY == 0).any() else times.step)
    if not _overlap(times, theirs):
        raise InputError(
            f"File {number} covers none of the first file's periods. Are both dated as you expect?"
        )
    rows = int(theirs.known.sum())
    if repeated := rows - len(np.unique(theirs.start[theirs.known])):
        table.notes.append(
            f"File {number}: averaged {counted(repeated, 'row')} with others of the same stamp."
        )
    resampled = list(table.origin.resampled)
    is_of_like_step = 1 / OTHER_STEP < theirs.step / max(times.step, 1) < OTHER_STEP
    for series in other.frame:
        named = series.alias(unused_name(series.name, table.frame.columns))
        if series.dtype == pl.String:
            table.frame = table.frame.with_columns(repeated_text(named, theirs, times))
        elif series.dtype == pl.Float64:
            how = options.aggregate.get(series.name)
            _attach_numbers(table, times, named, theirs, how)
            is_summed = how == "sum" and theirs.step < times.step
            if not (is_summed or is_of_like_step):
                resampled.append(named.name)
    table.origin = table.origin.replace(resampled=resampled)
    fitted = "matched to"
    if theirs.step != times.step:
        fitted = "repeated over" if theirs.step > times.step else "averaged into"
    table.notes.append(
        f"File {number}: its {counted(rows, 'row')} were {fitted} the first file's periods."
    )


def attach_list(table: Table, times: Periods, listed: Table, number: int) -> None:
    for series in listed_days.columns(listed, times):
        name = unused_name(series.name, table.frame.columns)
        table.frame = table.frame.with_columns(series.alias(name))
        table.notes.append(
            f"File {number} lists special days. {name!r} marks them in "
            f"{counted(int((series > 0).sum()), 'row')}, and is 0 in the others."
        )


def _overlap(ours: Periods, theirs: Periods) -> bool:
    if not (ours.known.any() and theirs.known.any()):
        return False
    latest_start = max(each.start[each.known].min() for each in (ours, theirs))
    return bool(latest_start < min(ours.end.max(), theirs.end.max()))


def _attach_numbers(
    table: Table, times: Periods, series: pl.Series, theirs: Periods, how: Aggregate | None
) -> None:
    name, given = series.name, series.to_numpy()
    if how == "sum":  # as amounts in rows of the usual step
        given = given * theirs.step / steps.row_lengths(theirs.start, theirs.step)
    resampler = Resampler(given, theirs, times.step)
    values, filled = resampler.over(times.start, times.end)
    if how == "sum":
        values *= (times.end - times.start) / theirs.step
    values[~times.known] = np.nan
    table.frame = table.frame.with_columns(pl.Series(name, values, nan_to_null=True))
    if filled.any():
        table.extra[FILLED + name] = pl.Series(filled)
        rows = counted(filled.sum(), "row")
        table.notes.append(f"Interpolated {name!r} across short gaps in {rows}.")
    if times.is_long and not theirs.is_long:
        table.extra[DAILY + name] = resampler.by_day(times)
