"""From paths and frames to a front of models."""

from contextlib import suppress
from typing import Any

import polars as pl
from pydantic import BaseModel, ValidationError

from biogp.engine import pipeline
from biogp.engine.buildings.savings.applied import Fit
from biogp.engine.common import cores
from biogp.engine.common.problems import InputError
from biogp.engine.fitting.start import Start
from biogp.engine.inputs.source import Source
from biogp.engine.inputs.split import PARTS
from biogp.engine.library import shown
from biogp.engine.library.model import Model, load
from biogp.engine.library.shared import AnyPath, Forwarding, Options, plain_errors
from biogp.engine.library.watch import watching
from biogp.engine.model import result
from biogp.engine.reports.record import Dossier, Record
from biogp.engine.tables import given, plain
from biogp.engine.tables.plain import Whole

EARLIER = "an earlier fit"  # stands in the params for a `start_from` that is no file


class Result(Forwarding):
    """What a fit found. It has the fields and the methods of its selected model too."""

    def __init__(self, raw: result.Result, record: Record) -> None:
        self.raw, self.record = raw, record
        self.front = [self._model(position) for position in range(len(raw.models))]
        self.selected = next(model for model in self.front if model.selected)
        self.baselines, self.history = raw.baselines, raw.history
        self.params, self.loss = raw.params, raw.loss
        self.notes = raw.source.table.notes + raw.notes

    def _model(self, position: int) -> Model:
        raw, model = self.raw, self.raw.models[position]
        if model.expression is None:
            return Model(model)
        predictor = raw.predictor(model)
        fit = Fit(predictor, Source(predictor.recipe, raw.source.table), raw.parts, raw.params)
        return Model(Dossier(model, fit, self.record, position))

    def _inner(self) -> Model:
        return self.selected

    def table(self) -> pl.DataFrame:
        """A row for each model of `front`. Errors are null for a part that has no rows."""
        return result.front_table(self.raw.models, PARTS)

    def _view(self) -> shown.View:
        return shown.of_result(self.raw.models, self.baselines, self.raw.recipe.target, self.notes)


@plain_errors()
def fit(
    *data: Any,
    target: str | None = None,
    params: Whole = None,
    options: Options = None,
    join: Whole = None,
    verbose: bool | None = None,
    **settings: Any,
) -> Result:
    """Find formulas for the column `target`, in paths and pandas or polars frames.

    Several are joined by time, and the first sets the periods. The other keywords are the fields
    of `params`, `options` and `join`, such as `period`, `zone` or `interval`. `start_from` is a
    result, a model or a path. Ctrl-C stops the search and keeps the front.
    """
    if not isinstance(target, str):
        raise InputError("Name the column to predict, as in `target='kwh'`.")
    earlier = plain.one("start_from", settings.get("start_from"))
    if earlier is not None:
        settings["start_from"] = EARLIER if isinstance(earlier, Result | Model) else str(earlier)
    chosen, read, how = plain.for_fit(settings, [target], params, options, join)
    start = _start(earlier or chosen.start_from) if chosen.start_from else None
    table = given.table_from(data, read, how, chosen.where)
    with watching(verbose) as watch:
        raw = pipeline.fit(table, target, chosen, watch.observe, cores.count(), start)
        if verbose:
            watch.observe(raw.progress)  # the bar stays, so it must show the end
    return Result(raw, Record.of(raw, given.names_of(data), watch.was_interrupted))


def _start(earlier: Any) -> Start:
    if isinstance(earlier, Result):
        return Start.after(earlier.raw)
    if not isinstance(earlier, Model):
        return _start_in(str(earlier))
    if not earlier.has_rows:
        return Start(expressions=[earlier.predictor.expression])
    fitted = earlier.dossier.fit
    return Start.of([earlier.expression], fitted.source, fitted.parts)


class _Printed(BaseModel):
    """What `biogp fit --json` printed."""

    start: Start


def _start_in(path: AnyPath) -> Start:
    """With no server there are no jobs, so a name is that of a file."""
    with suppress(InputError, ValidationError):
        return _Printed.model_validate_json(given.contents(path)).start
    with suppress(InputError):
        return _start(load(path))
    raise InputError(
        f"Here `start_from` is a file of formulas from `--json` or `--save`, and {path!r} is none."
    )
