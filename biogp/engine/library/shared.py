"""What the library's objects have in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from biogp.engine.common.problems import InputError, explain, file_errors
from biogp.engine.tables.plain import Whole

if TYPE_CHECKING:
    from biogp.engine.library.shown import View

AnyPath = str | PathLike[str]
Options = Whole | Sequence[Whole]


@contextmanager
def plain_errors() -> Iterator[None]:
    """A bad setting is an InputError, as any other bad input is."""
    try:
        yield
    except ValidationError as error:
        raise InputError(explain(error.errors())) from None


def delivered[Content: str | bytes](content: Content, path: AnyPath | None) -> Content | Path:
    """The content itself or, given a path, the file that it was written to."""
    if path is None:
        return content
    with file_errors("write", path):
        Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(path)


class Forwarding:
    """Has the public attributes of another object too, and shows as its view."""

    def _inner(self) -> object:
        raise NotImplementedError

    def _view(self) -> View:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._view().text()

    def _repr_html_(self) -> str:
        return self._view().html()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # copying asks for such names before there is an inner object
            raise AttributeError(name)
        return getattr(self._inner(), name)

    def __dir__(self) -> list[str]:
        inner = [name for name in dir(self._inner()) if not name.startswith("_")]
        return sorted({*super().__dir__(), *inner})
