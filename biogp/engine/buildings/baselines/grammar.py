"""Building terms: all that a baseline may be made of, beside its schedule.

Degrees beyond a balance point never weigh less than 0, and what multiplies them is never
negative. So the response to temperature has no hump, and ends in straight lines.
"""

from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from biogp.engine.buildings.baselines.site import Site
from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.formula.tree import Formula, call, size
from biogp.engine.inputs.cells import Deviations
from biogp.engine.inputs.source import degree_days
from biogp.engine.statistics.quantiles import quantiles

Kind = Literal["heating", "cooling", "sun", "wind", "humidity", "closed", "flag", "driver"]
SIDES: dict[Kind, Literal[1, -1]] = {"heating": -1, "cooling": 1}
# Sunshine may cut heating and lighting, or add cooling. Wind and damp air only ever cost.
SIGNS: dict[Kind, int] = {"heating": 1, "cooling": 1, "wind": 1, "humidity": 1, "closed": -1}
# Balance points start between these quantiles of the temperature, counted from the term's own end,
# so that no term rests on a few extreme days.
FIRST_QUANTILE, LAST_QUANTILE = 0.15, 0.95
KEPT_HINGES = 16  # enough for the balance points of one temperature, which each gate goes through
MOST_DRIVERS, MOST_FLAG_GATES = 30, 2  # the closest to the target, to bound the catalogue
LEAST_OWN = 1e-9  # of an input's variance; with less beside the schedule, it is the schedule's


class Term(NamedTuple):
    kind: Kind
    input: Formula
    base: float = 0  # the balance point of heating or cooling
    gate: Formula | None = None  # what it is multiplied by


class Gates(NamedTuple):
    """The names of the weekly profiles, from 0 to 1, that have been learned."""

    occupied: str | None = None
    heating: str | None = None
    cooling: str | None = None


def column(site: Site, term: Term) -> Floats:
    values = _ungated(site, term.kind, term.input, term.base)
    return values if term.gate is None else site.values(term.gate) * values


def _ungated(site: Site, kind: Kind, source: Formula, base: float) -> Floats:
    if kind not in SIDES:
        return site.values(source)
    if site.source.recipe.days:
        return degree_days(site.daily_temperatures, base, SIDES[kind])
    beyond = base - site.values(source) if kind == "heating" else site.values(source) - base
    return beyond.clip(0, np.inf, out=beyond)  # twice as fast as np.maximum with a number


def columns(site: Site, terms: list[Term]) -> Iterator[Floats]:
    """Terms share their gates and their degrees, which are worked out once."""
    gate = cache(site.values)
    ungated = lru_cache(KEPT_HINGES)(partial(_ungated, site))
    for term in terms:
        values = ungated(term.kind, term.input, term.base)
        yield values if term.gate is None else gate(term.gate) * values


def deviations(site: Site, terms: list[Term]) -> Deviations:
    """Those of the terms, and last of the target, from the schedule's levels."""
    with_target = chain(columns(site, terms), [site.rows.target])
    return site.within_cells.deviations(with_target, len(terms) + 1)


def formula(term: Term) -> Formula:
    inner = term.input
    if term.kind == "heating":
        inner = call("max", call("sub", term.base, term.input), 0.0)
    elif term.kind == "cooling":
        excess = call("sub" if term.base >= 0 else "add", term.input, abs(term.base))
        inner = call("max", excess, 0.0)
    return inner if term.gate is None else call("mul", term.gate, inner)


def sizes(terms: list[Term]) -> list[int]:
    """In print. A balance point is one node, whatever its value."""
    size_of = cache(lambda kind, source, gate: size(formula(Term(kind, source, gate=gate))))
    return [size_of(term.kind, term.input, term.gate) for term in terms]


def rounded_base(site: Site, base: float) -> float:
    return round(float(base), site.temperature_digits) + 0.0


def temperatures(site: Site, source: Formula) -> Floats:
    """The values of this input that a balance point is chosen among."""
    return site.known_temperatures if site.source.recipe.days else site.values(source)


