"""Map: how does prognosis unfold, and why does the path fork here?"""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html, no_update

from components import cutoff_form, node_panel, personalise_form, presenting, settings_form, stability, tree
from components.address import Params, Watch, bound, go_button
from components.curves import curve_figure, legend
from components.downloads import figure_button, table_buttons
from components.glossary import term
from components.page import Page
from components.plots import blank, graph
from components.points_card import points_card
from components.questions import compare_question
from components.validating import STABILITY_PARAMS
from components.view import (
    MAP_PARAMS,
    SETTING_PARAMS,
    TIER_PARAMS,
    listed,
    map_of,
    selection_of,
    study_of,
    with_siblings,
)
from components.widgets import notice, static
from survpath import text
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.risk import RiskMap
from survpath.report.curve_chart import CurveChart
from survpath.report.exhibits import Exhibits, map_exhibits
from survpath.report.questions import Question
from survpath.workspace.studies import Study

_FOLDING = ("focus", "toggled", "unfolded")
_DRAWING = Watch("drawing", [*MAP_PARAMS, *STABILITY_PARAMS, *_FOLDING, "layout", "present", "fit"])
_SELECTION = Watch("selection", [*MAP_PARAMS, *STABILITY_PARAMS, *_FOLDING, "node"])
_BY_KIND = html.Span([html.Span("Tree", className="paths-only"), html.Span("Flow", className="risk-only")])
_LAYOUTS = [{"value": "tree", "label": _BY_KIND}, {"value": "survival", "label": "By survival"}]
_CARD_NAME: dict[str, Any] = {"aria-label": "Points card"}
_RESET = dict.fromkeys([*SETTING_PARAMS, *TIER_PARAMS, "start"])
_READING_PATHS = (
    "Each column is a follow-up visit. At each, a node's patients are split on the finding that best "
    "separates their survival from then on. Survival counts from the node's own visit."
)
_READING_TIERS = (
    "Each column is a follow-up visit. At each, the points card scores every patient afresh, and the total puts them "
    "in a tier: a row. So patients move up and down, and paths rejoin. Survival counts from the node's own visit."
)


