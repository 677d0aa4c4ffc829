"""Cox regression with Efron's ties."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from survpath.stats.arrays import Bools, Floats, Ints, kernel
from survpath.stats.cholesky import factorise, solve
from survpath.stats.kaplan_meier import Z_95

_FINITE, _DIVERGES, _REDUNDANT = 0, 1, 2
_CONVERGED = 1e-9  # twice the log-likelihood that one more step could gain
_STILL_MOVING = 1e-2  # a step this long that gains nothing is a coefficient on its way to infinity
_LONGEST_STEP = 10.0  # or the coefficient's own size, which an outlier can make huge on the unit scale
_MOST_STEPS = 200


@dataclass(frozen=True)
class HazardRatio:
    """A ratio with its 95% Wald interval. Unless the status is "estimated", every number is NaN."""

    status: Literal["estimated", "infinite", "zero", "not estimable"]
    value: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    p: float = math.nan


@dataclass(frozen=True, eq=False)
class CoxFit:
    """A fitted model. If a coefficient diverges, `loglik` is the limit that the likelihood approaches.

    `direction` is where the iteration stopped. It ranks patients rightly, but only `coef` may be reported.
    """

    loglik: float
    direction: Floats
    status: Ints
    _factors: Floats
    _scale: Floats

    @property
    def coef(self) -> Floats:
        """NaN where the coefficient diverges or cannot be estimated."""
        return np.where(self.status == _FINITE, self.direction, np.nan)

    @property
    def diverges(self) -> bool:
        """Whether any coefficient does."""
        return _DIVERGES in self.status.tolist()

    @property
    def diverging(self) -> int:
        """How many do."""
        return int(np.count_nonzero(self.status == _DIVERGES))

    @property
    def covariance(self) -> Floats:
        """The inverse of the information; shape (columns, columns)."""
        inverse = np.array([solve(self._factors, unit)[0] for unit in np.eye(len(self.status))])
        return inverse / np.outer(self._scale, self._scale)

    def start_for(self, keep: Bools) -> Floats:
        """Where to start a model on some of the columns. A diverged fit is no place to start."""
        if self.diverges:
            return np.zeros(keep.sum())
        return _restricted_peak(self._factors, self._scale, self.direction, keep.nonzero()[0])

    def hazard_ratio(self, column: int = 0) -> HazardRatio:
        """For one unit of a column."""
        beta = float(self.direction[column])
        if self.status[column] == _REDUNDANT:
            return HazardRatio("not estimable")
        if self.status[column] == _DIVERGES:
            return HazardRatio("infinite" if beta > 0 else "zero")
        return wald_ratio(beta, math.sqrt(self.covariance[column, column]))


def wald_ratio(beta: float, error: float) -> HazardRatio:
    """From a log hazard ratio and its standard error."""
    with np.errstate(over="ignore"):
        value, lower, upper = np.exp([beta, beta - Z_95 * error, beta + Z_95 * error]).tolist()
    return HazardRatio("estimated", value, lower, upper, math.erfc(abs(beta / error) / math.sqrt(2)))


def cox(time: Floats, event: Bools, x: Floats, weights: Floats | None = None) -> CoxFit:
    """Fit a model on `x`, shape (patients, columns), with patients in any order.

    Case `weights` must be positive, and should average about 1. With them, only robust errors are valid.
    """
    order = time.argsort(kind="stable")
    columns = np.arange(x.shape[1])
    x = np.ascontiguousarray(x[order], dtype=np.float64)
    if weights is not None:
        weights = weights[order]
    return CoxFit(*_newton(time[order], event[order], x, weights, columns, np.zeros(len(columns)), 0.0))


def cox_on_sorted(
    time: Floats, event: Bools, x: Floats, columns: Ints, start: Floats | None = None, tolerance: float = 0.0
) -> CoxFit:
    """Fit some columns of `x` for patients sorted by time, from coefficients `start` if a near fit is known.

    `tolerance` is the error allowed in `loglik`. It saves a step, but leaves the covariance fit only for `start_for`.
    """
    start = np.zeros(len(columns)) if start is None else start
    return CoxFit(*_newton(time, event, x, None, columns, start, tolerance))


def likelihood(
    time: Floats, event: Bools, x: Floats, weights: Floats | None, beta: Floats
) -> tuple[float, Floats, Floats]:
    """The partial log-likelihood, its gradient, and the lower triangle of the information. Rows are sorted by time."""
    return _derivatives(time, event, x, weights, beta)[:3]


def likelihood_of_score(time: Floats, event: Bools, score: Floats) -> tuple[float, Floats]:
    """The partial log-likelihood of these log risks, and its gradient by each. Rows are sorted by time."""
    loglik, _, _, residuals = _derivatives(time, event, score.reshape(-1, 1), None, np.ones(1))
    return loglik, residuals


@kernel
def _restricted_peak(factors: Floats, scale: Floats, beta: Floats, kept: Ints) -> Floats:
    """The peak of the likelihood's quadratic approximation at `beta`, with all but the kept coefficients at 0."""
    p, size = len(beta), len(kept)
    information, pull, floor = np.zeros((size, size)), np.zeros(size), np.empty(size)
    row = np.empty(p)
    for a in range(size):
        for j in range(p):
            first, last = min(kept[a], j), max(kept[a], j)
            row[j] = factors[last, first] * (factors[first, first] if first < last else 1.0)
            for k in range(first):
                row[j] += factors[first, k] * factors[k, k] * factors[last, k]
            pull[a] += row[j] * beta[j] * scale[j]
        for b in range(size):
            information[a, b] = row[kept[b]]
        floor[a] = 1e-6 * information[a, a]
    factorise(information, floor)
    peak = solve(information, pull)[0]
    for a in range(size):
        peak[a] /= scale[kept[a]]
    return peak


