"""Recent drafts, so that a parent is not given the same new term twice.

Lanes only read the table. It is written between generations, so threads cannot change a result.
"""

import numpy as np
from numpy import uint64 as u64

from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.state import TRIED, Individual, Population, Term

ODD = 0x9E3779B97F4A7C15  # any large odd number stirs the bits


@kernel
def key_of(parent: Individual) -> u64:
    """A parent is known by its error."""
    key: u64 = np.float64(parent.error).view(u64)
    return key


@kernel
def with_draft(key: u64, term: Term) -> u64:
    for place in range(term.length):
        key = (key ^ u64(term.nodes[place])) * u64(ODD)
        key ^= key >> u64(32)
    return key


@kernel
def was_tried(population: Population, key: u64) -> bool:
    return bool(population.tried[key % u64(TRIED)] == key)


@kernel
def remember(population: Population, key: u64) -> None:
    population.tried[key % u64(TRIED)] = key
