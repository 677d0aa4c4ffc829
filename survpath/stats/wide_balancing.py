"""Overlap weights where the characteristics are so many that together they would tell any two arms apart."""

import math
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
LARGEST_Z = 4.0  # beyond it, the weights have missed too much for a correction to be trusted
_MOST_SHARE = 3.0  # dimensions a patient; beyond it the whole correction would add more noise than it takes bias away
_CORRECTION_ERROR = 0.5  # of its own size; where many weak confounders add up, it falls short by about a third


def can_fit_all(terms: int, patients: int) -> bool:
    return terms <= min(max(patients // _PATIENTS_A_TERM, _ALWAYS_FITTED), _MOST_FITTED)


class Allowance(NamedTuple):
    """For the characteristics that were left out. `bias` is in standard errors, and `widening` multiplies variances."""

    z: float = 0.0
    bias: float = 0.0
    widening: float = 1.0


class Leftover(NamedTuple):
    """Many weak confounders can add up, and none be chosen.

    Attributes
    ----------
    leaning
        What all that were left out say of each patient's treatment, going by the other patients.
    dimensions
        How many independent variables they are worth.
    """

    leaning: Floats
    dimensions: float

    def allowance(self, treated: Bools, time: Floats, event: Bools) -> Allowance:
        """If the leaning tells the outcome by z, the bias is z·√(dimensions / patients), give or take that root."""
        excess_deaths = _within_arms(treated, time, event).beside(np.empty((len(time), 0)))[0]
        z = float(excess_deaths @ self.leaning / np.sqrt(excess_deaths**2 @ self.leaning**2 + 1e-9))
        share = self.dimensions / len(time)
        bias = z * math.sqrt(share) * _MOST_SHARE / max(share, _MOST_SHARE)
        return Allowance(z, bias, 1 + share + (_CORRECTION_ERROR * bias) ** 2)


class Shortlist(NamedTuple):
    """What stands in for all the characteristics.

    Attributes
    ----------
    chosen
        The positions of those that tell the treatment or the outcome: Belloni's double selection.
    components
        The leading principal components of all, since what a panel shares may confound though no one member stands out.
    rest
        What remains of each characteristic beside those; shape (patients, characteristics).
    """

    chosen: list[int]
    components: list[Floats]
    rest: Floats

    def leftover(self, propensity: Propensity) -> Leftover:
        x, unexplained = self.rest, propensity.residuals
        squares = np.einsum("pt,pt->p", x, x)
        leaning = x @ (unexplained @ x) - squares * unexplained
        design = np.linalg.qr(np.column_stack([propensity.design, propensity.treated]))[0]
        leaning -= design @ (design.T @ leaning)
        # The squared trace of their covariance, over the trace of its square, which is how the leaning comes to spread.
        dimensions = squares.mean() ** 2 * (unexplained @ unexplained) / (np.mean(leaning**2) + 1e-9)
        return Leftover(leaning, min(float(dimensions), x.shape[1] - len(self.chosen)))


def shortlist(columns: list[Floats], treated: Bools, time: Floats, event: Bools) -> Shortlist:
    from sklearn.utils.extmath import randomized_svd

    x, outcome = ranked(columns), _within_arms(treated, time, event)
    room = min(int(min(treated.sum(), (~treated).sum())) // _PATIENTS_A_CHOSEN_TERM, _MOST_CHOSEN)
    chosen = sorted({j for target in (Choice(treated), outcome) for j in telling(x, target, room, _LENIENT)})
    components = randomized_svd(x, _COMPONENTS, random_state=0)[0]
    basis, _ = np.linalg.qr(np.column_stack([x[:, chosen], components]))
    x -= basis @ (basis.T @ x)
    return Shortlist(chosen, list(components.T), x)


def _within_arms(treated: Bools, time: Floats, event: Bools) -> Survival:
    """The outcome is compared only within an arm, so the difference between the arms plays no part."""
    return Survival(time, event, treated.astype(np.int64))
