"""Numeric rows, ready for a formula."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from biogp.engine.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class Rows:
    inputs: dict[str, Floats]
    target: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.target)

    def take(self, which: Mask | Integers) -> Self:
        inputs = {name: column[which] for name, column in self.inputs.items()}
        return type(self)(inputs, self.target[which], self.weights[which])

    def joined(self, other: Self) -> Self:
        inputs = {name: np.r_[column, other.inputs[name]] for name, column in self.inputs.items()}
        return type(self)(
            inputs, np.r_[self.target, other.target], np.r_[self.weights, other.weights]
        )

    def sample(self, most: int, seed: int = 0) -> Self:
        if len(self) <= most:
            return self
        return self.take(
            np.sort(np.random.default_rng(seed).choice(len(self), most, replace=False))
        )

    def mean(self, values: Floats) -> float:
        return float(values @ self.weights / self.weights.sum())

    @property
    def level(self) -> float:
        """The target's mean, which is exact if the target is constant."""
        return float(self.target[0]) + self.mean(self.target - self.target[0])

    @property
    def spread(self) -> float:
        return float(np.sqrt(self.mean((self.target - self.level) ** 2)))
