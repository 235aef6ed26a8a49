"""Plain settings as flags, and errors in terms of them."""

import re
import shlex
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from biogp.engine.buildings.savings.params import SavingsParams
from biogp.engine.params.strict import Strict
from biogp.engine.tables import plain

METAVARS = {"one": "VALUE", "list": "VALUE", "pairs": "NAME=VALUE"}  # the others are JSON
OWN_METAVARS = {"start": "TIME", "end": "TIME"} | dict.fromkeys(plain.SPANS, "START/END")
OWN_HELP = {"start_from": "A file from --save or --json, whose formulas join the search."}
MOST_CHOICES = 20
AS_JSON = "params", "savings", "options", "join"


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add(parser: ArgumentParser, groups: dict[str, tuple[type[Strict], ...]]) -> None:
    """A flag for each plain field, under the title of the first group that has it."""
    seen: set[str] = set()
    for title, models in groups.items():
        group = parser.add_argument_group(title)
        for name, field in plain.fields(*models).items():
            if name not in seen:
                group.add_argument(flag(name), action="append", **_shown(name, field))
            seen.add(name)


def _shown(name: str, field: plain.Field) -> dict[str, Any]:
    choices = f"One of: {' '.join(field.choices)}" if field.choices else ""
    repeats = "May be repeated." if field.is_repeated else ""
    words = [OWN_HELP.get(name, field.description), repeats, choices]
    return {
        "default": SUPPRESS,
        "metavar": OWN_METAVARS.get(name) or METAVARS.get(field.form, "JSON"),
        "help": " ".join(filter(None, words)).replace("%", "%%"),
    }


def keywords(given: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, as the library takes them."""
    return {
        name: plain.decoded(name, value) if name in AS_JSON else value
        for name, value in given.items()
    }


def hint(message: str, details: dict[str, Any]) -> str | None:
    """How to say on the command line what an error asks for."""
    if "checks" in details:
        failed = [each for each in details["checks"] if each["status"] == "fail"]
        accepts = [f"--accept {each['name']}" for each in failed if not each["accepted"]]
        return f"To go on all the same, add {' '.join(accepts)}"
    known = plain.fields(*plain.FITTING, SavingsParams)
    if details.get("option") in known:
        return _choices(details)
    named = dict.fromkeys(name for name in re.findall(r"`(\w+)`", message) if name in known)
    return f"See {', '.join(map(flag, named))} in --help." if named else None


def _choices(details: dict[str, Any]) -> str:
    option, choices = flag(details["option"]), details.get("choices", [])[:MOST_CHOICES]
    texts = [str(each).lower() if isinstance(each, bool) else str(each) for each in choices]
    ways = " or ".join(f"{option} {shlex.quote(text)}" for text in texts) or f"{option} VALUE"
    if "file" in details:
        ways += "  (It holds for every file. --options takes a list, with an object for each.)"
    return f"Add {ways}"
