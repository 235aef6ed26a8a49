"""The torus on which prey and predators live, one to a cell."""

from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.random_numbers import chance, random_index
from biogp.engine.search.runtime.state import NOBODY, Lattice, Population, Tally

NEIGHBOURS = 8
TRIES = 10  # for a free cell
MOVE_PROBABILITY = 0.5  # of a prey, in each generation


@kernel
def neighbour(lattice: Lattice, cell: int, direction: int) -> int:
    side = lattice.side
    direction += direction >= 4  # of the nine cells in a square, the fifth is the cell itself
    row = cell // side
    column = cell - row * side + direction % 3 - 1
    row += direction // 3 - 1
    return _around(row, side) * side + _around(column, side)


@kernel
def _around(place: int, side: int) -> int:
    """`place % side` for a place at most one step off the lattice, without the slow division."""
    if place < 0:
        return place + side
    return 0 if place == side else place


@kernel
def random_neighbour(tally: Tally, lattice: Lattice, cell: int) -> int:
    """One of the prey beside a cell, or NOBODY."""
    chosen, seen = NOBODY, 0
    for direction in range(NEIGHBOURS):
        occupant = lattice.cells[neighbour(lattice, cell, direction)]
        if occupant >= 0:
            seen += 1
            if random_index(tally, seen) == 0:
                chosen = occupant
    return chosen


@kernel
def shift(lattice: Lattice, cell: int, destination: int) -> None:
    lattice.cells[destination] = lattice.cells[cell]
    lattice.cells[cell] = NOBODY


@kernel
def wander(tally: Tally, lattice: Lattice, cell: int) -> int:
    """Move a cell's occupant to a free cell beside it, and return where it now is."""
    for _ in range(TRIES):
        destination = neighbour(lattice, cell, random_index(tally, NEIGHBOURS))
        if lattice.cells[destination] == NOBODY:
            shift(lattice, cell, destination)
            return destination
    return cell


@kernel
def land(tally: Tally, lattice: Lattice, occupant: int) -> int:
    """Put an occupant on any free cell and return that cell, or NOBODY."""
    for _ in range(TRIES):
        cell = random_index(tally, len(lattice.cells))
        if lattice.cells[cell] == NOBODY:
            lattice.cells[cell] = occupant
            return cell
    return NOBODY


@kernel
def move(population: Population, lattice: Lattice) -> None:
    for place in range(population.tally.prey):
        if chance(population.tally, MOVE_PROBABILITY):
            prey = population.members[population.prey[place]]
            prey.cell = wander(population.tally, lattice, prey.cell)
