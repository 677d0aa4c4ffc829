"""The forks that a node could take, each with a preview of its curves, and the means to try another cutoff."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from dash import html

from components.charts.curves import curves
from components.forms import controls
from components.layout.widgets import notice
from components.runtime.address import Params, Tie, go_button
from components.runtime.markup import element
from components.runtime.state import State
from pages.map_parts import editing
from pages.map_parts.editing import OPEN
from survpath.cohort.column_values import values_of
from survpath.cohort.group import Group
from survpath.errors import DataError
from survpath.paths.candidates import Candidate
from survpath.paths.model import SurvivalPath
from survpath.paths.rules import Cutoff, Levels
from survpath.paths.tree import Node
from survpath.report.charts.curve_chart import survival_chart
from survpath.report.charts.palette import GROUP_COLOURS

_MOST_LISTED = 10
_WIDTH, _HEIGHT, _POINTS = 64, 34, 33  # of a preview
_HORIZONS = 3  # how far a preview runs


def candidate_list(model: SurvivalPath, node: Node, state: State) -> list[Any]:
    candidates = _candidates(model, node)
    opened = OPEN.values(state).get("variable")
    listed = [each for rank, each in enumerate(candidates) if rank < _MOST_LISTED or each.variable == opened]
    rows = [_row(model, node, each, state if each.variable == opened else None) for each in listed]
    parts: list[Any] = [html.Ul(rows, id="candidates")]
    if others := {each.variable: each.label for each in candidates[_MOST_LISTED:]}:
        parts.append(controls.select("Another variable", others, OPEN.field("variable", redraws=True), searchable=True))
    return parts


def _candidates(model: SurvivalPath, node: Node) -> list[Candidate]:
    """A fork that was made by hand stands at its own cutoff."""
    candidates = model.candidates(node.id)
    for edit in (result.edit for result in node.edits if result.edit["do"] == "fork"):
        candidates[0] = model.preview(node.id, edit["variable"], edit.get("cutoff"), edit.get("levels"))
    return candidates


def _row(model: SurvivalPath, node: Node, candidate: Candidate, state: State | None) -> html.Li:
    """`state` is given for the one that is open."""
    rule, is_open = candidate.rule, state is not None
    title = model.phrases.side(rule, 1) if isinstance(rule, Cutoff) and rule.unknown != "alone" else candidate.label
    words = html.Span([html.Strong(title) if candidate.verdict == "chosen" else title, html.Small(candidate.reason)])
    expanded: dict[str, Any] = {"aria-expanded": str(is_open).lower()}
    opening = OPEN.holding() if is_open else OPEN.holding(variable=candidate.variable)
    opener = go_button(
        [_preview(candidate.sides, model.settings.horizon), words], opening, "plain candidate", **expanded
    )
    fork = None
    if candidate.verdict == "forbidden":
        fork = editing.remove.button("Allow", "button", f"Allow {candidate.label}", edit=_ban(node, candidate))
    elif not candidate.obstacle and candidate.verdict != "chosen":
        fork = editing.add.button("Fork", "button", f"Fork on {candidate.label}", edit=candidate.edit)
    inside = html.Div(_trying(model, node, candidate, state), id="trying") if state else None
    return html.Li([html.Div([opener, fork]), inside], key=candidate.variable)


def _ban(node: Node, candidate: Candidate) -> Params:
    """The edit that forbids a candidate: the node's own, or else the one for the whole map."""
    own = [result.edit for result in node.edits if result.edit["do"] == "forbid"]
    everywhere = {"do": "forbid", "variable": candidate.variable}
    return next((edit for edit in own if edit["variable"] == candidate.variable), everywhere)


def _preview(sides: Sequence[Group], horizon: float) -> html.Img:
    """From 100% to 0%, with the horizon dashed. As everywhere, a handful of patients has no curve."""
    days = np.linspace(0, _HORIZONS * horizon, _POINTS)
    lines = [
        f'<path d="M{_WIDTH / _HORIZONS:.0f} 0V{_HEIGHT}" stroke="#c5ccd5" stroke-width="1" stroke-dasharray="2"/>'
    ]
    for group, colour in zip(sides, GROUP_COLOURS, strict=False):
        if not group.is_small:
            heights = 1 + (_HEIGHT - 2) * (1 - group.curve.steps(days[days <= group.curve.last_time]))
            steps = "".join(f"h{_WIDTH / (_POINTS - 1):g}V{height:.1f}" for height in heights[1:].tolist())
            lines.append(f'<path d="M0 1{steps}" stroke="{colour}"/>')
    picture = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" fill="none" stroke-width="1.5">'
        f"{''.join(lines)}</svg>"
    )
    return html.Img(src=f"data:image/svg+xml,{picture.replace('#', '%23')}", alt="", width=_WIDTH, height=_HEIGHT)