@kernel
def _rescaled(x: Floats, columns: Ints) -> tuple[Floats, Floats]:
    """Each column on [0, 1], so that tolerances hold in any unit and a flag's zeros stay zeros."""
    scaled, scale = np.empty((len(x), len(columns))), np.empty(len(columns))
    for j in range(len(columns)):
        low, high = math.inf, -math.inf
        for i in range(len(x)):
            low, high = min(low, x[i, columns[j]]), max(high, x[i, columns[j]])
        scale[j] = high - low if high > low else 1.0
        shrink = 1 / scale[j]
        for i in range(len(x)):
            scaled[i, j] = (x[i, columns[j]] - low) * shrink
    return scaled, scale


@kernel
def _log_risks(time: Floats, x: Floats, beta: Floats) -> tuple[Floats, Floats]:
    """Each log risk less a shift, and that shift: the highest log risk among those at risk at the patient's time.

    Under one shift for all, an outlier who leaves early would round every later risk set to zero.
    """
    n, p = x.shape
    score, shift = np.zeros(n), np.empty(n)
    highest, end = -math.inf, n
    for i in range(n - 1, -1, -1):
        own = 0.0
        for j in range(p):
            own += x[i, j] * beta[j]
        score[i] = own
        highest = max(highest, own)
        if i == 0 or time[i - 1] != time[i]:
            for tied in range(i, end):
                score[tied] -= highest
                shift[tied] = highest
            end = i
    return score, shift


@kernel
def _derivatives(
    time: Floats, event: Bools, x: Floats, weights: Floats | None, beta: Floats
) -> tuple[float, Floats, Floats, Floats]:
    """What `likelihood` gives, and then each patient's observed less expected deaths.

    Without weights, the compiler drops every branch on them.
    """
    n, p = x.shape
    gradient, information = np.zeros(p), np.zeros((p, p))
    risk, shift = _log_risks(time, x, beta)  # the first loop turns each log risk into the weighted risk
    # The information is a sum of outer products. They wait here, to be added four at a time.
    left, right, waiting = np.zeros((4, p)), np.zeros((4, p)), 0

    # From the last time to the first, sum the risk of all who are at risk and of those who die now.
    at_risk_x, dying_x = np.zeros(p), np.zeros(p)
    hazard, own_hazard = np.zeros(n), np.zeros(n)
    loglik, product = 0.0, 1.0
    at_risk, dying, deaths, weighted_deaths = 0.0, 0.0, 0, 0.0
    for i in range(n - 1, -1, -1):
        if i + 1 < n and shift[i] != shift[i + 1]:
            shrink = math.exp(shift[i + 1] - shift[i])
            at_risk *= shrink
            for j in range(p):
                at_risk_x[j] *= shrink
        score = risk[i]
        case = 1.0 if weights is None else weights[i]
        weight = case * math.exp(score)
        risk[i] = weight
        at_risk += weight
        for j in range(p):
            at_risk_x[j] += weight * x[i, j]
        if event[i]:
            loglik += case * score
            weighted_deaths += case
            dying += weight
            deaths += 1
            for j in range(p):
                dying_x[j] += weight * x[i, j]
        if deaths and (i == 0 or time[i - 1] != time[i]):
            # Efron: the k-th of d tied deaths sees the risk set less k/d of the dying, and has their mean weight.
            mean_case = 1.0 if weights is None else weighted_deaths / deaths
            square, cross, dying_square = 0.0, 0.0, 0.0
            for k in range(deaths):
                gone = k / deaths
                inverse = 1 / (at_risk - gone * dying)
                if weights is None:
                    product *= inverse
                else:
                    loglik += mean_case * math.log(inverse)
                if not 1e-200 < product < 1e200:  # one logarithm serves many deaths
                    loglik += math.log(product)
                    product = 1.0
                jump = mean_case * inverse
                hazard[i] += jump
                own_hazard[i] += gone * jump
                square += jump * inverse
                cross += gone * jump * inverse
                dying_square += gone * gone * jump * inverse
            for term in range(min(deaths, 2)):  # the second is 0 without ties
                for j in range(p):
                    if term == 0:
                        left[waiting, j] = cross * dying_x[j] - square * at_risk_x[j]
                        right[waiting, j] = at_risk_x[j]
                    else:
                        left[waiting, j] = cross * at_risk_x[j] - dying_square * dying_x[j]
                        right[waiting, j] = dying_x[j]
                waiting = (waiting + 1) % 4
                if not waiting:
                    _add_products(information, left, right)
            for j in range(p):
                dying_x[j] = 0.0
            dying, deaths, weighted_deaths = 0.0, 0, 0.0

    # The second moments regroup by patient, each weighted by their expected deaths.
    cumulative, spared, residuals = 0.0, 0.0, np.empty(n)
    for i in range(n):
        if i == 0 or time[i - 1] != time[i]:
            if i and shift[i] != shift[i - 1]:
                cumulative *= math.exp(shift[i] - shift[i - 1])
            cumulative += hazard[i]
            spared = own_hazard[i]
        expected = risk[i] * (cumulative - spared * event[i])
        residual = residuals[i] = event[i] * (1.0 if weights is None else weights[i]) - expected
        for j in range(p):
            gradient[j] += residual * x[i, j]
            left[waiting, j], right[waiting, j] = expected * x[i, j], x[i, j]
        waiting = (waiting + 1) % 4
        if not waiting:
            _add_products(information, left, right)
    left[waiting:] = 0.0
    _add_products(information, left, right)
    return loglik + math.log(product), gradient, information, residuals


