"""Which of some groups may be tested against which, and why not."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.group import Group
from survpath.cohort.treatment_timing import is_undated
from survpath.compare import wording
from survpath.compare.selection_bias import PICKED
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.design import indicators

Shared = Literal["count", "cluster", "exclude"]
TOO_EXTREME = "a group was picked from a ranking for these very outcomes, so its observed figures are too extreme"


@dataclass(frozen=True, eq=False)
class Stack:
    """Several groups' patients in one set of arrays; `member` numbers each row's group from 0."""

    time: Floats
    event: Bools
    patient: Ints
    member: Ints

    @property
    def indicators(self) -> Floats:
        """A column for each group but the first."""
        return indicators(self.member.astype(np.float64), np.arange(1, self.member.max() + 1))


@dataclass(frozen=True, eq=False)
class GroupSet:
    """Groups, which other results name by position, and the user's choices about testing them."""

    groups: tuple[Group, ...]
    reference: int
    shared: Shared
    across_slices: bool

    @cached_property
    def estimable(self) -> list[int]:
        """The groups large enough for estimates: the reference, then the others in an order of their own."""
        large = [index for index in by_precedence(self.groups) if not self.groups[index].is_small]
        return sorted(large, key=lambda index: index != self.reference)

    @cached_property
    def treatments(self) -> list[str]:
        """The treatment columns that define any of the groups."""
        cohort = self.groups[0].cohort
        return [name for name in cohort.treatments if any(name in group.defined_by for group in self.groups)]

    @cached_property
    def undated(self) -> list[str]:
        """Those of them that a patient may have had to live on to receive. Then no curve means what it seems to."""
        return [name for name in self.treatments if is_undated(self.groups[0].cohort, name)]

    def picked(self, indices: Sequence[int]) -> bool:
        """Any of these groups is a profile that a ranking by survival chose."""
        return any(PICKED in self.groups[index].forks for index in indices)

    def stack(self, indices: Sequence[int]) -> Stack:
        """These groups' patients, in this order."""
        groups = [self.groups[index] for index in indices]
        return Stack(
            np.concatenate([group.time for group in groups]),
            np.concatenate([group.event for group in groups]),
            np.concatenate([group.patients for group in groups]),
            np.repeat(np.arange(len(groups)), [len(group) for group in groups]),
        )

    def n_shared(self, indices: Sequence[int]) -> int:
        """The patients who are in more than one of these groups."""
        return int(in_several([self.groups[index] for index in indices]).sum())

    def same_point(self, indices: Sequence[int]) -> bool:
        """Every patient's clock starts at the same point in the illness."""
        groups = [self.groups[index] for index in indices if len(self.groups[index])]
        if len(groups) < 2:
            return True
        # Two maps may number their slices differently, so between them the windows must agree.
        if all(group.slices is groups[0].slices for group in groups):
            points = np.concatenate([group.slices.number[group.entries] for group in groups])
        else:
            points = np.concatenate([group.slices.next_window_end[group.entries] for group in groups])
        return bool(points.min() == points.max())

    def selected(self, indices: Sequence[int]) -> bool:
        """A fork that was chosen for its difference in survival sets some of these groups apart."""
        return any(self.groups[a].forks != self.groups[b].forks for a, b in combinations(indices, 2))

    def clustered(self, indices: Sequence[int]) -> bool:
        """Errors are to be clustered by patient."""
        return self.shared == "cluster" and self.n_shared(indices) > 0

    def independent(self, indices: Sequence[int]) -> bool:
        """Ordinary tests and intervals apply."""
        return not self.n_shared(indices) and (self.across_slices or self.same_point(indices))

    def obstacle(self, indices: Sequence[int]) -> str:
        """Why these groups' survival gets no test, as a clause; empty if it gets one."""
        if self.undated:
            return undated_clause(self.groups[0].cohort, self.undated)
        if len(indices) < 2 or any(self.groups[index].is_small for index in indices):
            return "too few patients"
        if self.picked(indices):
            return TOO_EXTREME
        reasons = []
        shared = 0 if self.shared == "cluster" else self.n_shared(indices)
        if shared:
            reasons.append(f"the groups share {formatting.count(shared, 'patient')}")
        if not self.across_slices and not self.same_point(indices):
            reasons.append("the clocks start at different points in the illness")
        if not reasons and not any(self.groups[index].curve.n_events for index in indices):
            reasons.append(f"nobody {wording.died(self.groups[0].cohort.endpoint)}")
        return formatting.listing(reasons)


def in_several(groups: Sequence[Group]) -> Bools:
    """Whether each of the cohort's patients is in more than one of the groups."""
    patients = np.concatenate([group.patients for group in groups])
    return np.bincount(patients, minlength=groups[0].cohort.n_patients) > 1


def without_shared(groups: Sequence[Group]) -> tuple[Group, ...]:
    """Each group less its patients who are in another by then.

    Leaving a patient out for a group that they join later would choose by the future: they lived, and changed.
    """
    days = np.full((len(groups), groups[0].cohort.n_patients), np.inf)
    for index, group in enumerate(groups):
        days[index, group.patients] = group.slices.day[group.entries]
    earliest = days == days.min(axis=0)
    alone = earliest & (earliest.sum(axis=0) == 1)
    return tuple(group.subset(group.name, alone[index, group.patients]) for index, group in enumerate(groups))


def undated_clause(cohort: Cohort, columns: Sequence[str]) -> str:
    names = formatting.listing([f"“{cohort.label(name).text}”" for name in columns], "or")
    return f"the data do not say when {names} was given"


def by_precedence(groups: Sequence[Group]) -> list[int]:
    """Positions from the best reference to the worst, whatever order the groups came in: the largest with deaths."""

    def rank(index: int) -> tuple[bool, bool, int, str, int]:
        group = groups[index]
        return group.is_small, not group.curve.n_events, -len(group), group.name, int(group.entries.sum())

    return sorted(range(len(groups)), key=rank)
