"""No term may have a feature narrower than the data can show."""

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64

from biogp.engine.search.runtime.jit import kernel
from biogp.engine.search.runtime.state import Lane, Term, World
from biogp.engine.search.scoring.columns import evaluate, offset
from biogp.engine.search.trees.nodes import CODES, code_of

SIN, COS = CODES["sin"], CODES["cos"]


@kernel
def has_spike(world: World, lane: Lane, term: Term) -> bool:
    """Whether it jumps on some row when the inputs are nudged. A wave may be that quick."""
    for place in range(term.length):
        if code_of(term.nodes[place]) in (SIN, COS):
            return False
    evaluate(world, lane, term, lane.raw, 0)
    evaluate(world, lane, term, lane.raw + 1, len(world.inputs))
    # A range is at least two standard deviations, and is slow to find.
    if not _jumps_by(world, lane, 2 / term.scale):
        return False
    memory, own = world.memory, offset(world, lane.raw)
    low = high = memory[own]
    for row in range(u64(world.rules.rows)):
        low, high = min(low, memory[own + row]), max(high, memory[own + row])
    return _jumps_by(world, lane, np.float64(high - low))


@kernel
def _jumps_by(world: World, lane: Lane, span: float) -> bool:
    """Whether the lane's two raw columns differ anywhere by too large a share of the span."""
    memory, own, nudged = world.memory, offset(world, lane.raw), offset(world, lane.raw + 1)
    limit, jumps = f32(world.rules.largest_jump * span), False
    for row in range(u64(world.rules.rows)):
        jumps |= not abs(memory[nudged + row] - memory[own + row]) <= limit
    return jumps
