"""Rows with the same stamp: copies, the autumn hour, and conflicts."""

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Integers, Mask
from biogp.engine.common.problems import InputError, counted
from biogp.engine.tables.options import ask
from biogp.engine.tables.table import MAX_CATEGORIES, OFFSET, Table
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.zones import DAY, HOUR


def distinct_rows(table: Table, rows: Mask, columns: list[str], notes: list[str]) -> Mask:
    """`rows` without those that repeat another's stamp and `columns`. A conflict is an error."""
    keys = pl.DataFrame({"local": zones.local_times(table), "offset": zones.offsets(table)})
    if not keys.filter(rows).is_duplicated().any():
        return rows
    # Two stamps within one second are not the same stamp.
    keys = keys.with_columns(exact=table[str(table.time)], row=np.arange(len(table)))
    values = [table[name].alias(f"value {index}") for index, name in enumerate(columns)]
    own = keys.with_columns(values).filter(rows)
    stamp = pl.struct("exact", "offset")
    # An empty row beside a full one is no conflict.
    is_empty = pl.all_horizontal(pl.col(r"^value \d+$").is_null())
    is_beside_a_full_one = is_empty & (~is_empty).any().over(stamp)
    is_copy = ~pl.struct(pl.exclude("row")).is_first_distinct() | is_beside_a_full_one
    kept = own.filter(~is_copy | _autumn(own, table))
    conflicts = kept.filter(stamp.is_duplicated() & ~_autumn(kept, table))
    if len(conflicts):
        raise _conflict(table, conflicts["row"].to_numpy(), columns)
    if len(kept) < len(own):
        notes.append(f"Dropped {counted(len(own) - len(kept), 'duplicate row')}.")
    distinct = np.zeros(len(table), bool)
    distinct[kept["row"].to_numpy()] = True
    return distinct


def _autumn(own: pl.DataFrame, table: Table) -> pl.Series:
    """Without offsets, the clocks went back if just one hour of such a night comes twice."""
    count, day = pl.len().over("exact"), pl.col("local") // DAY
    counts = own.with_columns(count=count, repeated=pl.when(count > 1).then("local"))
    span = (pl.col("repeated").max() - pl.col("repeated").min()).over(day)
    # Two rows of one date are no repeated hour, even where the clocks go back to midnight.
    has_hours = (pl.col("local") % DAY > 0).any()
    is_twice_in_one_hour = ((pl.col("count") == 2) & (span < HOUR) & has_hours).fill_null(False)
    found = counts.select(is_twice_in_one_hour).to_series().to_numpy() & (OFFSET not in table.extra)
    found[found] = zones.may_come_twice(own["local"].to_numpy()[found])
    return pl.Series(found)


def _conflict(table: Table, rows: Integers, columns: list[str]) -> InputError:
    stamps = table.take(rows).stamps()
    group = table.frame[rows].filter(stamps == stamps[0])
    telling = [
        each
        for each in group
        if each.name not in columns and each.dtype == pl.String and each.n_unique() > 1
    ]
    example = ""
    if telling:
        example = f', such as {{"{telling[0].name}": "{telling[0].drop_nulls()[0]}"}}'
    message = (
        f"{counted(len(rows), 'row')} share their stamps but differ in their values, "
        f"first at {stamps[0]}. "
        f"Keep one kind of row with `where`{example}. If the rows are no time series, "
        f"`exclude` {table.time!r}."
    )
    if not telling:
        return InputError(message)
    kinds = table[telling[0].name].drop_nulls().unique(maintain_order=True).head(MAX_CATEGORIES)
    return ask(message, "where", kinds.to_list(), column=telling[0].name)
