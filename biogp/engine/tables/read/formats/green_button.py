"""Green Button XML, the meter data of North American utilities, as a column for each channel."""

from collections import Counter
from typing import NamedTuple

import polars as pl

from biogp.engine.common import limits
from biogp.engine.common.problems import InputError, counted, listed
from biogp.engine.params.durations import spelt
from biogp.engine.tables.read.formats import channels, espi, espi_links, espi_time, several
from biogp.engine.tables.read.formats.channels import CHANNEL, LENGTH, START, VALUE
from biogp.engine.tables.read.formats.espi import Resource
from biogp.engine.tables.read.formats.espi_links import Stream
from biogp.engine.tables.read.part import Part
from biogp.engine.tables.time.zones import DAY, HOUR

# The codes of ESPI. Amounts add up over time, and rates do not.
AMOUNTS = {31: "J", 42: "m3", 71: "VAh", 72: "Wh", 73: "VArh", 119: "ft3", 128: "US gallons"}
AMOUNTS |= {130: "imperial gallons", 132: "Btu", 134: "litres", 169: "therm"}
RATES = {5: "A", 29: "V", 33: "Hz", 38: "W", 61: "VA", 63: "VAr", 65: "cos phi", 133: "Btu/h"}
COMMODITIES = {1: "electricity", 2: "electricity", 7: "gas", 8: "propane", 9: "water", 10: "steam"}
SERVICES = {0: "electricity", 1: "gas", 2: "water"}  # of a usage point
FLOWS = {1: "delivered", 4: "net", 19: "received", 20: "total"}
NOT_MEASURED = [7, 8, 9, 10, 12]  # qualities: edited, estimated (twice), questionable, projected
COST_DIGITS = 5  # a cost is a whole number with this many decimals, whatever the multiplier
LARGEST_POWER = 18  # of ten, in a multiplier
LATEST = 2**33  # seconds, in the year 2242. Milliseconds since 1970 are beyond it
WITHIN_AN_HOUR, DAILY, LONGER = "an hour or less", "a day", "several days"
NEARLY_A_DAY = (DAY - 2 * HOUR, DAY + 2 * HOUR)
BILLED = "overallConsumptionLastPeriod/"
STREAM = pl.col("stream")


class Measure(NamedTuple):
    point: Resource | None
    name: str
    unit: str | None


def read(text: bytes, notes: list[str], table: int | None) -> Part:
    resources = espi.resources(text)
    blocks = {block: own for block, own in espi_links.streams(resources).items() if block.readings}
    blocks = blocks or _bills(resources)
    if not blocks:
        raise InputError("The Green Button XML holds no readings. Download the usage data.")
    notes.append("Read as Green Button XML.")
    streams = {own: place for place, own in enumerate(dict.fromkeys(blocks.values()))}
    span, readings = _of_one_span(_readings(blocks, streams), table, notes)
    readings, measures = _in_channels(readings, [_measure(own) for own in streams], notes)
    if estimated := readings["quality"].is_in(NOT_MEASURED).sum():
        notes.append(f"Kept {counted(int(estimated), 'reading')} marked as estimated or doubtful.")
    readings, headers = _with_costs(readings, measures)
    if span == WITHIN_AN_HOUR:
        readings = channels.of_one_length(readings, notes)
    starts, columns = channels.side_by_side(readings, headers)
    clock = espi_time.local_time(resources, notes)
    times = [clock.stamps("time", starts)]
    if span == LONGER:
        times.append(clock.stamps("end", starts + _lengths(readings).to_numpy()))
    return Part(pl.DataFrame(times + columns))


def _bills(resources: list[Resource]) -> dict[Resource, Stream]:
    """Some feeds have only a summary of each bill. It stands for a block of one reading."""
    blocks, point = {}, None
    for each in resources:
        point = each if each.kind == "UsagePoint" else point
        if each.kind in espi.SUMMARIES and BILLED + "value" in each.fields:
            names = "billingPeriod/start", "billingPeriod/duration", BILLED + "value"
            reading = (*map(each.fields.get, (*names, "billLastPeriod")), None)
            own = {name.removeprefix(BILLED): text for name, text in each.fields.items()}
            block = Resource(espi.BLOCK, {}, 0, readings=[reading])
            blocks[block] = Stream(point, None, Resource("ReadingType", {}, 0, own))
    return blocks


def _measure(stream: Stream) -> Measure:
    own, point = stream.type, stream.point
    service = point.whole("ServiceCategory/kind") if point else None
    commodity = COMMODITIES.get(own.whole("commodity") or 0)
    commodity = commodity or SERVICES.get(-1 if service is None else service, "meter")
    name = f"{commodity} {FLOWS.get(own.whole('flowDirection') or 0, '')}".strip().capitalize()
    code = own.whole("uom")
    return Measure(point, name, (AMOUNTS | RATES).get(code, f"unit {code}") if code else None)


