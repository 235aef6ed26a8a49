"""The error for input that cannot be used."""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self, SupportsIndex

import numpy as np


class InputError(ValueError):
    """Its message names the cause and the way out; `details` are the same for programs."""

    kind = "bad_input"

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details

    @property
    def code(self) -> str:
        """A stable name for its kind. A question's says which setting answers it."""
        if "checks" in self.details:
            return "failed_checks"
        return f"needs_{self.details['option']}" if "option" in self.details else self.kind

    def of_file(self, index: int, name: str) -> Self:
        """The same, about one of several files."""
        return type(self)(f"{name}: {self}", **self.details | {"file": index})


class UnknownNameError(InputError):
    kind = "unknown_name"


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, listing the near ones."""
    names = list(known)
    folded = {other.casefold(): other for other in names}
    near = [folded[match] for match in difflib.get_close_matches(name[:200].casefold(), folded)]
    hint = f"Did you mean {listed(near, 'or')}?" if near else f"There are: {listed(names)}."
    return UnknownNameError(f"There is no {kind} {name[:200]!r}. {hint if names else ''}".strip())


@contextmanager
def file_errors(verb: str, path: object) -> Iterator[None]:
    """A path that cannot be used is bad input too."""
    try:
        yield
    except (OSError, ValueError, TypeError) as error:  # the last two for what is no path at all
        cause = getattr(error, "strerror", None) or first_line(error)
        raise InputError(f"Cannot {verb} {str(path)[:200]!r}: {cause}.") from None


def listed(names: Iterable[object], conjunction: str = "and", most: int = 20) -> str:
    """Names as they stand in a sentence: 'a', 'b' and 'c'."""
    words = [repr(name) for name in names]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def first_line(error: BaseException) -> str:
    """What a library says of a file, short enough to stand in a sentence."""
    return str(error).partition("\n")[0][:200].rstrip(".")


def counted(count: SupportsIndex, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figure(value: float) -> str:
    """To three digits."""
    short = float(f"{value:.3g}")
    return f"{short:,.0f}" if abs(short) >= 1000 else np.format_float_positional(short, trim="-")


def explain(errors: Sequence[Mapping[str, Any]]) -> str:
    """pydantic's errors as sentences, each led by the field that it is about."""
    sentences = []
    for error in errors[:5]:
        field = ".".join(str(step)[:80] for step in error["loc"] if step != "body")
        message = error["msg"].removeprefix("Value error, ")
        message += "" if message.endswith((".", "?")) else "."
        sentences.append(f"{field}: {message}" if field else message)
    return " ".join(sentences)
