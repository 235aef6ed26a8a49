"""A formula that a user wrote: its text, and which of its names are constants to fit."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple, get_args

from biogp.engine.common import limits
from biogp.engine.common.arrays import Mask
from biogp.engine.common.problems import InputError, listed, unknown
from biogp.engine.fitting.choose import is_wanted
from biogp.engine.formula.custom import Custom, define
from biogp.engine.formula.text import parse
from biogp.engine.formula.tree import Call, Formula, depth, names, size, substitute
from biogp.engine.inputs.source import Source
from biogp.engine.inputs.variables import Namer, TimePart, column_variables
from biogp.engine.params.fit import FitParams
from biogp.engine.tables.filters import missing
from biogp.engine.tables.table import type_of

OTHER_NAMES = {"ln(x)": "log(x)", "arctan(x)": "atan(x)", "log10(x)": "log(x)/log(10)"}
DEGREE_DAYS = re.compile(r"[hc]dd.*")
TIME_INPUT = re.compile("|".join([*get_args(TimePart), "holiday", r".+_lag_.+", r".+_\d+h"]))
NEARLY = 0.8  # how alike two names are, by difflib's ratio, if one is the other mistyped
SHORTEST_STEM = 3  # letters; a name this long that starts an input's name is meant for it


class Written(NamedTuple):
    template: Formula  # with its constants by name
    starts: dict[str, float]  # of those constants that were given one


def read(text: str, params: FitParams, source: Source) -> Formula:
    """The text as a tree of built-in functions."""
    customs = define(OTHER_NAMES) | define(params.custom_functions)
    arities = {name: len(each.parameters) for name, each in customs.items()}
    try:
        formula = parse(text.replace("^", "**"), arities)
    except InputError as error:
        raise InputError(f"{error} {_renamed(source)}".strip()) from None
    formula = _written_out(_bounded(formula), customs)
    limits.FORMULA_DEPTH.check(depth(formula))
    return formula


def used_columns(text: str, params: FitParams, source: Source, namer: Namer) -> list[str]:
    """The columns that a formula names, even those that a search would leave out."""
    own, table, clock = names(read(text, params, source)), source.table, source.recipe.clock
    used = []
    for series in table.frame:
        column = series.name
        is_usable = type_of(series) != "text" and not series.dtype.is_temporal()
        if column == source.recipe.target or not (is_usable and is_wanted(column, params)):
            continue
        # Levels are named for good once the training rows are known.
        own_namer = namer if series.dtype.is_float() else Namer(table.frame.columns)
        made = {each.name for each in column_variables(series.drop_nulls(), own_namer)}
        if clock and column == clock.temperature:
            made |= set(filter(DEGREE_DAYS.fullmatch, own))
        if own & made:
            used.append(column)
    return used


def with_others(used: list[str], others: list[str], source: Source, rows: Mask) -> list[str]:
    """The formula's columns, and for the baselines any others that cost no row, in their order."""
    table = source.table
    for column in used:
        rows = rows & ~missing(table, column)
    whole = [column for column in others if not (rows & missing(table, column)).any()]
    return [column for column in table.frame.columns if column in used or column in whole]


def understand(texts: list[str], params: FitParams, source: Source) -> list[Written]:
    """Each name is one of the source's variables, pi or a constant. A likely slip is refused."""
    inputs = {each.name for each in source.recipe.variables}
    # Python reads names in this form, in which the micro sign is the letter mu.
    starts = {unicodedata.normalize("NFKC", name): each for name, each in params.constants.items()}
    if clashes := sorted(inputs & starts.keys()):
        raise InputError(f"`constants` names the input {clashes[0]!r}. Rename that constant.")
    numbers = {} if "pi" in inputs | starts.keys() else {"pi": math.pi}
    templates = [substitute(read(text, params, source), numbers) for text in texts]
    constants: set[str] = set()
    for template in templates:
        limits.CONSTANTS.check(len(names(template) - inputs))
        constants |= names(template) - inputs
    for name in sorted(constants - starts.keys()):
        _refuse_slip(name, source)
    if unused := sorted(starts.keys() - constants):
        raise unknown("constant", unused[0], sorted(constants))
    return [
        Written(template, {name: starts[name] for name in names(template) & starts.keys()})
        for template in templates
    ]


def _bounded(formula: Formula) -> Formula:
    limits.FORMULA_NODES.check(size(formula))
    return formula


def _written_out(formula: Formula, customs: Mapping[str, Custom]) -> Formula:
    if not isinstance(formula, Call):
        return formula
    arguments = tuple([_written_out(each, customs) for each in formula.arguments])
    custom = customs.get(formula.function)
    return _bounded(custom.written_out(arguments) if custom else Call(formula.function, arguments))


def _refuse_slip(name: str, source: Source) -> None:
    inputs = [each.name for each in source.recipe.variables]
    headers = _headers(source)
    way_out = "If it is a constant, give it a start in `constants`."
    if headers.get(name) == source.recipe.target:
        raise InputError(f"{name!r} is the target, so a formula for it cannot use it.")
    if name in headers:
        column = headers[name]
        made = [each.name for each in source.recipe.variables if each.column == column]
        instead = f"Its variables are {listed(made)}." if made else "See `inputs` and `exclude`."
        raise InputError(f"The column {column!r} is no variable of this fit. {instead} {way_out}")
    levels = {each.column for each in source.recipe.variables if each.kind == "indicator"}
    is_level = any(name.startswith(f"{own}_") for own in headers if headers[own] in levels)
    is_of_time = source.recipe.clock and (TIME_INPUT.fullmatch(name) or DEGREE_DAYS.fullmatch(name))
    if is_level or is_of_time:
        raise InputError(f"This fit has no input {name!r}, only {listed(inputs)}. {way_out}")
    others = [each for each, column in headers.items() if column != source.recipe.target]
    if near := _near(name, dict.fromkeys(inputs + others)):
        message = f"There is no input {name!r}. Did you mean {listed(near, 'or', most=3)}?"
        raise InputError(f"{message} {way_out} {_renamed(source)}".strip())


def _near(name: str, known: Iterable[str]) -> list[str]:
    def is_near(own: str, other: str) -> bool:
        if own != other and own.endswith(f"_{other}"):  # b_temp is the weight of temp
            return False
        is_stem = len(own) >= SHORTEST_STEM and other.startswith(own)
        are_numbered = own[-1].isdigit() and other[-1].isdigit() and own[:-1] == other[:-1]
        is_swapped = len(own) > SHORTEST_STEM and sorted(own) == sorted(other)
        is_alike = difflib.SequenceMatcher(None, own, other).ratio() >= NEARLY
        return is_stem or are_numbered or is_swapped or is_alike

    return [other for other in known if is_near(name.casefold(), other.casefold())]


def _headers(source: Source) -> dict[str, str]:
    """Each column, under the name that it has or would have in a formula."""
    columns = source.table.frame.columns
    namer = Namer(columns)
    return {namer.for_column(column): column for column in columns}


def _renamed(source: Source) -> str:
    renamed = [
        f"{column!r} is {name}"
        for name, column in _headers(source).items()
        if name != column and column != source.recipe.target
    ]
    return f"In a formula, {', '.join(renamed[:20])}." if renamed else ""
