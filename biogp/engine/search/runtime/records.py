"""Typed records, each declared once, for mypy, NumPy and numba alike.

    class Point(Record):
        count: int
        position: Annotated[Array[float], 3]

`Point.zeros(10)` is a NumPy array whose items are `Point`s. A kernel receives a record as one
pointer, so passing state costs next to nothing.
"""

from collections.abc import Iterator
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Protocol,
    Self,
    SupportsIndex,
    get_args,
    get_origin,
    overload,
)

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    _Scalar = object  # so that mypy sees a record's fields, and none of NumPy's attributes
else:
    _Scalar = np.void


class Array[T](Protocol):
    """A NumPy array of one dimension. NumPy's own types make `Any` of every item."""

    @overload
    def __getitem__(self, index: SupportsIndex, /) -> T: ...
    @overload
    def __getitem__(self, index: slice, /) -> Array[T]: ...
    @overload
    def __setitem__(self, index: SupportsIndex, value: T, /) -> None: ...
    @overload
    def __setitem__(self, index: slice, values: ArrayLike, /) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...
    def __array__(self) -> NDArray[Any]: ...
    def tolist(self) -> list[T]: ...


class Matrix[T](Protocol):
    """A NumPy array of two dimensions."""

    def __getitem__(self, index: tuple[SupportsIndex, SupportsIndex], /) -> T: ...
    def __setitem__(self, index: tuple[SupportsIndex, SupportsIndex], value: T, /) -> None: ...


class Record(_Scalar):
    """A field is a number, another record, or `Annotated[Array[...] or Matrix[...], *shape]`."""

    _layout: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        hints = cls.__annotations__
        fields = [(name, _storage(hint)) for name, hint in hints.items()]
        cls._layout = np.dtype((cls, np.dtype(fields, align=True)))
        for name, hint in hints.items():
            setattr(cls, name, _attribute(name, hint))

    @classmethod
    def zeros(cls, count: int) -> Array[Self]:
        return np.zeros(count, cls._layout)

    @classmethod
    def zero(cls) -> Self:
        return cls.zeros(1)[0]


def _storage(hint: Any) -> np.dtype[Any]:
    if get_origin(hint) is Annotated:
        container, *shape = get_args(hint)
        (item,) = get_args(container)
        return np.dtype((item, tuple(shape)))
    layout: np.dtype[Any] = hint._layout if issubclass(hint, Record) else np.dtype(hint)
    return layout


def _attribute(name: str, hint: Any) -> property:
    """A field as Python sees it. A number comes out as the plain type that was declared."""
    is_plain = hint in (int, float, bool)

    def read(record: Any) -> Any:
        return hint(record[name]) if is_plain else record[name]

    def write(record: Any, value: Any) -> None:
        record[name] = value

    return property(read, write)
