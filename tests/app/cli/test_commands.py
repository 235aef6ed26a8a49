import json
import os
import subprocess
import sys
from importlib.metadata import version

import example_meter
import polars as pl
import pytest

from biogp.app.cli import local, retrofits
from biogp.engine.common.problems import InputError
from support import BIOGP, ROOT, needs_servers, noisy_frame

METER, WEATHER = (ROOT / f"examples/simulated_{name}.csv" for name in ("meter", "weather"))


def run(*arguments, **options):
    return subprocess.run(
        [BIOGP, *arguments], capture_output=True, text=True, timeout=100, **options
    )


@needs_servers
def test_fit_gives_the_front_that_the_service_gives(client, tmp_path):
    noisy_frame().write_csv(tmp_path / "table.csv")
    command = [
        "fit",
        tmp_path / "table.csv",
        "--target",
        "y",
        "--params",
        '{"max_evaluations": 20000}',
    ]
    job = client.fit().json()
    models = json.loads(run(*command, "--json").stdout)["models"]
    assert [m["expression"] for m in models] == [m["expression"] for m in client.front(job)]
    assert f"y = {job['result']['selected']['expression']}" in run(*command).stdout


def test_the_command_tells_its_version():
    done = run("--version")
    assert (done.returncode, done.stdout) == (0, f"biogp {version('biogp')}\n")


def test_fit_names_the_cause_of_a_refusal(tmp_path):
    noisy_frame().write_csv(tmp_path / "table.csv")
    refusal = run("fit", tmp_path / "table.csv", "--target", "Y")
    assert (refusal.returncode, refusal.stderr) == (
        1,
        "biogp: There is no column 'Y'. Did you mean 'y'?\n",
    )


def test_a_second_server_on_the_same_folder_or_port_is_refused(deployment):
    refusal = run("serve", "--port", str(deployment.port), env=deployment.env)
    embedded = deployment.worker is deployment.api
    assert refusal.returncode == 1
    assert ("Another server" if embedded else "Address already in use") in refusal.stderr


def test_the_api_process_never_imports_numba():
    code = "import sys, biogp.app.http.server, biogp.worker.task; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_fit_starts_from_what_an_earlier_one_printed_or_saved(tmp_path, capsys):
    table, printed, saved = (tmp_path / name for name in ("table.csv", "fit.json", "model.json"))
    noisy_frame().write_csv(table)

    def fit(save=None, as_json=False, **params):
        params = json.dumps(params | {"max_evaluations": 500})
        local.fit([table], save, as_json, target="y", params=params)
        return capsys.readouterr().out

    assert "(standard error 0.0" in fit(formula="p*a*b + q*log(c)", save=saved)
    printed.write_text(fit(formula="p*a*b + q*log(c)", as_json=True))
    assert "of the test rows trained" in fit(start_from=str(printed), seed=1)
    assert "of the test rows trained" in fit(start_from=str(saved), seed=1)
    local.export(saved, "json", printed)
    flags = "--target", "y", "--start-from", printed, "--max-evaluations", "500"
    assert "are not known" in run("fit", table, *flags).stdout
    with pytest.raises(InputError, match="is a file of formulas"):
        fit(start_from=str(table))


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    path = tmp_path_factory.mktemp("commands") / "baseline.json"
    flags = "--target", "kwh", "--algorithm", "change_point", "--end", "2024-01-01"
    run("fit", METER, WEATHER, *flags, "--save", path, check=True)
    return path


def test_a_saved_model_gives_the_saving_that_the_service_gives(client, baseline, tmp_path):
    frames = example_meter.METER, example_meter.WEATHER
    url = example_meter.model_url(client, *frames, algorithm="change_point")
    served = client.post(f"{url}/savings", data={"price": 0.2, "start": "2024-03-01"}).json()
    flags = "--price", "0.2", "--start", "2024-03-01", "--workbook", tmp_path / "savings.xlsx"
    done = run("savings", baseline, "--json", METER, WEATHER, *flags)
    found = json.loads(done.stdout)
    assert (done.returncode, done.stderr, len(found["months"])) == (0, "", 10)
    for name in ("avoided", "low", "high", "cost", "months", "checks"):
        assert found[name] == served[name]
    assert (tmp_path / "savings.xlsx").read_bytes().startswith(b"PK")


