"""Terms as prefix arrays.

A node is one integer: its code in the lowest byte, its arity in the next, and in the upper half
an input's index or a float32 constant. A function's code is its row in the function table.
"""

import numpy as np
from numpy import uint64 as u64

from biogp.engine.formula.functions import FUNCTIONS, Operand
from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.random_numbers import chance, random_index
from biogp.engine.search.runtime.state import MAX_NODES, Lane, Rules, Term

CODES = {name: code for code, name in enumerate(FUNCTIONS)}
ADD, SUB, MUL = CODES["add"], CODES["sub"], CODES["mul"]
ALIKE, CROSSING, FACTOR, EXPONENT, CENTRED, POSITIVE, UNITLESS = map(int, Operand)
BUILT_IN = len(FUNCTIONS)  # custom functions have the codes from here on
VARIABLE, CONSTANT = 254, 255
FUNCTION_CUT = 0.9  # Koza's share of cuts that fall on a function node
WEIGHT_NODES = 3  # "+ w*" before a term


@kernel
def code_of(node: int) -> int:
    return node & 255


@kernel
def arity_of(node: int) -> int:
    return (node >> 8) & 255


@kernel
def input_of(node: int) -> int:
    return node >> 32


@kernel
def value_of(node: int) -> float:
    return np.float64(np.int32(node >> 32).view(np.float32))


@kernel
def function_node(rules: Rules, code: int) -> int:
    return code | rules.arity[code] << 8


@kernel
def variable_node(index: int) -> int:
    return VARIABLE | index << 32


@kernel
def constant_node(value: float) -> int:
    return CONSTANT | int(np.int64(np.float32(value).view(np.int32))) << 32


@kernel
def subtree_end(term: Term, start: int) -> int:
    missing = 1
    while missing:
        missing += arity_of(term.nodes[start]) - 1
        start += 1
    return start


@kernel
def push(term: Term, node: int) -> None:
    """Append a node. A term that overflows stays at MAX_NODES, and is never valid."""
    if term.length < MAX_NODES:
        term.nodes[term.length] = node
        term.length += 1


@kernel
def push_with_constant(rules: Rules, term: Term, code: int, value: float) -> None:
    """Start `value * ...` or the like, if the user allows that function."""
    if rules.odds[code] > 0:
        push(term, function_node(rules, code))
        push(term, constant_node(value))


@kernel
def push_subtree(term: Term, source: Term, start: int) -> None:
    length, missing = term.length, 1
    while missing and length < MAX_NODES:
        node = source.nodes[u64(start)]
        term.nodes[u64(length)] = node
        missing += arity_of(node) - 1
        length += 1
        start += 1
    term.length = length


@kernel
def copy_subtree(term: Term, source: Term, start: int) -> None:
    term.length = 0
    push_subtree(term, source, start)


@kernel
def replace(term: Term, start: int, source: Term, source_start: int) -> bool:
    """Put a subtree of another term in place of the one at `start`, if there is room."""
    if source.length == MAX_NODES:
        return False
    end = subtree_end(term, start)
    count = subtree_end(source, source_start) - source_start
    shift = start + count - end
    if term.length + shift >= MAX_NODES:
        return False
    # The nodes after the subtree move along, in the order that overwrites none of them.
    for step in range(term.length - end):
        place = term.length - 1 - step if shift > 0 else end + step
        term.nodes[place + shift] = term.nodes[place]
    for step in range(count):
        term.nodes[start + step] = source.nodes[source_start + step]
    term.length += shift
    return True


@kernel
def pick_cut(lane: Lane, term: Term) -> int:
    wants_function = term.length > 1 and chance(lane, FUNCTION_CUT)
    while True:
        place = random_index(lane, term.length)
        if (arity_of(term.nodes[place]) > 0) == wants_function:
            return place


@kernel
def find_levels(lane: Lane, term: Term) -> int:
    """Write each node's level to `lane.levels`, the root's being 1, and return the deepest."""
    lane.stack[0] = 1
    top = deepest = 1
    for place in range(term.length):
        top -= 1
        level = lane.levels[place] = lane.stack[top]
        deepest = max(deepest, level)
        for _ in range(arity_of(term.nodes[place])):
            lane.stack[top] = level + 1
            top += 1
    return deepest
