"""A value for each annotation of an entry, so that it can be compiled before its first call."""

from typing import Annotated, Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from biogp.engine.search.runtime.records import Array, Matrix, Record


def example(hint: Any) -> Any:
    """For a number, a record, an array, or a named tuple of those.

    An `NDArray` has one dimension, unless it is `Annotated` with another number.
    """
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        array, dimensions = arguments
        return example(array).reshape([1] * dimensions)
    if origin is Array:
        (item,) = arguments
        return item.zeros(1) if issubclass(item, Record) else np.zeros(1, item)
    if origin is Matrix:
        return np.zeros((1, 1), *arguments)
    if origin is NDArray:
        return np.zeros(1, *arguments)
    if issubclass(hint, Record):
        return hint.zero()
    if issubclass(hint, tuple):
        return hint(*map(example, hint.__annotations__.values()))
    return hint(0)
