"""Numeric rows, ready for a formula."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from biogp.engine.common.arrays import Floats, Integers, Mask
from biogp.engine.formula.tree import Formula

FEWEST_THAT_COUNT = 12  # rows, however uneven their weights


@dataclass(frozen=True)
class Rows:
    inputs: dict[str, Floats]
    target: Floats
    weights: Floats
    places: Integers  # in the table
    is_series: bool = False  # in time order, so neighbours share their errors
    learned: dict[str, int] = field(default_factory=dict)  # inputs that hide so many fitted numbers
    hints: tuple[Formula, ...] = ()  # small formulas of the inputs, for a search to start from
    guesses: tuple[Formula, ...] = ()  # whole formulas, to join a search's first population
    directions: dict[str, int] = field(default_factory=dict)  # 1 to rise with an input, -1 to fall
    unsearched: str | None = None  # an input that only hints may use

    def __len__(self) -> int:
        return len(self.target)

    def replace(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    @property
    def names(self) -> list[Formula]:
        """The inputs that a formula may be made of."""
        return [name for name in self.inputs if name != self.unsearched]

    def take(self, which: Mask | Integers) -> Self:
        if which.dtype == bool:
            which = np.flatnonzero(which)  # a mask would be scanned again for each column
        inputs = {name: column[which] for name, column in self.inputs.items()}
        own = {name: getattr(self, name)[which] for name in ("target", "weights", "places")}
        return self.replace(inputs=inputs, **own)

    def joined(self, other: Self) -> Self:
        inputs = {name: np.r_[column, other.inputs[name]] for name, column in self.inputs.items()}
        own = {
            name: np.r_[getattr(self, name), getattr(other, name)]
            for name in ("target", "weights", "places")
        }
        return self.replace(inputs=inputs, **own)

    def sample(self, most: int, seed: int = 0) -> Self:
        if len(self) <= most:
            return self
        return self.take(
            np.sort(np.random.default_rng(seed).choice(len(self), most, replace=False))
        )

    @property
    def effective_count(self) -> int:
        """Uneven weights leave fewer rows that count, unless they tell the rows' own noise."""
        effective: float = self.weights.sum() ** 2 / np.sum(self.weights**2)
        return max(round(effective), len(self) // 4, min(len(self), FEWEST_THAT_COUNT))

    def mean(self, values: Floats) -> float:
        return float(values @ self.weights / self.weights.sum())

    @property
    def level(self) -> float:
        """The target's mean, which is exact if the target is constant."""
        origin = self.target[self.weights.argmax()]
        return float(origin) + self.mean(self.target - origin)

    @property
    def spread(self) -> float:
        return float(np.sqrt(self.mean((self.target - self.level) ** 2)))
