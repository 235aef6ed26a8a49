"""schemathesis, on the API's own description: no request may be answered with a 5xx."""

import subprocess
from pathlib import Path

from support import BIOGP, Deployment, needs_servers

CONFIG = """
[parameters]
"body.dataset" = "{dataset}"

[[operations]]
include-path-regex = "^/v1/models"
parameters = {{ id = "{model}" }}

[[operations]]
include-path-regex = "^/v1/datasets/"
exclude-method = "DELETE"
parameters = {{ id = "{dataset}" }}
"""


@needs_servers
def test_no_generated_request_breaks_the_server(servers, tmp_path):
    with Deployment(tmp_path, processes=1, **servers) as deployment:
        job = deployment.client.fit().json()
        (tmp_path / "schemathesis.toml").write_text(
            CONFIG.format(dataset=job["dataset"], model=job["result"]["selected"]["id"])
        )
        command = [
            Path(BIOGP).with_name("schemathesis"),
            "run",
            f"{deployment.url}/openapi.json",
            "--seed=0",
            "--max-examples=15",
        ]
        command += [
            "--checks=not_a_server_error",
            "--phases=fuzzing",
            "--header=Prefer: wait=0",
            "--request-timeout=20",
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stdout[-6000:]