def _trying(model: SurvivalPath, node: Node, candidate: Candidate, state: State) -> list[Any]:
    variable, label = candidate.variable, candidate.label
    if candidate.verdict == "forbidden":
        return [html.Div(_curves(model, node, candidate))]
    tried, problem = candidate, ""
    try:
        if trial := editing.trial(state, node.id, variable):
            tried = model.preview(node.id, variable, **trial)
    except DataError as error:
        problem = str(error)
    field = editing.trial_field(node.id, variable)
    if isinstance(tried.rule, Cutoff):
        chooser = _cutoff_chooser(model, node, tried.rule, tried.sides, field, candidate.edit)
    else:
        chooser = _level_chooser(tried.rule, OPEN.field(field, redraws=True), candidate.edit)
    obstacle = problem or tried.obstacle
    forbidding = [
        editing.add.button(words, "link", f"{words}: {label}", edit={"do": "forbid", "variable": variable, **where})
        for words, where in (("Forbid here", {"node": node.id}), ("Forbid everywhere", {}))
    ]
    return [
        html.Div(chooser),
        html.Div(notice(obstacle, "caution") if obstacle else None, role="status"),
        html.Div(None if problem else _curves(model, node, tried)),
        html.Div(forbidding, className="links"),
    ]


def _cutoff_chooser(
    model: SurvivalPath, node: Node, rule: Cutoff, sides: Sequence[Group], field: str, edit: Params
) -> list[Any]:
    values, separation = values_of(model.cohort, rule.variable), model.separation(node.id, rule.variable)
    if len(values.distinct) <= 2:
        return []
    cutoffs = [values.short_cut(cutoff) for cutoff in separation.cutoffs.tolist()]
    tie = OPEN.field(field, redraws=True)
    plot = None
    if len(cutoffs) > 1:
        sizes = {side.name: len(side) for side in sides}
        counts = [f"{sizes.get(model.phrases.side(rule, branch), 0):,}" for branch in (0, 1)]
        resting = f"At {values.with_unit(values.cut_figure(rule.cutoff))}: {counts[0]} low and {counts[1]} high"
        plot = element(
            "Separation",
            tie=tie,
            texts=list(map(_as_typed, cutoffs)),
            figures=[values.with_unit(values.cut_figure(cutoff)) for cutoff in cutoffs],
            chi2=separation.chi2.round(1),
            low=separation.low,
            high=separation.high,
            place=max(0, int(separation.cutoffs.searchsorted(rule.cutoff, "right")) - 1),
            resting="The fork on view asks only whether it was measured" if rule.unknown == "alone" else resting,
            label=f"Cutoff of {values.label.text}",
        )
    box = controls.number(
        f"High is above ({values.label.unit})" if values.label.unit else "High is above",
        tie,
        placeholder=_as_typed(values.short_cut(rule.cutoff)),
        submits=editing.fork_as_tried.request(edit=edit),
    )
    return [plot, html.Div([box, _fork_button("Fork at this cutoff", edit)], className="fields")]


def _level_chooser(rule: Levels, tie: Tie, edit: Params) -> list[Any]:
    levels = sorted(level for branch in rule.branches for level in branch)
    if len(levels) <= 2:
        return []
    box = controls.several("These levels against the rest", levels, tie, searchable=True)
    return [html.Div([box, _fork_button("Fork on these levels", edit)], className="fields")]


def _fork_button(label: str, edit: Params) -> html.Button:
    return editing.fork_as_tried.button(label, "button primary", edit=edit)


def _as_typed(cutoff: float) -> str:
    return np.format_float_positional(cutoff, trim="-")


def _curves(model: SurvivalPath, node: Node, candidate: Candidate) -> list[Any]:
    sides, origin = list(candidate.sides), model.phrases.visit(node.slice + 1)
    chart = survival_chart(sides, [side.name for side in sides], origin, model.settings.horizon, GROUP_COLOURS)
    return list(curves(chart, 130, id="tried-curves")) if chart.series else []
