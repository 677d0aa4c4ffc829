"""From terms to survival curves: a ridge Cox score, whose weight may fade with the time since the visit."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.cox import likelihood
from survpath.stats.cox_residuals import residuals

_MOST_STEPS = 100
_CONVERGED = 1e-8  # twice the penalised log-likelihood that one more step could gain
_STEEPEST = 2.0


def ridge_cox(time: Floats, event: Bools, x: Floats, penalty: Floats) -> tuple[Floats, Floats]:
    """The peak of the log-likelihood less Σ penalty·β²/2, and the curvature there. Rows are sorted by time."""
    beta, step, best = np.zeros(len(penalty)), np.zeros(len(penalty)), -np.inf
    for _ in range(_MOST_STEPS):
        trial = beta + step
        loglik, gradient, lower = likelihood(time, event, x, None, trial)
        if not (value := loglik - float(penalty @ trial**2) / 2) >= best - 1e-12 * abs(best):
            step /= 2
            continue
        beta, best, gradient = trial, value, gradient - penalty * trial
        curvature = lower + np.tril(lower, -1).T + np.diag(penalty)
        step[:] = np.linalg.solve(curvature, gradient)
        if step @ gradient < _CONVERGED:
            break
    return beta + step, curvature


def scores_without_self(
    time: Floats, event: Bools, x: Floats, patient: Ints, beta: Floats, curvature: Floats
) -> Floats:
    """Each visit's score under the coefficients that a fit without its patient would have, to first order.

    A score flatters the patients whom it was fitted on, and ranges drawn from it would be too narrow.
    """
    pull = np.zeros((patient.max() + 1, len(beta)))
    np.add.at(pull, patient, residuals(time, event, x, beta).score)
    shift = np.linalg.solve(curvature, pull.T).T
    # The baseline would shift too, and to first order leave the hazard of the average death as it was.
    return np.asarray(x @ beta - np.einsum("vt,vt->v", x - x[event].mean(axis=0), shift[patient]))


def _jumps(time: Floats, event: Bools, risk: Floats) -> Floats:
    """The baseline hazard at each time of death. Breslow's, without Efron's ties, is too hopeful on rounded times."""
    _, first, step, deaths = np.unique(time[event], return_index=True, return_inverse=True, return_counts=True)
    at_risk = risk[::-1].cumsum()[::-1][time.searchsorted(time[event])]
    gone = (np.arange(len(step)) - first[step]) / deaths[step]
    return np.asarray(np.bincount(step, 1 / (at_risk - gone * np.bincount(step, risk[event])[step])), np.float64)


@dataclass(frozen=True, eq=False)
class Hazards:
    """In each period after the visit, the hazard is a baseline times exp(slope · score).

    Attributes
    ----------
    times, baseline
        The times of death, and the cumulative hazard at a score of 0; shape (times,).
    slopes, bounds
        Each period's slope, shape (periods,), and the baseline at their starts and the last end, (periods + 1,).
    """

    times: Floats
    baseline: Floats
    slopes: Floats
    bounds: Floats

    @classmethod
    def fit(cls, time: Floats, event: Bools, score: Floats, periods: int) -> Self:
        """Periods hold equal numbers of deaths. Rows are sorted by time, and one at least is a death."""
        times = np.unique(time[event])
        ends = np.unique(np.quantile(time[event], np.arange(1, periods + 1) / periods, method="lower"))
        slopes, jumps = [], []
        for start, end in pairwise([-np.inf, *ends]):
            alive, inside = time > start, (start < times) & (times <= end)
            own = np.minimum(time[alive], end), event[alive] & (time[alive] <= end), score[alive, None]
            # A score that misleads is ignored, not reversed. The penalty only keeps the fit finite.
            slopes.append(float(np.clip(ridge_cox(*own, np.array([1e-3]))[0][0], 0, _STEEPEST)))
            jumps.append(_jumps(time, event, np.exp(slopes[-1] * score))[inside])
        baseline = np.concatenate(jumps).cumsum()
        return cls(times, baseline, np.array(slopes), np.append(0.0, baseline[times.searchsorted(ends)]))

    def survival(self, score: Floats, days: Floats) -> Floats:
        """The two broadcast against each other. The curve is held flat after the last death."""
        reached = np.append(0.0, self.baseline)[self.times.searchsorted(days, "right")]
        within = np.clip(reached[..., None], self.bounds[:-1], self.bounds[1:]) - self.bounds[:-1]
        return np.asarray(np.exp(-(within * np.exp(score[..., None] * self.slopes)).sum(axis=-1)))

    def quantile(self, score: Floats, share: float) -> Floats:
        """The first time by which `share` have died, or NaN; shape (visits,)."""
        left, reached = np.full(len(score), -np.log1p(-share)), np.full(len(score), np.inf)
        for slope, (start, end) in zip(self.slopes, pairwise(self.bounds), strict=True):
            ratio = np.exp(slope * score)
            here = (left > 0) & (left <= ratio * (end - start))
            reached[here] = np.minimum(start + left[here] / ratio[here], end)
            left -= ratio * (end - start)
        return np.append(self.times, np.nan)[self.baseline.searchsorted(reached)]
