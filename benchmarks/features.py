"""Times each feature through each interface, at a small size, a usual one and ten times that.

    python -m benchmarks.features [INTERFACE ...]

`interfaces/inputs.py` has the sizes. `first` times a first start instead.
"""

import argparse
import compileall
import json
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.interfaces import as_commands, in_python, inputs, on_page, over_http
from benchmarks.interfaces.inputs import SIZES, Inputs
from benchmarks.services import Stopwatch, seconds, service
from benchmarks.tables import data_dir
from tests.support import ROOT, Deployment

INTERFACES = {
    "embedded": "HTTP",
    "servers": "HTTP, Redis and Postgres",
    "python": "Python",
    "commands": "command line",
    "page": "page",
}
Run = Callable[[Inputs, Stopwatch], None]


@contextmanager
def started(interface: str) -> Iterator[Run]:
    if interface in ("python", "commands"):
        yield in_python.run if interface == "python" else as_commands.run
        return
    # With one helper process, the warm-up reaches the one that is timed.
    with service(interface == "servers", helpers=1) as (deployment, _):
        if interface == "page":
            with on_page.opened(deployment.url) as page:
                yield partial(on_page.run, page)
        else:
            yield partial(over_http.run, deployment.client)


def measured(interface: str, warm_up: Inputs, sizes: list[Inputs]) -> list[Stopwatch]:
    watches = [Stopwatch() for _ in sizes]
    with started(interface) as run:
        if interface != "commands":  # which pay for their imports every time
            run(warm_up, Stopwatch())
        for files, watch in zip(sizes, watches, strict=True):
            run(files, watch)
    return watches


def show(interfaces: list[str]) -> None:
    lines = defaultdict(list)  # by feature
    with tempfile.TemporaryDirectory() as folder:
        sizes = [inputs.written(size, Path(folder, name)) for name, size in SIZES.items()]
        warm_up = inputs.written(inputs.WARM_UP, Path(folder, "warm-up"))
        for interface in interfaces:
            watches = measured(interface, warm_up, sizes)
            for feature in watches[0].seconds:
                times = [f"{1000 * watch.seconds[feature]:,.0f}" for watch in watches]
                lines[feature].append(" | ".join([feature, INTERFACES[interface], *times]))
    print(f"| Milliseconds | through | {' | '.join(SIZES)} |")
    print("| --- " * (2 + len(SIZES)) + "|")
    for own in lines.values():
        for line in own:
            print(f"| {line} |")


def first_path() -> None:
    """A first start, a later one, the defaults on ENB2012, and predictions for a million rows."""
    content = (data_dir() / "tables/enb2012.csv").read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("first", "later"):
            deployment = Deployment(Path(folder), cache_dir=folder)
            taken = seconds(lambda: deployment.start().client.fit(max_evaluations=1))
            print(f"a {name} start, to a first result: {taken:.1f} s")
            deployment.api.stop()
    with service(False) as (deployment, _):
        client, jobs = deployment.client, []
        send = partial(
            client.post, "/v1/fit", files={"file": content}, headers={"Prefer": "wait=60"}
        )
        forms = [
            {
                "target": "heating_load",
                "params": json.dumps({"exclude": ["cooling_load"], "seed": seed}),
            }
            for seed in range(10)
        ]
        times = [seconds(lambda: jobs.append(send(data=form).json())) for form in forms]
        errors = [job["result"]["selected"]["errors"]["test"]["rmse"] for job in jobs]
        print(
            f"heating load, seeds 0 to 9: median test RMSE {np.median(errors):.3f}, "
            f"at most {max(times):.1f} s"
        )
        million = (
            pl.read_csv(content)
            .sample(1_000_000, with_replacement=True, seed=0)
            .write_csv()
            .encode()
        )
        url = f"/v1/models/{jobs[0]['result']['selected']['id']}/predict"
        taken = seconds(lambda: client.post(url, files={"file": million}).raise_for_status())
        print(f"a million uploaded rows: {taken:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = ", ".join(INTERFACES)
    parser.add_argument("interfaces", nargs="*", help=f"first, or any of {known}; by default, all")
    interfaces = parser.parse_args().interfaces or list(INTERFACES)
    compileall.compile_dir(ROOT / "biogp", quiet=1)  # as an install does
    if interfaces == ["first"]:
        first_path()
    elif set(interfaces) <= set(INTERFACES):
        show(interfaces)
    else:
        parser.error(f"give first alone, or any of {known}")


if __name__ == "__main__":
    main()
