"""Give each column its type: numbers or text. A model's columns keep the types that they had."""

from collections import Counter

import numpy as np
import polars as pl

from biogp.engine.common.arrays import Floats
from biogp.engine.common.problems import counted
from biogp.engine.tables.batches import rewritten
from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read import vocabulary
from biogp.engine.tables.read.digits import without
from biogp.engine.tables.read.numbers import NumberReader
from biogp.engine.tables.read.patterns import looks_like
from biogp.engine.tables.spelling import FileSpelling, Spelling, is_word
from biogp.engine.tables.table import LARGEST_EXACT, MAX_CATEGORIES, MOST_DISTINCT, is_long_id
from biogp.engine.tables.write import FORMULA_START

SENTINEL_GAP = 5  # a code for a missing value is this many times as large as any real one
ID_SAMPLE = 1000  # distinct large numbers, among which a long id is sought
MOST_CASED_LEVELS = 3 * MAX_CATEGORIES  # each may be in lower, upper and title case


def typed(
    frame: pl.DataFrame,
    dialect: str | None,
    options: ReadOptions,
    known: FileSpelling,
    notes: list[str],
) -> tuple[pl.DataFrame, FileSpelling]:
    """It empties `frame`, so that each column's text is freed as soon as it is read."""
    reader = NumberReader(frame, dialect, options, known, notes)
    columns, spellings = [], {}
    for series in map(frame.drop_in_place, frame.columns):
        own = known.columns.get(series.name)
        if own and own.type == "text":
            column, spelling = _as_levels(series, own), own
        elif (found := reader.read(series)) and (own or not _holds_ids(series, found[0])):
            column, spelling = _without_codes(*found, own, notes)
        else:
            column, spelling = _as_text(series, notes), Spelling(type="text")
        columns.append(column)
        spellings[series.name] = spelling
    return pl.DataFrame(columns), FileSpelling(columns=spellings)


def _holds_ids(cells: pl.Series, numbers: pl.Series) -> bool:
    """Long whole numbers are names, not amounts, if they repeat or float64 would merge any."""
    if cells.dtype != pl.String or not (numbers >= LARGEST_EXACT).any():
        return False
    large = cells.filter(numbers >= LARGEST_EXACT).unique(maintain_order=True)
    has_repeats = numbers.n_unique() <= MOST_DISTINCT * len(numbers)
    is_merged = large.cast(pl.Float64, strict=False).n_unique() < len(large)
    return (has_repeats or is_merged) and any(map(is_long_id, large.head(ID_SAMPLE)))


def _plain_text(series: pl.Series) -> pl.Series:
    series = without(series.str.strip_chars(), vocabulary.MISSING)
    return series.str.replace(f"^'{FORMULA_START}", "$1")


def _as_text(series: pl.Series, notes: list[str]) -> pl.Series:
    series = rewritten(series, _plain_text)
    if looks_like(series, f"^{vocabulary.STAMP}$"):
        return series
    lowered = series.str.to_lowercase()
    if lowered.is_in(["true", "false"]).all() or lowered.is_in(["yes", "no"]).all():
        return lowered
    if series.n_unique() > MOST_CASED_LEVELS or lowered.n_unique() == series.n_unique():
        return series
    words = [level for level, _ in Counter(series.drop_nulls()).most_common() if is_word(level)]
    commonest: dict[str, str] = {}
    for word in words:
        commonest.setdefault(word.lower(), word)
    if len(commonest) < len(words):
        notes.append(f"{series.name!r}: levels that differ only in case are one level.")
    return series.replace({word: commonest[word.lower()] for word in words})


def _as_levels(series: pl.Series, known: Spelling) -> pl.Series:
    """A category's cells. Programs respell a level such as "01" or "1" as 1.0, and mean it."""
    text = rewritten(series.cast(pl.String), _plain_text)
    if series.dtype == pl.Float64:
        text = text.str.strip_suffix(".0")
    levels = pl.Series(known.levels, dtype=pl.String)
    values = levels.cast(pl.Float64, strict=False)
    is_number = (values.abs() < LARGEST_EXACT).fill_null(False) & values.is_unique()
    if not is_number.any():
        return text
    meant = text.cast(pl.Float64, strict=False).replace_strict(
        values.filter(is_number), levels.filter(is_number), default=None, return_dtype=pl.String
    )
    return meant.fill_null(text)


def far_codes(values: Floats) -> list[float]:
    """The usual codes for a missing value that lie far beyond all of a column's other values."""
    others = values[np.isfinite(values) & ~np.isin(values, vocabulary.SENTINELS)]
    largest = np.abs(others).max(initial=0)
    return [code for code in vocabulary.SENTINELS if 0 < SENTINEL_GAP * largest < abs(code)]


def _without_codes(
    numbers: pl.Series, spelling: Spelling, known: Spelling | None, notes: list[str]
) -> tuple[pl.Series, Spelling]:
    numbers = numbers.rechunk()  # so that numpy needs no copy, here or later
    values = numbers.to_numpy()
    if known and known.missing_codes is not None:
        is_code = np.isin(values, known.missing_codes)
    else:
        is_code = np.isin(values, vocabulary.SENTINELS)
        if is_code.any():
            is_code = np.isin(values, far_codes(values))
    codes = np.unique(values[is_code]).tolist()
    for code in codes:
        cells = counted(int(np.sum(values == code)), "cell")
        notes.append(f"{numbers.name!r}: read {cells} of {code:g} as missing.")
    is_missing = is_code | ~np.isfinite(values)
    if is_missing.any():
        numbers = pl.Series(numbers.name, np.where(is_missing, np.nan, values), nan_to_null=True)
    return numbers, spelling.replace(missing_codes=tuple(codes))
