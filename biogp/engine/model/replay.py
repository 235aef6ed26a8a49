"""New rows, read, joined and dated as a model's own were."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from biogp.engine.common.problems import InputError
from biogp.engine.inputs.recipe import Clock, Recipe
from biogp.engine.inputs.source import Source
from biogp.engine.params.durations import spelt
from biogp.engine.tables import frames, read
from biogp.engine.tables.content import Content
from biogp.engine.tables.files import File, Given, for_each_file, read_files
from biogp.engine.tables.options import JoinOptions, ReadOptions
from biogp.engine.tables.read.part import Part
from biogp.engine.tables.spelling import FileSpelling
from biogp.engine.tables.table import OFFSET, Origin, Table
from biogp.engine.tables.time import continued, registers, steps, zones
from biogp.engine.tables.time.join import join
from biogp.engine.tables.time.periods import OTHER_STEP, usual_step
from biogp.engine.tables.time.zones import HOUR

FEW_ROWS = 3  # show no step of their own
MOST_HEADERS = 0.5  # of those that a file or a series has; past it, both have most of them


def from_files(
    recipe: Recipe,
    files: Sequence[Given],
    options: Sequence[ReadOptions] = (),
    how: JoinOptions | None = None,
) -> Source:
    """`options` and `how` override those of the fit."""
    stored, spellings = _as_fitted(recipe, files)
    pairs = zip(for_each_file(options, len(files)), stored, strict=True)
    options = [given.filled(**own.model_dump(exclude={"member"})) for given, own in pairs]
    return from_tables(recipe, read_files(files, options, spellings), how)


def from_upload(recipe: Recipe, files: Sequence[File], origin: Origin) -> Source:
    """The files of a dataset, which was read without the model. The options that it had hold."""
    stored, spellings = _as_fitted(recipe, files)
    uploaded = list(origin.of_each_file)
    if origin.spellings and origin.spellings[0].says_end:
        uploaded[0] = uploaded[0].model_copy(update={"stamp": None})  # no one gave it
    pairs = zip(uploaded, stored, strict=True)
    options = [given.filled(stamp=own.stamp, zone=own.zone) for given, own in pairs]
    return from_tables(recipe, read_files(files, options, spellings), origin.join)


def from_records(recipe: Recipe, records: read.Records) -> Source:
    wanted = [*(each.name for each in recipe.variables), *recipe.where]
    table = read.from_records(records, _row_options(recipe), recipe.one_file, wanted)
    return from_tables(recipe, [table])


def from_frames(recipe: Recipe, data: Sequence[Any]) -> Source:
    pairs = zip(data, _spellings(recipe, len(data)), strict=True)
    options = _row_options(recipe)
    return from_tables(recipe, [frames.from_frame(each, options, known) for each, known in pairs])


def _spellings(recipe: Recipe, files: int) -> list[FileSpelling]:
    if files > 1 and files == len(recipe.origin.spellings):
        return recipe.origin.spellings
    return [recipe.one_file] * files


def _as_fitted(
    recipe: Recipe, files: Sequence[Given]
) -> tuple[list[ReadOptions], list[FileSpelling]]:
    """Each file's options and spelling. Of more files than the fit had, some continue a series."""
    options, count = recipe.origin.options, len(files)
    if count <= len(options):
        own = options if count == len(options) else [_row_options(recipe)] * count
        return own, _spellings(recipe, count)
    spellings = _spellings(recipe, len(options))
    series = [0] + [_likest(content, recipe, spellings) for _, content in files[1:]]
    return (
        [_row_options(recipe) if each is None else options[each] for each in series],
        [recipe.one_file if each is None else spellings[each] for each in series],
    )


def _likest(content: Content | Part, recipe: Recipe, spellings: list[FileSpelling]) -> int | None:
    """The series that has most of a file's headers, if any has."""
    found = read.headers(content, recipe.one_file)
    shares = [
        len(found & each.columns.keys()) / len(found | each.columns.keys())
        for each in spellings
        if each.columns
    ]
    if len(shares) < len(spellings) or max(shares) <= MOST_HEADERS:
        return None
    return shares.index(max(shares))


def _row_options(recipe: Recipe) -> ReadOptions:
    """For rows in another form than the fit's files, whose layout then says nothing."""
    first = recipe.origin.options[0]
    stamp = first.stamp if recipe.stamp_shift else None
    return ReadOptions(zone=first.zone, date_order=first.date_order, stamp=stamp)


def from_tables(recipe: Recipe, tables: list[Table], how: JoinOptions | None = None) -> Source:
    how, clock = how or recipe.origin.join, recipe.clock
    tables = list(continued.stacked(tables).values())
    table = _with_settled_origin(tables[0], recipe, len(tables))
    if how and not table.origin.join:
        columns = set(table.frame.columns)
        sums = {name: parts for name, parts in how.add.items() if set(parts) <= columns}
        table = registers.with_columns_added(table, sums)
    is_combined = how and (how.interval or how.aggregate or how.by) and clock and table.time
    if len(tables) > 1 or (is_combined and not table.origin.join):
        table = _joined([table, *tables[1:]], how or JoinOptions(), clock)
    if clock and table.time:
        zone = (how and how.zone) or recipe.origin.options[0].zone
        table = zones.in_zone(table, zone) if zone else table
        _check_clock(clock, table)
    return Source(recipe, table)


def _with_settled_origin(table: Table, recipe: Recipe, files: int) -> Table:
    fitted = recipe.origin
    is_dated_alike = recipe.clock is not None and table.time == recipe.clock.column
    origin = table.origin.replace(
        running_totals=fitted.running_totals,
        day_lists=fitted.day_lists if files == len(fitted.options) else [],
        inclusive_ends=fitted.inclusive_ends,
        dating=fitted.dating if is_dated_alike else None,
    )
    return replace(table, origin=origin)


def _joined(tables: list[Table], how: JoinOptions, clock: Clock | None) -> Table:
    """New files may lack columns that the fit's had, and may be coarse already."""
    columns = {name for table in tables for name in table.frame.columns}
    is_fine = clock and tables[0].time and _is_finer(tables[0], clock)
    usable = JoinOptions(
        interval=how.interval if is_fine else None,
        zone=how.zone,
        by=how.by if how.by in columns else None,
        aggregate={name: each for name, each in how.aggregate.items() if name in columns},
        where={name: value for name, value in how.where.items() if name in columns},
    )
    return join(tables, usable, clock.step if clock else None)


def _shortest_step(table: Table) -> int:
    instants = zones.instants(table)
    return int(steps.row_lengths(instants, usual_step(instants)).min())


def _is_finer(table: Table, clock: Clock) -> bool:
    return 0 < _shortest_step(table) * OTHER_STEP < clock.step


def _check_clock(clock: Clock, table: Table) -> None:
    is_an_amount = not clock.are_moments and clock.target_kind != "power"
    if is_an_amount and len(table) > FEW_ROWS and _is_finer(table, clock):
        raise InputError(
            f"The model is for rows of {spelt(clock.step)}, "
            f"and these are {spelt(_shortest_step(table))} apart. "
            "Coarsen them with `interval` in `join`."
        )
    if clock.offsets and OFFSET in table.extra:
        offsets = table.extra[OFFSET]
        if not offsets.is_between(min(clock.offsets) - HOUR, max(clock.offsets) + HOUR).all():
            raise InputError(
                "These stamps are in another zone than the model's. Name the model's with `zone`.",
                option="zone",
                choices=[],
            )
