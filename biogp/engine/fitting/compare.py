"""The baselines that a job reports beside its formulas, on the same split."""

from collections.abc import Callable

from biogp.engine.common.stopping import StoppedError, only_while
from biogp.engine.formula.text import write
from biogp.engine.inputs.lags import whole_steps
from biogp.engine.inputs.rows import Rows
from biogp.engine.inputs.source import Source
from biogp.engine.methods.linear import line
from biogp.engine.model.result import Baseline
from biogp.engine.params.durations import seconds_in
from biogp.engine.search.monitor import Monitor
from biogp.engine.statistics.errors import PartErrors, errors_of, score

Fitters = dict[str, Callable[[], Baseline]]  # by the baseline's name


def affordable(fitters: Fitters, monitor: Monitor, notes: list[str]) -> list[Baseline]:
    """Those that are ready before their share of the time is spent, or the fit is stopped."""
    found, has_time = [], monitor.side_work()
    for name, fit in fitters.items():
        try:
            with only_while(has_time):
                found.append(fit())
        except StoppedError:
            cause = "the fit was stopped" if monitor.stopped else "it needs a larger `max_seconds`"
            notes.append(f"The baseline `{name}` is left out: {cause}.")
    return found


def straight_line(source: Source, parts: list[Rows]) -> Baseline:
    formula = source.recipe.per_row(line(source.per_day(parts[0])))
    errors = PartErrors.of(score([formula], rows, rows is parts[0])[0] for rows in parts)
    return Baseline(name="linear", expression=write(formula), errors=errors)


def persistence(source: Source, parts: list[Rows], horizon: str) -> Baseline:
    """A forecast that nothing changes."""
    lag = whole_steps(seconds_in(horizon), source.times.step)
    earlier = source.lagged(source.recipe.target, lag)
    errors = PartErrors.of(errors_of(earlier[rows.places], rows) for rows in parts)
    return Baseline(name="persistence", errors=errors)
