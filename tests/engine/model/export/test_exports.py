"""Each export is run, and must agree with the predictor."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from biogp.engine import Predictor
from biogp.engine.fitting.solve import solve
from biogp.engine.formula.functions import FUNCTIONS
from biogp.engine.formula.simplify import simplify
from biogp.engine.formula.text import write
from biogp.engine.formula.tree import Call
from biogp.engine.model.export import FORMATS, workbook
from biogp.engine.params.fit import FitParams
from biogp.engine.pipeline import prepare
from biogp.engine.tables.read import read
from exports import recalculated
from support import needs_servers

ODD = '=it\'s "x" */ -- ??/ {0} % é\\'
RANDOM = np.random.default_rng(0)
FRAME = pl.DataFrame(
    {
        "time": [datetime(2024, 2, 5) + timedelta(minutes=90 * row) for row in range(480)],
        ODD: RANDOM.uniform(-2, 3, 480),
        "int": RANDOM.integers(0, 4, 480).astype(float),
        "kind": RANDOM.choice([ODD, "a", "A", "Gas"], 480),
    }
)
FRAME = FRAME.with_columns(
    y=pl.col(ODD) ** 2
    + 3 * (pl.col("kind") == ODD)
    + pl.col("time").dt.hour() / (1 + pl.col("int"))
)
TASK = prepare(read(FRAME.write_csv().encode()), "y", FitParams(max_evaluations=20_000))
GAPS = [pl.when(pl.int_range(60) != row).then(pl.nth(row)) for row in range(4)]
NEW = (
    FRAME.drop("y")
    .gather_every(8)
    .with_columns(pl.col("time") + pl.duration(days=pl.int_range(60) * 23))
    .with_columns(pl.col("kind").replace("Gas", "gAS"))
    .select(GAPS)
)


def random_formula(random, levels):
    if not levels or random.random() < 0.15:
        is_number = random.random() < 0.25
        return (
            float(random.choice([2, -1, 0.5, -2.5e-5, 3]))
            if is_number
            else str(random.choice([each.name for each in TASK.source.recipe.variables]))
        )
    function = FUNCTIONS[random.choice(list(FUNCTIONS))]
    return Call(
        function.name, tuple(random_formula(random, levels - 1) for _ in range(function.arity))
    )


@pytest.fixture(scope="module")
def models():
    random = np.random.default_rng(1)
    name = TASK.source.recipe.variables[0].name
    expressions = [write(simplify(random_formula(random, 3))) for _ in range(60)]
    expressions += [
        f"-{name}**2",
        "1/int",
        "kind_Gas + 2*kind_a",
        "2.5",
        f"2.5e11*int/3e11 + 1e19*1e-19*{name} + 1e6/4e6 + (1e-5*int)**-2",
        f"erf(3*{name}) - atan({name}/int)",
        f"1e9*erf(1e-9*{name})/erf(int + 7)",
        *(each.expression for each in solve(TASK).models[::5]),
    ]
    return [Predictor.of(expression, TASK.source, TASK.parts) for expression in expressions]


def check(model, found, frame=NEW):
    expected = model.predict(frame)["prediction"].to_numpy()
    np.testing.assert_allclose(
        np.array(found, float), expected, rtol=1e-9, atol=1e-9, err_msg=model.expression
    )


def test_any_formula_gives_the_predictors_numbers(models, run_export):
    frame = NEW.with_columns(pl.col("int").cast(pl.Int64))
    for model, found in zip(models, run_export([(each, frame) for each in models]), strict=True):
        check(model, found)


def test_json(models, tmp_path):
    NEW.write_csv(tmp_path / "new.csv")
    (tmp_path / "model.json").write_text(FORMATS["json"].write(models[-1]))
    check(
        models[-1],
        Predictor.load(tmp_path / "model.json")
        .predict(tmp_path / "new.csv")["prediction"]
        .to_numpy(),
    )


@needs_servers
def test_the_workbook_recalculates_to_the_predictions(models, tmp_path):
    expression = f"{models[-1].expression} + schedule*day_cos - weekend*kind_Gas"
    model = Predictor.of(expression, TASK.source, TASK.parts)
    header, *rows = recalculated(workbook.write(model, TASK.source, TASK.parts), tmp_path)["Data"]
    assert ODD in header
    check(model, [row[-1] for row in rows], FRAME)
