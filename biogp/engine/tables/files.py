"""One or more files as one table."""

from collections.abc import Sequence

from biogp.engine.common.problems import InputError, counted
from biogp.engine.params.fit import Where
from biogp.engine.tables.content import Content
from biogp.engine.tables.filters import matching_rows
from biogp.engine.tables.options import JoinOptions, ReadOptions
from biogp.engine.tables.read import UNKNOWN, read
from biogp.engine.tables.read.part import Part
from biogp.engine.tables.spelling import FileSpelling
from biogp.engine.tables.table import Origin, Table
from biogp.engine.tables.time.evident import with_evident_options
from biogp.engine.tables.time.join import join

MAX_FILES = 20
File = tuple[str, bytes]  # its name and its content
Given = tuple[str, Content | Part]  # a file, or a program's frame


def for_each_file(options: Sequence[ReadOptions], files: int) -> list[ReadOptions]:
    """A user gives none, one for all files, or one each."""
    if len(options) not in (0, 1, files):
        raise InputError(f"`options` has {len(options)} entries for {counted(files, 'file')}.")
    if len(options) == files:
        return list(options)
    return [options[0] if options else ReadOptions()] * files


def read_files(
    files: Sequence[Given], options: Sequence[ReadOptions], known: Sequence[FileSpelling] = ()
) -> list[Table]:
    """`known` has a model's spelling for each file."""
    tables = []
    for index, own in enumerate(for_each_file(options, len(files))):
        name, content = files[index]
        try:
            tables.append(read(content, own, known[index] if known else UNKNOWN))
        except InputError as error:
            if len(files) == 1:
                raise
            raise error.of_file(index, name) from None
    return tables


def table_of(
    files: Sequence[Given], options: Sequence[ReadOptions], how: JoinOptions | None, where: Where
) -> Table:
    """The files as one table. `where` is a fit's: the column that it names is not reshaped away."""
    tables = read_files(files, options)
    if tables[0].origin.spellings[0].points in where:
        first, *others = for_each_file(options, len(files))
        tables = read_files(files, [first.filled(reshape=False), *others])
    return combine(tables, how or JoinOptions(), where)


def read_files_again(
    files: list[File], origin: Origin, options: Sequence[ReadOptions], how: JoinOptions, first: int
) -> tuple[list[File], Table]:
    """With what is set in `options` and `how` in place of what they had, and `first` in front."""
    if first >= len(files):
        raise InputError(f"The dataset keeps {counted(len(files), 'file')}. Upload them again.")
    pairs = zip(origin.of_each_file, for_each_file(options, len(files)), strict=True)
    amended = [own.amended(given) for own, given in pairs]
    order = [first, *(place for place in range(len(files)) if place != first)]
    earlier = origin.join or JoinOptions()
    if first:  # all but the zone was about the file that was first
        earlier = JoinOptions(zone=earlier.zone)
    files = [files[place] for place in order]
    return files, table_of(files, [amended[place] for place in order], earlier.amended(how), {})


def combine(tables: list[Table], options: JoinOptions, where: Where) -> Table:
    """A fit's `where` applies before rows are combined, or rows of two kinds would add up."""
    first = tables[0]
    own = {name: value for name, value in where.items() if name in first.frame.columns}
    narrowed = options.model_copy(update={"where": own | options.where})
    if own and _combines_rows(first, own, narrowed):
        return join(tables, narrowed)
    if len(tables) > 1 or options != JoinOptions():
        return join(tables, options)
    evident = with_evident_options(first, options)
    return first if evident == options else join(tables, evident)


def _combines_rows(table: Table, where: Where, options: JoinOptions) -> bool:
    """Whether a join would make one row of several that `where` keeps."""
    if options.interval or options.aggregate.keys() & set(table.frame.columns):
        return True
    kept = table.take(matching_rows(table, where, []))
    return with_evident_options(kept, options) != options
