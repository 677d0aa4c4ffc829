"""What each part of a comparison found, in plain words. A finding quotes only the results that it is given."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from survpath import formatting
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.compare import checks, wording
from survpath.compare.all_causes import AllCauses
from survpath.compare.comparability import TOO_EXTREME, GroupSet
from survpath.compare.distribution import Distribution
from survpath.compare.ratios import Forest
from survpath.compare.significance import Significance
from survpath.formatting import hazard_ratio
from survpath.stats.hazard import Hazard
from survpath.stats.incidence import Incidence
from survpath.stats.times import DAYS_PER

PER_100_YEARS = 100 * DAYS_PER["years"]
_MOST_RATIOS_QUOTED = 3


def on_survival(
    group_set: GroupSet, overall: Significance, ratios: Forest, times: Sequence[float], endpoint: Endpoint
) -> str:
    """From the curves, their test and the crude ratios."""
    groups = [group_set.groups[index] for index in group_set.estimable]
    if group_set.undated:
        return f"There are no figures for {endpoint.survival}, because {group_set.obstacle(group_set.estimable)}."
    if not groups:
        counted = [_counts(group, endpoint) for group in sorted(group_set.groups, key=lambda group: group.name)]
        return f"There are too few patients for an estimate: {formatting.listing(counted)}."
    if len(groups) == 1:
        alone = "" if len(group_set.groups) == 1 else "; no other group has enough patients to compare"
        picked = f"; but {TOO_EXTREME}" if group_set.picked(group_set.estimable) else ""
        return f"{_one_group(groups[0], times, endpoint)}{alone}{picked}."
    if not any(group.curve.n_events for group in groups):
        nobody = f"Nobody in these groups {wording.died(endpoint)} during follow-up"
        return f"{nobody}, so their {endpoint.survival} cannot be compared."

    contrast = _contrast(groups, times, endpoint)
    if overall.withheld:
        return f"{formatting.sentence_case(contrast)}; there is no test, because {overall.withheld}."
    crossing = _crossing(group_set, ratios, endpoint)
    if crossing and len(groups) == 2:
        return f"The curves cross: {crossing}; {overall.words}."
    clear = overall.p < checks.CLEAR_P
    verdict = f"{endpoint.survival} differed" if clear else f"there was no clear difference in {endpoint.survival}"
    # All causes come second in a finding that is long already; their ratio is under their curves.
    ratio = "" if isinstance(endpoint, AllCauses) else crude_ratio(group_set, ratios)
    evidence = "; ".join(filter(None, [ratio, overall.words]))
    found = f"{formatting.sentence_case(verdict)}: {contrast}; {evidence}."
    return f"{found} Some curves cross: {crossing}." if crossing else found


def crude_ratio(group_set: GroupSet, ratios: Forest) -> str:
    """As a clause, if there are two groups and they have one."""
    if len(group_set.estimable) != 2:
        return ""
    ratio = ratios.of_group(group_set.estimable[1])
    if ratio is None or ratio.status != "estimated":
        return ""
    reference, other = (quoted(group_set.groups[index]) for index in group_set.estimable)
    return f"unadjusted hazard ratio {hazard_ratio(ratio)} for {other} against {reference}"


def on_ratios(group_set: GroupSet, model: Forest, endpoint: Endpoint) -> str:
    """From one Cox model, with its adjustment and its reference."""
    kind = endpoint.ratio_name
    if model.withheld:
        return f"There is no {'adjusted ' if model.adjusted_for else ''}{kind}, because {model.withheld}."
    rows = [row for row in model.rows if row.group is not None and row.ratio]
    rows.sort(key=lambda row: (np.nan_to_num(row.ratio.value) if row.ratio else 0, row.label))
    each = [f"{row.words} for “{row.label}”" for row in rows]
    reference = quoted(group_set.groups[group_set.reference])
    opening = f"{formatting.sentence_case(model.adjustment)}, the {kind} against {reference}"
    if len(rows) == 1:
        found = f"{opening} was {each[0]}{rows[0].p_clause}"
    elif len(rows) <= _MOST_RATIOS_QUOTED or any(row.ratio and row.ratio.status != "estimated" for row in rows):
        found = f"{opening} was {formatting.listing(each)}"
    else:
        found = f"{opening} ranged from {each[0]} to {each[-1]}"
    if model.proportional.p < checks.CLEAR_P:
        return f"{found}; the ratio changes over time, so this is only its average."
    return f"{found}."


def on_hazards(groups: Sequence[Group], hazards: Sequence[Hazard | None], endpoint: Endpoint) -> str:
    peaks = {group: float(hazard.rate.max()) for group, hazard in zip(groups, hazards, strict=True) if hazard}
    if not peaks:
        return f"No group has enough {endpoint.events} for a rate."
    peak = _across(peaks, lambda rate: formatting.amount(round(rate * PER_100_YEARS, 1)))
    return f"At its highest, the {rate_name(endpoint)} per 100 patient-years {peak}."


def on_incidence(
    groups: Sequence[Group], by_cause: Mapping[str, Sequence[Incidence | None]], times: Sequence[float]
) -> str:
    time = _time_to_quote([group for group in groups if not group.is_small], times[::-1])
    clauses = []
    for cause, estimates in by_cause.items():
        pairs = zip(groups, estimates, strict=True)
        shares = {group: found.estimate_at(time).value for group, found in pairs if found and time}
        if shares:
            clauses.append(f"the chance of “{cause}” {_across(shares, formatting.percent)}")
    if time is None or not clauses:
        return "The chance of each event cannot be compared: too few patients were followed to the chosen times."
    return f"By {formatting.duration(time)}, {'; '.join(clauses)}."


def on_distribution(found: Distribution, *, shares: bool) -> str:
    large = [index for index, group in enumerate(found.groups) if not group.is_small]
    if not large:
        return f"{found.title}: the groups are too small for shares."
    several = len(large) > 1
    place = int((np.ptp(found.shares[large], axis=0) if several else found.shares[large[0]]).argmax())
    values = found.shares if shares else found.counts
    word = formatting.percent if shares else formatting.number
    figures = _across({found.groups[index]: float(values[index, place]) for index in large}, word)
    where = "the groups' shares differ most" if several else "patients are most often"
    return f"{found.title}: {where} at “{found.bins[place]}”, where the {'share' if shares else 'count'} {figures}."


def on_left_out(group_set: GroupSet, given: GroupSet) -> str:
    """Empty unless shared patients were left out."""
    kept = sorted(
        f"{quoted(group)} keeps {len(group):,} of its {len(whole):,}"
        for group, whole in zip(group_set.groups, given.groups, strict=True)
        if len(group) < len(whole)
    )
    return f"Without shared patients, {formatting.listing(kept)}." if kept else ""


def counting_all(endpoint: Endpoint, finding: str) -> str:
    """Introduce a finding on all causes together."""
    others = formatting.listing([f"“{cause}”" for cause in endpoint.competing])
    return f"With {others} counted too, {formatting.lower_first(finding)}"


def rate_name(endpoint: Endpoint) -> str:
    return f"rate of “{endpoint.event_name}”" if wording.is_quoted(endpoint) else f"rate of {endpoint.event}"


def quoted(group: Group) -> str:
    return f"“{group.name}”"


def _crossing(group_set: GroupSet, ratios: Forest, endpoint: Endpoint) -> str:
    """Of the first group whose curve crosses the reference's."""
    base, *others = (group_set.groups[index] for index in group_set.estimable)
    clauses = (
        checks.crossing([group.name, base.name], [group.curve, base.curve], ratios.proportional.p, endpoint)
        for group in others
    )
    return next(filter(None, clauses), "")


