"""Runs each export as its user would, on a frame of cells as they stood in a file."""

import ctypes
import io
import re
import runpy
import shutil
import sqlite3
import subprocess
import zipfile

import numpy as np
import polars as pl
import psycopg
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from biogp.engine.model.export import FORMATS
from biogp.engine.model.export.excel import Excel
from support import WITH_SERVERS, needs_servers

SQL_TYPES = {pl.Float64: "DOUBLE PRECISION", pl.Int64: "INTEGER", pl.String: "TEXT"}
SQL_TYPES[pl.Datetime("us", "UTC")] = "TIMESTAMPTZ"


def in_python(jobs, folder):
    found = []
    for model, frame in jobs:
        (folder / "model.py").write_text(FORMATS["python"].write(model))
        predict = runpy.run_path(str(folder / "model.py"))["predict"]
        found.append(predict({each.name: each.to_numpy() for each in frame}))
    return found


def _in_sql(connection, marker, model, frame):
    quoted = ['"{}"'.format(name.replace('"', '""')) for name in frame.columns]
    types = [SQL_TYPES.get(kind, "TIMESTAMP") for kind in frame.dtypes]
    connection.execute("DROP TABLE IF EXISTS data")
    connection.execute(
        f"CREATE TABLE data ({', '.join(map('{} {}'.format, quoted, types, strict=True))})"
    )
    insert = f"INSERT INTO data VALUES ({', '.join([marker] * frame.width)})"
    connection.cursor().executemany(insert, frame.rows())
    return [row[-1] for row in connection.execute(FORMATS["sql"].write(model))]


def in_sqlite(jobs, _):
    times_as_text = pl.selectors.datetime().dt.to_string()
    with sqlite3.connect(":memory:") as connection:
        return [
            _in_sql(connection, "?", model, frame.with_columns(times_as_text))
            for model, frame in jobs
        ]


def in_postgres(jobs, url):
    with psycopg.connect(url) as connection:
        return [_in_sql(connection, "%s", model, frame) for model, frame in jobs]


def _as_c(value, kind):
    if kind == "number":
        return ctypes.c_double(np.nan if value is None else value)
    if kind == "text" or value is None:
        return ctypes.c_char_p(value and value.encode())
    date = value.day, value.month - 1, value.year - 1900, value.isoweekday() % 7
    return (ctypes.c_int * 16)(value.second, value.minute, value.hour, *date)


def in_c(jobs, folder):
    sources = [
        re.sub(r"\b(predict|defined|equals|spells)\(", rf"\g<1>{index}(", FORMATS["c"].write(model))
        for index, (model, _) in enumerate(jobs)
    ]
    (folder / "all.c").write_text("".join(sources))
    strict = ["-std=c99", "-Wall", "-Werror", "-pedantic"]
    subprocess.run(["gcc", *strict, "-shared", "-fPIC", "all.c", "-lm"], cwd=folder, check=True)
    library, found = ctypes.CDLL(str(folder / "a.out")), []
    for index, (model, frame) in enumerate(jobs):
        function, inputs = library[f"predict{index}"], Excel(model).inputs
        function.restype = ctypes.c_double
        calls = [[_as_c(row[own.header], own.kind) for own in inputs] for row in frame.to_dicts()]
        found.append([function(*arguments) for arguments in calls])
    return found


def all_recalculated(contents, folder):
    """Workbooks after LibreOffice has worked out their formulas, with no stored result to go by."""
    files = [f"book{index}.xlsx" for index in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        with (
            zipfile.ZipFile(io.BytesIO(content)) as source,
            zipfile.ZipFile(folder / file, "w") as target,
        ):
            for name in source.namelist():
                part, removed = re.subn(rb"</f><v>[^<]*</v>", b"</f>", source.read(name))
                assert removed == part.count(b"</f>")
                target.writestr(name, part)
    office = ["soffice", f"-env:UserInstallation=file://{folder}/profile", "--headless"]
    convert = ["--convert-to", "xlsx", "--outdir", "out", *files]
    subprocess.run([*office, *convert], cwd=folder, check=True, capture_output=True)
    return [sheets_of((folder / "out" / file).read_bytes()) for file in files]


def recalculated(content, folder):
    return all_recalculated([content], folder)[0]


def sheets_of(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }


def in_excel(jobs, folder):
    content, options = io.BytesIO(), {"strings_to_formulas": False, "default_date_format": "yyyy"}
    with xlsxwriter.Workbook(content, options) as book:
        for model, frame in jobs:
            sheet, program = book.add_worksheet(), Excel(model)
            assert FORMATS["excel"].write(model).startswith(program.formula(2) + "\n")
            for row, values in enumerate(frame.to_dicts()):
                sheet.write_row(row, 0, [values[each.header] for each in program.inputs])
                sheet.write_formula(row, 20, f'=IFERROR({program.formula(row + 1)[1:]},"nan")')
    sheets = recalculated(content.getvalue(), folder)
    return [[row[-1] for row in rows] for rows in sheets.values()]


def needs(program):
    is_missing = not (WITH_SERVERS or shutil.which(program))
    return pytest.mark.skipif(is_missing, reason=f"needs {program}")


DATABASES = [
    in_sqlite,
    pytest.param(in_postgres, marks=needs_servers),
]
RUNNERS = [
    in_python,
    *DATABASES,
    pytest.param(in_c, marks=needs("gcc")),
    pytest.param(in_excel, marks=needs_servers),
]
