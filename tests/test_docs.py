"""The examples in the README and the docs run as they stand."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support import BIOGP, ROOT, Deployment, needs_servers

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.M | re.S)
STRICT = 'set -eo pipefail\ncurl() { command curl --fail-with-body --noproxy "*" "$@"; }\n'


def examples(page):
    return [
        (kind, code)
        for kind, code in BLOCK.findall(page.read_text())
        if not re.search(r"^make |benchmarks\.", code, re.M)
    ]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("docs"), processes=1) as running:
        yield running


@needs_servers
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_a_pages_examples_run(page, server, tmp_path):
    script = "".join(
        code if kind == "sh" else f"python - <<'END'\n{code}END\n" for kind, code in examples(page)
    )
    script = script.replace("/tmp/", f"{tmp_path}/").replace(
        "localhost:8000", f"localhost:{server.port}"
    )
    path = {"PATH": f"{Path(BIOGP).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", STRICT + script],
        cwd=ROOT,
        env=os.environ | path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
