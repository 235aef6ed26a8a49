"""Each feature as calls to the API."""

import json
from pathlib import Path

from benchmarks.interfaces import inputs
from benchmarks.interfaces.inputs import Inputs
from benchmarks.services import Stopwatch
from tests.support import Client

WAIT = {"Prefer": "wait=120"}
REPEATS = 9  # of a call that is too short to time once
ALGORITHMS = {
    "gp": {},
    "linear": {},
    "neural": {"max_evaluations": 20},
    "neat": {"max_evaluations": 1000},
}


def run(client: Client, files: Inputs, timed: Stopwatch) -> None:
    _building(client, files, timed)
    _portfolio(client, files, timed)
    _table(client, files, timed)
    for title, name in inputs.NAMED_FORMATS.items():
        with timed(f"read {title}"):
            _post(client, "datasets", files[name])


def _post(client: Client, path: str, *files: Path, **request) -> dict:
    sent = [("file", (file.name, file.read_bytes())) for file in files]
    answer = client.post(f"/v1/{path}", files=sent, headers=WAIT, **request)
    assert answer.status_code in (200, 201), answer.text
    return answer.json()


def _get(client: Client, path: str) -> None:
    client.get(f"/v1/{path}").raise_for_status()


def _fit(client: Client, files: list[Path], target: str, params: dict) -> dict:
    job = _post(client, "fit", *files, data={"target": target, "params": json.dumps(params)})
    assert job["result"], job["error"]
    return job


def _selected(job: dict) -> str:
    return job["result"]["selected"]["id"]


def _building(client: Client, files: Inputs, timed: Stopwatch) -> None:
    with timed("read and join"):
        _post(client, "datasets", *files.building)
    with timed("baseline"):
        model = f"models/{_selected(_fit(client, files.building, 'kwh', inputs.BASELINE))}"
    with timed("time-of-week model"):
        later = _selected(_fit(client, files.building, "kwh", inputs.LATER))
    with timed("predict a file"):
        _post(client, f"{model}/predict", files["weather.csv"])
    for feature, path in {
        "diagnostics": "diagnostics",
        "plots": "plots",
        "Python export": "export?format=python",
        "workbook export": "export?format=xlsx",
    }.items():
        with timed(feature):
            _get(client, f"{model}/{path}")
    with timed("savings"):
        saving = f"savings/{_post(client, f'{model}/savings', json={})['id']}"
    with timed("savings report"):
        _get(client, f"{saving}/report")
    with timed("savings workbook"):
        _get(client, f"{saving}/export")
    with timed("typical year"):
        _post(client, f"{model}/typical-year", files["typical.csv"], data={"after": later})


def _portfolio(client: Client, files: Inputs, timed: Stopwatch) -> None:
    with timed("portfolio"):
        found = _post(client, "portfolios", *files.portfolio, data={"retrofit": inputs.RETROFIT})
    assert found["total"]["meters"] == len(found["meters"])
    with timed("portfolio report"):
        _get(client, f"portfolios/{found['id']}/report")


def _table(client: Client, files: Inputs, timed: Stopwatch) -> None:
    table = [files["table.csv"]]
    with timed("search"):
        job = _fit(client, table, "y", inputs.SEARCH)
    with timed("start_from"):
        _fit(client, table, "y", inputs.SEARCH | {"start_from": job["id"]})
    with timed("your own formula"):
        _fit(client, table, "y", inputs.OWN_FORMULA)
    with timed("report"):
        _get(client, f"models/{_selected(job)}/report")
    for _ in range(REPEATS):
        with timed("predict a row"):
            _post(client, f"models/{_selected(job)}/predict", json={"rows": [inputs.ROW]})
    for name, budget in ALGORITHMS.items():
        body = {"dataset": job["dataset"], "target": "y", "params": {"algorithm": name, **budget}}
        with timed(name):
            _post(client, "jobs", json=body)
    study = {"dataset": job["dataset"], "targets": ["y"], "variants": [{"algorithm": "gp"}]}
    with timed("study of four gp"):
        _post(client, "studies", json=study | {"repeats": 4})