def layout(study: Study) -> html.Div:
    toolbar = [
        html.H1("Map", className="visually-hidden"),
        html.Div(settings_form.kinds({}), id="kinds", className="segments", role="group"),
        go_button("Settings", {"panel": "settings"}),
        html.Div(settings_form.presets(study, None), id="presets", className="segments paths-only", role="group"),
        go_button("Personalise", {"panel": "personalise"}),
        *stability.button(),
        go_button("Present", {"present": 0, "node": None}, "button push"),
        go_button("Download", {"panel": "download"}),
        go_button("About", {"panel": "about"}),
    ]
    settings = [
        html.H3("Time"),
        settings_form.time_fields(study),
        html.Div(
            [html.H3("Forks"), settings_form.fork_fields(study), html.H3("Cutoffs"), *cutoff_form.form(study)],
            className="paths-only",
        ),
        html.Div([html.H3("Tiers"), settings_form.tier_fields(study)], className="risk-only"),
        html.P(go_button("Reset every setting", dict.fromkeys([*SETTING_PARAMS, *TIER_PARAMS]), "link")),
    ]
    view_controls = [
        dmc.SegmentedControl(data=_LAYOUTS, size="xs", **bound("layout", "tree")),
        html.Div(id="view-actions", className="actions"),
    ]
    node = [html.Div(id="node-summary"), graph("node-curves"), html.Div(id="node-details")]
    return html.Div(
        [
            html.Div(toolbar, className="toolbar"),
            _side_panel("settings", "Settings", settings),
            _side_panel("personalise", "A personalised map", personalise_form.form(study)),
            _side_panel("download", "Download", _downloads()),
            _side_panel("about", "About this map", html.Div(id="about-map")),
            html.Section(
                [
                    html.Div(id="map-problem"),
                    tree.canvas(view_controls),
                    html.Div(id="map-key", className="tree-key"),
                    html.Section(id="points-card", tabIndex=0, **_CARD_NAME),
                    html.Div(id="presenter", className="narration"),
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


def exhibits(params: Params) -> Exhibits:
    model = map_of(params)
    shown, curves_of = tree.nodes_on_view(model, params), with_siblings(selection_of(model, params))
    by_survival = params.get("layout") == "survival"
    return map_exhibits(model, shown, by_survival=by_survival, curves_of=curves_of, stability=stability.known(params))


def questions(params: Params) -> list[Question]:
    return [compare_question(map_of(params), {"node": params.get("node")})]


PAGE = Page("/", "Map", layout, exhibits, questions)


@callback(
    Output(tree.SCENE, "data"),
    Output("map-problem", "children"),
    Output("kinds", "children"),
    Output("presets", "children"),
    Output("map-key", "children"),
    Output("about-map", "children"),
    Output("presenter", "children"),
    Output("points-card", "children"),
    _DRAWING.input,
    stability.TESTED,
)
def draw_map(params: Params, _tested: Any) -> tuple[Any, ...]:
    study = study_of(params)
    try:
        model = map_of(params)
    except DataError as error:
        problem = notice([f"{error} ", go_button("Reset the settings", _RESET, "link")], "error")
        return (
            no_update,
            problem,
            settings_form.kinds(params),
            settings_form.presets(study, None),
            None,
            None,
            None,
            None,
        )
    last = presenting.revealed(model, params)
    caption = None if last is None else presenting.caption(model, last)
    presets = settings_form.presets(study, model.settings)
    card = static(points_card(model)) if isinstance(model, RiskMap) else None
    tested, kinds = stability.known(params), settings_form.kinds(params)
    scene, key = tree.scene(model, params) | {"forks": stability.marks(tested)}, tree.key(model, stability.key(tested))
    return scene, None, kinds, presets, static(key), static(_about(model)), caption, card


@callback(
    Output("node-summary", "children"),
    Output("node-curves", "figure"),
    Output("node-details", "children"),
    Output("view-actions", "children"),
    _SELECTION.input,
    stability.TESTED,
)
def show_selection(params: Params, _tested: Any) -> tuple[Any, ...]:
    try:
        model = map_of(params)
    except DataError:
        return notice("These settings give no map."), blank(), None, None
    selected = selection_of(model, params)
    summary, curves = node_panel.summary(model, selected), blank()
    tested = stability.known(params) if len(selected) == 1 else None
    summary += stability.origin(tested, selected[0])
    details = [*node_panel.details(model, selected), *stability.onward(tested, selected[0])]
    if any(key not in model for key in listed(params.get("node"))):
        summary.insert(0, notice("A node that was selected does not exist with these settings."))
    chart = exhibits(params)["node-curves"]().content
    if isinstance(chart, CurveChart):
        heading = [html.H3(term("Kaplan-Meier curves", "kaplan-meier")), figure_button("node-curves", "these curves")]
        summary += [html.Div(heading, className="panel-head spread"), legend(chart)]
        curves = curve_figure(chart, 170)
    return static(summary), curves, static(details), _view_actions(model, params)


def _view_actions(model: Map, params: Params) -> list[html.Button]:
    node, actions = selection_of(model, params)[-1], []
    if tree.rejoins(model):
        return []
    if node.parent and node is not tree.focus_of(model, params):
        actions.append(go_button(f"Focus on {node.name}", {"focus": node.id, "toggled": None, "unfolded": None}))
    if len(tree.nodes_on_view(model, params)) < len(model.tree):
        actions.append(go_button("Show all", {"focus": None, "toggled": None, "unfolded": True}))
    return actions


def _side_panel(name: str, title: str, content: Any) -> html.Aside:
    head = html.Div([html.H2(title), go_button("Close", {"panel": None}, "link push")], className="panel-head")
    return html.Aside([head, html.Div(content)], id=f"{name}-panel", className="panel side")


def _downloads() -> list[Any]:
    return [
        html.H3("The map, as it is on view"),
        figure_button("map", "the map", "SVG, PDF or PNG"),
        html.Div(
            [
                html.H3("The points card, on one page"),
                figure_button("points-card", "the card", "SVG, PDF or PNG"),
                table_buttons("points", "the points"),
                html.H3("The patients who move between tiers"),
                table_buttons("flows", "the flows"),
            ],
            className="risk-only",
        ),
        html.H3("The table of nodes"),
        table_buttons("nodes", "the nodes"),
        html.H3("Every visit with its node"),
        html.P("This file holds patient ids and values.", className="hint"),
        table_buttons("visits", "the visits"),
    ]


def _about(model: Map) -> list[Any]:
    cohort = model.cohort
    size = f"{text.count(cohort.n_patients, 'patient')}, {cohort.n_events:,} of whom died"
    sections = {
        cohort.name: [f"{size}. The map has {text.count(len(model.tree) - 1, 'node')}.", cohort.credit],
        "How to read it": [_READING_TIERS if isinstance(model, RiskMap) else _READING_PATHS],
        "Visits and gaps": model.notes,
        "Notes on the data": cohort.notes,
    }
    listed_lines = {title: [html.Li(line) for line in lines if line] for title, lines in sections.items() if lines}
    return [
        part for title, lines in listed_lines.items() for part in (html.H3(title), html.Ul(lines, className="notes"))
    ]
