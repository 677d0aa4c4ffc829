"""Treatments: from this node, what followed each treatment?"""

from typing import Any

from dash import html, register_page

from components.charts.exhibit import exhibit_panel
from components.forms import controls, treatment_timing
from components.forms.treatment_choice import treatment_boxes
from components.layout import headlines
from components.layout.widgets import notice, swatch, two_lines
from components.layout.workbench import answer, current_view, finding, own_cautions, problem, view_tabs, workbench
from components.runtime.address import bound, link
from components.runtime.page import FastLayout
from components.runtime.parts import part
from components.runtime.state import State
from components.shell.report_list import report_toggle
from components.state.maps import map_of, node_options, seen_once, selection_of, study_of
from components.state.questions import TREATMENT_PARAMS, treated_node, treatment_question
from survpath import formatting
from survpath.compare.association import TreatmentAssociation
from survpath.compare.treatment_words import moves_cautions, moves_finding
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.comparison import named
from survpath.report.exhibits.treatment import overview_exhibits, treatment_exhibits
from survpath.report.questions import Question

_VIEWS = {"arms": "Survival by arm", "followed": "What followed", "balance": "Balance", "overview": "Across the map"}
_CARDS = {
    "followed": ["flow", "transition-shares", "transition-counts"],
    "arms": ["weighted", "crude", "weighted-all-causes", "arm-survival", "other-treatments"],
    "balance": ["balance", "balance-table"],
    "overview": ["overview", "overview-table"],
}


def view(state: State) -> html.Div:
    arms, results = _association(state)
    return workbench("Treatment", [_choices(state), html.Div(arms, id="arm-list")], results)


def exhibits(state: State) -> Exhibits:
    model = map_of(state)
    question = treatment_question(model, state)
    if current_view(_views(model), state) == "overview":
        return overview_exhibits(question.overview(model))
    return treatment_exhibits(question.answer(model))


def questions(state: State) -> list[Question]:
    return [treatment_question(map_of(state), state)] if map_of(state).cohort.treatments.size else []


def tab_name(state: State) -> str:
    return _views(map_of(state)).get(state.view, "")


_LAYOUT = FastLayout(view, exhibits, questions, tab_name=tab_name)
register_page(__name__, path="/treatments", name="Treatments", order=3, layout=_LAYOUT)


@part
def _choices(state: State) -> html.Div | None:
    try:
        model = map_of(state)
        boxes = treatment_boxes(model, state)
    except DataError:
        return None  # the results say what is wrong
    nodes = node_options(model)
    # The address may give a short name, or a node that these settings lack: the list must name the node in use.
    in_use = treated_node(model, state)
    for option in (option for group in nodes for option in group["items"]):
        if option["value"] == in_use.id and isinstance(state.at, str):
            option["value"] = state.at
    opening = selection_of(model, state)[0]
    node = controls.select("At node", nodes, bound("at", opening.id), searchable=True)
    return html.Div([node, *boxes], className="stack")


@part
def _association(state: State) -> tuple[Any, ...]:
    """The list of arms, and the results."""
    try:
        model = map_of(state)
        if not model.cohort.treatments.size:
            return None, _no_treatments()
        view = current_view(_views(model), state)
        question = treatment_question(model, state)
        result = question.answer(model)
        if result.undated:
            return _arms(result), _ask_timing(result, state)
        if view == "overview":
            overview = question.overview(model)
            found, sentence, cautions = overview_exhibits(overview), overview.finding, overview.cautions
        elif view == "followed" and not result.withheld:
            found, sentence, cautions = treatment_exhibits(result), moves_finding(result), moves_cautions(result)
        else:
            found, sentence, cautions = treatment_exhibits(result), result.finding, result.cautions
        keys = [key for key in _CARDS[view] if key != "weighted" or result.weighting]  # the finding says why not
        cards = [exhibit_panel(found, key) for key in keys]
    except DataError as error:
        return None, problem(str(error), dict.fromkeys(TREATMENT_PARAMS))
    head = finding(sentence, own_cautions(cautions, model.phrases), None)
    head += treatment_timing.reminders(model.cohort, result.division.columns)
    tabs = view_tabs(_views(model), view)
    return _arms(result), answer(tabs, report_toggle(question, state), _tiles(result, view), head, cards)


def _tiles(result: TreatmentAssociation, view: str) -> list[html.Div]:
    if view == "followed":
        return headlines.of_transitions(result)
    return headlines.of_arms(result) if view == "arms" else []


def _no_treatments() -> html.P:
    columns = link("Columns on the Data page", "/data", {"view": "columns"}, "link")
    return notice(["This cohort has no treatment column. If a column holds one, change its role under ", columns, "."])


def _ask_timing(result: TreatmentAssociation, state: State) -> list[Any]:
    return [finding(result.finding, [], None), *treatment_timing.section(study_of(state))]


def _views(model: Map) -> dict[str, str]:
    endpoint = model.cohort.endpoint
    names = _VIEWS if endpoint.counts_deaths else _VIEWS | {"arms": f"{endpoint.title} by arm"}
    return {view: name for view, name in names.items() if view != "followed" or not seen_once(model)}


def _arms(result: TreatmentAssociation) -> list[Any]:
    arms = result.transitions.arms
    items = [
        html.Li([swatch(colour), html.Div(two_lines(name, formatting.count(len(arm), "patient")))])
        for arm, (name, colour) in zip(arms, named(arms), strict=True)
    ]
    return [
        html.H2("Arms"),
        html.P(result.phrases.sentence(result.node), className="hint"),
        html.Ul(items, className="groups"),
    ]
