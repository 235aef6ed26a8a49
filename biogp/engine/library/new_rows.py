"""Paths and frames for a model to work on, read and joined as its fit's were."""

from collections.abc import Sequence
from typing import Any

from biogp.engine.inputs.recipe import Recipe
from biogp.engine.inputs.source import Source
from biogp.engine.library.shared import Options
from biogp.engine.model import replay
from biogp.engine.tables import given, plain
from biogp.engine.tables.plain import Whole


def source_of(
    recipe: Recipe, data: Sequence[Any], /, options: Options, join: Whole, **reading: Any
) -> Source:
    read, how = plain.for_new_rows(reading, [recipe.target], options, join, recipe.origin.join)
    return replay.from_files(recipe, given.as_files(data), read, how)
