"""Map: how does prognosis unfold, and why does the path fork here?"""

from dataclasses import replace
from typing import Any

from dash import html, register_page

from components.charts.curves import curves
from components.forms import settings_form
from components.forms.controls import named
from components.layout.glossary import term
from components.layout.widgets import notice
from components.runtime.address import go_button
from components.runtime.markup import element
from components.runtime.page import FastLayout
from components.runtime.parts import part
from components.runtime.state import State
from components.shell.downloads import figure_button
from components.state.maps import (
    RISK,
    SETTING_PARAMS,
    focus_of,
    given_params,
    map_of,
    selection_of,
    with_siblings,
)
from components.state.questions import compare_question
from pages.map_parts import (
    edit_list,
    highlight,
    node_by_set,
    node_panel,
    panels,
    path_table,
    presenting,
    stability,
    steering,
    tree,
)
from pages.map_parts.points_card import points_card
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.edits import plain_edits
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.map_scene import rejoins
from survpath.report.exhibits.base import Exhibits, map_exhibits
from survpath.report.questions import Question
from survpath.validate.stability import Stability

_RESET = dict.fromkeys(name for name in (*SETTING_PARAMS, "tiers", "start") if name != "edits")


def view(state: State) -> html.Div:
    job_bar = stability.BAR.view(state)
    tested = stability.result(state)
    edit_bar, scores = edit_list.bar(state)
    before, after = _tools(state)
    problem, canvas, layouts, key, under = _drawing(_as_drawn(state), tested)
    node, actions = _selection(state, tested)
    paths = path_table.drawer(state) if state.panel == "paths" else None
    zoom = html.Div([layouts, actions], className="tree-zoom")
    foot = html.Div([zoom, key], className="tree-foot")
    parts = [
        html.H1("Map", className="visually-hidden"),
        html.Div([before, job_bar, after], className="toolbar"),
        panels.side_panel(state, tested, scores),
        html.Section(
            [problem, edit_bar, html.Div(canvas, className="tree-frame"), foot, under, paths], className="map"
        ),
        html.Aside(node, id="node-panel", className="panel detail", **named("The selected node")),
    ]
    is_whole = state.fit and not state.nodes
    return html.Div(parts, id="map-page", className="map-page whole" if is_whole else "map-page")


def exhibits(state: State) -> Exhibits:
    model = map_of(state)
    shown = tree.nodes_on_view(model, state)
    curves_of = with_siblings(selection_of(model, state))
    by_survival = state.layout == "survival"
    tested, colours = stability.result(state), highlight.colours_of(model, state)
    found = map_exhibits(model, shown, by_survival=by_survival, curves_of=curves_of, stability=tested, colours=colours)
    return found | node_by_set.exhibits(model, selection_of(model, state), state)


def questions(state: State) -> list[Question]:
    return [compare_question(map_of(state), State(nodes=state.nodes))]


def attend(state: State) -> None:
    stability.BAR.attend(state)
    edit_list.attend(state)


register_page(__name__, path="/", name="Map", order=1, layout=FastLayout(view, exhibits, questions, attend=attend))


def _as_drawn(state: State) -> State:
    """With only the selected nodes that change the drawing, so that selecting any other does not send it again."""
    try:
        return replace(state, nodes=tuple(node.id for node in tree.out_of_sight(map_of(state), state)))
    except DataError:
        return state


@part
def _tools(state: State) -> tuple[Any, ...]:
    """Those before and after the test of the forks."""

    def opener(label: str) -> html.Button:
        is_open = state.panel == label.lower()
        marked: dict[str, Any] = {"aria-expanded": str(is_open).lower()}
        return go_button(label, {"panel": None if is_open else label.lower()}, id=f"open-{label.lower()}", **marked)

    before = [
        html.Div(settings_form.kinds(state), className="segments", role="group"),
        opener("Settings"),
        opener("Personalise"),
        None if state.model == RISK else opener("Paths"),
        opener("Highlight"),
    ]
    present = go_button("Present", {"present": 0, "node": None}, "button push")
    return before, [present, opener("Download"), opener("About")]


