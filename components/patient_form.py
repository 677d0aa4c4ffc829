"""Choose a patient of the cohort, or type one in. `assets/patient.js` draws the form and keeps it in the tab."""

import json
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, State, callback, dcc, html, no_update

from components.address import ADDRESS, GO, Params, go_button, request_button
from components.downloads import FILE, download
from components.patient_view import guide_of, is_typed, patient_of, picked_of, typed_of
from components.study_chooser import EDITED, announce
from components.tab import FORGET, keep
from components.view import study_of
from components.widgets import notice, static
from survpath import text
from survpath.cohort.cohort import Cohort
from survpath.cohort.known import Values
from survpath.errors import DataError
from survpath.patient import entry
from survpath.report.spreadsheets import to_csv
from survpath.workspace import edits
from survpath.workspace.record import LONGEST_NAME
from survpath.workspace.studies import Study

_ASK = "patient-request"
_AT = State(ADDRESS, "data")


def form(study: Study) -> list[Any]:
    fields = [_field(name, column) for name, column in entry.columns_of(study.cohort).items()]
    drawn: dict[str, Any] = {"data-fields": json.dumps(fields), "data-most": entry.MOST_VISITS}
    # The browser would otherwise keep what is typed here, to suggest it later.
    private: dict[str, Any] = {"size": "xs", "autoComplete": "off"}
    search = dmc.TextInput(id="patient-search", label="Find by id", debounce=150, **private)
    save: list[Any] = [request_button("Save as a file", _ASK, {"do": "file"})]
    if not study.is_example:
        name = dmc.TextInput(
            id="patient-name", placeholder="Name or code", inputProps={"maxLength": LONGEST_NAME, "aria-label": "Name"},
            **private,
        )  # fmt: skip
        save = [name, html.Button("Save in the study", id="save-patient", className="button"), *save]
    typed = [
        html.Div(id="patient-form", **drawn),
        html.Div(id="patient-status", role="status"),
        html.Div([*save, go_button("Clear", FORGET)], className="actions"),
        html.P("These values stay in this tab until you save them.", className="hint"),
        *([] if study.is_example else [html.Div(id="saved-patients")]),
    ]
    return [
        html.Div(id="patient-choice"),
        html.Div([html.Div(id="patient-visits"), search, html.Div(id="patient-matches")], id="patient-picking"),
        html.Div(typed, id="patient-typing", hidden=True),
        dcc.Store(_ASK),
    ]


def choice(params: Params) -> html.Div:
    sources = {"cohort": "From the cohort", "typed": "New patient"}
    current = "typed" if is_typed(params) else "cohort"
    buttons = [go_button(label, keep(source=key), pressed=key == current) for key, label in sources.items()]
    return static(html.Div(buttons, className="segments"))


def visit_choice(params: Params) -> html.Div | None:
    if is_typed(params):
        return None
    id, visit = picked_of(params)
    count = int((study_of(params).cohort.visits["id"].to_numpy() == id).sum())
    chips = []
    for number in range(1, count + 1):
        named: dict[str, Any] = {"aria-label": f"Visit {number}"}
        chips.append(go_button(str(number), keep(picked=[id, number]), pressed=number == visit, **named))
    actions = [request_button("Edit a copy", _ASK, {"do": "copy"}), go_button("Clear", FORGET)]
    return static(
        [
            html.H3(f"Patient {id}, as known at visit"),
            html.Div(chips, className="actions"),
            html.P("All that came later is hidden, and so is the outcome.", className="hint"),
            html.Div(actions, className="actions"),
        ]
    )


def _field(name: str, column: Values) -> dict[str, Any]:
    field: dict[str, Any] = {"name": name, "label": column.title, "treatment": column.role == "treatment"}
    if column.kind == "category":
        return field | {"options": [[level, level] for level in column.levels]}
    if column.is_discrete and len(column.distinct):
        codes = [0.0, 1.0] if column.is_flag else column.distinct.tolist()
        return field | {"options": [[entry.as_typed(column, code), column.brief(code)] for code in codes]}
    ends = np.round(column.distinct[[0, -1]], 2).tolist() if len(column.distinct) else []
    return field | {"range": "–".join(map(text.number, ends))}


def _open(visits: list[entry.TypedVisit], copy_of: str | None = None) -> Params:
    return keep(source="typed", typed=[visit.model_dump() for visit in visits], copy_of=copy_of)


def _checked(address: Params) -> Cohort:
    if (patient := patient_of(address)) is None:
        raise DataError("Type at least one value first.")
    return patient


@callback(Output("patient-matches", "children"), Input("patient-search", "value"), _AT, prevent_initial_call=True)
def find_patients(typed: str | None, address: Params) -> Any:
    if not (typed or "").strip():
        return None
    ids, count = entry.find_ids(study_of(address).cohort, str(typed))
    rest = f"{count - len(ids):,} more: keep typing." if count > len(ids) else "" if ids else "No id holds this."
    buttons = [go_button(id, keep(picked=[id, 1]), "chip") for id in ids]
    return static([html.Div(buttons, className="chips"), html.P(rest, className="hint")])


@callback(
    GO, Output("patient-status", "children"), Output(FILE, "data", allow_duplicate=True),
    Input(_ASK, "data"), _AT, prevent_initial_call=True,
)  # fmt: skip
def act(request: Params | None, address: Params) -> Any:
    study, action = study_of(address), (request or {}).get("do")
    cohort, name = study.cohort, str((request or {}).get("name"))
    try:
        if action == "copy":
            return _open(entry.typed_visits(cohort, _checked(address)), picked_of(address)[0]), None, no_update
        if request and action == "paste":
            patient = entry.read_pasted(cohort, str(request["text"]), guide_of(address).settings.period)
            said = " ".join([f"Read {text.count(len(patient.day), 'visit')}.", *patient.notes])
            return _open(entry.typed_visits(cohort, patient)), notice(said), no_update
        if action == "file":
            table = entry.as_table(cohort, entry.typed_visits(cohort, _checked(address)))
            return no_update, None, download(to_csv(table.apply(entry.as_numbers)), "survpath-patient.csv")
        if action == "open" and name in study.record.patients:
            return _open(list(study.record.patients[name])), None, no_update
        if action == "forget":
            announce(study, edits.forget_patient(study, name))
            return no_update, None, no_update
    except DataError as error:
        return no_update, notice(str(error), "error"), no_update
    return no_update


@callback(
    Output("patient-status", "children", allow_duplicate=True),
    Input("save-patient", "n_clicks"), State("patient-name", "value"), _AT, prevent_initial_call=True,
)  # fmt: skip
def save_patient(clicks: int | None, name: str | None, address: Params) -> Any:
    if not clicks:
        return no_update
    try:
        _checked(address)
        announce(study := study_of(address), edits.save_patient(study, name or "", typed_of(address)))
    except DataError as error:
        return notice(str(error), "error")
    return notice("Saved. An export of this study includes its saved patients.")


@callback(Output("saved-patients", "children"), EDITED, Input("saved-patients", "id"), _AT)
def show_saved(_edited: Any, _mounted: str, address: Params) -> Any:
    items = []
    for name in study_of(address).record.patients:
        named: dict[str, Any] = {"aria-label": f"Delete {name}"}
        opener = html.Div(request_button(name, _ASK, {"do": "open", "name": name}, "link"))
        items.append(
            html.Li([opener, request_button("×", _ASK, {"do": "forget", "name": name}, "link remove", **named)])
        )
    return static([html.H3("Saved patients"), html.Ul(items, className="groups")]) if items else None
