"""Patient: where is my patient now, who was like them, what can they expect?"""

from typing import Any

from dash import Output, callback, html

from components import patient_form, patient_matches, patient_sheet
from components.address import Params, Watch
from components.page import Page
from components.patient_view import (
    MATCH_PARAMS,
    PATIENT_PARAMS,
    answer_of,
    is_typed,
    name_of,
    patient_of,
    unlike_the_map,
)
from components.tab import keep
from components.view import SETTING_PARAMS
from components.widgets import notice, static
from components.workbench import current_view, problem, view_tabs, workbench
from survpath.errors import DataError
from survpath.report.exhibits import Exhibits
from survpath.report.patient_exhibits import patient_exhibits
from survpath.workspace.studies import Study

_WATCH = Watch("patient", [*PATIENT_PARAMS, *MATCH_PARAMS, "view"])
_VIEWS = {"summary": "Summary", "similar": "Similar patients", "weights": "What makes them similar"}
_WAITING = "Type the patient's values on the left. Leave empty what is not known."


def layout(study: Study) -> html.Div:
    results = [
        html.Div(id="patient-head"),
        html.Div(
            patient_matches.options(study.cohort), id="match-options", className="view-options fields", hidden=True
        ),
        html.Div(id="patient-cards", className="exhibits"),
        html.Div(id="patient-sheet"),
        *_WATCH.stores(),
    ]
    return workbench("Patient", patient_form.form(study), results)


def exhibits(params: Params) -> Exhibits:
    if (patient := patient_of(params)) is None:
        return {}
    answer = answer_of(params, patient)
    return patient_exhibits(answer) | patient_matches.weights_of(answer, params)


PAGE = Page("/patient", "Patient", layout, exhibits, shows_the_map=False)


@callback(
    Output("patient-choice", "children"),
    Output("patient-picking", "hidden"),
    Output("patient-typing", "hidden"),
    Output("patient-visits", "children"),
    Output("patient-head", "children"),
    Output("match-options", "hidden"),
    Output("patient-cards", "children"),
    Output("patient-sheet", "children"),
    _WATCH.input,
)
def show_patient(params: Params) -> tuple[Any, ...]:
    view, typed = current_view(_VIEWS, params or {}), is_typed(params or {})
    try:
        patient = patient_of(params)
        side = patient_form.choice(params), typed, not typed, patient_form.visit_choice(params)
        if patient is None:
            return *side, html.P(_WAITING, className="waiting"), True, None, None
        answer = answer_of(params, patient)
    except DataError as error:
        # Starting again would throw away all that was typed, for one slip.
        said = (
            notice(str(error), "error")
            if typed
            else problem(str(error), keep(picked=None) | dict.fromkeys(SETTING_PARAMS))
        )
        return patient_form.choice(params), typed, not typed, None, said, True, None, None
    found, cards = patient_exhibits(answer), None
    if view == "similar":
        cards = patient_matches.similar_view(answer, found, params)
    elif view == "weights":
        cards = patient_matches.weights_view(answer, params)
    head = static([*patient_sheet.heading(answer, name_of(params), unlike_the_map(params)), view_tabs(_VIEWS, view)])
    # The summary is what prints, whichever view is open.
    sheet = html.Div(patient_sheet.summary(answer, found), className="exhibits" + " paper-only" * (view != "summary"))
    return *side, head, view == "summary", cards, static(sheet)
