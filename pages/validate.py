"""Validate: how far can I trust this map?"""

from typing import Any

from dash import html, register_page

from components.charts.exhibit import exhibit_panel
from components.layout.job_bar import JobBar, PageJob
from components.layout.workbench import current_view, lead, own_cautions, problem, view_tabs, workbench
from components.runtime.page import FastLayout
from components.runtime.parts import part
from components.runtime.state import State
from components.state.maps import map_of, study_of
from components.state.validations import (
    JobAt,
    cross_job,
    length_job,
    measures_job,
    outside_job,
    result_of,
    sensitivity_job,
    stability_job,
)
from pages.validate_parts import headline, length_checks, sets_view, stability_view, validate_form, validation_cards
from pages.validate_parts.reading import reading
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.prognosis.calibration import Calibration
from survpath.prognosis.study import RegressorStudy
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.sensitivity import sensitivity_exhibits
from survpath.report.exhibits.similar_ranking import ranking_exhibits
from survpath.report.exhibits.validation import stability_exhibits, validation_exhibits
from survpath.similar.ranking import Ranking
from survpath.validate.results import ALL_SLICES, Validation
from survpath.validate.sensitivity import Sensitivity
from survpath.validate.sets_results import SetScores
from survpath.validate.stability import Stability

_Result = Validation | SetScores | Stability | Sensitivity | Ranking | Calibration | RegressorStudy
_PLAN_PARAMS = (
    "refits",
    "draw",
    "neighbours",
    "folds",
    "repeats",
    "forest",
    "staging",
    "split",
    "subgroups",
    "in_full",
)
_OWN_PARAMS = (*_PLAN_PARAMS, "test", "saved_map", "metric", "calibrate", "length")
_VIEWS = {
    "accuracy": "Accuracy",
    "calibration": "Calibration",
    "stability": "Stability",
    sets_view.VIEW: "Test sets",
    "outside": "Other patients",
    "similar": "Similar patients",
    length_checks.VIEW: "Length of survival",
}
_JOBS: dict[str, tuple[str, JobAt]] = {
    "accuracy": ("Refitting the models without each fold of patients", cross_job),
    "calibration": ("Refitting the models without each fold of patients", cross_job),
    "stability": ("Refitting the map on resampled patients", stability_job),
    sets_view.VIEW: ("Scoring the models in every set", sets_view.job),
    "outside": ("Testing on the other patients", outside_job),
    "similar": ("Matching each fold of patients by each measure", measures_job),
    length_checks.VIEW: ("Refitting without each fold of patients", length_job),
}
_NOTHING_CHOSEN = (
    "This cohort's visits have no calendar dates, so it has no later years to test on. Choose another cohort with the "
    "same variables, or test a saved map or prognosis on this one."
)
_WHOLE_COHORT = "Similar patients are sought in the whole cohort, from the first visit, whatever the map's start."


def _work(state: State) -> tuple[str, JobAt]:
    if stability_view.tries_choices(state):
        return "Trying the forks under other choices", sensitivity_job
    return _JOBS[current_view(_VIEWS, state)]


def _job_at(state: State) -> PageJob | None:
    doing, job_at = _work(state)
    job = job_at(state)
    return PageJob(doing, job) if job else None


_BAR = JobBar("validation", _job_at)


def view(state: State) -> html.Div:
    bar = _BAR.view(state)
    answer: Any
    try:
        result = _result(state)
    except DataError as error:
        answer = problem(str(error), dict.fromkeys(_OWN_PARAMS))
    else:
        answer = _validation(state, result)
    views = _views(state)
    if state.view != "outside":  # a test that leaves the study as it is; Test sets and a saved file lead to it
        views = {view: name for view, name in views.items() if view != "outside"}
    tabs = html.Div(view_tabs(views, current_view(_VIEWS, state)), className="answer-head")
    return workbench("Validation", [_choices(state), *validate_form.map_files()], [tabs, bar, answer])


def exhibits(state: State) -> Exhibits:
    if state.view == sets_view.VIEW:
        return sets_view.exhibits(state, result_of(sets_view.job, state))
    return _exhibits(_result(state), state)


def tab_name(state: State) -> str:
    return _views(state).get(state.view, "")


_LAYOUT = FastLayout(view, exhibits, attend=_BAR.attend, tab_name=tab_name)
register_page(__name__, path="/validate", name="Validate", order=6, layout=_LAYOUT)


def _views(state: State) -> dict[str, str]:
    return _VIEWS if study_of(state).cohort.endpoint.counts_deaths else _VIEWS | {length_checks.VIEW: "Time to event"}


@part
def _choices(state: State) -> html.Div | None:
    try:
        fields = validate_form.choices(current_view(_VIEWS, state), state)
    except DataError:
        return None  # the results say what is wrong
    return html.Div(fields, id="validate-choices", className="stack")


@part
def _validation(state: State, result: _Result | None) -> Any:
    view = current_view(_VIEWS, state)
    if view == sets_view.VIEW or isinstance(result, SetScores):
        return sets_view.results(state, result if isinstance(result, SetScores) else None)
    if isinstance(result, Calibration | RegressorStudy):
        return length_checks.results(result, study_of(state).cohort)
    if view == length_checks.VIEW:
        return lead([], reading(f"How well can length of {study_of(state).cohort.endpoint.survival} be told?"), [])
    try:
        model = map_of(state)
    except DataError as error:
        return problem(str(error), dict.fromkeys(_OWN_PARAMS))
    found = _exhibits(result, state)
    if view == stability_view.VIEW and isinstance(result, Stability | Sensitivity | None):
        return stability_view.results(result, found, model, state)
    if isinstance(result, Validation):
        cautions = own_cautions(result.cautions, model.phrases)
        return validation_cards.results(result, found, cautions, _slice(result, state), state)
    if isinstance(result, Ranking):
        return _ranking(result, found, model)
    return lead([], reading("How far can this map be trusted?" if _job_at(state) else _NOTHING_CHOSEN), [])


def _ranking(result: Ranking, found: Exhibits, model: Map) -> list[Any]:
    cautions = own_cautions(result.cautions, model.phrases)
    words = reading(result.finding, [_WHOLE_COHORT, *cautions] if model.start else cautions, [result.design])
    return lead(headline.of_ranking(result), words, [exhibit_panel(found, key) for key in found])


def _result(state: State) -> _Result | None:
    _, job_at = _work(state)
    found: _Result | None = result_of(job_at, state)
    return found


def _exhibits(result: _Result | None, state: State) -> Exhibits:
    match result:
        case Validation():
            return validation_exhibits(result, state.metric, _slice(result, state))
        case Stability():
            return stability_exhibits(result)
        case Sensitivity():
            return sensitivity_exhibits(result)
        case Ranking():
            return ranking_exhibits(result)
        case Calibration() | RegressorStudy():
            return length_checks.exhibits(result, study_of(state).cohort)
        case SetScores() | None:
            return {}


def _slice(result: Validation, state: State) -> int:
    """The one whose calibration is on view."""
    if state.view != "calibration":
        return ALL_SLICES
    return next((size.slice for size in result.sizes if state.calibrate == f"slice-{size.slice}"), ALL_SLICES)
