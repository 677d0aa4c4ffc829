"""The figures and tables of a treatment at one node, and across all nodes."""

from dataclasses import replace
from functools import partial

import numpy as np

from survpath import formatting
from survpath.compare import checks, treatment_tables
from survpath.compare.all_causes import AllCauses
from survpath.compare.association import ArmAssociation, TreatmentAssociation
from survpath.compare.overview import TreatmentOverview
from survpath.compare.treatment_words import contrast
from survpath.compare.weighting import Weighting
from survpath.formatting import hazard_ratio
from survpath.paths.tree import Node
from survpath.report.charts.curve_chart import CurveChart, Evidence, ratio_words, survival_chart, survival_series
from survpath.report.charts.kinds import BalanceChart, FlowChart, ForestChart, ForestLine, Named
from survpath.report.charts.map_layout import shown_survival
from survpath.report.charts.palette import EXIT_COLOURS, survival_colour
from survpath.report.exhibits.base import Exhibit, Exhibits, with_cautions
from survpath.report.exhibits.comparison import named
from survpath.stats.cox import HazardRatio


def treatment_exhibits(result: TreatmentAssociation) -> Exhibits:
    """The figures and tables of a treatment at one node, by key."""
    moves = result.transitions
    where = result.phrases.sentence(result.node)
    exhibits: Exhibits = {
        "flow": partial(_flow, result),
        "transition-counts": lambda: Exhibit("Transitions, in patients", moves.tabulate(shares=False), moves.caption),
        "transition-shares": lambda: Exhibit(
            "Transitions, in shares (95% CI)", moves.tabulate(shares=True), moves.caption
        ),
    }
    if result.undated or (result.phrases.cohort.seen_once and result.phrases.settings.gaps != "carry"):
        exhibits = {}
    return with_cautions(exhibits | arm_exhibits(result), [where, *result.phrases.cautions, result.assignment])


def arm_exhibits(result: ArmAssociation) -> Exhibits:
    """Those that need no node: survival, balance and other treatments."""
    title = f"{formatting.sentence_case(result.phrases.cohort.endpoint.survival)} by arm"
    survival: Exhibits = {
        "crude": partial(_crude, result),
        "weighted": partial(_weighted, result),
        "arm-survival": lambda: Exhibit(title, treatment_tables.survival_table(result), result.finding),
    }
    if result.all_causes is not None:
        survival["weighted-all-causes"] = partial(_all_causes, result, result.all_causes)
    return {
        **with_cautions(survival, result.cautions),
        "balance": partial(_balance, result),
        "balance-table": lambda: Exhibit(
            "Balance in figures", treatment_tables.balance_table(result) if result.balance else None
        ),
        "other-treatments": lambda: Exhibit("What else each arm had", treatment_tables.other_treatments_table(result)),
    }


def overview_exhibits(result: TreatmentOverview) -> Exhibits:
    """The figure and table of a treatment across a map, by key."""
    exhibits: Exhibits = {
        "overview": partial(_overview, result),
        "overview-table": lambda: Exhibit(
            "The treatment at every node", treatment_tables.overview_table(result), f"{result.contrast}."
        ),
    }
    return with_cautions(exhibits, result.cautions)


def _flow(result: TreatmentAssociation) -> Exhibit:
    moves, horizon = result.transitions, result.phrases.settings.horizon
    targets = [
        Named(label, survival_colour(shown_survival(kind, horizon)) if isinstance(kind, Node) else EXIT_COLOURS[kind])
        for kind, label in zip(moves.kinds, moves.labels, strict=True)
    ]
    rows, columns = np.flatnonzero(moves.counts.sum(axis=1)), np.flatnonzero(moves.counts.sum(axis=0))
    sources = named(moves.arms)
    chart = FlowChart(
        tuple(sources[i] for i in rows), tuple(targets[j] for j in columns), moves.counts[np.ix_(rows, columns)]
    )
    return Exhibit("What followed", chart, moves.caption)


def _crude_chart(result: ArmAssociation) -> CurveChart:
    arms = result.arms
    return survival_chart(arms, [arm.name for arm in arms], result.crude.clock, result.phrases.settings.horizon)


