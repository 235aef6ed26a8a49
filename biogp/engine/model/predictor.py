"""A model that needs nothing else to predict. As JSON, it is the `json` export."""

import math
from functools import cached_property
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from pydantic import ValidationError, model_validator

from biogp.engine.common.problems import InputError, counted, explain
from biogp.engine.formula.evaluate import evaluate
from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import Formula, names
from biogp.engine.inputs.recipe import Recipe
from biogp.engine.inputs.settle import upgraded
from biogp.engine.inputs.source import Source
from biogp.engine.inputs.split import TRAIN, Parts
from biogp.engine.model import predict, replay
from biogp.engine.model.band import MOST_ROWS, Band
from biogp.engine.tables import given

ROUNDING = 1e-9  # so that a product that should be whole is not rounded up past it


class Predictor(Band):
    format: Literal["biogp-model"] = "biogp-model"
    version: Literal[2] = 2
    expression: str
    recipe: Recipe

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, stored: Any) -> Any:
        if isinstance(stored, dict) and stored.get("version") == 1:
            return stored | {"version": 2, "recipe": upgraded(stored.get("recipe", {}))}
        return stored

    @classmethod
    def of(cls, expression: str, source: Source, parts: Parts, band: Band | None = None) -> Self:
        """With no `band` of the fit's own, the held-out rows give intervals of one width."""
        if band:
            return cls(expression=expression, recipe=source.recipe, **band.model_dump())
        formula = parse(expression)
        variables = source.recipe.named(names(formula))
        rows = source.rows(np.flatnonzero(parts > TRAIN), variables).sample(MOST_ROWS)
        misses = np.abs(rows.target - evaluate(formula, rows.inputs, len(rows)))
        return cls(
            expression=expression,
            recipe=source.recipe,
            misses=np.sort(misses[~np.isnan(misses)]).tolist(),
        )

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return cls.from_json(given.contents(path), str(path))

    @classmethod
    def from_json(cls, raw: bytes, name: str) -> Self:
        try:
            return cls.model_validate_json(raw)
        except ValidationError as error:
            cause = explain(error.errors())
        except LookupError, TypeError, AttributeError:  # from upgrading what is no recipe
            cause = "Its recipe is damaged."
        raise InputError(f"{name!r} is no model that this biogp can open. {cause}")

    @cached_property
    def formula(self) -> Formula:
        formula = parse(self.expression)
        if strangers := names(formula) - {each.name for each in self.recipe.variables}:
            raise InputError(f"The model's recipe does not define {min(strangers)!r}.")
        return formula

    def predict(self, *data: Any, confidence: float = 0.9) -> pl.DataFrame:
        """Predict for files (paths), or for frames and mappings of columns. Several are joined."""
        if not data or any(map(given.is_path, data)):
            source = replay.from_files(self.recipe, given.as_files(data))
        else:
            source = replay.from_frames(self.recipe, data)
        return self.answer(source, confidence)

    def answer(self, source: Source, confidence: float) -> pl.DataFrame:
        """The interval is split-conformal: it holds that share of rows like the held-out ones."""
        if not 0 < confidence < 1:
            raise InputError("`confidence` must lie between 0 and 1.")
        rank = math.ceil((len(self.misses) + 1) * confidence - ROUNDING)
        if rank <= len(self.misses):
            margin = self.misses[max(rank - 1, 0)]
            return predict.predict(self.formula, source, margin, self.growth, None)
        needed = math.ceil(confidence / (1 - confidence) - ROUNDING)
        why = (
            f"There is no interval: {100 * confidence:g}% needs {needed} held-out rows, "
            f"and the fit had {counted(len(self.misses), 'such row')}."
        )
        return predict.predict(self.formula, source, math.nan, 0, why)
