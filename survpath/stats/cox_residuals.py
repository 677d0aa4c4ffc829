"""What a Cox model's residuals give: robust errors, and a check of proportional hazards."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.cox import CoxFit
from survpath.stats.kaplan_meier import kaplan_meier


class Residuals(NamedTuple):
    """Both have shape (patients, columns), in the order given, and are not multiplied by the weights.

    Schoenfeld residuals are 0 for the censored.
    """

    score: Floats
    schoenfeld: Floats


class ChiSquared(NamedTuple):
    """With nothing to test, df is 0 and p is NaN."""

    chi2: float
    df: int
    p: float


NO_TEST = ChiSquared(math.nan, 0, math.nan)


def residuals(time: Floats, event: Bools, x: Floats, beta: Floats, weights: Floats | None = None) -> Residuals:
    """Residuals with Efron's ties, for patients in any order, of whom at least one died."""
    weights = np.ones(len(time)) if weights is None else weights
    x = x - x.mean(axis=0)
    linear = x @ beta
    risk = np.exp(linear - linear.max())
    step = np.unique(time, return_inverse=True)[1]
    steps = int(step.max()) + 1
    # Column 0 carries the plain sums, and the others the sums of x.
    terms = np.column_stack([np.ones(len(x)), x]) * (weights * risk)[:, None]
    at_risk = np.cumsum(_sum_by(step, terms, steps)[::-1], axis=0)[::-1]
    dying, deaths = _sum_by(step[event], terms[event], steps), np.bincount(step[event], minlength=steps)

    # A row a death. The k-th of d tied deaths sees the risk set less k/d of the dying, and has their mean weight.
    when = np.repeat(np.arange(steps), deaths)
    gone = ((np.arange(len(when)) - (np.cumsum(deaths) - deaths)[when]) / deaths[when])[:, None]
    seen = at_risk[when] - gone * dying[when]
    means = seen / seen[:, :1]
    hazard = means * (np.bincount(step, weights * event)[when] / deaths[when] / seen[:, 0])[:, None]

    exposure = np.cumsum(_sum_by(when, hazard, steps), axis=0)[step]
    exposure[event] -= _sum_by(when, gone * hazard, steps)[step[event]]
    expected_x = _sum_by(when, means[:, 1:] / deaths[when, None], steps)
    schoenfeld = (x - expected_x[step]) * event[:, None]
    return Residuals(schoenfeld - risk[:, None] * (x * exposure[:, :1] - exposure[:, 1:]), schoenfeld)


def clustered_covariance(time: Floats, event: Bools, x: Floats, fit: CoxFit, cluster: Ints) -> Floats:
    """The sandwich covariance of an unweighted fit in which rows of one `cluster` (numbered from 0) are one patient."""
    score = residuals(time, event, x, fit.direction).score
    influence = _sum_by(cluster, score, int(cluster.max()) + 1) @ fit.covariance
    return influence.T @ influence


def wald_test(beta: Floats, covariance: Floats) -> ChiSquared:
    """Test that every coefficient is 0. Directions with no variance, as between identical groups, are left out."""
    if not len(beta) or not np.isfinite(beta).all():
        return NO_TEST
    variances, directions = np.linalg.eigh(covariance)
    varies = variances > 1e-14
    if not varies.any():
        return NO_TEST
    chi2, df = float(((beta @ directions[:, varies]) ** 2 / variances[varies]).sum()), int(varies.sum())
    return ChiSquared(chi2, df, float(chdtrc(df, chi2)))


def proportional_hazards_test(time: Floats, event: Bools, x: Floats, fit: CoxFit, columns: Ints) -> ChiSquared:
    """Grambsch and Therneau's test that the ratios of some columns do not drift with Kaplan-Meier time."""
    if not len(columns) or np.isnan(fit.coef[columns]).any():
        return NO_TEST
    clock = kaplan_meier(time, event).steps(time[event])
    if clock.min() == clock.max():
        return NO_TEST
    clock -= clock.mean()
    covariance = fit.covariance
    drift = clock @ residuals(time, event, x, fit.direction).schoenfeld[event] @ covariance[:, columns]
    return wald_test(drift * math.sqrt(len(clock) / (clock @ clock)), covariance[np.ix_(columns, columns)])


def _sum_by(position: Ints, values: Floats, size: int) -> Floats:
    return np.column_stack([np.bincount(position, column, size) for column in values.T]).astype(np.float64, copy=False)
