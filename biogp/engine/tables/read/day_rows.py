"""Tables with a row a day and a column for each interval of it."""

import re
from collections import Counter

import numpy as np
import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.problems import counted, listed
from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read.date_counts import date_count
from biogp.engine.tables.read.hours import INTERVALS_A_DAY, usual_intervals
from biogp.engine.tables.read.patterns import looks_like
from biogp.engine.tables.read.vocabulary import HOUR_WORD, IS_NUMBER, MISSING, STAMP
from biogp.engine.tables.spelling import unused_name
from biogp.engine.tables.time.zones import DAY, HOUR
from biogp.engine.tables.units import spaced, unit_in_header, words

FEWEST_COLUMNS = 8  # the hours of a working day
HALF_HOURS = 48  # fewer numbered columns than a day has of these may be sensors or meters
ON_STEP = (
    0.8  # of the headers follow the one before by a step; the clocks may change between others
)
MOSTLY_FRACTIONS = 0.5  # of a measurement's values. The others are whole by chance
FEW_TIMES = 0.1  # of the stamps; if more have a time of day, the rows are no days
LEAST_SPAN = 7 * HOUR  # a shorter run of times is an experiment's, counted from its start
MOST_ROWS_A_CHANNEL = 0.9  # of all rows; with more distinct dates, a few are merely repeated
VALUE, CLOCK, NUMBER = "value", "time of day", "interval"
CLOCK_HEADER = re.compile(
    r"(?P<before>\D*?)(?P<hour>\d\d?)(?:[:h](?P<minute>\d\d)(?::00)?|(?= ?[ap]m\b))"
    r" ?(?P<half>[ap]\.?m\b\.?)?"
    r"(?P<range> ?(?:-|\u2013|to)? ?\d\d?[:h]\d\d(?::\d\d)? ?(?:[ap]\.?m\b\.?)?)?(?P<after>.*)",
    re.I,
)
NUMBERED_HEADER = re.compile(
    rf"(?P<before>{HOUR_WORD}|h|he|hour.?ending|period|interval|int|kw|k?wh)?"
    r"[ _]?(?P<number>\d{1,3})(?:\.0|h)?",
    re.I,
)
SECOND_TIME = re.compile(r"_\d$|\W*(dst|\(2\)|\*|[ab])$", re.I)  # the hour that comes twice
OF_THE_DAY = words(r"totaa?l[es]?|sum(me)?|gesamt\w*|daily|(max|min)(imum)?|peak|average|avg|mean")
WEATHER = re.compile(r"temp|°|humid|wind|degree|[hc]dd", re.I)
FRACTION = r"^-?\d*[.,]\d*[1-9]\d*$"
AFTER_MIDNIGHT = r"(?<![\d:+-])(?!0?0:00|12:00.*am)\d\d?:\d\d"  # a time, and no offset
FLAG_WORD = re.compile(r"flag|status|qual|type|\d:\d\d|^column_", re.I)
PLAIN_NUMBER = re.compile(r"h?_?\d+(\.0)?", re.I)  # which may as well be a sensor's


def melted(
    frame: pl.DataFrame, options: ReadOptions, kept: set[str], notes: list[str]
) -> pl.DataFrame | None:
    """A row an interval, or None for a table of another shape. A model's columns are `kept`."""
    if frame.width <= FEWEST_COLUMNS:
        return None
    labels = _clocks(frame.columns, bool(options.stamp)) or _numbers(frame.columns)
    if not labels or kept & labels.keys() or not any(map(_holds_dates, frame.drop(list(labels)))):
        return None
    first, *_ = labels
    unlabelled = [name for name in frame.columns if name not in labels]
    of_the_day = [*filter(_sums_up, unlabelled), *filter(_is_flag, unlabelled)]
    others = frame.drop(*labels, *set(of_the_day))
    may_be_sensors = len(labels) < HALF_HOURS and PLAIN_NUMBER.fullmatch(first)
    if may_be_sensors and not options.reshape and any(map(_is_measured, others)):
        return None
    limits.check_shape(len(frame) * len(labels), others.width + 2)
    is_numbered = isinstance(labels[first], int)
    cells = frame.select(list(labels))
    if len(set(cells.dtypes)) > 1:
        cells = cells.cast(pl.String)
    rows = np.repeat(np.arange(len(frame)), len(labels))
    columns = np.tile(np.arange(len(labels)), len(frame))
    values = pl.concat(cells.get_columns())[columns * len(frame) + rows]
    times = pl.Series(list(labels.values()), dtype=pl.Float64 if is_numbered else pl.String)
    time_header = unused_name(NUMBER if is_numbered else CLOCK, others.columns)
    value_header = unused_name(unit_in_header(first) or _unit(others) or VALUE, others.columns)
    long = others[rows].with_columns(times[columns].alias(time_header), values.alias(value_header))
    notes.append(f"Each row held a day in {counted(len(labels), 'column')}, which are now rows.")
    if of_the_day:
        notes.append(
            f"Left out what sums up a day or flags its values: {listed(of_the_day, most=5)}."
        )
    return long.filter(_exists(values, labels, len(frame)))


def names_intervals(cells: tuple[str | None, ...]) -> bool:
    """Whether a row is such a table's header, although most of its cells look like values."""
    names = [cell for cell in cells if cell]
    return len(names) > FEWEST_COLUMNS and bool(_clocks(names, False) or _numbers(names))


