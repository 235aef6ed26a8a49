"""Whether the data can carry a saving. The limits on length and coverage are CalTRACK's."""

import calendar
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from biogp.engine.buildings.faults import listing
from biogp.engine.buildings.faults.daily import means
from biogp.engine.buildings.savings.answer import Check, Status
from biogp.engine.buildings.savings.applied import Applied
from biogp.engine.buildings.savings.guideline import GOOD_CV
from biogp.engine.buildings.savings.ledger import Ledger
from biogp.engine.buildings.savings.params import CheckName
from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.common.problems import InputError, figure, listed
from biogp.engine.inputs.source import Source
from biogp.engine.params.fit import Period
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.periods import Periods, each_day
from biogp.engine.tables.time.readings import Fault
from biogp.engine.tables.time.zones import DAY

YEAR, SHORTEST = 365, 329  # days; the second is 90% of the first
FULL, LEAST_REPORTED = 0.9, 0.75  # shares of the time
# How far a day may lie beyond the baseline's temperatures, as shares of their range. A bill's
# mean hides its days' extremes, so it gets more.
NEAR, NEAR_FOR_MEANS, MOST_BEYOND = 0.1, 0.25, 0.1  # the last is a share of the days
# OpenDSM's limits on CV(RMSE), and on RMSE over the interquartile range. One must be met.
DAILY_LIMITS, HOURLY_LIMITS = (1.0, 1.6), (1.4, 2.2)
ORDER: list[Status] = ["pass", "warn", "fail"]


def decide(checks: list[Check], accept: Sequence[CheckName]) -> list[Check]:
    """Refuses, unless every failed check is accepted. Those of one name become one."""
    merged = []
    for name in dict.fromkeys(each.name for each in checks):
        own = [each for each in checks if each.name == name]
        status = max((each.status for each in own), key=ORDER.index)
        telling = [each.detail for each in own if each.status != "pass" or status == "pass"]
        detail = " ".join(dict.fromkeys(telling))
        is_accepted = status == "fail" and name in accept
        merged.append(Check(name=name, status=status, detail=detail, accepted=is_accepted))
    if failed := [each for each in merged if each.status == "fail" and not each.accepted]:
        causes = " ".join(each.detail for each in failed)
        raise InputError(
            f"{causes} To go on all the same, name {listed(each.name for each in failed)} "
            "in `accept`.",
            checks=[each.model_dump() for each in merged],
        )
    return merged


def of_model(model: Applied, role: str = "baseline") -> list[Check]:
    return [_length(model, role), _coverage(model, role), _fit(model, role)]


def _length(model: Applied, role: str) -> Check:
    days = round((model.times.end[-1] - model.times.start[0]) / DAY)
    detail = f"The {role} spans {days:,} days"
    if days >= SHORTEST:
        return Check(name="baseline_length", status="pass", detail=f"{detail}.")
    detail += f", and needs {SHORTEST} to have seen every season. "
    if model.spells:
        detail += f"Left out: {listing.in_words(model.spells)}. "
    detail += "Fit it on a whole year."
    return Check(name="baseline_length", status="fail", detail=detail)


