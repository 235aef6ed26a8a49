"""Each feature as calls to the library."""

import polars as pl

from benchmarks.interfaces import inputs
from benchmarks.interfaces.inputs import Inputs
from benchmarks.services import Stopwatch
from biogp import engine


def run(files: Inputs, timed: Stopwatch) -> None:
    _building(files, timed)
    _portfolio(files, timed)
    _table(files, timed)
    reader = constant_model(files)
    for title, name in inputs.NAMED_FORMATS.items():
        with timed(f"read {title}"):
            reader.predict(files[name])


def constant_model(files: Inputs) -> engine.Model:
    """With no server, nothing only reads a file. This predicts for any, at next to no cost."""
    rows = pl.read_csv(files["table.csv"], n_rows=100)
    return engine.fit(rows, target="y", formula="level", verbose=False).selected


def _building(files: Inputs, timed: Stopwatch) -> None:
    with timed("baseline"):
        model = engine.fit(*files.building, target="kwh", params=inputs.BASELINE, verbose=False)
    with timed("time-of-week model"):
        later = engine.fit(*files.building, target="kwh", params=inputs.LATER, verbose=False)
    with timed("predict a file"):
        model.predict(files["weather.csv"])
    with timed("diagnostics"):
        model.diagnostics()
    with timed("plots"):
        model.plots()
    with timed("Python export"):
        model.export("python")
    with timed("workbook export"):
        model.export("xlsx")
    with timed("savings"):
        saving = model.savings()
    with timed("savings report"):
        saving.report()
    with timed("savings workbook"):
        saving.export()
    with timed("typical year"):
        model.typical_year(later, files["typical.csv"])


def _portfolio(files: Inputs, timed: Stopwatch) -> None:
    with timed("portfolio"):
        found = engine.portfolio(*files.portfolio, retrofit=inputs.RETROFIT, verbose=False)
    with timed("portfolio report"):
        found.report()


def _table(files: Inputs, timed: Stopwatch) -> None:
    table = files["table.csv"]
    with timed("search"):
        model = engine.fit(table, target="y", params=inputs.SEARCH, verbose=False)
    with timed("start_from"):
        engine.fit(table, target="y", params=inputs.SEARCH, start_from=model, verbose=False)
    with timed("your own formula"):
        engine.fit(table, target="y", params=inputs.OWN_FORMULA, verbose=False)
    with timed("report"):
        model.report()
    with timed("predict a row"):
        model.predict([inputs.ROW])
    frame = pl.read_csv(table)
    regressor, columns = engine.BioAGPRegressor(**inputs.SEARCH), frame.drop("y")
    with timed("estimator's fit"):
        regressor.fit(columns, frame["y"])
    with timed("estimator's predict"):
        regressor.predict(columns)
