"""ASHRAE Guideline 14's figures for a saving."""

import math

import numpy as np
from pydantic import BaseModel

from biogp.engine.arrays import Floats
from biogp.engine.data.rows import Rows
from biogp.engine.data.source import Source
from biogp.engine.data.split import TRAIN, Parts
from biogp.engine.formula.tree import Formula
from biogp.engine.predict import OTHER_STEP
from biogp.engine.statistics.errors import parameters, score
from biogp.engine.statistics.uncertainty import student
from biogp.engine.time.periods import SHORTEST_BILL
from biogp.engine.time.zones import DAY

MONTH = 365.25 / 12 * DAY
LONGEST_FITTED_MONTHS = 60  # the guideline's polynomials turn over after that
THRESHOLDS = {"cv_rmse": 0.25, "nmbe": 0.005, "uncertainty_at_68_percent": 0.5}


class Guideline14(BaseModel):
    """`cv_rmse` and `nmbe` are over the fit's held-out rows, where it had any."""

    uncertainty: float | None
    cv_rmse: float | None
    nmbe: float | None
    autocorrelation: float
    parameters: int
    thresholds: dict[str, float] = THRESHOLDS


def guideline_14(
    n: int,
    p: int,
    cv: float,
    rho: float,
    m: int,
    months: float,
    step: int,
    fraction: float,
    confidence: float,
) -> float:
    """ASHRAE Guideline 14's uncertainty, as a fraction of the savings.

    The baseline has n rows, p parameters and residuals of lag-one autocorrelation rho; the
    reporting period has m rows.
    """
    effective = n * (1 - rho) / (1 + rho)
    if step >= SHORTEST_BILL:
        k = -0.00022 * months**2 + 0.03306 * months + 0.94054
    elif step >= DAY:
        k = -0.00024 * months**2 + 0.03535 * months + 1.00286
    else:
        k = 1.26
    spread = cv * math.sqrt(n / effective * (1 + 2 / effective) / m)
    return student(confidence, max(n - p, 1)) * k * spread / abs(fraction)


def assess(
    formula: Formula,
    fitted: Source,
    parts: Parts,
    baseline: Rows,
    residuals: Floats,
    reporting_rows: int,
    fraction: float | None,
    confidence: float,
) -> Guideline14:
    held_out = parts[baseline.places] != TRAIN
    errors = score(
        [formula], baseline.take(held_out) if held_out.any() else baseline, not held_out.any()
    )[0]
    step, starts = fitted.times.step, fitted.times.start[baseline.places]
    pairs = (residuals[1:] * residuals[:-1])[np.diff(starts) < OTHER_STEP * step]
    rho = (
        float(np.clip(pairs.mean() / np.mean(residuals**2), 0, 0.999))
        if len(pairs) and residuals.any()
        else 0.0
    )
    fitted_numbers, cv = parameters(formula, baseline.learned), errors.cv_rmse if errors else None
    months = min(math.ceil(reporting_rows * step / MONTH - 0.5) or 1, LONGEST_FITTED_MONTHS)
    share = (
        guideline_14(
            len(baseline),
            fitted_numbers,
            cv,
            rho,
            reporting_rows,
            months,
            step,
            fraction,
            confidence,
        )
        if cv is not None and fraction
        else None
    )
    return Guideline14(
        uncertainty=share,
        cv_rmse=cv,
        nmbe=errors.nmbe if errors else None,
        autocorrelation=rho,
        parameters=fitted_numbers,
    )