def _coverage(model: Applied, role: str) -> Check:
    """Of the days of the year, so that a second year makes up for a gap in the first."""
    times = model.times
    days = np.arange(times.local[0] // DAY, (times.local_end[-1] - 1) // DAY + 1)
    of_each_day, first_year = _covered(times, days[0], len(days)), days[:YEAR]
    of_each_date = np.bincount(days % YEAR, weights=of_each_day, minlength=YEAR).clip(max=1)
    covered, months = of_each_date[first_year % YEAR], zones.month(first_year * DAY)
    thin = [month for month in np.unique(months) if covered[months == month].mean() < FULL]
    share = covered.mean()
    detail = f"The {role} has sound rows for {share:.0%} of its time"
    status: Status = "pass"
    if share < FULL:
        status = "fail"
        detail += f", and needs {FULL:.0%}. Left out: {listing.in_words(model.spells)}. "
        detail += "Fit it on a longer or another period"
    elif thin:
        status = "warn"
        names = ", ".join(calendar.month_name[month] for month in thin)
        detail += f", but for under {FULL:.0%} of {names}"
    return Check(name="baseline_coverage", status=status, detail=f"{detail}.")


def _covered(times: Periods, first: int, count: int) -> Floats:
    """For so many days from the first, the share of each that has rows."""
    if times.step < DAY:
        seconds = np.bincount(times.local // DAY - first, times.end - times.start, count)
        return seconds / DAY
    days = each_day(times.local // DAY - first, times.days.astype(np.int64))
    return np.bincount(days, minlength=count)[:count].astype(float)


def _fit(model: Applied, role: str) -> Check:
    errors, target = model.errors, model.rows.target
    assert errors is not None
    most_cv, most_of_range = HOURLY_LIMITS if model.times.step < DAY else DAILY_LIMITS
    middle_range = np.ptp(np.quantile(target, [0.25, 0.75]))
    cv = np.inf if errors.cv_rmse is None else errors.cv_rmse
    error = f"CV(RMSE) is {cv:.1%}" if np.isfinite(cv) else f"RMSE is {figure(errors.rmse)}"
    detail = f"On its own rows, the {role}'s {error}"
    status: Status = "pass"
    if cv > most_cv and errors.rmse > most_of_range * middle_range:
        status = "fail"
        detail += ", so it explains too little of the use. Add what drives the use as an input, "
        detail += "or fit longer rows with `interval`"
    elif cv > GOOD_CV:
        status = "warn"
        detail += f", where ASHRAE Guideline 14 asks for a CV(RMSE) under {GOOD_CV:.0%}"
    return Check(name="fit", status=status, detail=f"{detail}.")


def reporting_coverage(ledger: Ledger, period: Period) -> Check:
    """Time that the user excluded is not asked for."""
    seconds, dated = ledger.times.end - ledger.times.start, ledger.faults != Fault.STRAY_DATE
    span = ledger.times.end[dated].max() - ledger.times.start[dated].min()
    asked = span - seconds[ledger.faults == Fault.EXCLUDED].sum()
    share = min(seconds[ledger.faults == Fault.NONE].sum() / max(asked, 1), 1)
    detail = f"The totals are of rows that cover {share:.1%} of the reporting period"
    status: Status = "pass" if share >= FULL else "warn"
    if share < LEAST_REPORTED:
        status = "fail"
        detail += f", and {LEAST_REPORTED:.0%} is needed. "
        detail += f"Left out: {listing.in_words(ledger.spells)}. "
        detail += "Send the missing rows, name real readings in `trust_periods`, or report on a "
        detail += "shorter `period`"
    elif unreached := _unreached(ledger, period):
        status = "warn"
        detail = f"The rows {unreached}, and those that count cover {share:.1%} of their own time"
    return Check(name="reporting_coverage", status=status, detail=f"{detail}.")


def _unreached(ledger: Ledger, period: Period) -> str:
    """As when a year is asked for in May."""
    times, found = ledger.times, []
    slack = timedelta(seconds=max(times.step, DAY))
    first, last = listing.stamp(times.local[0]), listing.stamp(times.local_end[-1])
    if period.start and datetime.fromisoformat(first) - period.start.replace(tzinfo=None) > slack:
        found.append(f"start on {first[:10]}, after the `period` does")
    if period.end and period.end.replace(tzinfo=None) - datetime.fromisoformat(last) > slack:
        found.append(f"end on {last[:10]}, before the `period` does")
    return ", and ".join(found)


def readings(spells: list[listing.Spell], where: str) -> Check:
    if faults := listing.are_faults(spells):
        detail = (
            f"Left out of the {where}: {listing.in_words(faults)}. "
            "If those readings are real, name their dates in `trust_periods`."
        )
        return Check(name="readings", status="warn", detail=detail)
    return Check(name="readings", status="pass", detail=f"No fault shows in the {where}.")


def weather_range(model: Applied, ledger: Ledger, source: Source, role: str = "baseline") -> Check:
    """`source` has the ledger's rows as this model reads them."""
    column = model.clock.temperature
    is_used = any(each.column == column for each in model.variables)
    if not is_used or column not in source.table.frame.columns:
        detail = f"No outdoor temperature enters the {role}'s predictions."
        return Check(name="weather_range", status="pass", detail=detail)
    seen = _daily_temperatures(model.source, model.rows.places)
    met = _daily_temperatures(source, ledger.places)
    has_only_means = model.times.is_long and not model.clock.has_daily_weather
    slack = (NEAR_FOR_MEANS if has_only_means else NEAR) * np.ptp(seen)
    beyond = np.mean((met < seen.min() - slack) | (met > seen.max() + slack))
    detail = (
        f"The {role} saw mean temperatures from {figure(seen.min())} to {figure(seen.max())}, "
        f"and is applied to {figure(met.min())} to {figure(met.max())}"
    )
    status: Status = "warn" if beyond else "pass"
    if beyond:
        detail += f", so {beyond:.1%} of the time lies well beyond what it knows"
    if beyond > MOST_BEYOND:
        status = "fail"
        detail += ". Fit it on a period with such weather, or leave that time out"
    return Check(name="weather_range", status=status, detail=f"{detail}.")


def _daily_temperatures(source: Source, places: Integers) -> Floats:
    assert source.recipe.clock is not None
    found = source.daily(str(source.recipe.clock.temperature))[places]
    if found.shape[1] == 1:
        day = np.unique(source.times.local[places] // DAY, return_inverse=True)[1]
        found = means(day, found[:, 0])
    known: Floats = found[~np.isnan(found)]
    return known
