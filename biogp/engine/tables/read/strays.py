"""Cells of an xlsx sheet that lie far from its table, as after a slip of Ctrl and an arrow key."""

import re
from functools import reduce
from typing import NamedTuple

import numpy as np

from biogp.engine.common.arrays import Integers, Mask

FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c(?=\s)[^<>]*?\sr=["']([A-Za-z]{1,9})(\d{1,9})["'][^<>]*+(?<!/)>"""
    rb"(?:[^<]++|<(?!/?(?:\w+:)?c[\s>]))++</(?:\w+:)?c>"
)
FAR_ROWS, FAR_COLUMNS = 10_000, 500  # empty ones in a run, which no table has inside it
MOST_STRAYS = 20  # more cells beyond such a run may be data


class Cleared(NamedTuple):
    xml: bytes
    strays: list[str]  # such as Z1048576
    rows: int  # up to the last filled cell that is left
    columns: int


def column_number(letters: bytes) -> int:
    return reduce(lambda total, letter: 26 * total + letter % 32, letters[:9], 0)


def cleared(xml: bytes) -> Cleared:
    """The sheet without its strays. A cell that has only a format takes no room."""
    found = (
        (int(cell[2]), column_number(cell[1]), cell.start(), cell.end())
        for cell in FILLED_CELL.finditer(xml)
    )
    cells: Integers = np.fromiter(found, np.dtype((np.int64, 4)))
    rows, columns, starts, ends = cells.T
    is_stray = _are_far(rows, FAR_ROWS) | _are_far(columns, FAR_COLUMNS)
    kept = zip([0, *ends[is_stray]], [*starts[is_stray], len(xml)], strict=True)
    strays = [FILLED_CELL.match(xml, start) for start in starts[is_stray]]
    return Cleared(
        xml=b"".join(xml[start:end] for start, end in kept),
        strays=[(cell[1] + cell[2]).decode() for cell in strays if cell],
        rows=int(rows[~is_stray].max(initial=0)),
        columns=int(columns[~is_stray].max(initial=0)),
    )


def _are_far(places: Integers, gap: int) -> Mask:
    """The few that come after a gap, where most come before it."""
    last = np.sort(places)[len(places) // 2 - 1 :][-MOST_STRAYS - 1 :]
    before_gaps = last[:-1][np.diff(last) > gap]
    return places > before_gaps[0] if len(before_gaps) else np.zeros(len(places), bool)
