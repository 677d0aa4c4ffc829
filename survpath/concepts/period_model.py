"""A Bayesian proportional-hazards model of one period of follow-up."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from survpath.concepts.interactions import PRIOR_VARIANCE, Candidates, Residuals
from survpath.concepts.terms import Terms
from survpath.resampling.tasks import one_blas_thread
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.kaplan_meier import kaplan_meier

_MOST_STEPS, _LEARNING_STEPS = 30, 6
_TOLERANCE = 0.02  # in any patient's log hazard
_LONGEST_STEP = 2.0
_SEARCHES = 2
_SATURATION_SPREAD, _FARTHEST_BEND = 0.25, 2.0
# The prior variance of a coefficient: where learning starts, and what few terms or few deaths fall back on.
_USUAL_VARIANCE, _USUAL_BEND_VARIANCE = 0.1, 0.01
_TAIL = 3  # degrees of freedom, so that one strong term among many idle ones keeps its size
_POWERS = [np.array([1 + fading, 1 - fading]) for fading in np.linspace(-0.5, 1, 16)]
_FADING_VARIANCE = 0.25


@dataclass(frozen=True, eq=False)
class PeriodModel:
    """A patient's cumulative hazard is baseline × risk, summed over the period's two halves.

    `baselines`, shape (times + 1, 2), and `deaths` are cumulative from a 0 before the first of `times`. `risks` has
    shape (2, patients). `x` has shape (patients, terms) and is centred, so the coefficients' `covariance` is apart
    from the baseline's variance.
    """

    times: Floats
    baselines: Floats
    deaths: Ints
    risks: Floats
    x: Floats
    covariance: Floats

    def hazard(self, patients: Ints, days: Floats) -> Floats:
        """Shape (days, patients)."""
        return self.baselines[self.times.searchsorted(days, "right")] @ self.risks[:, patients]

    def variance(self, patients: Ints, days: Floats, slopes: Floats) -> Floats:
        """The posterior variance, on each day, of the patients' log hazards summed with weights `slopes`."""
        gradient = slopes @ self.x[patients]
        deaths = self.deaths[self.times.searchsorted(days, "right")]
        of_terms = ((gradient @ self.covariance) * gradient).sum(axis=1)
        return np.asarray(of_terms + slopes.sum(axis=1) ** 2 / np.maximum(deaths, 1))


@one_blas_thread()
def with_interactions(time: Floats, event: Bools, terms: Terms) -> Terms:
    """Add those that the whole of follow-up shows. One period alone may have too few deaths to show them."""
    fit = _Fit(time, event, terms, np.ones(len(time), np.bool_))
    if not event.any():
        return terms
    fit.search(_SEARCHES)
    # Tukey's term for non-additivity: in real cohorts each further bad finding often adds less.
    log_risk = (fit.x - fit.centre) @ fit.beta
    squared = np.clip(log_risk, -_FARTHEST_BEND, _FARTHEST_BEND) ** 2
    return fit.terms._replace(x=np.column_stack([fit.terms.x, _SATURATION_SPREAD * squared]))


@one_blas_thread()
def fit_period(time: Floats, event: Bools, terms: Terms, start: float, stop: float) -> PeriodModel:
    """From the deaths after `start` and up to `stop`. Those who left before `start` get a risk too."""
    fit = _Fit(np.minimum(time, stop), event & (time <= stop), terms, time > start)
    if not fit.event.any():
        return PeriodModel(
            times=np.zeros(0),
            baselines=np.zeros((1, 2)),
            deaths=np.zeros(1, np.int64),
            risks=np.ones((2, len(time))),
            x=np.zeros((len(time), 0)),
            covariance=np.eye(0),
        )
    suspects = fit.search(_SEARCHES).suspects()
    x = np.hstack([fit.terms.x - fit.centre, suspects.x])
    log_risk = x @ np.append(fit.beta, suspects.beta)
    powers, jumps = fit.halves(log_risk[fit.present])
    return PeriodModel(
        times=fit.curve.times,
        baselines=np.vstack([np.zeros(2), jumps.T.cumsum(axis=0)]),
        deaths=np.append(0, fit.curve.deaths.cumsum()),
        risks=np.exp(np.outer(powers, log_risk)),
        x=x,
        covariance=block_diag(fit.covariance, suspects.covariance),
    )


