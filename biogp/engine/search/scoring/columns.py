"""The loops over rows, where the search spends its time.

They index one flat buffer with unsigned offsets: a signed index might wrap around, and the check
for that stops LLVM from vectorising.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64

from biogp.engine.formula.functions import FUNCTIONS, Function
from biogp.engine.search.runtime.approximations import APPROXIMATIONS, NAN
from biogp.engine.search.runtime.jit import inlined, kernel, switch
from biogp.engine.search.runtime.state import (
    BLOCK,
    DOTS_AT_ONCE,
    Individual,
    Lane,
    Memory,
    Term,
    World,
)
from biogp.engine.search.trees.expand import expanded
from biogp.engine.search.trees.nodes import (
    ADD,
    BUILT_IN,
    CODES,
    CONSTANT,
    MUL,
    SUB,
    VARIABLE,
    arity_of,
    code_of,
    input_of,
    value_of,
)

# A column that varies by less than this share of its level is mostly float32 rounding.
FAINTEST = 1e-4
LEAST_SPREAD, MOST_SPREAD = 1e-30, 1e30  # of a column, so that float32 holds the inverse too
MAX, MIN = CODES["max"], CODES["min"]
SIMPLE = sum(1 << code for code in (ADD, SUB, MUL, MAX, MIN))  # a bit for each
LEAST_CHANGE = 1e-11  # a squared difference of unit columns under this is only rounding


def _loop(function: Function) -> Callable[..., None]:
    scalar: Any = APPROXIMATIONS.get(function.name, function.evaluate)
    overflows = function.partial and function.name not in APPROXIMATIONS

    def unary(memory: Memory, out: u64, first: u64, second: u64, count: u64) -> None:
        for row in range(count):
            memory[out + row] = scalar(memory[first + row])

    def binary(memory: Memory, out: u64, first: u64, second: u64, count: u64) -> None:
        for row in range(count):
            value = scalar(memory[first + row], memory[second + row])
            memory[out + row] = NAN if overflows and abs(value) == f32(np.inf) else value

    loop = unary if function.arity == 1 else binary
    loop.__qualname__ = f"apply_{function.name}"
    return kernel(loop)


apply = switch([_loop(function) for function in FUNCTIONS.values()])


@kernel
def offset(world: World, slot: int) -> u64:
    return u64(slot * world.rules.rows)


@kernel
def evaluate(world: World, lane: Lane, term: Term, slot: int, first_input: int) -> None:
    """Write the term's value on every row to a slot, from the inputs as they are or nudged."""
    memory, rows = world.memory, world.rules.rows
    program = expanded(world.rules, lane, term, 0)
    for start in range(0, rows, BLOCK):
        count = u64(min(BLOCK, rows - start))
        top = 0
        for place in range(program.length - 1, -1, -1):
            node = program.nodes[place]
            first = lane.stack[top - 1]
            top -= arity_of(node)
            # Each stack level has two blocks, since a loop that works in place is not vectorised.
            out = lane.registers + 2 * top * BLOCK
            if lane.stack[top] == out and arity_of(node):
                out += BLOCK
            if place == 0:
                out = slot * rows + start
            if code_of(node) == CONSTANT:
                value = f32(value_of(node))
                is_taken_as_it_is = place > 0 and _is_simple(program.nodes[place - 1])
                for row in range(u64(0) if is_taken_as_it_is else count):
                    memory[u64(out) + row] = value
            elif _is_simple(node) and code_of(program.nodes[place + 1]) == CONSTANT:
                value = f32(value_of(program.nodes[place + 1]))
                _apply_simple(memory, code_of(node), value, u64(out), u64(lane.stack[top]), count)
            elif code_of(node) != VARIABLE:
                apply(code_of(node), (memory, u64(out), u64(first), u64(lane.stack[top]), count))
            elif place == 0:
                copy(memory, u64(out), u64((first_input + input_of(node)) * rows + start), count)
            else:
                out = (first_input + input_of(node)) * rows + start
            lane.stack[top] = out
            top += 1


@inlined
def _is_simple(node: int) -> bool:
    """Whether its function needs no column for a first argument that is a constant."""
    return bool(SIMPLE >> min(code_of(node), BUILT_IN) & 1)


@kernel
def _apply_simple(memory: Memory, code: int, value: f32, out: u64, other: u64, count: u64) -> None:
    """Each such function is a straight line, held between two bounds. NaN stays NaN."""
    factor = value if code == MUL else f32(-1 if code == SUB else 1)
    shift = value if code in (ADD, SUB) else f32(0)
    low = value if code == MAX else f32(-np.inf)
    high = value if code == MIN else f32(np.inf)
    for row in range(count):
        line = factor * memory[other + row] + shift
        line = low if line < low else line
        memory[out + row] = high if line > high else line


