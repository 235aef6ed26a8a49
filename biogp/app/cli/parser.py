"""The commands and their arguments. Only the command that is run imports its settings."""

import difflib
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

USAGE = "%(prog)s {} [options]"
READING = "reading and joining files"


def parse(words: Sequence[str]) -> dict[str, Any]:
    parser = ArgumentParser("biogp", description="Turn measurements into a formula.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, _) in COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary)
    if not words or words[0] not in COMMANDS:
        from importlib.metadata import version  # slow to import, and no command needs it here

        parser.add_argument("--version", action="version", version=f"biogp {version('biogp')}")
        return vars(parser.parse_args(words))
    command, (_, add_arguments) = commands.choices[words[0]], COMMANDS[words[0]]
    add_arguments(command)
    arguments, others = command.parse_known_intermixed_args(words[1:])
    if others:
        command.error(f"unrecognized arguments: {' '.join(others)}{_near(others[0], command)}")
    return vars(arguments) | {"command": words[0]}


def _near(word: str, command: ArgumentParser) -> str:
    known = [each for each in command.format_help().replace(",", " ").split() if each[:2] == "--"]
    near = difflib.get_close_matches(word.partition("=")[0], known, 1)
    return f". Did you mean {near[0]}?" if near else ""


def _serve(command: ArgumentParser) -> None:
    command.add_argument("--host", default="127.0.0.1")
    command.add_argument("--port", type=int, default=8000)
    command.add_argument(
        "--listen-without-keys",
        action="store_true",
        help="allow a --host beyond loopback with no BIOGP_API_KEYS",
    )


def _fit(command: ArgumentParser) -> None:
    from biogp.app.cli import flags
    from biogp.engine.params.fit import FitParams
    from biogp.engine.tables import plain

    command.usage = USAGE.format("FILE... --target COLUMN")
    _files(command, "+", "several are joined by time")
    command.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    command.add_argument("--params", metavar="JSON", help="as for POST /v1/fit")
    _path(command, "--save", "write the selected model as JSON, with its rows")
    command.add_argument("--json", action="store_true", help="print the result as JSON")
    flags.add(command, {"the fit": (FitParams,), READING: plain.READING})


def _predict(command: ArgumentParser) -> None:
    from biogp.app.cli import flags
    from biogp.engine.tables import plain

    command.usage = USAGE.format("MODEL FILE...")
    _model(command)
    _files(command, "+", "as for the fit")
    command.add_argument("--confidence", type=float, default=0.9, help="of the intervals")
    flags.add(command, {READING: plain.READING})


def _savings(command: ArgumentParser) -> None:
    from biogp.app.cli import flags
    from biogp.engine.buildings.savings.params import SavingsParams
    from biogp.engine.tables import plain

    command.usage = USAGE.format("MODEL [FILE...]")
    _model(command)
    _files(command, "*", "the reporting rows; by default, the model's own later rows")
    _path(command, "--after", "a later model. The files are then a typical year's weather")
    command.add_argument("--json", action="store_true", help="print the saving as JSON")
    _path(command, "--report", "write the report, as HTML")
    _path(command, "--workbook", "write the workbook, as xlsx")
    flags.add(command, {"the saving": (SavingsParams,), READING: plain.READING})


def _export(command: ArgumentParser) -> None:
    from biogp.engine.library.exports import EXPORTS

    _model(command)
    command.add_argument("--format", required=True, choices=list(EXPORTS))
    _output(command)


def _report(command: ArgumentParser) -> None:
    _model(command)
    _output(command)


def _portfolio(command: ArgumentParser) -> None:
    from biogp.app.cli import flags
    from biogp.engine.buildings.savings.params import TypicalParams
    from biogp.engine.params.fit import FitParams
    from biogp.engine.tables import plain

    command.usage = USAGE.format("FILE... --retrofit WHEN")
    _files(command, "+", "the meters, and then any weather")
    when = "a date; METER=DATE for each meter; or a .csv file with the columns meter and date"
    command.add_argument("--retrofit", required=True, action="append", metavar="WHEN", help=when)
    _repeated(command, "--target", "COLUMN", "a meter's column; by default, all but the weather")
    command.add_argument("--meter-column", metavar="COLUMN", help="names the meter of each row")
    _repeated(command, "--comparison", "METER", "a meter with no retrofit")
    command.add_argument("--params", metavar="JSON", help="for every fit")
    command.add_argument("--savings", metavar="JSON", help="for every saving")
    command.add_argument("--processes", type=int, metavar="N", help="by default, one a core")
    formats = command.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print the result as JSON")
    formats.add_argument("--csv", action="store_true", help="print a row for each meter, as CSV")
    _path(command, "--report", "write the report, as HTML")
    flags.add(
        command, {"the fits": (FitParams,), "the savings": (TypicalParams,), READING: plain.READING}
    )


def _model(command: ArgumentParser) -> None:
    command.add_argument("model", type=Path, metavar="MODEL", help="as `biogp fit --save` wrote it")


def _files(command: ArgumentParser, count: str, help: str) -> None:
    command.add_argument("files", type=Path, nargs=count, metavar="FILE", help=help)
    command.add_argument("--options", metavar="JSON", help="how to read the files")
    command.add_argument("--join", metavar="JSON", help="how to join them")


def _path(command: ArgumentParser, flag: str, help: str) -> None:
    command.add_argument(flag, type=Path, metavar="PATH", help=help)


def _output(command: ArgumentParser) -> None:
    command.add_argument("-o", "--output", type=Path, metavar="PATH", help="by default, stdout")


def _repeated(command: ArgumentParser, flag: str, metavar: str, help: str) -> None:
    help += ". May be repeated"
    command.add_argument(flag, action="append", default=[], metavar=metavar, help=help)


def _nothing(_: ArgumentParser) -> None:
    """For a command that takes no arguments."""


COMMANDS: dict[str, tuple[str, Callable[[ArgumentParser], None]]] = {
    "fit": ("fit files with no server, and print the front", _fit),
    "predict": ("apply a saved model to files, and print CSV", _predict),
    "savings": ("work out the energy that was avoided, with a saved model", _savings),
    "export": ("write a saved model in another language, or as a workbook", _export),
    "report": ("write a saved model's report, as HTML", _report),
    "portfolio": ("fit many meters, and print their savings and the total", _portfolio),
    "serve": ("run the API; with no broker set, the workers too", _serve),
    "worker": ("run a worker for the broker in BIOGP_BROKER_URL", _nothing),
    "migrate": ("bring the database's schema up to date", _nothing),
}
