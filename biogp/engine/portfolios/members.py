"""A portfolio's meters: their columns or rows, and what their fits and savings are told."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from biogp.engine.buildings.savings.params import LONGEST_NAME, SavingsParams
from biogp.engine.common.problems import InputError, counted, listed, unknown
from biogp.engine.params.fit import FitParams, Period, TargetKind
from biogp.engine.portfolios import columns
from biogp.engine.portfolios.answer import Member
from biogp.engine.portfolios.params import PortfolioParams
from biogp.engine.tables.options import ask
from biogp.engine.tables.read.long_rows import UNIT_HEADER
from biogp.engine.tables.table import Piece, Table, rows_by_name
from biogp.engine.tables.time import zones
from biogp.engine.tables.time.periods import OTHER_STEP, step_of, usual_step
from biogp.engine.tables.time.zones import DAY, HOUR
from biogp.engine.tables.units import kind_in_header, metered_kind, unit_in_header

LONG_ROWS = 1.5  # rows a time. Two meters have 2, while a few rows given twice stay near 1
MOST_NAMES = 2  # times the rows a time, since a meter may lack some of the times


@dataclass(frozen=True)
class Work:
    """All that one meter's fit and saving need."""

    member: Member
    pieces: list[Piece]  # of the table, which stand side by side
    target: str
    params: FitParams
    savings: SavingsParams


class Plan(NamedTuple):
    works: list[Work]
    notes: list[str]


def plan(table: Table, given: PortfolioParams) -> Plan:
    """Only what is wrong for every meter is refused here."""
    if table.time is None:
        raise InputError("A portfolio needs a column of dates.")
    made_wide_by = [each.points for each in table.origin.spellings]
    if given.meter_column and given.meter_column in made_wide_by:
        given = given.model_copy(update={"meter_column": None, "targets": []})
    targets, shared, notes = columns.sort(table, given)
    if given.meter_column:
        names = table[given.meter_column]
        pieces = _long_pieces(table, given.meter_column, [*shared, *targets])
        given = _with_ids_as_read(given) if names.dtype == pl.Float64 else given
        if nameless := names.null_count():
            notes.append(f"Left out {counted(nameless, 'row')} with no meter in {names.name!r}.")
    else:
        _refuse_long_rows(table, given)
        pieces = {name: [Piece(tuple(shared)), Piece((name,))] for name in targets}
    dates = _retrofits(given, list(pieces))
    first = next(iter(pieces.values()))
    step, works = step_of(table.of_pieces(first)), []
    for name, own in pieces.items():
        target = targets[0] if given.meter_column else name
        member = Member(
            meter=name,
            comparison=name in given.comparison,
            retrofit=dates[name],
            unit=_unit_in_rows(table, own[0]),
        )
        params = _fit_params(given, member, table, target, step)
        works.append(Work(member, own, target, params, _savings_params(given, member)))
    return Plan(works, [*notes, *table.notes])


def _refuse_long_rows(table: Table, given: PortfolioParams) -> None:
    """Without `meter_column`, they would be one meter that has several readings at a time."""
    moments = len(np.unique(zones.instants(table)))
    if given.params.where or len(table) < LONG_ROWS * moments:
        return
    naming = [
        series.name
        for series in table.frame
        if not series.dtype.is_temporal()
        and series.name not in table.origin.joined_columns
        and 1 < series.n_unique() <= MOST_NAMES * len(table) / moments
    ]
    if naming:
        message = "Several rows share each time. Which column names their meter? Give it as "
        raise ask(message + "`meter_column`.", "meter_column", [*naming])


def _with_ids_as_read(given: PortfolioParams) -> PortfolioParams:
    """In a column of numbers, the meter 007 is called 7."""

    def as_read(name: str) -> str:
        return re.sub(r"^0+(?=\d+$)", "", name)

    retrofit = given.retrofit
    if isinstance(retrofit, dict):
        retrofit = {as_read(name): date for name, date in retrofit.items()}
    comparison = list(map(as_read, given.comparison))
    return given.model_copy(update={"retrofit": retrofit, "comparison": comparison})


def _long_pieces(table: Table, column: str, kept: list[str]) -> dict[str, list[Piece]]:
    meters, join = rows_by_name(table[column]), table.origin.join
    if not meters:
        raise InputError(f"The column {column!r} names no meter.")
    if join and join.by != column:
        instants = zones.instants(table)
        own_step = np.median([usual_step(instants[rows]) for rows in meters.values()])
        if own_step > OTHER_STEP * step_of(table):
            raise InputError(
                "The meters are read at different times, and were joined as if they were one. "
                f'Upload the files with "by": "{column}" in `join`.'
            )
    return {name: [Piece(tuple(kept), rows)] for name, rows in meters.items()}


def _unit_in_rows(table: Table, piece: Piece) -> str | None:
    if piece.rows is None:
        return None
    column = next(filter(UNIT_HEADER.fullmatch, table.frame.columns), None)
    cell = table[column][int(piece.rows[0])] if column else None
    return None if cell is None else unit_in_header(str(cell)) or str(cell)


def _retrofits(given: PortfolioParams, meters: list[str]) -> dict[str, datetime]:
    """A meter of the comparison group reports from the earliest date."""
    dates = given.retrofit if isinstance(given.retrofit, dict) else {}
    known, compared = set(meters), set(given.comparison)
    if stranger := next((name for name in [*given.comparison, *dates] if name not in known), None):
        raise unknown("meter", stranger, meters)
    if compared == known:
        raise InputError("Every meter is in `comparison`, so none is left to have a saving.")
    if isinstance(given.retrofit, datetime):
        return dict.fromkeys(meters, given.retrofit)
    if lacking := [name for name in meters if name not in dates and name not in compared]:
        raise InputError(
            f"`retrofit` has no date for {counted(len(lacking), 'meter')}: "
            f"{listed(lacking, most=5)}. Give each one a date, or name it in `comparison`."
        )
    earliest = min(dates.values(), key=_wall_clock)
    return {name: dates.get(name, earliest) for name in meters}


def _wall_clock(moment: datetime) -> datetime:
    return moment.replace(tzinfo=None)


def _fit_params(
    given: PortfolioParams, member: Member, table: Table, target: str, step: int
) -> FitParams:
    """A `period` may end the baseline before the retrofit, as where the works took months."""
    params, period = given.params, given.params.period or Period()
    end = min(period.end or member.retrofit, member.retrofit, key=_wall_clock)
    changes: dict[str, object] = {"period": Period(start=period.start, end=end)}
    if given.meter_column:
        changes["where"] = params.where | {given.meter_column: member.meter}
    if not (params.target_kind or kind_in_header(target) or table.origin.coarsened.get(target)):
        kind = metered_kind(member.unit or "") or _kind_in_cells(table, target)
        if kind is None and 0 < step < DAY - HOUR and step != HOUR:
            message = "Are the readings energy, or mean power? Say which with `target_kind`."
            raise ask(message, "target_kind", ["energy", "power"])
        changes["target_kind"] = kind or "energy"
    return params.model_copy(update=changes)


def _kind_in_cells(table: Table, target: str) -> TargetKind | None:
    spelling = table.origin.spellings[0].columns.get(target) if table.origin.spellings else None
    return metered_kind(spelling.unit or "") if spelling else None


def _savings_params(given: PortfolioParams, member: Member) -> SavingsParams:
    period = given.savings.period or Period()
    start = max(period.start or member.retrofit, member.retrofit, key=_wall_clock)
    own = {"name": member.meter[:LONGEST_NAME], "period": Period(start=start, end=period.end)}
    return given.savings.model_copy(update=own)
