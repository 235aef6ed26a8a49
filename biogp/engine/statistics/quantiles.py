"""Quantiles for code that takes hundreds of them in one fit."""

import numpy as np
from numpy.typing import ArrayLike

from biogp.engine.common.arrays import Floats


def quantiles(values: Floats, shares: ArrayLike) -> Floats:
    """As `np.quantile` gives them for finite values, in a fraction of its time."""
    places = np.multiply(shares, len(values) - 1)
    found: Floats = np.interp(places, np.arange(len(values)), np.sort(values))
    return found
