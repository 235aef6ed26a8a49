"""ASHRAE Guideline 14's figures for a saving."""

import math

import numpy as np

from biogp.engine.buildings.savings.answer import Guideline14
from biogp.engine.buildings.savings.applied import Applied
from biogp.engine.buildings.savings.noise import student
from biogp.engine.tables.time.long_periods import LONG_STEP
from biogp.engine.tables.time.periods import OTHER_STEP
from biogp.engine.tables.time.zones import DAY

MONTH = 365.25 / 12 * DAY
LONGEST_FITTED_MONTHS = 60  # the polynomials for K turn over not long after that
LEAST_AUTOCORRELATION = 0.5  # that is corrected for
MOST_AUTOCORRELATION = 0.999  # at 1, no effective rows would be left
GOOD_CV = 0.25  # the most CV(RMSE) that the guideline allows
THRESHOLDS = {"cv_rmse": GOOD_CV, "nmbe": 0.005, "uncertainty_at_68_percent": 0.5}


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

    With n' = n * (1 - rho) / (1 + rho) effective rows, it is::

        t(confidence, n - p) * K * cv * sqrt(n / n' * (1 + 2 / n') / m) / |fraction|

    Parameters
    ----------
    n, p
        The baseline's rows, and its fitted parameters.
    cv
        The baseline's CV(RMSE), as a fraction.
    rho
        The lag-one autocorrelation of the baseline's residuals.
    m, months
        The length of the reporting period, in rows and in months.
    step
        The length of a row, in seconds.
    fraction
        The savings, as a fraction of the predicted use.
    confidence
        The chance that the range holds the true savings, such as 0.9.

    Notes
    -----
    K is 1.26 for rows shorter than a day. For daily rows and for bills it is a polynomial in the
    months. The polynomials are Sun and Baltazar's (2013), as CalTRACK uses them.

    For bills, and for rho under 0.5, n' is n. So nmecr has it, citing the guideline.

    References
    ----------
    ASHRAE Guideline 14, Measurement of Energy, Demand, and Water Savings.
    CalTRACK Methods, section 4.3.
    kW-Labs/nmecr, `calculate_savings_and_uncertainty`.
    """
    is_corrected = step < LONG_STEP and rho >= LEAST_AUTOCORRELATION
    effective = n * (1 - rho) / (1 + rho) if is_corrected else n
    if step >= LONG_STEP:
        k = -0.00022 * months**2 + 0.03306 * months + 0.94054
    elif step >= DAY:
        k = -0.00024 * months**2 + 0.03535 * months + 1.00286
    else:
        k = 1.26
    spread = cv * math.sqrt(n / effective * (1 + 2 / effective) / m)
    return student(confidence, max(n - p, 1)) * k * spread / abs(fraction)


def assess(baseline: Applied, rows: int, fraction: float | None, confidence: float) -> Guideline14:
    """The figures for a reporting period of so many rows, which saved this fraction."""
    errors, step = baseline.errors, baseline.times.step
    cv_rmse = errors.cv_rmse if errors else None
    rho = _autocorrelation(baseline)
    uncertainty = None
    if cv_rmse is not None and fraction:
        months = max(round(rows * step / MONTH), 1)
        uncertainty = guideline_14(
            n=len(baseline.rows),
            p=baseline.parameters,
            cv=cv_rmse,
            rho=rho,
            m=rows,
            months=min(months, LONGEST_FITTED_MONTHS),
            step=step,
            fraction=fraction,
            confidence=confidence,
        )
    return Guideline14(
        uncertainty=uncertainty,
        cv_rmse=cv_rmse,
        nmbe=errors.nmbe if errors else None,
        autocorrelation=rho,
        parameters=baseline.parameters,
        thresholds=THRESHOLDS,
    )


def _autocorrelation(baseline: Applied) -> float:
    """rho = mean(e[i] * e[i + 1]) / mean(e**2), over the pairs of rows with no gap between them.

    A negative one counts as 0, so that it never narrows the range.
    """
    residuals = baseline.residuals
    are_neighbours = np.diff(baseline.times.start) < OTHER_STEP * baseline.times.step
    products = (residuals[1:] * residuals[:-1])[are_neighbours]
    if not products.any():
        return 0.0
    return float(np.clip(products.mean() / np.mean(residuals**2), 0, MOST_AUTOCORRELATION))
