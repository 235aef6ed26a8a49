"""Read text as numbers. A column has one decimal mark and one unit, never one a cell."""

import numpy as np
import polars as pl

from biogp.engine.common.problems import InputError, counted
from biogp.engine.tables.batches import thinned
from biogp.engine.tables.options import ReadOptions, ask
from biogp.engine.tables.read import digits, vocabulary
from biogp.engine.tables.read.digits import NO_NUMBER, OTHER_MARK, ByMark, are_all_in
from biogp.engine.tables.read.patterns import any_contains, looks_like
from biogp.engine.tables.spelling import TYPED, FileSpelling, Mark, Spelling

STRAY_SHARE = 0.1  # of a number column's cells may be something else, and one always may
LEAST_NUMBERS = 0.25  # of a sample must look like numbers, for a column to be tried as such
MOST_MISSING_WORDS = 20  # that a model remembers of a column, so that its file stays small
MOST_PHRASES = 3  # of a file's own for a missing value. More words are a category's levels
# So many distinct numbers are measurements. Whole ones may be floors, grades or months.
VARIED_FRACTIONS, VARIED_WHOLE_NUMBERS = 5, 15
SAMPLE_CELLS = 1000  # enough to show a column's mark, and quick for a column of any length
CLEAR_POINT = r"\.([0-9]{0,2}|[0-9]{4,})$|^-?0?\.|[0-9]{4}\."  # one that cannot part thousands


class NumberReader:
    """Reads the columns of one file, which are evidence for each other's decimal mark."""

    def __init__(
        self,
        frame: pl.DataFrame,
        dialect: str | None,
        options: ReadOptions,
        known: FileSpelling,
        notes: list[str],
    ) -> None:
        self._dialect, self._given, self._notes = dialect, options.decimal, notes
        self._known = {name: own for name, own in known.columns.items() if own.type == "number"}
        texts = {name for name, own in known.columns.items() if own.type == "text"}
        self._possible = {
            series.name: _possible_marks(series)
            for series in frame
            if series.dtype == pl.String and series.name not in texts
        }
        # The marks that some column of the file can only be read with.
        self._certain = {min(marks) for marks in self._possible.values() if len(marks) == 1}
        self._mark_of_file = min(self._certain) if len(self._certain) == 1 else None

    def read(self, series: pl.Series) -> tuple[pl.Series, Spelling] | None:
        """None for a column that does not hold numbers."""
        if series.dtype == pl.Float64:
            return series, Spelling(type="number")
        known = self._known.get(series.name)
        if not (known or self._possible[series.name]):
            return None
        plain = series.cast(pl.Float64, strict=False)
        is_plain = plain.count() == series.count()
        is_plain = is_plain or are_all_in(series.filter(plain.is_null()), vocabulary.MISSING)
        if is_plain and self._dialect == TYPED:
            return plain, Spelling(type="number")
        if is_plain and self._expected_mark(known) == ".":
            mark = self._shown_mark(series, ".")
            return plain, Spelling(type="number", decimal=mark, dialect=self._dialect)
        return self._read_spelt(series, known)

    def _read_spelt(
        self, series: pl.Series, known: Spelling | None
    ) -> tuple[pl.Series, Spelling] | None:
        name = series.name
        bare, unit = digits.bare_cells(series, known)
        bare, traces = digits.with_traces_as_zero(bare)
        bare, flagged = digits.without_flags(bare, known)
        by_mark = digits.by_mark(bare)
        mark = self._given or self._choose_mark(by_mark, bare, known)
        numbers = by_mark[mark]
        is_stray = numbers.is_null() & bare.is_not_null()
        strays, most_strays = bare.filter(is_stray), max(STRAY_SHARE * bare.count(), 1)
        too_many = not known and _count_odd(strays, numbers) > most_strays
        if too_many or (len(strays) and not numbers.count()):
            return None
        others = bare.filter(is_stray & by_mark[OTHER_MARK[mark]].is_not_null())
        if len(others):
            raise InputError(
                f"The column {name!r} has {mark!r} as its decimal mark, but also {others[0]!r}."
            )
        if bare.count() < series.count():
            absent = series.filter(series.str.to_lowercase().is_in(vocabulary.ABSENT))
            strays = pl.concat([strays, absent])
        self._note(strays, "as missing")
        self._note(traces, "(a trace, too little to measure) as 0")
        self._note(flagged, "as the number before the mark of quality")
        if mark == "," and any_contains(bare, ","):
            self._notes.append(f"{name!r} has a decimal comma.")
        words = series.filter(is_stray).unique(maintain_order=True)
        return numbers, Spelling(
            type="number",
            decimal=self._shown_mark(bare, mark),
            dialect=self._dialect,
            unit=unit,
            missing_words=tuple(words.head(MOST_MISSING_WORDS)),
            has_flags=len(flagged) > 0,
        )

    def _note(self, cells: pl.Series, how: str) -> None:
        if len(cells):
            count = counted(len(cells), "cell")
            self._notes.append(f"{cells.name!r}: read {count} such as {cells[0][:20]!r} {how}.")

    def _remembered_mark(self, known: Spelling | None) -> Mark | None:
        """A file with another separator was saved by another program, perhaps with another mark."""
        if known is None:
            return None
        if known.dialect is None:
            return None if self._dialect == known.decimal else known.decimal
        return known.decimal if self._dialect in (None, known.dialect) else None

    def _expected_mark(self, known: Spelling | None) -> Mark | None:
        """The mark to take where a column's own cells allow both."""
        if mark := self._given or self._remembered_mark(known):
            return mark
        if self._certain:
            return self._mark_of_file
        return "." if self._favours_points(known) else None

    def _favours_points(self, known: Spelling | None) -> bool:
        """Semicolons are what spreadsheets use where the comma is the decimal mark."""
        return self._dialect != ";" and not (known and known.decimal == ",")

    def _choose_mark(self, by_mark: ByMark, bare: pl.Series, known: Spelling | None) -> Mark:
        best = _best_marks(by_mark)
        remembered = self._remembered_mark(known)
        if remembered and remembered in best:
            return remembered
        is_ambiguous = by_mark["."] != by_mark[","]
        if not is_ambiguous.any() or (len(best) == 1 and not remembered):
            return best[0]
        example = bare.filter(is_ambiguous)[0]
        if not remembered and self._mark_of_file:
            return self._mark_of_file
        # Every mark has three digits after it. Only a thousands mark comes and goes with the size.
        is_grouped = bare.str.contains(r"^-?\d{3}$").any()
        if not remembered and self._favours_points(known) and ("." in example or is_grouped):
            return "."
        message = (
            f"In {bare.name!r}, {example!r} may have a decimal or a thousands mark. "
            "Say which with `decimal`."
        )
        raise ask(message, "decimal", [".", ","], column=bare.name, example=example)

    def _shown_mark(self, cells: pl.Series, mark: Mark) -> Mark | None:
        """The mark to remember. A column of whole numbers has that of its file, if any."""
        if self._given or any_contains(cells, "[.,]"):
            return mark
        return self._mark_of_file or ("." if self._dialect == "," else None)


