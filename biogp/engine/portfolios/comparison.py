"""What meters with no retrofit show of the change that all have in common."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from biogp.engine.buildings.savings.answer import Savings
from biogp.engine.buildings.savings.noise import student
from biogp.engine.tables.time.clocks import ONE_MONTH

FEWEST_FOR_A_SPREAD = 4  # meters, whose scatter says more than their own ranges do


class Comparison:
    """Each meter counts alike, whatever its size: a large one drifts no less than a small one."""

    def __init__(self, group: Sequence[Savings]) -> None:
        self._group = group
        self._predicted: dict[str, float] = defaultdict(float)
        self._actual: dict[str, float] = defaultdict(float)
        for each in group:
            size = np.mean([abs(month.predicted) for month in each.months])
            for month in each.months:
                self._predicted[month.month] += month.predicted / size
                self._actual[month.month] += month.actual / size

    def factor(self, savings: Savings) -> float:
        """What a meter's predicted use is multiplied by, for the change since its baseline.

        A baseline that ends after the group's own has some of that change in it already.
        """
        baseline = savings.baseline
        before, _ = self._level(baseline.level_since or baseline.start, baseline.end)
        after, _ = self._level(savings.start, savings.end)
        return after / before

    def cover(self, savings: Savings) -> float:
        """The share of a meter's reporting period for which the group has readings."""
        return self._level(savings.start, savings.end)[1]

    def _level(self, start: str, end: str) -> tuple[float, float]:
        """The group's use over its predicted use, and the share of the time that shows it."""
        shares = _shares_of_months(start, end)
        seen = {month: share for month, share in shares.items() if month in self._predicted}
        predicted = sum(share * self._predicted[month] for month, share in seen.items())
        actual = sum(share * self._actual[month] for month, share in seen.items())
        if predicted <= 0 or actual <= 0:
            return 1, 0
        cover = sum(seen.values()) / sum(shares.values())
        return 1 + cover * (actual / predicted - 1), cover

    def doubt(self, own_share: float, confidence: float) -> tuple[float, float]:
        """The half-width of the group's change, as a fraction, and how far its meters' scatter
        exceeds what their ranges allow for."""
        count = len(self._group)
        widths = [(each.high - each.avoided) / each.predicted for each in self._group]
        expected = math.sqrt(own_share * np.sum(np.square(widths))) / count
        if count < FEWEST_FOR_A_SPREAD or not expected:
            return expected, 1
        spread = np.std([each.avoided / each.predicted for each in self._group], ddof=1)
        seen = student(confidence, count - 1) * float(spread) / math.sqrt(count)
        return max(expected, seen), max(seen / expected, 1)


def _shares_of_months(start: str, end: str) -> dict[str, float]:
    first, last = (np.datetime64(each[:19], "s") for each in (start, end))
    shares = {}
    for month in np.arange(first.astype("datetime64[M]"), last.astype("datetime64[M]") + ONE_MONTH):
        opens, closes = (each.astype("datetime64[s]") for each in (month, month + ONE_MONTH))
        if inside := max((min(closes, last) - max(opens, first)) / (closes - opens), 0):
            shares[str(month)] = float(inside)
    return shares
