"""The command line. Each command imports what it needs, so that --help is quick."""

import argparse
import sys
from pathlib import Path


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("biogp", description="Turn measurements into a formula.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="run the API; with no broker set, the workers too")
    serve.add_argument("--host", default="127.0.0.1")
    serve.add_argument("--port", type=int, default=8000)

    commands.add_parser("worker", help="run a worker for the broker in BIOGP_BROKER_URL")
    commands.add_parser("migrate", help="bring the database's schema up to date")

    fit = commands.add_parser("fit", help="fit a file with no server, and print the front")
    fit.add_argument("file", type=Path, metavar="FILE")
    fit.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    fit.add_argument("--params", default="{}", metavar="JSON", help="as for POST /v1/fit")
    fit.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def main() -> None:
    arguments = vars(_parser().parse_args())
    command = arguments.pop("command")

    from pydantic import ValidationError

    from biogp.engine.problems import InputError, explain

    try:
        if command == "fit":
            from biogp.app import local as module
        else:
            from biogp.app import processes as module  # type: ignore[no-redef]
        getattr(module, command)(**arguments)
    except ValidationError as error:
        sys.exit(f"biogp: {explain(error.errors())}")
    except (InputError, OSError) as error:
        sys.exit(f"biogp: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