def _phrases(cells: pl.Series) -> list[str]:
    """The distinct cells that have no digit, if they are few enough to stand for missing values."""
    words = cells.filter(~cells.str.contains(r"\d")).unique().to_list()
    unlisted = [word for word in words if word.lower() not in NO_NUMBER]
    return words if len(unlisted) <= MOST_PHRASES else []


def _count_odd(strays: pl.Series, numbers: pl.Series) -> int:
    """The strays that speak for a category. Beside measurements, a repeated phrase does not."""
    if strays.is_empty():
        return 0
    distinct = numbers.drop_nulls().unique()
    are_whole = (distinct == distinct.round()).all()
    if len(distinct) < (VARIED_WHOLE_NUMBERS if are_whole else VARIED_FRACTIONS):
        return len(strays)
    return int((~strays.is_in(_phrases(strays))).sum())


def _sample(series: pl.Series) -> pl.Series:
    """Cells from all along a column, but for any phrase that fills much of it."""
    sample = thinned(series, SAMPLE_CELLS)
    plain_numbers = np.isfinite(sample.cast(pl.Float64, strict=False).to_numpy()).sum()
    if sample.count() - plain_numbers <= STRAY_SHARE * sample.count():
        return sample
    phrases = _phrases(sample)
    if not phrases or sample.is_in(phrases).sum() <= STRAY_SHARE * sample.count():
        return sample
    others = series.filter(~series.is_in(phrases))
    return thinned(others, SAMPLE_CELLS) if len(others) else sample


def _best_marks(by_mark: ByMark) -> list[Mark]:
    """Those that read the most cells."""
    most = max(each.count() for each in by_mark.values())
    return [mark for mark, each in by_mark.items() if each.count() == most]


def _possible_marks(series: pl.Series) -> list[Mark]:
    """The decimal marks that a column can be read with; none if it is mostly not numbers."""
    sample = _sample(series)
    if sample.cast(pl.Float64, strict=False).count() == sample.count():
        return ["."] if any_contains(sample, CLEAR_POINT) else [".", ","]
    if not looks_like(sample, vocabulary.IS_NUMBER, LEAST_NUMBERS):
        return []
    bare, _ = digits.bare_cells(sample, None)
    bare, _ = digits.without_flags(bare, None)
    by_mark = digits.by_mark(bare)
    best = _best_marks(by_mark)
    return best if 2 * by_mark[best[0]].count() >= bare.count() else []
