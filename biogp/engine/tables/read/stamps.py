"""Find a table's time columns, and pick the one that dates its rows."""

import polars as pl

from biogp.engine.common.problems import InputError, counted
from biogp.engine.tables.options import ReadOptions, ask
from biogp.engine.tables.read import date_counts, spread, starts, time_headers
from biogp.engine.tables.read.dates import Dates, read_dates, unevenness
from biogp.engine.tables.read.spread import TimeOfDay
from biogp.engine.tables.spelling import DateCount, FileSpelling, Spelling
from biogp.engine.tables.table import OFFSET, STANDARD, Origin, Table, column_of
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.long_periods import END_HEADER
from biogp.engine.tables.time.zones import DAY

CLEARLY = 3  # a date order wins if the other leaves gaps this many times as uneven


def dated(
    frame: pl.DataFrame,
    spelling: FileSpelling,
    options: ReadOptions,
    known: FileSpelling,
    notes: list[str],
    standard_offset: int | None = None,
) -> Table:
    frame = spread.with_calendar_date(spread.with_periods_split(frame, notes), notes)
    found, counts = _date_columns(frame, options, known)
    order = _date_order(found, frame, options, known, notes)
    for name, dates in found.items():
        stamps = dates.by_order.get(order, next(iter(dates.by_order.values())))
        if unread := frame[name].count() - stamps.count():
            notes.append(f"{name!r}: read {counted(unread, 'cell')} with no valid date as missing.")
        frame = frame.with_columns(stamps)
    frame, added = spread.with_times_of_day(frame, list(found), options.zone, known, notes)
    time = _time_column(list(found), frame, options, known, notes)

    columns = dict(spelling.columns)
    for name in [*columns, *found]:
        if name not in frame.columns or frame[name].dtype.is_temporal():
            own = added.get(name)
            columns[name] = Spelling(
                type="time",
                count=counts.get(name),
                hours=own.hours if own else None,
                intervals=own.intervals if own else None,
            )
    options = options.filled(date_order=order)
    origin = Origin(options=[options], spellings=[spelling.replace(columns=columns, time=time)])
    table = Table(frame, notes, time, origin)
    if time is None:
        return table
    table.frame = frame.with_columns(starts.with_closing_midnights(frame[time], notes))
    if standard_offset is not None:
        table.extra[STANDARD] = pl.repeat(standard_offset, len(table), dtype=pl.Int64, eager=True)
    _add_offsets(table, found[time], added[time], known)
    return _stamped_at_start(table, added[time], known)


def _date_columns(
    frame: pl.DataFrame, options: ReadOptions, known: FileSpelling
) -> tuple[dict[str, Dates], dict[str, DateCount]]:
    """The columns that hold dates, and how those of numbers count them."""
    found, counts = {}, {}
    for series in frame:
        name, own = series.name, known.columns.get(series.name)
        if own and own.type != "time":
            continue
        if series.dtype == pl.String:
            if dates := read_dates(series, options, own is not None):
                found[name] = dates
            continue
        evident = date_counts.date_count(series, own is not None or name == options.time_column)
        for way in filter(None, (own.count if own else None, evident)):
            if dates := read_dates(
                date_counts.counted_dates(series, way), options, own is not None
            ):
                found[name], counts[name] = dates, way
                break
    if found or known.columns:
        return found, counts
    for series in frame:
        count = date_counts.unlabelled_count(series)
        if count and (dates := read_dates(date_counts.counted_dates(series, count), options)):
            return {series.name: dates}, {series.name: count}
    return found, counts


def _time_column(
    dates: list[str],
    frame: pl.DataFrame,
    options: ReadOptions,
    known: FileSpelling,
    notes: list[str],
) -> str | None:
    if options.time_column and column_of(frame, options.time_column).name not in dates:
        raise InputError(f"The column {options.time_column!r} does not hold dates.")
    if not dates:
        return None
    no_ends = [name for name in dates if not END_HEADER.search(name)]
    usual = known.time if known.time in dates else (no_ends or dates)[0]
    time = options.time_column or usual
    if len(dates) > 1:
        notes.append(f"The rows are dated by {time!r}.")
    return time


