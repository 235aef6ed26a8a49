"""Pins a release: its databases, its JSON models, and what it answered.

In a checkout of the release, installed anew since its version was set:

    PYTHONPATH=tests python -m released.pin tests/released/VERSION
"""

import gzip
import json
import sqlite3
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from released.cases import CASES, PORTFOLIO, SAVED
from support import Deployment, Postgres, Redis

WAIT = {"Prefer": "wait=120"}
BUDGET = {"max_evaluations": 30_000, "max_size": 25}


def fill(client, folder):
    """Run every case, a study and a portfolio. Later releases must repeat the answers."""
    answers = {"cases": {}}
    for name, case in CASES.items():
        files = [("file", (f"{name}.csv", content)) for content in case.files]
        form = {"target": "kwh", "params": json.dumps(case.params | BUDGET)}
        job = client.post("/v1/fit", files=files, data=form, headers=WAIT).json()
        url = f"/v1/models/{job['result']['selected']['id']}"
        answers["cases"][name] = {
            "job": job,
            "dataset": client.json(f"/v1/datasets/{job['dataset']}"),
            "front": client.front(job),
            "predictions": client.post(f"{url}/predict", files=files).json(),
            "savings": client.post(f"{url}/savings").json() if case.has_savings else None,
        }
        (folder / f"{name}.json").write_bytes(client.get(f"{url}/export?format=json").content)
        if name == SAVED:
            (folder / "saved.json").write_bytes(client.get(f"{url}/export?format=saved").content)
    study = {
        "dataset": answers["cases"]["plain"]["job"]["dataset"],
        "targets": ["kwh"],
        "variants": [{"algorithm": "linear"}, {"algorithm": "gp"}],
        "repeats": 2,
    }
    answers["study"] = client.post("/v1/studies", json=study, headers=WAIT).json()
    files = [("file", ("meters.csv", content)) for content in PORTFOLIO]
    form = {"retrofit": "2024-01-01"}
    answers["portfolio"] = client.post(
        "/v1/portfolios", files=files, data=form, headers=WAIT
    ).json()
    return answers


def pin_sqlite(folder, scratch):
    with Deployment(scratch) as deployment:
        answers = fill(deployment.client, folder)
    copy = scratch / "copy.db"
    sqlite3.connect(scratch / "home/biogp.db").execute("VACUUM INTO ?", [str(copy)])
    (folder / "sqlite.db.gz").write_bytes(gzip.compress(copy.read_bytes()))
    return answers


def pin_postgres(folder, scratch):
    redis, postgres = Redis(scratch).start(), Postgres(scratch).start()
    try:
        with Deployment(scratch, redis, postgres) as deployment:
            answers = fill(deployment.client, scratch)
        dump = [
            postgres.programs / "pg_dump",
            "--format=custom",
            "--file",
            folder / "postgres.dump",
        ]
        subprocess.run([*dump, deployment.env["BIOGP_DATABASE_URL"]], check=True)
    finally:
        redis.stop()
        postgres.remove()
    return answers


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    if folder.name != version("biogp"):  # each job stores the installed version
        sys.exit(f"Version {version('biogp')} is installed. Install {folder.name} to pin it.")
    folder.mkdir(parents=True)
    for name, pin in {"sqlite": pin_sqlite, "postgres": pin_postgres}.items():
        with tempfile.TemporaryDirectory() as scratch:
            answers = json.dumps(pin(folder, Path(scratch))).encode()
        (folder / f"{name}.answers.json.gz").write_bytes(gzip.compress(answers))
