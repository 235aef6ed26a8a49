"""Avoided energy: what the baseline predicts for a later period, less what was used."""

import math

import numpy as np
import polars as pl
from pydantic import BaseModel, Field

from biogp.engine.arrays import Floats, Mask
from biogp.engine.data import choose
from biogp.engine.data.options import ask
from biogp.engine.data.recipe import Clock
from biogp.engine.data.rows import Rows
from biogp.engine.data.source import Source
from biogp.engine.data.split import TRAIN, UNUSED, Parts
from biogp.engine.data.table import OFFSET
from biogp.engine.formula import terms
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.text import write
from biogp.engine.formula.tree import Formula, names
from biogp.engine.links import IDENTITY
from biogp.engine.params import Period, Strict, spelt
from biogp.engine.predict import OTHER_STEP, apply
from biogp.engine.problems import InputError, listed
from biogp.engine.refit import refit
from biogp.engine.statistics import guideline, uncertainty
from biogp.engine.statistics.errors import parameters
from biogp.engine.time import zones
from biogp.engine.time.duplicates import distinct_rows
from biogp.engine.time.meters import TargetKind
from biogp.engine.time.periods import periods
from biogp.engine.time.zones import HOUR


class SavingsParams(Strict):
    period: Period | None = None
    """By default, every row after those of the fit."""
    confidence: float = Field(0.9, gt=0, lt=1)
    target_kind: TargetKind | None = None


class Totals(BaseModel):
    rows: int
    predicted: float
    actual: float
    avoided: float


class Month(Totals):
    month: str


class Savings(Totals):
    fraction: float | None
    uncertainty: float | None
    """Half the width of the range from `low` to `high`, as a fraction of `avoided`."""
    low: float
    high: float
    confidence: float
    guideline_14: guideline.Guideline14
    expression: str
    """The model's terms, with their weights refitted on every row of the fit."""
    start: str
    end: str
    rows_left_out: int
    beyond_range: float
    """The share of rows with an input outside its range in the baseline."""
    months: list[Month]
    notes: list[str]


