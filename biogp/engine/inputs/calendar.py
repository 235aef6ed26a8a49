"""Inputs made from local time."""

import math
from datetime import date, timedelta

import numpy as np

from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.inputs.variables import Namer, TimePart, Variable
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.periods import Periods
from biogp.engine.tables.time.zones import DAY, HOUR

DEFINITIONS: dict[TimePart, str] = {
    "hour": "the local time of day in hours, from 0 to under 24",
    "day_sin": "sin(2*pi*hour/24), of the local time of day",
    "day_cos": "cos(2*pi*hour/24), of the local time of day",
    "weekday": "the day of the week, from 0 on Monday to 6 on Sunday",
    "weekend": "1 on Saturday and Sunday, else 0",
    "schedule": "the target's usual level at that time of the week, learned from the training rows",
    "days": "the days in the bill",
}
SATURDAY = 5
HOURS_A_WEEK = 168
EPOCH = date(1970, 1, 1)


def variable(
    part: TimePart, column: str, namer: Namer, schedule: list[float] | None = None
) -> Variable:
    return Variable(
        name=namer.new(part),
        column=column,
        kind="time",
        definition=DEFINITIONS[part],
        part=part,
        schedule=schedule,
    )


def elapsed(column: str, first: int, namer: Namer) -> Variable:
    """A trend, counted from the day of the local time `first`."""
    since = EPOCH + timedelta(days=first // DAY)
    return Variable(
        name=namer.new("elapsed"),
        column=column,
        kind="time",
        definition=f"the days from the start of {since} to the local time",
        part="elapsed",
        since=since,
    )


def cells_of_week(step: int) -> int:
    """How many levels a weekly schedule has, for rows of a day or less."""
    return 7 if step == DAY else HOURS_A_WEEK


def cell_of_week(local: Integers, cells: int) -> Integers:
    """The day of the week, if there are 7 cells, or the hour of the week."""
    return zones.weekday(local) if cells == 7 else 24 * zones.weekday(local) + local % DAY // HOUR


def values(variable: Variable, times: Periods) -> Floats:
    """Of any time input but a schedule, which `Source` looks up."""
    local = times.local
    found: np.ndarray
    match variable.part:
        case "hour":
            found = local % DAY / HOUR
        case "day_sin":
            found = np.sin(math.tau * (local % DAY / HOUR) / 24)
        case "day_cos":
            found = np.cos(math.tau * (local % DAY / HOUR) / 24)
        case "elapsed":
            assert variable.since is not None
            found = local / DAY - (variable.since - EPOCH).days
        case "before":
            assert variable.since is not None
            found = local < (variable.since - EPOCH).days * DAY
        case "weekday":
            found = zones.weekday(local)
        case "weekend":
            found = zones.weekday(local) >= SATURDAY
        case _:
            found = times.days
    return np.where(times.known, found, np.nan)
