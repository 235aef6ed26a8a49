"""Each feature as a command. A report or a workbook is timed with the saving that it is of."""

import json
import shlex
import subprocess

from benchmarks.interfaces import inputs
from benchmarks.interfaces.in_python import constant_model
from benchmarks.interfaces.inputs import Inputs
from benchmarks.services import Stopwatch
from tests.support import BIOGP


def _fit(files: str, target: str, params: dict) -> str:
    return f"fit {files} --target {target} --params '{json.dumps(params)}'"


BUILDING = "meter.csv weather.csv"
COMMANDS = {
    "baseline": _fit(BUILDING, "kwh", inputs.BASELINE) + " --save baseline.json",
    "time-of-week model": _fit(BUILDING, "kwh", inputs.LATER) + " --save later.json",
    "predict a file": "predict baseline.json weather.csv",
    "Python export": "export baseline.json --format python",
    "workbook export": "export baseline.json --format xlsx",
    "savings": "savings baseline.json",
    "savings report": "savings baseline.json --report saving.html",
    "savings workbook": "savings baseline.json --workbook saving.xlsx",
    "typical year": "savings baseline.json typical.csv --after later.json",
    "portfolio": f"portfolio meters.csv daily_weather.csv --retrofit {inputs.RETROFIT}",
    "search": _fit("table.csv", "y", inputs.SEARCH) + " --save table.json",
    "start_from": _fit("table.csv", "y", inputs.SEARCH) + " --start-from table.json",
    "your own formula": _fit("table.csv", "y", inputs.OWN_FORMULA),
    "report": "report table.json",
    "predict a row": "predict table.json row.csv",
} | {
    f"read {title}": f"predict constant.json {name}" for title, name in inputs.NAMED_FORMATS.items()
}


def run(files: Inputs, timed: Stopwatch) -> None:
    constant_model(files).export("json", files["constant.json"])
    for feature, command in COMMANDS.items():
        with timed(feature):
            ended = subprocess.run(
                [BIOGP, *shlex.split(command)], cwd=files.folder, capture_output=True
            )
        assert ended.returncode == 0, ended.stderr.decode()
