"""What must stand beside a comparison, in plain words."""

from itertools import combinations

from survpath import formatting
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.cohort.simulation_marks import SIMULATED
from survpath.cohort.treatment_timing import undated_reason
from survpath.compare import checks, wording
from survpath.compare.comparability import GroupSet
from survpath.compare.findings import quoted

_FOR_SHARED = {
    "count": "Groups that share patients get no ordinary test: allow for them with a patient-clustered Cox model, or "
    "leave them out.",
    "cluster": "Their tests and hazard ratios come from a Cox model with patient-clustered errors.",
    "exclude": "They are left out of every group.",
}
_KEPT_IN_THE_FIRST = (
    "Each stays only in the group that they were in first, if there is one: leaving them out of that too would choose "
    "its patients by their future."
)


def on_members(group_set: GroupSet, given: GroupSet) -> list[str]:
    """Who is in the groups. `given` has them as they were before any shared patients were left out."""
    groups, everyone = group_set.groups, range(len(group_set.groups))
    found = [SIMULATED] if groups[0].cohort.simulated else []
    if n_shared := given.n_shared(everyone):
        in_turn = group_set.shared == "exclude" and not given.same_point(everyone)
        remedy = _KEPT_IN_THE_FIRST if in_turn else _FOR_SHARED[group_set.shared]
        verb = "is" if n_shared == 1 else "are"
        found.append(f"{formatting.count(n_shared, 'patient')} {verb} in more than one group. {remedy}")
    if not group_set.same_point(everyone):
        clocks = formatting.listing(sorted({group.clock for group in groups if len(group)}))
        tests = "They are tested all the same, as asked." if group_set.across_slices else "Such groups get no test."
        found.append(
            f"The clocks start at different points in the illness ({clocks}), and patients at a later one had to "
            f"stay {groups[0].cohort.endpoint.free} to reach it. {tests}"
        )
    for index in sorted(everyone, key=lambda index: groups[index].name):
        found += _about_group(groups[index], len(given.groups[index]) - len(groups[index]))
    return found


def on_survival(group_set: GroupSet, endpoint: Endpoint) -> list[str]:
    """What any figure of these groups' survival can mean, adjusted or not."""
    cohort = group_set.groups[0].cohort
    if group_set.undated:
        return [undated_reason(cohort, column) for column in group_set.undated]
    found = _on_treatments(group_set)
    if group_set.selected(group_set.estimable) and not group_set.picked(group_set.estimable):
        found.append(_on_selection(group_set))
    spared = [group for group in group_set.groups if not group.is_small and not group.curve.n_events]
    for name in sorted(map(quoted, spared)):
        found.append(f"Nobody in {name} {wording.died(endpoint)}, so it has no hazard ratio or median.")
    return [*found, endpoint.definition] if endpoint.definition else found


def _on_selection(group_set: GroupSet) -> str:
    """It names the map's groups if the user made others, and speaks of p-values only if some are marked."""
    groups = [group_set.groups[index] for index in group_set.estimable]
    of_the_map = sorted(quoted(group) for group in groups if group.forks)
    which = "these groups" if len(of_the_map) == len(groups) else formatting.listing(of_the_map)
    reason = f"The map set {which} apart because {groups[0].cohort.endpoint.survival} differed in these same patients"
    pairs = combinations(group_set.estimable, 2)
    if any(group_set.selected(pair) and not group_set.obstacle(pair) for pair in pairs):
        return f'{reason}, so p-values are too small and differences too large. They are marked "selected".'
    return f"{reason}, so differences are too large."


def _on_treatments(group_set: GroupSet) -> list[str]:
    groups, cohort = [group_set.groups[index] for index in group_set.estimable], group_set.groups[0].cohort
    if len(groups) < 2 or not group_set.treatments:
        return []
    if not checks.is_randomised(cohort, group_set.treatments):
        unweighted = "The groups were not weighted to make them alike in what was recorded."
        return [f"{checks.assignment(cohort, group_set.treatments)} {unweighted}"]
    # The draw vouches for the groups only if nothing else tells them apart.
    by_more = any(set(group.defined_by) != set(group_set.treatments) for group in groups)
    if by_more or group_set.selected(group_set.estimable):
        return []
    at_first = all((group.slices.day[group.entries] == 0).all() for group in groups)
    return [checks.assignment(cohort, group_set.treatments, from_first_visit=at_first)]


def _about_group(group: Group, left_out: int) -> list[str]:
    if not len(group):
        emptied = ' left: all were shared. Compare it with "everyone else" instead' if left_out else ""
        return [f"{quoted(group)} has no patients{emptied}."]
    if group.is_small:
        return [f"{quoted(group)} has under {FEWEST_FOR_ESTIMATES} patients, so it has counts only and is in no test."]
    if carried := int(group.slices.carried[group.entries].sum()):
        return [f"In {quoted(group)}, {formatting.count(carried, 'patient')} had no visit and kept earlier values."]
    return []
