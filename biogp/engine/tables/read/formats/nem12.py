"""NEM12, the interval data of Australian meters: a record for each channel, then one for each day.

The records are those of AEMO's Meter Data File Format Specification.
"""

import csv
import io
import re
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.arrays import Floats, Mask
from biogp.engine.common.problems import InputError, counted
from biogp.engine.tables.read.formats import channels
from biogp.engine.tables.read.part import Part
from biogp.engine.tables.time.zones import DAY, HOUR

# Some networks leave out the header, record 100.
# A spreadsheet may have saved it again, with another separator.
START = re.compile(rb'"?(?:100|200)"?([,;\t])(?: ?"?NEM12|[^\n]*\n\s*"?300"?\1"?\d{8}"?\1)', re.I)
CHANNEL_RECORD, DAY_RECORD, QUALITY_RECORD = "200", "300", "400"
UNUSED_RECORDS = ("100", "500", "900", "")  # the header, service orders, the end, a blank line
QUALITY = re.compile(r"[AEFNSV]\d*|", re.I)
NULL, NOT_MEASURED = "N", ("E", "F", "S")  # the last are an estimate and two kinds of substitute
MARKET_TIME, WESTERN_TIME = 10 * HOUR, 8 * HOUR
WESTERN_NMI = re.compile(r"WAAA|800[1-9]|801|802[01]")  # Western Power's and Horizon Power's
WESTERN_SENDER = re.compile(rb"100,[^\n]*,WPNTK")
UNITS = [prefix + unit for prefix in ("", "k", "M") for unit in ("Wh", "VArh", "VAh", "W", "VA")]
USUAL_CASE = {unit.lower(): unit for unit in UNITS}
ENERGY_SUFFIXES = tuple("ABCDEFJKLPQR")  # of active and reactive energy, in either direction


class Channel(NamedTuple):
    nmi: str  # the connection point
    suffix: str  # such as E1, drawn from the grid, or B1, sent to it
    unit: str

    @property
    def is_amount(self) -> bool:
        return self.unit.endswith("h") if self.unit else self.suffix.startswith(ENERGY_SUFFIXES)

    def header(self, with_nmi: bool) -> str:
        words = [self.nmi if with_nmi else "", self.suffix, f"({self.unit})" if self.unit else ""]
        return " ".join(filter(None, words))


@dataclass
class Day:
    values: Floats
    is_estimated: Mask
    updated: str  # digits, from the year to the second

    def mark(self, intervals: slice, quality: str) -> None:
        flag = quality[:1].upper()
        self.is_estimated[intervals] = flag in NOT_MEASURED
        if flag == NULL:
            self.values[intervals] = np.nan


class Records:
    """Each record belongs to the last one of a lower number."""

    def __init__(self) -> None:
        self.channels: dict[Channel, int] = {}
        self.days: dict[tuple[int, int], Day] = {}  # by channel and by midnight, in seconds
        self.repeated = 0
        self._channel: int | None = None
        self._day: Day | None = None
        self._intervals = 0  # in a day of the channel
        self._values = 0

    def add(self, kind: str = "", *fields: str) -> None:
        if kind == CHANNEL_RECORD:
            self._add_channel(fields)
        elif kind == DAY_RECORD:
            self._add_day(fields)
        elif kind == QUALITY_RECORD:
            self._add_quality(fields)
        elif kind not in UNUSED_RECORDS:
            raise InputError("it is no record of NEM12")

    def _add_channel(self, fields: tuple[str, ...]) -> None:
        nmi, _, register, suffix, _, _, unit, minutes = map(str.strip, fields[:8])
        if int(minutes) < 1 or 60 % int(minutes):
            raise InputError("its intervals do not divide an hour")
        channel = Channel(nmi, suffix or register or "value", USUAL_CASE.get(unit.lower(), unit))
        self._channel = self.channels.setdefault(channel, len(self.channels))
        limits.COLUMNS.check(len(self.channels))
        self._intervals, self._day = DAY // (60 * int(minutes)), None

    def _add_day(self, fields: tuple[str, ...]) -> None:
        if self._channel is None:
            raise InputError("no record 200 says what it measures")
        midnight = (date.fromisoformat(fields[0].strip()) - date(1970, 1, 1)).days * DAY
        day = self._day = _day(fields[1:], self._intervals)
        self._values = limits.NEM12_READINGS.check(self._values + self._intervals)
        earlier = self.days.get((self._channel, midnight))
        self.repeated += earlier is not None
        if earlier is None or day.updated >= earlier.updated:
            self.days[self._channel, midnight] = day

    def _add_quality(self, fields: tuple[str, ...]) -> None:
        first, last, quality = fields[:3]
        if self._day is None or not 1 <= int(first) <= int(last) <= self._intervals:
            raise InputError("it gives the quality of intervals that its day does not have")
        self._day.mark(slice(int(first) - 1, int(last)), quality.strip())


