"""Find the combinations of findings whose deaths a model misses by more than so wide a search explains."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from survpath.stats.arrays import Bools, Floats, Ints

PRIOR_VARIANCE = 1.0  # of an interaction's log hazard ratio, if it is real
_MOST_SPLITS = 4  # in one combination
_BEAM = 24  # combinations of each length that are weighed and extended
_MOST_FOUND, _MOST_SUSPECTS = 6, 16
_PATIENTS_AT_ONCE = 10_000  # as numbers, the sets of a large cohort would take most of a gigabyte


class Residuals(NamedTuple):
    """A model fitted to the patients who are `present`: their deaths and expected deaths, and its uncertainty.

    `present` and the centred terms `x` have a row for every patient.
    """

    present: Bools
    event: Bools
    expected: Floats
    x: Floats
    covariance: Floats


class Suspects(NamedTuple):
    """Doubtful interactions as terms, less what the model's own terms absorb, with their coefficients' posterior."""

    x: Floats
    beta: Floats
    covariance: Floats


class Candidates:
    """The most promising combinations of `splits`, which has shape (patients, splits), weighed against a model."""

    def __init__(self, splits: Bools, fitted: Residuals) -> None:
        self._fitted = fitted
        self._members, lengths = _beam_search(splits, fitted)
        self._scores = _Scores.of(self._members, fitted)
        # Beforehand it is even odds that one combination of each length is real, and any is as likely as another.
        possible = [math.comb(splits.shape[1], length) for length in lengths.tolist()]
        self._prior_log_odds = -np.log(np.array(possible, np.float64))

    def found(self) -> Bools:
        """Who has each combination that is more likely real than not, taken one at a time; shape (patients, found)."""
        scores = self._scores
        prior = self._prior_log_odds.copy()
        found = []
        for _ in range(min(_MOST_FOUND, len(prior))):
            log_odds = prior + scores.log_bayes_factor
            best = int(log_odds.argmax())
            if log_odds[best] < 0:
                break
            found.append(best)
            prior[best] = -math.inf
            scores = scores.given(best)
        return self._members[:, found]

    def suspects(self) -> Suspects:
        """One more combination may be real, or none. Averaging over which it is keeps that doubt in the intervals."""
        fitted, scores = self._fitted, self._scores
        chances = softmax(np.append(self._prior_log_odds + scores.log_bayes_factor, 0))[:-1]
        kept = np.argsort(-chances, kind="stable")[:_MOST_SUSPECTS]
        effect = (scores.excess / scores.precision)[kept]
        variance = 1 / scores.precision[kept]
        beta = chances[kept] * effect
        covariance = np.diag(chances[kept] * (effect**2 + variance)) - np.outer(beta, beta)

        held = self._members[:, kept].astype(np.float64)
        weighted = held[fitted.present].T * fitted.expected
        absorbed = fitted.x @ (fitted.covariance @ (weighted @ fitted.x[fitted.present]).T)
        return Suspects(held - weighted.sum(axis=1) / fitted.expected.sum() - absorbed, beta, covariance)


class _Scores(NamedTuple):
    """Some sets' excess deaths, and their covariance beyond what the model's terms absorb.

    `dispersion` moves each variance to the mean of the observed and the expected deaths, which treats too many and
    too few alike.
    """

    excess: Floats
    information: Floats
    dispersion: Floats

    @classmethod
    def of(cls, members: Bools, fitted: Residuals) -> "_Scores":
        present, x = members[fitted.present], fitted.x[fitted.present]
        observed, expected = np.zeros((2, members.shape[1]))
        shared, information = np.zeros((len(expected), x.shape[1])), np.zeros((len(expected), len(expected)))
        for start in range(0, len(present), _PATIENTS_AT_ONCE):
            rows = slice(start, start + _PATIENTS_AT_ONCE)
            held = present[rows].astype(np.float64)
            weighted = held.T * fitted.expected[rows]
            observed += fitted.event[rows] @ held
            expected += fitted.expected[rows] @ held
            shared += weighted @ x[rows]
            information += weighted @ held
        information -= np.outer(expected, expected) / fitted.expected.sum()
        information -= shared @ fitted.covariance @ shared.T
        return cls(observed - expected, information, (observed + expected + 1) / (2 * expected + 1))

    @property
    def precision(self) -> Floats:
        """Of each set's own effect, were it added to the model."""
        return np.asarray(np.maximum(self.information.diagonal(), 0) * self.dispersion + 1 / PRIOR_VARIANCE)

    @property
    def log_bayes_factor(self) -> Floats:
        return np.asarray((self.excess**2 / self.precision - np.log(self.precision * PRIOR_VARIANCE)) / 2)

    def given(self, added: int) -> "_Scores":
        """What the others have left to say once this one is in the model."""
        overlap = self.information[added] / (self.information[added, added] + 1 / PRIOR_VARIANCE)
        information = self.information - np.outer(overlap, self.information[added])
        return _Scores(self.excess - overlap * self.excess[added], information, self.dispersion)


def _beam_search(splits: Bools, fitted: Residuals) -> tuple[Bools, Ints]:
    """Who has each of the best combinations of each length, and those lengths."""
    residual = (fitted.event - fitted.expected).astype(np.float32)
    weight = fitted.expected.astype(np.float32)
    centred = splits[fitted.present].astype(np.float32)
    centred -= weight @ centred / weight.sum()
    squares = centred**2
    parents = np.ones((len(splits), 1), np.bool_)
    kept = [splits[:, :0]]
    lengths = []
    for length in range(1, min(_MOST_SPLITS, splits.shape[1]) + 1):
        # How differently a split divides each parent's residuals. The model has already fitted it among everyone.
        within = parents[fitted.present].T.astype(np.float32)
        variance = (within * weight) @ squares + 1
        promise = ((within * residual) @ centred) ** 2 / variance
        if length == 1:
            # An interaction shows first in its parts' own effects, which the residuals have lost.
            crude = (fitted.event - fitted.event.mean()).astype(np.float32) @ centred
            promise = np.maximum(promise, crude**2 / variance)
        order = np.argsort(-promise, axis=None, kind="stable")[: 3 * _BEAM]
        parent, split = np.unravel_index(order, promise.shape)
        children = _new(parents[:, parent] & splits[:, split], np.hstack(kept))
        evidence = _Scores.of(children, fitted).log_bayes_factor
        best = children[:, np.argsort(-evidence, kind="stable")[:_BEAM]]
        parents = children if length == 1 else best
        kept.append(best)
        lengths += [length] * best.shape[1]
    return np.hstack(kept), np.array(lengths, np.int64)


def _new(members: Bools, earlier: Bools) -> Bools:
    """Each set once, and none that a shorter combination already selects."""
    positions = {row.tobytes(): position for position, row in enumerate(np.packbits(members, axis=0).T)}
    for row in np.packbits(earlier, axis=0).T:
        positions.pop(row.tobytes(), None)
    return members[:, list(positions.values())]
