"""What a meter's file needs to have one row a period, where its headers leave no doubt."""

import numpy as np
import polars as pl

from biogp.engine.params.durations import spelt
from biogp.engine.tables.options import Aggregate, JoinOptions
from biogp.engine.tables.table import START, Table
from biogp.engine.tables.time import long_periods, registers, steps, zones
from biogp.engine.tables.time.continued import FEW_REPEATS, repeated_share
from biogp.engine.tables.time.periods import periods
from biogp.engine.tables.units import metered_kind

AGGREGATES: dict[str | None, Aggregate] = {"energy": "sum", "power": "mean"}
MOST_SHARED = 0.9  # of the rows. With ten or more to a date, they are its intervals


def with_evident_options(table: Table, options: JoinOptions) -> JoinOptions:
    """Rows of several steps are brought to one, and the deliveries of one date are added."""
    if options.interval or table.time is None or START in table.extra:
        return options
    kinds = {name: metered_kind(name) for name in table.number_columns()}
    aggregate = {name: AGGREGATES[kind] for name, kind in kinds.items() if kind}
    if not aggregate:
        return options
    evident = options.model_copy(update={"aggregate": aggregate | options.aggregate})
    if long_periods.are_deliveries(table):
        return evident if _are_of_one_kind(table) else options
    step = steps.common_step(periods(table, are_moments=True), np.ones(len(table), bool))
    if step is None:
        return options
    is_one_meter = (
        registers.register_columns(options.where, table) or repeated_share(table) <= FEW_REPEATS
    )
    return evident.filled(interval=spelt(step)) if is_one_meter else options


def _are_of_one_kind(table: Table) -> bool:
    """Whether dates repeat, in rows that no category, such as a site or a fuel, tells apart."""
    is_shared = pl.Series(zones.instants(table)).is_duplicated()
    categories = [column.name for column in table.columns() if column.type == "category"]
    kinds = [table[name].filter(is_shared).n_unique() for name in categories]
    return 0 < repeated_share(table) < MOST_SHARED and max(kinds, default=1) == 1
