"""Personalised maps: restart each patient at the first slice that meets some conditions."""

import hashlib
import math
from collections.abc import Sequence
from weakref import WeakValueDictionary

import numpy as np

from survpath.cohort.cohort import Cohort
from survpath.cohort.conditions import Condition, all_in_words, first_meeting
from survpath.cohort.group import Group
from survpath.cohort.slices import Slices, arrange, every_step, slice_visits, with_passes
from survpath.errors import DataError
from survpath.paths.settings import MapSettings
from survpath.paths.tree import ROOT

_MOST_ENTRIES = 100_000_000
_IN_USE: WeakValueDictionary[tuple[object, ...], Slices] = WeakValueDictionary()  # maps that slice alike share them


def as_cohort(given: object) -> Cohort:
    if not isinstance(given, Cohort):
        raise DataError(f"Expected a Cohort, not a {type(given).__name__}. Read the data with survpath.load first.")
    return given


def slices_for(cohort: Cohort, settings: MapSettings, count: int, start: Sequence[Condition] = ()) -> Slices:
    cohort = as_cohort(cohort)
    if start:
        return restarted_slices(cohort, settings, start, count)
    slicing = (settings.period, count, settings.window, settings.gaps)
    key = (id(cohort), *slicing)  # its slices keep the cohort alive, so no other can take its id
    return _IN_USE.get(key) or _IN_USE.setdefault(key, slice_visits(cohort, *slicing))


def restarted_slices(cohort: Cohort, settings: MapSettings, start: Sequence[Condition], count: int) -> Slices:
    """Up to `count` slices a patient, from their first that meets every condition; none if they never do."""
    every = every_step(cohort, settings.period, _reach(cohort, settings) + count, settings.window, settings.gaps)
    patient = cohort.patient[every.row]
    rejoins = settings.gaps == "rejoin"
    first = first_meeting(start, every, np.flatnonzero(~every.carried) if rejoins else np.arange(len(every.row)))
    skipped = np.full(cohort.n_patients, every.number.max())
    skipped[patient[first]] = every.number[first] - 1
    number = every.number - skipped[patient]
    kept = np.flatnonzero((number >= 1) & (number <= count))
    kept = kept[patient[kept].argsort(kind="stable")]
    restarted = arrange(
        cohort,
        every.row[kept],
        number[kept],
        every.day[kept],
        every.time[kept],
        every.carried[kept],
        every.next_window_end[kept],
    )
    return with_passes(restarted) if rejoins else restarted


def starting_group(slices: Slices, start: Sequence[Condition]) -> Group:
    if not len(slices.row):
        words = all_in_words(start, slices.cohort)
        raise DataError(f"No patient has a visit in any slice with {words}. Loosen or remove a condition.")
    return Group("All", slices, slices.entries(1))


def root_id(start: Sequence[Condition]) -> str:
    """Every other id follows from this one, so no bookmark passes for a node of another map."""
    meaning = "".join(sorted(condition.model_dump_json() for condition in start))
    return f"{ROOT}-{hashlib.blake2s(meaning.encode(), digest_size=5).hexdigest()}" if start else ROOT


def _reach(cohort: Cohort, settings: MapSettings) -> int:
    """A slice by which every visit has been passed, so that nobody can newly meet a condition later."""
    if settings.gaps == "stop":
        return int(np.diff(cohort.first_row).max())
    followed = (cohort.day + cohort.time)[cohort.first_row[:-1]]
    if followed.sum() / settings.period > _MOST_ENTRIES:
        raise DataError("The period is too short to carry every patient through every slice. Choose a longer one.")
    return math.ceil(float(followed.max()) / settings.period) + 2
