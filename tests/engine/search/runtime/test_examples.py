"""The values that stand for an entry's annotations."""

from typing import Annotated, NamedTuple

import numba
import numpy as np

from biogp.engine.common.arrays import Floats, Integers
from biogp.engine.search.runtime.examples import example
from biogp.engine.search.runtime.records import Array, Matrix, Record


class Point(Record):
    count: int


class Board(NamedTuple):
    side: int
    is_open: bool
    point: Point
    points: Array[Point]
    errors: Array[float]
    pairs: Matrix[bool]
    codes: Integers
    values: Annotated[Floats, 2]


def test_an_example_has_the_type_of_a_real_argument():
    real = Board(
        side=3,
        is_open=True,
        point=Point.zero(),
        points=Point.zeros(4),
        errors=np.ones(5),
        pairs=np.ones((3, 3), bool),
        codes=np.arange(6),
        values=np.ones((2, 7)),
    )
    assert numba.typeof(example(Board)) == numba.typeof(real)
