"""From a table and params to the task that a fit solves. What can be refused is refused here."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.arrays import Mask
from biogp.engine.common.problems import InputError, counted, listed
from biogp.engine.common.stopping import checkpoint
from biogp.engine.fitting import choose, series, written
from biogp.engine.fitting.domain import Domain
from biogp.engine.fitting.start import Start
from biogp.engine.fitting.written import Written
from biogp.engine.formula.tree import names
from biogp.engine.inputs import split
from biogp.engine.inputs.lags import lag_variables
from biogp.engine.inputs.recipe import Recipe
from biogp.engine.inputs.repeats import Repeats
from biogp.engine.inputs.settle import plain_spelling, settled
from biogp.engine.inputs.source import Source, numbers
from biogp.engine.inputs.split import MIN_ROWS, TRAIN, Parts
from biogp.engine.inputs.variables import Namer, Variable, column_variables
from biogp.engine.params.fit import FitParams
from biogp.engine.tables import filters
from biogp.engine.tables.table import Table

LARGEST_VALUE = 1e100  # squares of larger values overflow
NEARLY_THE_TARGET = 0.99  # correlation
CORRELATED_ROWS = 5000


@dataclass
class Task:
    source: Source
    params: FitParams  # as resolved
    parts: Parts
    notes: list[str]
    domain: Domain
    formula: Written | None  # the user's own, which takes the place of a search
    guesses: list[Written]


def prepare(
    table: Table, target: str, params: FitParams, domain: Domain, start: Start | None = None
) -> Task:
    notes: list[str] = []
    params = domain.with_defaults(table, params)
    source, rows = _rows_with_a_target(table, target, params, domain, notes)
    clock, namer = source.recipe.clock, Namer(table.frame.columns)
    columns, named = _columns(source, params, domain, rows, namer, notes)
    lags: list[Variable] = []
    if clock:
        span = int(np.ptp(source.times.start[rows]))
        lags = lag_variables(table, target, columns, params, clock.step, span, namer)
        if params.horizon:
            columns = [name for name in columns if name in params.known_ahead]
    limits.VARIABLES.check(len(columns) + len(lags))
    has_calendar = bool(clock) and choose.is_wanted(str(table.time), params)
    if not (columns or lags or has_calendar):
        raise InputError(" ".join([f"There is no column to predict {target!r} from.", *notes]))
    gaps = {name: filters.missing(table, name) for name in columns}
    gaps |= {each.name: np.isnan(source.values(each)) for each in lags}
    rows = filters.complete_rows(gaps, rows, notes)
    _check_rows(rows, notes)
    used = [target, params.weights or target, *columns, *(each.column for each in lags)]
    _check_magnitudes(table, used)

    inputs = [*columns, *([str(table.time)] if has_calendar or lags else [])]
    params, parts, repeats = _dealt(source, params, rows, inputs, notes)
    training = parts == TRAIN
    variables = _column_variables(table, columns, named, training, namer, notes)
    limits.VARIABLES.check(len(variables) + len(lags))
    source = source.with_variables(variables + lags)
    if clock:
        source = _with_span(source, params, rows)
        source = domain.with_time_inputs(source, params, has_calendar, training, namer)
    source = source.with_variables(_with_directions(source, params))
    source = source.with_variables(_surveyed(source, named, training, notes))
    source = source.with_recipe(_settled(source, used))
    distinct = len(repeats.firsts) if repeats else len(rows)
    params = domain.resolve(params, min(int(training.sum()), distinct))
    formula = _own_formula(source, params, int(training.sum()), notes)
    guesses = _guesses(source, params, start)
    notes += start.leaks(source, parts) if start else []
    return Task(source, params, parts, notes, domain, formula, guesses)


def _dealt(
    source: Source, params: FitParams, rows: Mask, inputs: list[str], notes: list[str]
) -> tuple[FitParams, Parts, Repeats | None]:
    """The params with their split resolved, its parts, and the rows that it kept together."""
    table, times = source.table, source.times if source.recipe.clock else None
    is_random = params.split.method == "random" or (params.split.method == "auto" and not times)
    repeats = Repeats.among(table.frame[inputs].filter(rows)) if is_random else None
    params = params.model_copy(update={"split": split.resolve(params, rows, times, repeats)})
    parts = split.deal(params.split, table, rows, times, params.seed, repeats)
    if repeats:
        notes.append(
            f"The {rows.sum():,} rows have {counted(len(repeats.firsts), 'distinct set')} of "
            "inputs. Rows with the same inputs are kept in one part of the split."
        )
    if (parts[rows] == TRAIN).all() and params.split.method != "folds":
        notes.append("Every row is a training row, so there is no validation or test error.")
    return params, parts, repeats


def _columns(
    source: Source, params: FitParams, domain: Domain, rows: Mask, namer: Namer, notes: list[str]
) -> tuple[list[str], list[str]]:
    """The input columns, and those of them that the user's formula names."""
    reasons: list[str] = []
    columns = choose.input_columns(source.table, source.recipe.target, params, rows, reasons)
    if source.recipe.clock and params.inputs is None:
        columns = domain.default_inputs(source, columns, params, rows, reasons)
    if not params.formula:
        notes += reasons
        return columns, []
    named = written.used_columns(params.formula, params, source, namer)
    return written.with_others(named, columns, source, rows), named


def _own_formula(source: Source, params: FitParams, rows: int, notes: list[str]) -> Written | None:
    if not params.formula:
        return None
    (formula,) = written.understand([params.formula], params, source)
    own, days = names(formula.template), source.recipe.days
    constants = own - {each.name for each in source.recipe.variables}
    if len(constants) > rows:
        raise InputError(f"{rows} training rows cannot determine {len(constants)} constants.")
    if days and days not in own:
        notes.append(f"The formula is of a whole bill. For one of use a day, write {days}*(...).")
    return formula