def _readings(blocks: dict[Resource, Stream], streams: dict[Stream, int]) -> pl.DataFrame:
    """A row for each, in its unit. One with no period of its own follows the one before."""
    rows = [reading for block in blocks for reading in block.readings]
    texts = pl.DataFrame(rows, dict.fromkeys(espi.READING_FIELDS, pl.String), orient="row")
    numbers = texts.select(pl.all().str.strip_chars().cast(pl.Float64, strict=False))
    of_blocks = pl.DataFrame(
        [_about(block, own.type) | {"stream": streams[own]} for block, own in blocks.items()],
        schema_overrides={"first": pl.Int64, "usual": pl.Int64},
    )
    of_rows = of_blocks.with_columns(place=pl.int_ranges("count")).explode("place")
    duration, power = pl.col("duration"), pl.col("power")
    length = pl.when(duration > 0).then(duration).otherwise("usual")
    scale = 10.0 ** power.abs()
    readings = numbers.hstack(of_rows).select(
        STREAM,
        "is_amount",
        pl.col("quality").cast(pl.Int64, strict=False),
        start=START.fill_null(pl.col("first") + pl.col("place") * length),
        length=length,
        value=pl.when(power < 0).then(VALUE / scale).otherwise(VALUE * scale),
        cost=(pl.col("cost") / 10**COST_DIGITS).round(COST_DIGITS),
    )
    is_timed = START.is_between(0, LATEST) & LENGTH.is_between(1, LATEST)
    if not readings.select(is_timed.fill_null(False).all()).item():
        raise InputError("A reading in the Green Button XML has no valid start or duration.")
    return readings.with_columns(_to_the_minute(START), _to_the_minute(LENGTH))


def _about(block: Resource, own: Resource) -> dict[str, int | None]:
    power = own.whole("powerOfTenMultiplier") or 0
    if abs(power) > LARGEST_POWER:
        raise InputError(f"The Green Button XML has a multiplier of 10 to the power {power}.")
    count = len(block.readings)
    return {
        "count": count,
        "first": block.whole("interval/start"),
        "usual": own.whole("intervalLength") or (block.whole("interval/duration") or 0) // count,
        "power": power,
        "is_amount": own.whole("uom") not in RATES,
    }


def _to_the_minute(seconds: pl.Expr) -> pl.Expr:
    """Some utilities start a day at 00:00:01, or end it at 23:59:59."""
    is_long = LENGTH > 60
    rounded = pl.when(is_long).then((seconds / 60).round() * 60).otherwise(seconds)
    return rounded.cast(pl.Int64)


def _of_one_span(
    readings: pl.DataFrame, table: int | None, notes: list[str]
) -> tuple[str, pl.DataFrame]:
    """Hours, days and bills cannot share rows. The most numerous are the first table."""
    spans = {length: _span(length) for length in readings["length"].unique().to_list()}
    of_rows = readings["length"].replace_strict(spans).alias("span")
    counts = of_rows.value_counts().sort("count", "span", descending=True).rows()
    names = [f"{counted(count, 'reading')} of {span}" for span, count in counts]
    span = counts[several.chosen(names, table, notes)][0]
    return span, readings.filter(of_rows == span)


def _span(length: int) -> str:
    if HOUR % length == 0:
        return WITHIN_AN_HOUR
    if length < NEARLY_A_DAY[0]:
        return spelt(length)
    return DAILY if length <= NEARLY_A_DAY[1] else LONGER


def _in_channels(
    readings: pl.DataFrame, measures: list[Measure], notes: list[str]
) -> tuple[pl.DataFrame, list[Measure]]:
    """Streams that measure the same at one place are one channel, unless they disagree."""
    kinds = {measure: place for place, measure in enumerate(dict.fromkeys(measures))}
    readings = readings.with_columns(
        kind=pl.Series([kinds[each] for each in measures])[readings["stream"]]
    )
    at_starts = readings.group_by("kind", START).agg(STREAM.n_unique(), VALUE.n_unique())
    disputed = at_starts.filter(STREAM > 1, VALUE > 1)["kind"].implode()
    is_disputed = pl.col("kind").is_in(disputed)
    first_alike = pl.when(is_disputed).then(STREAM).otherwise(STREAM.min().over("kind"))
    readings = readings.with_columns(channel=first_alike)
    firsts = readings["channel"].unique().sort().to_list()
    limits.COLUMNS.check(len(firsts))
    distinct = readings.unique(["channel", "start"], keep="last")
    if repeated := len(readings) - len(distinct):
        notes.append(f"Kept the later of {counted(repeated, 'reading')} sent twice.")
    distinct = distinct.with_columns(CHANNEL.rank("dense").cast(pl.Int64) - 1)
    found = [measures[first] for first in firsts]
    if unitless := {measure.name for measure in found if measure.unit is None}:
        notes.append(f"The file gives no unit for {listed(sorted(unitless))}.")
    return distinct, found


def _with_costs(readings: pl.DataFrame, measures: list[Measure]) -> tuple[pl.DataFrame, list[str]]:
    """The readings and their headers, with a further channel for each one's costs."""
    seen, headers = Counter[tuple[str, str | None]](), []
    for _, name, unit in measures:
        seen[name, unit] += 1
        numbered = f"{name} {seen[name, unit]}" if seen[name, unit] > 1 else name
        headers.append(f"{numbered} ({unit})" if unit else numbered)
    costs = readings.filter((pl.col("cost") != 0).any().over(CHANNEL))
    priced = costs["channel"].unique().sort().to_list()
    costs = costs.with_columns(
        CHANNEL.rank("dense").cast(pl.Int64) - 1 + len(headers), value="cost", is_amount=True
    )
    headers += ["Cost" if len(measures) == 1 else f"Cost {channel + 1}" for channel in priced]
    return pl.concat([readings, costs]), headers


def _lengths(readings: pl.DataFrame) -> pl.Series:
    """Of the bills, in the order of their starts."""
    bills = readings.select(START, LENGTH).unique().sort("start")
    if bills["start"].is_duplicated().any():
        raise InputError(
            "The Green Button XML has bills that start together and end apart. "
            "Download one meter at a time."
        )
    return bills["length"]
