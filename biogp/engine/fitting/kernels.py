"""Load the search's entries, or compile them on two cores. Importing this loads numba.

Run as a program, it compiles the entries that its arguments name, or all that a search needs.
"""

import logging
import sys
from contextlib import suppress
from importlib import import_module

from filelock import FileLock

from biogp.engine.common import cores
from biogp.engine.common.garbage import without_collections
from biogp.engine.fitting import second_process
from biogp.engine.search.runtime import cache, jit

LONGEST = "breed"  # it takes longer to compile than all the other entries together
OF_GP = ("evolve",)
log = logging.getLogger(__name__)

for _module in cache.SOURCES:
    import_module(_module)  # which adds its entries to `jit.ENTRIES`


def make_ready(is_gp: bool = False) -> None:
    """Those of the algorithm `gp`, or all the others."""
    names = [name for name in jit.ENTRIES if (name in OF_GP) == is_gp]
    if _not_loaded(names):
        # While one process compiles, the others wait for its result.
        with FileLock(cache.FOLDER / "lock"):
            if missing := _not_loaded(names):
                log.info(cache.COMPILING)
                _share_out(missing)
    if not (is_gp or cache.COMPILED.exists()):
        cache.COMPILED.touch()


def _not_loaded(names: list[str]) -> list[str]:
    return [name for name in names if not jit.load(name)]


def _share_out(names: list[str]) -> None:
    others = [name for name in names if name != LONGEST]
    if LONGEST in names and others and cores.count() > 1:
        with suppress(OSError), second_process.compiling(others) as process:
            _compile([LONGEST])
            process.wait()
    _compile(names)


@without_collections()  # numba keeps most of what it makes
def _compile(names: list[str]) -> None:
    for name in names:
        jit.build(name)


if __name__ == "__main__":
    if sys.argv[1:]:
        _compile(sys.argv[1:])
    else:
        make_ready()
