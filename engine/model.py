"""What a fit gives back."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel

from biogp.engine.data.recipe import Recipe
from biogp.engine.data.variables import Variable
from biogp.engine.readable import Term
from biogp.engine.statistics.diagnostics import Diagnostics
from biogp.engine.statistics.errors import PartErrors


class Model(BaseModel):
    expression: str | None
    """Null for `neural` and `neat`, whose `size` counts weights, or nodes and links."""
    display: str | None
    """For reading only: it starts with ≈, and its constants are rounded."""
    terms: list[Term]
    variables: list[Variable]
    size: int
    complexity: float | None
    selected: bool
    errors: PartErrors


class Baseline(BaseModel):
    name: str
    expression: str | None = None
    errors: PartErrors


class Generation(BaseModel):
    generation: int
    evaluations: int
    best_error: float | None
    front_size: int
    diversity: float | None = None
    entropy: float | None = None
    rates: tuple[float, float, float] | None = None


class FrontPoint(BaseModel):
    size: int
    error: float


class Progress(BaseModel):
    """`front` has training RMSEs. Until the fit ends, its sizes are from before simplifying."""

    fraction: float
    generation: int
    evaluations: int
    seconds: float
    front: list[FrontPoint]


# Hears of a fit's progress a few times a second, and returns whether the fit should go on.
Observer = Callable[[Progress], bool]


@dataclass
class Result:
    models: list[Model]  # the front, simplest first
    baselines: list[Baseline]
    recipe: Recipe
    history: list[Generation]
    progress: Progress  # at the end
    notes: list[str]
    diagnostics: Diagnostics | None  # for `linear`

    @property
    def selected(self) -> Model:
        return next(model for model in self.models if model.selected)
