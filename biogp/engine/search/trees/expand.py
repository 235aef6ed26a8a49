"""Write custom functions out. To crossover and mutation they are single nodes."""

from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.state import MAX_NODES, Lane, Rules, Term
from biogp.engine.search.trees.nodes import (
    BUILT_IN,
    VARIABLE,
    arity_of,
    code_of,
    copy_subtree,
    input_of,
    push,
    push_subtree,
    replace,
    subtree_end,
)


@kernel
def expanded(rules: Rules, lane: Lane, term: Term, start: int) -> Term:
    """A subtree over built-in functions only. It has MAX_NODES if it would have more."""
    has_customs = rules.body_lengths[0] > 0
    if not (has_customs or start):
        return term
    program, body = lane.program, lane.body
    copy_subtree(program, term, start)
    if not has_customs:
        return program
    # From the last node back, so that a call's arguments are written out before it is.
    for place in range(program.length - 1, -1, -1):
        custom = code_of(program.nodes[place]) - BUILT_IN
        if custom < 0 or not arity_of(program.nodes[place]):
            continue
        body.length = 0
        for index in range(rules.body_lengths[custom]):
            node = rules.bodies[custom, index]
            if code_of(node) == VARIABLE:
                argument = place + 1
                for _ in range(input_of(node)):
                    argument = subtree_end(program, argument)
                push_subtree(body, program, argument)
            else:
                push(body, node)
        if not replace(program, place, body, 0):
            program.length = MAX_NODES
            break
    return program