def _add_offsets(table: Table, dates: Dates, added: TimeOfDay, known: FileSpelling) -> None:
    """From the stamps, or else from their header. A model reads a header as its own fit did."""
    time, (spelling,) = str(table.time), table.origin.spellings
    if dates.offsets is not None:
        if dates.offsets.count() < table[time].count():
            raise InputError(
                f"Some stamps in {time!r} have an offset or a zone, and some have none."
            )
        table.extra[OFFSET] = dates.offsets
        return
    local, header = zones.seconds(table[time]), f"{time} {added.header}".strip()
    own, given = known.columns.get(time), table.origin.options[0].zone
    if zone := own.zone if own else time_headers.zone_in(header, local, given):
        table.extra[OFFSET] = pl.Series(time_headers.offsets(zone, local))
        table.notes.append(f"Took the zone of the stamps from their header, {header!r}.")
        columns = spelling.columns | {time: spelling.columns[time].replace(zone=zone)}
        table.origin = table.origin.replace(spellings=[spelling.replace(columns=columns)])


def _stamped_at_start(table: Table, added: TimeOfDay, known: FileSpelling) -> Table:
    (options,) = table.origin.options
    if table.time not in known.columns and not options.stamp:
        says_end = time_headers.says_end(f"{table.time} {added.header}")
        if says_end and not added.intervals and starts.has_short_steps(table):
            options = options.filled(stamp="end")
            spelling = table.origin.spellings[0].replace(says_end=True)
            table.origin = table.origin.replace(options=[options], spellings=[spelling])
    if options.stamp == "end" or (added.intervals and not options.stamp):
        step = known.step or (added.intervals and DAY // added.intervals)
        return starts.started(table, options.zone, step)
    return zones.in_zone(table, options.zone) if options.zone else table


def _date_order(
    found: dict[str, Dates],
    frame: pl.DataFrame,
    options: ReadOptions,
    known: FileSpelling,
    notes: list[str],
) -> str | None:
    unsettled = {
        name: dates.by_order for name, dates in found.items() if None not in dates.by_order
    }
    if not unsettled:
        return None
    name, by_order = next(iter(unsettled.items()))
    example = frame[name].drop_nulls()[0]
    orders = [order for order in by_order if all(order in other for other in unsettled.values())]
    if options.date_order and options.date_order not in orders:
        raise InputError(
            f"The dates in {name!r}, such as {example!r}, "
            f"are not in the order {options.date_order}."
        )
    if not orders:
        raise InputError("The file's date columns put day and month in different orders.")
    if len(orders) > 1 and not options.date_order:
        timed = {order: _with_time(each, frame, known) for order, each in by_order.items()}
        orders = _plausible(orders, timed)
        if len(orders) > 1:
            message = (
                f"In {name!r}, the date {example!r} can be read in more than one order. "
                "Say which with `date_order`."
            )
            raise ask(message, "date_order", [*orders], column=name, example=example)
    order = options.date_order or orders[0]
    notes.append(f"Read the dates in {name!r} in the order {order}.")
    return order


def _with_time(dates: pl.Series, frame: pl.DataFrame, known: FileSpelling) -> pl.Series:
    timed, _ = spread.with_times_of_day(frame.with_columns(dates), [dates.name], None, known, [])
    return timed[dates.name]


def _plausible(orders: list[str | None], by_order: dict[str | None, pl.Series]) -> list[str | None]:
    """The orders under which the stamps are about as evenly spaced as under the best."""
    gaps = {order: unevenness(by_order[order]) for order in orders}
    even = [order for order in orders if gaps[order] <= CLEARLY * min(gaps.values())]
    # Two-digit years come last, unless only the other way is even.
    even = [order for order in even if order != "ymd"] or even
    return even[:1] if all(by_order[order].equals(by_order[even[0]]) for order in even) else even
