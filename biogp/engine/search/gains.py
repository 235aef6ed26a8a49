"""Whether a search still gains. It goes by counts, so one seed always stops at one place."""

import numpy as np

from biogp.engine.search.island import Island

# A search gains in steps, each about as late again as the last. So it has stopped gaining once all
# but the first eighth of its attempts have lowered its error by less than a few percent.
LOOK_BACK, LEAST_GAIN = 8, 0.045
FEWEST_ATTEMPTS = 24_000
OPTIMISM = 2.0  # rows' worth of noise that a node fits, which is no gain on new rows
SPACING = 1.05  # between the attempts at which the error is noted


class Gains:
    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._attempts: list[int] = []
        self._errors: list[float] = []  # the least log RMSE to be expected on new rows

    def note(self, island: Island) -> None:
        if self._attempts and island.attempts < SPACING * self._attempts[-1]:
            return
        squares = np.asarray(island.world.par)
        expected = np.log(squares) + OPTIMISM * np.arange(len(squares)) / self._rows
        self._attempts.append(island.attempts)
        self._errors.append(min(expected.min() / 2, *self._errors[-1:], 0))

    def have_ended(self) -> bool:
        if not self._attempts or self._attempts[-1] < FEWEST_ATTEMPTS:
            return False
        before = np.interp(self._attempts[-1] / LOOK_BACK, self._attempts, self._errors)
        return bool(before - self._errors[-1] < LEAST_GAIN)
