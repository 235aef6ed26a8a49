"""From cells of text to their digits, and from digits to numbers under a decimal mark."""

import re
from functools import cache

import polars as pl

from biogp.engine.common.problems import InputError
from biogp.engine.tables.read import vocabulary
from biogp.engine.tables.spelling import Mark, Spelling

OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}
NO_NUMBER = vocabulary.MISSING + vocabulary.MISSING_AMONG_NUMBERS
DIGIT = "[0-9]"  # a pattern with the digits of all scripts takes far longer to compile
BARE = r"^-?[0-9.,]*[0-9]$"
WITH_UNIT = rf"^(.*\d)({vocabulary.UNIT})$"
ByMark = dict[Mark, pl.Series]  # a column's numbers under each decimal mark


def without(series: pl.Series, markers: list[str]) -> pl.Series:
    """With null in place of the markers, in any case."""
    return series.set(series.str.to_lowercase().is_in(markers).fill_null(False), None)


def are_all_in(cells: pl.Series, markers: list[str]) -> bool:
    """Whether each cell is null, or one of the markers in any case."""
    cells = cells.drop_nulls()
    if len(cells) and cells[0].lower() not in markers:
        return False  # which spares a long column of other cells the search for distinct ones
    return all(cell.lower() in markers for cell in cells.unique().to_list())


def bare_cells(series: pl.Series, known: Spelling | None) -> tuple[pl.Series, str | None]:
    """Cells without what stands around their digits (signs of money, blanks), and their unit."""
    known_unit = known.unit if known else None
    if known and known.missing_words:
        series = without(series, [word.lower() for word in known.missing_words])
    is_bare = series.str.contains(BARE)
    others = series.filter(~is_bare)
    if are_all_in(others, NO_NUMBER):  # as in most columns, which are spared the steps below
        return series.set(~is_bare, None) if len(others) else series, known_unit
    series = without(series.str.normalize("NFKC").str.strip_chars(), NO_NUMBER)
    series = series.str.replace(r'^="(.*)"$', "$1")
    series = series.str.replace_all(rf"\s*(?:{vocabulary.CURRENCY})\s*", "")
    unit = _shared_unit(series, known_unit)
    if unit:
        series = series.str.replace(WITH_UNIT, "$1")
    series = series.str.replace_all(rf"{vocabulary.GROUP_BLANKS}(\d{{3}})", "$1")
    series = series.str.replace("\u2212", "-")
    return series.str.replace(r"^\((.*)\)$|^([\d.,]+)-$", "-$1$2"), unit  # (12) and 12- are -12


def _shared_unit(series: pl.Series, known: str | None) -> str | None:
    units = series.str.extract(WITH_UNIT, 2).drop_nulls().str.strip_chars().unique().sort()
    if known is None:
        return units[0] if len(units) == 1 else None
    for unit in units:
        is_milli_for_mega = {unit[0], known[0]} == {"m", "M"}
        if unit.lower() != known.lower() or is_milli_for_mega:
            raise InputError(
                f"The model has {series.name!r} in {known}, and these rows have {unit}. "
                "Convert them."
            )
    return known


def with_traces_as_zero(bare: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The cells, and those of them that were traces of rain or snow."""
    if not re.search(vocabulary.PRECIPITATION, bare.name):
        return bare, bare.clear()
    is_trace = bare.is_in(vocabulary.TRACE).fill_null(False)
    return bare.set(is_trace, "0"), bare.filter(is_trace)


def without_flags(bare: pl.Series, known: Spelling | None) -> tuple[pl.Series, pl.Series]:
    """The cells, and those that had a flag. A letter that most cells have is a unit: 230V."""
    flagged = bare.filter(bare.str.contains(vocabulary.FLAGGED))
    are_flags = known.has_flags if known else 2 * len(flagged) < bare.count()
    if not (are_flags and len(flagged)):
        return bare, bare.clear()
    return bare.str.replace(vocabulary.FLAGGED, "$1"), flagged


def by_mark(bare: pl.Series) -> ByMark:
    both = bare.to_frame("cells").select(_under(mark).alias(mark) for mark in OTHER_MARK)
    return {mark: both[mark].alias(bare.name) for mark in OTHER_MARK}


@cache
def _under(mark: Mark) -> pl.Expr:
    """Null for a cell that this mark cannot read. India groups digits in twos: 1,23,456."""
    cells, group = pl.col("cells"), OTHER_MARK[mark]
    whole = rf"[1-9]{DIGIT}{{0,2}}(?:[{group}]{DIGIT}{{2,3}})*[{group}]{DIGIT}{{3}}|{DIGIT}*"
    fraction, exponent = f"[{mark}]{DIGIT}*", f"[eE][-+]?{DIGIT}+"
    is_spelt_so = cells.str.contains(f"^[-+]?(?:{whole})(?:{fraction})?(?:{exponent})?$")
    plain = cells.str.replace_all(group, "", literal=True).str.replace(",", ".", literal=True)
    return pl.when(is_spelt_so).then(plain.cast(pl.Float64, strict=False))
