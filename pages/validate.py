"""Validate: how far can I trust this map?"""

from typing import Any

from dash import html, register_page

from components.charts.exhibit import exhibit_panel
from components.layout.job_bar import JobBar, PageJob
from components.layout.workbench import current_view, finding, own_cautions, problem, view_tabs, workbench
from components.runtime.address import link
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
    stability_job,
)
from pages.validate_parts import length_checks, sensitivity, sets_view, validate_form, validation_cards
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.prognosis.calibration import Calibration
from survpath.prognosis.study import RegressorStudy
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.similar_ranking import ranking_exhibits
from survpath.report.exhibits.validation import stability_exhibits, validation_exhibits
from survpath.similar.ranking import Ranking
from survpath.validate.results import ALL_SLICES, Validation
from survpath.validate.sets_results import SetScores
from survpath.validate.stability import Stability

_Result = Validation | SetScores | Stability | Ranking | Calibration | RegressorStudy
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
_CARDS = {
    "similar": ("measures", "measure-scores", "measures-by-slice"),
    "stability": ("forks", "cutoffs", "fork-table"),
}
_NOTHING_CHOSEN = (
    "This cohort's visits have no calendar dates, so it has no later years to test on. Choose another cohort with the "
    "same variables, or test a saved map or prognosis on this one."
)
_WHOLE_COHORT = "Similar patients are sought in the whole cohort, from the first visit, whatever the map's start."
_NO_FORKS = "A risk map has no forks; this is the survival path of the same visits."


def _job_at(state: State) -> PageJob | None:
    doing, job_at = _JOBS[current_view(_VIEWS, state)]
    job = job_at(state)
    return PageJob(doing, job) if job else None


_BAR = JobBar("validation", _job_at)


def view(state: State) -> html.Div:
    bar = _BAR.view(state)
    try:
        result = _result(state)
    except DataError as error:
        head, cards = problem(str(error), dict.fromkeys(_OWN_PARAMS)), None
    else:
        head, cards = _validation(state, result)
    views = _VIEWS if study_of(state).cohort.endpoint.counts_deaths else _VIEWS | {length_checks.VIEW: "Time to event"}
    if state.view != "outside":  # a test that leaves the study as it is; Test sets and a saved file lead to it
        views = {view: name for view, name in views.items() if view != "outside"}
    results = [head, view_tabs(views, current_view(_VIEWS, state)), bar, html.Div(cards, className="exhibits")]
    results.append(sensitivity.section(state))
    return workbench("Validation", [_choices(state), *validate_form.map_files()], results)


def exhibits(state: State) -> Exhibits:
    if state.view == sets_view.VIEW:
        return sets_view.exhibits(state, result_of(sets_view.job, state))
    return _exhibits(_result(state), state) | sensitivity.exhibits(state)


def _attend(state: State) -> None:
    sensitivity.attend(state)
    _BAR.attend(state)


register_page(__name__, path="/validate", name="Validate", order=6, layout=FastLayout(view, exhibits, attend=_attend))


@part
def _choices(state: State) -> html.Div | None:
    try:
        fields = validate_form.choices(current_view(_VIEWS, state), state)
    except DataError:
        return None  # the results say what is wrong
    return html.Div(fields, id="validate-choices", className="stack")


@part
def _validation(state: State, result: _Result | None) -> tuple[Any, ...]:
    """The finding, and the cards."""
    view = current_view(_VIEWS, state)
    if view == sets_view.VIEW or isinstance(result, SetScores):
        return sets_view.results(state, result if isinstance(result, SetScores) else None)
    if isinstance(result, Calibration | RegressorStudy):
        return length_checks.results(result, study_of(state).cohort)
    if view == length_checks.VIEW:
        survival = study_of(state).cohort.endpoint.survival
        return finding(f"How well can length of {survival} be told?", [], None), []
    try:
        model = map_of(state)
    except DataError as error:
        return problem(str(error), dict.fromkeys(_OWN_PARAMS)), None
    if result is None:
        return finding("How far can this map be trusted?" if _job_at(state) else _NOTHING_CHOSEN, [], None), None
    return _finding(result, model, state), _cards(result, state, view)


def _finding(result: Validation | Stability | Ranking, model: Map, state: State) -> list[Any]:
    cautions = own_cautions(result.cautions, model.phrases)
    if isinstance(result, Stability):
        if not isinstance(model, SurvivalPath):
            cautions.append(_NO_FORKS)
        return finding(result.finding, cautions, link("See on the map", "/", {"view": None, "model": None}, "button"))
    if isinstance(result, Ranking) and model.start:
        cautions.insert(0, _WHOLE_COHORT)
    sentence = result.finding
    if isinstance(result, Validation) and state.view == "calibration":
        sentence = result.calibration_finding(_slice(result, state))
    return finding(sentence, [result.design, *cautions], None)


def _cards(result: _Result, state: State, view: str) -> list[Any]:
    found = _exhibits(result, state)
    if isinstance(result, Validation):
        return validation_cards.cards(result, found, view, _slice(result, state))
    return [exhibit_panel(found, key) for key in _CARDS[view]]


def _result(state: State) -> _Result | None:
    _, job_at = _JOBS[current_view(_VIEWS, state)]
    found: _Result | None = result_of(job_at, state)
    return found


def _exhibits(result: _Result | None, state: State) -> Exhibits:
    match result:
        case Validation():
            return validation_exhibits(result, state.metric, _slice(result, state))
        case Stability():
            return stability_exhibits(result)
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