def _day(fields: tuple[str, ...], intervals: int) -> Day:
    """From the values, the quality, a reason's code and text, and the time of the last update."""
    if fields[0].isalpha():  # a day that was sent with no values
        fields = ("",) * intervals + fields
    cells = fields[:intervals]
    quality, _, _, updated = (*fields[intervals:], "", "", "", "")[:4]
    has_too_few = len(cells) < intervals or any(map(str.isalpha, cells))
    if has_too_few or not QUALITY.fullmatch(quality.strip()):
        raise InputError(f"it does not have the {intervals} values that its record 200 calls for")
    values = np.array([cell or "nan" for cell in cells], np.float64)
    day = Day(values, np.zeros(intervals, bool), updated.strip().ljust(14, "0"))
    day.mark(slice(None), quality.strip())
    return day


def read(text: bytes, notes: list[str]) -> Part:
    records = _records(text)
    if not records.days:
        raise InputError("The NEM12 file holds no readings.")
    nmis = {channel.nmi for channel in records.channels}
    headers = [channel.header(with_nmi=len(nmis) > 1) for channel in records.channels]
    if len({"time", *headers}) <= len(headers):
        raise InputError("The NEM12 file has channels that cannot be told apart.")
    offset = WESTERN_TIME if WESTERN_SENDER.match(text) else _standard_offset(nmis)
    notes.append(f"Read as NEM12, whose stamps keep UTC+{offset // HOUR} all year.")
    notes += _quality_notes(records)
    readings = channels.of_one_length(_readings(records), notes)
    starts, columns = channels.side_by_side(readings, headers)
    return Part(pl.DataFrame([channels.as_text("time", starts), *columns]), standard_offset=offset)


def _records(text: bytes) -> Records:
    records = Records()
    lines = csv.reader(io.TextIOWrapper(io.BytesIO(text), "utf-8"), skipinitialspace=True)
    try:
        for fields in lines:
            records.add(*fields)
    except limits.TooLargeError:
        raise
    except (ValueError, IndexError, csv.Error) as error:
        cause = error if isinstance(error, InputError) else "a field is missing or not valid"
        raise InputError(
            f"Line {lines.line_num:,} of the NEM12 file cannot be read: {cause}. "
            "Download it again, and send it as it came."
        ) from None
    return records


def _standard_offset(nmis: set[str]) -> int:
    offsets = {WESTERN_TIME if WESTERN_NMI.match(nmi) else MARKET_TIME for nmi in nmis}
    if len(offsets) > 1:
        raise InputError(
            "The NEM12 file has meters in Western Australia and elsewhere, which keep different "
            "clocks. Send them in separate files."
        )
    return offsets.pop()


def _quality_notes(records: Records) -> list[str]:
    days, notes = records.days.values(), []
    if missing := sum(int(np.isnan(day.values).sum()) for day in days):
        notes.append(f"Read {counted(missing, 'value')} that the file marks as null as missing.")
    if estimated := sum(int(day.is_estimated.sum()) for day in days):
        notes.append(f"Kept {counted(estimated, 'value')} marked as estimated or substituted.")
    if records.repeated:
        notes.append(f"Kept the later update of {counted(records.repeated, 'day')} sent twice.")
    return notes


def _readings(records: Records) -> pl.DataFrame:
    counts = np.array([len(day.values) for day in records.days.values()])
    channel, midnight = np.repeat(np.array(list(records.days)), counts, axis=0).T
    length = np.repeat(DAY // counts, counts)
    interval = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    columns = {
        "channel": channel,
        "start": midnight + interval * length,
        "length": length,
        "value": np.concatenate([day.values for day in records.days.values()]),
        "is_amount": np.array([each.is_amount for each in records.channels])[channel],
    }
    return pl.DataFrame(columns, nan_to_null=True)
