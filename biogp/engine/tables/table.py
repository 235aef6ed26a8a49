"""A table as it was read: typed columns, its clock, and notes that account for every choice."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
import polars as pl
from pydantic import BaseModel

from biogp.engine.common import limits
from biogp.engine.common.arrays import Integers, Mask
from biogp.engine.common.problems import unknown
from biogp.engine.tables.options import Aggregate, JoinOptions, ReadOptions
from biogp.engine.tables.spelling import FileSpelling, Frozen

ColumnType = Literal["number", "category", "time", "text"]
MAX_CATEGORIES = 60  # room for the weeks of a year. Each level is an input of a fit
MOST_DISTINCT = 2 / 3  # of the cells, in a column whose values repeat
LARGEST_EXACT = 2**53  # beyond this, float64 takes neighbouring whole numbers for one
EXACT_DIGITS = 15  # float64 keeps any number of so many
# Columns of `Table.extra`.
OFFSET = "offset"  # seconds from UTC to each stamp's local time
STANDARD = "standard offset"  # likewise, where only the format of the file tells it
START, END = "start", "end"  # of each row's period, where a join has fixed them
DAILY = "daily "  # + a column: its mean on each day of a bill
FILLED = "filled "  # + a column: whether its value was interpolated
FAULT = "fault "  # + a column: what was wrong with the finer readings that it was made from


class Column(BaseModel):
    name: str
    type: ColumnType
    missing: int


class Dating(Frozen):
    """How the one date of a long period, such as a bill, tells its start and its end."""

    stamp: Literal["start", "end"]
    is_calendar_month: bool


class Origin(Frozen):
    """How a table came from its files, so that new files can be treated alike."""

    # These two have one for each series: a file, and those that continue it.
    options: list[ReadOptions] = [ReadOptions()]
    spellings: list[FileSpelling] = []
    file_options: list[ReadOptions] = []  # for each file, if there were several
    join: JoinOptions | None = None
    joined_columns: list[str] = []  # those that are not from the first file
    resampled: list[str] = []  # those of them that were averaged into its periods, or repeated
    coarsened: dict[str, Aggregate | None] = {}  # None where the user did not say how
    native_step: int | None = None  # seconds between the first file's rows, before coarsening
    unusable: dict[str, str] = {}  # meters of long rows that could not be given periods, and why
    # What a model settles for new rows that may be too few to show it.
    running_totals: list[str] | None = None  # the columns whose differences were summed
    day_lists: list[int] = []  # the files, counted from 1, that list only special days
    inclusive_ends: bool = False  # whether a period's end date is one of its days
    dating: Dating | None = None

    @property
    def zone(self) -> str | None:
        """That of the table's stamps, if the user named one."""
        return (self.join and self.join.zone) or self.options[0].zone

    @property
    def of_each_file(self) -> list[ReadOptions]:
        return self.file_options or self.options

    def of(self, columns: Collection[str]) -> Self:
        """For a table with only these columns."""
        spellings = list(self.spellings)
        if spellings:
            own = spellings[0].columns.items()
            kept = {name: each for name, each in own if name in columns or each.type == "time"}
            spellings[0] = spellings[0].replace(columns=kept)
        join = self.join
        if join:
            aggregate = {name: how for name, how in join.aggregate.items() if name in columns}
            join = join.model_copy(update={"aggregate": aggregate})
        return self.replace(
            spellings=spellings,
            join=join,
            joined_columns=[name for name in self.joined_columns if name in columns],
            coarsened={name: how for name, how in self.coarsened.items() if name in columns},
        )


@dataclass(frozen=True)
class Piece:
    """Some columns of a table, in some of its rows or in all."""

    columns: tuple[str, ...]
    rows: Integers | None = None