def test_a_failed_check_has_its_own_exit_code_and_names_the_flag(baseline, tmp_path):
    in_wh = example_meter.METER.with_columns(pl.col("kwh") * 1000)
    in_wh.write_csv(tmp_path / "meter.csv")
    command = "savings", baseline, tmp_path / "meter.csv", WEATHER
    refusal = run(*command)
    assert (refusal.returncode, refusal.stdout) == (3, "")
    accepts = refusal.stderr.rpartition("add ")[2].split()
    assert accepts[:2] == ["--accept", "units"]
    verdict, warning, *_ = run(*command, *accepts, check=True).stdout.splitlines()
    assert verdict.startswith("Use rose by ")
    assert warning == "The check units failed, and was accepted."


def test_an_ambiguous_file_names_the_flag_and_its_choices(tmp_path):
    (tmp_path / "bills.csv").write_text("Datum;kWh\n01/02/2024;1.234,5\n01/03/2024;987,6\n")
    refusal = run("fit", tmp_path / "bills.csv", "--target", "kWh")
    assert refusal.returncode == 1
    assert refusal.stderr.endswith("biogp: Add --date-order dmy or --date-order mdy\n")


def test_a_misspelt_flag_is_a_usage_error_with_the_near_one():
    refusal = run("fit", METER, "--target", "kwh", "--sead", "1")
    assert (refusal.returncode, refusal.stderr.endswith("Did you mean --seed?\n")) == (2, True)


def test_a_closed_pipe_ends_a_command_quietly(baseline):
    reader, writer = os.pipe()
    os.close(reader)
    command = [BIOGP, "export", baseline, "--format", "sql"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=100)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_output_never_replaces_an_input(baseline):
    with pytest.raises(InputError, match="is read by this command"):
        local.export(baseline, "json", baseline)


def test_the_list_of_commands_needs_no_library():
    code = "import sys, biogp.app.cli.main as m; m.parser.parse(['migrate']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "numpy", "polars"} & set(modules)


@needs_servers
def test_a_portfolio_is_printed_though_a_meter_fails(tmp_path):
    meters = example_meter.METER.with_columns(kwh_b=pl.col("kwh") * 2, kwh_c=pl.col("kwh") * 3)
    meters.write_csv(tmp_path / "meters.csv")
    dates = tmp_path / "dates.csv"
    dates.write_text("Meter,Date\nkwh,2024-01-01\nkwh_b,2024-01-01\nkwh_c,2023-01-03\n")
    command = "portfolio", tmp_path / "meters.csv", WEATHER, "--algorithm", "change_point"
    done = run(*command, "--retrofit", dates, "--csv")
    assert (done.returncode, done.stderr) == (4, "biogp: There is no saving for 'kwh_c'.\n")
    failed, double, single = pl.read_csv(done.stdout.encode())["avoided"]
    assert (failed, double) == (None, pytest.approx(2 * single, rel=1e-3))
    done = run(*command, "--retrofit", "2024-01-01", "--target", "kwh", "--target", "kwh_b")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(f"The saving is {single + double:,.0f} kWh")


@pytest.mark.parametrize("text", ["", "a,2024-01-01\n", "meter,date\n", "meter,date\na,\n"])
def test_a_file_of_retrofits_needs_its_header_and_every_cell(tmp_path, text):
    (tmp_path / "dates.csv").write_text(text)
    with pytest.raises(InputError, match="needs the header meter,date"):
        retrofits.from_flags([str(tmp_path / "dates.csv")])
