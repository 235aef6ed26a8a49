"""What a saving gives back. Fractions are not percentages, times are local, and ends excluded."""

import math
from typing import Literal

from pydantic import BaseModel, ConfigDict, computed_field

from biogp.engine.buildings.faults.listing import Spell
from biogp.engine.buildings.savings import verdict
from biogp.engine.buildings.savings.params import Adjustment, CheckName

Status = Literal["pass", "warn", "fail"]
CHECK_TITLES: dict[CheckName, str] = {
    "baseline_length": "Length of the baseline",
    "baseline_coverage": "Readings in the baseline",
    "reporting_coverage": "Readings in the reporting period",
    "weather_range": "Weather like the baseline's",
    "fit": "Fit of the baseline",
    "units": "Same units throughout",
    "readings": "Faults in the readings",
}


class Answer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Totals(Answer):
    predicted: float
    actual: float
    avoided: float
    fraction: float | None
    """`avoided` over the size of `predicted`, so it has the sign of `avoided`."""
    low: float
    high: float

    @staticmethod
    def of(predicted: float, actual: float, margin: float) -> Totals:
        avoided = predicted - actual
        return Totals(
            predicted=predicted,
            actual=actual,
            avoided=avoided,
            fraction=avoided / abs(predicted) if predicted else None,
            low=avoided - margin,
            high=avoided + margin,
        )

    @property
    def is_typical(self) -> bool:
        """Whether `actual` is a prediction for a typical year, and no reading."""
        return False

    def in_words(self, confidence: float, unit: str | None) -> str:
        span = self.low, self.high
        return verdict.in_words(
            self.avoided, self.fraction, span, confidence, unit, self.is_typical
        )


class Peak(Totals):
    """The highest mean power of one row."""

    time: str
    """The start of the row with the `actual` peak."""


class Part(Totals):
    rows: int
    peak: Peak | None
    """For rows shorter than a day."""


class Month(Part):
    month: str


class Margin(Answer):
    """Half the width of the range is the root of the sum of these two squares."""

    noise: float
    """From the scatter of the rows, and the error that it leaves in the model's weights."""
    drift: float
    """From the way in which a building's use moves between years, with no retrofit."""

    @property
    def half_width(self) -> float:
        return math.hypot(self.noise, self.drift)


class Check(Answer):
    name: CheckName
    status: Status
    detail: str
    accepted: bool = False
    """It failed, and `accept` named it."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def title(self) -> str:
        """Its name in plain words."""
        return CHECK_TITLES[self.name]


class Event(Answer):
    """A lasting step in use that the baseline does not explain."""

    date: str
    change: float
    """The rise in use, as a fraction of the predicted use. Above 0, the saving fell."""
    energy_a_day: float


class MadeAdjustment(Adjustment):
    applied: float
    """The part of `energy` that falls on rows that count."""


class Fitted(Answer):
    """A model's own rows."""

    start: str
    end: str
    rows: int
    left_out: list[Spell]
    expression: str
    level_since: str | None = None
    """The date of the last step in its level."""
    misses: dict[str, float] = {}
    """By how much each month's use lies above the model's at that level, over the mean use."""


class Guideline14(Answer):
    """`cv_rmse` and `nmbe` are of the baseline's own fit: they are not held out."""

    uncertainty: float | None
    cv_rmse: float | None
    nmbe: float | None
    autocorrelation: float
    parameters: int
    thresholds: dict[str, float]


class Savings(Part):
    name: str | None = None
    """The building's, if it was given."""
    files: list[str] = []
    """Those that the reporting rows, or a typical year's weather, came from."""
    unit: str | None
    """Of energy, where the target's header or cells name one."""
    peak_unit: str | None
    start: str
    end: str
    baseline: Fitted
    after: Fitted | None = None
    """In a typical year, the model whose predictions stand as `actual`."""
    confidence: float
    margin: Margin
    uncertainty: float | None
    """Half the width of the range from `low` to `high`, as a fraction of `avoided`."""
    checks: list[Check]
    rows_left_out: int
    left_out: list[Spell]
    adjustments: list[MadeAdjustment] = []
    """They are part of `predicted`."""
    events: list[Event] = []
    beyond_range: float
    """The share of rows with an input outside its range in the baseline."""
    months: list[Month]
    windows: dict[str, Part]
    cost: Totals | None
    carbon: Totals | None
    guideline_14: Guideline14 | None = None
    expression: str
    """The baseline as it was applied."""
    notes: list[str]

    @property
    def is_typical(self) -> bool:
        return self.after is not None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> str:
        """Whether use fell, rose or cannot be told from no change, for a client to read."""
        return self.in_words(self.confidence, self.unit)