def _guesses(source: Source, params: FitParams, start: Start | None) -> list[Written]:
    if params.start_from and not start:
        raise InputError("`start_from` is for the service and the command line. Use `warm_start`.")
    guesses = written.understand(params.guesses, params, source) if params.guesses else []
    return guesses + [Written(each, {}) for each in (start.formulas(source) if start else [])]


def _rows_with_a_target(
    table: Table, target: str, params: FitParams, domain: Domain, notes: list[str]
) -> tuple[Source, Mask]:
    if table[target].dtype != pl.Float64:
        example = str(table[target].drop_nulls().first())[:40]
        raise InputError(
            f"The target {target!r} must hold numbers, but has text such as {example!r}."
        )
    rows, clock = filters.matching_rows(table, params.where, notes), None
    if series.uses_time(table, params):
        clock, rows = domain.read_clock(table, target, params, rows, notes)
    recipe = Recipe(
        target=target, weights=params.weights, where=params.where, origin=table.origin, clock=clock
    )
    source = Source(recipe, table)
    if clock:
        rows = domain.sound_rows(source, params, rows, notes)
    gaps = {target: np.isnan(source.target)}
    for name in filter(None, (params.weights, params.split.column)):
        gaps[name] = filters.missing(table, name)
    rows = filters.complete_rows(gaps, rows, notes)
    if params.weights:
        weights = numbers(table[params.weights])
        if (weights[rows] < 0).any():
            raise InputError(f"The weights in {params.weights!r} must not be negative.")
        if weightless := np.sum(weights[rows] == 0):
            notes.append(f"Left out {counted(weightless, 'row')} of weight 0.")
        rows = rows & (weights > 0)
    _check_rows(rows, notes)
    return source, rows


def _check_rows(rows: Mask, notes: list[str]) -> None:
    if rows.sum() < MIN_ROWS:
        raise InputError(
            " ".join([f"A fit needs at least {MIN_ROWS} rows, and has {rows.sum()}.", *notes])
        )


def _check_magnitudes(table: Table, columns: list[str]) -> None:
    for column in map(table.__getitem__, dict.fromkeys(columns)):
        if column.dtype == pl.Float64 and (column.abs() > LARGEST_VALUE).any():
            raise InputError(f"The column {column.name!r} has values beyond {LARGEST_VALUE:g}.")


def _column_variables(
    table: Table,
    columns: list[str],
    named: list[str],
    training: Mask,
    namer: Namer,
    notes: list[str],
) -> list[Variable]:
    variables, constant, mask = [], [], pl.Series(training)
    for column in columns:
        checkpoint(len(table))
        values = table[column].filter(mask)
        if values.min() == values.max() and column not in named:
            constant.append(column)
        else:
            variables += column_variables(values, namer)
            limits.VARIABLES.check(len(variables))
    if constant:
        notes.append(f"Left out what is constant over the training rows: {listed(constant)}.")
    return variables


def _with_span(source: Source, params: FitParams, rows: Mask) -> Source:
    recipe, times = source.recipe, source.times
    assert recipe.clock is not None
    measured = {each.column for each in recipe.variables if each.kind in ("column", "lag")}
    vetted = {*(params.inputs or ()), *recipe.origin.joined_columns, recipe.clock.temperature}
    spanned = recipe.with_clock(
        start=int(times.start[rows].min()),
        end=int(times.end[rows].max()),
        unvetted=sorted(measured - vetted),
    )
    return source.with_recipe(spanned)


def _with_directions(source: Source, params: FitParams) -> list[Variable]:
    """A column's direction holds for its lags too, and is reversed for degrees below a base."""
    variables = list(source.recipe.variables)
    for column, direction in params.monotonic.items():
        name = source.table[column].name
        places = [
            place
            for place, each in enumerate(variables)
            if each.column == name and each.kind in ("column", "lag", "degree_days")
        ]
        if not places:
            raise InputError(
                f"`monotonic` names {column!r}, which is not a number input of this fit."
            )
        sign = 1 if direction == "increasing" else -1
        for place in places:
            variable = variables[place]
            variables[place] = variable.replace(direction=sign * (variable.side or 1))
    limits.DIRECTIONS.check(sum(each.direction is not None for each in variables))
    return variables


def _surveyed(source: Source, named: list[str], training: Mask, notes: list[str]) -> list[Variable]:
    """The variables that vary, each with its range. Any twin of the target is pointed out."""
    recipe, target = source.recipe, source.target[training]
    step, varied = -(-len(target) // CORRELATED_ROWS), []
    for variable in recipe.variables:
        values = source.values(variable)[training]
        low, high = float(values.min()), float(values.max())
        if low < high or variable.name == recipe.days or variable.column in named:
            varied.append(variable.replace(range=(low, high)))
        if variable.kind != "column" or variable.column in named or len(recipe.variables) == 1:
            continue
        with np.errstate(all="ignore"):
            closeness = np.corrcoef(values[::step], target[::step])[0, 1]
        if abs(closeness) > NEARLY_THE_TARGET:
            notes.append(
                f"{variable.column!r} nearly equals the target (correlation {closeness:.3f}). "
                "`exclude` it, unless it will be known when you predict."
            )
    return varied


def _settled(source: Source, used: list[str]) -> Recipe:
    table = source.table
    types = {series.name: plain_spelling(series) for series in table.frame}
    measured = [table[name] for name in dict.fromkeys(used) if table[name].dtype == pl.Float64]
    return settled(source.recipe, types, {each.name: each.to_numpy() for each in measured})