@kernel
def copy(memory: Memory, out: u64, source: u64, count: u64) -> None:
    for row in range(count):
        memory[out + row] = memory[source + row]


@kernel
def centre(world: World, lane: Lane, slot: int) -> bool:
    """Store the raw column in a slot, centred and weighted. False if it is undefined or flat."""
    memory, rows = world.memory, u64(world.rules.rows)
    term = world.terms[slot]
    raw, out = offset(world, lane.raw), offset(world, slot)
    roots = offset(world, world.rules.root_weights)
    level = memory[raw]  # sums are taken about the first value, which keeps their digits
    mean, spread = f32(0), f32(0)
    for row in range(rows):
        share = (memory[raw + row] - level) * (memory[roots + row] * memory[roots + row])
        mean += share
        spread += abs(share)
    least = max(FAINTEST * abs(level), LEAST_SPREAD)
    if not least < spread < MOST_SPREAD:
        return False
    level = level + mean
    shrink = f32(1) / spread
    squares, fourths = f32(0), f32(0)
    for row in range(rows):
        value = (memory[raw + row] - level) * shrink * memory[roots + row]
        memory[out + row] = value
        squares += value * value
        fourths += (value * value) * (value * value)
    term.unit = 1 / math.sqrt(np.float64(squares))
    term.scale = term.unit * np.float64(shrink)
    term.kurtosis = np.float64(fourths / (squares * squares))
    return bool(term.kurtosis > 0)


@kernel
def subtract(world: World, slot: int, other: int) -> bool:
    """Turn a slot's column into its difference from another's, in the terms' own units."""
    memory, term = world.memory, world.terms[slot]
    out, base = offset(world, slot), offset(world, other)
    shrink = term.scale / term.unit
    ratio = f32(shrink * world.terms[other].unit / world.terms[other].scale)
    squares = f32(0)
    for row in range(u64(world.rules.rows)):
        value = memory[out + row] - ratio * memory[base + row]
        memory[out + row] = value
        squares += value * value
    changed = squares * term.unit * term.unit > LEAST_CHANGE
    term.unit = 1 / math.sqrt(np.float64(squares))
    term.scale = term.unit * shrink
    return bool(changed)


@kernel
def _slot_or_target(world: World, individual: Individual, index: int) -> int:
    return individual.terms[index] if index < individual.count else world.rules.target


@kernel
def correlate(world: World, lane: Lane, individual: Individual, slot: int) -> None:
    """Write a slot's correlation with each term, and then with the target, to `lane.dots`."""
    memory, new = world.memory, offset(world, slot)
    for index in range(0, individual.count + 1, DOTS_AT_ONCE):
        a = offset(world, _slot_or_target(world, individual, index))
        b = offset(world, _slot_or_target(world, individual, index + 1))
        c = offset(world, _slot_or_target(world, individual, index + 2))
        d = offset(world, _slot_or_target(world, individual, index + 3))
        with_a, with_b, with_c, with_d = f32(0), f32(0), f32(0), f32(0)
        for row in range(u64(world.rules.rows)):
            value = memory[new + row]
            with_a += value * memory[a + row]
            with_b += value * memory[b + row]
            with_c += value * memory[c + row]
            with_d += value * memory[d + row]
        lane.dots[index] = np.float64(with_a)
        lane.dots[index + 1] = np.float64(with_b)
        lane.dots[index + 2] = np.float64(with_c)
        lane.dots[index + 3] = np.float64(with_d)
    for index in range(individual.count + 1):
        other = world.terms[_slot_or_target(world, individual, index)]
        lane.dots[index] *= world.terms[slot].unit * other.unit


@kernel
def residual_error(world: World, lane: Lane, individual: Individual) -> float:
    """The error summed row by row, which is free of the cancellation in the solver's own."""
    memory, rows = world.memory, u64(world.rules.rows)
    residual = offset(world, lane.raw)
    copy(memory, residual, offset(world, world.rules.target), rows)
    for index in range(individual.count):
        slot = individual.terms[index]
        column = offset(world, slot)
        weight = f32(individual.weights[index] * world.terms[slot].unit)
        for row in range(rows):
            memory[residual + row] -= weight * memory[column + row]
    squares = f32(0)
    for row in range(rows):
        squares += memory[residual + row] * memory[residual + row]
    return np.float64(squares)
