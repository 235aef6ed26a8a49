"""A small file that stands for a huge table is refused before it is built."""

import gzip
import io
from datetime import datetime

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from biogp.engine.common import limits
from biogp.engine.common.limits import TooLargeError
from biogp.engine.tables import batches
from biogp.engine.tables.options import JoinOptions, ReadOptions
from biogp.engine.tables.read import UNKNOWN, from_records, read
from biogp.engine.tables.spelling import FileSpelling, Spelling
from biogp.engine.tables.table import Table
from biogp.engine.tables.time.join import join
from tests.engine.tables.read.test_containers import ods, ods_cell, parquet, xlsx, zipped


@pytest.mark.parametrize(
    ("value", "kind", "rows", "columns"),
    [
        ("x" * 90_000, pl.String, 60_000, 1),
        ("x" * 90_000, pl.Categorical, 60_000, 1),
        (b"x" * 90_000, pl.Binary, 60_000, 1),
        ("x" * 1000, pl.String, 1_000_000, 1),
        ("x" * 9000, pl.String, 200, 300),
        (True, pl.Boolean, 2_000_000, 20),
    ],
    ids=["text", "category", "bytes", "long", "wide", "flags"],
)
def test_a_parquet_file_of_one_repeated_value_is_refused(value, kind, rows, columns):
    column = pl.Series([value], dtype=kind).new_from_index(0, rows)
    raw = parquet(pl.DataFrame({f"c{place}": column for place in range(columns)}))
    with pytest.raises(TooLargeError, match=r"bytes for the cells of a table .*send it as CSV"):
        read(raw)


def test_a_parquet_cell_has_the_limit_of_any_cell():
    with pytest.raises(TooLargeError, match="bytes in a cell"):
        read(parquet(pl.DataFrame({"x": [1, 2], "note": ["a", "b" * 100_001]})))


@pytest.mark.parametrize("letter", [b"\0", b"a", b",", b"\n"])
def test_an_archive_of_one_letter_is_refused(letter):
    with pytest.raises(TooLargeError, match="send it unpacked"):
        read(gzip.compress(letter * (1 << 20)) * 200)


def test_a_zip_has_the_same_limit():
    with pytest.raises(TooLargeError, match="send it unpacked"):
        read(zipped({"a.csv": b"1\n" * (9 << 20)}))


@pytest.mark.parametrize(
    ("raw", "limit"),
    [
        (b"a b\n" + b"a" * 10_000_001, "bytes in a line"),
        (b"a," * 1900 + b"a\n" + b"1,2\n" * 100_000, "bytes for the cells"),
        (ods((1_000_000, ods_cell("float", 1, 26))), "cells in a workbook of this size"),
    ],
    ids=["line", "ragged", "repeated"],
)
def test_cells_that_a_file_only_implies_count(raw, limit):
    with pytest.raises(TooLargeError, match=limit):
        read(raw)


def workbook(places, value):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.write_column("A1", ["kwh", *range(50)])
        sheet.write_column("B1", ["area", *range(50)])
        for place in places:
            sheet.write(place, value, bold)
    return file.getvalue()


@pytest.mark.parametrize("place", ["Z1048576", "B90000", "XFD1"])
@pytest.mark.parametrize("value", [7, None], ids=["number", "format"])
def test_a_far_cell_does_not_keep_a_table_from_being_read(place, value):
    table = read(workbook([place], value))
    assert table.frame.rows() == [(each, each) for each in range(50)]
    assert table.notes == [f"Left out '{place}', far from the other cells."] * bool(value)


def test_a_long_text_that_many_cells_of_a_workbook_share_counts_for_each():
    with pytest.raises(TooLargeError, match="bytes for the cells of a table"):
        read(xlsx({"S": [["x" * 32_000] * 100] * 100}))


def test_many_far_cells_are_not_left_out():
    with pytest.raises(TooLargeError, match="cells in a workbook of this size"):
        read(workbook([f"Z{1_000_000 + row}" for row in range(30)], 7))


def test_rows_with_keys_of_their_own_give_only_what_a_model_reads():
    rows = [{"day": "2024-01-01", f"key {row}": 1} for row in range(9000)]
    rows[0] |= {"X": 2.5, "x_lag": 3}
    known = FileSpelling(columns={"x": Spelling(type="number")})
    table = from_records(rows, ReadOptions(), known, wanted=["x_lag"])
    assert table.frame.head(1).to_dicts() == [{"day": datetime(2024, 1, 1), "x": 2.5, "x_lag": 3}]
    with pytest.raises(TooLargeError, match="columns in a table"):
        from_records(rows, ReadOptions(), UNKNOWN)


def series(start, step, rows, names):
    time = np.datetime64(start, "us") + np.arange(rows) * np.timedelta64(1, step)
    return Table(pl.DataFrame({"time": time} | dict.fromkeys(names, np.ones(rows))), time="time")


def test_the_result_of_a_join_has_the_limits_of_a_table():
    minutes = series("2024-01-01", "m", 140_000, ["kwh"])
    days = series("2024-01-01", "D", 100, map(str, range(1500)))
    with pytest.raises(TooLargeError, match="200,000,000 cells"):
        join([minutes, days], JoinOptions())


def test_so_has_that_of_a_stack_or_a_reshape(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", limits.Limit(100, "rows"))
    with pytest.raises(TooLargeError):
        join([series(f"{year}-01-01", "D", 60, ["kwh"]) for year in (2023, 2024)], JoinOptions())
    header = "date" + "".join(f",{hour:02}:00" for hour in range(24))
    days = [f"2024-01-{day:02}" + ",1.5" * 24 for day in range(1, 6)]
    with pytest.raises(TooLargeError):
        read("\n".join([header, *days]).encode())


@pytest.mark.parametrize("size", [2, 16], ids=["slices of a column", "two columns together"])
def test_batches_and_open_files_change_nothing(monkeypatch, size):
    raw = b"Title\r\nx,mode\r\n1,On\r\n2,Off\r\n 3 ,NA\r\n,On\r\n5, On\r\nTotal,\r\n"
    whole = read(raw)
    monkeypatch.setattr(batches, "BATCH_ROWS", size)
    parted = read(io.BytesIO(raw))
    assert parted.frame.rows() == [(1, "On"), (2, "Off"), (3, None), (None, "On"), (5, "On")]
    assert (parted.frame.rows(), parted.notes) == (whole.frame.rows(), whole.notes)
