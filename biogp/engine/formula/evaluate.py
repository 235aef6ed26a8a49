"""The one float64 evaluator, behind every reported weight, error and prediction."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from biogp.engine.common.arrays import Floats
from biogp.engine.common.stopping import checkpoint
from biogp.engine.formula.functions import FUNCTIONS, Function
from biogp.engine.formula.tree import PRODUCTS, SUMS, Call, Formula

# The values that all formulas together give in one batch; it bounds the memory of shared parts.
BATCH_VALUES = 1 << 20
# Shorter batches spend their time in Python, and longer ones fall out of the processor's cache.
FEWEST_BATCH_ROWS, MOST_BATCH_ROWS = 1024, 32_768


def evaluate(formula: Formula, columns: Mapping[str, Floats], rows: int) -> Floats:
    """The formula's value on each row, NaN where any part of it is undefined."""
    parts = [values[0] for _, values in batches([formula], columns, rows)]
    return np.concatenate(parts) if parts else np.empty(0)


class Evaluator:
    """Evaluates formulas one by one on a few rows, and remembers the parts that they share."""

    def __init__(self, columns: Mapping[str, Floats]) -> None:
        self._known: dict[Formula, Floats] = dict(columns.items())

    def __call__(self, formula: Formula) -> Floats:
        with np.errstate(all="ignore"):
            return np.atleast_1d(_value(formula, self._known))


class _Batch(dict[Formula, Floats]):
    """The values known on a run of rows. Of thousands of columns, only those in use are cut."""

    def __init__(self, columns: Mapping[str, Floats], rows: slice) -> None:
        self._columns, self._rows = columns, rows

    def __missing__(self, name: str) -> Floats:
        return self._columns[name][self._rows]


def batches(
    formulas: Sequence[Formula], columns: Mapping[str, Floats], rows: int
) -> Iterator[tuple[slice, Floats]]:
    """Runs of rows, each with a row of values a formula. Shared parts are computed once."""
    step = BATCH_VALUES // max(len(formulas), 1)
    step = min(max(step, FEWEST_BATCH_ROWS), MOST_BATCH_ROWS)
    for start in range(0, rows, step):
        batch = slice(start, min(start + step, rows))
        checkpoint(len(formulas) * (batch.stop - start))
        known = _Batch(columns, batch)
        values = np.empty((len(formulas), batch.stop - start))
        with np.errstate(all="ignore"):
            for row, formula in zip(values, formulas, strict=True):
                row[:] = _value(formula, known)
        values[np.isinf(values)] = np.nan
        yield batch, values


def _value(
    formula: Formula, known: dict[Formula, Floats], is_weighted: bool = False
) -> Floats | float:
    """`known` gains what other formulas may share. The weighted terms of a sum are its own."""
    if not isinstance(formula, Call):
        return known[formula] if isinstance(formula, str) else formula
    is_sum = formula.function in SUMS
    is_own = is_weighted and (is_sum or formula.function in PRODUCTS)
    value = None if is_own else known.get(formula)
    if value is None:
        arguments = [_value(formula.arguments[0], known, is_sum or is_own)]
        if len(formula.arguments) == 2:
            arguments.append(_value(formula.arguments[1], known, is_sum))
        value = _applied(FUNCTIONS[formula.function], arguments)
        if not is_own:
            known[formula] = value
    return value


def _applied(function: Function, arguments: list[Floats | float]) -> Floats:
    value: Floats = function.evaluate(*arguments)
    if not function.partial:
        return value
    if np.count_nonzero(is_infinite := np.isinf(value)):
        # An infinity would turn finite again in 1/x, and hide the fault.
        value = np.where(is_infinite, np.nan, value)
    if function.name == "pow" and not (isinstance(arguments[1], float) and arguments[1] > 0):
        # IEEE 754 has 1**NaN and NaN**0 equal 1.
        value = value + 0 * arguments[0] + 0 * arguments[1]
    return value