def savings(
    formula: Formula, fitted: Source, parts: Parts, new: Source, params: SavingsParams
) -> Savings:
    recipe, notes = fitted.recipe, list[str]()
    clock = _vetted(formula, fitted, new)
    baseline = fitted.rows(np.flatnonzero(parts != UNUSED), recipe.named(names(formula)))
    own_terms = [term for _, term in terms.split(recipe.per_day(formula))[1]]
    refitted = recipe.per_row(refit(IDENTITY, [own_terms], fitted.per_day(baseline))[0])
    predicted, inputs = apply(refitted, new)
    asked = _reporting_rows(new, clock, params.period, notes)
    gaps = {recipe.target: np.isnan(new.target)} | {
        name: np.isnan(each) for name, each in inputs.items()
    }
    rows = choose.complete_rows(
        gaps | {"the prediction": np.isnan(predicted) & ~np.any([*gaps.values()], axis=0)},
        asked,
        notes,
    )
    if not rows.any():
        raise InputError(
            " ".join(["No row of the reporting period has both a target and a prediction.", *notes])
        )
    reporting = new.rows(np.flatnonzero(rows), recipe.named(names(formula)))
    scale = _energy_of_one(new, clock, params.target_kind, notes)[reporting.places]
    times = new.times
    frame = pl.DataFrame(
        {
            "month": zones.as_stamps(
                "", (times.local + (times.end - times.start) // 2)[reporting.places]
            ).dt.to_string("%Y-%m"),
            "predicted": predicted[reporting.places] * scale,
            "actual": reporting.target * scale,
        }
    )
    sums = [
        pl.len().alias("rows"),
        pl.sum("predicted", "actual"),
        (pl.sum("predicted") - pl.sum("actual")).alias("avoided"),
    ]
    total = Totals.model_validate(frame.select(sums).row(0, named=True))
    fraction = total.avoided / total.predicted if total.predicted else None
    residuals = (baseline.target - evaluate(refitted, baseline.inputs, len(baseline))) * np.sqrt(
        baseline.weights
    )
    searched = parameters(formula, baseline.learned) - len(own_terms) - 1
    margin = _optimism(formula, baseline, parts, residuals) * uncertainty.of_total(
        _design(own_terms, fitted, baseline) * np.sqrt(baseline.weights)[:, None],
        residuals,
        scale @ _design(own_terms, new, reporting),
        float(
            np.sum(
                scale**2
                * (times.days[reporting.places] if recipe.days else 1 / baseline.weights.mean())
            )
        ),
        clock.end - clock.start,
        max(searched, 0),
        params.confidence,
    )
    outside = [
        (each < baseline.inputs[name].min()) | (each > baseline.inputs[name].max())
        for name, each in reporting.inputs.items()
        if name != recipe.days
    ]
    ends = zones.as_stamps(
        "", np.array([times.local[rows].min(), (times.end + times.offset)[rows].max()])
    )
    return Savings(
        **total.model_dump(),
        fraction=fraction,
        uncertainty=margin / abs(total.avoided) if total.avoided else None,
        low=total.avoided - margin,
        high=total.avoided + margin,
        confidence=params.confidence,
        guideline_14=guideline.assess(
            formula, fitted, parts, baseline, residuals, len(reporting), fraction, params.confidence
        ),
        expression=write(refitted),
        start=ends[0].isoformat(),
        end=ends[1].isoformat(),
        rows_left_out=int(asked.sum() - rows.sum()),
        beyond_range=float(np.any(outside, axis=0).mean()),
        months=frame.group_by("month").agg(sums).sort("month").to_dicts(),
        notes=notes,
    )


def _optimism(formula: Formula, baseline: Rows, parts: Parts, residuals: Floats) -> float:
    """Held-out errors over those of the refit, which are low since the search fitted noise."""
    held_out = parts[baseline.places] != TRAIN
    rows = baseline.take(held_out)
    misses = (rows.target - evaluate(formula, rows.inputs, len(rows))) * np.sqrt(rows.weights)
    has_evidence = held_out.any() and residuals.any()
    return max(math.sqrt(np.mean(misses**2) / np.mean(residuals**2)), 1) if has_evidence else 1


def _vetted(formula: Formula, fitted: Source, new: Source) -> Clock:
    clock, variables = fitted.recipe.clock, fitted.recipe.named(names(formula))
    if clock is None:
        raise InputError("Savings need a model that was fitted with timestamps.")
    if any(each.kind == "lag" and each.column == fitted.recipe.target for each in variables):
        raise InputError(
            "The model uses the target's own past, which falls with a retrofit. "
            "Fit one without `lags` or `horizon`."
        )
    if risky := sorted({each.column for each in variables} & set(clock.unvetted)):
        raise InputError(
            f"The model uses {listed(risky)} from the meter's own file. "
            "If a retrofit changes that too, it hides the saving. "
            "Fit again, and `exclude` it or, if it is independent, name it in `inputs`."
        )
    step = periods(new.table).step if not new.times.is_billed else clock.step
    if step and not 1 / OTHER_STEP < step / clock.step < OTHER_STEP:
        raise InputError(
            f"The model is for rows of {spelt(clock.step)}, and these are {spelt(step)} apart."
        )
    return clock


def _reporting_rows(new: Source, clock: Clock, period: Period | None, notes: list[str]) -> Mask:
    times = new.times
    if bool(clock.offsets) != (OFFSET in new.table.extra):
        raise ask(
            "Either the fit's stamps or these have UTC offsets, but not both. Give both a `zone`.",
            "zone",
            [],
        )
    rows = times.within(period or Period(), new.table) & new.matching
    if not (period and period.start):
        rows &= times.start >= clock.end
    overlap = rows & (times.start < clock.end) & (times.end > clock.start)
    if overlap.any() or not rows.any():
        first, last = zones.as_stamps(
            "", np.array([clock.start, clock.end]) + max(clock.offsets, default=0)
        ).dt.date()
        cause = (
            "The reporting rows overlap them"
            if overlap.any()
            else "There is no reporting row after them"
        )
        raise InputError(
            f"The model was fitted on rows from {first} to {last}. {cause}. "
            "Fit the baseline on the time "
            "before the retrofit, with `period`, and report on a `period` after it."
        )
    return distinct_rows(new.table, rows, [new.recipe.target], notes)


def _energy_of_one(new: Source, clock: Clock, kind: TargetKind | None, notes: list[str]) -> Floats:
    """For each row, the energy that 1 in the target stands for."""
    seconds, origin = new.times.end - new.times.start, new.recipe.origin
    kind = kind or clock.target_kind or ("energy" if clock.step == HOUR else None)
    if kind is None:
        message = (
            f"Is {new.recipe.target!r} the energy of each row or its mean power? Say which with "
            "`target_kind`."
        )
        raise ask(message, "target_kind", ["energy", "power"])
    how = origin.coarsened.get(new.recipe.target)
    if kind == "power":
        notes.append("The target is a power, so the totals are in its unit times hours.")
        return (
            np.full(len(seconds), (origin.native_step or 0) / HOUR)
            if how == "sum"
            else seconds / HOUR
        )
    return seconds / (origin.native_step or 1) if how == "mean" else np.ones(len(seconds))


def _design(own_terms: list[Formula], source: Source, rows: Rows) -> Floats:
    columns = [
        evaluate(source.recipe.per_row(term), rows.inputs, len(rows)) for term in [1.0, *own_terms]
    ]
    return np.column_stack(columns)
