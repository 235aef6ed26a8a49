"""What a baseline says of a building, in plain sentences and in the user's units."""

import re
from datetime import timedelta

import numpy as np

from biogp.engine.buildings.baselines import grammar
from biogp.engine.buildings.baselines.baseline import Baseline
from biogp.engine.buildings.baselines.grammar import SIDES, Term
from biogp.engine.common.problems import figure
from biogp.engine.formula.tree import Call, Formula, names
from biogp.engine.inputs.calendar import EPOCH
from biogp.engine.inputs.special_days import in_words
from biogp.engine.inputs.variables import Variable
from biogp.engine.params.durations import spelt
from biogp.engine.tables.time.zones import DAY, HOUR, WEEK
from biogp.engine.tables.units import unit_in_header

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
SCALE = re.compile(r"(?:°\s?|deg\w*.?|temp\w*?|[ _(\[])([cf])(?:elsius|ahrenheit)?(?![a-z])", re.I)
PER_ROW = {DAY: " a day", HOUR: " an hour", WEEK: " a week"}
NEARLY_ALL = 0.98  # of the temperatures: a balance point beyond so many was never reached


class Explainer:
    def __init__(self, baseline: Baseline) -> None:
        self._baseline, self._site = baseline, baseline.site
        recipe = self._site.source.recipe
        assert recipe.clock is not None
        self._is_power = recipe.clock.target_kind == "power"
        self._step = DAY if recipe.days else recipe.clock.step
        unit = unit_in_header(recipe.target)
        self._unit = f" {unit}" if unit else ""
        scale = SCALE.search(self._site.temperature.column)
        self._degrees = f" °{scale[1].upper()}" if scale else " degrees"

    def sentences(self) -> list[str]:
        sentences, kinds = [self._schedule()], set[str]()
        for weight, term in self._baseline.terms:
            if term.kind in SIDES:
                sentences.append(self._hinge(weight, term, is_first=term.kind not in kinds))
            elif term.kind == "closed":
                sentences.append(self._closed(weight, term))
            else:
                sentences.append(self._other(weight, term))
            kinds.add(term.kind)
        return [*sentences, *self._slowness(), *self._steps()]

    def of_towt(self) -> list[str]:
        knots = sorted({term.base for _, term in self._baseline.terms if term.kind == "cooling"})
        bends = f", and bends at {', '.join(map(figure, knots))}{self._degrees}" if knots else ""
        return [
            "Each time of the week has its own level.",
            f"The response to {self._site.temperature.column!r} is fitted apart for occupied and "
            f"unoccupied times{bends}.",
        ]

    def _amount(self, value: float) -> str:
        per_row = "" if self._is_power else PER_ROW.get(self._step, f" every {spelt(self._step)}")
        return f"{figure(value)}{self._unit}{per_row}"

    def _change(self, weight: float, gate: Formula | None) -> str:
        return f"{'adds' if weight > 0 else 'saves'} {self._amount(abs(weight))}{self._gate(gate)}"

    def _variable(self, term: Term) -> Variable:
        return self._site.variables[min(names(term.input) - {self._site.source.recipe.days})]

    def _schedule(self) -> str:
        levels = self._baseline.levels
        low, high = int(levels.argmin()), int(levels.argmax())
        lowest, highest = self._amount(levels[low]), self._amount(levels[high])
        if lowest == highest:
            return f"The base load is {lowest}."
        return f"The schedule runs from {lowest} {self._when(low)} to {highest} {self._when(high)}."

    def _when(self, cell: int) -> str:
        if len(self._baseline.levels) == 7:
            return f"on {WEEKDAYS[cell]}s"
        return f"on {WEEKDAYS[cell // 24]}s at {cell % 24:02}:00"

    def _hinge(self, weight: float, term: Term, is_first: bool) -> str:
        temperature = f"the {_smoothing(self._variable(term))}temperature"
        side, base = "below" if term.kind == "heating" else "above", f"{term.base:g}{self._degrees}"
        cost = f"Each degree {side} that {self._change(weight, term.gate)}."
        beyond = SIDES[term.kind] * (grammar.temperatures(self._site, term.input) - term.base) > 0
        start = term.kind.capitalize() if is_first else f"More {term.kind}"
        if beyond.mean() > NEARLY_ALL:
            seen = "in all the weather that was seen"
            return f"{start} runs {seen}, with {temperature} {side} {base}. {cost}"
        return f"{start} starts when {temperature} is {side} {base}. {cost}"

    def _other(self, weight: float, term: Term) -> str:
        variable = self._variable(term)
        if term.kind == "flag":
            more = "more" if weight > 0 else "less"
            amount = f"{self._amount(abs(weight))} {more}{self._gate(term.gate)}"
            return f"The building uses {amount} {_state(variable, 1)}."
        change = self._change(weight, term.gate)
        a_day = "" if isinstance(term.input, str) else " a day"
        return f"Each unit{a_day} of {_smoothing(variable)}{variable.column!r} {change}."

    def _gate(self, gate: Formula | None) -> str:
        match gate:
            case Call("mul", (first, second)):
                return f"{self._gate(first)}, and only{self._gate(second)}"
            case Call("sub", (_, str(name))):
                return f" {_state(self._site.variables[name], 0)}"
            case str(name):
                variable = self._site.variables[name]
                if variable.schedule:
                    return f" at most, in proportion to {name!r}"
                if self._site.role(variable) == "flag":
                    return f" {_state(variable, 1)}"
                return f" for each unit of {variable.column!r}"
        return ""

    def _closed(self, weight: float, term: Term) -> str:
        spans, saving, when = self._variable(term).yearly, -weight, ""
        day = f"A closed day, {in_words(spans)}," if spans else "A holiday"
        if term.gate is not None:
            profile = np.reshape(self._site.variables[str(term.gate)].schedule or [], (7, -1))
            saving *= profile.mean(axis=1).max()
            when = " on the busiest day of the week, and less on others"
        if self._is_power:
            return f"{day} lowers the mean load by {figure(saving)}{self._unit}{when}."
        return f"{day} saves {figure(saving * DAY / self._step)}{self._unit}{when}."

    def _slowness(self) -> list[str]:
        hinges = [term for _, term in self._baseline.terms if term.kind in SIDES]
        half_lives = {self._variable(term).half_life_seconds for term in hinges}
        if slow := next(filter(None, half_lives), None):
            building = "In part, the building" if None in half_lives else "The building"
            return [
                f"{building} follows the weather slowly: half of a change in temperature shows "
                f"after {slow // HOUR} hours."
            ]
        if hinges and len(self._site.named("temperature")) > 1:
            return ["The building follows the weather with no delay that these rows can show."]
        return []

    def _steps(self) -> list[str]:
        level, sentences = self._baseline.level, []
        for day, size in sorted(zip(level.dates, level.sizes, strict=True)):
            change = self._amount(abs(size))
            if level.is_share:
                before, after = 1 + level.shift(np.array([day - 1, day]))
                change = f"{abs(after / before - 1):.1%}"
            date = EPOCH + timedelta(days=day)
            sentences.append(f"On {date}, use {'fell' if size > 0 else 'rose'} by {change}.")
        if sentences:
            sentences.append("Later times are predicted at the level after that.")
        return sentences


def _smoothing(variable: Variable) -> str:
    half_life = variable.half_life_seconds
    return f"{half_life // HOUR}-hour smoothed " if half_life else ""


def _state(flag: Variable, value: int) -> str:
    if flag.part == "weekend":
        return "at a weekend"
    if flag.kind == "dates":
        return "on a holiday" if value else "outside holidays"
    state = f"{'' if value else 'not '}{flag.level!r}" if flag.level else value
    return f"at times when {flag.column!r} is {state}"
