"""A model and its savings. Each method calls what the HTTP route of its name calls."""

from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from biogp.engine.buildings.savings import reckon, typical
from biogp.engine.buildings.savings.params import SavingsParams, TypicalParams
from biogp.engine.buildings.savings.workbook import book
from biogp.engine.buildings.savings.workbook.rows import MOST_ROWS, TOO_MANY_ROWS, rows_of
from biogp.engine.common.problems import InputError
from biogp.engine.formula.tree import names, size
from biogp.engine.inputs.variables import Variable
from biogp.engine.library import exports, new_rows, saved, shown
from biogp.engine.library.shared import AnyPath, Forwarding, Options, delivered, plain_errors
from biogp.engine.model import fitted, replay, result
from biogp.engine.model.predictor import Predictor
from biogp.engine.model.symbolic import as_sympy
from biogp.engine.reports import report
from biogp.engine.reports.charts.savings import by_month
from biogp.engine.reports.charts.spec import Plot
from biogp.engine.reports.record import Case, Dossier
from biogp.engine.reports.report import Charts, Plots
from biogp.engine.statistics.diagnostics import Diagnostics
from biogp.engine.tables import given, plain
from biogp.engine.tables.plain import Plain, Whole

NO_ROWS = (
    "This needs the rows of the fit, and a plain JSON model has none. Use the file from `save` in "
    "Python, from `biogp fit --save`, or from the export `saved` over HTTP."
)


def load(path: AnyPath) -> Model:
    """Open a saved model, or a plain JSON model, which has no rows and so can do less."""
    return Model(saved.read(path))


class Model(Forwarding):
    """A formula. It has the fields of a model over HTTP, such as `display` and `errors`."""

    def __init__(self, held: Dossier | Predictor | result.Model) -> None:
        """All of a model; or a JSON model; or a network, which has only its fields."""
        self._held = held

    def _inner(self) -> result.Model:
        return self._held if isinstance(self._held, result.Model) else self.dossier.model

    def __getattr__(self, name: str) -> Any:
        if name not in result.Model.model_fields:
            raise AttributeError(f"A model has no attribute {name!r}.")
        return super().__getattr__(name)

    def __dir__(self) -> list[str]:
        return sorted({*object.__dir__(self), *result.Model.model_fields})

    @property
    def has_rows(self) -> bool:
        return isinstance(self._held, Dossier)

    @property
    def predictor(self) -> Predictor:
        if isinstance(self._held, result.Model):
            raise InputError(result.NO_FORMULA)
        return self._held.fit.predictor if isinstance(self._held, Dossier) else self._held

    @property
    def dossier(self) -> Dossier:
        if not isinstance(self._held, Dossier):
            raise InputError(NO_ROWS if isinstance(self._held, Predictor) else result.NO_FORMULA)
        return self._held

    @property
    def target(self) -> str:
        return self.predictor.recipe.target

    @property
    def expression(self) -> str | None:
        is_bare = isinstance(self._held, Predictor)
        return self.predictor.expression if is_bare else self._inner().expression

    @property
    def size(self) -> int:
        is_bare = isinstance(self._held, Predictor)
        return size(self.predictor.formula) if is_bare else self._inner().size

    @property
    def variables(self) -> list[Variable]:
        if isinstance(self._held, Predictor):
            return self._held.recipe.named(names(self._held.formula))
        return self._inner().variables

    @plain_errors()
    def predict(
        self,
        *data: Any,
        confidence: float = 0.9,
        options: Options = None,
        join: Whole = None,
        **reading: Any,
    ) -> pl.DataFrame:
        """For paths or frames, which are read and joined as the fit's were."""
        level = TypicalParams(confidence=confidence).confidence
        source = new_rows.source_of(self.predictor.recipe, data, options, join, **reading)
        return self.predictor.answer(source, level)

    @plain_errors()
    def savings(
        self,
        *data: Any,
        params: Whole = None,
        options: Options = None,
        join: Whole = None,
        **settings: Any,
    ) -> Saving:
        """The energy avoided in `data` or, with none, in the fit's own rows after its period."""
        baseline = self.dossier.as_fitted
        own, reading = _apart(settings, SavingsParams)
        chosen = plain.merged(SavingsParams, own, params)
        if data:
            source = new_rows.source_of(self.predictor.recipe, data, options, join, **reading)
        elif options or join or plain.apart(reading, *plain.READING)[0]:
            raise InputError("Settings for reading and joining need data. Give paths or frames.")
        else:
            source = replay.from_tables(self.predictor.recipe, [baseline.fit.source.table])
        files = given.names_of(data) or baseline.record.files
        return Saving(reckon.savings(baseline.fit, source, chosen, files), baseline)

    @plain_errors()
    def typical_year(
        self,
        after: Any,
        *weather: Any,
        params: Whole = None,
        options: Options = None,
        join: Whole = None,
        **settings: Any,
    ) -> Saving:
        """This model less `after` (a model, a result or a path), on a typical year's weather."""
        baseline, later = self.dossier.as_fitted, _as_model(after).dossier.as_fitted
        own, reading = _apart(settings, TypicalParams)
        chosen = plain.merged(TypicalParams, own, params)
        table = given.table_from(weather, *plain.for_reading(reading, (), options, join), {})
        found = typical.typical_year(
            baseline.fit, later.fit, table, chosen, given.names_of(weather)
        )
        return Saving(found, baseline, later)

    def export(self, format: str, path: AnyPath | None = None) -> str | bytes | Path:
        """The text, or for `xlsx` the bytes. Given a path, they are written there instead."""
        return delivered(exports.write(str(format), self.predictor, lambda: self.dossier), path)

    def save(self, path: AnyPath) -> Path:
        """Write the file that `load` opens. It holds the data of the fit."""
        delivered(saved.write(self.dossier), path)
        return Path(path)

    def report(self, path: AnyPath | None = None, name: str | None = None) -> str | Path:
        """One HTML page that prints well. Given a path, it is written there instead."""
        return delivered(report.render(self.dossier, name=name), path)

    def diagnostics(self) -> Diagnostics:
        """Tests on the training residuals, standard errors, and each input's importance."""
        fit = self.dossier.fit
        return fitted.diagnostics(fit.predictor.formula, fit.source, fit.parts)

    def residuals(self) -> pl.DataFrame:
        """Each row of the fit: its part of the split, and its actual and predicted values."""
        fit = self.dossier.fit
        return fitted.residuals(fit.predictor.formula, fit.source, fit.parts)

    def plots(self) -> Plots:
        """Vega-Lite specs, and the formula as MathML."""
        return report.plots(self.dossier)

    def sympy(self) -> Any:
        return as_sympy(self.predictor)

    def _view(self) -> shown.View:
        if isinstance(self._held, Predictor):
            return shown.of_predictor(self._held, self.variables)
        return shown.of_model(self._inner(), self.target if self.has_rows else None)


