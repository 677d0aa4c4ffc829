"""Choose a patient of the cohort, or type one in. `assets/patient.js` draws the form and keeps it in the tab."""

from collections.abc import Sequence
from typing import Any

from dash import html

from components.forms import controls
from components.runtime.actions import message_slot
from components.runtime.address import go_button
from components.runtime.markup import element
from components.runtime.parts import part
from components.runtime.state import State
from components.state.maps import study_of
from components.state.tab import keep, kept
from pages.patient_parts.derived_values import derived_values
from pages.patient_parts.patient_actions import (
    STATUS,
    bring_back,
    clear,
    edit_copy,
    forget,
    open_saved,
    paste,
    save,
    save_file,
)
from pages.patient_parts.patient_state import FORM, given_name, is_typed, picked_of
from survpath import formatting
from survpath.cohort.column_values import Values
from survpath.cohort.division import DERIVATION
from survpath.patient import entry
from survpath.workspace.record import LONGEST_NAME

_HIDDEN = "Any later visits and the outcome are hidden."
_ANY_VISIT = 10**6  # later than anyone's latest


def form(state: State, beside_answer: Any) -> list[Any]:
    """`beside_answer` is from `visit_choice` or `verdict`."""
    typed = is_typed(state)
    sources = [
        go_button("From the cohort", keep(source="cohort"), pressed=not typed),
        go_button("New patient", keep(source="typed"), pressed=typed),
    ]
    if typed:
        boxes = [_name_box(state), _grid(state), beside_answer, derived_values(state), *_saving(state)]
        own: Any = html.Div(boxes, id="patient-typing")
    else:
        own = html.Div([html.Div(beside_answer, id="patient-visits"), _search(state)], id="patient-picking")
    return [html.Div(sources, id="patient-choice", className="segments"), own]


def verdict(state: State, faults: Sequence[entry.Fault]) -> Any:
    """Tells the form which of its boxes were refused, or else that these visits could be read."""
    read = None if faults else kept(state).get("typed")
    return element("PatientVerdict", data={"faults": [fault._asdict() for fault in faults], "read": read})


def visit_choice(state: State) -> list[Any]:
    """Later visits are not listed, since their number tells how long the patient went on."""
    id, visit = picked_of(state)
    chips = [
        go_button(str(number), keep(picked=[id, number]), pressed=number == visit, **controls.named(f"Visit {number}"))
        for number in range(1, visit + 1)
    ]
    onward = [go_button("Next visit", keep(picked=[id, visit + 1])), go_button("Latest", keep(picked=[id, _ANY_VISIT]))]
    is_past_the_end = int(kept(state).get("picked", [id, visit])[1]) > visit
    hint = "This is their latest visit. The outcome is hidden." if is_past_the_end else _HIDDEN
    return [
        html.H2(f"Patient {id}, as known at visit"),
        html.Div([*chips, *([] if study_of(state).cohort.seen_once else onward)], className="actions"),
        html.P(hint, className="hint", role="status"),
        *_own_set(state, id),
        html.Div([edit_copy.button("Edit a copy"), clear.button("Clear")], className="actions"),
    ]


def _own_set(state: State, id: str) -> list[html.P]:
    sets = study_of(state).cohort.sets
    name = sets.membership.get(id) if sets else None
    if name is None:
        return []
    words = f"{name}." if name == DERIVATION else f"{name}: no model has learned from this patient."
    return [html.P(words, id="patient-set", className="hint")]


@part
def _search(state: State) -> list[Any]:
    box = controls.text_box("Find by id", FORM.field("id", redraws=True), id="patient-search")
    typed = FORM.values(state).get("id", "")
    if not typed.strip():
        return [box]
    ids, count = entry.find_ids(study_of(state).everyone, typed)
    if count > len(ids):
        rest = f"{count - len(ids):,} more: keep typing."
    elif not ids:
        rest = "No id holds this."
    else:
        rest = ""
    buttons = [go_button(id, keep(picked=[id, 1]), "chip") for id in ids]
    return [box, html.Div(buttons, id="patient-matches", className="chips"), html.P(rest, className="hint")]


@part
def _grid(state: State) -> Any:
    fields = [_field(name, column) for name, column in entry.columns_of(study_of(state).cohort).items()]
    drawn = {"fields": fields, "most": entry.MOST_VISITS, "pasting": paste.request(), "undoing": bring_back.request()}
    return element("PatientForm", id="patient-form", data=drawn)


def _name_box(state: State) -> Any:
    tie = FORM.field("name", given_name(state), redraws=True)
    purpose = "For the printouts, and to save"
    return controls.text_box(
        "Name", tie, id="patient-name", placeholder=purpose, maxLength=LONGEST_NAME, submits=save.request()
    )


def _saving(state: State) -> list[Any]:
    saving = [save.button("Save in the study"), save_file.button("Save as a file")]
    saved = list(map(_saved, study_of(state).record.patients))
    return [
        html.Div([*saving, clear.button("Clear")], className="actions"),
        message_slot(STATUS),  # under the buttons, or they would move away from a click as it goes
        html.P("These values stay in this tab until you save them.", className="hint"),
        html.Div([html.H2("Saved patients"), html.Ul(saved, className="groups")] if saved else [], id="saved-patients"),
    ]


def _saved(name: str) -> html.Li:
    opener = html.Div(open_saved.button(name, "link", name=name))
    return html.Li([opener, forget.button("×", "link remove", f"Delete {name}", name=name)], key=name)


def _field(name: str, column: Values) -> dict[str, Any]:
    field: dict[str, Any] = {"name": name, "label": column.title, "treatment": column.role == "treatment"}
    if options := entry.options_of(column):
        return field | {"options": list(options.items())}
    if not len(column.distinct):
        return field | {"range": ""}
    lowest, highest = (formatting.measurement(end) for end in column.distinct[[0, -1]].tolist())
    return field | {"range": formatting.span(lowest, highest, to=column.distinct[0] < 0)}
