"""The one way in which any set of patients is handed to a curve or a comparison."""

from dataclasses import dataclass
from functools import cached_property

from survpath.cohort.cohort import Cohort
from survpath.cohort.slices import Slices
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.kaplan_meier import Curve, kaplan_meier

FEWEST_FOR_ESTIMATES = 10  # a smaller group is shown with counts, not estimates


@dataclass(frozen=True, eq=False, repr=False)
class Group:
    """A named set of patients, each with the visit at which their clock starts: some entries of sliced visits."""

    name: str
    slices: Slices
    entries: Ints

    def __len__(self) -> int:
        return len(self.entries)

    def __repr__(self) -> str:
        return f"<Group {self.name!r}: {len(self)} patients>"

    @property
    def cohort(self) -> Cohort:
        return self.slices.cohort

    @property
    def rows(self) -> Ints:
        """Each patient's row in the cohort's tables."""
        return self.slices.row[self.entries]

    @property
    def patients(self) -> Ints:
        return self.cohort.patient[self.rows]

    @property
    def time(self) -> Floats:
        return self.slices.time[self.entries]

    @property
    def event(self) -> Bools:
        return self.slices.event[self.entries]

    @property
    def is_small(self) -> bool:
        return len(self) < FEWEST_FOR_ESTIMATES

    @cached_property
    def curve(self) -> Curve:
        return kaplan_meier(self.time, self.event)
