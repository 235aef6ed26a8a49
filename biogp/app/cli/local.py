"""The commands that need no server. Each calls the library, with its flags as keywords."""

import logging
import sys
from pathlib import Path
from typing import Any

from biogp import engine
from biogp.app.cli import exits, printed, retrofits
from biogp.app.cli.flags import flag, keywords
from biogp.engine.buildings.savings.params import SavingsParams, TypicalParams
from biogp.engine.common.problems import InputError, listed
from biogp.engine.tables import plain
from biogp.engine.tables.write import as_csv


def fit(files: list[Path], save: Path | None, json: bool, **flags: Any) -> None:
    _check_outputs(save, inputs=files)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("biogp").setLevel(logging.INFO)
    result = engine.fit(*files, **keywords(flags))
    try:
        if save:
            result.selected.save(save)
    finally:  # neither a full disk nor a closed pipe loses the search
        print((printed.fit_as_json if json else printed.of_fit)(result.raw, result.notes))


def savings(
    model: Path,
    files: list[Path],
    after: Path | None,
    json: bool,
    report: Path | None,
    workbook: Path | None,
    **flags: Any,
) -> None:
    _check_outputs(report, workbook, inputs=[model, after, *files])
    baseline = engine.load(model)
    if after:
        _check_typical(files, flags)
        saving = baseline.typical_year(after, *files, **keywords(flags))
    else:
        saving = baseline.savings(*files, **keywords(flags))
    if report:
        saving.report(report)
    if workbook:
        saving.export(workbook)
    print(saving.answer.model_dump_json(indent=2) if json else printed.of_saving(saving))


def _check_typical(weather: list[Path], flags: dict[str, Any]) -> None:
    if not weather:
        raise InputError("With --after, give the file of a typical year's weather.")
    for name in plain.fields(SavingsParams).keys() - plain.fields(TypicalParams).keys():
        if name in flags:
            raise InputError(f"A typical year has no reporting period, and takes no {flag(name)}.")


def export(model: Path, format: str, output: Path | None) -> None:
    _check_outputs(output, inputs=[model])
    if format == "xlsx" and not output and sys.stdout.isatty():
        raise InputError("A workbook is no text. Name a file for it with -o.")
    _deliver(engine.load(model).export(format, output))


def report(model: Path, output: Path | None) -> None:
    _check_outputs(output, inputs=[model])
    _deliver(engine.load(model).report(output))


def portfolio(
    files: list[Path],
    retrofit: list[str],
    target: list[str],
    json: bool,
    csv: bool,
    report: Path | None,
    **flags: Any,
) -> int:
    _check_outputs(report, inputs=[*files, *map(Path, retrofit)])
    dates = retrofits.from_flags(retrofit)
    found = engine.portfolio(*files, targets=target, retrofit=dates, **keywords(flags))
    try:
        if report:
            found.report(report)
    finally:
        if csv:
            sys.stdout.buffer.writelines(as_csv(found.table()))
        else:
            print(found.model_dump_json(indent=2) if json else printed.of_portfolio(found))
    failed = [each.meter for each in found.meters if each.problem]
    if failed:
        print(f"biogp: There is no saving for {listed(failed)}.", file=sys.stderr)
    return exits.FAILED_METERS if failed else 0


def _check_outputs(*outputs: Path | None, inputs: list[Any]) -> None:
    """Before the work, which may be long."""
    for path in filter(None, outputs):
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"Cannot write {str(path)!r}. Name a file in a folder that exists.")
        if path.resolve() in [each.resolve() for each in inputs if each]:
            raise InputError(f"{str(path)!r} is read by this command. Write to another file.")


def _deliver(content: str | bytes | Path) -> None:
    """A path stands for content that was written there."""
    if not isinstance(content, Path):
        sys.stdout.buffer.write(content.encode() if isinstance(content, str) else content)
