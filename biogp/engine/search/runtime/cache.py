"""Where compiled kernels are kept. Importing this does not import numba.

numba misses an edit to a callee or a constant in another file. So the folder is named for a digest
of all that can reach compiled code: the modules that use `jit`, and whatever of ours they import.
"""

import atexit
import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import platformdirs

_SEARCH = Path(__file__).parents[1]
_TOP = _SEARCH.parents[2]  # holds the `biogp` package
_JIT = "biogp.engine.search.runtime.jit"
_MARK = "compiled"
_PRIVATE = "BIOGP_PRIVATE_CACHE"  # tells child processes of the folder, so that only one compiles
# Parsing the files would slow every start. A test checks that this pattern finds all that Python
# really imports.
_IMPORT = re.compile(r"\n(?:from|import) (biogp[\w.]*)(?: import (\([^)]*\)|.*))?")


def _imports(source: str) -> Iterator[str]:
    """The names of ours that a module imports. Not all of them are modules."""
    for module, members in _IMPORT.findall("\n" + source):
        yield module
        for member in re.findall(r"\w+", members):
            yield f"{module}.{member}"


def _source(name: str) -> str | None:
    """The text of a module or a package, or None if the name is neither."""
    stem = name.replace(".", "/")
    for path in (f"{_TOP}/{stem}.py", f"{_TOP}/{stem}/__init__.py"):
        if os.path.isfile(path):  # noqa: PTH113  # a Path for every name would double the time
            return Path(path).read_text(encoding="utf-8")
    return None


def _users_of_jit() -> Iterator[str]:
    for path in _SEARCH.rglob("*.py"):
        if _JIT in _imports(path.read_text(encoding="utf-8")):
            parts = path.relative_to(_TOP).with_suffix("").parts
            yield ".".join(parts).removesuffix(".__init__")


def _kernel_sources() -> dict[str, str]:
    sources: dict[str, str] = {}
    seen: set[str] = set()
    waiting = set(_users_of_jit())
    while waiting:
        name = waiting.pop()
        seen.add(name)
        source = _source(name)
        if source is not None:
            sources[name] = source
            waiting |= set(_imports(source)) - seen
    return sources


def _digest(sources: dict[str, str]) -> str:
    digest = hashlib.sha256(f"{sys.version} {version('numba')}".encode())
    for name in sorted(sources):
        digest.update(f"{name}\n{sources[name]}".encode())
    return digest.hexdigest()[:16]


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _private_copy(folder: Path) -> Path:
    """Even of a complete cache, since on another kind of processor numba must add to it."""
    if _PRIVATE not in os.environ:
        os.environ[_PRIVATE] = tempfile.mkdtemp(prefix="biogp-")
        atexit.register(shutil.rmtree, os.environ[_PRIVATE], ignore_errors=True)
    copy = Path(os.environ[_PRIVATE], folder.name)
    with suppress(OSError):  # the parent has made the copy, or there is nothing that may be read
        copy.mkdir()
        for file in [*folder.glob("*.nb[ic]"), folder / _MARK]:
            shutil.copyfile(file, copy / file.name)
    return copy


def _usable(folder: Path) -> Path:
    """With no temporary folder either, kernels are loaded where they are, and none is compiled."""
    with suppress(OSError):
        if not _is_writable(folder):
            return _private_copy(folder)
    return folder


SOURCES = _kernel_sources()  # by module. `jit` refuses a kernel from any other
ROOT = Path(os.environ.get("BIOGP_CACHE_DIR") or platformdirs.user_cache_dir("biogp"))
FOLDER = _usable(ROOT / f"kernels-{_digest(SOURCES)}")
COMPILED = FOLDER / _MARK  # exists once all that a search needs is in the folder
COMPILING = "Compiling the search kernels, once: about 15 seconds."
