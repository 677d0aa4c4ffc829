"""The choices of the Validate page."""

import base64
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html, no_update

from components import length_checks
from components.address import ADDRESS, GO, Params, bound, go_button, typed
from components.downloads import FILE, download
from components.measure_ranking import DEFAULT_NEIGHBOURS
from components.validating import LATER, OTHER_STUDY
from components.view import column_options, map_of, study_of
from components.widgets import notice
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.validation_exhibits import METRICS
from survpath.validate.external import split_dates, usual_split
from survpath.validate.plans import CrossPlan, StabilityPlan
from survpath.workspace import store
from survpath.workspace.jobs_validation import keep_map, kept_map
from survpath.workspace.studies import example_titles

_ONE: dict[str, Any] = {"size": "xs", "allowDeselect": False}
_CROSS, _STABILITY = CrossPlan(), StabilityPlan()


def choices(view: str, params: Params) -> list[Any]:
    model, seed = map_of(params), _number("Seed", "draw", _CROSS.seed, 0, 2**32 - 1)
    if view == "stability":
        return [html.Div([_number("Refits", "refits", _STABILITY.refits, 20, 10_000), seed], className="fields")]
    if view == length_checks.VIEW:
        return [*length_checks.choices(), seed]
    if view == "outside":
        return _outside(model, params)
    numbers = [
        _number("Folds", "folds", _CROSS.folds, 2, 20),
        _number("Repeats", "repeats", _CROSS.repeats, 1, 50),
        seed,
    ]
    if view == "similar":
        neighbours = _number("Neighbours", "neighbours", DEFAULT_NEIGHBOURS, 5, 1000)
        return [neighbours, html.H3("Cross-validation"), html.Div(numbers, className="fields three")]
    shown = _score() if view == "accuracy" else _visit(model)
    return [shown, *_rivals(model), html.H3("Cross-validation"), html.Div(numbers, className="fields three")]


def map_files() -> list[Any]:
    load = dcc.Upload(html.Button("Test a saved map…", className="button"), id="load-map", accept=".json")
    return [
        html.H3("Share this map"),
        html.P("The file holds the rules and each node's survival, and no patient's data.", className="hint"),
        html.Div([html.Button("Save as JSON", id="save-map", className="button"), load], className="actions"),
        html.Div(id="load-map-problem"),
    ]


def _number(label: str, param: str, default: int, least: int, most: int) -> dmc.NumberInput:
    return dmc.NumberInput(
        label=label, size="xs", min=least, max=most, allowDecimal=False, hideControls=True,
        **typed(param, default),
    )  # fmt: skip


def _score() -> dmc.Select:
    options = [{"value": key, "label": name} for key, name in METRICS.items()]
    return dmc.Select(label="Score", data=options, **_ONE, **bound("metric", "harrell"))


def _visit(model: Map) -> dmc.Select:
    headings = ["All visits", *(model.phrases.heading(k) for k in range(1, len(model.slice_sizes) + 1))]
    options = [{"value": f"slice-{number}", "label": heading} for number, heading in enumerate(headings)]
    return dmc.Select(label="Visit", data=options, **_ONE, **bound("calibrate", "slice-0"))


def _rivals(model: Map) -> list[Any]:
    cohort = model.cohort
    columns = column_options(
        cohort,
        lambda name: name in cohort.variables or (name in cohort.extras and cohort.extras[name].dtype.kind != "M"),
    )
    return [
        html.H3("Compare with"),
        dmc.Switch(label="A random survival forest (slower)", size="xs", **bound("forest", False, "checked")),
        dmc.MultiSelect(
            label="Your own staging", data=columns, size="xs", searchable=True, maxValues=3,
            placeholder="A column, such as BCLC stage", **bound("staging", []),
        ),
    ]  # fmt: skip


def _outside(model: Map, params: Params) -> list[Any]:
    if "saved_map" in params:
        origin = kept_map(str(params["saved_map"])).cohort
        back = go_button("Go back to this cohort's own map", {"saved_map": None}, "link")
        return [notice([f"A saved map, made from “{origin}”, is being tested on this cohort. ", back]), _score()]
    dates, test = split_dates(model.cohort), str(params.get("test", LATER))
    titles = {entry.key: entry.title for entry in store.entries() if entry.record} | example_titles()
    options = {LATER: "Later years of this cohort"} if dates else {}
    options |= {OTHER_STUDY + key: title for key, title in titles.items() if key != study_of(params).key}
    data = [{"value": key, "label": label} for key, label in options.items()]
    found = [
        dmc.Select(
            label="Test on", data=data, placeholder="Choose a cohort", **_ONE, **bound("test", LATER if dates else None)
        )
    ]
    if not (dates and test == LATER):
        return [*found, _score()]
    days = [{"value": day.isoformat(), "label": f"{day.day} {day:%B %Y}"} for day in dates]
    split = dmc.Select(
        label="First seen from", data=days, **_ONE, **bound("split", usual_split(model.cohort).isoformat())
    )
    return [*found, split, _score(), *_rivals(model)]


@callback(
    Output(FILE, "data", allow_duplicate=True),
    Input("save-map", "n_clicks"),
    State(ADDRESS, "data"),
    prevent_initial_call=True,
)
def save_map(clicks: int | None, address: Params) -> Any:
    return download(map_of(address).freeze().to_json().encode(), "survpath-map.json") if clicks else no_update


@callback(
    GO,
    Output("load-map-problem", "children"),
    Output("load-map", "contents"),
    Input("load-map", "contents"),
    prevent_initial_call=True,
)
def load_map(contents: str | None) -> Any:
    """The contents are cleared, or the same file could not be chosen twice."""
    if not contents:
        return no_update
    try:
        key = keep_map(base64.b64decode(contents.partition(",")[2]))
    except DataError as error:
        return no_update, notice(str(error), "error"), None
    return {"view": "outside", "saved_map": key}, None, None
