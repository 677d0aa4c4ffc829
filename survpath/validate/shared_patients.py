"""Find the patients of a test cohort who also made the model.

An id alone proves little, since unrelated cohorts often both count from 1. So the pairs of records that share an id are
weighed as in record linkage, and held against pairs that are known to be of different patients.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.entry_dates import entry_column
from survpath.prognosis.unseen import patient_ids
from survpath.stats.arrays import Bools, Floats, Ints

_AGREES = 0.9  # how often two records of one patient are taken to give the same value
_STRANGERS = 20  # pairs of different patients for each shared id
_FEWEST_STRANGERS, _MOST_STRANGERS = 2000, 100_000
_MOST_VARIABLES = 20  # those with the most values; more would only add time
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
                f"Kept: {formatting.count(others, 'patient')} whose id is in both cohorts, but whose visits do not "
                "agree, and who is taken to be someone else."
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
    draws = max(int(np.clip(_MOST_STRANGERS // len(own), 1, _STRANGERS)), _FEWEST_STRANGERS // len(own))
    generator, shape = np.random.default_rng(0), (draws, len(own))
    # Half are neighbours in the numbering, who were often enrolled together and so are alike.
    near = generator.choice([-1, 1], shape) * generator.integers(1, min(_SERIAL_GAP, made_from.n_patients), shape)
    shifts = np.where(generator.random(shape) < 0.5, near, generator.integers(1, made_from.n_patients, shape))
    partners = np.vstack([own, (own + shifts) % made_from.n_patients])
    weights = _weights(made_from, test, partners.ravel(), np.tile(theirs, draws + 1))
    weight, strangers = weights[: len(own)], np.sort(weights[len(own) :])
    rank = (strangers.searchsorted(weight, "left") + strangers.searchsorted(weight, "right")) / 2 / len(strangers)
    if rank.mean() > max(_MOSTLY, 0.5 + _CLEARLY / np.sqrt(12 * len(rank))) and np.median(weight) > 0:
        # If nearly all agree the ids are one numbering, and the few that differ are slips.
        return np.asarray(weight > 0) if (weight > 0).mean() < _AGREES else np.ones(len(own), np.bool_)
    return np.asarray(weight > max(_SURE, strangers[-1] + np.log(max(_STRANGERS / draws, 1))))


def _weights(made_from: Cohort, test: Cohort, own: Ints, theirs: Ints) -> Floats:
    """The log likelihood ratio that each pair is one patient. Either record may start at any visit of the other."""
    own_rows, own_pair = _rows_of(made_from, own)
    test_rows, test_pair = _rows_of(test, theirs)
    own_rows = np.concatenate([own_rows, made_from.first_row[own][test_pair]])
    test_rows = np.concatenate([test.first_row[theirs][own_pair], test_rows])
    evidence = np.zeros(len(own_rows))
    for own_values, test_values in _features(made_from, test):
        evidence += _evidence(own_values, test_values, own_rows, test_rows)
    best = np.full(len(own), -np.inf)
    np.maximum.at(best, np.concatenate([own_pair, test_pair]), evidence)
    return best


def _rows_of(cohort: Cohort, patients: Ints) -> tuple[Ints, Ints]:
    """These patients' rows, and for each row its patient's position among them."""
    visits = np.diff(cohort.first_row)[patients]
    position = np.repeat(np.arange(len(patients)), visits)
    within = np.arange(len(position)) - np.repeat(visits.cumsum() - visits, visits)
    return cohort.first_row[patients][position] + within, position


def _features(made_from: Cohort, test: Cohort) -> Iterator[tuple[Floats, Floats]]:
    """What both cohorts know at each visit; NaN for a gap."""
    yield made_from.time.round(), test.time.round()
    own_dates, test_dates = entry_column(made_from), entry_column(test)
    if own_dates and test_dates:
        yield values_of(made_from, own_dates).by_visit, values_of(test, test_dates).by_visit
    in_both = [name for name in made_from.measured if name in test.variables]
    for name in sorted(in_both, key=lambda name: -len(values_of(made_from, name).distinct))[:_MOST_VARIABLES]:
        ours, theirs = values_of(made_from, name), values_of(test, name)
        values = theirs.by_visit
        if theirs.kind == "category":
            position = np.append(pd.Index(ours.levels).get_indexer(pd.Index(theirs.levels)), np.nan)
            values = position[np.nan_to_num(values, nan=-1).astype(np.int64)]
        yield ours.by_visit.round(6), values.round(6)


def _evidence(own: Floats, theirs: Floats, own_rows: Ints, test_rows: Ints) -> Floats:
    """That of one feature, for each pair of rows. To share a rare value says more than a common one."""
    shares = pd.Series(own).value_counts(normalize=True)
    chance = np.minimum(shares.reindex(theirs).fillna(0).to_numpy(), _AGREES)
    agreeing = np.log(_AGREES / np.maximum(chance, 1 / len(own)))[test_rows]
    differing = np.log((1 - _AGREES) / (1 - chance))[test_rows]
    own, theirs = own[own_rows], theirs[test_rows]
    return np.where(np.isnan(own + theirs), 0.0, np.where(own == theirs, agreeing, differing))