class _Fit:
    """Newton's method on the Poisson form of the model, learning the prior variances on the way."""

    def __init__(self, time: Floats, event: Bools, terms: Terms, present: Bools) -> None:
        self.terms, self.present = terms, present
        self.event, self.x = event[present], terms.x[present]
        self.curve = kaplan_meier(time[present], self.event)
        self.last_step = self.curve.times.searchsorted(time[present])
        self.beta = np.zeros(self.x.shape[1])
        self.prior = np.full(len(self.beta), PRIOR_VARIANCE)
        self.prior[: len(terms.is_bend)] = np.where(terms.is_bend, _USUAL_BEND_VARIANCE, _USUAL_VARIANCE)

    def search(self, most: int) -> Candidates:
        """Fit, and up to `most` times add the interactions found and fit again. Returns those that are left."""
        self._converge()
        x = self.terms.x - self.centre
        candidates = Candidates(
            self.terms.splits, Residuals(self.present, self.event, self.expected, x, self.covariance)
        )
        found = candidates.found()
        if not most or not found.size:
            return candidates
        self.terms = self.terms._replace(x=np.hstack([self.terms.x, found]))
        self.x = self.terms.x[self.present]
        self.beta = np.append(self.beta, np.zeros(found.shape[1]))
        self.prior = np.append(self.prior, np.full(found.shape[1], PRIOR_VARIANCE))
        return self.search(most - 1)

    def _converge(self) -> None:
        self._expect()
        for taken in range(_MOST_STEPS):
            self.centre = self.expected @ self.x / self.expected.sum()
            centred = self.x - self.centre
            weighted = centred * np.sqrt(self.expected)[:, None]
            self.covariance = np.linalg.inv(weighted.T @ weighted + np.diag(1 / self.prior))
            step = self.covariance @ ((self.event - self.expected) @ centred - self.beta / self.prior)
            longest = np.abs(centred @ step).max()
            self.beta = self.beta + step / max(1, longest / _LONGEST_STEP)
            self._expect()
            if longest < _TOLERANCE:
                return
            if taken < _LEARNING_STEPS:
                self._learn_prior()

    def halves(self, log_risk: Floats) -> tuple[Floats, Floats]:
        """Effects often fade. So the risks get a power for each half of the deaths, and the two powers average 1.

        Returns the powers, and each half's jumps in the baseline; shape (2, times).
        """
        deaths = self.curve.deaths
        is_early = deaths.cumsum() <= deaths.sum() / 2
        deaths_by_half = np.array([deaths * is_early, deaths * ~is_early])
        log_risk_of_dead = np.bincount(self.last_step, self.event * log_risk)
        by_half = np.array([log_risk_of_dead @ is_early, log_risk_of_dead @ ~is_early])

        def risk_sets(powers: Floats) -> Floats:
            return np.array([self._risk_sets(np.exp(power * log_risk)) for power in powers])

        def log_posterior(powers: Floats) -> float:
            likelihood = powers @ by_half - (deaths_by_half * np.log(risk_sets(powers))).sum()
            return float(likelihood - (powers[0] - 1) ** 2 / (2 * _FADING_VARIANCE))

        powers = max(_POWERS, key=log_posterior)
        return powers, deaths_by_half / risk_sets(powers)

    def _risk_sets(self, risk: Floats) -> Floats:
        return np.bincount(self.last_step, risk)[::-1].cumsum()[::-1]

    def _expect(self) -> None:
        """Each patient's expected deaths, under Breslow's baseline."""
        risk = np.exp(self.x @ self.beta)
        self.expected = risk * np.cumsum(self.curve.deaths / self._risk_sets(risk))[self.last_step]

    def _learn_prior(self) -> None:
        """MacKay's update of each kind's variance. Each term's own then follows from a Student's t around that."""
        uncertainty = self.covariance.diagonal()
        determined = 1 - uncertainty / self.prior
        for is_bend, usual in ((False, _USUAL_VARIANCE), (True, _USUAL_BEND_VARIANCE)):
            kind = np.flatnonzero(self.terms.is_bend == is_bend)
            squares = self.beta[kind] ** 2
            shared = (squares.sum() + usual) / (determined[kind].sum() + 1)
            self.prior[kind] = (_TAIL * shared + squares + uncertainty[kind]) / (_TAIL + 1)
