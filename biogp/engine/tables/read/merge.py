"""Several parts of a file as one table, if they are one series or its channels."""

from dataclasses import replace

import numpy as np
import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.problems import InputError, counted, listed
from biogp.engine.tables.options import ReadOptions, ask
from biogp.engine.tables.read.part import Choice, Part
from biogp.engine.tables.read.shape import as_table
from biogp.engine.tables.spelling import FileSpelling, unused_name
from biogp.engine.tables.table import Table
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.continued import FEW_REPEATS, repeated_share

MOST_CHOICES = 100  # that a question offers; nobody picks from a longer list


def merged(parts: list[Part], options: ReadOptions, known: FileSpelling, notes: list[str]) -> Table:
    if len(parts) == 1:
        return as_table(parts[0], options, known, notes)
    groups: dict[frozenset[str], list[Part]] = {}
    for part in parts:
        groups.setdefault(frozenset(map(str.casefold, part.cells.columns)), []).append(part)
    choices = [part.choice for part in parts if part.choice]
    are_blocks = choices[0].option == "table" and min(map(len, groups.values())) > 1
    if len(groups) > 1 and not are_blocks:
        raise question(choices)
    series = []
    for group in groups.values():
        if (table := _one_series(group, options, known, notes)) is None:
            raise question(choices)
        series.append(table)
    first, *others = series
    for other in others:
        first = _beside(first, other, choices)
    count = counted(len(parts), choices[0].option)
    notes = list(dict.fromkeys(note for each in [first, *others] for note in each.notes))
    return replace(first, notes=[*notes, f"Read {count} as one series."])


def question(choices: list[Choice]) -> InputError:
    option = choices[0].option
    values = list(dict.fromkeys(each.value for each in choices))
    names = "" if option == "table" else f": {listed(values)}"
    message = (
        f"The file holds {counted(len(values), option)} that are not one series{names}. "
        f"Choose one with `{option}`."
    )
    return ask(message, option, [*values[:MOST_CHOICES]])


def _one_series(
    parts: list[Part], options: ReadOptions, known: FileSpelling, notes: list[str]
) -> Table | None:
    """They are typed together, since one day or month may not show its date order."""
    if len({(part.dialect, part.standard_offset) for part in parts}) > 1:
        return None
    table = as_table(replace(parts[0], cells=_stacked(parts)), options, known, list(notes))
    if table.time is None:
        return None
    if (repeats := repeated_share(table)) > FEW_REPEATS:
        alone = as_table(parts[0], table.origin.options[0], table.origin.spellings[0], [])
        if alone.time is None or repeats > repeated_share(alone) + FEW_REPEATS:
            return None
    return table


def _stacked(parts: list[Part]) -> pl.DataFrame:
    """Without the rows that an earlier part has too."""
    names = {name.casefold(): name for name in parts[0].cells.columns}
    frames = [part.cells for part in parts]
    if len(names) == parts[0].cells.width:
        frames = [each.rename(lambda name: names[name.casefold()]) for each in frames]
    all_names = {name for each in frames for name in each.columns}
    limits.check_shape(sum(map(len, frames)), len(all_names))
    cells = pl.concat(frames, how="diagonal_relaxed", rechunk=True)
    number = np.repeat(np.arange(len(frames)), [len(each) for each in frames])
    rows = pl.DataFrame({"row": cells.to_struct(), "part": number})
    return cells.filter(rows.select(pl.col("part") == pl.col("part").min().over("row")).to_series())


def _beside(table: Table, other: Table, choices: list[Choice]) -> Table:
    """With the other's columns, if it has no stamp that this one lacks."""
    ours, theirs = _keys(table), _keys(other).with_row_index()
    places = ours.join(theirs, on=ours.columns, how="left", maintain_order="left")["index"]
    if places.count() < len(other):
        raise question(choices)
    frame, (spelling,) = table.frame, table.origin.spellings
    limits.check_shape(len(table), frame.width + other.frame.width - 1)
    columns = dict(spelling.columns)
    for name, own in other.origin.spellings[0].columns.items():
        if own.type != "time":
            new = unused_name(name, frame.columns)
            frame, columns[new] = frame.with_columns(other[name].gather(places).alias(new)), own
    origin = table.origin.replace(spellings=[spelling.replace(columns=columns)])
    return replace(table, frame=frame, origin=origin)


def _keys(table: Table) -> pl.DataFrame:
    """A stamp comes twice when the clocks go back."""
    frame = pl.DataFrame({"instant": zones.instants(table)})
    return frame.with_columns(turn=pl.int_range(pl.len()).over("instant"))
