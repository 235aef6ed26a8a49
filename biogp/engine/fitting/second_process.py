"""Compile kernels into the cache from another process. Importing this does not import numba."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from subprocess import DEVNULL, Popen

PROGRAM = "biogp.engine.fitting.kernels"


@contextmanager
def compiling(entries: Sequence[str] = ()) -> Iterator[Popen[bytes]]:
    """By default, all that a search needs. The process is ended on leaving.

    Its errors are not shown: whoever needs an entry that it failed on compiles that again.
    """
    command = [sys.executable, "-P", "-m", PROGRAM, *entries]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with Popen(command, env=environment, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()
