"""Formulas as models: with their terms, their variables, and a short form to read."""

from collections.abc import Sequence

from biogp.engine.common.garbage import without_collections
from biogp.engine.fitting.outcome import Found
from biogp.engine.formula.text import write
from biogp.engine.formula.tree import names
from biogp.engine.front.ranking import complexity
from biogp.engine.front.readable import SAMPLE_ROWS, Reader
from biogp.engine.inputs.rows import Rows
from biogp.engine.inputs.shell import opened
from biogp.engine.inputs.source import Source
from biogp.engine.model.result import Model
from biogp.engine.params.fit import FitParams
from biogp.engine.statistics.constants import assess

# Standard errors come from a sample of so many rows: the selected model's, and each other one's.
SELECTED_ROWS, OTHER_ROWS = 8000, 500


@without_collections()
def described(
    front: Sequence[Found],
    selected: int | None,
    source: Source,
    train: Rows,
    params: FitParams,
    fitted_rows: Rows | None = None,
) -> list[Model]:
    """`fitted_rows` are the training rows as the loss weighs them, if it does."""
    weighed = fitted_rows or train
    many, few = weighed.sample(SELECTED_ROWS), weighed.sample(OTHER_ROWS)
    shared_reader, models = Reader(source.per_day(weighed)), []
    for index, found in enumerate(front):
        model = Model(
            expression=None,
            display=None,
            explanation=list(found.explanation),
            terms=[],
            variables=source.recipe.variables,
            size=found.size,
            complexity=None,
            selected=index == selected,
            errors=found.errors,
            band=found.band,
        )
        if found.formula is not None:
            own = source.with_own(found.variables)
            model.expression = write(found.formula)
            model.variables = own.recipe.named(names(found.formula))
            model.complexity = complexity(found.formula, params)
            shell, inner = opened(found.formula, own.recipe)
            rows, reader = train, shared_reader
            if found.variables:
                rows = own.rows(train.sample(SAMPLE_ROWS).places, model.variables)
                reader = Reader(shell.inside(rows))
            scale = shell.scale(rows).mean() if shell.factors else 1
            short, model.terms = reader.describe(inner, found.errors.training_rmse / scale)
            model.display = f"≈ {write(shell.around(short))}"
            sample = many if model.selected or len(front) == 1 else few
            if found.variables:
                sample = own.rows(sample.places, model.variables).replace(weights=sample.weights)
            estimate = found.estimate or assess(found.formula, sample, len(weighed))
            model.template, model.constants = write(estimate.template), estimate.constants
        models.append(model)
    return models
