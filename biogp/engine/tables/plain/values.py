"""From what a plain field holds to a setting's value."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from biogp.engine.common.problems import InputError
from biogp.engine.params.strict import Strict
from biogp.engine.tables.plain.schema import ALIASES, PERIOD_ENDS, fields

SPANS = "exclude_periods", "trust_periods"
PAIRS_OF_LISTS = "lags", "add"


def structured(model: type[Strict], given: str, value: Any) -> tuple[str, Any]:
    """The setting that a plain field is, or is a part of, and its value."""
    name = ALIASES.get(given, given)
    if name in PERIOD_ENDS:
        return "period", {name: _time(given, one(given, value))}
    if name in SPANS:
        return name, [_span(name, each) for each in items(value)]
    if name == "holidays":
        return name, _holidays(value)
    match fields(model)[name].form:
        case "list":
            return name, items(value)
        case "objects":
            return name, [decoded(name, each) for each in items(value)]
        case "pairs":
            return name, _pairs(name, value)
        case "json":
            return name, decoded(name, one(name, value))
    return name, one(name, value)


def one(name: str, value: Any) -> Any:
    """The value of a field that takes only one, though a form may repeat it."""
    first, *others = several(value) or [None]
    if any(other != first for other in others):
        raise InputError(f"`{name}` takes one value, and was given several. Keep one.")
    return first


def decoded(name: str, value: Any) -> Any:
    """A field that is JSON where it is text."""
    if not isinstance(value, str):
        return value
    try:
        return from_json(value.strip() or "{}")
    except ValueError as error:
        raise InputError(f"{name}: This is not JSON: {error}.") from None


def items(value: Any) -> list[Any]:
    """Each is one bare item or a list in JSON. A comma parts nothing: a header may hold one."""
    found = []
    for each in several(value):
        listed = each
        if isinstance(each, str) and each.lstrip().startswith("["):
            with suppress(ValueError):  # or it is a name, such as `[kWh] Main`
                listed = from_json(each)
        found += listed if isinstance(listed, list) else [each]
    return found


def several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def is_blank(value: Any) -> bool:
    """A browser sends the fields that were left empty."""
    return value is None or (isinstance(value, str | list) and value in ("", [""]))


def _time(name: str, value: Any) -> Any:
    if re.fullmatch(r"[\d.]+", str(value).strip()):  # pydantic would take it as seconds from 1970
        raise InputError(f"`{name}` takes a date such as 2024-01-01, not {str(value)[:40]!r}.")
    return value


def _span(name: str, value: Any) -> Any:
    if not isinstance(value, str) or value.lstrip().startswith(("{", "[")):
        return decoded(name, value)
    if value.count("/") != 1:
        raise InputError(f"`{name}` takes START/END, such as 2024-08-01/2024-08-15, or JSON.")
    ends = zip(PERIOD_ENDS, value.split("/"), strict=True)
    return {end: _time(name, text) for end, text in ends if text}


def _holidays(value: Any) -> Any:
    match items(value):
        case [str(region)] if region[:1].isalpha():
            return region
        case dates:
            return dates


def _pairs(name: str, value: Any) -> dict[str, Any]:
    gathered: dict[str, list[Any]] = {}
    for each in several(value):
        for key, part in _pair(name, each).items():
            gathered.setdefault(key, []).extend(several(part))
    if name in PAIRS_OF_LISTS:
        return gathered
    if name == "where":
        return {key: parts[0] if len(parts) == 1 else parts for key, parts in gathered.items()}
    return {key: one(f"{name}.{key}", parts) for key, parts in gathered.items()}


def _pair(name: str, value: Any) -> Mapping[str, Any]:
    if isinstance(value, Mapping) or _is_object(value):
        return dict(decoded(name, value))
    key, mark, part = str(value).partition("=")
    if not mark:
        raise InputError(f"`{name}` takes NAME=VALUE or a JSON object, not {key[:200]!r}.")
    return {key.strip(): part.strip()}


def _is_object(value: Any) -> bool:
    return isinstance(value, str) and value.lstrip().startswith("{")
