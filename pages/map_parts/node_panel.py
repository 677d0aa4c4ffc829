"""The panel beside the map: one node in full, or several side by side."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from dash import html

from components.layout.glossary import term
from components.layout.widgets import figure_tile, notice, swatch, table, two_lines
from components.runtime.address import go_button, link
from components.state.maps import seen_once, with_siblings
from survpath import formatting
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.paths.base import Map
from survpath.paths.exits import Exit, destinations, origins
from survpath.paths.explain import Contender, Explanation
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.risk.tiers import TierNode
from survpath.paths.settings import Settings
from survpath.paths.tree import Node
from survpath.report.charts.map_cards import card, curve_colours
from survpath.report.charts.palette import EXIT_COLOURS
from survpath.stats.kaplan_meier import Curve

_MOST_CONTENDERS = 15


def summary(model: Map, selected: Sequence[Node]) -> list[Any]:
    """What stands above the curves."""
    if len(selected) > 1:
        title = html.Div(
            [html.H2(f"{len(selected)} nodes"), _compare_link("Compare in full")], className="panel-head spread"
        )
        return [title, _side_by_side(model, selected)]
    node, phrases = selected[0], model.phrases
    curve, endpoint = node.group.curve, model.cohort.endpoint
    median = phrases.median_heading if endpoint.kind == "overall" else "Median"  # its neighbour names the endpoint
    tiles = [figure_tile("Patients", f"{curve.n:,}", _deaths(model, curve))]
    if not node.group.is_small:
        tiles.append(figure_tile(term(phrases.survival_heading, "survival", endpoint), *_survival(model, curve)))
        tiles.append(figure_tile(term(median, "median", endpoint), *_median(curve)))
    onward: list[Any] = [_compare_link("Compare"), link("Treatments here", "/treatments", {"at": None}, "link")]
    if isinstance(model, SurvivalPath):
        onward.append(go_button("Steer", {"steer": True}, "link", id="steer"))
    edits = dict.fromkeys(result.sentence for result in node.edits if result.edit["do"] != "name")
    return [
        head(model, node, onward),
        html.H2(phrases.named_rule(node)),
        html.P(phrases.sentence(node), id="path-sentence"),
        *(html.P(sentence, className="hint") for sentence in edits),
        html.Div(tiles, className="tiles"),
        *_whole_tier(model, node),
    ]


def head(model: Map, node: Node, links: list[Any]) -> html.Div:
    place = f"Node {node.name} · {model.phrases.heading(node.slice)}" if node.parent else "Start"
    return html.Div(
        [html.P(place, className="eyebrow"), html.Span(links, className="links push")], className="panel-head"
    )


def why_summary(explanation: Explanation) -> list[Any]:
    return [html.H3(explanation.heading), html.P(explanation.summary, id="why-summary")]


def details(model: Map, selected: Sequence[Node]) -> list[Any]:
    """What stands under the curves."""
    remarks = []
    if small := [node.name for node in with_siblings(selected) if node.group.is_small]:
        remarks.append(f"No curve for {formatting.listing(small)}: under {FEWEST_FOR_ESTIMATES} patients are too few.")
    if len(selected) == 1:
        return [
            *map(notice, remarks),
            *_onward(model, selected[0]),
            *_came_from(model, selected[0]),
            *_why(model, selected[0]),
        ]
    if len({max(node.slice, 1) for node in selected}) > 1:
        remarks.append("These nodes lie at different points in the illness; each curve starts at its own visit.")
    patients = np.concatenate([node.group.patients for node in selected])
    if len(np.unique(patients)) < len(patients):
        remarks.append("Some lie on one path, so they share patients.")
    return [notice(remark) for remark in remarks]


def _whole_tier(model: Map, node: Node) -> list[Any]:
    """A late node is small, and by chance may look better than the tier above it."""
    if not isinstance(model, RiskMap) or not isinstance(node, TierNode):
        return []
    visits = model.tier_groups[node.tier - 1]
    if visits.is_small or len(visits) == len(node.group):
        return []
    outlook = formatting.mid_sentence(model.phrases.survival(visits.curve, interval=False))
    return [html.P(f"Over all {len(visits):,} visits in tier {node.tier}: {outlook}.", className="hint")]


def _compare_link(label: str) -> html.A:
    return link(label, "/compare", {"groups": None, "reference": None}, "link")


def _survival(model: Map, curve: Curve) -> tuple[str, str]:
    estimate = curve.estimate_at(model.settings.horizon)
    if math.isnan(estimate.value):
        return "Unknown", "not followed so long"
    interval = "" if math.isnan(estimate.lower) else f"{formatting.percent_range(estimate.lower, estimate.upper)}%"
    return formatting.percent(estimate.value), interval


def _median(curve: Curve) -> tuple[str, str]:
    estimate = curve.median_estimate
    figure = formatting.sentence_case(formatting.months(estimate.value))
    return figure, formatting.months_range(estimate.lower, estimate.upper)


def _deaths(model: Map, curve: Curve) -> str:
    """The count stays on the line of its cause."""
    return model.phrases.deaths(curve.n_events).replace(": ", ":\N{NO-BREAK SPACE}")


def _side_by_side(model: Map, nodes: Sequence[Node]) -> html.Table:
    rows = []
    for node, colour in zip(nodes, curve_colours(model, nodes), strict=False):
        curve = node.group.curve
        name = [swatch(colour), *two_lines(model.phrases.title(node), model.phrases.heading(node.slice))]
        counts = two_lines(f"{curve.n:,}", _deaths(model, curve))
        if node.group.is_small:
            rows.append([name, counts, "too few", "too few"])
        else:
            rows.append([name, counts, two_lines(*_survival(model, curve)), two_lines(*_median(curve))])
    endpoint = model.cohort.endpoint
    headers = [
        "Node",
        "Patients",
        term(model.phrases.survival_heading, "survival", endpoint),
        term("Median", "median", endpoint),
    ]
    return table(headers, rows, id="selected-nodes")


def _onward(model: Map, node: Node) -> list[Any]:
    if node.parent and seen_once(model):
        return []
    if node.parent:
        heading = f"Who went on to {model.phrases.moment(node.slice + 1)}, and who left"
    elif any(isinstance(child, TierNode) for child in node.children):
        heading = "Their first tiers"
    else:
        heading = "The first fork"
    return [html.H3(heading), *_shares(model, node, destinations(node).counts, "fates")]


def _came_from(model: Map, node: Node) -> list[Any]:
    counts = origins(node)
    if not counts:
        return []
    heading = f"Where they were at {model.phrases.moment(node.slice - 1)}"
    return [html.H3(heading), *_shares(model, node, counts, "origins")]


def _shares(model: Map, node: Node, counts: Mapping[Node | Exit, int], table_id: str) -> list[Any]:
    total, rows, bar = len(node.group), [], []
    for kind, n in counts.items():
        if not n:
            continue
        colour, label = _destination(model, node, kind)
        if kind is Exit.NO_VISIT and table_id == "origins":
            label = "No visit then; rejoined here"
        rows.append([[swatch(colour), label], f"{n:,}", "" if node.group.is_small else formatting.percent(n / total)])
        bar.append(html.Span(style={"flexGrow": n, "background": colour}))
    return [html.Div(bar, className="shares"), table(["Where", "Patients", "Share"], rows, id=table_id)]


def _destination(model: Map, node: Node, kind: Node | Exit) -> tuple[str, Any]:
    """Its colour and its label."""
    if isinstance(kind, Node):
        return card(model, kind).colour, go_button(model.phrases.title(kind), {"node": kind.id}, "link")
    if kind is Exit.PATH_ENDED and isinstance(node, TierNode):
        return EXIT_COLOURS[kind], "Seen again, after the map's end"
    return EXIT_COLOURS[kind], kind.words(model.cohort.endpoint)


def _points(explanation: Explanation) -> list[Any]:
    rows = [[source.label, f"{source.points:.1f}", f"{source.in_slice:.1f}"] for source in explanation.sources]
    listed = [table(["Mean points from", "Here", "Whole slice"], rows, id="points-sources")] if rows else []
    return [*why_summary(explanation), *listed]


def _why(model: Map, node: Node) -> list[Any]:
    explanation = model.explain(node.id)
    if explanation.outcome == "tier":
        return _points(explanation)
    parts = why_summary(explanation)
    if explanation.contenders:
        then: dict[str, Any] = {"data-then-focus": "steer"}
        parts.append(go_button("Try another fork", {"steer": True}, **then))
        parts += _contenders(model, explanation.contenders)
    if node.parent and node.siblings and not node.parts:
        question = f"Why was {node.name} split from {formatting.listing([other.name for other in node.siblings])}?"
        parts.append(html.P(go_button(question, {"node": node.parent.id}, "link")))
    return parts


def _contenders(model: Map, contenders: Sequence[Contender]) -> list[Any]:
    is_adjusted = isinstance(model.settings, Settings) and model.settings.adjust
    ratio = term("Hazard ratio", "hazard ratio", model.cohort.endpoint)
    headers = [term("Variable and verdict", "cox"), ratio, term("p", "p")]
    if is_adjusted:
        headers.append(term("Corrected", "corrected p"))
    rows = [_contender_row(contender, is_adjusted=is_adjusted) for contender in contenders[:_MOST_CONTENDERS]]
    parts: list[Any] = [table(headers, rows, id="contenders")]
    if rest := contenders[_MOST_CONTENDERS:]:
        lines = "\n".join(map(_as_line, rest))
        parts.append(html.Details([html.Summary(f"{len(rest)} more variables"), html.P(lines, className="lines")]))
    return parts


def _contender_row(contender: Contender, *, is_adjusted: bool) -> list[Any]:
    ratios = contender.hazard_ratios
    cell: Any
    if not ratios:
        name, cell = contender.label, formatting.BLANK
    elif len(ratios) == 1:
        name = next(iter(ratios))
        cell = _ratio_cell(ratios[name])
    else:
        name = f"{contender.label}, against {contender.reference}"
        cell = [html.Small(f"{side}: {formatting.hazard_ratio(ratio)}") for side, ratio in ratios.items()]
    title = html.Strong(name) if contender.verdict == "chosen" else name
    row = [two_lines(title, contender.reason), cell, formatting.p_value(contender.p, formatting.BLANK)]
    if is_adjusted:
        row.append(formatting.p_value(contender.adjusted_p, formatting.BLANK))
    return row


def _ratio_cell(ratio: formatting.Ratio) -> list[Any]:
    """The figure, over its interval."""
    if ratio.status != "estimated":
        return [formatting.hazard_ratio(ratio)]
    ends = formatting.ratio_range(ratio)
    return two_lines(formatting.ratio_figure(ratio.value), ends)


def _as_line(contender: Contender) -> str:
    """Hundreds of variables draw far faster as text than as a table."""
    figures = [
        f"{side}: hazard ratio {formatting.hazard_ratio(ratio)}" for side, ratio in contender.hazard_ratios.items()
    ]
    tested = [*figures, formatting.p_equals(contender.p)] if figures else [contender.label]
    return f"{', '.join(tested)}. {contender.reason}."
