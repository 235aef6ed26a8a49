"""Peak demand. A model gives the mean load, whose highest value lies below a real peak.

So each day is played out several times, with the misses of a like day of the baseline added.
"""

import math

import numpy as np

from biogp.engine.buildings.faults import listing
from biogp.engine.buildings.faults.daily import means
from biogp.engine.buildings.savings.answer import Peak, Totals
from biogp.engine.buildings.savings.applied import Applied
from biogp.engine.buildings.savings.ledger import Ledger
from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.tables.time.zones import DAY, HOUR

LIKE_DAYS = 40
PEAK_MOVES = 2  # times as far between years as a total does, on real meters


class Plays:
    """What the load might have been in each row of a ledger, by one model."""

    def __init__(self, model: Applied, ledger: Ledger, modelled: Floats, added: Floats) -> None:
        """`modelled` is in the target's unit, and `added` is energy."""
        own, times = model.days, ledger.times
        slots = math.ceil(DAY / model.times.step)
        own_modelled = model.source.apply(model.formula)[0][model.rows.places]
        misses = np.zeros((len(own), slots), np.float32)
        own_slot = model.times.local % DAY // model.times.step
        misses[own.of_row, own_slot] = model.rows.target - own_modelled
        self._day = np.unique(times.local // DAY, return_inverse=True)[1]
        like = _nearest(means(own.of_row, model.at_last_level), means(self._day, modelled))
        slot = times.local % DAY // model.times.step
        hours = (times.end - times.start) / HOUR
        self._power = np.empty((like.shape[1], len(ledger)), np.float32)
        for power, days in zip(self._power, like.T, strict=True):
            played = modelled + misses[days[self._day], slot]
            power[:] = (played * ledger.scale + added) / hours

    def highest(self, places: Integers, shares: list[float]) -> Floats:
        """Quantiles of the highest load in these rows, if days are independent of each other."""
        firsts = np.flatnonzero(np.diff(self._day[places], prepend=-1))
        peaks = np.sort([np.maximum.reduceat(each[places], firsts) for each in self._power], axis=0)
        # The chance that no day exceeds a load is the product of each day's. Passing a day's kth
        # lowest peak multiplies its chance by k / (k - 1).
        ranks = np.arange(2, len(peaks) + 1)[:, None]
        gains = np.broadcast_to(np.log(ranks / (ranks - 1)), peaks[1:].shape).ravel()
        order = np.argsort(-peaks[1:].ravel())
        chance_below = np.exp(-np.cumsum(gains[order]))
        floor = peaks[0].max()  # some day reaches it in every play
        loads = np.append(np.maximum(peaks[1:].ravel()[order], floor), floor)
        found: Floats = loads[np.searchsorted(-chance_below, -np.array(shares))]
        return found


class Peaks:
    def __init__(
        self, baseline: Applied, ledger: Ledger, confidence: float, after: Applied | None = None
    ) -> None:
        self._times, self._shares = ledger.times, [(1 - confidence) / 2, 0.5, (1 + confidence) / 2]
        self._actual = ledger.actual / ((ledger.times.end - ledger.times.start) / HOUR)
        self._before = Plays(baseline, ledger, ledger.modelled, ledger.adjustment)
        self._after = after and Plays(after, ledger, ledger.metered, np.zeros(len(ledger)))

    def among(self, places: Integers, doubt: float) -> Peak:
        """`doubt` is the margin of these rows' total, as a share of it."""
        row = places[self._actual[places].argmax()]
        low, predicted, high = self._before.highest(places, self._shares).tolist()
        actual = float(self._actual[row])
        spreads = [(high - low) / 2, PEAK_MOVES * doubt * predicted]
        if self._after:
            low, actual, high = self._after.highest(places, self._shares).tolist()
            spreads.append((high - low) / 2)
        totals = Totals.of(predicted, actual, math.hypot(*spreads))
        return Peak(**dict(totals), time=listing.stamp(self._times.local[row]))


def _nearest(known: Floats, wanted: Floats) -> Integers:
    """For each wanted load, a row of the places of the known loads that rank around it."""
    order, count = np.argsort(known, kind="stable"), min(LIKE_DAYS, len(known))
    first = np.clip(np.searchsorted(known[order], wanted) - count // 2, 0, len(known) - count)
    found: Integers = order[first[:, None] + np.arange(count)]
    return found
