"""Which of the cohort's own patients the page lists until it is given any."""

from contextlib import suppress
from weakref import WeakKeyDictionary

import numpy as np

from survpath.cohort.patient import cohort_patient
from survpath.errors import DataError
from survpath.patient.clinic import LARGE_FALL
from survpath.patient.guide import PatientGuide
from survpath.prognosis.unseen import fold_members, fold_of

_LISTED, _MOST_TRIED = 8, 60
_CHOSEN: WeakKeyDictionary[PatientGuide, list[str]] = WeakKeyDictionary()


def example_ids(guide: PatientGuide) -> list[str]:
    """They share one fit with the Patient page's example. All are at the same visit, so none shows who went on."""
    if guide not in _CHOSEN:
        cohort, (first, visit) = guide.cohort, guide.example
        has_that_visit = set(cohort.visits["id"].to_numpy()[cohort.first_row[:-1][np.diff(cohort.first_row) >= visit]])
        ids = [id for id in fold_members(cohort, fold_of(cohort, first) or 0) if id in has_that_visit]
        worse = _one_who_got_worse(guide, ids[:_MOST_TRIED], visit) if visit > 1 else []
        _CHOSEN[guide] = list(dict.fromkeys([*worse, *ids]))[:_LISTED]
    return _CHOSEN[guide]


def _one_who_got_worse(guide: PatientGuide, ids: list[str], visit: int) -> list[str]:
    """The page is there to find such patients: the first with a large fall, or else the one with the largest."""
    changes = {}
    for id in ids:
        with suppress(DataError):  # the list itself says why
            if change := guide.prognosis(cohort_patient(guide.cohort, id, visit)).change:
                changes[id] = change.total
                if change.total <= -LARGE_FALL:
                    break
    return sorted(changes, key=changes.__getitem__)[:1]
