"""Local time and UTC. Times here are whole seconds since 1970, and NO_TIME where missing."""

from dataclasses import replace

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Integers, Mask
from biogp.engine.common.problems import counted
from biogp.engine.tables.table import END, OFFSET, STANDARD, START, Table
from biogp.engine.tables.time import clocks
from biogp.engine.tables.time.clocks import DAY as DAY
from biogp.engine.tables.time.clocks import offsets_at as offsets_at

HOUR, WEEK = 3600, 7 * DAY
NO_TIME = -(2**50)
SUNDAY = 6
# Most zones change their clocks in one of these hours of a Sunday, in either hemisphere.
SMALL_HOURS = (1, 2, 3)
SPRING_MONTHS, AUTUMN_MONTHS = (3, 4, 9, 10), (3, 4, 9, 10, 11)
# These do so, or did, at midnight, on another day or in another month. Their own dates count.
UNUSUAL_ZONES = [
    *("America/Asuncion", "America/Havana", "America/Nuuk", "America/Santiago"),
    *("America/Sao_Paulo", "Atlantic/Azores", "Africa/Cairo", "Africa/Casablanca"),
    *("Asia/Amman", "Asia/Beirut", "Asia/Damascus", "Asia/Gaza", "Asia/Jerusalem", "Asia/Tehran"),
]


def is_known(times: Integers) -> Mask:
    """NO_TIME stays unknown when an offset or a length is added to it."""
    return times > NO_TIME // 2


def seconds(stamps: pl.Series) -> Integers:
    return stamps.dt.epoch("s").fill_null(NO_TIME).to_numpy()


def as_stamps(name: str, times: Integers) -> pl.Series:
    known = pl.Series(name, times).set(pl.Series(~is_known(times)), None)
    return (known * 10**6).cast(pl.Datetime("us"))


def later(stamps: pl.Series, by_seconds: Integers) -> pl.Series:
    return stamps + pl.Series(by_seconds * 10**6).cast(pl.Duration("us"))


def local_times(table: Table) -> Integers:
    """The stamps as the wall clock showed them."""
    return seconds(table[str(table.time)])


def offsets(table: Table) -> Integers:
    known = table.extra.get(OFFSET)
    return np.zeros(len(table), np.int64) if known is None else known.fill_null(0).to_numpy()


def instants(table: Table) -> Integers:
    """In UTC if the stamps have offsets, and else on their own clock."""
    return local_times(table) - offsets(table)


def weekday(local: Integers) -> Integers:
    """Monday is 0. The first day of 1970 was a Thursday."""
    return (local // DAY + 3) % 7


def month(local: Integers) -> Integers:
    """January is 1."""
    return local.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64) % 12 + 1


def local_offsets(local: Integers, zone: str) -> Integers:
    """The offsets of wall-clock stamps in the order of their file. A skipped hour keeps the old."""
    before, after = clocks.possible_offsets(local, zone)
    repeated = np.flatnonzero(before > after)
    if len(repeated) and not _are_dates(local):
        second = repeated[_is_second_time(local, repeated)]
        before[second] = after[second]
    return before


def _are_dates(local: Integers) -> bool:
    """Such a stamp names a day, even one whose midnight the clocks skip or repeat."""
    return not (local[is_known(local)] % DAY).any()


def _is_second_time(local: Integers, repeated: Integers) -> Mask:
    """For the rows in an hour that comes twice, whether the clocks have gone back."""
    known = local[is_known(local)]
    direction = -1 if known[0] > known[-1] else 1
    rows = pl.DataFrame({"row": repeated[::direction], "stamp": local[repeated[::direction]]})
    stamp, run = pl.col("stamp"), pl.col("run")
    # Neighbours in the file are one pass through the hour. Scattered rows are taken together.
    is_apart = (pl.col("row").diff().abs() > 1) | (stamp.diff().abs() > DAY)
    rows = rows.with_columns(run=is_apart.fill_null(True).cum_sum())
    rows = rows.with_columns(run=pl.when(run.is_duplicated()).then(run).otherwise(0))
    has_gone_back = (stamp < stamp.cum_max()).cum_max().over(run) & (run > 0)
    # Where stamps only repeat, as hourly ones do, the second half of each stamp's rows is later.
    is_second_half = (2 * pl.int_range(pl.len()) >= pl.len()).over(run, stamp)
    is_later = pl.when(has_gone_back.any().over(run)).then(has_gone_back).otherwise(is_second_half)
    return rows.select(is_later).to_series().to_numpy()[::direction]


def may_come_twice(local: Integers) -> Mask:
    """Which stamps of an unknown zone lie in an hour that the clocks may have repeated."""
    found = _is_on_sunday_night(local, AUTUMN_MONTHS)
    for zone in UNUSUAL_ZONES:
        before, after = clocks.possible_offsets(local, zone)
        found |= before > after
    return found


def may_be_skipped(local: Integers) -> Mask:
    """Which stamps of an unknown zone lie in an hour that the clocks may have jumped over."""
    found = _is_on_sunday_night(local, SPRING_MONTHS)
    for zone in UNUSUAL_ZONES:
        before, after = clocks.possible_offsets(local, zone)
        found |= before < after
    return found


def _is_on_sunday_night(local: Integers, months: tuple[int, ...]) -> Mask:
    is_small_hour = np.isin(local % DAY // HOUR, SMALL_HOURS)
    found: Mask = is_small_hour & (weekday(local) == SUNDAY) & np.isin(month(local), months)
    return found


def in_zone(table: Table, zone: str) -> Table:
    """Give a zone to stamps that have no offset, and convert those that have one."""
    stamps, notes = table[str(table.time)], list(table.notes)
    local, given = seconds(stamps), table.extra.get(OFFSET, table.extra.get(STANDARD))
    if given is None:
        found = local_offsets(local, zone)
        is_skipped = offsets_at(local - found, zone) != found
        if is_skipped.any() and not _are_dates(local):
            skipped = counted(int(is_skipped.sum()), "stamp")
            notes.append(f"{skipped} in an hour that the clocks of {zone} skip kept winter time.")
    else:
        old = given.fill_null(0).to_numpy()
        is_there = _are_dates(local) and (old == local_offsets(local, zone))[is_known(local)].all()
        found = old if is_there else offsets_at(local - old, zone)
        stamps = later(stamps, found - old)
    extra = {name: series for name, series in table.extra.items() if name != STANDARD}
    extra[OFFSET] = pl.Series(found).set(stamps.is_null(), None)
    return replace(table, frame=table.frame.with_columns(stamps), notes=notes, extra=extra)


def without_offsets(table: Table) -> Table:
    """On the wall clock alone. So are its periods, where a join has fixed them."""
    extra = {name: series for name, series in table.extra.items() if name != OFFSET}
    if START in extra:
        start, end = extra[START].to_numpy(), extra[END].to_numpy()
        lengths = end - start
        whole_days = (lengths + HOUR) // DAY  # a day may have 23 or 25 hours
        lengths = np.where(whole_days > 0, whole_days * DAY, lengths)
        start = start + offsets(table)
        extra |= {START: pl.Series(start), END: pl.Series(start + lengths)}
    return replace(table, extra=extra)
