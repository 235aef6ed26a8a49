"""Files that continue one series, such as the weather of two years."""

from dataclasses import replace

import numpy as np
import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.problems import InputError, counted
from biogp.engine.tables.options import ask
from biogp.engine.tables.table import END, OFFSET, START, Table
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.zones import DAY

FEW_REPEATS = 0.05  # of the rows, that may share a stamp in one series
SEAM = 2 * DAY  # of the end of one download, that the next may have revised
AGREEMENT = 0.9  # of the shared rows, in two downloads that overlap by more


def repeated_share(table: Table) -> float:
    """Of the rows that have a stamp, those whose stamp an earlier one has."""
    instants = zones.instants(table)
    instants = instants[zones.is_known(instants)]
    return 1 - len(np.unique(instants)) / len(instants) if len(instants) else 0


def stacked(tables: list[Table]) -> dict[int, Table]:
    """A table for each series, under the place of its first file."""
    series: dict[int, Table] = {}
    for number, table in enumerate(tables, 1):
        for place in reversed(series):
            if (alike := _named_alike(table, series[place])) and _continues(alike, series[place]):
                series[place] = _stack(series[place], alike, number)
                break
        else:
            series[number - 1] = table
    return series


def _named_alike(table: Table, earlier: Table) -> Table | None:
    """Under the earlier one's headers, if they are the same but for their case and order."""
    names = {name.casefold(): name for name in earlier.frame.columns}
    own = {name: names.get(name.casefold(), name) for name in table.frame.columns}
    if table.time is None or own[table.time] != earlier.time:
        return None
    if len(set(own.values())) < len(own):
        return None
    table = replace(table, frame=table.frame.rename(own), time=earlier.time)
    ours, theirs = _numbers(table), _numbers(earlier)
    if not ours | theirs:  # lists of days have no numbers, and their headers say what they list
        ours, theirs = set(table.frame.columns), set(earlier.frame.columns)
    shared = len(ours & theirs)
    is_alike = ours == theirs or 2 * shared > len(ours | theirs)  # a service adds a column or two
    is_plain = not (table.origin.join or earlier.origin.join)
    return table if is_alike and is_plain else None


def _numbers(table: Table) -> set[str]:
    return {each.name for each in table.frame if each.dtype == pl.Float64 and each.count()}


def _continues(table: Table, earlier: Table) -> bool:
    """They lie one after the other, or they agree where they overlap."""
    ours, theirs = (_keyed(each) for each in (table, earlier))
    if ours.is_empty() or theirs.is_empty():
        return False
    start, end = (ours["instant"].to_numpy()[place] for place in (0, -1))
    between = theirs.filter(pl.col("instant").is_between(start, end))
    if between.is_empty():
        return True
    overlap = np.ptp(between["instant"].to_numpy())
    shortest = min(end - start, np.ptp(theirs["instant"].to_numpy()))
    if overlap <= SEAM and overlap < shortest / 2:
        return True
    names = sorted(set(ours.columns) & set(theirs.columns))
    agreeing = between.join(ours, on=names, how="semi", nulls_equal=True)
    return len(agreeing) >= AGREEMENT * len(between)


def _keyed(table: Table) -> pl.DataFrame:
    values = [table[name].alias(f"value {name}") for name in sorted(_numbers(table))]
    instants = zones.instants(table)
    frame = pl.DataFrame([pl.Series("instant", instants), *values])
    return frame.filter(zones.is_known(instants)).sort("instant")


def _stack(earlier: Table, table: Table, number: int) -> Table:
    """Where both have a stamp, the rows of the one that goes on longer count."""
    if (OFFSET in earlier.extra) != (OFFSET in table.extra):
        message = (
            f"File {number} continues an earlier one, but only one of them has UTC offsets. "
            "Give their `zone` in `options`."
        )
        raise ask(message, "zone", [])
    older, newer = sorted([earlier, table], key=lambda each: zones.instants(each).max())
    is_replaced = np.isin(zones.instants(older), zones.instants(newer))
    names = list(dict.fromkeys([*earlier.frame.columns, *table.frame.columns]))
    limits.check_shape(int((~is_replaced).sum()) + len(newer), len(names))
    older = older.take(~is_replaced)
    frames = [_without_empty_columns(older, newer), _without_empty_columns(newer, older)]
    _check_types(frames[0], frames[1], number)
    frame = pl.concat(frames, how="diagonal").select(names)
    shared = (older.extra.keys() & newer.extra.keys()) - {START, END}
    extra = {name: pl.concat([older.extra[name], newer.extra[name]]) for name in shared}
    rows = counted(len(table), "row")
    note = f"File {number} continues an earlier one, and its {rows} follow on."
    if is_replaced.any():
        note += f" Of {counted(is_replaced.sum(), 'row')} that both have, the newer counts."
    spellings = earlier.origin.spellings
    if spellings and table.origin.spellings:
        columns = table.origin.spellings[0].columns | spellings[0].columns
        kept = {name: own for name, own in columns.items() if name in frame.columns}
        spellings = [spellings[0].replace(columns=kept | spellings[0].columns)]
    origin = earlier.origin.replace(spellings=spellings)
    return Table(frame, [*earlier.notes, *table.notes, note], earlier.time, origin, extra)


def _without_empty_columns(table: Table, other: Table) -> pl.DataFrame:
    """A column with no value has no type of its own."""
    filled = {each.name for each in other.frame if each.count()}
    return table.frame.drop(
        each.name for each in table.frame if each.name in filled and not each.count()
    )


def _check_types(older: pl.DataFrame, newer: pl.DataFrame, number: int) -> None:
    for name in set(older.columns) & set(newer.columns):
        if older[name].dtype != newer[name].dtype:
            raise InputError(
                f"File {number} continues an earlier one, but their columns {name!r} hold "
                "different kinds of value. Mend one, or send one file."
            )