@part
def _drawing(state: State, tested: Stability | None) -> tuple[Any, ...]:
    """Any problem, the map, its buttons, its key, and what stands under it."""
    try:
        model = map_of(state)
    except DataError as error:
        problem = notice([f"{error} ", _way_out(state)], "error")
        return html.Div(problem, id="map-problem"), tree.canvas(None), None, None, None
    last = presenting.last_slice(model, state)
    by_survival = state.layout == "survival"
    by_outcome = "By survival" if model.cohort.endpoint.counts_deaths else "By outcome"
    layouts = [
        go_button("Flow" if rejoins(model) else "Tree", {"layout": None}, pressed=not by_survival),
        go_button(by_outcome, {"layout": "survival"}, pressed=by_survival),
    ]
    colours = highlight.colours_of(model, state)
    marks = [*stability.key(tested), *highlight.found_key(model, state)]
    key = html.Div(tree.key(model, colours, marks), className="tree-key")
    under: list[Any] = []
    if last is not None:
        under.append(html.Div(presenting.caption(model, state, last), id="presenter", className="narration"))
    elif isinstance(model, RiskMap):
        under.append(html.Section(points_card(model), id="points-card", tabIndex=0, **named("Points card")))
    canvas = tree.canvas(tree.scene(model, state, colours) | {"forks": stability.marks(tested)})
    buttons = [html.Div(each, className="segments", role="group") for each in (tree.zoom_buttons(), layouts)]
    return None, canvas, buttons, key, under


@part
def _selection(state: State, tested: Stability | None) -> tuple[Any, ...]:
    """The panel of the selected nodes, and the buttons that narrow the view."""
    try:
        model = map_of(state)
    except DataError:
        return notice("These settings give no map."), None
    selected = selection_of(model, state)
    is_lost = any(key not in model for key in state.nodes)
    if len(selected) > 1:
        tested = None
    elif state.steer and isinstance(model, SurvivalPath) and not is_lost:
        return steering.panel(model, selected[0], state), _view_actions(model, state)
    summary = [*node_panel.summary(model, selected), *stability.origin(tested, selected[0])]
    summary += steering.merge_button(model, selected)
    if is_lost:
        summary.insert(0, notice(["A node that was selected does not exist with these settings.", element("Reveal")]))
    chart = map_exhibits(model, curves_of=with_siblings(selected))["node-curves"]().content
    drawn: list[Any] = []
    if isinstance(chart, CurveChart):
        title = term("Kaplan-Meier curves", "kaplan-meier", chart.endpoint)
        heading = [html.H3(title), figure_button("node-curves", "these curves")]
        drawn = [html.Div(heading, className="panel-head spread"), *curves(chart, 170, id="node-curves")]
        drawn.append(html.P("Shift-click cards to overlay their curves.", className="hint"))
    drawn.insert(0, node_by_set.section(model, selected, state))
    details = [*node_panel.details(model, selected), *stability.onward(tested, selected[0])]
    return [html.Div(summary, id="node-summary"), drawn, html.Div(details)], _view_actions(model, state)


def _view_actions(model: Map, state: State) -> list[html.Button]:
    if rejoins(model):
        return []
    node = selection_of(model, state)[-1]
    actions = []
    if node.parent and node is not focus_of(model, state):
        actions.append(go_button(f"Focus on {node.name}", {"focus": node.id, "toggled": None, "unfolded": None}))
    if len(tree.nodes_on_view(model, state)) < len(model.tree):
        actions.append(go_button("Show all", {"focus": None, "toggled": None, "unfolded": True}))
    return actions


def _way_out(state: State) -> html.Button:
    """A cohort with short follow-up has no map under the defaults, so a reset would do nothing."""
    try:
        plain_edits(state.edits)
    except DataError:
        return go_button("Remove the edits", {"edits": None}, "link")
    if given_params(state, _RESET):
        return go_button("Reset the settings", _RESET, "link")
    return go_button("Open the settings", {"panel": "settings"}, "link")
