"""The large figures that open Compare and Treatments. Where a result withholds an estimate, there are none."""

import math
from typing import Any

from dash import html

from components.layout.widgets import figure_tile, swatch
from survpath import formatting
from survpath.compare import checks
from survpath.compare.association import TreatmentAssociation
from survpath.compare.comparison import Comparison
from survpath.compare.treatment_words import first_move
from survpath.report.exhibits.comparison import named
from survpath.stats.cox import HazardRatio
from survpath.stats.kaplan_meier import Estimate

_MOST_GROUPS = 4


def of_comparison(result: Comparison, horizon: float) -> list[html.Div]:
    """Each group at the map's horizon, or else at the first of the chosen times; and the ratio of two."""
    group_set, estimable = result.group_set, result.group_set.estimable
    if result.undated or group_set.picked(estimable) or len(estimable) > _MOST_GROUPS or not result.times:
        return []
    time = next((each for each in result.times if abs(each - horizon) < 2), result.times[0])  # a year is 365 or 365.25
    heading = result.endpoint.heading(formatting.duration(time))
    tiles = []
    for group, (name, colour) in zip(result.groups, named(result.groups), strict=True):
        if not group.is_small and not math.isnan(group.curve.at(time)):
            tiles.append(_share_tile(name, colour, group.curve.estimate_at(time), heading))
    if len(estimable) == 2 and not result.overall.withheld:
        remark = "unadjusted, selected" if group_set.selected(estimable) else "unadjusted"
        ratio = result.ratios.of_group(estimable[1])
        reference, other = (result.groups[index] for index in estimable)
        pair = f"{other.short_name or other.name} against {reference.short_name or reference.name}"
        label = f"{formatting.sentence_case(result.endpoint.ratio_name)}, {pair}"
        tiles += _ratio_tile(label, ratio, result.ratios.proportional.p, remark)
    return tiles


def of_transitions(result: TreatmentAssociation) -> list[html.Div]:
    """How many of each arm went to the first place. The large figure is a count, as a share would pass for survival."""
    moves = result.transitions
    if any(arm.is_small for arm in result.arms) or not moves.counts[:2, 0].any():
        return []
    tiles = []
    for index, (name, colour) in enumerate(named(result.arms)):
        share = moves.shares[index][0]
        figure = _figure(f"{moves.counts[index, 0]:,}", f"of {len(result.arms[index]):,} patients")
        detail = f"{formatting.percent(share.value)} {_interval(share)} {first_move(result)}"
        tiles.append(figure_tile([swatch(colour), name], figure, detail))
    return tiles


def of_arms(result: TreatmentAssociation) -> list[html.Div]:
    """Each arm's weighted survival at the map's horizon, and their ratio."""
    weighting, phrases = result.weighting, result.phrases
    if weighting is None:
        return []
    estimates = [curve.estimate_at(phrases.settings.horizon) for curve in weighting.curves]
    tiles = []
    if not any(math.isnan(estimate.value) for estimate in estimates):
        meaning = f"{phrases.survival_heading}, with the arms weighted to be alike"
        arms = zip(named(result.arms), estimates, strict=True)
        tiles = [_share_tile(name, colour, estimate, meaning) for (name, colour), estimate in arms]
    label = f"Weighted {phrases.cohort.endpoint.ratio_name}, {result.arms[0].name}"
    remark = "randomised" if result.is_randomised else "an association, not the treatment's effect"
    crude = f". Crude: {formatting.hazard_ratio(result.crude_ratio)}" if result.crude_ratio else ""
    return tiles + _ratio_tile(label, weighting.ratio, weighting.steady_p, remark, crude)


def _interval(share: Estimate) -> str:
    return "" if math.isnan(share.lower) else f"({formatting.percent_range(share.lower, share.upper)})"


def _share_tile(name: str, colour: str, share: Estimate, meaning: str) -> html.Div:
    return figure_tile([swatch(colour), name], _figure(formatting.percent(share.value), _interval(share)), meaning)


def _ratio_tile(label: str, ratio: HazardRatio | None, steady_p: float, remark: str, then: str = "") -> list[html.Div]:
    if ratio is None or ratio.status != "estimated":
        return []
    ends = formatting.ratio_range(ratio)
    remarks = [remark, "averaged over time" if steady_p < checks.CLEAR_P else ""]
    detail = formatting.sentence_case(", ".join(filter(None, remarks))) + then
    return [figure_tile(label, _figure(formatting.ratio_figure(ratio.value), f"({ends})"), detail)]


def _figure(value: str, interval: str) -> list[Any]:
    return [value, " ", html.Small(interval)]
