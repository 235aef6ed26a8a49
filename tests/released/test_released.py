"""What users stored with a release opens whole, and gives the numbers that it gave then."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest

from biogp.engine import Predictor, load
from released.cases import CASES, SAVED
from support import Deployment

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/sqlite.db.gz"))
# The range has widened for drift, and the guideline's figures are of other rows.
SAME_IN_SAVINGS = "rows", "predicted", "actual", "avoided", "fraction", "expression", "months"


def answers_of(release, database):
    return json.loads(gzip.decompress((release / f"{database}.answers.json.gz").read_bytes()))


def assert_holds(found, pinned):
    """Later releases may add fields, but every pinned one keeps its value."""
    if isinstance(pinned, dict):
        for name, value in pinned.items():
            assert_holds(found[name], value)
    elif isinstance(pinned, list):
        assert len(found) == len(pinned)
        for own, value in zip(found, pinned, strict=True):
            assert_holds(own, value)
    else:
        assert found == (pytest.approx(pinned, rel=1e-9) if type(pinned) is float else pinned)


@pytest.fixture(scope="module", params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def upgraded(release, servers, tmp_path_factory):
    """A client of today's service on a release's database, and what that release answered."""
    folder = tmp_path_factory.mktemp("released")
    deployment = Deployment(folder, processes=1, **servers)
    if servers:
        restore = [servers["postgres"].programs / "pg_restore", release / "postgres.dump"]
        subprocess.run([*restore, "--dbname", deployment.env["BIOGP_DATABASE_URL"]], check=True)
    else:
        (folder / "home").mkdir()
        content = gzip.decompress((release / "sqlite.db.gz").read_bytes())
        (folder / "home/biogp.db").write_bytes(content)
    with deployment:
        yield deployment.client, answers_of(release, "postgres" if servers else "sqlite")


@pytest.mark.parametrize("name", CASES)
def test_a_stored_job_is_whole_and_predicts_as_it_did(upgraded, name):
    client, answers = upgraded
    pinned = answers["cases"][name]
    job = pinned["job"]
    assert_holds(client.job(job), job)
    assert_holds(client.front(job), pinned["front"])
    assert_holds(client.json(f"/v1/datasets/{job['dataset']}"), pinned["dataset"])
    url = f"/v1/models/{job['result']['selected']['id']}"
    files = [("file", content) for content in CASES[name].files]
    for request in ({"files": files}, {"json": {"dataset": job["dataset"]}}):
        assert_holds(client.post(f"{url}/predict", **request).json(), pinned["predictions"])
    if pinned["savings"]:
        totals = {name: pinned["savings"][name] for name in SAME_IN_SAVINGS}
        stored = f"/v1/savings/{client.post(f'{url}/savings').json()['id']}"
        assert_holds(client.json(stored), totals)
        assert client.get(f"{stored}/export?format=xlsx").status_code == 200
    for page in ("report", "export?format=xlsx", "export?format=python", "residuals.csv"):
        assert client.get(f"{url}/{page}").status_code == 200


def test_a_stored_study_is_whole(upgraded):
    client, answers = upgraded
    assert_holds(client.json(f"/v1/studies/{answers['study']['id']}"), answers["study"])


def test_stored_savings_and_portfolios_are_whole(upgraded):
    client, answers = upgraded
    if "portfolio" not in answers:
        pytest.skip("this release stored neither")
    portfolio = answers["portfolio"]
    assert_holds(client.json(f"/v1/portfolios/{portfolio['id']}"), portfolio)
    for saving in filter(None, (case["savings"] for case in answers["cases"].values())):
        url = f"/v1/savings/{saving['id']}"
        assert_holds(client.json(url), saving)
        assert client.get(f"{url}/export?format=xlsx").status_code == 200


def test_a_saved_model_gives_the_saving_that_it_gave(release):
    if not (release / "saved.json").exists():
        pytest.skip("this release saved no rows with a model")
    pinned = answers_of(release, "sqlite")["cases"][SAVED]["savings"]
    assert_holds(load(release / "saved.json").savings().avoided, pinned["avoided"])


@pytest.mark.parametrize("name", CASES)
def test_a_stored_job_runs_again_on_its_dataset(upgraded, name):
    client, answers = upgraded
    job = answers["cases"][name]["job"]
    body = {key: job[key] for key in ("dataset", "target", "params")}
    again = client.post("/v1/jobs", json=body, headers={"Prefer": "wait=60"}).json()
    before, after = (each["result"]["selected"]["errors"]["train"] for each in (job, again))
    assert after["r2"] > before["r2"] - 0.1


@pytest.mark.parametrize("name", CASES)
def test_an_exported_model_predicts_as_it_did(release, name, tmp_path):
    paths = [tmp_path / f"{index}.csv" for index in range(len(CASES[name].files))]
    for path, content in zip(paths, CASES[name].files, strict=True):
        path.write_bytes(content)
    pinned = answers_of(release, "sqlite")["cases"][name]
    model = Predictor.load(release / f"{name}.json")
    assert model.expression == pinned["job"]["result"]["selected"]["expression"]
    assert_holds(model.predict(*paths).to_dict(as_series=False), pinned["predictions"])


def test_a_stored_model_reads_new_rows_as_it_read_its_own(upgraded):
    client, answers = upgraded
    model = answers["cases"]["european"]["job"]["result"]["selected"]
    assert sorted(model["expression"].split(" + ")) == ["2*output", "500*open_No"]
    rows = [{"output": "2.500", "open": "No"}]
    found = client.post(f"/v1/models/{model['id']}/predict", json={"rows": rows}).json()
    assert found["prediction"] == [5500]


def test_an_exported_model_knows_its_levels_and_its_numbers(release):
    model = Predictor.load(release / "european.json")
    found = model.predict({"output": [99_999, 500], "open": ["No", "NO"]})
    assert found["prediction"].to_list() == [200_498, 1500]
