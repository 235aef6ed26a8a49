"""Change-point regression: a base load, and a slope beyond a heating or a cooling balance point."""

import math
from dataclasses import replace

import numpy as np

from biogp.engine.buildings.baselines import grammar, weights
from biogp.engine.buildings.baselines.baseline import Baseline, written
from biogp.engine.buildings.baselines.grammar import Term
from biogp.engine.buildings.baselines.level import Level
from biogp.engine.buildings.baselines.site import Site
from biogp.engine.common.arrays import Floats
from biogp.engine.params.presets import SEARCH_ROWS

BASES = 40  # tried across the temperature's own range, since its unit is unknown
EXACT = 1e-13  # of the target's variance
DEPENDENT = 1e-10  # of the largest singular value


def fit(site: Site) -> Baseline:
    """The best by Schwarz's criterion of the shapes with no slope, one slope or two."""
    weekend = [each.name for each in site.variables.values() if each.part == "weekend"]
    site = replace(site, has_calendar=False)
    flags = [Term("flag", name) for name in [*site.named("flag", "closed"), *weekend]]
    hinges = best_hinges(replace(site, rows=site.rows.sample(SEARCH_ROWS)), flags)
    return written(site, weights.solve(site, flags + hinges), Level())


def best_hinges(site: Site, flags: list[Term]) -> list[Term]:
    """For a site with no calendar, and so with one base load."""
    name, rows = site.temperature.name, len(site.rows)
    low, high = np.quantile(site.known_temperatures, [0.05, 0.95])
    bases = sorted({grammar.rounded_base(site, base) for base in np.linspace(low, high, BASES)})
    hinges = [Term(kind, name, base) for kind in grammar.SIDES for base in bases]
    products = _beside(len(flags), grammar.deviations(site, flags + hinges).covariances())

    heating, cooling = np.arange(len(bases)), len(bases) + np.arange(len(bases))
    lower, higher = np.triu_indices(len(bases))
    one_slope = np.r_[heating, cooling][:, None]
    two_slopes = np.column_stack([heating[lower], cooling[higher]])
    total = max(products[-1, -1], 1e-300)
    best, lowest = [], rows * math.log(total)
    for entries in (one_slope, two_slopes):
        parameters = 2 * entries.shape[1]
        own, with_target = products[entries[:, :, None], entries[:, None]], products[entries, -1]
        slopes = np.einsum("nij,nj->ni", np.linalg.pinv(own, DEPENDENT), with_target)
        squares = np.maximum(total - np.sum(slopes * with_target, axis=1), EXACT * total)
        scores = rows * np.log(squares) + parameters * math.log(rows)
        scores[(slopes <= 0).any(axis=1)] = np.inf
        if scores.min() < lowest and 1 + len(flags) + parameters < rows:
            best, lowest = entries[scores.argmin()].tolist(), scores.min()
    return [hinges[entry] for entry in best]


def _beside(count: int, covariances: Floats) -> Floats:
    """Those of the later columns, once the first `count` have explained what they can."""
    first, shared = covariances[:count, :count], covariances[:count, count:]
    explained: Floats = shared.T @ np.linalg.pinv(first, DEPENDENT) @ shared
    return covariances[count:, count:] - explained
