"""Overlap weights where the characteristics are so many that together they would tell any two arms apart."""

from typing import NamedTuple

import numpy as np

from survpath.stats.arrays import Bools, Floats
from survpath.stats.propensity import Propensity
from survpath.stats.selection import Choice, Survival, ranked, telling

FEWEST_TO_CHOOSE = 50  # patients in the smaller arm; among fewer, even a strong confounder would be missed
_ALWAYS_FITTED, _MOST_FITTED, _PATIENTS_A_TERM = 60, 400, 3
_PATIENTS_A_CHOSEN_TERM, _MOST_CHOSEN = 10, 40  # for the treatment, and as many again for the outcome
_LENIENT = 0.25  # a needless term costs little, and a missed one biases
_COMPONENTS = 5
_CLEAR_Z = 2.0


def can_fit_all(terms: int, patients: int) -> bool:
    return terms <= min(max(patients // _PATIENTS_A_TERM, _ALWAYS_FITTED), _MOST_FITTED)


class Shortlist(NamedTuple):
    """What stands in for all the characteristics.

    Attributes
    ----------
    chosen
        The positions of those that tell the treatment or the outcome: Belloni's double selection.
    components
        The leading principal components of all, since what a panel shares may confound though no one member stands out.
    outlook
        What all the others together say of each patient's outcome, going by the other patients.
    dimensions
        How many independent variables those others are worth.
    """

    chosen: list[int]
    components: list[Floats]
    outlook: Floats
    dimensions: float

    def widening(self, propensity: Propensity) -> float | None:
        """The factor on a weighted estimate's variance for what was left out; None if that clearly still confounds.

        Many weak confounders can add up, and none be chosen. If the weighted arms differ in outlook by z standard
        errors, the bias is about z·√(dimensions / patients) of the estimate's, give or take that root. A small z may
        be luck, so the factor is always that of the largest which passes.
        """
        x, spread = propensity.design, propensity.spread
        beyond = self.outlook - x @ (propensity.covariance @ (x.T @ (spread * self.outlook)))
        chi2 = float((propensity.residuals @ beyond) ** 2 / (spread @ beyond**2 + 1e-9))
        return None if chi2 > _CLEAR_Z**2 else 1 + (1 + _CLEAR_Z**2) * self.dimensions / len(x)


def shortlist(columns: list[Floats], treated: Bools, time: Floats, event: Bools) -> Shortlist:
    """The outcome is compared only within an arm, so the difference between the arms plays no part."""
    from sklearn.utils.extmath import randomized_svd

    x, outcome = ranked(columns), Survival(time, event, treated.astype(np.int64))
    room = min(int(min(treated.sum(), (~treated).sum())) // _PATIENTS_A_CHOSEN_TERM, _MOST_CHOSEN)
    chosen = sorted({j for target in (Choice(treated), outcome) for j in telling(x, target, room, _LENIENT)})
    components = randomized_svd(x, _COMPONENTS, random_state=0)[0]
    basis, _ = np.linalg.qr(np.column_stack([x[:, chosen], components]))
    x -= basis @ (basis.T @ x)
    residual, squares = outcome.beside(x[:, :0])[0], np.einsum("pt,pt->p", x, x)
    outlook = x @ (residual @ x) - squares * residual
    # The squared trace of their covariance, over the trace of its square, which is how the outlook comes to spread.
    dimensions = squares.mean() ** 2 * (residual @ residual) / (np.mean(outlook**2) + 1e-9)
    return Shortlist(chosen, list(components.T), outlook, min(float(dimensions), len(columns) - len(chosen)))
