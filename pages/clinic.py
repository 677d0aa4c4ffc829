"""Clinic: where does each of today's patients stand, and who has got worse?"""

import math
from dataclasses import replace
from typing import Any

from dash import html, register_page

from components.forms import controls
from components.layout.widgets import notice
from components.layout.workbench import finding, own_cautions, workbench
from components.runtime.actions import message_slot
from components.runtime.address import Params
from components.runtime.markup import Element, element
from components.runtime.page import FastLayout
from components.runtime.parts import lasting_part
from components.runtime.state import State
from components.shell.downloads import table_buttons
from components.state.maps import study_of
from components.state.tab import kept
from pages.clinic_parts import clinic_actions as actions
from pages.clinic_parts.clinic_state import chosen_saved, clinic_of, held_list, is_example
from pages.patient_parts.patient_actions import CLINIC
from pages.patient_parts.patient_state import horizon_choice
from survpath import formatting
from survpath.cohort.reading.files import SUFFIXES
from survpath.cohort.reading.limits import MB
from survpath.errors import DataError
from survpath.patient.clinic import Clinic, ClinicRow
from survpath.patient.listing import MOST_PATIENTS, MOST_ROWS, ListedPatient
from survpath.patient.visit_times import date_in_words
from survpath.prognosis.cautions import CANNOT_TELL_APART
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.clinic import clinic_exhibits, clinic_table

_EXAMPLE = "An example, made of the cohort's own patients. Drop or paste your list to replace it."
_LAYOUT = (
    "A row for each visit, from the patient's first: their ID or name, the date or day, and any of the cohort's "
    "columns. The list stays in this tab."
)


def view(state: State) -> html.Div:
    # Opening a patient changes the rest of the tab, and the list should not be worked out again for that.
    only_the_list = replace(state, tab={CLINIC: kept(state).get(CLINIC)})
    return workbench("Clinic", _choices(state), _results(only_the_list))


def exhibits(state: State) -> Exhibits:
    return clinic_exhibits(clinic_of(state)[0])


register_page(
    __name__, path="/clinic", name="Clinic", order=4.5, layout=FastLayout(view, exhibits, shows_the_map=False)
)


def _choices(state: State) -> list[Any]:
    limits = f"up to {MOST_PATIENTS} patients, {MOST_ROWS:,} rows and {actions.LARGEST_FILE // MB} MB"
    words = [html.Strong("Drop today's list, or choose a file"), html.Span(f"Excel, CSV and others; {limits}")]
    taking = {"file": actions.read_file.request(), "pasted": actions.read_pasted.request()}
    buttons = [
        actions.save_template.button("Blank list"),
        actions.clear.button("Clear") if CLINIC in kept(state) else None,
    ]
    return [
        element("ClinicIntake", words, accept=",".join(SUFFIXES), most=actions.LARGEST_FILE, **taking),
        message_slot(actions.STATUS),
        html.P(_LAYOUT, className="hint"),
        html.Div(buttons, className="actions"),
        html.H2("Saved patients"),
        _saved(state),
    ]


def _saved(state: State) -> Any:
    names = list(study_of(state).record.patients)
    if not names:
        return html.P("Those whom you save on the Patient page can be listed here.", className="hint")
    try:
        tie = actions.choose_saved.tie(chosen_saved(state))
    except DataError:
        return None  # the results say why
    box = controls.several(None, names, tie, searchable=True, placeholder="Add", **controls.named("Saved patients"))
    return html.Div([box, actions.choose_saved.button("List them all", "link", value=names)], className="stack")


@lasting_part
def _results(state: State) -> Any:
    try:
        clinic, listed = clinic_of(state)
    except DataError as error:
        return notice(str(error), "error")
    cautions = [each for each in own_cautions(clinic.cautions, clinic.phrases) if each != CANNOT_TELL_APART]
    left_out = [html.Li([html.B(f"{each.name}: "), each.reason]) for each in clinic.left_out]
    head = html.Div([html.H2("Clinic list"), table_buttons("clinic", "Clinic list")], className="exhibit-head")
    caption = html.P(
        "Each figure counts from the latest visit. A heading sorts, and a row opens that patient.", className="hint"
    )
    return [
        notice(_EXAMPLE) if is_example(state) else None,
        notice(CANNOT_TELL_APART, "caution") if CANNOT_TELL_APART in clinic.cautions else None,
        *finding(clinic.finding, cautions, horizon_choice(state)),
        html.Ul(left_out, id="clinic-left-out", className="notice error") if left_out else None,
        html.Section([head, _table(state, clinic, listed), caption], id="exhibit-clinic", className="exhibit"),
    ]


def _table(state: State, clinic: Clinic, listed: list[ListedPatient]) -> Element:
    table, positions = clinic_table(clinic), {id(patient): position for position, patient in enumerate(listed)}
    n_dropped, shows_example = len(held_list(state).patients), is_example(state)

    def opening(patient: ListedPatient) -> Params:
        if shows_example:
            return actions.open_own.request(id=patient.copy_of, visit=len(patient.visits))
        if positions[id(patient)] < n_dropped:
            return actions.open_listed.request(position=positions[id(patient)], name=patient.name)
        return actions.open_saved.request(name=patient.name)

    names = [column.name for column in table.columns]
    rows = [
        _row(row, dict(zip(names, texts, strict=True))) | {"opening": opening(row.listed)}
        for row, texts in zip(clinic.rows, table.text_rows(), strict=True)
    ]
    headings = dict(zip(names, table.headings, strict=True))
    return element("ClinicTable", headings=headings | {"change": "Since the last visit"}, rows=rows)


def _row(row: ClinicRow, texts: dict[str, str]) -> Params:
    """The downloaded table's own words, with what each column is sorted by."""
    prognosis = row.prognosis
    median, change = prognosis.outlook.median, prognosis.change
    order = {
        "patient": row.listed.name,
        "date": prognosis.dates[-1] if prognosis.dates else float(prognosis.patient.day[-1]),
        "survival": prognosis.outlook.survival,
        "change": change.total if change else None,
        "median_days": prognosis.outlook.follow_up + 1e6 if math.isnan(median) else median,
    }
    visits = formatting.count(len(prognosis.patient.day), "visit")
    shown = {"date": date_in_words(texts["date"]), "visits": visits, "causes": prognosis.outlook.chances.others}
    return {"texts": texts | shown, "order": order, "estimate": prognosis.estimate}
