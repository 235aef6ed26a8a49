"""What a fit can be told. The API, the worker and the command line all use these."""

from datetime import date, datetime
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from biogp.engine.common.problems import unknown
from biogp.engine.formula.custom import MAX_BODY_LENGTH, MAX_CUSTOM_FUNCTIONS, define
from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.params.durations import Duration
from biogp.engine.params.strict import Strict

TargetKind = Literal["energy", "power"]
Loss = Literal["squared", "relative", "robust"]
Value = str | int | float | bool  # as an int, a long id keeps all its digits
Where = dict[str, Value | Annotated[list[Value], Field(min_length=1, max_length=1000)]]
TRADE = ("change_point", "towt")  # the algorithms that are the trade's regressions for a meter
MAX_HOLIDAYS = 10_000
Region = Annotated[str, Field(max_length=40, examples=["GB-ENG"])]
MAX_FORMULA_LENGTH, MAX_GUESSES, MAX_STARTS = 4000, 20, 100
FormulaText = Annotated[str, Field(min_length=1, max_length=MAX_FORMULA_LENGTH)]
Share = Annotated[float, Field(ge=0, le=1)]


class Period(Strict):
    """Times are local, unless they have an offset."""

    start: datetime | None = None
    end: datetime | None = None
    """Excluded."""


class Span(Period):
    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.start or self.end):
            raise ValueError("Give a `start`, an `end` or both.")
        start, end = self.start, self.end
        if start and end and end.replace(tzinfo=None) <= start.replace(tzinfo=None):
            raise ValueError("`end` must come after `start`. One day ends when the next starts.")
        return self


MAX_SPANS = 500
Spans = Annotated[list[Span], Field(max_length=MAX_SPANS)]
FRACTIONS = 0.6, 0.2, 0.2


class Split(Strict):
    method: Literal["auto", "random", "ordered", "blocks", "group", "given", "folds"] = "auto"
    fractions: tuple[Share, Share, Share] = FRACTIONS
    """Of training, validation and test rows."""
    column: str | None = None
    """The groups for `group`; `train`, `validation` or `test` for `given`."""
    test_from: datetime | None = None
    """Makes the rows from this time on the test rows, and no others."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if abs(sum(self.fractions) - 1) > 1e-6 or not self.fractions[0]:
            raise ValueError("The fractions must add up to 1, and the first must be above 0.")
        if (self.method in ("group", "given")) != (self.column is not None):
            raise ValueError("`column` goes with the methods `group` and `given`, which need it.")
        if self.method == "folds" and self.fractions not in (FRACTIONS, (1, 0, 0)):
            raise ValueError(
                "With the method `folds` every row trains, so it takes no `fractions`."
            )
        return self


class Search(Strict):
    """The algorithm's own settings. The preset fills in those left out."""

    depth: int | None = Field(None, ge=1, le=20)
    """The most levels in a term."""
    roots: int | None = Field(None, ge=1, le=28)
    """The most terms in a formula."""
    prey: int | None = Field(None, ge=4, le=5000)
    """The first population; for `gp` and `neat`, the population."""
    target_prey: int | None = Field(None, ge=2, le=5000)
    """The population that the predators hunt down to."""
    predators: int | None = Field(None, ge=1, le=1000)
    generations: int | None = Field(None, ge=1, le=10**7)
    """Both phases together; for `neural`, epochs."""
    first_phase: int | None = Field(None, ge=0, le=10**7)
    """The most generations spent on error alone."""
    error_level: float | None = Field(None, ge=0)
    """A training RMSE that ends the first phase sooner."""
    depth_weight: Share | None = Field(None, alias="lambda")
    """The weight of depth in `complexity`."""
    rates: tuple[Share, Share, Share] | None = None
    """The starting rates of standard, small and mono-parental mutation."""


