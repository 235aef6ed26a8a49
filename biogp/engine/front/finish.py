"""From the search's findings to the front of printed formulas, with one selected."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from biogp.engine.common.garbage import without_collections
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.natural import natural
from biogp.engine.formula.simplify import simplify
from biogp.engine.formula.tree import Formula, size
from biogp.engine.front.bench import Model
from biogp.engine.front.judge import Chooser, Findings, Front
from biogp.engine.front.laws import LAWLIKE
from biogp.engine.front.polish import without_idle_branches
from biogp.engine.front.soundness import Inspector, has_kink, has_wave
from biogp.engine.front.sweep import has_peak, sharpest_peak
from biogp.engine.inputs.rows import Rows
from biogp.engine.params import presets
from biogp.engine.params.fit import FitParams
from biogp.engine.params.presets import SEARCH_ROWS
from biogp.engine.statistics.errors import Errors, score

MOST_REPAIRS = 5


class Scored(NamedTuple):
    formula: Formula
    train: Errors


@without_collections()
def finish(findings: Findings, train: Rows, validation: Rows, params: FitParams) -> Front:
    preset = presets.of(params)
    chooser = Chooser(train, validation, params, preset.polishes)
    front = chooser.choose(findings)
    if preset.drops_strays:
        noise = front.noise.judged_by_part(front.choice.formula, train, validation, params)
        if noise != front.noise:
            findings = replace(findings, noise=replace(findings.noise, odd=noise.odd))
            front = chooser.choose(findings)
    if preset.guards_terms:
        rows = front.noise.kept(train).sample(SEARCH_ROWS)
        front = _without_peaks(findings, front, rows, chooser)
    if not preset.polishes:
        return front
    inspector = chooser.ranking(front.noise).inspector
    return _as_written(_without_idle_kinks(front, train.joined(validation), inspector), params)


def _without_idle_kinks(front: Front, rows: Rows, inspector: Inspector) -> Front:
    """The selected model loses those that no row turns, unless they keep it sound or monotonic."""
    formula, error = front.models[front.selected]
    if rows.directions or not has_kink(formula):
        return front
    plainer = without_idle_branches(formula, rows)
    if plainer == formula:
        return front
    plainer, models = simplify(plainer), list(front.models)
    if inspector.is_sound(plainer, is_law=False):
        models[front.selected] = Model(plainer, error)
    return front._replace(models=models)


def _without_peaks(findings: Findings, front: Front, rows: Rows, chooser: Chooser) -> Front:
    """Mend the selected model. If that fails, select the next simpler one that has no peak."""
    for _ in range(MOST_REPAIRS):
        if not _has_spike(front, rows):
            return front
        findings = _without_peak(findings, front, rows)
        front = chooser.choose(findings)
    while front.selected and _has_spike(front, rows):
        front = front._replace(selected=front.selected - 1)
    return front


def _has_spike(front: Front, rows: Rows) -> bool:
    """A smooth law may have a narrow peak or a pole, and so may a wave that fits closely."""
    formula, error = front.models[front.selected]
    is_real_wave = has_wave(formula) and error < LAWLIKE * front.noise.spread(rows)
    is_trusted = (front.is_law or is_real_wave) and not has_kink(formula)
    return not is_trusted and has_peak(formula, rows)


def _without_peak(findings: Findings, front: Front, rows: Rows) -> Findings:
    """The selected model's sharpest term leaves every candidate, and the others make up for it."""
    own = front.terms or [front.choice.formula]

    def sharpness(term: Formula) -> float:
        values = evaluate(term, rows.inputs, len(rows))
        return float(np.nan_to_num(sharpest_peak(term, rows) / values.std(), nan=np.inf))

    worst = max(own, key=sharpness)
    candidates = {
        link: [[term for term in each if term != worst] for each in models]
        for link, models in findings.candidates.items()
    }
    return replace(findings, candidates=candidates, banned=[*findings.banned, front.choice.formula])


def _as_written(front: Front, params: FitParams) -> Front:
    """As a person would write them. That may change their sizes, and so which stay on the front."""
    models = []
    for formula, error in front.models:
        written = natural(formula)
        models.append(
            Model(written if size(written) <= (params.max_size or math.inf) else formula, error)
        )
    selected, kept = models[front.selected], list[Model]()
    for model in models:
        while kept and size(kept[-1].formula) >= size(model.formula) and kept[-1] is not selected:
            kept.pop()
        if not kept or size(kept[-1].formula) < size(model.formula):
            kept.append(model)
    return front._replace(models=kept, selected=kept.index(selected))


def scored(formulas: list[Formula], rows: Rows) -> list[Scored]:
    """Those that are defined on every row."""
    pairs = zip(formulas, score(formulas, rows, training=True), strict=True)
    return [
        Scored(formula, errors) for formula, errors in pairs if errors and errors.rows == len(rows)
    ]
