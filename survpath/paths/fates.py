"""What became of a node's patients by the end of their next window."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from survpath.cohort.presence import absence
from survpath.paths.tree import Node
from survpath.stats.arrays import Ints


class Exit(Enum):
    """Why a patient is in none of a node's children. The last three are in the order of `ABSENCES`."""

    PATH_ENDED = "Seen again, after the path's end"
    DIED = "Died"
    CENSORED = "Follow-up ended"
    NO_VISIT = "Alive, no visit"


@dataclass(frozen=True, eq=False)
class Fates:
    """`fate` gives each patient of the node's group a position in `kinds`: the node's children, then the exits."""

    kinds: tuple[Node | Exit, ...]
    fate: Ints

    @property
    def counts(self) -> dict[Node | Exit, int]:
        return dict(zip(self.kinds, np.bincount(self.fate, minlength=len(self.kinds)).tolist(), strict=True))


def fates(node: Node) -> Fates:
    group, slices = node.group, node.group.slices
    kinds = (*node.children, *Exit)
    # The root and slice 1 are the same visit, so nobody leaves between them.
    following = slices.following[group.entries] if node.parent else group.entries
    reason = absence(slices.day[group.entries] + group.time, group.event, slices.next_window_end[group.entries])
    conditions = [np.isin(following, child.group.entries) for child in node.children]
    conditions += [following >= 0]
    return Fates(kinds, np.select(conditions, list(range(len(conditions))), len(conditions) + reason))