def _counts(group: Group, endpoint: Endpoint) -> str:
    if not len(group):
        return f"{quoted(group)} has no patients"
    ended = f"of whom {group.curve.n_events:,} {wording.died(endpoint)}"
    return f"{quoted(group)} has {formatting.count(len(group), 'patient')}, {ended}"


def _one_group(group: Group, times: Sequence[float], endpoint: Endpoint) -> str:
    curve, among = group.curve, f"the {formatting.count(len(group), 'patient')} in {quoted(group)}"
    if not curve.n_events:
        return f"Of {among}, none {wording.died(endpoint)} during follow-up"
    median = f"median {endpoint.survival} was {formatting.months(curve.median)}"
    time = _time_to_quote([group], times)
    if time is None:
        return f"Of {among}, {curve.n_events:,} {wording.died(endpoint)}, and {median}"
    share, when = formatting.share_interval(curve.estimate_at(time)), formatting.duration(time)
    return f"Among {among}, {endpoint.survival} at {when} was {share}, and {median}"


def _contrast(groups: Sequence[Group], times: Sequence[float], endpoint: Endpoint) -> str:
    """The best and the worst group: by median if all reach it, else by survival at a time that all reach."""
    medians = {group: group.curve.median for group in groups}
    time = _time_to_quote(groups, times[::-1])
    # All causes are quoted to say who is left, which a share says best.
    by_share = time is not None and isinstance(endpoint, AllCauses)
    if not by_share and not any(map(math.isnan, medians.values())):
        return f"median {endpoint.survival} {_across(medians, formatting.months)}"
    if time is None:
        return "; ".join(_counts(group, endpoint) for group in groups)
    shares = {group: group.curve.at(time) for group in groups}
    return f"{endpoint.survival} at {formatting.duration(time)} {_across(shares, formatting.percent)}"


def _across(values: Mapping[Group, float], word: Callable[[float], str]) -> str:
    """Such as "was 9% in “A” and 5% in “B”"; of more groups, the range."""
    ranked = sorted(values, key=lambda group: (values[group], group.name))
    lowest, highest = (f"{word(values[group])} in {quoted(group)}" for group in (ranked[0], ranked[-1]))
    if len(ranked) == 1:
        return f"was {lowest}"
    return f"was {highest} and {lowest}" if len(ranked) == 2 else f"ranged from {lowest} to {highest}"


def _time_to_quote(groups: Sequence[Group], times: Sequence[float]) -> float | None:
    """The first time at which every group has enough patients left to quote; else the earliest that all reach."""
    reached = [time for time in times if not any(math.isnan(group.curve.at(time)) for group in groups)]
    for time in reached:
        if all(group.curve.risk_counts([time]).at_risk[0] >= FEWEST_FOR_ESTIMATES for group in groups):
            return time
    return min(reached, default=None)
