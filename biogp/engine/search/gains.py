"""Whether an island still gains. It goes by counts, so one seed always stops at one place."""

import math

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.presets import OVERHEAD_ROWS

# A search gains in steps, each about as late again as the last. So it has stopped gaining once all
# but the first eighth of its attempts have lowered its error by only a few percent.
LOOK_BACK, LEAST_GAIN = 8, 0.045
# A long formula may rest on a plateau early. So the fewest attempts go with the size that is now
# best, and with what an attempt costs: WORK_A_NODE / (rows + OVERHEAD_ROWS) for each node.
WORK_A_NODE, FEWEST_NODES = 1.8e6, 12
NOISE_A_NODE = 2.0  # rows' worth of noise that a node fits, which is no gain on new rows
LEAST_PRICE = 8e-4  # of the error; however many the rows, a node that gains less is not waited for
SPACING = 1.05  # between the attempts at which the error is noted
LEAST_ERROR = 1e-300  # so that an exact formula has a logarithm


class Gains:
    """Errors here are the least log RMSE that may be expected on new rows."""

    def __init__(self, rows: Rows) -> None:
        self._price = max(NOISE_A_NODE / (2 * rows.effective_count), LEAST_PRICE)  # of a node
        self._attempts_a_node = WORK_A_NODE / (len(rows) + OVERHEAD_ROWS)
        self._nodes = FEWEST_NODES
        self._known = math.inf
        self._attempts: list[int] = []
        self._errors: list[float] = []

    def start_from(self, rmse: float, size: int) -> None:
        """The error and the size of a formula that was found in some other way."""
        self._known = math.log(max(rmse, LEAST_ERROR)) + self._price * size

    def is_due(self, attempts: int) -> bool:
        """For another note."""
        return not self._attempts or attempts >= SPACING * self._attempts[-1]

    def note(self, attempts: int, rmse_by_size: Floats) -> None:
        expected = np.log(rmse_by_size) + self._price * np.arange(len(rmse_by_size))
        if expected.min() < self._known:
            self._nodes = max(int(expected.argmin()), FEWEST_NODES)
        self._attempts.append(attempts)
        self._errors.append(min(expected.min(), self._known, *self._errors[-1:]))

    def have_ended(self) -> bool:
        if not self._attempts or self._attempts[-1] < self._nodes * self._attempts_a_node:
            return False
        before = np.interp(self._attempts[-1] / LOOK_BACK, self._attempts, self._errors)
        return bool(before - self._errors[-1] < LEAST_GAIN)

    def have_passed_the_known(self) -> bool:
        return bool(self._errors) and self._errors[-1] < self._known - LEAST_GAIN
