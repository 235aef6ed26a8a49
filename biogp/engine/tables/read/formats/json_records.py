"""JSON and JSON Lines: the list of records that a document holds, with a column for each key."""

import json
import re

import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.problems import InputError, counted, listed
from biogp.engine.tables.read.formats import json_cells, several
from biogp.engine.tables.read.formats.json_cells import clean, name_of, no_records
from biogp.engine.tables.read.formats.json_lists import EACH, Found, Path, Search
from biogp.engine.tables.read.part import Part
from biogp.engine.tables.spelling import unused_name
from biogp.engine.tables.time.zones import DAY

# A table's first header may be in brackets too: [s],[m] or [1] [2].
START = re.compile(
    rb"""\{\s*+(?:["'][^\n]{0,1000}?["']\s*:|\}\s*$)"""
    rb"""|(?!\[[^\[\]{"\n]*+\][ \t]*+\S)"""
    rb"""\[\s*+(?:[\[\]{"]|(?:null|true|false|-?\d[-+.\deE]*+)\s*+[,\]])"""
)
BLANK = re.compile(r"\s*")
PLAINLY_LONGER = 4  # a list is the table if it has this many times the rows of any other
OWN_ROWS = 1.5  # lists within records are the rows, if they hold this many for each record


def parse(text: bytes) -> object:
    """Values that follow one another, as in JSON Lines, are a list."""
    limits.JSON_VALUES.check(sum(map(text.count, (b",", b"[", b"{", b"\n["))))
    decoder = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
    source, place, values = text.decode(), 0, list[object]()
    try:
        while place < len(source):
            value, place = decoder.raw_decode(source, place)
            values.append(value)
            limits.JSON_VALUES.check(len(values))
            place = blank.end() if (blank := BLANK.match(source, place)) else place
    except json.JSONDecodeError as error:
        raise InputError(
            f"The JSON is broken at line {error.lineno:,}, column {error.colno:,}: {error.msg}."
        ) from None
    except RecursionError:
        limits.NESTING.check(limits.NESTING.most + 1)
    except limits.TooLargeError:
        raise
    except ValueError:
        raise InputError("The JSON has a number with thousands of digits.") from None
    return values[0] if len(values) == 1 else values


def read(document: object, notes: list[str], table: int | None) -> Part:
    lists = _candidates(document)
    if not lists:
        raise no_records()
    most = max(found.rows for found in lists.values())
    rivals = [path for path, found in lists.items() if PLAINLY_LONGER * found.rows > most]
    if len(rivals) > 1 and table is None and (merged := _merged(lists, rivals)) is not None:
        notes.append(f"Put the lists {listed(map(name_of, rivals))} side by side.")
        return Part(merged, dialect=None)
    paths = list(lists)
    names = [f"{counted(lists[path].rows, 'record')} at {name_of(path)!r}" for path in paths]
    path = paths[several.chosen(names, table, notes, is_plain=len(rivals) == 1)]
    if units := sorted(lists[path].units):
        notes.append(f"The JSON gives the unit of its values as {listed(map(clean, units))}.")
    cells = json_cells.frame(lists[path], notes)
    return Part(cells, dialect=None, standard_offset=_stated_offset(document, notes))


def _candidates(document: object) -> dict[Path, Found]:
    """Longest first. Of a list and those within its records, only one can be the rows."""
    lists = Search(document).found
    kept = dict(lists)
    for path, found in lists.items():
        for outer in (path[:place] for place, key in enumerate(path) if key == EACH):
            if outer in lists:
                is_own = found.rows >= OWN_ROWS * lists[outer].rows
                kept.pop(outer if is_own else path, None)
    is_bare = isinstance(document, list) or (isinstance(document, dict) and len(document) == 1)
    longest = sorted(kept.items(), key=lambda item: -item[1].rows)
    return {path: found for path, found in longest if found.rows > 1 or is_bare}


def _merged(lists: dict[Path, Found], paths: list[Path]) -> pl.DataFrame | None:
    """Lists are parallel if a column of text, such as a time, names the same rows in each."""
    if len({lists[path].rows for path in paths}) > 1:
        return None
    frames: list[pl.DataFrame] = []
    for path in paths:
        frames.append(json_cells.frame(lists[path], []))
        json_cells.check_shape(frames[0].height, sum(frame.width for frame in frames))
    for key in frames[0]:
        is_shared = all(key.name in frame and key.equals(frame[key.name]) for frame in frames)
        if is_shared and key.dtype == pl.String and key.is_unique().all():
            columns = {key.name: key}
            for path, frame in zip(paths, frames, strict=True):
                for series in frame.drop(key.name):
                    columns[unused_name(name_of((*path[-1:], series.name)), [*columns])] = series
            return pl.DataFrame(columns)
    return None


def _stated_offset(document: object, notes: list[str]) -> int | None:
    """Weather services state it once, beside stamps that bear none."""
    offset = document.get("utc_offset_seconds") if isinstance(document, dict) else None
    if type(offset) is not int or abs(offset) >= DAY:
        return None
    notes.append(f"The JSON says that its stamps are {offset:+,} seconds from UTC.")
    return offset
