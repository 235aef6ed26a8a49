"""From a file's bytes to its parts."""

from collections.abc import Iterator
from contextlib import contextmanager

from biogp.engine.common import limits
from biogp.engine.common.problems import InputError
from biogp.engine.tables.content import Content, opened
from biogp.engine.tables.options import ReadOptions
from biogp.engine.tables.read import archive, decoding, parquet, text, workbook
from biogp.engine.tables.read.formats.refused import COMPOUND, ZIP, refuse_known
from biogp.engine.tables.read.part import Choice, Part
from biogp.engine.tables.spelling import FileSpelling


def parts(
    content: Content, options: ReadOptions, known: FileSpelling, notes: list[str]
) -> list[Part]:
    files, allowance = _files(content, options.member)
    names = [file.name for file in files]
    found, cells = [], 0
    for name in names:
        with _blamed(name, names):
            own = _parts_of_one(files.pop(0).raw, options, known, notes, allowance)
        cells += sum(each.cells.height * each.cells.width for each in own)
        limits.CELLS.check(cells)
        if len(names) > 1:
            for part in own:
                part.choice = Choice("member", name)
        elif name:
            notes.append(f"Read {name!r} from the archive.")
        found += own
    return found


def _files(content: Content, member: str | None) -> tuple[list[archive.File], archive.Allowance]:
    raw = opened(content).read()
    allowance = archive.Allowance(packed=len(raw))
    return archive.files(raw, member, allowance), allowance


def _parts_of_one(
    raw: bytes,
    options: ReadOptions,
    known: FileSpelling,
    notes: list[str],
    allowance: archive.Allowance,
) -> list[Part]:
    refuse_known(raw)
    if raw.startswith(parquet.SIGNATURE):
        return [parquet.part(raw, notes)]
    if raw.startswith((ZIP, COMPOUND)):
        return workbook.parts(raw, options.sheet, allowance, notes)
    # Under one name, so that each copy frees the one before.
    raw = decoding.as_utf8(raw, options.encoding, known)
    raw = text.with_plain_line_ends(raw)
    return [text.part(raw, options.table, known, notes)]


@contextmanager
def _blamed(member: str, members: list[str]) -> Iterator[None]:
    """An error names its member of an archive. Where there are others, one of them may do."""
    try:
        yield
    except InputError as error:
        if not member:
            raise
        message, details = f"In {member!r}: {error}", error.details
        if len(members) > 1 and not details:
            message += " To read another file of the archive, name it with `member`."
            details = {"option": "member", "choices": members}
        raise type(error)(message, **details) from None
