"""Signs that the weather comes in other units than the model's."""

from collections.abc import Callable

import numpy as np

from biogp.engine.buildings.faults.daily import Daily, means
from biogp.engine.buildings.headers import weather_role
from biogp.engine.buildings.savings.answer import Check
from biogp.engine.buildings.savings.applied import Applied
from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.inputs.source import Source, numbers
from biogp.engine.tables.time.periods import each_day
from biogp.engine.tables.time.readings import runs

YEAR, SEASON = 365, 15  # days; those on each side of a date show what is usual for it
FAR_DEGREES = 15  # from what is usual, in any unit
SPELL = 14  # days, for which no such weather lasts
CONVERSIONS: dict[str, Callable[[Floats], Floats]] = {
    "°F where the model has °C": lambda degrees: (degrees - 32) / 1.8,
    "°C where the model has °F": lambda degrees: degrees * 1.8 + 32,
    "kelvin where the model has °C": lambda degrees: degrees - 273.15,
    "°C where the model has kelvin": lambda degrees: degrees + 273.15,
}
FAR_BEYOND = 0.5  # of the range of the model's temperatures
# 1 m/s is 1.94 knots, 2.24 mph and 3.6 km/h. Over a season, wind and sun differ less between years.
FACTOR, FACTOR_FOR_WEEKS, WEEKS = 1.7, 3, 60  # the last in days


def of_weather(model: Applied, source: Source, places: Integers) -> list[Check]:
    """Each measure of the weather that the model uses, beside its own at that time of year."""
    used = {each.column for each in model.variables if each.kind not in ("indicator", "time")}
    days, found = Daily.of(source, places), []
    for column in sorted(used & set(source.table.frame.columns)):
        if column != model.clock.temperature and not weather_role(column):
            continue
        seen = means(model.days.of_row, numbers(model.source.table[column])[model.rows.places])
        met = means(days.of_row, numbers(source.table[column])[places])
        usual = _usual(model.days, seen)[(days.number + days.length.astype(int) // 2) % YEAR]
        if column == model.clock.temperature:
            cause = _other_degrees(days, met, usual, seen)
        else:
            cause = _other_scale(days, met, usual)
        if cause:
            detail = f"{column!r} {cause}. Convert it, or leave that time out."
            found.append(Check(name="units", status="fail", detail=detail))
    return found


def _usual(days: Daily, values: Floats) -> Floats:
    """For each day of the year. It is NaN in a season that the days do not reach."""
    counts = np.where(np.isnan(values), 0, days.length.astype(int) + 2 * SEASON)
    dates = each_day(days.number - SEASON, counts) % YEAR
    return means(np.r_[dates, YEAR], np.r_[np.repeat(values, counts), np.nan])


def _other_degrees(days: Daily, met: Floats, usual: Floats, seen: Floats) -> str | None:
    """Days that would be usual after a conversion: for long, or far beyond all that was seen."""
    lowest, highest = np.nanmin(seen), np.nanmax(seen)
    beyond = np.maximum(lowest - met, met - highest)
    is_far = beyond > max(FAR_BEYOND * (highest - lowest), FAR_DEGREES)
    is_impossible = is_far & ~np.isnan(usual)  # of another season, the model knows nothing
    gap = np.abs(met - usual)
    for words, convert in CONVERSIONS.items():
        is_converted = (gap > FAR_DEGREES) & (np.abs(convert(met) - usual) < gap / 2)
        for run in runs(is_converted):
            is_long = days.length[run].sum() >= min(SPELL, days.length.sum())
            is_last = run.stop == len(days) and (beyond[run] > 0).all() and len(met[run]) > 1
            if is_long or is_last or is_impossible[run].any():
                spell = np.flatnonzero(is_converted)
                return f"seems to be in {words}, from {days.dates(spell[spell >= run.start])}"
    if is_impossible.any():
        dates = days.dates(np.flatnonzero(is_impossible))
        return f"is far from any that the model saw, from {dates}"
    return None


def _other_scale(days: Daily, met: Floats, usual: Floats) -> str | None:
    """Over all the days, and over the last weeks."""
    is_known = ~np.isnan(met + usual)
    is_recent = days.number + days.length > days.number[-1] + days.length[-1] - WEEKS
    for chosen in (is_known, is_known & is_recent):
        own, expected = (each[chosen] @ days.length[chosen] for each in (met, usual))
        length = days.length[chosen].sum()
        factor = FACTOR if length > 2 * WEEKS else FACTOR_FOR_WEEKS
        if length >= SPELL and expected > 0 and not 1 / factor < own / expected < factor:
            dates = days.dates(np.flatnonzero(chosen))
            return f"is {own / expected:.3g} times what is usual from {dates}, as in another unit"
    return None