@dataclass
class Table:
    """Numbers are Float64, and a missing value is null, never NaN. Stamps are local times."""

    frame: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    time: str | None = None  # the column that dates the rows
    origin: Origin = field(default_factory=Origin)
    extra: dict[str, pl.Series] = field(default_factory=dict)  # what the user does not see

    def __getitem__(self, name: str) -> pl.Series:
        return column_of(self.frame, name)

    def __len__(self) -> int:
        return self.frame.height

    def number_columns(self) -> list[str]:
        return [series.name for series in self.frame if series.dtype == pl.Float64]

    def take(self, rows: Mask | Integers) -> Self:
        which = pl.Series(rows)
        which = which.arg_true() if which.dtype == pl.Boolean else which
        extra = {name: series[which] for name, series in self.extra.items()}
        return replace(self, frame=self.frame[which], extra=extra)

    def extras_of(self, columns: Collection[str]) -> dict[str, pl.Series]:
        """What is kept out of sight about these columns, and with the time about all rows."""
        names = [kind + name for name in columns for kind in (DAILY, FILLED, FAULT)]
        names += [OFFSET, STANDARD, START, END] if self.time in columns else []
        return {name: self.extra[name] for name in names if name in self.extra}

    def of_pieces(self, pieces: Sequence[Piece]) -> Self:
        """They have the same rows."""
        wanted = {name for piece in pieces for name in piece.columns}
        columns = sorted(wanted, key=self.frame.get_column_index)
        frame = self.frame.select(map(self.frame.get_column, columns))
        origin = self.origin.of(wanted)
        table = replace(self, frame=frame, origin=origin, extra=self.extras_of(columns))
        return table if pieces[0].rows is None else table.take(pieces[0].rows)

    def columns(self) -> list[Column]:
        return [
            Column(name=series.name, type=type_of(series), missing=series.null_count())
            for series in self.frame
        ]

    def stamps(self) -> pl.Series:
        """The time column in ISO 8601, with offsets where they are known."""
        text = iso(self[str(self.time)])
        if OFFSET not in self.extra:
            return text
        offsets = self.extra[OFFSET]
        spelt = {seconds: spelt_offset(seconds) for seconds in offsets.drop_nulls().unique()}
        return text + offsets.replace_strict(spelt, default=None, return_dtype=pl.String)

    def span(self) -> dict[str, str] | None:
        """The time column, with its first and last stamps."""
        if self.time is None or not self[self.time].count():
            return None
        ends = self.take(np.array([self[self.time].arg_min(), self[self.time].arg_max()])).stamps()
        return {"column": self.time, "start": ends[0], "end": ends[1]}

    def as_read(self) -> pl.DataFrame:
        """The frame with its times as text."""
        times = [iso(series) for series in self.frame if series.dtype.is_temporal()]
        frame = self.frame.with_columns(times)
        return frame.with_columns(self.stamps()) if self.time else frame


def column_of(frame: pl.DataFrame, name: str) -> pl.Series:
    """For a name that a user gave."""
    series: pl.Series | None = frame.get_column(name, default=None)
    if series is None:
        raise unknown("column", name, frame.columns)
    return series


def rows_by_name(names: pl.Series) -> dict[str, Integers]:
    """The rows of each value of a column of ids, in the order of their first. 17 is "17"."""
    text = names.cast(pl.String)
    text = text.str.strip_suffix(".0") if names.dtype == pl.Float64 else text
    limits.NAMES.check(text.n_unique() - text.has_nulls())
    rows = pl.DataFrame({"name": text}).with_row_index().drop_nulls()
    groups = rows.partition_by("name", maintain_order=True)
    return {each["name"][0]: each["index"].to_numpy().astype(np.int64) for each in groups}


def is_long_id(text: str) -> bool:
    """Whether text is a whole number with more digits than float64 keeps, not just many zeros."""
    is_whole = text.isascii() and text.isdigit()
    return is_whole and len(text.strip("0")) > EXACT_DIGITS and float(text) >= LARGEST_EXACT


def spelt_offset(seconds: int) -> str:
    hours, minutes = divmod(abs(seconds) // 60, 60)
    return f"{'-' if seconds < 0 else '+'}{hours:02}:{minutes:02}"


def iso(times: pl.Series) -> pl.Series:
    return times.dt.to_string("%H:%M:%S" if times.dtype == pl.Time else "%Y-%m-%dT%H:%M:%S%.f")


def type_of(series: pl.Series) -> ColumnType:
    if series.dtype == pl.Float64:
        return "number"
    if series.dtype.is_temporal():
        return "time"
    values = series.drop_nulls()
    repeats = values.n_unique() <= min(MAX_CATEGORIES, MOST_DISTINCT * len(values))
    return "category" if repeats else "text"