class FitParams(Strict):
    algorithm: Literal[
        "bioagp", "biogp", "gp", "linear", "neural", "neat", "change_point", "towt"
    ] = "bioagp"
    preset: Literal["default", "paper"] = "default"
    seed: int = Field(0, ge=0, le=2**53)
    """Drives the split and the search."""
    max_evaluations: int | None = Field(None, ge=1, le=10**10)
    """Candidates whose weights are solved. The default depends only on the table's shape."""
    max_seconds: float | None = Field(None, gt=0, le=86_400)
    """Gives up repeatability. Given alone, it lifts the count of evaluations."""
    max_size: int | None = Field(None, ge=1, le=1000)
    """The most nodes in a printed formula."""
    loss: Literal["auto"] | Loss = "auto"
    """What is made small: errors, errors as shares of the target, or errors of all but odd rows."""
    threads: int | None = Field(None, ge=1, le=256)
    """By default, all that the machine can spare. It changes no result."""
    functions: list[str] | None = None
    """What a formula may use, such as `add`, `mul` and `log`."""
    custom_functions: dict[str, Annotated[str, Field(max_length=MAX_BODY_LENGTH)]] = Field(
        {}, max_length=MAX_CUSTOM_FUNCTIONS
    )
    """Such as `{"hdd(t, base)": "max(base - t, 0)"}`. They join `functions`."""
    formula: FormulaText | None = None
    """Your own formula, fitted with no search. Names that are no inputs are its constants."""
    constants: dict[str, float] = Field({}, max_length=MAX_STARTS)
    """Starting values for the constants of `formula` or `guesses`."""
    guesses: list[FormulaText] = Field([], max_length=MAX_GUESSES)
    """Formulas that join the first population, once their constants are fitted."""
    start_from: str | None = Field(None, min_length=1, max_length=4096)
    """The id of an earlier job, whose front joins the first population."""
    inputs: list[str] | None = Field(None, min_length=1)
    """Columns; by default every usable one."""
    exclude: list[str] = []
    """Columns that are no inputs."""
    where: Where = {}
    """Use only the rows with these values. A list keeps several, and a meter's are added up."""
    period: Period | None = None
    """The time whose rows are fitted."""
    exclude_periods: Spans = []
    """Rows that touch one of these are left out."""
    trust_periods: Spans = []
    """A meter's readings in these are real, however much they look like a fault."""
    weights: str | None = None
    """A column of row weights."""
    monotonic: dict[str, Literal["increasing", "decreasing"]] = {}
    """Keeps to formulas that never fall, or never rise, with a column over its range."""
    temperature: str | None = None
    """The outdoor temperature; by default, the one column whose header says so."""
    target_kind: Literal["energy", "power", "other"] | None = None
    """What the target measures, where its header does not say. `other` is no meter."""
    holidays: Region | Annotated[list[date], Field(max_length=MAX_HOLIDAYS)] | None = None
    """A region such as `GB-ENG` or `US`, or dates; `[]` for none. By default, the zone's."""
    lags: dict[str, Annotated[list[Duration], Field(min_length=1, max_length=100)]] = {}
    """Earlier values to use as inputs, by time: `{"kwh": ["1h", "24h"]}`."""
    horizon: Duration | None = None
    """Makes a forecast: no measurement newer than this is used."""
    known_ahead: list[str] = []
    """Columns that a forecast may use at their own time, such as a calendar."""
    split: Split = Split()
    """How rows are dealt out to training, validation and test."""
    search: Search = Search()
    """The algorithm's own settings."""

    @field_validator("holidays", mode="wrap")
    @classmethod
    def _check_holidays(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value)
        except ValidationError:
            raise ValueError(
                f"Give a region, such as `GB-ENG`, or a list of up to {MAX_HOLIDAYS:,} dates "
                "as YYYY-MM-DD."
            ) from None

    @model_validator(mode="after")
    def _check_functions(self) -> Self:
        known = [*FUNCTIONS, *define(self.custom_functions)]
        for name in self.functions or ():
            if name not in known:
                raise unknown("function", name, known)
        if self.monotonic and self.algorithm not in ("bioagp", "biogp"):
            raise ValueError("`monotonic` works with the algorithms `bioagp` and `biogp`.")
        if self.functions == [] and not self.custom_functions:
            raise ValueError("`functions` must name at least one function.")
        return self

    @model_validator(mode="after")
    def _check_knowledge(self) -> Self:
        """What steers the default search, or stands in for it."""
        seeds = [name for name in ("guesses", "start_from") if getattr(self, name)]
        asked = [f"`{name}`" for name in seeds] + ["`formula`"] * bool(self.formula)
        if self.loss in ("relative", "robust"):
            asked.append(f"The loss `{self.loss}`")
        if asked and not (self.algorithm in ("bioagp", "biogp") and self.preset == "default"):
            raise ValueError(
                f"{asked[0]} works only with the algorithms `bioagp` and `biogp`, and the preset "
                "`default`. Leave out one or the other."
            )
        if self.formula and (seeds or self.monotonic):
            name = seeds[0] if seeds else "monotonic"
            raise ValueError(f"`formula` is fitted with no search, so it takes no `{name}`.")
        if self.constants and not (self.formula or self.guesses):
            raise ValueError("`constants` are the starting values for a `formula` or `guesses`.")
        return self
