"""The choices of the Validate page."""

from typing import Any

from dash import html

from components.forms import controls
from components.layout.widgets import notice
from components.runtime.actions import File, action, message_slot
from components.runtime.address import Params, bound, go_button
from components.runtime.markup import element
from components.runtime.state import State
from components.state.maps import column_options, map_of, saved_studies, study_of
from components.state.validations import LATER, OTHER_STUDY
from pages.validate_parts import length_checks, sets_view, validation_cards
from survpath.cohort.cohort import Cohort
from survpath.paths.base import Map
from survpath.paths.saved_files import LARGEST_FILE
from survpath.prognosis.model import LengthOfSurvival
from survpath.report.exhibits.validation_words import METRICS
from survpath.similar.ranking import RankingPlan
from survpath.validate.later import split_dates, usual_split
from survpath.validate.plans import CrossPlan, StabilityPlan
from survpath.workspace.jobs_validation import keep_map, kept_map
from survpath.workspace.studies import example_titles

_CROSS, _STABILITY = CrossPlan(), StabilityPlan()
_PROBLEM = "load-map-problem"
_PAUSE = 1500  # milliseconds: each number entered starts a long job


def choices(view: str, state: State) -> list[Any]:
    if view == sets_view.VIEW:  # it needs no map, since a division may be what stands in the way of one
        return sets_view.choices(state, [_staging(study_of(state).cohort), _score()])
    model, seed = map_of(state), _number("Seed", "draw", _CROSS.seed, 0, 2**32 - 1)
    if view == "stability":
        return [html.Div([_number("Refits", "refits", _STABILITY.refits, 20, 10_000), seed], className="fields")]
    if view == length_checks.VIEW:
        return [*length_checks.choices(), seed]
    if view == "outside":
        return _outside(model, state)
    numbers = [
        _number("Folds", "folds", _CROSS.folds, 2, 20),
        _number("Repeats", "repeats", _CROSS.repeats, 1, 50),
        seed,
    ]
    if view == "similar":
        neighbours = _number("Neighbours", "neighbours", RankingPlan().k, 5, 1000)
        return [neighbours, html.H2("Cross-validation"), html.Div(numbers, className="fields three")]
    shown = [_score(), validation_cards.subgroup_choice(model.cohort)] if view == "accuracy" else [_visit(model)]
    folds = [html.Div(numbers, className="fields three"), validation_cards.in_full_choice(model.cohort)]
    return [*shown, *_baselines(model), html.H2("Cross-validation"), *folds]


def map_files() -> list[Any]:
    load = element("FileButton", "Test a saved one…", request=load_map.request(), accept=".json", most=LARGEST_FILE)
    buttons: list[Any] = [save_map.button("Save the map"), save_prognosis.button("Save the prognosis"), load]
    return [
        html.H2("Test elsewhere"),
        html.P("Each is a JSON file that holds what was learned, and no patient's data.", className="hint"),
        html.Div(buttons, id="map-files", className="actions"),
        message_slot(_PROBLEM),
    ]


@action(_PROBLEM)
def save_prognosis(state: State) -> File:
    model = LengthOfSurvival(map_of(state).settings.horizon).fit(study_of(state).cohort)
    return File(model.to_json().encode(), "survpath-prognosis.json")


@action(_PROBLEM)
def save_map(state: State) -> File:
    return File(map_of(state).freeze().to_json().encode(), "survpath-map.json")


@action(_PROBLEM)
def load_map(_state: State, value: str) -> Params:
    return {"view": "outside", "saved_map": keep_map(value.encode())}


def _number(label: str, param: str, default: int, least: int, most: int) -> Any:
    return controls.number(label, bound(param, default), min=least, max=most, whole=True, pause=_PAUSE)


def _score() -> Any:
    return controls.select("Score", dict(METRICS.items()), bound("metric", State.metric))


def _visit(model: Map) -> Any:
    headings = ["All visits", *(model.phrases.heading(k) for k in range(1, len(model.slice_sizes) + 1))]
    options = {f"slice-{number}": heading for number, heading in enumerate(headings)}
    return controls.select("Visit", options, bound("calibrate", State.calibrate))


def _baselines(model: Map) -> list[Any]:
    forest = controls.switch("A random survival forest (slower)", bound("forest", False))
    return [html.H2("Compare with"), forest, _staging(model.cohort)]


def _staging(cohort: Cohort) -> Any:
    columns = column_options(
        cohort,
        lambda name: name in cohort.variables or (name in cohort.extras and cohort.extras[name].dtype.kind != "M"),
    )
    placeholder = "A column, such as BCLC stage"
    return controls.several(
        "Your own staging", columns, bound("staging", []), searchable=True, maxValues=3, placeholder=placeholder
    )


def _outside(model: Map, state: State) -> list[Any]:
    state.watch_files()
    if state.saved_map is not None:
        saved = kept_map(state.saved_map)
        what, origin = ("prognosis", saved.freeze()) if isinstance(saved, LengthOfSurvival) else ("map", saved)
        back = go_button("Go back to this cohort's own map", {"saved_map": None}, "link")
        tested = f"A saved {what}, made from “{origin.cohort}”, is being tested on this cohort. "
        return [notice([tested, back]), _score(), validation_cards.subgroup_choice(model.cohort)]
    dates = split_dates(model.cohort)
    titles = {entry.key: entry.title for entry in saved_studies(state) if entry.record} | example_titles()
    options = {LATER: "Later years of this cohort"} if dates else {}
    options |= {OTHER_STUDY + key: title for key, title in titles.items() if key != study_of(state).key}
    others = controls.select("Test on", options, bound("test", LATER if dates else None), placeholder="Choose a cohort")
    if not (dates and state.test == LATER):
        return [others, _score(), validation_cards.subgroup_choice(model.cohort)]
    days = {day.isoformat(): f"{day.day} {day:%B %Y}" for day in dates}
    split = controls.select("First seen from", days, bound("split", usual_split(model.cohort).isoformat()))
    return [others, split, _score(), validation_cards.subgroup_choice(model.cohort), *_baselines(model)]
