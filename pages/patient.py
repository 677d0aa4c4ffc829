"""Patient: where is my patient now, who was like them, what can they expect?"""

from typing import Any

from dash import html

from components import patient_form, patient_matches, patient_sheet
from components.address import Params
from components.markup import part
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
from components.view import SETTING_PARAMS, study_of
from components.widgets import notice
from components.workbench import current_view, problem, view_tabs, workbench
from survpath.errors import DataError
from survpath.report.exhibits import Exhibits
from survpath.report.patient_exhibits import patient_exhibits

_VIEWS = {"summary": "Summary", "similar": "Similar patients", "weights": "What makes them similar"}
_WAITING = "Type the patient's values on the left. Leave empty what is not known."


def view(params: Params) -> html.Div:
    visits, results = _answer(params)
    return workbench("Patient", patient_form.form(params, visits), results)


def exhibits(params: Params) -> Exhibits:
    if (patient := patient_of(params)) is None:
        return {}
    answer = answer_of(params, patient)
    return patient_exhibits(answer) | patient_matches.weights_of(answer, params)


PAGE = Page("/patient", "Patient", view, exhibits, shows_the_map=False)


@part(*PATIENT_PARAMS, *MATCH_PARAMS, "view")
def _answer(params: Params) -> tuple[Any, ...]:
    """The choice of visit, and the results."""
    view = current_view(_VIEWS, params)
    try:
        if (patient := patient_of(params)) is None:
            return None, html.P(_WAITING, className="waiting")
        visits, answer = patient_form.visit_choice(params), answer_of(params, patient)
    except DataError as error:
        if is_typed(params):  # starting again would throw away all that was typed, for one slip
            return None, notice(str(error), "error")
        return None, problem(str(error), keep(picked=None) | dict.fromkeys(SETTING_PARAMS))
    found, cards = patient_exhibits(answer), None
    if view == "similar":
        cards = patient_matches.similar_view(answer, found, params)
    elif view == "weights":
        cards = patient_matches.weights_view(answer, params)
    # The summary is what prints, whichever view is open.
    sheet = html.Div(patient_sheet.summary(answer, found), className="exhibits" + " paper-only" * (view != "summary"))
    return visits, [
        patient_sheet.heading(answer, name_of(params), unlike_the_map(params)),
        view_tabs(_VIEWS, view),
        cards and patient_matches.options(study_of(params).cohort),
        html.Div(cards, id="patient-cards", className="exhibits"),
        html.Div(sheet, id="patient-sheet"),
    ]