def catalogue(site: Site, gates: Gates, balance_points: int) -> list[Term]:
    """Terms that differ only in their balance point stand side by side."""
    flags = _closest(site, site.named("flag"), MOST_DRIVERS)
    schedules: list[Formula | None] = [None, gates.occupied] if gates.occupied else [None]
    days = flags[:MOST_FLAG_GATES]
    other_days = [call("sub", 1.0, name) for name in days]
    shared = [*schedules, *days, *other_days]
    if gates.occupied:  # a school's hours, outside its holidays
        holidays = [name for name in site.named("closed") if site.variables[name].yearly is None]
        open_days = [*other_days, *(call("sub", 1.0, name) for name in holidays)]
        shared += [call("mul", gates.occupied, each) for each in open_days]
    winds = [name for name in site.named("wind") if site.values(name).min() >= 0]
    own_gates: dict[Kind, list[str | None]] = {
        "heating": [gates.heating, *winds[:1]],
        "cooling": [gates.cooling],
    }
    terms = []
    for kind, own_gate in own_gates.items():
        terms += _hinges(
            site, kind, [*shared, *(name for name in own_gate if name)], balance_points
        )
    inputs: dict[Kind, list[str]] = {
        "sun": site.named("sun"),
        "wind": site.named("wind"),
        "humidity": site.named("humidity"),
        "closed": site.named("closed"),
        "flag": flags,
        "driver": _closest(site, site.named("driver"), MOST_DRIVERS),
    }
    for kind, own in inputs.items():
        terms += [Term(kind, site.per_day(name), gate=gate) for name in own for gate in schedules]
    return terms


def stiff_terms(site: Site, gates: Gates) -> list[Term]:
    """All that is no weather, and a bend at the middle temperature."""
    name, middle = site.temperature.name, float(np.median(site.known_temperatures))
    hinges = [Term(kind, name, middle) for kind in SIDES]
    closed = [Term("closed", each, gate=gates.occupied) for each in site.named("closed")]
    others = _closest(site, site.named("flag", "driver"), MOST_DRIVERS)
    return [*hinges, *closed, *(Term("driver", site.per_day(each)) for each in others)]


def _hinges(site: Site, kind: Kind, gates: list[Formula | None], balance_points: int) -> list[Term]:
    terms = []
    from_own_end = np.linspace(FIRST_QUANTILE, LAST_QUANTILE, balance_points)
    shares = from_own_end if kind == "heating" else 1 - from_own_end
    for name in site.named("temperature"):
        found = quantiles(temperatures(site, name), shares)
        bases = dict.fromkeys(rounded_base(site, base) for base in found)
        terms += [Term(kind, name, base, gate) for gate in gates for base in bases]
    return terms


def _closest(site: Site, inputs: list[str], most: int) -> list[str]:
    """In order of their correlation with the target, beyond what the schedule explains."""
    closeness = {}
    for name in inputs:
        pair = deviations(site, [Term("driver", name)])
        (own, shared), _ = pair.covariances()
        closeness[name] = shared**2 / own if own > LEAST_OWN * pair.between[0] else 0
    return sorted(filter(closeness.get, inputs), key=lambda name: -closeness[name])[:most]


def rivals(site: Site, terms: list[Term]) -> Mask:
    """The pairs that an engineer would not expect in one formula."""

    def alike(keys: list[object]) -> Mask:
        codes = {key: code for code, key in enumerate(keys)}
        coded = np.array([codes[key] for key in keys])
        same: Mask = np.equal.outer(coded, coded)
        return same

    variables = [site.variables.get(str(term.input)) for term in terms]
    half_lives = np.array([(each and each.half_life_seconds) or 0 for each in variables])
    kinds, bases = np.array([term.kind for term in terms]), np.array([term.base for term in terms])
    is_hinge, is_smoothed = np.isin(kinds, list(SIDES)), half_lives > 0
    # One term for each column of weather or calendar, and one hinge on each side for each gate.
    families: list[object] = [
        (term.kind, term.gate, smooth) if term.kind in SIDES else _family(site, term)
        for term, smooth in zip(terms, is_smoothed, strict=True)
    ]
    # A building has one thermal mass, and cooling starts no lower than heating ends.
    is_slow = is_hinge & is_smoothed
    other_mass = np.outer(is_slow, is_slow) & np.not_equal.outer(half_lives, half_lives)
    overlap = np.outer(kinds == "heating", kinds == "cooling") & np.greater.outer(bases, bases)
    found: Mask = alike(families) | other_mass | overlap | overlap.T
    return found


def _family(site: Site, term: Term) -> object:
    if term.kind in ("flag", "driver"):
        return term  # production may well cost more in working hours, and something outside them
    variable = site.variables[str(term.input)]
    return variable.name if term.kind == "closed" else variable.column
