"""A typical year's weather, put on one calendar and on the models' clock."""

import calendar
from dataclasses import replace
from datetime import date

import numpy as np

from biogp.engine.buildings.faults import listing
from biogp.engine.buildings.savings.applied import Applied
from biogp.engine.common.arrays import Integers
from biogp.engine.common.problems import InputError
from biogp.engine.tables.options import ask
from biogp.engine.tables.table import OFFSET, STANDARD, Table
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.zones import DAY

MOST_DAYS = 367  # that a year's file may hold
MONTHS = 12


def dated_for(weather: Table, baseline: Applied, later: Applied, notes: list[str]) -> Table:
    one_year = _as_one_year(_with_dates(weather), baseline, later, notes)
    return _on_local_clock(one_year, baseline, notes)


def _with_dates(weather: Table) -> Table:
    """Of what the user does not see, only the offsets outlast a move to another year."""
    if weather.time is None or not weather[weather.time].count():
        raise InputError("The weather has no column of dates.")
    weather = weather.take(weather[weather.time].is_not_null().to_numpy())
    extra = {name: series for name, series in weather.extra.items() if name in (OFFSET, STANDARD)}
    return replace(weather, extra=extra)


def _on_local_clock(weather: Table, model: Applied, notes: list[str]) -> Table:
    """With no offsets, as the rows of the year will be."""
    own = zones.seconds(weather[str(weather.time)])
    offsets = weather.extra.get(OFFSET, weather.extra.get(STANDARD))
    zone, local = model.recipe.origin.zone, own
    if offsets is not None and zone:
        local = zones.seconds(zones.in_zone(weather, zone)[str(weather.time)])
    elif offsets is not None and model.clock.offsets:
        local = own - offsets.to_numpy() + min(model.clock.offsets)
    elif OFFSET in weather.extra and not (zones.offsets(weather).any() or weather.origin.zone):
        if model.clock.step < DAY:
            message = (
                "The weather is in UTC, and the models' stamps are in a zone that they do not "
                "know. Name the building's `zone` in the weather's `options`."
            )
            raise ask(message, "zone", [])
        notes.append(
            "The weather's days are those of UTC. `zone` in its `options` makes them local."
        )
    weather = replace(weather, extra={}, origin=weather.origin.replace(join=None))
    return _wrapped(weather, local, first_midnight(own))


def first_midnight(local: Integers) -> int:
    return int((local.min() + DAY // 2) // DAY * DAY)


def _wrapped(weather: Table, local: Integers, first: int) -> Table:
    """A typical year is a circle: hours that another clock pushes off one end fill the other."""
    start = zones.as_stamps("", np.array([first]))
    year = zones.seconds(start.dt.offset_by("1y"))[0] - first
    wrapped = first + (local - first) % year
    is_inside = wrapped == local
    inside = local[is_inside]
    earliest, latest = inside.min(initial=first + year), inside.max(initial=first)
    fills_a_gap = (wrapped < earliest) | (wrapped > latest)
    is_kept = is_inside | fills_a_gap
    return _dated(weather.take(is_kept), wrapped[is_kept])


def _dated(table: Table, local: Integers) -> Table:
    return replace(table, frame=table.frame.with_columns(zones.as_stamps(str(table.time), local)))


def _as_one_year(weather: Table, baseline: Applied, later: Applied, notes: list[str]) -> Table:
    """It keeps its dates, unless its months come from several years or precede a step in use."""
    stamps = weather[str(weather.time)]
    days = stamps.dt.date().unique().sort()
    # On another clock, each month that is from a year of its own reaches into one more day.
    jumps = min(int((days.diff().dt.total_days() > 1).sum()), MONTHS)
    if len(days) > MOST_DAYS + jumps:
        raise InputError(f"The weather holds {len(days):,} days. Send one typical year.")
    steps = [each.since for each in baseline.steps + later.steps if each.since]
    if (days[-1] - days[0]).days < MOST_DAYS and days[0] >= max(steps, default=date.min):
        return weather
    year = int(listing.stamp(later.times.local_end[-1] - 1)[:4]) + 1
    year += calendar.isleap(year)
    notes.append(f"The weather was moved to the calendar of {year}.")
    return _moved(weather, year)


def _moved(weather: Table, year: int) -> Table:
    """Hours of a leap day are kept where the day before or after it lacks them."""
    stamps = weather[str(weather.time)]
    is_leap_day = ((stamps.dt.month() == 2) & (stamps.dt.day() == 29)).to_numpy()
    ordinary, leap = np.flatnonzero(~is_leap_day), np.flatnonzero(is_leap_day)
    moved = zones.seconds(stamps[ordinary].dt.replace(year=year))
    day_before = zones.seconds(stamps[leap].dt.replace(year=year, day=28))
    spare = np.r_[day_before, day_before + DAY]
    is_lacking = ~np.isin(spare, moved)
    rows = np.r_[ordinary, np.tile(leap, 2)[is_lacking]]
    return _dated(weather.take(rows), np.r_[moved, spare[is_lacking]])
