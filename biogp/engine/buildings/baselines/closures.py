"""Spans of the year in which a building is closed, learned from its use."""

import numpy as np

from biogp.engine.buildings.baselines.days import FEWEST_FOR_ODD, Days, spread
from biogp.engine.common.arrays import Floats, Integers, Mask
from biogp.engine.inputs.cells import cell_means
from biogp.engine.inputs.special_days import day_of_year

Span = tuple[str, str]  # its first and last day, as MM-DD
YEAR_END: Span = ("12-24", "01-01")  # most buildings close then, so it needs no discovery
CALENDAR = day_of_year(np.arange(366) + np.datetime64("2024-01-01").astype(np.int64))
CLOSED_DEPTH = 0.8  # of the way from a day's usual use to the quietest day's
LEAST_WEEKLY_DROP = 0.1  # with less, a building has no quiet day to go by...
DEEP_DROP = 0.5  # ...and is taken to save this share of its use when closed
OUTAGE = 0.2  # of what a closed day should use: with less, the meter failed
# Evidence is in squared standard deviations. A day counts only if being closed would stand out
# so clearly, since a mild week with the heating off is no closure. It counts up to MOST_A_DAY.
CLEAR_DROP, MOST_A_DAY = 3, 8
DAY_COST, LEAST_EVIDENCE = 0.5, 30
SHORTEST, FEWEST_DAYS = 9, 5  # days from first to last, and clear ones: more than a fault lasts
MOST_CLOSURES, LONGEST = 8, 100  # days, as a school's summer
NEW_YEAR_WEEK = 1227


def find_closures(
    days: Days, actual: Floats, usual: Floats, skipped: Mask
) -> tuple[Span, list[Span]]:
    """The closure at the turn of the year, and the others. `skipped` rows are holidays.

    The evidence for a date is summed over the years, so a closure that did not recur is none.
    """
    actual, usual = days.means(actual), np.maximum(days.means(usual), 0)
    deviation = spread(actual - usual)
    if len(days) < FEWEST_FOR_ODD or not deviation or cell_means(days.weekday, usual, 7).min() <= 0:
        return YEAR_END, []
    drop = _expected_drop(days, usual) * (days.means(skipped.astype(float)) == 0)
    drop[drop < CLEAR_DROP * deviation] = 0
    misses = (actual - usual) / deviation
    evidence = np.clip(misses**2 - (misses + drop / deviation) ** 2, -MOST_A_DAY, MOST_A_DAY)
    evidence[actual < OUTAGE * (usual - drop / CLOSED_DEPTH)] = 0
    date = np.searchsorted(CALENDAR, day_of_year(days.number))
    gains = np.bincount(date, evidence, len(CALENDAR)).astype(float) - DAY_COST
    telling = np.bincount(date, drop > 0, len(CALENDAR)) > 0
    year_end, others = YEAR_END, []
    for _ in range(MOST_CLOSURES):
        run = _best_run(gains)
        if gains[run].sum() < LEAST_EVIDENCE:
            break
        gains[run] = -np.inf
        first, last = (f"{each // 100:02}-{each % 100:02}" for each in CALENDAR[run[[0, -1]]])
        if NEW_YEAR_WEEK in CALENDAR[run]:
            year_end = min(first, YEAR_END[0]), last if last < first else YEAR_END[1]
        elif len(run) >= SHORTEST and telling[run].sum() >= FEWEST_DAYS:
            others.append((first, last))
    return year_end, sorted(others)


def _expected_drop(days: Days, usual: Floats) -> Floats:
    """What each day would save by being closed."""
    by_weekday = cell_means(days.weekday, usual, 7)
    shares = 1 - by_weekday.min() / by_weekday
    if shares.max() < LEAST_WEEKLY_DROP:
        shares = np.full(7, DEEP_DROP)
    is_busy = shares > shares.max() / 2
    drop: Floats = CLOSED_DEPTH * usual * (shares * is_busy)[days.weekday]
    return drop


def _best_run(gains: Floats) -> Integers:
    """The dates in a row with the largest sum. They may cross the turn of the year."""
    twice = np.tile(np.maximum(gains, -1e9), 2)
    sums = np.r_[0, np.cumsum(twice)]
    starts, lengths = np.arange(len(gains))[:, None], np.arange(1, LONGEST + 1)
    totals = sums[starts + lengths] - sums[starts]
    start, length = np.unravel_index(totals.argmax(), totals.shape)
    return (int(start) + np.arange(int(length) + 1)) % len(gains)
