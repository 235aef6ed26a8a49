"""What a user can say about files: how to read one, and how to join several."""

import codecs
from functools import cache
from importlib.resources import files
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from biogp.engine.common.problems import InputError, listed, unknown
from biogp.engine.params.durations import Duration
from biogp.engine.params.fit import Where
from biogp.engine.params.strict import Strict

# The usual encodings of exported tables: UTF-8, then those of Windows for western Europe, central
# Europe, Cyrillic, Greek, Turkish, Japanese (Shift-JIS), Chinese (GBK and Big5) and Korean.
ENCODINGS = [
    *("utf-8", "windows-1252", "windows-1250", "windows-1251", "windows-1253", "windows-1254"),
    *("cp932", "gbk", "big5", "cp949"),
]
# Python's own codecs, in which no file is saved.
ESCAPE_CODECS = ["idna", "punycode", "unicode-escape", "raw-unicode-escape", "charmap"]


@cache
def zone_names() -> list[str]:
    """tzdata's own list. A system's folder also has `localtime` and more that is no zone."""
    names = files("tzdata").joinpath("zones").read_text("utf-8").split()
    return sorted(set(names) - {"Factory"})  # which stands for a zone that is yet to be set


def _known_zone(name: str) -> str:
    if name not in zone_names():
        raise unknown("time zone", name, zone_names())
    return name


def _known_encoding(name: str) -> str:
    try:
        codec = codecs.lookup(name).name
        "1".encode(codec)  # only a codec of text allows this
    except LookupError, ValueError:
        codec = None
    if codec is None or codec in ESCAPE_CODECS:
        raise InputError(
            f"There is no encoding {name[:200]!r}. Common ones are {listed(ENCODINGS)}."
        )
    return name


Zone = Annotated[str, AfterValidator(_known_zone), Field(examples=["America/Chicago"])]
Encoding = Annotated[str, AfterValidator(_known_encoding), Field(examples=["windows-1251"])]
DateOrder = Literal["dmy", "mdy", "ymd"]
Aggregate = Literal["sum", "mean"]


class ReadOptions(Strict):
    """Each settles something that a file may leave open."""

    header_row: int | None = Field(None, ge=0, le=10**8)
    """The row that holds the column names, counted from 1. With 0, there is none."""
    date_order: DateOrder | None = None
    decimal: Literal[".", ","] | None = None
    zone: Zone | None = None
    """The zone of stamps without an offset. Stamps with one are converted to it."""
    encoding: Encoding | None = None
    """Of a text file that is not UTF-8, UTF-16 or Windows-1252."""
    member: str | None = None
    """A file in a zip archive, by name."""
    sheet: str | int | None = None
    """A workbook's sheet: its name, or its number from 1."""
    table: int | None = Field(None, ge=1)
    """Which of several tables in one file, counted from 1."""
    time_column: str | None = None
    point_column: str | None = None
    """In a file of long rows, the column that names each value's point. Each becomes a column."""
    reshape: bool | None = None
    """With false, a row a day and long rows stay as they are."""
    stamp: Literal["start", "end"] | None = None
    """Whether a stamp marks the start or the end of its row's interval."""


class JoinOptions(Strict):
    interval: Duration | None = None
    """Coarsens the first dataset's rows to periods such as `1h` or `1d`."""
    zone: Zone | None = None
    aggregate: dict[str, Aggregate] = {}
    """How a column is coarsened: `sum` for energy, `mean` for power. `*` is every other."""
    add: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    """Registers that add up to one meter: `{"kwh": ["day", "night"]}`."""
    by: str | None = None
    """In long rows of several meters, the column that names them. Each has its own periods."""
    where: Where = {}
    """Keeps only the first dataset's rows with these values."""


def ask(message: str, option: str, choices: list[object], **about: object) -> InputError:
    """The error for an ambiguous file, which names the option that settles it."""
    return InputError(message, option=option, choices=choices, **about)
