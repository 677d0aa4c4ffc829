"""How observed risk at a horizon follows predicted risk, for many bootstrap samples at once.

The outcome by the horizon is regressed on the prediction, both on the complementary log-log scale. Under proportional
hazards the slope is that of a Cox model; without them, a Cox model would fault predictions that are right. Censoring is
weighted for within groups of similar prediction, so it may depend on the prediction.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from survpath.stats.arrays import Bools, Floats, Ints, kernel

RISK_LIMIT = 0.001  # a risk of 0 or 1 has no place on the scale
KNOTS = (0.1, 0.5, 0.9)
_CELLS = 60
_MOST_GROUPS, _FEWEST_IN_GROUP, _FEWEST_FOLLOWED = 10, 50, 5
_PRIOR = 0.01  # of a patient with each outcome, which keeps every fit finite
_MOST_STEPS = 60


def cloglog(risk: Floats) -> Floats:
    return np.asarray(np.log(-np.log1p(-np.clip(risk, RISK_LIMIT, 1 - RISK_LIMIT))))


class Counts(NamedTuple):
    """The `visits`, and those of them who `died` by the horizon or `outlived` it, weighted for censoring.

    Each has shape (cells, samples). The first sample should be the patients themselves.
    """

    visits: Floats
    died: Floats
    outlived: Floats


@dataclass(frozen=True, eq=False)
class RiskCells:
    """Visits gathered into narrow cells of predicted risk, so that a sample is refitted from a few sums.

    `x` and `risk` are each cell's mean prediction, on the log-log scale and as a share. The other arrays are by visit,
    in the order of the censoring groups, which begin at `starts`, and within each by time with deaths first.
    """

    x: Floats
    risk: Floats
    cell: Ints
    patient: Ints
    died: Bools
    lost: Bools
    starts: Ints

    @classmethod
    def of(cls, time: Floats, event: Bools, patient: Ints, risk: Floats, horizon: float, copies: int = 1) -> Self:
        """Every array has shape (visits,). Each real visit is there `copies` times, as with repeated folds."""
        x = cloglog(risk)
        _, cell = np.unique(np.linspace(x.min(), x.max(), _CELLS + 1)[1:-1].searchsorted(x), return_inverse=True)
        sizes = np.bincount(cell)
        died, lost = event & (time <= horizon), ~event & (time < horizon)
        group = _censoring_groups(sizes / copies, np.bincount(cell, ~died & ~lost) / copies)[cell]
        order = np.lexsort((~died, time, group))
        starts = np.append(0, np.bincount(group).cumsum())
        means = np.bincount(cell, x) / sizes, np.bincount(cell, risk) / sizes
        return cls(*means, cell[order], patient[order], died[order], lost[order], starts)

    def counts(self, drawn: Floats) -> Floats:
        """The fields of `Counts`, stacked. `drawn` has shape (patients, samples)."""
        counts = np.zeros((3, len(self.x), drawn.shape[1]))
        for start, end in pairwise(self.starts):
            own = slice(start, end)
            _add_counts(self.cell[own], self.patient[own], self.died[own], self.lost[own], drawn, counts)
        return counts

    def ratio(self, counts: Counts) -> Floats:
        """Observed over expected; shape (samples,)."""
        expected = self.risk @ counts.visits
        return np.asarray(counts.died.sum(axis=0) / np.where(expected > 0, expected, np.nan))

    def slope(self, counts: Counts) -> Floats:
        """Shape (samples,). It is infinite where the prediction parts the two outcomes completely."""
        slope = _regression(self._design(self.x, 2), counts)[1]
        x = self.x[:, None]
        for lower, higher, limit in ((counts.outlived, counts.died, np.inf), (counts.died, counts.outlived, -np.inf)):
            are_parted = np.where(lower > 0, x, -np.inf).max(axis=0) <= np.where(higher > 0, x, np.inf).min(axis=0)
            slope[are_parted] = limit
        return np.asarray(slope)

    def smoothed(self, counts: Counts, risks: Floats, terms: int) -> tuple[Floats, Floats]:
        """Observed risk at each cell, and at the predicted `risks`; shapes (cells, samples) and (risks, samples).

        One, two and three `terms` give a constant, a line and a restricted cubic spline.
        """
        beta = _regression(self._design(self.x, terms), counts)
        at_cells, at_risks = (-np.expm1(-_hazard(self._design(x, terms), beta)) for x in (self.x, cloglog(risks)))
        return at_cells, at_risks

    def _design(self, x: Floats, terms: int) -> Floats:
        columns = [np.ones(len(x)), x - self.x.mean()]
        if terms == 3:
            knots = np.quantile(self.x[self.cell], KNOTS)
            if not np.diff(knots).all():  # most visits share one prediction
                knots = np.quantile(self.x, KNOTS)
            columns.append(_spline_term(x, *knots))
        return np.column_stack(columns[:terms])


def _censoring_groups(visits: Floats, followed: Floats) -> Ints:
    """Each cell's group. A group needs some who were followed to the horizon, to stand for those who were lost."""
    fewest = max(_FEWEST_IN_GROUP, visits.sum() / _MOST_GROUPS)
    group, start = np.zeros(len(visits), np.int64), 0
    for end in range(1, len(visits)):
        sides = slice(start, end), slice(end, None)
        if all(visits[side].sum() >= fewest and followed[side].sum() >= _FEWEST_FOLLOWED for side in sides):
            group[end:] += 1
            start = end
    return group


