"""The reporting rows: what was predicted and used in each, and why some do not count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from biogp.engine.buildings.faults import listing
from biogp.engine.buildings.faults.find import find_faults
from biogp.engine.buildings.savings.applied import Applied
from biogp.engine.buildings.savings.energy import check_alike, energy_of_one
from biogp.engine.buildings.savings.params import Adjustment, SavingsParams
from biogp.engine.common.arrays import Floats, Integers, Mask
from biogp.engine.common.problems import InputError
from biogp.engine.fitting.prepare import LARGEST_VALUE
from biogp.engine.inputs.source import Source
from biogp.engine.params.durations import spelt
from biogp.engine.params.fit import Period
from biogp.engine.tables.options import ask
from biogp.engine.tables.table import OFFSET
from biogp.engine.tables.time import steps, zones
from biogp.engine.tables.time.duplicates import distinct_rows
from biogp.engine.tables.time.periods import OTHER_STEP, Periods, periods
from biogp.engine.tables.time.readings import Fault
from biogp.engine.tables.time.zones import DAY

LONGEST_YEARS = 10  # of one row; far beyond any bill or delivery


@dataclass(frozen=True)
class Ledger:
    """Each array has a value for each of `places`."""

    source: Source
    places: Integers  # in the table, in time order
    faults: Integers  # NONE for a row that counts
    modelled: Floats  # by the baseline, in the target's unit
    metered: Floats  # likewise; in a typical year, by the later model
    scale: Floats  # the energy that 1 in the target stands for
    adjustment: Floats  # energy

    @cached_property
    def times(self) -> Periods:
        return self.source.times.take(self.places)

    @cached_property
    def predicted(self) -> Floats:
        return self.modelled * self.scale + self.adjustment

    @cached_property
    def actual(self) -> Floats:
        return self.metered * self.scale

    @cached_property
    def spells(self) -> list[listing.Spell]:
        return listing.spells(self.times, self.faults)

    @cached_property
    def counted(self) -> Self:
        counts = self.faults == Fault.NONE
        arrays = {
            name: getattr(self, name)[counts]
            for name in ("places", "faults", "modelled", "metered", "scale", "adjustment")
        }
        return replace(self, **arrays)

    def __len__(self) -> int:
        return len(self.places)

    def share_of(self, adjustment: Adjustment) -> Floats:
        """The energy that each row gets."""
        shares = self.times.shares_of(adjustment.start, adjustment.end, self.source.table)
        return adjustment.energy * shares

    def adjusted(self, adjustments: Sequence[Adjustment]) -> Self:
        return replace(self, adjustment=sum(map(self.share_of, adjustments), self.adjustment))


def reporting_ledger(
    baseline: Applied, new: Source, params: SavingsParams, notes: list[str]
) -> Ledger:
    new = _on_models_clock(baseline, new)
    _check_step(baseline, new)
    check_alike(new, params.target_kind)
    new = new.with_recipe(new.recipe.replace(weights=None))  # every reporting row counts in full
    rows = _asked_rows(baseline, new, params.period or Period(), notes)
    fit = baseline.fit.params
    is_excluded = new.times.touching(params.exclude_periods + fit.exclude_periods, new.table)
    _check_magnitudes(baseline, new, rows & ~is_excluded)
    trusted = params.trust_periods + fit.trust_periods
    faults = find_faults(new, rows & ~is_excluded, trusted, baseline.days)
    modelled = new.apply(baseline.formula)[0]
    faults[(faults == Fault.NONE) & np.isnan(modelled)] = Fault.NO_PREDICTION
    faults[is_excluded] = Fault.EXCLUDED
    places = new.times.in_order(rows)
    # A counter's last reading only closes the row before it, and a sheet may have rows to come.
    if len(read := np.flatnonzero(faults[places] != Fault.MISSING)):
        places = places[: read[-1] + 1]
    ledger = Ledger(
        source=new,
        places=places,
        faults=faults[places],
        modelled=modelled[places],
        metered=new.target[places],
        scale=energy_of_one(new, params.target_kind, notes)[places],
        adjustment=np.zeros(len(places)),
    )
    _check_lengths(ledger.counted.times)
    return ledger.adjusted(params.adjustments)


def _check_lengths(times: Periods) -> None:
    """Billing systems end a period that is still open on 9999-12-31."""
    is_endless = times.end - times.start > LONGEST_YEARS * 366 * DAY
    if is_endless.any():
        row = is_endless.argmax()
        start, end = (listing.stamp(each[row])[:10] for each in (times.local, times.local_end))
        raise InputError(
            f"A row runs from {start} to {end}, which is over {LONGEST_YEARS} years. "
            "Correct its dates, or leave it out."
        )


def _check_magnitudes(baseline: Applied, new: Source, rows: Mask) -> None:
    """Totals of such values, or of their squares, would overflow."""
    columns = {new.recipe.target, *(each.column for each in baseline.variables)}
    for series in new.table.frame:
        if series.name in columns and series.dtype.is_float():
            beyond = np.flatnonzero(rows & (np.abs(series.to_numpy()) > LARGEST_VALUE))
            if len(beyond):
                raise InputError(
                    f"The column {series.name!r} has values beyond {LARGEST_VALUE:g}, first on "
                    f"{listing.stamp(new.times.local[beyond[0]])}. If they are a meter's error "
                    "codes, blank them, or leave them out with `exclude_periods`."
                )


def _check_step(baseline: Applied, new: Source) -> None:
    clock = baseline.clock
    step = periods(new.table).step if not new.times.is_long else clock.step
    if step and not 1 / OTHER_STEP < step / clock.step < OTHER_STEP:
        raise InputError(
            f"The model is for rows of {spelt(clock.step)}, and these are {spelt(step)} apart."
        )


def _on_models_clock(baseline: Applied, new: Source) -> Source:
    """A model whose stamps had no offsets knows only the wall clock."""
    table, has_offsets = new.table, OFFSET in new.table.extra
    if bool(baseline.clock.offsets) == has_offsets:
        return new
    if has_offsets and (table.origin.zone or zones.offsets(table).any()):
        return Source(new.recipe, zones.without_offsets(table))
    message = "Either the fit's stamps or these have UTC offsets. Name the building's `zone`."
    raise ask(message, "zone", [])


def _asked_rows(baseline: Applied, new: Source, period: Period, notes: list[str]) -> Mask:
    times = new.times
    start, end = baseline.times.start[0], baseline.times.end[-1]
    fitted = baseline.fit.params.period
    if not period.start and fitted:
        period = period.filled(start=fitted.end)
    rows = times.within(period, new.table) & new.matching
    if not period.start:
        rows &= times.start >= end
    is_overlapping = (rows & (times.start < end) & (times.end > start)).any()
    if is_overlapping or not rows.any():
        cause = "There is no reporting row after them"
        if is_overlapping:
            cause = "The reporting rows overlap them"
        raise InputError(
            f"The model was fitted on rows from {baseline.summary.start[:10]} to "
            f"{baseline.summary.end[:10]}. {cause}. Fit the baseline on the time before the "
            "retrofit, with `period`, and report on a `period` after it."
        )
    crossing = times.touching([period], new.table) & ~times.within(period, new.table) & new.matching
    if times.step > DAY and crossing.any():
        order = times.in_order(crossing)
        spells = listing.spells(times.take(order), np.full(len(order), Fault.EXCLUDED))
        dates = ", ".join(each.dates for each in spells if each.rows)
        notes.append(f"Left out what crosses an end of the period ({dates}).")
    steps.check_even(times, rows)
    return distinct_rows(new.table, rows, [new.recipe.target], notes)