def _crude(result: ArmAssociation) -> Exhibit:
    title, ratio = f"Crude {result.phrases.cohort.endpoint.survival}", result.crude_ratio
    if result.undated:
        return Exhibit(title, None, _no_estimate(result))
    chart = replace(_crude_chart(result), evidence=_evidence(result, "Crude", ratio))
    caption = f"{contrast(result)}, as they are: hazard ratio {hazard_ratio(ratio)}." if ratio else _no_estimate(result)
    return Exhibit(title, chart if chart.series else None, caption)


def _weighted(result: ArmAssociation) -> Exhibit:
    title = f"Weighted {result.phrases.cohort.endpoint.survival}"
    if result.weighting is None:
        return Exhibit(title, None, _no_estimate(result))
    return Exhibit(title, _weighted_chart(result, result.weighting), _weighted_caption(result, result.weighting))


def _all_causes(result: ArmAssociation, weighting: Weighting) -> Exhibit:
    endpoint = AllCauses.beside(result.phrases.cohort.endpoint)
    chart = replace(_weighted_chart(result, weighting), endpoint=endpoint)
    return Exhibit(f"Weighted {endpoint.survival}", chart, _weighted_caption(result, weighting))


def _weighted_chart(result: ArmAssociation, weighting: Weighting) -> CurveChart:
    series = (survival_series(*arm, curve) for arm, curve in zip(named(result.arms), weighting.curves, strict=True))
    evidence = _evidence(result, "Weighted", weighting.ratio, weighting.steady_p)
    return replace(_crude_chart(result), series=tuple(series), evidence=evidence)


def _evidence(result: ArmAssociation, kind: str, ratio: HazardRatio | None, steady_p: float = 1) -> Evidence:
    if ratio is None or ratio.status != "estimated":
        return Evidence()
    words = ratio_words(kind, ratio, is_steady=not steady_p < checks.CLEAR_P)
    return Evidence(ratio=words, between=tuple(arm.name for arm in result.arms))


def _weighted_caption(result: ArmAssociation, weighting: Weighting) -> str:
    ratio = f"{contrast(result)}, with overlap weights: hazard ratio {hazard_ratio(weighting.ratio)}."
    return f"{ratio} {checks.steadiness(weighting.steady_p)} The counts at risk are unweighted."


def _balance(result: ArmAssociation) -> Exhibit:
    terms = sorted(result.balance, key=lambda term: -abs(term.before))
    if not terms:
        return Exhibit("Balance", None, _no_estimate(result) if result.withheld else "Nothing recorded varies here.")
    before, after = np.abs([[term.before, term.after] for term in terms]).T
    assert result.weighting is not None
    evened = "by construction" if result.weighting.n_chosen is None else "only in the characteristics that they use"
    caption = (
        f"{contrast(result)}; the dashed line is the usual limit for means and shares, which the weights even out "
        f"{evened}. “At any threshold” is a real check: the largest standardised difference in the share above any "
        f"value. Between randomised arms of this size, chance would give up to {result.weighting.chance_gap:.2f}."
    )
    return Exhibit("Balance", BalanceChart(tuple(term.label for term in terms), before, after), caption)


def _no_estimate(result: ArmAssociation) -> str:
    return f"There is no estimate, because {result.withheld}."


def _overview(result: TreatmentOverview) -> Exhibit:
    lines, last_slice = [], None
    for each in result.estimated:
        assert each.weighted_ratio is not None
        number = max(each.node.slice, 1)  # the root is at the first visit too
        if number != last_slice:
            last_slice = number
            lines.append(ForestLine(each.phrases.heading(last_slice)))
        counts = " / ".join(f"{len(arm):,}" for arm in each.arms)
        lines.append(
            ForestLine(each.phrases.title(each.node), counts, hazard_ratio(each.weighted_ratio), each.weighted_ratio)
        )
    chart = ForestChart(tuple(lines), "Patients in each arm", "Weighted hazard ratio (95% CI)") if lines else None
    return Exhibit("Across the map", chart, result.finding)
