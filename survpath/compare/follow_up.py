"""How completely a map's patients were followed, and how much those lost could matter."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from survpath import formatting
from survpath.cohort.chances import ended
from survpath.cohort.closing_date import Closing, closing_of
from survpath.cohort.group import Group
from survpath.paths.base import Map
from survpath.paths.phrases import Phrases
from survpath.paths.tree import Node
from survpath.stats.kaplan_meier import Estimate, kaplan_meier
from survpath.stats.losses import clarks_c, person_time_rate, survival_if_lost_fared_worse

FACTORS = (2.0, 5.0)  # the hazard of those lost, against that of those who stayed


@dataclass(frozen=True, eq=False)
class GroupFollowUp:
    """One group's follow-up from its own visit. Show its estimates only if the `group` is not small.

    Attributes
    ----------
    median
        The reverse Kaplan-Meier median, in days.
    clarks_c, person_time_rate
        The share observed of the time up to the closing date (NaN with no dates), and up to the horizon.
    censored_early, lost_early, lost
        Those censored before the horizon; those of them who were lost; and all who were ever lost. With no dates,
        every censored patient counts as lost.
    bounds, worst_case
        Survival at the horizon under each of `FACTORS`, and if the lost had the event at once.
    """

    group: Group
    median: Estimate
    clarks_c: float
    person_time_rate: float
    censored_early: int
    lost_early: int
    lost: int
    survival: Estimate
    bounds: tuple[float, ...]
    worst_case: float


@dataclass(frozen=True, eq=False)
class FollowUp:
    """For all a map's patients, and for each side of its first fork."""

    phrases: Phrases
    closing: Closing | None
    everyone: GroupFollowUp
    sides: tuple[GroupFollowUp, ...]

    @property
    def finding(self) -> str:
        """The median follow-up, the losses before the horizon, and the worst case."""
        everyone, horizon = self.everyone, self.phrases.horizon
        lost = f"{everyone.lost_early:,} of {formatting.count(len(everyone.group), 'patient')}"
        verb = "was" if everyone.lost_early == 1 else "were"
        losses = f"{lost} {verb} {'lost' if self.closing else 'censored'} before {horizon}."
        if everyone.group.is_small:
            return losses
        found = f"Median follow-up was {formatting.months(everyone.median.value)}, and {losses}"
        if not everyone.lost_early or math.isnan(everyone.worst_case):
            return found
        worst, estimated = formatting.percent(everyone.worst_case), formatting.percent(everyone.survival.value)
        change = f"still be {worst}" if worst == estimated else f"be {worst} in place of {estimated}"
        return f"{found} At worst, {self.phrases.cohort.endpoint.survival} at {horizon} would {change}."

    @property
    def order_finding(self) -> str:
        """Whether losses could change the order of the first fork's sides; empty if there are none to order."""
        shown = [side for side in self.sides if not side.group.is_small and not math.isnan(side.worst_case)]
        if len(shown) < 2:
            return ""
        ranked = sorted(shown, key=lambda side: side.survival.value, reverse=True)
        for better, worse in pairwise(ranked):
            if better.worst_case < worse.survival.value:
                return (
                    f"Losses could change the order of the nodes: the worst case of {better.group.short_name} lies "
                    f"below the estimate of {worse.group.short_name}."
                )
        return "The nodes keep their order even if only the better one of any two has its worst case."


def follow_up(model: Map) -> FollowUp:
    """The completeness of a fitted map's follow-up, with bounds on survival at its horizon."""
    closing, horizon = closing_of(model.cohort), model.settings.horizon
    fork = next((node for node in model.tree if len(node.children) > 1), None)
    sides = tuple(_of_node(node, closing, horizon) for node in (fork.children if fork else ()))
    return FollowUp(model.phrases, closing, _of_node(model.tree[0], closing, horizon), sides)


def _of_node(node: Node, closing: Closing | None, horizon: float) -> GroupFollowUp:
    group = node.named_group
    time, event = group.time, group.event
    had_any = ended(group.cohort)[group.rows]
    lost = closing.lost[group.patients] if closing else ~had_any
    early = time < horizon
    return GroupFollowUp(
        group=group,
        median=kaplan_meier(time, ~event).median_estimate,
        clarks_c=clarks_c(time, time + closing.unobserved[group.patients]) if closing else math.nan,
        person_time_rate=person_time_rate(time, had_any, horizon),
        censored_early=int(np.count_nonzero(early & ~had_any)),
        lost_early=int(np.count_nonzero(early & lost)),
        lost=int(np.count_nonzero(lost)),
        survival=group.curve.estimate_at(horizon),
        bounds=tuple(survival_if_lost_fared_worse(time, event, lost, horizon, factor) for factor in FACTORS),
        worst_case=survival_if_lost_fared_worse(time, event, lost, horizon, math.inf),
    )
