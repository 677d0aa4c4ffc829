"""Save a group of the Compare page under a name, in the study."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html, no_update

from components.address import ADDRESS, Params, Watch, request_button
from components.study_chooser import EDITED, announce
from components.view import study_of
from survpath.compare.specs import FilterGroup, GroupSpec, LevelGroups, NodeGroup, parse_specs
from survpath.workspace import edits
from survpath.workspace.record import LONGEST_NAME

ADD = Input("saved-group-add", "data")
_STUDY = Watch("saved-groups", ["study"])


def panel() -> list[Any]:
    stores = [dcc.Store(f"saved-group-{name}") for name in ("add", "forget")]
    return [html.Div(id="saved-groups"), *stores, *_STUDY.stores()]


def dialog() -> list[Any]:
    name = dmc.TextInput(
        id="group-name",
        label="Name",
        size="xs",
        debounce=True,
        inputProps={"maxLength": LONGEST_NAME},
        **{"data-autofocus": "true"},
    )
    parts = [
        name,
        html.P(id="group-name-hint", className="hint"),
        html.Button("Save", id="save-group", className="button primary"),
    ]
    modal = dmc.Modal(
        html.Div(parts, className="stack shell-text"), id="group-dialog", title="Save this group under a name",
        closeButtonProps={"aria-label": "Close"},
    )  # fmt: skip
    return [modal, dcc.Store("saved-group-new")]


def save_link(spec: GroupSpec, name: str) -> list[Any]:
    """Nothing for "everyone else", which has no meaning by itself."""
    if not isinstance(spec, NodeGroup | FilterGroup | LevelGroups):
        return []
    described: dict[str, Any] = {"aria-label": f"Save {name} under a name"}
    request = {"spec": spec.model_dump(mode="json"), "name": name[:LONGEST_NAME]}
    return [" · ", request_button("save", "saved-group-new", request, "link", **described)]


@callback(Output("saved-groups", "children"), _STUDY.input, EDITED)
def show_saved(params: Params, _edited: Any) -> Any:
    items = []
    for name, spec in study_of(params).record.groups.items():
        add: dict[str, Any] = {"aria-label": f"Add {name}"}
        forget: dict[str, Any] = {"aria-label": f"Forget {name}"}
        request = {"name": name, "spec": spec.model_dump(mode="json")}
        adder = html.Div(request_button(name, "saved-group-add", request, "link", **add))
        items.append(html.Li([adder, request_button("×", "saved-group-forget", request, "link remove", **forget)]))
    none = html.P("Click “save” under a group above to keep it with this study.", className="hint")
    return html.Ul(items, className="groups") if items else none


@callback(
    Output("group-dialog", "opened"), Output("group-name", "value"), Output("group-name", "placeholder"),
    Output("group-name-hint", "children"),
    Input("saved-group-new", "data"), State(ADDRESS, "data"), prevent_initial_call=True,
)  # fmt: skip
def ask_for_name(request: Params | None, address: Params) -> Any:
    if not request:
        return no_update
    is_example = study_of(address).is_example
    hint = "This makes your own copy of the example." if is_example else "A group of the same name is replaced."
    return True, "", request["name"], hint


@callback(
    Output("group-dialog", "opened", allow_duplicate=True),
    Input("save-group", "n_clicks"), Input("group-name", "n_submit"),
    State("group-name", "value"), State("saved-group-new", "data"), State(ADDRESS, "data"), prevent_initial_call=True,
)  # fmt: skip
def save(clicks: int | None, submits: int | None, name: str, request: Params, address: Params) -> Any:
    if not (clicks or submits):
        return no_update
    study = study_of(address)
    announce(study, edits.save_group(study, name.strip() or request["name"], parse_specs([request["spec"]])[0]))
    return False


@callback(Input("saved-group-forget", "data"), State(ADDRESS, "data"), prevent_initial_call=True)
def forget(request: Params | None, address: Params) -> None:
    if request:
        study = study_of(address)
        announce(study, edits.forget_group(study, request["name"]))
