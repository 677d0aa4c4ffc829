"""Map: how does prognosis unfold, and why does the path fork here?"""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, clientside_callback, html, no_update

from components import cutoff_form, node_panel, settings_form, tree
from components.address import ADDRESS, Params, Watch, bound, go_button
from components.curves import curve_figure, legend
from components.glossary import term
from components.plots import blank, graph
from components.shell import Page
from components.view import MAP_PARAMS, SETTING_PARAMS, listed, map_of, nodes_of, selection_of, study_of
from components.widgets import notice
from survpath import text
from survpath.errors import DataError
from survpath.paths.model import SurvivalPath
from survpath.workspace.studies import Study

_DRAWING = Watch("drawing", [*MAP_PARAMS, "layout", "focus", "collapsed"])
_SELECTION = Watch("selection", [*MAP_PARAMS, "node", "focus", "collapsed"])
_LAYOUTS = [{"value": "tree", "label": "Tree"}, {"value": "survival", "label": "By survival"}]


def layout(study: Study) -> html.Div:
    toolbar = [
        html.H1("Survival-path map", className="visually-hidden"),
        go_button("Settings", {"panel": "settings"}, id="open-settings"),
        html.Div(settings_form.presets(study, None), id="presets", className="segments", role="group"),
        dmc.SegmentedControl(data=_LAYOUTS, size="xs", **bound("layout", "tree")),
        html.Div(id="view-actions", className="actions"),
        go_button("About this map", {"panel": "about"}, "link push", id="open-about"),
    ]
    settings = [
        html.H3("Time"),
        settings_form.time_fields(study),
        html.H3("Forks"),
        settings_form.fork_fields(study),
        html.H3("Cutoffs"),
        *cutoff_form.form(study),
        html.P(go_button("Reset every setting", dict.fromkeys(SETTING_PARAMS), "link")),
    ]
    node = [html.Div(id="node-summary"), graph("node-curves"), html.Div(id="node-details")]
    return html.Div(
        [
            _side_panel("settings", "Settings", settings),
            _side_panel("about", "About this map", html.Div(id="about-map")),
            html.Section(
                [
                    html.Div(toolbar, className="toolbar"),
                    html.Div(id="map-problem"),
                    tree.canvas(),
                    html.Div(id="map-key", className="tree-key"),
                ],
                className="map",
            ),
            html.Aside(node, id="node-panel", className="panel detail"),
            *_DRAWING.stores(),
            *_SELECTION.stores(),
        ],
        id="map-page",
        className="map-page",
    )


PAGE = Page("/", "Map", layout)

clientside_callback(
    "address => 'map-page ' + ({settings: 'with-settings', about: 'with-about'}[address?.panel] ?? '')",
    Output("map-page", "className"),
    Input(ADDRESS, "data"),
)


@callback(
    Output(tree.SCENE, "data"),
    Output("map-problem", "children"),
    Output("presets", "children"),
    Output("map-key", "children"),
    Output("about-map", "children"),
    _DRAWING.input,
)
def draw_map(params: Params) -> tuple[Any, ...]:
    try:
        model = map_of(params)
    except DataError as error:
        reset = go_button("Reset the settings", dict.fromkeys(SETTING_PARAMS), "link")
        problem = notice([f"{error} ", reset], "error")
        return no_update, problem, settings_form.presets(study_of(params), None), None, None
    focus = next(iter(nodes_of(model, params.get("focus"))), None)
    scene = tree.scene(model, params.get("layout") == "survival", nodes_of(model, params.get("collapsed")), focus)
    return scene, None, settings_form.presets(study_of(params), model.settings), tree.key(model), _about(model)


@callback(
    Output("node-summary", "children"),
    Output("node-curves", "figure"),
    Output("node-details", "children"),
    Output("view-actions", "children"),
    _SELECTION.input,
)
def show_selection(params: Params) -> tuple[Any, ...]:
    try:
        model = map_of(params)
    except DataError:
        return notice("These settings give no map."), blank(), None, None
    selected = selection_of(model, params)
    chart, summary = node_panel.chart_of(model, selected), node_panel.summary(model, selected)
    if any(key not in model for key in listed(params.get("node"))):
        summary.insert(0, notice("A node that was selected does not exist with these settings."))
    if chart.series and len(selected) == 1:
        summary += [html.H3(term("Kaplan-Meier curves", "kaplan-meier")), legend(chart)]
    return summary, curve_figure(chart, 170), node_panel.details(model, selected), _view_actions(model, params)


def _view_actions(model: SurvivalPath, params: Params) -> list[html.Button]:
    node, actions = selection_of(model, params)[-1], []
    if node.parent and node.id != params.get("focus"):
        actions.append(go_button(f"Focus on {node.name}", {"focus": node.id}))
    if nodes_of(model, params.get("focus")) or nodes_of(model, params.get("collapsed")):
        actions.append(go_button("Show all", {"focus": None, "collapsed": None}))
    return actions


def _side_panel(name: str, title: str, content: Any) -> html.Aside:
    head = html.Div([html.H2(title), go_button("Close", {"panel": None}, "link push")], className="panel-head")
    return html.Aside([head, html.Div(content)], id=f"{name}-panel", className="panel side")


def _about(model: SurvivalPath) -> list[Any]:
    cohort = model.cohort
    size = f"{text.count(cohort.n_patients, 'patient')}, {cohort.n_events:,} of whom died"
    sections = {
        cohort.name: [f"{size}. The map has {text.count(len(model.tree) - 1, 'node')}.", cohort.credit],
        "How to read it": [
            "Each column is a follow-up visit. At each, a node's patients are split on the finding that best "
            "separates their survival from then on. Survival counts from the node's own visit."
        ],
        "Visits and gaps": model.notes,
        "Notes on the data": cohort.notes,
    }
    return [
        part
        for title, lines in sections.items()
        if lines
        for part in (html.H3(title), html.P("\n".join(lines), className="lines"))
    ]
