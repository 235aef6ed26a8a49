"""Days on which a meter reads nothing. A boiler may rest in summer; a whole building may not."""

import numpy as np

from biogp.engine.buildings.faults.daily import Daily
from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.inputs.special_days import day_of_year
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.readings import runs

# Levels are shares of the meter's mean use.
IDLE = 0.05
LONGEST_FAINT = 30  # days; longer, and up to either end, small readings are in another unit
QUIET_SEASON = 0.12  # the median use, in the warmest or coldest quarter of a meter's days
EXPECTED = 0.5  # where like days use more, a meter that rests at other times should not
LIKE_DAYS, SPELL = 40, 15  # days: that are compared, and that a spell of weather lasts
LEAST_LOSS = 3  # days of mean use; a meter that rests may well miss less
WEEKLY_SHARE = 0.25  # a weekday that is idle so much more often than another is a day off
# So many idle spells, and such a share of days, are a way of working.
MANY_RUNS, MANY_DAYS = 12, 0.15
FEWEST_DAYS = 28
NEW_YEAR = 1224, 102  # as MMDD


def outages(days: Daily, is_flat: Mask, baseline: Daily | None) -> Mask:
    """`is_flat` days have no reading that differs from its neighbours'."""
    known = baseline or days
    is_idle = _idle(days, known)
    for run in runs(is_idle):
        is_at_an_end = run.start == 0 or run.stop == len(days)
        if is_at_an_end and days.length[run].sum() > LONGEST_FAINT:
            is_idle[run] = is_flat[run] | (days.use[run] == 0)
    if not is_idle.any() or not known.mean_use or known.length.sum() < FEWEST_DAYS:
        return np.zeros(len(days), bool)
    is_day_off, is_quiet = _days_off(days, is_idle), quiet_season(known)
    spells = runs(is_idle)
    is_often_idle = is_idle.mean() >= MANY_DAYS and len(spells) >= MANY_RUNS
    is_always_on = not (is_day_off.any() or is_quiet.any() or is_often_idle)
    if is_always_on:
        has_no_weather = np.isnan(known.temperature).all()
        may_be_seasonal = has_no_weather and _idle(known, known).mean() >= MANY_DAYS
        return np.zeros_like(is_idle) if may_be_seasonal else is_idle
    date = day_of_year(days.number)
    is_new_year = ((date >= NEW_YEAR[0]) | (date <= NEW_YEAR[1])) & (days.length == 1)
    usual = _on_like_days(days, is_idle, known, is_quiet) * ~(is_day_off | is_new_year)
    return _unexpected(days, spells, usual)


def _idle(days: Daily, known: Daily) -> Mask:
    """A meter that exports passes through 0, so only an exact one tells."""
    exports = min(days.readings.min(), known.readings.min()) < 0
    return np.abs(days.use) <= (0 if exports else IDLE * known.mean_use)


def _days_off(days: Daily, is_idle: Mask) -> Mask:
    if days.length.max() > 1:
        return np.zeros(len(days), bool)
    weekday = zones.weekday(days.number * zones.DAY)
    shares = np.bincount(weekday, is_idle, 7) / np.maximum(np.bincount(weekday, minlength=7), 1)
    found: Mask = shares[weekday] >= shares[weekday].min() + WEEKLY_SHARE
    return found


def quiet_season(known: Daily) -> Mask:
    """The warm half of the days, or the cold half, if the meter all but stops at that end."""
    is_running = ~_idle(known, known) & ~np.isnan(known.temperature)
    if is_running.sum() > 2:
        slope = np.cov(known.temperature[is_running], known.use[is_running])[0, 1]
        mildness = -np.sign(slope) * known.temperature
        half, quarter = np.nanquantile(mildness, [0.5, 0.75])
        if np.median(np.abs(known.use[mildness >= quarter])) <= QUIET_SEASON * known.mean_use:
            found: Mask = mildness >= half
            return found
    return np.zeros(len(known), bool)


def _on_like_days(days: Daily, is_idle: Mask, known: Daily, is_quiet: Mask) -> Floats:
    """For each idle day the median use at like temperatures, as a share of the mean use."""
    is_evidence = is_quiet | ~_idle(known, known)
    use, temperatures = np.abs(known.use[is_evidence]), known.temperature[is_evidence]
    count = max(round(LIKE_DAYS / known.length.mean()), 2)
    usual = np.zeros(len(days))
    for day in np.flatnonzero(is_idle):
        distances = np.abs(temperatures - days.temperature[day])
        if not np.isnan(distances).all():
            usual[day] = np.median(use[np.argsort(distances, kind="stable")[:count]])
        elif not is_quiet.any():
            usual[day] = np.median(use)
    return usual / known.mean_use


def _unexpected(days: Daily, spells: list[slice], usual: Floats) -> Mask:
    """In a meter that does rest: long spells, in weather in which it usually runs."""
    found = np.zeros(len(days), bool)
    reach = int(SPELL / days.length.mean()) // 2
    for spell in spells:
        own = usual[spell]
        around = [own[max(day - reach, 0) : day + reach + 1] for day in range(len(own))]
        found[spell] = [np.median(each) > EXPECTED for each in around]
    candidates = runs(found)
    losses = [usual[each] @ days.length[each] for each in candidates]
    least = LEAST_LOSS * (max(np.median(losses), 1) if len(losses) >= MANY_RUNS else 1)
    for candidate, loss in zip(candidates, losses, strict=True):
        found[candidate] = loss > least
    return found