def _apart(settings: Plain, kind: type[TypicalParams]) -> tuple[Plain, Plain]:
    """A saving's own settings, and those for reading its data."""
    plain.refuse_unknown(settings, plain.fields(kind, *plain.READING))
    return plain.apart(settings, kind)


def _as_model(after: Any) -> Model:
    if given.is_path(after):
        return load(after)
    model = after if isinstance(after, Model) else getattr(after, "selected", None)
    if not isinstance(model, Model):
        raise InputError("`after` must be a model of the time after the retrofit, or its path.")
    return model


class Saving(Forwarding):
    """It has the fields of `answer`, which is the answer over HTTP without its ids."""

    def __init__(
        self, found: reckon.Reckoning, baseline: Dossier, later: Dossier | None = None
    ) -> None:
        self.answer = found.savings
        self.params = SavingsParams(**dict(found.params))
        self.created_at = datetime.now(UTC)
        self._found, self._baseline, self._later = found, baseline, later

    def _inner(self) -> object:
        return self.answer

    @cached_property
    def model(self) -> Model:
        """The baseline as it was applied. Its predictions and exports give `predicted`."""
        return Model(self._baseline.as_applied(self._found.baseline))

    @cached_property
    def after_model(self) -> Model | None:
        """In a typical year, the later model as it was applied."""
        after = self._found.after
        return Model(self._later.as_applied(after[0])) if self._later and after else None

    @property
    def accepted(self) -> list[str]:
        """The checks that failed, and were accepted."""
        return [check.name for check in self.answer.checks if check.accepted]

    @property
    def plot(self) -> Plot:
        return by_month(self.answer)

    def plots(self) -> Charts:
        """Vega-Lite specs: use against the baseline over time, and the saving by month."""
        return report.charts_of(self._case)

    @property
    def _case(self) -> Case:
        later = self.after_model.dossier if self.after_model else None
        rows = rows_of(self._found)
        return Case(self.answer, self.params, self._references, self.model.dossier, later, rows)

    @property
    def _references(self) -> dict[str, str]:
        return {"Worked out": f"{self.created_at:%Y-%m-%d %H:%M} UTC"}

    def table(self) -> pl.DataFrame:
        """A row for each month."""
        return shown.months(self.answer)

    def report(self, path: AnyPath | None = None, name: str | None = None) -> str | Path:
        """The saving, and then its baseline. Given a path, the page is written there instead."""
        return delivered(report.render(self._baseline, self._case, name), path)

    def export(self, path: AnyPath | None = None) -> bytes | Path:
        """A workbook with live formulas. Given a path, it is written there instead."""
        found = self._found
        if len(found.ledger) > MOST_ROWS:
            raise InputError(TOO_MANY_ROWS)
        models = [found.baseline.predictor]
        if found.after:
            models.append(found.after[0].predictor)
        content = book.write(self.answer, self.params, self._references, models, rows_of(found))
        return delivered(content, path)

    def _view(self) -> shown.View:
        return shown.of_savings(self.answer, self.model.dossier)
