"""Where causes compete, the same patients with every cause counted as an event."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from survpath.cohort.chances import with_every_cause
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.group import Group


@dataclass(frozen=True)
class AllCauses(Endpoint):
    """Its words avoid "alive", since a competing cause may be one that patients survive, such as a transplant."""

    event_name: str = "Any cause"

    @classmethod
    def beside(cls, endpoint: Endpoint) -> "AllCauses":
        """With the causes that compete with this endpoint's own."""
        return cls() if endpoint.counts_deaths else cls(kind="event-free")

    @property
    def definition(self) -> str:
        """The endpoint that it stands beside gives one."""
        return ""

    @property
    def survival(self) -> str:
        """The noun, as in "longer all-cause survival"."""
        return "all-cause survival" if self.counts_deaths else "event-free survival"

    @property
    def ratio_name(self) -> str:
        """What its hazard ratio is called."""
        return "all-cause hazard ratio"

    @property
    def state(self) -> str:
        """What a share is of."""
        return self.title


def with_any_cause(groups: Sequence[Group]) -> tuple[Group, ...]:
    """Groups of one map still share their slices."""
    recounted = {slices: with_every_cause(slices) for slices in {group.slices for group in groups}}
    return tuple(replace(group, slices=recounted[group.slices]) for group in groups)
