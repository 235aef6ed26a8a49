"""Settings as flat, named values: the fields of a form, the flags of a command, or keywords.

A value is text, a list of texts for a field that was repeated, or what Python would give. The
fields come from the models of the settings, so a new setting is a plain field at once.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from biogp.engine.common.problems import InputError, unknown
from biogp.engine.params.fit import FitParams
from biogp.engine.params.strict import Strict
from biogp.engine.tables.options import JoinOptions, ReadOptions
from biogp.engine.tables.plain.schema import ALIASES
from biogp.engine.tables.plain.schema import PERIOD_ENDS as PERIOD_ENDS
from biogp.engine.tables.plain.schema import Field as Field
from biogp.engine.tables.plain.schema import fields as fields
from biogp.engine.tables.plain.values import SPANS as SPANS
from biogp.engine.tables.plain.values import decoded as decoded
from biogp.engine.tables.plain.values import is_blank, several, structured
from biogp.engine.tables.plain.values import items as items
from biogp.engine.tables.plain.values import one as one

Plain = Mapping[str, Any]
Whole = Strict | Mapping[str, Any] | None  # settings in one piece, such as `params`

READING = ReadOptions, JoinOptions
FITTING = FitParams, *READING


class FitSettings(NamedTuple):
    params: FitParams
    options: list[ReadOptions]
    join: JoinOptions | None


def for_fit(
    plain: Plain,
    targets: Sequence[str],
    params: Whole = None,
    options: Whole | Sequence[Whole] = None,
    join: Whole = None,
) -> FitSettings:
    """All the settings of a fit. A bare `aggregate` is that of the `targets`."""
    own, rest = apart(plain, FitParams)
    refuse_unknown(rest, fields(*FITTING))
    return FitSettings(merged(FitParams, own, params), *for_reading(rest, targets, options, join))


def for_reading(
    plain: Plain,
    targets: Sequence[str] = (),
    options: Whole | Sequence[Whole] = None,
    join: Whole = None,
) -> tuple[list[ReadOptions], JoinOptions | None]:
    """How to read and join files. A plain field holds for every file."""
    refuse_unknown(plain, fields(*READING))
    reading, joining = apart(plain, ReadOptions)
    each = [] if options is None else several(options)
    if reading and not each:
        each = [{}]
    read = [merged(ReadOptions, reading, whole, "options") for whole in each]
    if "aggregate" in joining:
        joining["aggregate"] = _with_targets(joining["aggregate"], targets)
    if join is None and not joining:
        return read, None
    if "zone" in reading and _as_dict(join, "join").get("zone"):
        joining["zone"] = reading["zone"]  # so that the two cannot differ
    return read, merged(JoinOptions, joining, join, "join")


def for_new_rows(
    plain: Plain,
    targets: Sequence[str],
    options: Whole | Sequence[Whole],
    join: Whole,
    fitted: JoinOptions | None,
) -> tuple[list[ReadOptions], JoinOptions | None]:
    """`fitted` is a model's own join. `join` replaces it, while plain fields only amend it."""
    if not is_blank(plain.get("where")):
        raise InputError("A model keeps to the `where` of its fit. For other rows, fit those.")
    read, how = for_reading(plain, targets, options, join)
    if how and fitted and join is None:
        how = JoinOptions.model_validate(fitted.model_dump() | how.model_dump(exclude_unset=True))
    return read, how


def merged[Params: Strict](
    model: type[Params], plain: Plain, whole: Whole = None, name: str = "params"
) -> Params:
    """Settings from plain fields and from `whole`, which is called `name`. Neither overrides."""
    refuse_unknown(plain, fields(model))
    values = _as_dict(whole, name)
    in_one_piece = set(values)
    for given, value in plain.items():
        if is_blank(value):
            continue
        field, value = structured(model, given, value)
        if values.get(field) is not None:
            other = f"`{name}`" if name and field in in_one_piece else f"another `{field}`"
            value = _agreed(model, field, values[field], value, f"`{given}` and {other}")
        values[field] = value
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise (_within(name, error, in_one_piece) if name else error) from None


def apart(plain: Plain, *models: type[Strict]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields of these settings, and the others. Blank ones count as not given."""
    known = fields(*models)
    own = {name: value for name, value in plain.items() if ALIASES.get(name, name) in known}
    others = {name: value for name, value in plain.items() if name not in own}
    return {name: value for name, value in own.items() if not is_blank(value)}, others


def refuse_unknown(names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if ALIASES.get(name, name) not in known:
            raise unknown("field", name, known)


def _with_targets(aggregates: Any, targets: Sequence[str]) -> list[Any]:
    found = []
    for each in several(aggregates):
        is_bare = each in ("sum", "mean")
        if is_bare and not targets:
            raise InputError(f"There is no target here, so name the column: COLUMN={each}.")
        found.append(dict.fromkeys(targets, each) if is_bare else each)
    return found


def _agreed(model: type[Strict], field: str, first: Any, second: Any, sources: str) -> Any:
    """One value from two. Objects may have different keys, such as the two ends of a period."""
    first, second = _normal(model, field, first), _normal(model, field, second)
    if isinstance(first, dict) and isinstance(second, dict):
        shared = first.keys() & second.keys()
        if all(first[key] is None or str(first[key]) == str(second[key]) for key in shared):
            return first | second
    elif first == second:
        return first
    raise InputError(f"{sources} give different values for `{field}`. Give it once.")


def _normal(model: type[Strict], field: str, value: Any) -> Any:
    """So that the text `7` equals the number. A bad value is refused later, by its name."""
    kind: Any = model.model_fields[field].annotation
    adapter: TypeAdapter[Any] = TypeAdapter(kind)
    with suppress(ValidationError):
        return adapter.dump_python(adapter.validate_python(value), exclude_unset=True)
    return value


def _within(name: str, error: ValidationError, in_one_piece: set[str]) -> ValidationError:
    """The same error, with each field under the name by which it was given."""
    lines: list[Any] = []
    for line in error.errors():
        is_inside = line["loc"][0] in in_one_piece if line["loc"] else bool(in_one_piece)
        place = (name, *line["loc"]) if is_inside else line["loc"]
        cause = {"error": line["msg"].removeprefix("Value error, ")}
        lines.append({"type": "value_error", "loc": place, "input": line["input"], "ctx": cause})
    return ValidationError.from_exception_data(error.title, lines)


def _as_dict(whole: Any, name: str) -> dict[str, Any]:
    if isinstance(whole, BaseModel):
        return whole.model_dump(exclude_unset=True)
    if whole is not None and not isinstance(whole, Mapping):
        raise InputError(f"`{name}` must be an object, with a value for each name.")
    return dict(whole or {})
