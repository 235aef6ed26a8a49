"""One cell's formula, for Excel, LibreOffice and Google Sheets."""

import re

from xlsxwriter.utility import xl_col_to_name

from biogp.engine.common.problems import InputError
from biogp.engine.model.export.program import Input, Program
from biogp.engine.model.predictor import Predictor
from biogp.engine.tables.read.date_counts import EXCEL_EPOCH_DAYS
from biogp.engine.tables.read.vocabulary import MISSING

LONGEST_FORMULA, LONGEST_TEXT = 8192, 120  # Excel's limit, and a piece safely under its 255
MOST_LEVELS = 64  # Excel's limit on functions within functions
MOST_CHECKS = 127  # a function takes 255 arguments, and a check may be two
ROW = "\0"  # stands for the row's number, and can be in no header or level


def _quoted(text: str) -> str:
    pieces = []
    for piece in re.findall(rf"[\x00-\x1f]|[^\x00-\x1f]{{1,{LONGEST_TEXT}}}", text):
        escaped = piece.replace('"', '""')
        pieces.append(f"CHAR({ord(piece)})" if piece < " " else f'"{escaped}"')
    return "&".join(pieces) or '""'


def _all(checks: list[str]) -> str:
    groups = [checks[start : start + MOST_CHECKS] for start in range(0, len(checks), MOST_CHECKS)]
    codes = [f"AND({','.join(group)})" for group in groups]
    return codes[0] if len(codes) == 1 else _all(codes)


def _levels(code: str) -> int:
    """How deeply functions are nested. Plain brackets do not count, nor does text."""
    opened, deepest = [0], 0
    for token in re.findall(r'"[^"]*"|[A-Z]*\(|\)', code):
        if token == ")":
            opened.pop()
        elif token.endswith("("):
            opened.append(opened[-1] + (token != "("))
            deepest = max(deepest, opened[-1])
    return deepest


def within_limits(code: str) -> str:
    """Excel takes a workbook with a formula past its limits for a damaged one."""
    way_out = "Export a smaller model, or choose another format."
    if len(code) > LONGEST_FORMULA:
        raise InputError(
            f"The formula is longer than Excel's {LONGEST_FORMULA:,} characters. {way_out}"
        )
    if _levels(code) > MOST_LEVELS:
        raise InputError(
            f"The formula nests functions deeper than Excel's {MOST_LEVELS} levels. {way_out}"
        )
    return code


class Excel(Program):
    language = "excel"

    def cell(self, column: Input) -> str:
        return f"{xl_col_to_name(self.inputs.index(column))}{ROW}"

    def bind(self, name: str, code: str) -> str:
        return code if re.fullmatch(f"[A-Z]+{ROW}", code) else f"({code})"

    def number_in(self, column: Input) -> str:
        return self.cell(column)

    def equals(self, column: Input, level: str, caseless: bool) -> str:
        text = self._text(column)
        trimmed = re.sub(" +", " ", level)  # as TRIM leaves it
        cell = f"LOWER({text})" if caseless else text
        return f"IF(EXACT({cell},{_quoted(trimmed)}),1,0)"  # = would ignore case

    def _text(self, column: Input) -> str:
        return f"TRIM({self.cell(column)})"

    def clock(self, column: Input, shift: int) -> tuple[str, str]:
        seconds = f"ROUND({self.cell(column)}*86400,0)"
        seconds = f"({seconds}-{shift})" if shift else seconds
        return f"MOD({seconds},86400)/3600", f"WEEKDAY({seconds}/86400,3)"

    def days(self, column: Input) -> str:
        return f"{self.cell(column)}-{EXCEL_EPOCH_DAYS}"

    def _is_present(self, column: Input) -> str:
        cell = self.cell(column)
        if column.kind == "text":
            return f"NOT(OR(LOWER({self._text(column)})={{{','.join(map(_quoted, MISSING))}}}))"
        if not column.missing_codes:
            return f"ISNUMBER({cell})"
        codes = ",".join(f"{code:g}" for code in column.missing_codes)
        return f"ISNUMBER({cell}),ISNA(MATCH({cell},{{{codes}}},0))"

    def look_up(self, table: list[float], weekday: str, hour: str | None) -> str:
        values = ",".join(repr(value).upper() for value in table)
        return f"INDEX({{{values}}},1,1+{weekday}{f'*24+INT({hour})' if hour else ''})"

    def call(self, name: str, arguments: list[str]) -> str:
        return f"{name.upper()}({','.join(arguments)})"

    def literal(self, value: float) -> str:
        return super().literal(value).upper()

    def formula(self, row: int | str) -> str:
        """A spreadsheet takes an empty cell for 0, so a missing input is turned into #N/A."""
        checks = [self._is_present(each) for each in self.inputs]
        code = f"=IF({_all(checks)},{self.result},NA())" if checks else f"={self.result}"
        return within_limits(code.replace(ROW, str(row)))


def write(model: Predictor) -> str:
    program = Excel(model)
    legend = [
        f"{program.cell(each).replace(ROW, '2')} is {each.describe()}" for each in program.inputs
    ]
    return "\n".join([program.formula(2), "", *legend, ""])
