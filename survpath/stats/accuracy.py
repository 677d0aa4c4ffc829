"""How well predictions fit censored outcomes, for many bootstrap samples at once.

The definitions are scikit-survival's. It takes no case weights, and a validation needs them for thousands of samples.
"""

from functools import cached_property

import numpy as np

from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.concordance import pairs_by_death


class Outcomes:
    """Patients' outcomes, with how often each is in each sample; `weights` has shape (patients, samples).

    Every score has shape (samples,), and is NaN for a sample that cannot give it.
    """

    def __init__(self, time: Floats, event: Bools, weights: Floats, horizon: float) -> None:
        self.time, self.event, self.weights, self.horizon = time, event, weights, horizon
        self.died, self.outlived = event & (time <= horizon), time > horizon

    def survival(self) -> Floats:
        """The Kaplan-Meier estimate at the horizon; unknown past the last follow-up, unless it is 0."""
        times, _, at_risk, deaths, _ = self._steps
        within = times <= self.horizon
        survival = np.prod(1 - deaths[within] / np.maximum(at_risk[within], 1e-300), axis=0)
        followed = self.weights[self.time >= self.horizon].any(axis=0)
        return np.where(followed | (survival == 0), survival, np.nan)

    def ranking(self, risk: Floats, fold: Ints) -> tuple[Floats, Floats, Floats]:
        """Harrell's C, Uno's C up to the horizon, and the cumulative/dynamic AUC at it.

        Only patients of one fold are compared, since each fold's risks are on the scale of its own model.
        """
        sums = np.zeros((3, 2, self.weights.shape[1]))
        for label in np.unique(fold):
            own = np.flatnonzero(fold == label)
            time, weights, inverse = self.time[own], self.weights[own], self._inverse_followed[own]
            by_time = pairs_by_death(time, self.event[own], risk[own], weights)
            # Against those alive at the horizon, all deaths before it tie.
            by_fate = pairs_by_death(
                self.outlived[own].astype(np.float64), self.died[own], risk[own], weights * self.outlived[own, None]
            )
            uno = weights * inverse**2 * (time < self.horizon)[:, None]
            for total, counts, share in zip(
                sums, (by_time, by_time, by_fate), (weights, uno, weights * inverse), strict=True
            ):
                total += [np.einsum("ps,ps->s", count, share) for count in counts]
        harrell, uno, auc = _ratio(sums[:, 0], sums[:, 1])
        return harrell, uno, auc

    def brier(self, survival: Floats) -> Floats:
        """The mean squared error of predicted survival at the horizon, weighted for censoring."""
        error = np.where(self.outlived, 1 - survival, survival) ** 2 * (self.died | self.outlived)
        return _ratio(np.einsum("p,ps,ps->s", error, self.weights, self._inverse_followed), self.weights.sum(axis=0))

    def uninformed_brier(self) -> Floats:
        """The Brier score of telling every patient the Kaplan-Meier estimate of them all."""
        survival, known = self.survival(), self.weights * self._inverse_followed
        errors = survival**2 * known[self.died].sum(axis=0) + (1 - survival) ** 2 * known[self.outlived].sum(axis=0)
        return _ratio(errors, self.weights.sum(axis=0))

    def share(self, marked: Bools) -> Floats:
        return _ratio(self.weights[marked].sum(axis=0), self.weights.sum(axis=0))

    @cached_property
    def _steps(self) -> tuple[Floats, Ints, Floats, Floats, Floats]:
        """The distinct times, each patient's among them, and the weight at risk, dying and censored at each."""
        times, step = np.unique(self.time, return_inverse=True)
        order = step.argsort(kind="stable")
        starts, weights = step[order].searchsorted(np.arange(len(times))), self.weights[order]
        leaving, deaths = np.add.reduceat(weights, starts), np.add.reduceat(weights * self.event[order, None], starts)
        return times, step, leaving[::-1].cumsum(axis=0)[::-1], deaths, leaving - deaths

    @cached_property
    def _inverse_followed(self) -> Floats:
        """One over the chance of being followed to the patient's own time, or to the horizon if that is sooner."""
        times, step, at_risk, deaths, censored = self._steps
        hazard = censored / np.maximum(at_risk - deaths, 1e-300) * (times <= self.horizon)[:, None]
        followed = np.cumprod(1 - hazard, axis=0)
        return np.asarray(np.divide(1, followed, out=np.zeros_like(followed), where=followed > 0)[step])


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.full_like(part, np.nan), where=whole > 0))
