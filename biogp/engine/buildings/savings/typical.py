"""The saving in a typical year: a model of before and one of after, both on that year's weather."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from biogp.engine.buildings.savings import checks, energy, meter_units, weather_units
from biogp.engine.buildings.savings.answer import Check
from biogp.engine.buildings.savings.applied import Applied, Fit
from biogp.engine.buildings.savings.ledger import Ledger
from biogp.engine.buildings.savings.params import TypicalParams
from biogp.engine.buildings.savings.reckon import Reckoning, totalled
from biogp.engine.buildings.savings.typical_columns import as_the_models
from biogp.engine.buildings.savings.typical_dates import dated_for, first_midnight
from biogp.engine.common.problems import InputError
from biogp.engine.inputs.source import Source
from biogp.engine.params.durations import spelt
from biogp.engine.tables.options import JoinOptions
from biogp.engine.tables.table import END, START, Table
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.join import join
from biogp.engine.tables.time.periods import OTHER_STEP, periods
from biogp.engine.tables.time.readings import Fault
from biogp.engine.tables.time.zones import DAY, HOUR

FEWEST_DAYS = 360  # of the year, that must be predicted
COARSEST = 3 * HOUR  # weather that may stand for shorter rows


def typical_year(
    before: Fit, after: Fit, weather: Table, params: TypicalParams, files: Sequence[str] = ()
) -> Reckoning:
    baseline, later, notes = Applied(before), Applied(after), list[str]()
    _check_pair(baseline, later, params)
    weather = dated_for(weather, baseline, later, notes)
    own, theirs = (_year_of(each, weather, notes) for each in (baseline, later))
    modelled, metered = own.apply(baseline.formula)[0], theirs.apply(later.formula)[0]
    scale = energy.energy_of_one(own, params.target_kind, notes)
    ledger = Ledger(
        source=own,
        places=np.arange(len(own.table)),
        faults=np.where(np.isnan(modelled + metered), Fault.NO_PREDICTION, Fault.NONE),
        modelled=modelled,
        metered=metered,
        scale=scale,
        adjustment=np.zeros(len(scale)),
    )
    verdicts = checks.decide(_checks(ledger.counted, baseline, later, theirs), params.accept)
    notes.append("`actual` is the later model's prediction for the typical year, and no reading.")
    found = totalled(
        baseline, ledger, params, verdicts, list(dict.fromkeys(notes)), (later, theirs)
    )
    found.after, found.files = later.summary, list(files)
    return Reckoning(found, params, baseline, ledger, (later, theirs))


def _check_pair(baseline: Applied, later: Applied, params: TypicalParams) -> None:
    if later.times.start[0] < baseline.times.end[-1]:
        raise InputError(
            f"The baseline ends on {baseline.summary.end[:10]}, and the rows of `after` start on "
            f"{later.summary.start[:10]}. Fit `after` on a `period` after the retrofit."
        )
    steps = baseline.clock.step, later.clock.step
    if steps[0] != steps[1] and not (baseline.times.is_long and later.times.is_long):
        raise InputError(
            f"The baseline is for rows of {spelt(steps[0])}, and `after` for {spelt(steps[1])}. "
            "Fit both with one `interval`."
        )
    first, second = (energy.meaning(each.recipe, params.target_kind) for each in (baseline, later))
    units = {energy.target_unit(each.recipe) for each in (baseline, later)} - {None}
    if first != second or len(units) > 1:
        raise InputError(
            f"{baseline.recipe.target!r} and {later.recipe.target!r} are not measured alike. "
            "Fit both models on one quantity, in one unit."
        )


def _checks(ledger: Ledger, baseline: Applied, later: Applied, theirs: Source) -> list[Check]:
    days = round((ledger.times.end - ledger.times.start).sum() / DAY)
    if days < FEWEST_DAYS:
        raise InputError(f"The weather gives predictions for {days} days. Send a whole year.")
    found = [meter_units.of_totals(ledger)]
    roles = {"baseline": (baseline, ledger.source), "later model": (later, theirs)}
    for role, (model, source) in roles.items():
        found += checks.of_model(model, role)
        found.append(checks.weather_range(model, ledger, source, role))
        found += weather_units.of_weather(model, source, ledger.places)
        found.append(checks.readings(model.spells, role))
    return found


def _year_of(model: Applied, weather: Table, notes: list[str]) -> Source:
    """Rows as long as the model's own, for a year from the weather's first day."""
    step, times = model.clock.step, periods(weather)
    if times.step > max(OTHER_STEP * step, COARSEST):
        raise InputError(
            f"The models are for rows of {spelt(step)}, and the weather's are "
            f"{spelt(times.step)} apart. Send finer weather."
        )
    start = zones.as_stamps("", np.array([first_midnight(times.local)]))
    every = "1mo" if model.times.is_long else f"{step}s"
    edges = zones.seconds(
        pl.datetime_range(start[0], start.dt.offset_by("1y")[0], every, eager=True)
    )
    column = model.clock.column
    year = Table(pl.DataFrame([zones.as_stamps(column, edges[:-1])]), time=column)
    year.extra = {START: pl.Series(edges[:-1]), END: pl.Series(edges[1:])}
    fitted = model.recipe.origin.join or JoinOptions()
    weather = as_the_models(weather, model, notes)
    sums = {name: how for name, how in fitted.aggregate.items() if name in weather.frame.columns}
    table = join([year, weather], JoinOptions(aggregate=sums), step)
    table.frame = table.frame.with_columns(pl.lit(0.0).alias(model.recipe.target))
    recipe = model.recipe.replace(weights=None, where={}).with_clock(differenced=False)
    return Source(recipe, table)
