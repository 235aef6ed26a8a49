"""The plain fields that the models of the settings have, and the form that each takes."""

from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel

from biogp.engine.params.strict import Strict

PERIOD_ENDS = {
    "start": "The first time of `period`, such as 2024-01-01.",
    "end": "The time at which `period` ends, which is excluded.",
}
ALIASES = {f"period{mark}{end}": end for end in PERIOD_ENDS for mark in "_."}


class Field(NamedTuple):
    """What an interface shows of a plain field."""

    description: str
    form: str
    """`one` value, `json`, or a repeated field: a `list`, `objects`, or `pairs` of name=value."""
    choices: list[str]

    @property
    def is_repeated(self) -> bool:
        return self.form in ("list", "objects", "pairs")


@cache
def fields(*models: type[Strict]) -> dict[str, Field]:
    """The plain fields of these settings. Of two with one name, the first holds."""
    found: dict[str, Field] = {}
    for model in models:
        for name, info in model.model_fields.items():
            kinds = _kinds(info.annotation)
            found.setdefault(name, Field(info.description or "", _form(kinds), _choices(kinds)))
    if "period" in found:
        found |= {name: Field(text, "one", []) for name, text in PERIOD_ENDS.items()}
    return found


def _kinds(annotation: Any) -> list[Any]:
    """The types that an annotation allows, without their constraints."""
    if get_origin(annotation) is Annotated:
        return _kinds(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [kind for each in get_args(annotation) for kind in _kinds(each)]
    return [annotation]


def _form(kinds: list[Any]) -> str:
    origins = [get_origin(kind) or kind for kind in kinds]
    if origins[0] is list and _is_model(get_args(kinds[0])[0]):
        return "objects"
    if list in origins:
        return "list"
    if dict in origins:
        return "json" if _is_model(get_args(kinds[origins.index(dict)])[1]) else "pairs"
    return "json" if _is_model(origins[0]) else "one"


def _choices(kinds: list[Any]) -> list[str]:
    if get_origin(kinds[0]) is list:
        kinds = _kinds(get_args(kinds[0])[0])
    return [each for kind in kinds if get_origin(kind) is Literal for each in get_args(kind)]


def _is_model(kind: Any) -> bool:
    return get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, BaseModel)
