"""The inputs as the search sees them: safe to cast to float32."""

import math
from dataclasses import dataclass

import numpy as np

from biogp.engine.data.rows import Rows
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.tree import Formula, call

# New rows may lie outside an input's range, and the further, the fewer rows gave it. So each side
# is padded by PADDING_ROWS / rows of the range, within these limits.
PADDING_ROWS, LEAST_PADDING, MOST_PADDING = 15, 0.05, 0.25
FAINT = 1e-3  # an input whose range is under this share of its level is shifted
EXTREME = 1e6  # one that is larger than this, or smaller than its inverse, is rescaled


@dataclass(frozen=True)
class Terminal:
    formula: Formula  # an input, shifted and scaled if need be
    low: float
    high: float


def terminals(train: Rows, validation: Rows) -> list[Terminal]:
    found = []
    padding = min(max(PADDING_ROWS / (len(train) + len(validation)), LEAST_PADDING), MOST_PADDING)
    for name, values in train.inputs.items():
        others = validation.inputs[name]
        ends = np.array([others.min(initial=values.min()), others.max(initial=values.max())])
        formula = _conditioned(name, *ends.tolist())
        low, high = evaluate(formula, {name: ends}, 2).tolist()
        # Padding never carries a one-signed input across zero, or log and sqrt would be lost.
        pad = padding * (high - low)
        padded_low = max(low - pad, low / 2) if low >= 0 else low - pad
        padded_high = min(high + pad, high / 2) if high <= 0 else high + pad
        found.append(Terminal(formula, padded_low, padded_high))
    return found


def _conditioned(name: str, low: float, high: float) -> Formula:
    formula: Formula = name
    magnitude = max(-low, high)
    if high - low < FAINT * magnitude:
        shift = round((low + high) / 2, 1 - math.floor(math.log10(high - low)))
        formula = call("sub" if shift > 0 else "add", name, abs(shift))
        magnitude = max(shift - low, high - shift)
    if not 1 / EXTREME < magnitude < EXTREME:
        formula = call("mul", float(f"1e{min(-math.floor(math.log10(magnitude)), 300)}"), formula)
    return formula
