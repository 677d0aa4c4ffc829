"""The natural order of a category's levels, where they have one."""

from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of


def natural_order(cohort: Cohort, name: str) -> list[int] | None:
    return values_of(cohort, name).natural_order
