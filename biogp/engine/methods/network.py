"""What the two yardsticks share: scaling, early stopping, and a result that is no formula."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from biogp.engine.common.arrays import Floats
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.presets import SEARCH_ROWS

type Matrix = NDArray[np.float32]
type Forward = Callable[[Matrix], Matrix]
OUTPUT_RANGE = 0.8  # the target's range is mapped onto this much of tanh's
FAR = 1e6  # standard deviations; inputs are clipped there, for float32


class Training:
    """Scaled rows for a network, and the network that has done best on the validation rows."""

    def __init__(self, train: Rows, validation: Rows) -> None:
        self._names = list(train.inputs)
        train = train.sample(SEARCH_ROWS)
        raw = np.column_stack(list(train.inputs.values()))
        self._means = raw.mean(axis=0)
        self._spreads = raw.std(axis=0)
        self._spreads[self._spreads == 0] = 1
        self._middle = (train.target.max() + train.target.min()) / 2
        self._scale = np.ptp(train.target) / 2 / OUTPUT_RANGE or 1.0
        self.inputs, self.target, self.weights = self._scaled(train)
        self._held_out = self._scaled(validation.sample(SEARCH_ROWS) if len(validation) else train)

        # Of the best network so far:
        self._forward: Forward = lambda inputs: np.zeros(len(inputs), np.float32)
        self._held_out_loss = math.inf
        self.error = math.inf  # its training RMSE, in the target's unit
        self.size = 0
        self.stale = 0  # how many have been offered since

    def _scaled(self, rows: Rows) -> tuple[Matrix, Matrix, Matrix]:
        raw = np.column_stack([rows.inputs[name] for name in self._names])
        inputs = ((raw - self._means) / self._spreads).clip(-FAR, FAR)
        target = (rows.target - self._middle) / self._scale
        weights = rows.weights / rows.weights.sum()
        return inputs.astype(np.float32), target.astype(np.float32), weights.astype(np.float32)

    def loss(self, outputs: Matrix) -> float:
        return float(self.weights @ (outputs - self.target) ** 2)

    def offer(self, forward: Forward, size: int, loss: float) -> None:
        """Keep this network if it is the best yet. `loss` is its loss on the training rows."""
        inputs, target, weights = self._held_out
        held_out_loss = float(weights @ (forward(inputs) - target) ** 2)
        self.stale += 1
        if held_out_loss < self._held_out_loss:
            self._forward = forward
            self._held_out_loss = held_out_loss
            self.error = math.sqrt(loss) * self._scale
            self.size = size
            self.stale = 0

    def predictions(self, rows: Rows) -> Iterator[tuple[slice, Floats]]:
        for start in range(0, len(rows), SEARCH_ROWS):
            batch = np.arange(start, min(start + SEARCH_ROWS, len(rows)))
            inputs, _, _ = self._scaled(rows.take(batch))
            outputs = self._forward(inputs).astype(float)
            yield slice(start, start + len(batch)), self._middle + self._scale * outputs[None]
