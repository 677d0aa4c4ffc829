"""Restrict the open study to patients who meet some conditions at their first visit."""

from typing import Any

from dash import Input, State, callback, dcc, html, no_update

from components.address import ADDRESS, Params, request_button
from components.condition_form import ConditionForm
from components.study_chooser import announce
from components.view import conditions_of, study_of
from survpath.workspace import edits
from survpath.workspace.studies import Study

_FORM = ConditionForm("restriction")


def form(study: Study) -> html.Section:
    kept = []
    for condition, words in zip(study.record.restriction, study.cohort.restricted_to, strict=True):
        named: dict[str, Any] = {"aria-label": f"Remove {words}"}
        request = {"condition": condition.model_dump(mode="json")}
        kept.append(html.Li([html.Div(words), request_button("×", "lift", request, "link remove", **named)]))
    parts = [
        html.Div(html.H2("Keep only patients with"), className="exhibit-head"),
        html.Ul(kept, className="groups"),
        _FORM.layout(study),
        html.Button("Restrict the cohort", id="restrict", className="button primary"),
        html.P(
            "Conditions are judged at the first visit, so nothing that happened later selects a patient. "
            "They hold on every page.",
            className="hint",
        ),
        dcc.Store("lift"),
    ]
    return html.Section(html.Div(parts, className="stack"), className="exhibit half")


@callback(*_FORM.reset, Input("restrict", "n_clicks"), State(ADDRESS, "data"), *_FORM.states, prevent_initial_call=True)
@_FORM.shows_problems
def restrict(clicks: int | None, address: Params, *state: Any) -> Any:
    if not clicks:
        return no_update
    study = study_of(address)
    announce(study, edits.restrict_further(study, conditions_of(_FORM.conditions(address, *state))))
    return [], None


@callback(Input("lift", "data"), State(ADDRESS, "data"), prevent_initial_call=True)
def lift(request: Params | None, address: Params) -> None:
    if request:
        study = study_of(address)
        announce(study, edits.lift_restriction(study, conditions_of([request["condition"]])[0]))
