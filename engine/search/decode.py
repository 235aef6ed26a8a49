"""From a kernel's prefix array back to a formula."""

import numpy as np

from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.formula.tree import Call, Formula
from biogp.engine.search.nodes import CONSTANT, VARIABLE, arity_of, code_of, input_of, value_of
from biogp.engine.search.state import Term
from biogp.engine.search.terminals import Terminal

NAMES = list(FUNCTIONS)


def decode(term: Term, terminals: list[Terminal]) -> Formula:
    stack: list[Formula] = []
    for node in term["nodes"][: term["length"]].tolist()[::-1]:
        if code_of(node) == VARIABLE:
            stack.append(terminals[input_of(node)].formula)
        elif code_of(node) == CONSTANT:
            stack.append(float(str(np.float32(value_of(node)))))  # the digits that float32 has
        else:
            arguments = tuple(stack.pop() for _ in range(arity_of(node)))
            stack.append(Call(NAMES[code_of(node)], arguments))
    return stack[0]
