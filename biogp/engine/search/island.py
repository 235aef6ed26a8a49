"""One population, and the generation that takes it a step further."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.formula.custom import define
from biogp.engine.formula.tree import Formula
from biogp.engine.front.links import Link
from biogp.engine.inputs.rows import Rows
from biogp.engine.params.fit import FitParams
from biogp.engine.search import allocation
from biogp.engine.search.population import generation
from biogp.engine.search.population.breed import breed
from biogp.engine.search.population.generation import ARRIVAL, FOUNDING, PHASE_ONE, PHASE_TWO
from biogp.engine.search.population.guesses import terms_of
from biogp.engine.search.runtime.records import Array
from biogp.engine.search.runtime.state import NOBODY, PREDATOR, Individual, World
from biogp.engine.search.trees.coding import decode, encode_term
from biogp.engine.search.trees.nodes import WEIGHT_NODES
from biogp.engine.search.trees.terminals import Terminal

# A model stands out if it is short, or has this share of the last one's squared error, or is that
# much larger.
ALWAYS_KEPT, GAIN, GROWTH = 30, 0.975, 1.15
LAST_FEW = 3  # the most accurate one may fail a guard in float64
NO_BOUND = 0  # on size, beyond the one in the params


class Island:
    def __init__(
        self,
        rows: Rows,
        link: Link,
        terminals: list[Terminal],
        params: FitParams,
        threads: Executor,
        random: np.random.Generator,
        world: World | None = None,
    ) -> None:
        """Unless it is given a `world`, it makes one of the rows and the terminals."""
        search = params.search
        assert search.prey and search.target_prey and search.predators
        self.params = params
        self.terminals = terminals
        self._link = link
        self._threads = threads
        self._customs = list(define(params.custom_functions).values())
        self._first_phase = search.first_phase or 0

        linked = link.rows(rows)
        # The RMSE, in the target's own units, of a model that explains nothing.
        self._spread = linked.spread * math.sqrt(linked.weights.sum() / rows.weights.sum())
        lanes = params.threads or 1
        self.world = world or allocation.make_world(linked, terminals, params, lanes)
        self._lanes = allocation.make_lanes(self.world, lanes)
        most_prey = max(search.prey, search.target_prey)
        self.lattice = allocation.make_lattice(most_prey, search.predators, random)
        self.population = allocation.make_population(self.world, self.lattice, random)
        self.tally = self.population.tally

    def step(self, evaluations: int) -> tuple[int, int]:
        """Run a generation within a budget. Return the evaluations and attempts that it spent."""
        tally = self.tally
        evaluations_before, attempts_before = tally.evaluations, tally.attempts
        if not (tally.generation and tally.prey):
            phase = FOUNDING
        else:
            phase = PHASE_ONE if tally.generation <= self._first_phase else PHASE_TWO
        generation.begin(self.world, self.population, self.lattice, phase, evaluations)
        self._breed()
        generation.end(self.world, self.population, self.lattice, phase, evaluations)
        if phase == PHASE_ONE and self.best_error() <= (self.params.search.error_level or 0):
            self._first_phase = tally.generation - 1
        return tally.evaluations - evaluations_before, tally.attempts - attempts_before

    def _breed(self) -> None:
        world, population = self.world, self.population
        others = [self._threads.submit(breed, world, population, lane) for lane in self._lanes[1:]]
        breed(world, population, self._lanes[0])
        for other in others:
            other.result()

    def restart(self, max_size: int = NO_BOUND) -> None:
        """Set the archive aside, and begin again with no prey, perhaps under a tighter bound."""
        self.population.retired[:] = self.population.archive
        self.tally.retired = self.tally.archive
        self.tally.archive = 0
        self.tally.generation = self.tally.prey = 0
        cells = np.asarray(self.lattice.cells)
        cells[cells != PREDATOR] = NOBODY
        self._bound(max_size)

    def plant(self, formulas: Sequence[Formula]) -> None:
        """Before the first step, let formulas of the target join the prey and the archive.

        Their weights are solved anew, and a term that the guards reject is left out.
        """
        if not formulas:
            return
        world, population = self.world, self.population
        generation.begin(world, population, self.lattice, ARRIVAL, len(formulas))
        for birth, formula in zip(population.births[: self.tally.births], formulas, strict=False):
            terms = terms_of(formula, self._link)
            encoded = [encode_term(term, self.terminals, world.rules) for term in terms]
            usable = [nodes for nodes in encoded if nodes][: world.rules.max_terms]
            birth.given = len(usable)
            for place, nodes in enumerate(usable, birth.first_free):
                term = world.terms[population.free[place]]
                term.length = len(nodes)
                term.nodes[: len(nodes)] = nodes
        self._breed()
        generation.end(world, population, self.lattice, ARRIVAL, 0)

    def recall(self) -> bool:
        """Bring back what `restart` set aside, as if newly born. False if that was nothing."""
        tally, population = self.tally, self.population
        if not tally.retired:
            return False
        self._bound(NO_BOUND)
        for place in range(tally.retired):
            birth = population.births[place]
            birth.child = population.retired[place]
            birth.viable = True
            birth.evaluations = 0
        tally.births = tally.retired
        tally.retired = 0
        generation.end(self.world, population, self.lattice, ARRIVAL, 0)
        return True

    def _bound(self, max_size: int) -> None:
        assert self.params.max_size is not None
        most = max(self.params.max_size - self._link.size, 1)
        self.world.rules.max_size = most if max_size == NO_BOUND else min(max_size, most)
        self.population.tried[:] = 0
        self.world.rules.seeks_law = max_size != NO_BOUND
        self.world = self.world._replace(par=np.ones(self.world.rules.max_size + 1))

    @property
    def attempts(self) -> int:
        return self.tally.attempts

    def level(self) -> float:
        """The mean log RMSE over the larger sizes, which falls as long as the search gains."""
        par = self.world.par
        squared_errors = par[len(par) // 2 :]
        return float(np.log(squared_errors).mean()) / 2

    def errors_by_size(self) -> Floats:
        """Par, as training RMSEs."""
        errors: Floats = self._spread * np.sqrt(self.world.par)
        return errors

    def best_error(self) -> float:
        """The lowest training RMSE in the archive."""
        if not self.tally.archive:
            return self._spread
        most_accurate = self.population.archive[self.tally.archive - 1]
        return self._rmse(self.population.members[most_accurate])

    def _rmse(self, member: Individual) -> float:
        return self._spread * math.sqrt(member.error)

    def _members(self, indices: Array[int], count: int) -> list[Individual]:
        return [self.population.members[index] for index in indices[:count].tolist()]

    def describe(self) -> dict[str, object]:
        diversity = self.tally.diversity
        return {
            "front_size": self.tally.archive,
            "diversity": None if math.isnan(diversity) else diversity,
            "entropy": self.tally.entropy,
            "rates": self.world.rules.rates.tolist(),
        }

    def points(self) -> list[tuple[int, float]]:
        """The sizes and training RMSEs of the best models so far."""
        members = self._archive() + self._members(self.population.retired, self.tally.retired)
        return [(member.size + self._link.size, self._rmse(member)) for member in members]

    def candidates(self, is_thinned: bool = False) -> list[list[Formula]]:
        """The terms of each member of the archive, or of each that stands out."""
        return self._terms_of(_standing_out(self._archive()) if is_thinned else self._archive())

    def shortest(self, nodes: int) -> list[list[Formula]]:
        """The candidates with at most so many nodes beside their weights and their bias."""
        archive = self._archive()
        return self._terms_of([m for m in archive if m.size - WEIGHT_NODES * m.count <= nodes + 1])

    def most_accurate(self) -> list[Formula]:
        return self._terms_of(self._archive()[-1:])[0]

    def _archive(self) -> list[Individual]:
        return self._members(self.population.archive, self.tally.archive)

    def _terms_of(self, members: list[Individual]) -> list[list[Formula]]:
        slots = [member.terms[: member.count].tolist() for member in members]
        decoded = {slot: self.decode(slot) for slot in set().union(*slots)}
        return [[decoded[slot] for slot in own] for own in slots]

    def decode(self, slot: int) -> Formula:
        return decode(self.world.terms[slot], self.terminals, self._customs)


def _standing_out(archive: list[Individual]) -> list[Individual]:
    kept: list[Individual] = []
    for member in archive[:-LAST_FEW]:
        is_short = member.size <= ALWAYS_KEPT or not kept
        if is_short or member.error < GAIN * kept[-1].error or member.size > GROWTH * kept[-1].size:
            kept.append(member)
    return kept + archive[-LAST_FEW:]
