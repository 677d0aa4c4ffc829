"""The similar patients in full, and the weights that found them."""

from typing import Any

from dash import html

from components.charts.exhibit import exhibit_panel
from components.forms import controls
from components.layout.widgets import notice, table
from components.layout.workbench import problem
from components.runtime.address import amends, bound, go_button, link
from components.runtime.state import State
from components.state.questions import COMPARE_PARAMS, groups_param
from components.state.tab import keep_neighbours
from pages.patient_parts.context_cards import differences
from pages.patient_parts.patient_state import MATCH_PARAMS, guide_of, search_of
from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.compare.specs import EveryoneElse, ListedGroup
from survpath.patient.answer import PatientAnswer
from survpath.patient.guide import NEIGHBOURS
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.similar import similar_finding
from survpath.report.exhibits.similar_weights import weight_exhibits
from survpath.similar.settings import METHODS

_FACTORS = {"Off": 0, "× ½": 0.5, "× 1": 1, "× 2": 2, "× 4": 4}


def options(cohort: Cohort) -> html.Div:
    variables = {name: cohort.label(name).text for name in cohort.variables}
    fields: list[Any] = [
        controls.select("Measure", dict(METHODS.items()), bound("measure", State.measure)),
        controls.number("How many", bound("neighbours", NEIGHBOURS), min=1, step=10, whole=True),
        controls.several(
            "Or everyone identical in",
            variables,
            bound("identical", []),
            placeholder="Choose variables",
            clearable=True,
            searchable=True,
        ),
    ]
    return html.Div(fields, id="match-options", className="view-options fields")


def weights_of(answer: PatientAnswer, state: State) -> Exhibits:
    if answer.neighbours is None:
        return {}
    search = guide_of(state).similar(**search_of(state))
    area = state.area if state.area in search.variables else None
    return weight_exhibits(search, answer.neighbours.slice, area)


def similar_view(answer: PatientAnswer, found: Exhibits, state: State) -> list[Any]:
    neighbours = answer.neighbours
    if neighbours is None:
        return [problem(answer.refusals["neighbours"], dict.fromkeys(MATCH_PARAMS))]
    recorded = [name for name in answer.patient.variables if answer.patient.variables[name].notna().any()]
    is_same = state.identical == recorded
    actions: list[Any] = [go_button("Identical cases", {"identical": None if is_same else recorded}, pressed=is_same)]
    if len(neighbours):
        changes = dict.fromkeys(name for name in [*COMPARE_PARAMS, "start", "view"] if name != "node")
        changes |= groups_param([ListedGroup(), EveryoneElse()])
        actions.append(link("Send to Compare", "/compare", changes | keep_neighbours(neighbours), "button primary"))
    words = html.P(similar_finding(neighbours), id="similar-finding")
    head = [html.Div([words, html.Div(actions, className="actions")], className="finding")]
    warnings = [notice(warning, "caution") for warning in [*neighbours.warnings, *answer.carried]]
    return [
        html.Div([*head, differences(answer, "neighbours"), *warnings], className="wide"),
        exhibit_panel(found, "similar-curves", half=True),
        html.Div([exhibit_panel(found, key) for key in ("similar-survival", "similar-treatments")], className="stack"),
        exhibit_panel(found, "matches"),
    ]


def weights_view(answer: PatientAnswer, state: State) -> list[Any]:
    if answer.neighbours is None:
        return [problem(answer.refusals["neighbours"], dict.fromkeys(MATCH_PARAMS))]
    found = weights_of(answer, state)
    search = guide_of(state).similar(**search_of(state))
    factors, rows = search.settings.weights, []
    weights = search.weights(answer.neighbours.slice)
    shown = state.area if state.area in search.variables else weights["survival_weight"].idxmax()
    for name, share in weights["share"].items():
        label = search.cohort.label(name).text
        opener = go_button(label, {"area": name}, "link", pressed=name == shown)
        rows.append([opener, formatting.percent(share), _factor_buttons(factors, name, label)])
    reset = go_button("Reset", {"factors": None}, "link") if factors else None
    adjust = [
        html.Div([html.H2("Adjust the weights"), reset], className="exhibit-head"),
        table(["Variable", "Share", "Counts"], rows),
        html.P(f"Click a variable for its curves. {similar_finding(answer.neighbours)}", className="hint"),
    ]
    return [
        html.Section(adjust, id="weight-factors", className="exhibit half"),
        exhibit_panel(found, "area", half=True),
        *(exhibit_panel(found, key) for key in ("weights", "local-similarities")),
    ]


def _factor_buttons(factors: dict[str, float], name: str, label: str) -> html.Div:
    buttons = []
    for words, factor in _FACTORS.items():
        changed = {key: value for key, value in (factors | {name: factor}).items() if value != 1}
        props = controls.named(f"{label}: {words}") | amends("factors", entry=name)
        buttons.append(go_button(words, {"factors": changed}, pressed=factors.get(name, 1) == factor, **props))
    return html.Div(buttons, className="segments")
