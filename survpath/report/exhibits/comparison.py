"""The figures and tables of a comparison."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from survpath import formatting
from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.compare import comparison_tables
from survpath.compare.all_causes import AllCauses
from survpath.compare.checks import CLEAR_P
from survpath.compare.comparison import Comparison
from survpath.compare.findings import PER_100_YEARS, crude_ratio, rate_name
from survpath.compare.ratios import Forest
from survpath.compare.wording import deaths_heading
from survpath.paths.base import Map
from survpath.paths.phrases import Phrases
from survpath.report.charts.curve_chart import CurveChart, Evidence, Series, ratio_words, survival_chart
from survpath.report.charts.kinds import BarChart, ForestChart, ForestLine, Named
from survpath.report.charts.palette import GROUP_COLOURS, INK
from survpath.report.exhibits.base import Exhibit, Exhibits, with_cautions
from survpath.stats.arrays import Floats

_NO_CURVES = f"No group has the {FEWEST_FOR_ESTIMATES} patients that a curve needs."


def comparison_exhibits(result: Comparison, model: Map | Phrases, column: str = "", *, shares: bool = True) -> Exhibits:
    """The figures and tables of a comparison, by key.

    `column` is the one whose distribution is shown, as shares or as counts; by default, as the question asked.
    """
    if not column:
        column, shares = result.distribution_of, not result.as_counts
    phrases = model if isinstance(model, Phrases) else model.phrases
    make_up: Exhibits = {
        "baseline": lambda: Exhibit("How the groups differ", result.baseline.tabulate(), result.baseline.sentence)
    }
    if column:
        make_up["distribution"] = partial(_distribution, result, column, shares)
        make_up["distribution-table"] = partial(_distribution_table, result, column, shares)
    return with_cautions(
        with_cautions(_on_survival(result, phrases), result.common_cautions) | make_up, phrases.cautions
    )


def named(groups: Sequence[Group]) -> tuple[Named, ...]:
    """A group's colour follows from its position, in every exhibit."""
    return tuple(Named(group.name, colour) for group, colour in zip(groups, GROUP_COLOURS, strict=False))


def _on_survival(result: Comparison, phrases: Phrases) -> Exhibits:
    if result.undated:
        reason = f"No curves are drawn, because {result.group_set.obstacle([])}."
        return {"curves": lambda: Exhibit(result.endpoint.title, None, reason)}
    every = result.all_causes
    exhibits: Exhibits = {"curves": partial(_curves, result, phrases), "summary": partial(_summary, result)}
    if every:
        exhibits["all-cause-curves"] = partial(_curves, every, phrases)
        exhibits["all-cause-summary"] = partial(_summary, every)
    exhibits["hazard"] = partial(_hazard, result)
    for rank, cause in enumerate(result.incidence, 1):
        exhibits[f"incidence-{rank}"] = partial(_incidence, result, cause)
    if result.incidence:
        exhibits["incidence-table"] = lambda: Exhibit("Cumulative incidence", comparison_tables.incidence_table(result))
    if len(result.groups) == 1:
        return exhibits
    overall = f"{formatting.sentence_case(result.endpoint.survival)} across all groups: {result.overall.words}."
    exhibits["contrasts"] = partial(_contrasts, result, "Against the reference")
    if every:
        exhibits["all-cause-contrasts"] = partial(_contrasts, every, "Against the reference, all causes together")
    return exhibits | {
        "pairwise": lambda: Exhibit("Tests between pairs", comparison_tables.pairwise_table(result), overall),
        "forest": partial(_forest, result),
        "forest-table": partial(_forest_table, result),
    }


def _curves(result: Comparison, phrases: Phrases) -> Exhibit:
    title = formatting.sentence_case(result.endpoint.survival)
    chart = survival_chart(result.groups, [g.name for g in result.groups], result.clock, phrases.settings.horizon)
    if not chart.series:
        return Exhibit(title, None, _NO_CURVES)
    caption = "Kaplan-Meier curves; ticks mark censoring."
    if len(result.groups) > 1:
        evidence = "; ".join(filter(None, [result.overall.words, crude_ratio(result.group_set, result.ratios)]))
        caption += f" {formatting.sentence_case(evidence)}."
    if result.ratios.proportional.p < CLEAR_P:
        caption += f" {result.ratios.check}"
    # The full table would call a transplant a death.
    full_table = not isinstance(result.endpoint, AllCauses)
    chart = replace(chart, full_table=full_table, endpoint=result.endpoint, evidence=_evidence(result))
    return Exhibit(title, chart, caption, result.ratios.cautions)


def _evidence(result: Comparison) -> Evidence:
    """The caption's own test and ratio."""
    group_set, overall = result.group_set, result.overall
    if len(result.groups) == 1:
        return Evidence()
    selected = group_set.selected(group_set.estimable)
    evidence = Evidence(test="" if overall.withheld else formatting.sentence_case(overall.words), selected=selected)
    if not crude_ratio(group_set, result.ratios):
        return evidence
    reference, other = group_set.estimable
    ratio = result.ratios.of_group(other)
    assert ratio is not None
    is_steady = not result.ratios.proportional.p < CLEAR_P
    words = ratio_words("Unadjusted", ratio, is_steady=is_steady, selected=selected)
    return evidence._replace(ratio=words, between=(result.groups[other].name, result.groups[reference].name))


