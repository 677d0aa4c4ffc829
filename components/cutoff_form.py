"""A variable's cutoff: the ROC curve behind it, and a box to override it."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, State, callback, clientside_callback, dcc, html, no_update

from components import stability
from components.address import ADDRESS, Params, Watch, bound, go_button
from components.glossary import term
from components.plots import AXIS, Figure, axis_title, blank, figure, graph
from components.validating import STABILITY_PARAMS
from components.view import MAP_PARAMS, RISK, paths_of
from survpath import text
from survpath.errors import DataError
from survpath.paths.model import SurvivalPath
from survpath.report.palette import GREY, GROUP_COLOURS
from survpath.stats.roc import Roc
from survpath.workspace.studies import Study

_WATCH = Watch("cutoff", [*MAP_PARAMS, *STABILITY_PARAMS, "variable", "panel"])
_DRAWN_CUTOFFS = 400


def form(study: Study) -> list[Any]:
    cohort = study.cohort
    numbers = cohort.variables.select_dtypes("number")
    if numbers.columns.empty:
        return [html.P("This cohort has no numeric variable to cut.")]
    options = [{"value": name, "label": cohort.label(name).text} for name in numbers]
    chooser = dmc.Select(
        label="Variable", data=options, allowDeselect=False, searchable=True, size="xs",
        **bound("variable", _first_variable(study)),
    )  # fmt: skip
    box = dmc.NumberInput(id="cutoff-value", label="High is above", size="xs", hideControls=True)
    return [
        html.Div([chooser, box], className="fields"),
        html.P(id="cutoff-status", className="hint"),
        graph("roc"),
        html.Div(id="cutoff-list", className="chips"),
        dcc.Store("cutoff-shown"),
        *_WATCH.stores(),
    ]


def _first_variable(study: Study) -> str:
    return str(study.cohort.variables.select_dtypes("number").columns[0])


def _chosen(model: SurvivalPath, params: Params) -> str | None:
    variable = params.get("variable")
    return variable if isinstance(variable, str) and variable in model.cutoffs else next(iter(model.cutoffs), None)


@callback(
    Output("cutoff-value", "value"),
    Output("cutoff-shown", "data"),
    Output("roc", "clickData"),
    Output("cutoff-status", "children"),
    Output("roc", "figure"),
    Output("cutoff-list", "children"),
    _WATCH.input,
    stability.TESTED,
    State("cutoff-value", "value"),
)
def show_cutoff(params: Params | None, _tested: Any, in_box: Any) -> Any:
    if not params or params.get("panel") != "settings" or params.get("model") == RISK:
        return no_update
    try:
        model = paths_of(params)
    except DataError:
        return no_update  # the map says what is wrong
    if (variable := _chosen(model, params)) is None:
        return "", None, None, "No numeric variable has a value at the first visit.", blank(), []
    roc, fixed = model.roc(variable), model.settings.cutoffs
    chips = [
        go_button(
            model.phrases.side(rule, 1) + (" (fixed)" if rule.variable in fixed else ""),
            {"variable": rule.variable},
            "chip current" if rule.variable == variable else "chip",
        )
        for rule in model.rules
        if rule.variable in model.cutoffs
    ]
    cutoff = model.cutoffs[variable]
    curve = _roc_figure(roc, cutoff, model) if roc else blank()
    status = [*_status(model, variable, roc), *stability.cutoff_range(params, variable)]
    # An echo of what was typed would arrive late, and erase the digits typed since.
    for_box = no_update if in_box == cutoff else cutoff
    return for_box, {"variable": variable, "cutoff": cutoff}, None, status, curve, chips


# The value is judged against the cutoff that arrived with it, so a quick change of variable cannot misfile it.
clientside_callback(
    """(typed, click, shown, address) => {
        const clicked = dash_clientside.callback_context.triggered_id === "roc";
        const value = clicked ? click?.points[0].customdata : typed;
        if (!shown || (clicked && value === undefined)) return;
        const changed = typeof value === "number" && value !== (address.cutoffs?.[shown.variable] ?? shown.cutoff);
        const cutoffs = changed ? {...address.cutoffs, [shown.variable]: value} : undefined;
        if (!clicked) survpath.type("cutoffs", cutoffs);
        else if (changed) survpath.go({cutoffs});
    }""",
    Input("cutoff-value", "value"),
    Input("roc", "clickData"),
    State("cutoff-shown", "data"),
    State(ADDRESS, "data"),
    prevent_initial_call=True,
)


def _status(model: SurvivalPath, variable: str, roc: Roc | None) -> list[Any]:
    fixed = model.settings.cutoffs
    searched = roc is not None and len(roc.cutoffs) > 1
    if variable in fixed:
        others = {name: value for name, value in fixed.items() if name != variable}
        label = f"Use the ROC cutoff, {text.number(roc.best)}" if roc and searched else "Undo"
        return ["Fixed by you. ", go_button(label, {"cutoffs": others}, "link")]
    if not searched:
        return ["It has at most two values at the first visit, so it is cut at the lower."]
    return ["Chosen on the ", term("ROC curve", "roc"), ". To override it, type a value or click the curve."]


def _roc_figure(roc: Roc, cutoff: float, model: SurvivalPath) -> Figure:
    current = int(roc.cutoffs.searchsorted(cutoff, "right")) - 1
    drawn = np.unique(np.linspace(0, len(roc.cutoffs) - 1, _DRAWN_CUTOFFS).astype(int))
    drawn = np.union1d(drawn, [max(current, 0)])
    hover = "Above %{customdata:,}: %{y:.0%} of deaths,<br>%{x:.0%} of survivors<extra></extra>"
    x, y = roc.false_positive[drawn].round(4).tolist(), roc.true_positive[drawn].round(4).tolist()
    curve = {
        "x": [1, *x, 0],
        "y": [1, *y, 0],
        "mode": "lines",
        "line": {"color": GROUP_COLOURS[0], "width": 2},
        "hoverinfo": "skip",
    }
    points = {
        "x": x,
        "y": y,
        "customdata": roc.cutoffs[drawn].tolist(),
        "mode": "markers" if len(drawn) < 30 else "lines",
        "line": {"width": 0},
        "marker": {"color": GROUP_COLOURS[0], "size": 5},
        "hovertemplate": hover,
    }
    chance = {"x": [0, 1], "y": [0, 1], "mode": "lines", "line": {"color": GREY, "width": 1, "dash": "dot"}}
    traces: list[dict[str, Any]] = [chance | {"hoverinfo": "skip"}, curve, points]
    if current >= 0:
        mark = {"x": [roc.false_positive[current]], "y": [roc.true_positive[current]], "hoverinfo": "skip"}
        style = {"mode": "markers+text", "marker": {"color": GROUP_COLOURS[1], "size": 10}, "cliponaxis": False}
        traces.append(
            mark
            | style
            | {
                "text": [f"> {text.number(cutoff)}"],
                "textposition": "top left" if roc.false_positive[current] > 0.25 else "middle right",
            }
        )
    share = AXIS | {"range": [-0.02, 1.03], "tickformat": ".0%", "dtick": 0.5}
    return figure(
        traces,
        200,
        xaxis=share | {"title": axis_title("Survivors above the cutoff")},
        yaxis=share | {"title": axis_title(f"Deaths by {model.phrases.horizon} above it")},
        hovermode="closest",
    )
