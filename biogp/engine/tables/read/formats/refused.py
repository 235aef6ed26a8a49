"""Kinds of file that are not read, known by how they start, so that a refusal can name them."""

import codecs
import io
import re
import zipfile
from contextlib import suppress
from typing import NamedTuple

from biogp.engine.common.problems import InputError

HEAD = 4096  # bytes, within which every signature lies
EXPORT = "Export its table as CSV or as an Excel workbook."
ASK_FOR_DATA = "Ask its sender for the same data as CSV or as an Excel workbook."
COPY = "Copy its table into a spreadsheet, and save that as xlsx or CSV."
UNPACK = "Unpack it, and send what it holds as it is or in a zip."
RESAVE = "If it holds a table, open it in a spreadsheet program and save it as xlsx or CSV."
# What may stand before the first element of a page.
PROLOG = rb"\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+)*+"
# Of the names that HTML has, those that a page or a pasted table starts with.
HTML_TAG = rb"(?:!doctype\s+html|html|head|body|meta|link|style|script|table|div|h[1-6])"


class Kind(NamedTuple):
    name: str
    signature: bytes  # a pattern for the start of the file
    advice: str


KINDS = [
    Kind("a PDF", rb"\s*%PDF-\d", ASK_FOR_DATA),
    Kind("a PNG image", rb"\x89PNG\r?\n", ASK_FOR_DATA),
    Kind("a JPEG image", rb"\xff\xd8\xff", ASK_FOR_DATA),
    Kind("a GIF image", rb"GIF8[79]a", ASK_FOR_DATA),
    Kind("a TIFF image", rb"II\*\0|MM\0\*", ASK_FOR_DATA),
    Kind("a BMP image", rb"BM.{4}\0{4}", ASK_FOR_DATA),
    Kind("a WebP image", rb"RIFF.{4}WEBP", ASK_FOR_DATA),
    Kind("a photo or a video (HEIC or MP4)", rb"\0\0..ftyp", ASK_FOR_DATA),
    Kind("an RTF document", rb"\{\\rtf", COPY),
    Kind("an OpenDocument text", rb"PK.{28}mimetypeapplication/[a-z.]+opendocument.text", COPY),
    Kind("an SQLite database", rb"SQLite format 3\0", EXPORT),
    Kind("an Access database", rb"\0\x01\0\0Standard (?:Jet|ACE) DB", EXPORT),
    Kind("a MATLAB file", rb"MATLAB \d\.\d MAT-file", EXPORT),
    Kind("HDF5 or NetCDF", rb"\x89HDF\r?\n", EXPORT),
    Kind("NetCDF", rb"CDF[\x01\x02\x05]", EXPORT),
    Kind("Feather or Arrow", rb"ARROW1\0|FEA1\0|\xff{4}", "Save it as Parquet or CSV."),
    Kind("a NumPy array", rb"\x93NUMPY", EXPORT),
    Kind("a Python pickle", rb"\x80[\x04\x05]\x95", EXPORT),
    Kind("a 7z archive", rb"7z\xbc\xaf\x27\x1c", UNPACK),
    Kind("a RAR archive", rb"Rar!\x1a\x07", UNPACK),
    Kind("a bzip2 (bz2) archive", rb"BZh[1-9]1AY&SY", UNPACK),
    Kind("an xz archive", rb"\xfd7zXZ\0", UNPACK),
    Kind("a Zstandard archive", rb"\x28\xb5\x2f\xfd", UNPACK),
    Kind("a tar archive", rb".{257}ustar(?:\0|  \0)", UNPACK),
    Kind("EDIFACT, such as MSCONS", rb"\s*(?:UNA.{6}\s*)?UN[BH]\+", ASK_FOR_DATA),
    Kind("X12 EDI", rb"\s*ISA([^\w\s])\d\d\1", ASK_FOR_DATA),
    Kind("an iCalendar", rb"\s*BEGIN:VCALENDAR", "List its dates in a CSV file, one on each row."),
    Kind(
        "NEM13, which holds a meter's occasional readings",
        rb'\s*"?100"?,"?NEM13|\s*250,\w{10},(?:[^,\n]*,){5}[IE],',
        "Ask for interval data as NEM12, or list the dates and readings in a CSV file.",
    ),
    Kind("HTML, a web page", PROLOG + rb"<(?i:%s)(?:\s|>(?![,;\t]\s*<))" % HTML_TAG, RESAVE),
    Kind("MHTML, a saved web page or an email", rb"\s*MIME-Version:", RESAVE),
    Kind("Excel 2003 XML", PROLOG + rb"<(?:\w+:)?Workbook\s", RESAVE),
]
SIGNATURES = [(re.compile(kind.signature, re.S), kind) for kind in KINDS]

# Documents come in the same containers as workbooks. The name of a member tells them apart.
ZIP, COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # the second is that of xls and doc
DOCUMENTS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "an Apple Numbers or Pages document",
    "WordDocument": "a Word document",
    "PowerPoint Document": "a PowerPoint presentation",
}


def refuse_known(raw: bytes) -> None:
    """Takes a file's bytes, or its text as UTF-8."""
    head = raw[:HEAD].removeprefix(codecs.BOM_UTF8)
    for signature, kind in SIGNATURES:
        if signature.match(head):
            raise refusal(kind.name, kind.advice)
    for member in _members(raw):
        if member in DOCUMENTS:
            raise refusal(DOCUMENTS[member], COPY)


def _members(raw: bytes) -> list[str]:
    """A workbook may have a document embedded in it, and is still a workbook."""
    if raw.startswith(ZIP):
        with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
            return zipfile.ZipFile(io.BytesIO(raw)).namelist()
    if raw.startswith(COMPOUND) and "Workbook\0".encode("utf-16-le") not in raw:
        return [name for name in DOCUMENTS if f"{name}\0".encode("utf-16-le") in raw]
    return []


def refusal(name: str, advice: str) -> InputError:
    return InputError(f"The file is {name}. That format is not read. {advice}")