def _summary(result: Comparison) -> Exhibit:
    title = f"{formatting.sentence_case(result.endpoint.survival)} by group"
    return Exhibit(title, comparison_tables.summary_table(result), f"Time counts from {result.clock}.")


def _contrasts(result: Comparison, title: str) -> Exhibit:
    models = [result.ratios, result.adjusted] if result.adjust_for and result.ratios.rows else [result.ratios]
    checked = [
        f"{formatting.sentence_case(model.adjustment)}: {formatting.mid_sentence(model.check)}" for model in models
    ]
    if len(models) > 1:
        checked.append("The difference in means is unadjusted.")
    notes = dict.fromkeys(note for model in models for note in model.cautions)
    return Exhibit(title, comparison_tables.contrast_table(result), " ".join(checked), tuple(notes))


def _hazard(result: Comparison) -> Exhibit:
    series = []
    for group, (name, colour), hazard in zip(result.groups, named(result.groups), result.hazards, strict=True):
        if hazard:
            lower, upper = _band(hazard.rate, hazard.lower, hazard.upper)
            # Near a rate of 0 the log-scale band soars, and would flatten every curve.
            band = lower * PER_100_YEARS, np.minimum(upper, 2 * hazard.rate.max()) * PER_100_YEARS
            rate = hazard.rate * PER_100_YEARS
            series.append(
                Series(name, colour, hazard.times, rate, band, counts=group.curve, short_name=group.short_name)
            )
    endpoint = result.endpoint
    title = formatting.sentence_case(rate_name(endpoint))
    if not series:
        return Exhibit(title, None, f"No group has enough {endpoint.events} for a rate.")
    label = f"{deaths_heading(endpoint)} per 100 patient-years"
    chart = CurveChart(tuple(series), label, result.clock, shares=False, stepped=False, endpoint=endpoint)
    caption = "The smoothed hazard among those still at risk, unadjusted; it stops before fewer than 10 are."
    return Exhibit(title, chart, caption)


def _incidence(result: Comparison, cause: str) -> Exhibit:
    series = []
    for group, (name, colour), found in zip(result.groups, named(result.groups), result.incidence[cause], strict=True):
        if found:
            lower, upper = (np.append(0.0, edge) for edge in _band(found.share, found.lower, found.upper))
            days, values = np.append(0.0, found.times), np.append(0.0, found.share)
            series.append(
                Series(name, colour, days, values, (lower, upper), counts=group.curve, short_name=group.short_name)
            )
    title = f"Cumulative incidence: {formatting.mid_sentence(cause)}"
    if not series:
        return Exhibit(title, None, _NO_CURVES)
    chart = CurveChart(tuple(series), "Cumulative incidence", result.clock, endpoint=result.endpoint)
    return Exhibit(title, chart, "The Aalen-Johansen estimate, which allows for the competing events.")


def _band(values: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """Where there is no interval, the band closes on the curve."""
    return np.where(np.isnan(lower), values, lower), np.where(np.isnan(upper), values, upper)


def _forest(result: Comparison) -> Exhibit:
    model, lines, section = result.adjusted, [], ""
    for row in model.rows:
        if row.section != section:
            section = row.section
            lines.append(ForestLine(section))
        colour = INK if row.group is None else GROUP_COLOURS[row.group]
        lines.append(ForestLine(row.label, f"{row.deaths:,} / {row.n:,}", row.words, row.ratio, colour))
    title = "Adjusted hazard ratios" if result.adjust_for else "Hazard ratios"
    if result.endpoint.competing:
        title += f" for “{result.endpoint.cause}” alone"
    events = deaths_heading(result.endpoint) if result.endpoint.counts_deaths else "Events"  # the column is narrow
    chart = ForestChart(tuple(lines), f"{events} / patients")
    return Exhibit(title, chart if lines else None, _about(model))


def _forest_table(result: Comparison) -> Exhibit:
    model = result.adjusted
    return Exhibit("Cox model", model.tabulate(), _about(model)) if model.rows else Exhibit("Cox model", None)


def _about(model: Forest) -> str:
    """A model's notes are its caption, so that they go with it and with nothing else."""
    return " ".join(filter(None, [model.method, model.check, *model.cautions]))


def _distribution(result: Comparison, column: str, shares: bool) -> Exhibit:
    found = result.distribution(column)
    values, label = (found.shares, "Share of the group") if shares else (found.counts.astype(np.float64), "Patients")
    return Exhibit(found.title, BarChart(named(found.groups), found.bins, values, found.title, label, shares))


def _distribution_table(result: Comparison, column: str, shares: bool) -> Exhibit:
    found = result.distribution(column)
    return Exhibit(f"{found.title} by group", found.tabulate(shares=shares))
