"""Overlap weights: each patient counts by their chance of having had the other treatment."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from survpath.stats.arrays import Bools, Floats

_RIDGE = 1e-4  # too weak to disturb the balance, but it keeps separated or duplicated columns finite
_LEAST_WEIGHT = 1e-9


@dataclass(frozen=True, eq=False)
class Propensity:
    """`score` is each patient's chance of treatment; `design` is a constant and the standardised columns."""

    treated: Bools
    score: Floats
    design: Floats
    coefficients: Floats

    @property
    def weights(self) -> Floats:
        """Each patient's chance of the treatment that they did not have; shape (patients,)."""
        return np.maximum(np.abs(self.residuals), _LEAST_WEIGHT)

    @property
    def residuals(self) -> Floats:
        """Being treated, as 0 or 1, less its chance; shape (patients,)."""
        return self.treated - self.score

    @property
    def spread(self) -> Floats:
        """The variance of each patient's being treated."""
        return np.maximum(self.score * (1 - self.score), _LEAST_WEIGHT)

    @property
    def covariance(self) -> Floats:
        """Of the coefficients."""
        information = (self.design.T * self.spread) @ self.design
        return np.asarray(np.linalg.inv(information + _RIDGE * np.eye(len(information))), np.float64)

    def influence(self, by_weight: Floats) -> Floats:
        """Each patient's influence on a weighted estimate, given its derivative by each weight; shape (patients,).

        The weights were fitted to balance these very patients. Taking them as fixed would overstate the error.
        """
        x, spread = self.design, self.spread
        solved = x @ self.covariance
        through_fit = solved @ (x.T @ (by_weight * np.where(self.treated, -spread, spread)))
        # As in the HC3 sandwich, leverage restores what a fit with many columns hides in a small sample.
        leverage = np.minimum(spread * np.einsum("ij,ij->i", solved, x), 0.9)
        return np.asarray((self.weights * by_weight + through_fit * self.residuals) / (1 - leverage))


def fit_propensity(x: Floats, treated: Bools) -> Propensity:
    """A logistic model of treatment on `x`, shape (patients, columns). Both arms must have patients."""
    from sklearn.linear_model import LogisticRegression

    x = x[:, x.min(axis=0) < x.max(axis=0)]
    design = np.column_stack([np.ones(len(x)), (x - x.mean(axis=0)) / x.std(axis=0)])
    x = design[:, 1:]
    if not x.shape[1]:
        return Propensity(treated, np.full(len(x), treated.mean()), design, np.array([logit(treated.mean())]))
    # The default penalty on larger numbers, since its option is `C` in some versions and `alpha` in others.
    scale = _RIDGE**-0.5
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8, max_iter=200).fit(x * scale, treated)
    coefficients = np.append(model.intercept_, model.coef_ * scale)
    return Propensity(treated, expit(design @ coefficients), design, coefficients)
