"""The command line. Each command imports what it needs, so that --help is quick."""

import atexit
import gc
import os
import sys
from contextlib import ExitStack, suppress
from importlib import import_module
from typing import Any

from biogp.app.cli import exits, parser

# The module of each command that is not in `local`.
MODULES = dict.fromkeys(["serve", "worker", "migrate"], "processes") | {"predict": "predict"}
# New objects between two looks for garbage. Python's own number slows the imports.
YOUNG_OBJECTS = 20_000


def main() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # so that the exit does not look through every object once more
    try:
        arguments = parser.parse(sys.argv[1:])
        with _compiling_ahead(arguments["command"]):
            status = _run(**arguments)
    except BrokenPipeError:
        # Python flushes stdout once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = exits.CLOSED_PIPE
    except KeyboardInterrupt:
        status = exits.INTERRUPTED
    sys.exit(status)


def _compiling_ahead(command: str) -> ExitStack:
    """On a service's first start, so that compiling need not wait until its pool has started."""
    stack = ExitStack()
    if command in ("serve", "worker"):
        from biogp.engine.fitting import second_process
        from biogp.engine.search.runtime.cache import COMPILED

        if not COMPILED.exists():
            with suppress(OSError):
                stack.enter_context(second_process.compiling())
    return stack


def _run(command: str, **arguments: Any) -> int:
    from pydantic import ValidationError

    from biogp.engine.common.problems import InputError, explain

    try:
        module = import_module(f"biogp.app.cli.{MODULES.get(command, 'local')}")
        status = getattr(module, command)(**arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except ValidationError as error:
        return _refuse(explain(error.errors()), {})
    except InputError as error:
        return _refuse(str(error), error.details)
    except OSError as error:
        return _refuse(str(error), {})
    return status or 0


def _refuse(message: str, details: dict[str, Any]) -> int:
    from biogp.app.cli import flags

    for line in filter(None, [message, flags.hint(message, details)]):
        print(f"biogp: {line}", file=sys.stderr)
    return exits.FAILED_CHECK if "checks" in details else exits.BAD_INPUT
