"""Choose the condition that a personalised map starts from."""

from typing import Any

from dash import Input, State, callback, html, no_update

from components.address import ADDRESS, GO, Params
from components.condition_form import ConditionForm
from components.view import map_of
from survpath.workspace.studies import Study

_FORM = ConditionForm("start")
# Nodes of one map mean nothing on another.
WHOLE_COHORT = dict.fromkeys(["start", "node", "at", "groups", "reference", "focus", "toggled"])


def form(study: Study) -> html.Div:
    about = (
        "Choose a condition, such as many and large lesions. The map is rebuilt from each patient's first slice that "
        "meets it, with the whole cohort's cutoffs or points, and every page then works on that map."
    )
    build = html.Button("Build this map", id="personalise", className="button primary")
    return html.Div([html.P(about), _FORM.layout(study), build], className="stack")


@callback(
    GO, *_FORM.reset, Input("personalise", "n_clicks"), State(ADDRESS, "data"), *_FORM.states, prevent_initial_call=True
)
@_FORM.shows_problems
def personalise(clicks: int | None, address: Params, *state: Any) -> Any:
    if not clicks:
        return no_update
    start = _FORM.conditions(address, *state)
    map_of(address | {"start": start})  # if nobody meets it, say so and leave the form as it is
    return WHOLE_COHORT | {"start": start, "panel": None}, [], None
