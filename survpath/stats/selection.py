"""Which of very many terms to keep, where a model of them all would fit chance."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtri

from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.design import normal_scores
from survpath.stats.penalised import martingale_residuals

FALSE_DISCOVERIES = 0.05
_ALWAYS_FITTED, _MOST_FITTED = 40, 200  # terms of a Cox model
_DEATHS_A_TERM, _DEATHS_A_CHOSEN_TERM = 5, 10


class Target(NamedTuple):
    """What the terms should tell: each row's observed less expected, and the variance of that.

    Rows with the same number in `patient` count as one. Without it, each row is a patient.
    """

    residual: Floats
    spread: Floats
    patient: Ints | None = None

    @classmethod
    def survival(cls, time: Floats, event: Bools, stratum: Ints, patient: Ints | None = None) -> Self:
        """Rows are compared within their stratum, and may come in any order."""
        residual = np.empty(len(time))
        for each in np.unique(stratum):
            own = np.flatnonzero(stratum == each)
            own = own[time[own].argsort(kind="stable")]
            residual[own] = martingale_residuals(time[own], event[own])
        return cls(residual, np.maximum(event - residual, 0), patient)

    @classmethod
    def choice(cls, treated: Bools) -> Self:
        share = treated.mean()
        return cls(treated - share, np.full(len(treated), share * (1 - share)))

    def chi2(self, x: Floats) -> Floats:
        """The score test of each centred column. The larger of two variances keeps a rare level from passing by luck."""
        scores, spreads = (self._by_patient(x, each) for each in (self.residual, np.sqrt(self.spread)))
        variance = np.maximum(*(np.einsum("pt,pt->t", each, each) for each in (scores, spreads)))
        return np.asarray(scores.sum(axis=0) ** 2 / (variance + 1e-6))

    def _by_patient(self, x: Floats, weight: Floats) -> Floats:
        from scipy.sparse import csr_array

        if self.patient is None:
            return x * weight[:, None]
        return np.asarray(csr_array((weight, (self.patient, np.arange(len(x))))) @ x)


def ranked(columns: list[Floats]) -> Floats:
    """As centred ranks of unit spread, so that no skew or outlier hides a term; shape (rows, terms). NaN is a gap."""
    x = np.column_stack([normal_scores(values) for values in columns])
    x -= x.mean(axis=0)
    return np.asarray(x / np.maximum(x.std(axis=0), 1e-9))


def one_by_one(x: Floats, target: Target, room: int, rate: float = FALSE_DISCOVERIES) -> list[int]:
    """Each time the column that tells most beside those before it, while it passes Benjamini and Hochberg's bar."""
    x, bars = _centred(x, target), _bars(x.shape[1], rate)
    chosen: list[int] = []
    for bar in bars[:room]:
        chi2 = target.chi2(x)
        if chi2.max() < bar:
            break
        chosen.append(int(chi2.argmax()))
        own = x[:, chosen[-1]].copy()
        weighted = own * target.spread
        x -= np.outer(own, weighted @ x / (weighted @ own))
    return chosen


def telling(x: Floats, target: Target, room: int, rate: float = FALSE_DISCOVERIES) -> list[int]:
    """Those of `one_by_one`, so that a panel of alike columns crowds out no other; then those that pass alone."""
    chi2 = target.chi2(_centred(x, target))
    order = np.argsort(-chi2, kind="stable")
    passing = np.flatnonzero(chi2[order] >= _bars(len(chi2), rate)).max(initial=-1) + 1
    return list(dict.fromkeys([*one_by_one(x, target, room, rate), *order[:passing].tolist()]))[:room]


def cox_terms(columns: list[Floats], target: Target, deaths: int) -> list[int]:
    """The columns that a Cox model should have, in order: all, unless they are too many for the deaths."""
    if len(columns) <= np.clip(deaths // _DEATHS_A_TERM, _ALWAYS_FITTED, _MOST_FITTED):
        return list(range(len(columns)))
    if not deaths:
        return []
    return sorted(telling(ranked(columns), target, int(np.clip(deaths // _DEATHS_A_CHOSEN_TERM, 1, _MOST_FITTED))))


def _centred(x: Floats, target: Target) -> Floats:
    return np.asarray(x - target.spread @ x / target.spread.sum())


def _bars(tests: int, rate: float) -> Floats:
    """The χ² that the first, the second and each later discovery must reach."""
    return np.asarray(chdtri(1, rate * np.arange(1, tests + 1) / tests))
