"""What became of a node's patients by the end of their next window, and where they came from."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from survpath import formatting
from survpath.cohort.endpoint import CENSORED, Endpoint
from survpath.cohort.presence import absence
from survpath.paths.risk.tiers import TierNode
from survpath.paths.tree import Node
from survpath.stats.arrays import Ints


class Exit(Enum):
    """Why a patient is in none of a node's children. The middle three are in the order of `ABSENCES`."""

    PATH_ENDED = "Seen again, after the path's end"
    DIED = "Died"
    CENSORED = "Follow-up ended"
    NO_VISIT = "Alive, no visit"
    COMPETING = "Competing event"

    def words(self, endpoint: Endpoint) -> str:
        """Where causes compete, each goes by its own name: "Died" would pass for every death."""
        if self is Exit.COMPETING:
            return formatting.sentence_case(formatting.listing(endpoint.competing, "or"))
        if self is Exit.DIED:
            return formatting.sentence_case(endpoint.cause if endpoint.is_one_cause else endpoint.happened)
        if self is Exit.NO_VISIT:
            return f"{formatting.sentence_case(endpoint.free)}, no visit"
        return str(self.value)


@dataclass(frozen=True, eq=False)
class Destinations:
    """`destination` gives each patient of the node's group a position in `kinds`: the node's children, then the exits.

    `Exit.COMPETING` is among them only where the cohort has a competing cause.
    """

    kinds: tuple[Node | Exit, ...]
    destination: Ints

    @property
    def counts(self) -> dict[Node | Exit, int]:
        return dict(zip(self.kinds, np.bincount(self.destination, minlength=len(self.kinds)).tolist(), strict=True))


def destinations(node: Node) -> Destinations:
    group, slices = node.group, node.group.slices
    exits = [Exit.PATH_ENDED, Exit.DIED, Exit.CENSORED, Exit.NO_VISIT]
    # The root and slice 1 are the same visit, so nobody leaves between them.
    following = slices.following[group.entries] if node.parent else group.entries
    ended = group.event
    if group.cohort.endpoint.competing:
        exits.append(Exit.COMPETING)
        ended = (group.cohort.visits["cause"] != CENSORED).to_numpy()[group.rows]
    reason = 1 + absence(slices.day[group.entries] + group.time, ended, slices.next_window_end[group.entries])
    reason[(reason == exits.index(Exit.DIED)) & ~group.event] = len(exits) - 1  # it was a competing cause
    # The first that holds decides: in one of the children, or else seen again after the path's end.
    conditions = [np.isin(following, child.group.entries) for child in node.children]
    conditions.append(following >= 0)
    destination = np.select(conditions, list(range(len(conditions))), len(node.children) + reason)
    return Destinations((*node.children, *exits), destination)


def origins(node: Node) -> dict[Node | Exit, int]:
    """Where its patients were at the slice before. Empty where the path says it all: none rejoined or were merged."""
    if node.slice <= 1 or not (isinstance(node, TierNode) or node.rejoined or node.parts):
        return {}
    return {**dict(node.incoming.items()), Exit.NO_VISIT: node.rejoined}
