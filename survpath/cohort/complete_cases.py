"""The visits at which values were really recorded, before anything is carried forward or filled in."""

from collections.abc import Iterable

import numpy as np

from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.treatment_timing import never_changes
from survpath.stats.arrays import Bools

COMPLETE_CASE = (
    "A complete case has every variable recorded at the visit itself; one that never changes within a patient, such "
    "as sex, may have been recorded earlier."
)


def is_recorded(cohort: Cohort, name: str) -> Bools:
    """By visit, whether a column's value is that visit's own, or a fixed fact that is known by then."""
    is_known = ~np.isnan(values_of(cohort, name).by_visit)
    if name not in cohort.variables:
        return is_known
    is_own = np.asarray(cohort.variables[name].notna())
    return is_known if is_own.all() or never_changes(cohort, name) else is_own


def complete_visits(cohort: Cohort, names: Iterable[str]) -> Bools:
    """By visit, whether all these columns are recorded."""
    complete = np.ones(len(cohort.day), np.bool_)
    for name in names:
        complete &= is_recorded(cohort, name)
    return complete