@kernel
def _add_products(lower: Floats, left: Floats, right: Floats) -> None:
    """Add leftᵀ·right, of four rows each, in one pass over the triangle."""
    for j in range(len(lower)):
        a, b, c, d = left[0, j], left[1, j], left[2, j], left[3, j]
        if (a == 0) & (b == 0) & (c == 0) & (d == 0):  # a rare flag is mostly zeros; `and` would branch four times
            continue
        for k in range(j + 1):
            lower[j, k] += (a * right[0, k] + b * right[1, k]) + (c * right[2, k] + d * right[3, k])


@kernel
def _newton(
    time: Floats, event: Bools, x: Floats, weights: Floats | None, columns: Ints, start: Floats, tolerance: float
) -> tuple[float, Floats, Ints, Floats, Floats]:
    """The fields of a CoxFit, by Newton's method. A step that loses likelihood is halved."""
    x, scale = _rescaled(x, columns)
    p = len(columns)
    beta, trial, floor, status = np.empty(p), np.empty(p), np.empty(p), np.zeros(p, np.int64)
    for j in range(p):
        beta[j] = start[j] * scale[j]
    loglik, gradient, factors, _ = _derivatives(time, event, x, weights, beta)
    for j in range(p):
        floor[j] = 1e-9 * factors[j, j] + 1e-14 * len(time)
    factorise(factors, floor)
    for j in range(p):
        # A column that is redundant at the start is so everywhere; one that fades later is diverging.
        status[j] = _FINITE if factors[j, j] > 0 else _REDUNDANT
        floor[j] = 1e-14 if factors[j, j] > 0 else math.inf
    step, gain = solve(factors, gradient)

    length = 1.0
    for _ in range(_MOST_STEPS):
        if gain < _CONVERGED or length < 1e-6:
            break
        reach = 0.0
        for j in range(p):
            reach += abs(step[j])
        if reach < _STILL_MOVING and gain * reach < tolerance:  # this bounds the error of the predicted gain
            loglik += gain / 2
            break
        for j in range(p):
            length = min(length, max(_LONGEST_STEP, abs(beta[j])) / abs(step[j]))
        for j in range(p):
            trial[j] = beta[j] + length * step[j]
        trial_loglik, gradient, information, _ = _derivatives(time, event, x, weights, trial)
        if not (loglik - 1e-12 * abs(loglik) <= trial_loglik < math.inf):
            length /= 2
            continue
        beta, trial = trial, beta
        loglik = trial_loglik
        factors = information
        length = 1.0
        factorise(factors, floor)
        step, gain = solve(factors, gradient)

    for j in range(p):
        settled = abs(step[j]) < _STILL_MOVING * max(1.0, abs(beta[j]) / _LONGEST_STEP)
        if status[j] == _FINITE and not (settled and factors[j, j] > 0):
            status[j] = _DIVERGES
        beta[j] = (beta[j] + step[j] * (status[j] == _FINITE)) / scale[j]
    return loglik, beta, status, factors, scale
