"""From bytes to text. Text that is not what its writer meant is refused."""

import codecs
import re
from itertools import islice

import charset_normalizer

from biogp.engine.common.problems import InputError
from biogp.engine.tables.options import ENCODINGS, ask
from biogp.engine.tables.spelling import FileSpelling

# A header or two among numbers is too little for any library to tell other encodings apart.
UNASKED = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
BINARY = "The file is binary. Save the table as CSV, xlsx or Parquet."
CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19]")

# Windows-1252 has a character for nearly every byte, so other scripts decode without an error.
# They then come out as heaps of accents and signs, which no western language writes.
_LETTER = "[À-ÖØ-öø-ÿŠŒŽšœžŸ]"
_QUOTE_OR_BLANK = r"[\xa0\xad«»\u2013\u2014\u2018\u2019“”„…®™\xb4]"
_SIGN = "[°ºª²³¹µ€£¥¢§©±\xd7÷·•‰½¼¾Øø¿¡†‡]"
WESTERN = re.compile(
    rf"{_QUOTE_OR_BLANK}*(?:{_LETTER}|(?:{_SIGN}{_QUOTE_OR_BLANK}*){{0,3}}){_QUOTE_OR_BLANK}*"
)
WESTERN_IN_A_WORD = re.compile(rf"{_QUOTE_OR_BLANK}*[¿¡]?{_LETTER}{{1,3}}{_QUOTE_OR_BLANK}*")
# UTF-8's own pairs, letters of central Europe that come out as a sign inside a word, and the
# Cyrillic for square and cubic metres.
NEVER_WESTERN = re.compile(r"[ÂÃ][\xa0-¿]|[a-z][¿¹¾][a-z]|[a-ln-z]³[a-z]|ì[23]")
BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
SAMPLE_RUNS = 5000  # so that a long file takes no longer to judge
LONGEST_RUN = 12  # no western text has more such characters in a row
GARBLED_SHARE = 0.2  # of the distinct runs beyond ASCII. Fewer are slips in western text
EXAMPLE_LENGTH = 20


def as_utf8(raw: bytes, encoding: str | None, known: FileSpelling) -> bytes:
    text = _recoded(raw, known) if encoding is None else _recoded_from(raw, encoding)
    if b"\0" in text:
        raise InputError(BINARY)
    return text.removeprefix(codecs.BOM_UTF8)


def _recoded_from(raw: bytes, encoding: str) -> bytes:
    try:
        return raw.decode(encoding).encode(errors="replace")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise _ask(f"Line {line:,} is not in the encoding {encoding}.") from None


def _recoded(raw: bytes, known: FileSpelling) -> bytes:
    matches = charset_normalizer.from_bytes(raw, cp_isolation=UNASKED, threshold=1.0)
    # Its ranking is for prose. Among numbers it may put Windows-1252 above valid UTF-8, and
    # UTF-16, in which a table's digits have zero bytes, above both.
    has_zeros = b"\0" in raw
    possible = [each for each in matches if each.encoding.startswith("utf_16") == has_zeros]
    match = min(possible, key=lambda each: each.encoding != "utf_8", default=None)
    problem = "The file's encoding is not UTF-8, UTF-16 or Windows-1252"
    if match is None:
        raise InputError(BINARY) if CONTROL_BYTE.search(raw) else _ask(f"{problem}.")
    if match.encoding == "utf_8":
        return raw.removeprefix(codecs.BOM_UTF8)
    text = str(match)
    if match.encoding == "cp1252" and (example := _garbled(text, known)):
        raise _ask(f"{problem}, it seems: some of its text comes out as {example!r}.")
    return text.encode(errors="replace")


def _ask(problem: str) -> InputError:
    message = (
        f"{problem} Name the right one with `encoding`, such as cp932 for Shift-JIS, gbk or "
        "windows-1251, or save the file as UTF-8."
    )
    return ask(message, "encoding", [*ENCODINGS])


def _garbled(text: str, known: FileSpelling) -> str | None:
    """An example, if much of the text is not western. A model's own headers are as it has them."""
    if any(not name.isascii() and name in text for name in known.columns):
        return None
    is_western = {}
    for run in islice(BEYOND_ASCII.finditer(text), SAMPLE_RUNS):
        around = text[max(run.start() - 1, 0) : run.end() + 1]
        is_western[run[0]] = _is_western(run[0], around)
    garbled = [run for run, is_so in is_western.items() if not is_so]
    return garbled[0][:EXAMPLE_LENGTH] if len(garbled) > GARBLED_SHARE * len(is_western) else None


def _is_western(run: str, around: str) -> bool:
    if len(run) > LONGEST_RUN or NEVER_WESTERN.search(around):
        return False
    is_in_a_word = re.search("[a-zA-Z]", around) is not None
    return bool(WESTERN.fullmatch(run) or (is_in_a_word and WESTERN_IN_A_WORD.fullmatch(run)))
