"""`biogp predict`. Scripts run it often, so it loads no savings, reports or rows of the fit."""

import sys
from pathlib import Path
from typing import Any

from biogp.app.cli.flags import keywords
from biogp.engine.library import new_rows
from biogp.engine.model.predictor import Predictor
from biogp.engine.tables.write import as_csv


def predict(model: Path, files: list[Path], confidence: float, **flags: Any) -> None:
    predictor = Predictor.load(model)
    source = new_rows.source_of(predictor.recipe, files, **keywords(flags))
    sys.stdout.buffer.writelines(as_csv(predictor.answer(source, confidence)))
