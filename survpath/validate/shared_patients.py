"""Find the patients of a test cohort who also made the model.

An id alone proves little, since unrelated cohorts often both count from 1. So the pairs of records that share an id are
weighed as in record linkage, and held against pairs that are known to be of different patients.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.entry_dates import entry_days
from survpath.prognosis.unseen import patient_ids
from survpath.stats.arrays import Bools, Floats, Ints

_AGREES = 0.9  # how often two records of one patient are taken to give the same value
_STRANGERS = 20  # pairs of different patients for each shared id
_FEWEST_STRANGERS = 2000
_CLEARLY = 5.0  # standard errors
_MOSTLY = 0.8  # the shared ids' mean rank among the strangers, which is 0.5 by chance
_SURE = np.log(1e5)  # the likelihood ratio that confirms one patient alone
_LONG_ID, _SERIAL_GAP = 6, 10


@dataclass(frozen=True, eq=False)
class Overlap:
    """`shared` marks the test cohort's patients who are in both; shape (patients,)."""

    shared: Bools
    same_ids: int

    @property
    def count(self) -> int:
        return int(self.shared.sum())

    @property
    def sentence(self) -> str:
        """What was found, and done."""
        if not self.same_ids:
            return "No id is in both cohorts."
        found = []
        if self.count:
            found.append(f"Left out of the test: {formatting.count(self.count, 'patient')} who also made the model.")
        if others := self.same_ids - self.count:
            found.append(
                f"Kept: {formatting.count(others, 'patient')} whose id is in both cohorts, but whose first visit shows "
                "them to be someone else."
            )
        return " ".join(found)


def overlap(made_from: Cohort, test: Cohort) -> Overlap:
    """The two cohorts' columns must have been matched."""
    own_ids, test_ids = patient_ids(made_from), patient_ids(test)
    counterpart = pd.Index(own_ids).get_indexer(pd.Index(test_ids))
    has_id = counterpart >= 0
    shared = has_id.copy()
    if has_id.any() and not (_are_distinctive(own_ids) and _are_distinctive(test_ids)):
        shared[has_id] = _confirmed(made_from, test, counterpart[has_id], np.flatnonzero(has_id))
    return Overlap(shared, int(has_id.sum()))


def _are_distinctive(ids: np.ndarray) -> bool:
    """Long and scattered, like a hospital's record numbers, so that two cohorts would not share one by chance."""
    texts = pd.Series(ids, dtype=str)
    numbers = np.sort(texts.str.replace(r"\D", "", regex=True).str[-15:].replace("", np.nan).dropna().astype(float))
    significant = texts.str.replace(r"^\D*0*(?=\d+$)", "", regex=True).str.len()  # "Patient 0012" has two
    is_serial = len(numbers) > 1 and np.median(np.diff(numbers)) <= _SERIAL_GAP
    return bool(significant.median() >= _LONG_ID and not is_serial)


def _confirmed(made_from: Cohort, test: Cohort, own: Ints, theirs: Ints) -> Bools:
    """For each pair with one id, whether it is one patient."""
    if made_from.n_patients < 2:
        return np.ones(len(own), np.bool_)
    draws = max(_STRANGERS, _FEWEST_STRANGERS // len(own))
    shifts = np.random.default_rng(0).integers(1, made_from.n_patients, (draws, len(own)))
    partners = np.vstack([own, (own + shifts) % made_from.n_patients])
    weights = np.zeros(partners.shape)
    for own_values, test_values in _features(made_from, test):
        weights += _evidence(own_values, own_values[partners], test_values[theirs])
    weight, strangers = weights[0], np.sort(weights[1:], axis=None)
    rank = (strangers.searchsorted(weight, "left") + strangers.searchsorted(weight, "right")) / 2 / len(strangers)
    # If the ids are one numbering, a pair whose data differ is still one patient, such as from another first visit.
    if rank.mean() > max(_MOSTLY, 0.5 + _CLEARLY / np.sqrt(12 * len(rank))) and np.median(weight) > 0:
        return np.asarray(weight > 0) if (weight > 0).mean() < _AGREES else np.ones(len(own), np.bool_)
    return np.asarray(weight > max(_SURE, strangers[-1]))


def _features(made_from: Cohort, test: Cohort) -> list[tuple[Floats, Floats]]:
    """What is known of each patient at the first visit, in both cohorts; NaN for a gap."""
    own_first, test_first = made_from.first_row[:-1], test.first_row[:-1]
    found = [(made_from.time[own_first].round(), test.time[test_first].round())]
    own_dates, test_dates = entry_days(made_from), entry_days(test)
    if own_dates is not None and test_dates is not None:
        found.append((own_dates, test_dates))
    for name in made_from.measured:
        if name not in test.variables:
            continue
        ours, theirs = values_of(made_from, name), values_of(test, name)
        values = theirs.at_first_visit
        if theirs.kind == "category":
            position = np.append(pd.Index(ours.levels).get_indexer(pd.Index(theirs.levels)), np.nan)
            values = position[np.nan_to_num(values, nan=-1).astype(np.int64)]
        found.append((ours.at_first_visit.round(6), values.round(6)))
    return found


def _evidence(everyone: Floats, own: Floats, theirs: Floats) -> Floats:
    """The log likelihood ratio of one patient against two. To share a rare value says more than a common one."""
    shares = pd.Series(everyone).value_counts(normalize=True)
    chance = np.minimum(shares.reindex(theirs).fillna(0).to_numpy(), _AGREES)
    agreeing = np.log(_AGREES / np.maximum(chance, 1 / len(everyone)))
    differing = np.log((1 - _AGREES) / (1 - chance))
    return np.where(np.isnan(own + theirs), 0.0, np.where(own == theirs, agreeing, differing))
