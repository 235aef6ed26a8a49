"""Starts the service for a benchmark, on the test suite's real servers, and times it."""

import math
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support import Deployment, Postgres, Redis


@contextmanager
def service(with_servers: bool, **settings) -> Iterator[tuple[Deployment, dict]]:
    """A deployment that has run one job, and its Redis and Postgres if it has any."""
    with ExitStack() as stack:
        folder, servers = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        if with_servers:
            servers = {"redis": Redis(folder).start(), "postgres": Postgres(folder).start()}
            stack.callback(servers["redis"].stop)
            stack.callback(servers["postgres"].remove)
        deployment = stack.enter_context(Deployment(folder, **servers, **settings))
        deployment.client.fit(wait=120)
        yield deployment, servers


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Stopwatch:
    """`with watch("name"):` times its block. Of several under one name, the shortest counts."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[name] = min(time.perf_counter() - start, self.seconds.get(name, math.inf))
