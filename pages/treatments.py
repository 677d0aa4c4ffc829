"""Treatments: from this node, what followed each treatment?"""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, State, callback, html, no_update

from components.address import ADDRESS, Params, Watch, bound
from components.exhibit import exhibit_card
from components.page import Page
from components.questions import TREATMENT_PARAMS, commonest_treatment, treatment_question, treatments_by_key
from components.reporting import report_toggle
from components.view import MAP_PARAMS, map_of, node_options, nodes_of, seen_once, selection_of
from components.widgets import static, swatch, two_lines
from components.workbench import current_view, finding, problem, view_tabs, workbench
from survpath import text
from survpath.compare.association import TreatmentAssociation
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.comparison_exhibits import named
from survpath.report.exhibits import Exhibits
from survpath.report.questions import Question
from survpath.report.treatment_exhibits import overview_exhibits, treatment_exhibits
from survpath.workspace.studies import Study

_CHOICES = Watch("treatment-choices", [*MAP_PARAMS, "node"])
_WATCH = Watch("treatments", [*MAP_PARAMS, *TREATMENT_PARAMS, "view", "report"])
_VIEWS = {"followed": "What followed", "arms": "Survival by arm", "balance": "Balance", "overview": "Across the map"}
_CARDS = {
    "followed": ["flow", "transition-shares", "transition-counts"],
    "arms": ["crude", "weighted", "arm-survival", "other-treatments"],
    "balance": ["balance", "balance-table"],
    "overview": ["overview", "overview-table"],
}


def layout(_study: Study) -> html.Div:
    choices = [html.Div(id="treatment-choices", className="stack"), html.Div(id="arm-list"), *_CHOICES.stores()]
    results = [html.Div(id="treatment-head"), html.Div(id="treatment-cards", className="exhibits"), *_WATCH.stores()]
    return workbench("Treatment", choices, results)


def exhibits(params: Params) -> Exhibits:
    model = map_of(params)
    question = treatment_question(model, params)
    if current_view(_views(model), params) == "overview":
        return overview_exhibits(question.overview(model))
    return treatment_exhibits(question.answer(model))


def questions(params: Params) -> list[Question]:
    return [treatment_question(map_of(params), params)] if map_of(params).cohort.treatments.size else []


PAGE = Page("/treatments", "Treatments", layout, exhibits, questions)


@callback(Output("treatment-choices", "children"), _CHOICES.input, State(ADDRESS, "data"))
def offer_choices(params: Params, address: Params) -> Any:
    try:
        model = map_of(params)
        opening = commonest_treatment(model)
    except DataError:
        return no_update  # the results say what is wrong
    options = [
        {"value": key, "label": each.words(model.cohort)} for key, each in treatments_by_key(model.cohort).items()
    ]
    nodes, at = node_options(model), address.get("at")
    # The address may give a short name, or a node that these settings lack: the list must name the node in use.
    in_use = (nodes_of(model, at) or selection_of(model, params))[0].id
    known_as = {in_use: at} if isinstance(at, str) else {}
    for option in (option for group in nodes for option in group["items"]):
        option["value"] = known_as.get(option["value"], option["value"])
    opening_node = selection_of(model, params)[0].id
    one: dict[str, Any] = {"size": "xs", "allowDeselect": False, "searchable": True}
    return [
        dmc.Select(label="At node", data=nodes, **one, **bound("at", opening_node)),
        dmc.Select(label="Treatment", data=options, **one, **bound("treatment", opening)),
        dmc.MultiSelect(
            label="Together with", data=options, size="xs", placeholder="Add for a combination", **bound("combined", [])
        ),
        dmc.Select(
            label="Against", data=options, size="xs", clearable=True, placeholder="Not treated at this visit",
            **bound("against", None),
        ),
    ]  # fmt: skip


@callback(
    Output("arm-list", "children"),
    Output("treatment-head", "children"),
    Output("treatment-cards", "children"),
    _WATCH.input,
)
def show_treatment(params: Params) -> tuple[Any, ...]:
    try:
        model = map_of(params)
        view = current_view(_views(model), params)
        question = treatment_question(model, params)
        result = question.answer(model)
        if view == "overview":
            overview = question.overview(model)
            found, sentence, cautions = overview_exhibits(overview), overview.finding, overview.cautions
        else:
            found, sentence, cautions = treatment_exhibits(result), result.finding, result.cautions
        cards = [exhibit_card(found, key, half=key in ("crude", "weighted")) for key in _CARDS[view]]
    except DataError as error:
        return None, problem(str(error), dict.fromkeys(TREATMENT_PARAMS)), None
    own_cautions = [caution for caution in cautions if caution not in model.phrases.cautions]
    head = [*finding(sentence, own_cautions, report_toggle(question, params)), view_tabs(_views(model), view)]
    return static(_arms(result)), static(head), cards


def _views(model: Map) -> dict[str, str]:
    return {view: name for view, name in _VIEWS.items() if view != "followed" or not seen_once(model)}


def _arms(result: TreatmentAssociation) -> list[Any]:
    arms = result.transitions.arms
    items = [
        html.Li([swatch(colour), html.Div(two_lines(name, text.count(len(arm), "patient")))])
        for arm, (name, colour) in zip(arms, named(arms), strict=True)
    ]
    return [
        html.H3("Arms"),
        html.P(result.phrases.sentence(result.node), className="hint"),
        html.Ul(items, className="groups"),
    ]
