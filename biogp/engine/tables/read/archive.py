"""The files inside gzip and zip archives, within one allowance for all that an upload holds."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from biogp.engine.common import limits
from biogp.engine.common.problems import InputError, first_line, listed, unknown
from biogp.engine.tables.read.formats.refused import ZIP, refuse_known

GZIP, EMPTY_ZIP = b"\x1f\x8b", b"PK\x05\x06"
DIRECTORY_ENTRY = b"PK\x01\x02"
PIECE_BYTES = 1 << 18  # unpacked at a time, between checks of the allowance
ENCRYPTED = 0x1  # among a member's flags
# zipfile unpacks bzip2 and LZMA with no bound on memory, and other methods not at all.
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
ZIP_FAILURES = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError
# Workbooks are zip archives too, known by a member. OpenDocument's is "mimetype".
WORKBOOKS = {"xl/workbook.xml", "xl/workbook.bin", "xl/_rels/workbook.xml.rels", "mimetype"}
# What a system leaves in an archive, and what a sender puts beside the data.
LITTER = re.compile(r"(?i)(^|/)(__MACOSX/|\.[^/.]|~\$|thumbs\.db$|desktop\.ini$)|/$")
NO_DATA = re.compile(
    r"(?i)(^|/)(read[ _-]?me|licen[cs]e|liesmich|lisez-?moi)[^/]*$"
    r"|\.(xslt?|xsd|css|js|html?|md|pdf|rtf|docx?|pptx?|od[tp]|png|jpe?g|gif|svg|url|sig|md5)$"
)


class File(NamedTuple):
    name: str  # its path through the archives around it. The upload itself has none
    raw: bytes


@dataclass
class Allowance:
    """What an upload has unpacked so far."""

    packed: int  # the upload's own bytes
    size: int = 0
    members: int = 0

    def take(self, size: int) -> None:
        self.size = limits.unpacked_from(self.packed).check(self.size + size)


def files(raw: bytes, member: str | None, allowance: Allowance) -> list[File]:
    """The data files of an upload, or the one that is named. A workbook is one file."""
    return list(_unpacked(File("", raw), member, allowance, depth=0))


def _unpacked(file: File, member: str | None, allowance: Allowance, depth: int) -> Iterator[File]:
    if file.raw.startswith(GZIP):
        limits.ARCHIVE_LEVELS.check(depth + 1)
        inner = [File(file.name, _from_gzip(file, allowance))]
    elif file.raw.startswith((ZIP, EMPTY_ZIP)):
        inner = _from_zip(file, member, allowance, depth)
    else:
        inner = []
    if not inner:
        yield file
    for each in inner:
        yield from _unpacked(each, member, allowance, depth + 1)


def _subject(name: str) -> str:
    return f"The file {name!r}" if name else "The file"


def _from_gzip(file: File, allowance: Allowance) -> bytes:
    try:
        with gzip.open(io.BytesIO(file.raw)) as stream:
            # It is measured first, so that a bomb is refused before it takes any memory.
            while piece := stream.read(PIECE_BYTES):
                allowance.take(len(piece))
            size = stream.tell()
            stream.seek(0)
            return stream.read(size)
    except (OSError, EOFError, zlib.error) as error:
        message = f"{_subject(file.name)} is a damaged gzip file: {first_line(error)}."
        raise InputError(message) from None


def _from_zip(file: File, member: str | None, allowance: Allowance, depth: int) -> list[File]:
    """Nothing for a workbook, which is read whole."""
    with opened(file) as archive:
        entries = archive.infolist()
        allowance.members = limits.MEMBERS.check(allowance.members + len(entries))
        lowered = {entry.filename.lower().replace("\\", "/") for entry in entries}
        if lowered & WORKBOOKS:
            return []
        refuse_known(file.raw)
        limits.ARCHIVE_LEVELS.check(depth + 1)
        folder = f"{file.name}/" if file.name else ""
        paths = {
            folder + each.filename: each for each in entries if not LITTER.search(each.filename)
        }
        chosen = _chosen(sorted(paths), None if member == file.name else member, file.name)
        allowance.take(sum(paths[path].file_size for path in chosen))
        return [File(path, content(archive, paths[path])) for path in chosen]


def _chosen(paths: list[str], member: str | None, archive: str) -> list[str]:
    if member is not None and not f"{archive}/".startswith(f"{member}/"):
        named = [path for path in paths if f"{member}/".startswith(f"{path}/")]
        named = named or [path for path in paths if path.endswith(f"/{member}")]
        if not named:
            raise unknown("member", member, paths)
        return named
    data = [path for path in paths if not NO_DATA.search(path)]
    if not data:
        held = f"only {listed(paths)}" if paths else "nothing"
        raise InputError(f"{_subject(archive)} is a zip archive with no table: it holds {held}.")
    return data


@contextmanager
def opened(file: File) -> Iterator[zipfile.ZipFile]:
    # zipfile reads its whole directory at once, so the entries are counted before it does.
    limits.MEMBERS.check(file.raw.count(DIRECTORY_ENTRY))
    try:
        with zipfile.ZipFile(io.BytesIO(file.raw)) as archive:
            yield archive
    except InputError:
        raise
    except ZIP_FAILURES as error:
        raise InputError(
            f"{_subject(file.name)} is a damaged zip archive or workbook: "
            f"{first_line(error) or 'it ends too soon'}. Download or save it again."
        ) from None


def content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No more is unpacked than the entry declares. If it holds more, its checksum fails."""
    if entry.flag_bits & ENCRYPTED:
        raise InputError(
            f"{entry.filename!r} is encrypted. Unpack the zip archive with its password first."
        )
    if entry.compress_type not in METHODS:
        raise InputError(
            f"{entry.filename!r} is packed with a method other than Deflate. Unpack it first."
        )
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)
