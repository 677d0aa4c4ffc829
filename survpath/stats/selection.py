"""Which of very many terms to keep, where a model of them all would fit chance."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.cox import cox, likelihood_of_score
from survpath.stats.design import normal_scores
from survpath.stats.propensity import fit_propensity

FALSE_DISCOVERIES = 0.05
_ALWAYS_FITTED, _MOST_FITTED = 40, 200  # terms of a Cox model
_DEATHS_A_TERM, _DEATHS_A_CHOSEN_TERM = 5, 10


class Survival(NamedTuple):
    """Rows are compared within their `stratum`, and may come in any order. Those of one `patient` count as one."""

    time: Floats
    event: Bools
    stratum: Ints
    patient: Ints | None = None

    def beside(self, x: Floats) -> tuple[Floats, Floats]:
        """Each row's observed less expected deaths under a Cox model on these columns, and the variance of that."""
        strata, score = np.unique(self.stratum), np.zeros(len(x))
        if x.shape[1]:
            levels = self.stratum[:, None] == strata[1:]
            score = x @ cox(self.time, self.event, np.column_stack([x, levels])).direction[: x.shape[1]]
        residual = np.empty(len(x))
        for each in strata:
            own = np.flatnonzero(self.stratum == each)
            own = own[self.time[own].argsort(kind="stable")]
            residual[own] = likelihood_of_score(self.time[own], self.event[own], score[own])[1]
        return residual, np.maximum(self.event - residual, 0)


class Choice(NamedTuple):
    """Who was treated."""

    treated: Bools
    patient: Ints | None = None

    def beside(self, x: Floats) -> tuple[Floats, Floats]:
        """As for `Survival`, under a logistic model."""
        propensity = fit_propensity(x, self.treated)
        return propensity.residuals, propensity.spread


Target = Survival | Choice


def ranked(columns: list[Floats]) -> Floats:
    """As centred ranks of unit spread, so that no skew or outlier hides a term; shape (rows, terms). NaN is a gap."""
    x = np.column_stack([normal_scores(values) for values in columns])
    x -= x.mean(axis=0)
    return np.asarray(x / np.maximum(x.std(axis=0), 1e-9))


def one_by_one(x: Floats, target: Target, room: int, rate: float = FALSE_DISCOVERIES) -> list[int]:
    """Each time the column that tells most beside those before it, while it passes Benjamini and Hochberg's bar."""
    chosen: list[int] = []
    for bar in _bars(x.shape[1], rate)[:room]:
        chi2 = _score_tests(x, target, chosen)
        if chi2.max() < bar:
            break
        chosen.append(int(chi2.argmax()))
    return chosen


def telling(x: Floats, target: Target, room: int, rate: float = FALSE_DISCOVERIES) -> list[int]:
    """Those of `one_by_one`, so that a panel of alike columns crowds out no other; then those that pass alone."""
    chi2 = _score_tests(x, target, [])
    order = np.argsort(-chi2, kind="stable")
    passing = np.flatnonzero(chi2[order] >= _bars(len(chi2), rate)).max(initial=-1) + 1
    return list(dict.fromkeys([*one_by_one(x, target, room, rate), *order[:passing].tolist()]))[:room]


def cox_terms(columns: list[Floats], outcome: Survival) -> list[int]:
    """The columns that a Cox model should have, in order: all, unless they are too many for the deaths."""
    deaths = outcome.event.sum() if outcome.patient is None else len(np.unique(outcome.patient[outcome.event]))
    if len(columns) <= np.clip(deaths // _DEATHS_A_TERM, _ALWAYS_FITTED, _MOST_FITTED):
        return list(range(len(columns)))
    if not deaths:
        return []
    return sorted(telling(ranked(columns), outcome, int(np.clip(deaths // _DEATHS_A_CHOSEN_TERM, 1, _MOST_FITTED))))


def _score_tests(x: Floats, target: Target, chosen: list[int]) -> Floats:
    """Each column's χ² beside the chosen. The larger of two variances keeps a rare level from passing by luck."""
    residual, spread = target.beside(x[:, chosen])
    fitted = np.column_stack([np.ones(len(x)), x[:, chosen]])
    weighted = fitted.T * spread
    x = x - fitted @ (np.linalg.pinv(weighted @ fitted) @ (weighted @ x))
    scores, spreads = (_by_patient(x, each, target.patient) for each in (residual, np.sqrt(spread)))
    variance = np.maximum(*(np.einsum("pt,pt->t", each, each) for each in (scores, spreads)))
    return np.asarray(scores.sum(axis=0) ** 2 / (variance + 1e-6))


def _by_patient(x: Floats, weight: Floats, patient: Ints | None) -> Floats:
    from scipy.sparse import csr_array

    if patient is None:
        return x * weight[:, None]
    return np.asarray(csr_array((weight, (patient, np.arange(len(x))))) @ x)


def _bars(tests: int, rate: float) -> Floats:
    """The χ² that the first, the second and each later discovery must reach."""
    return np.asarray(chdtri(1, rate * np.arange(1, tests + 1) / tests))