@kernel
def _add_counts(cell: Ints, patient: Ints, died: Bools, lost: Bools, drawn: Floats, counts: Floats) -> None:
    """Each visit that is lost hands its weight on to those still followed, as in a Kaplan-Meier estimate."""
    samples = drawn.shape[1]
    at_risk, weight = np.zeros(samples), np.ones(samples)
    for i in range(len(cell)):
        copies, visits = drawn[patient[i]], counts[0, cell[i]]
        for s in range(samples):
            at_risk[s] += copies[s]
            visits[s] += copies[s]
    for i in range(len(cell)):
        copies, outcome = drawn[patient[i]], counts[1 if died[i] else 2, cell[i]]
        if lost[i]:
            for s in range(samples):
                weight[s] *= at_risk[s] / max(at_risk[s] - copies[s], 1.0)
        else:
            for s in range(samples):
                outcome[s] += copies[s] * weight[s]
        for s in range(samples):
            at_risk[s] -= copies[s]


def _spline_term(x: Floats, first: float, middle: float, last: float) -> Floats:
    """Harrell's basis for three knots, which is straight beyond the outer two."""
    cubes = [np.maximum(x - knot, 0) ** 3 for knot in (first, middle, last)]
    term = cubes[0] - (cubes[1] * (last - first) - cubes[2] * (middle - first)) / (last - middle)
    return np.asarray(term / (last - first) ** 2)


def _hazard(design: Floats, beta: Floats) -> Floats:
    return np.asarray(np.exp(np.clip(design @ beta, -30, 5)))


def _regression(design: Floats, counts: Counts) -> Floats:
    """The coefficients of a binomial model with the complementary log-log link; shape (terms, samples)."""
    prior = _PRIOR * counts.visits / np.maximum(counts.visits.sum(axis=0), 1)
    died, outlived = counts.died + prior, counts.outlived + prior
    own = _newton(design, died[:, :1], outlived[:, :1], np.zeros((design.shape[1], 1)))
    return _newton(design, died, outlived, own.repeat(died.shape[1], axis=1))


def _newton(design: Floats, died: Floats, outlived: Floats, beta: Floats) -> Floats:
    cells, terms = design.shape
    products = (design[:, :, None] * design[:, None, :]).reshape(cells, -1)
    for _ in range(_MOST_STEPS):
        hazard = _hazard(design, beta)
        pull = hazard / np.expm1(hazard)
        score = (died * pull - outlived * hazard).T @ design
        curvature = died * pull * (pull + hazard - 1) + outlived * hazard
        information = (curvature.T @ products).reshape(-1, terms, terms) + 1e-9 * np.eye(terms)
        step = np.linalg.solve(information, score[:, :, None])[:, :, 0].T
        longest = np.abs(design @ step).max(axis=0)
        beta = beta + step / np.maximum(longest, 1)
        if longest.max() < 1e-3:  # the next step would be about its square
            break
    return beta
