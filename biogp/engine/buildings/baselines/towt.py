"""Time-of-week and temperature regression (TOWT), after Mathieu, Price, Kiliccote and Piette."""

import numpy as np

from biogp.engine.buildings.baselines import weights
from biogp.engine.buildings.baselines.baseline import Baseline, written
from biogp.engine.buildings.baselines.grammar import Term, rounded_base
from biogp.engine.buildings.baselines.level import Level
from biogp.engine.buildings.baselines.site import Site
from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.formula.tree import Formula, call
from biogp.engine.inputs.cells import Cells, cell_means

SEGMENTS = 6  # of the temperature's range, each with its own slope
LEAST_SEGMENT_ROWS = 20  # an outer segment with fewer is merged with its neighbour
OCCUPIED_SHARE = 0.65  # of an hour's loads lie above what temperature alone predicts


def knots(temperatures: Floats, segments: int = SEGMENTS) -> list[float]:
    even = np.linspace(temperatures.min(), temperatures.max(), segments + 1)[1:-1].tolist()
    outer_rows = [min(np.sum(temperatures < knot), np.sum(temperatures > knot)) for knot in even]
    return [knot for knot, rows in zip(even, outer_rows, strict=True) if rows >= LEAST_SEGMENT_ROWS]


def hinges(temperatures: Floats, knots: list[float]) -> Floats:
    """A row for the temperature, and one for its excess over each knot."""
    return np.array([temperatures, *(np.maximum(temperatures - knot, 0) for knot in knots)])


def fit(site: Site) -> Baseline:
    """A level for each time of the week. Occupied and unoccupied times have their own slopes."""
    name, is_occupied = site.temperature.name, _occupied_times(site)
    modes: list[tuple[Formula | None, Mask]] = [(None, np.ones(len(site.rows), bool))]
    if 0 < is_occupied[site.cell].mean() < 1:
        definition = "1 at the times of the week when the building is occupied, else 0"
        occupied = site.weekly("occupied", definition, is_occupied.astype(float))
        site, rows = site.learning([occupied]), is_occupied[site.cell]
        modes = [(occupied.name, rows), (call("sub", 1.0, occupied.name), ~rows)]
    terms = []
    for gate, rows in modes:
        terms.append(Term("driver", name, gate=gate))
        own = [rounded_base(site, knot) for knot in knots(site.values(name)[rows])]
        terms += [Term("cooling", name, knot, gate) for knot in own]
        terms += [Term("flag", flag, gate=gate) for flag in site.named("flag", "closed")]
    return written(site, weights.solve(site, terms, shrinks=False), Level())


def _occupied_times(site: Site) -> Mask:
    """Those whose loads mostly lie above what temperature alone predicts."""
    temperatures, rows = site.values(site.temperature.name), site.rows
    rough = hinges(temperatures, knots(temperatures, segments=3))
    slopes = Cells(np.zeros_like(site.cell), rows.weights).slopes(rough, rows.target)
    excess = rows.target - slopes @ rough
    is_above = (excess > excess.mean()).astype(float)
    return cell_means(site.cell, is_above, site.cells) > OCCUPIED_SHARE
