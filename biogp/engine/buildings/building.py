"""The fit of a meter that has an outdoor temperature: building terms, or the trade's models."""

import numpy as np

from biogp.engine.buildings import bills, headers
from biogp.engine.buildings.baselines import trade
from biogp.engine.buildings.baselines.explanation import Explainer
from biogp.engine.buildings.baselines.site import Site
from biogp.engine.buildings.meter import Meter, site_of, with_unbiased_loss
from biogp.engine.common.arrays import Mask
from biogp.engine.common.problems import InputError
from biogp.engine.common.stopping import only_while
from biogp.engine.fitting import choose, series
from biogp.engine.fitting.compare import Fitters
from biogp.engine.fitting.domain import Domain
from biogp.engine.fitting.outcome import Outcome
from biogp.engine.formula.text import write
from biogp.engine.inputs import calendar
from biogp.engine.inputs.rows import Rows
from biogp.engine.inputs.smoothing import smoothed_variable
from biogp.engine.inputs.source import Source
from biogp.engine.inputs.special_days import region_of
from biogp.engine.inputs.variables import Namer, Variable
from biogp.engine.model.result import Baseline
from biogp.engine.params import presets
from biogp.engine.params.fit import FRACTIONS, TRADE, FitParams
from biogp.engine.search.monitor import Monitor
from biogp.engine.tables.table import Table
from biogp.engine.tables.time.periods import periods
from biogp.engine.tables.time.zones import DAY, HOUR, WEEK

# Half-lives in hours, from a shed's to a stone building's. One is offered if it spans a row.
HALF_LIVES, SUN_HALF_LIFE = (6, 12, 24, 48), 24
SHORTEST = 2 * WEEK  # for a weekly schedule


def domain_of(table: Table, target: str, params: FitParams, has_start: bool = False) -> Domain:
    is_meter = headers.is_meter(table, target, params)
    has_weather = is_meter and _has_temperature(table, target, params)
    if params.algorithm in TRADE:
        if not has_weather:
            raise InputError(
                f"`{params.algorithm}` needs timestamps and an outdoor temperature among the "
                "inputs. If its header does not say what it is, name it with `temperature`."
            )
        if params.lags or params.horizon:
            raise InputError(f"`{params.algorithm}` makes no forecast, and takes no `lags`.")
        return Building()
    is_open = _leaves_terms_open(params) and not has_start
    if has_weather and is_open and _is_long_enough(table, params):
        return Building()
    return Meter() if is_meter else Domain()


def _has_temperature(table: Table, target: str, params: FitParams) -> bool:
    name = headers.temperature_of(table, target, params)
    return (
        name is not None
        and choose.is_wanted(name, params)
        and table[name].drop_nulls().n_unique() > 1
    )


def _leaves_terms_open(params: FitParams) -> bool:
    shapes_terms = params.functions or params.custom_functions or params.monotonic
    is_forecast = params.lags or params.horizon
    has_formulas = params.formula or params.guesses
    has_own_loss = params.loss not in ("auto", "squared")
    is_free_search = shapes_terms or is_forecast or has_formulas or has_own_loss
    return presets.of(params).suits_data and not is_free_search


def _is_long_enough(table: Table, params: FitParams) -> bool:
    times = periods(table)
    rows = times.within(params.period, table) if params.period else times.known
    return bool(rows.any() and times.end[rows].max() - times.start[rows].min() >= SHORTEST)


class Building(Meter):
    def with_defaults(self, table: Table, params: FitParams) -> FitParams:
        if params.split.method == "auto" and params.split.fractions == FRACTIONS:
            split = params.split.model_copy(update={"method": "folds"})
            params = params.model_copy(update={"split": split})
        zone = table.origin.zone
        if zone and params.algorithm not in TRADE:
            params = params.filled(holidays=region_of(zone))
        return with_unbiased_loss(params)

    def with_time_inputs(
        self, source: Source, params: FitParams, has_calendar: bool, training: Mask, namer: Namer
    ) -> Source:
        source = self.with_settled_dates(source)
        _check(source, params)
        if bills.are_bills(source):
            source = bills.with_days(source, namer)
        made = series.holiday_variables(source, params, namer) if has_calendar else []
        if has_calendar and source.times.step <= DAY:
            made.append(calendar.variable("weekend", str(source.table.time), namer))
        if params.algorithm not in TRADE:
            is_never_negative = bool(np.min(source.target[training]) >= 0)
            source = source.with_recipe(
                source.recipe.with_clock(is_never_negative=is_never_negative)
            )
            made += _smoothed(source, namer) if has_calendar else []
        return source.with_variables(source.recipe.variables + made)

    def drawn_on(self, source: Source, params: FitParams, rows: Mask) -> list[Variable]:
        if params.algorithm not in TRADE:
            return source.recipe.variables
        site = Site.of(source, np.flatnonzero(rows), has_calendar=False)
        roles = None, "temperature", "flag", "closed"
        return [each for each in source.recipe.variables if site.role(each) in roles]

    def resolve(self, params: FitParams, training_rows: int) -> FitParams:
        """It names no `functions`, since that would ask for the free search."""
        if params.algorithm not in TRADE:
            params = params.filled(max_size=presets.MAX_SIZE)
        resolved = presets.resolve(params, training_rows)
        return resolved.model_copy(update={"functions": params.functions})

    def baselines(self, source: Source, parts: list[Rows], params: FitParams) -> Fitters:
        site, in_folds = site_of(source, parts[0], params), params.split.method == "folds"

        def line() -> Baseline:
            tried = trade.tried("linear", site, parts, in_folds)
            return Baseline(
                name="linear", expression=write(tried.baseline.formula), errors=tried.errors
            )

        return {"linear": line, **self.trade_baselines(source, parts, params)}

    def search(
        self, source: Source, parts: list[Rows], params: FitParams, monitor: Monitor
    ) -> Outcome:
        site = site_of(source, parts[0], params)
        if params.algorithm not in TRADE:
            from biogp.engine.buildings.baselines.front import evolve  # it loads numba

            return evolve(site, parts, params, monitor)
        with only_while(monitor.is_wanted):
            tried = trade.tried(params.algorithm, site, parts, params.split.method == "folds")
        explainer = Explainer(tried.baseline)
        found = tried.found(
            explainer.of_towt() if params.algorithm == "towt" else explainer.sentences()
        )
        monitor.advance(1, found.size, found.errors.training_rmse)
        return Outcome([found])


def _check(source: Source, params: FitParams) -> None:
    clock = source.recipe.clock
    assert clock is not None
    if not any(each.column == clock.temperature for each in source.recipe.variables):
        raise InputError(
            f"The temperature {clock.temperature!r} is missing or constant on the rows of the fit. "
            "Send weather that covers them, or `exclude` it."
        )
    if params.algorithm == "towt" and clock.step > DAY:
        raise InputError("`towt` needs rows of a day or less. For bills, use `change_point`.")


def _smoothed(source: Source, namer: Namer) -> list[Variable]:
    clock, made = source.recipe.clock, []
    assert clock is not None
    for raw in source.recipe.variables:
        half_lives: tuple[int, ...] = ()
        if raw.column == clock.temperature:
            half_lives = HALF_LIVES
        elif raw.kind == "column" and headers.weather_role(raw.column) == "sun":
            half_lives = (SUN_HALF_LIFE,)
        usable = [hours for hours in half_lives if clock.step <= min(hours * HOUR, DAY)]
        made += [smoothed_variable(raw, hours, namer) for hours in usable]
    return made