def channel_column(days: pl.DataFrame, melted: pl.DataFrame) -> str | None:
    """Where a date has several rows, the column that tells them apart, such as the direction."""
    shared = days.select(name for name in melted.columns if name in days.columns)
    date = next((each.name for each in shared if _holds_dates(each)), None)
    if date is None or shared[date].n_unique() > MOST_ROWS_A_CHANNEL * len(days):
        return None
    others = [each.name for each in shared.drop(date) if each.n_unique() <= len(days) / 2]
    keys = [name for name in others if shared.n_unique([date, name]) == len(days)]
    return min(keys, key=lambda name: shared[name].n_unique(), default=None)


def _sums_up(header: str) -> bool:
    return bool(OF_THE_DAY.search(spaced(header))) and not WEATHER.search(header)


def _is_measured(series: pl.Series) -> bool:
    """Numbers with fractions, which differ from day to day."""
    cells = series.cast(pl.String)
    has_fractions = looks_like(cells, IS_NUMBER) and looks_like(cells, FRACTION, MOSTLY_FRACTIONS)
    return has_fractions and series.n_unique() > len(series) / 2


def _clocks(headers: list[str], as_written: bool) -> dict[str, str | int]:
    """Each interval's header, with the time of day at which it starts, or else `as_written`."""
    matches = {name: match for name in headers if (match := CLOCK_HEADER.fullmatch(name))}
    if len(matches) < FEWEST_COLUMNS:
        return {}
    wordings = {
        name: (match["before"], SECOND_TIME.sub("", match["after"]))
        for name, match in matches.items()
    }
    usual = Counter(wordings.values()).most_common(1)[0][0]
    matches = {name: match for name, match in matches.items() if wordings[name] == usual}
    if len(matches) < FEWEST_COLUMNS:
        return {}
    seconds = np.array([_seconds(match) for match in matches.values()])
    step = int(np.median(np.diff(seconds)))
    if step <= 0 or np.mean(np.diff(seconds) % DAY == step) < ON_STEP:
        return {}
    are_ranges = any(match["range"] for match in matches.values())
    if step > 60:
        seconds += 60 * ((seconds + 60) % step == 0)  # 23:59 stands for midnight
    are_ends = seconds[0] == step and not are_ranges and (seconds % DAY == 0).any()
    starts = (seconds - step * are_ends) % DAY
    in_order = pl.Series(starts).unique(maintain_order=True)
    if np.ptp(starts) < LEAST_SPAN or not in_order.is_sorted():
        return {}  # a row that runs past midnight does not say which of its days it names
    times = starts + step * (are_ends and as_written)
    return dict(zip(matches, map(_clock, times), strict=True))


def _clock(seconds: int) -> str:
    return f"{seconds // HOUR:02}:{seconds % HOUR // 60:02}"


def _seconds(clock: re.Match[str]) -> int:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * clock["half"].lower().startswith("p")
    return hour * HOUR + int(clock["minute"] or 0) * 60


def _numbers(headers: list[str]) -> dict[str, str | int]:
    """Headers that number a whole day's intervals. From 0, they are times of day."""
    matches = {name: match for name in headers if (match := NUMBERED_HEADER.fullmatch(name))}
    numbers = [int(match["number"]) for match in matches.values()]
    prefixes = {(match["before"] or "").lower() for match in matches.values()}
    may_be_meters = len(numbers) < HALF_HOURS and any(map(unit_in_header, prefixes))
    if not usual_intervals(len(numbers)) or len(prefixes) > 1 or may_be_meters:
        return {}
    if len(numbers) in INTERVALS_A_DAY and numbers == list(range(len(numbers))):
        return {name: _clock(DAY * place // len(numbers)) for place, name in enumerate(matches)}
    count_from_1 = numbers == list(range(1, len(numbers) + 1))
    return dict(zip(matches, numbers, strict=True)) if count_from_1 else {}


def _holds_dates(series: pl.Series) -> bool:
    """With no time of day but midnight."""
    if date_count(series.cast(pl.Float64, strict=False), False) == "spreadsheet_days":
        return True
    if series.dtype != pl.String:
        return False
    is_spelt = looks_like(series, f"^{STAMP}$") and not looks_like(series, IS_NUMBER)  # as 3.78 is
    is_dated = is_spelt or looks_like(series, r"^(19|20)\d{6}$")
    return is_dated and not looks_like(series, AFTER_MIDNIGHT, FEW_TIMES)


def _is_flag(header: str) -> bool:
    """Beside each interval may stand its quality."""
    names_an_interval = CLOCK_HEADER.fullmatch(header) or re.fullmatch(r".*\D\d{1,3}", header)
    return bool(names_an_interval and FLAG_WORD.search(header))


def _unit(frame: pl.DataFrame) -> str | None:
    """From a column such as `Units`, which says kWh in every row."""
    for series in frame:
        if series.dtype == pl.String and series.n_unique() == 1:
            cell = str(series[0])
            if (unit_in_header(cell) or "").lower() == cell.lower():
                return unit_in_header(cell)
    return None


def _exists(values: pl.Series, labels: dict[str, str | int], days: int) -> pl.Series:
    """Columns for the hour that comes twice are empty on other days, as a short day's last are."""
    cells = values.cast(pl.String).str.to_lowercase()
    is_filled = (~cells.is_in(MISSING)).fill_null(False).to_numpy().reshape(days, len(labels))
    times = pl.Series(list(labels.values()))
    if times.dtype == pl.String:
        return pl.Series((is_filled | times.is_first_distinct().to_numpy()).ravel())
    is_filled_later = np.logical_or.accumulate(is_filled[:, ::-1], axis=1)[:, ::-1]
    return pl.Series(is_filled_later.ravel())
