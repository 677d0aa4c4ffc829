"""The estimates of one patient's survival, each with what it rests on."""

import math
from dataclasses import dataclass
from typing import Literal

from survpath.cohort.group import Group
from survpath.stats.kaplan_meier import Estimate

# A fork picks its sides for their difference, so a small node's curve is too extreme as well as unsure.
FEWEST_TO_LEAD = 30
Source = Literal["node", "tier", "model", "neighbours"]


@dataclass(frozen=True, eq=False)
class Survival:
    """The share alive at the horizon, counted from the latest visit. No patient is counted twice in `patients`."""

    source: Source
    name: str
    basis: str
    estimate: Estimate
    patients: int
    group: Group | None = None

    @classmethod
    def of(cls, source: Source, name: str, basis: str, group: Group, horizon: float) -> "Survival":
        unknown = Estimate(math.nan, math.nan, math.nan)
        return cls(
            source, name, basis, unknown if group.is_small else group.curve.estimate_at(horizon), len(group), group
        )

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.estimate.value)


def can_lead(group: Group, horizon: float) -> bool:
    return len(group) >= FEWEST_TO_LEAD and not math.isnan(group.curve.at(horizon))
