"""Compare: do these nodes or groups differ, and in what?"""

from typing import Any

from dash import html

from components import controls, group_form, saved_groups
from components.address import Params, bound, go_button
from components.exhibit import exhibit_card
from components.glossary import term
from components.markup import part
from components.page import Page
from components.questions import COMPARE_PARAMS, compare_question, listed_specs
from components.reporting import report_toggle
from components.tab import TAB
from components.view import MAP_PARAMS, column_options, map_of
from components.widgets import notice
from components.workbench import current_view, finding, own_cautions, problem, view_tabs, workbench
from survpath.compare.comparison import Comparison
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.comparison_exhibits import comparison_exhibits
from survpath.report.exhibits import Exhibits
from survpath.report.questions import CompareQuestion, Question

_OWN_PARAMS = (*COMPARE_PARAMS, "view", "column", "counts")
_VIEWS = {
    "survival": "Survival",
    "ratios": "Hazard ratios",
    "hazard": "Rate of death",
    "incidence": "Competing events",
    "baseline": "How they differ",
    "distribution": "Distributions",
}
_CARDS = {
    "survival": ["curves", "summary", "pairwise"],
    "ratios": ["forest", "contrasts", "forest-table"],
    "hazard": ["hazard"],
    "baseline": ["baseline"],
    "distribution": ["distribution", "distribution-table"],
}


def view(params: Params) -> html.Div:
    groups, results = _comparison(params)
    mean_to = term("Mean up to (months)", "restricted mean")
    times: list[Any] = [
        controls.tags("Survival at (months)", [], bound("times", []), placeholder="Automatic"),
        controls.number(mean_to, bound("mean_to", ""), placeholder="Automatic", hideControls=True),
    ]
    choices = [
        html.Div(groups, id="group-list"),
        html.H2("Add groups"),
        group_form.form(params),
        html.H2("Times"),
        html.Div(times, className="stack"),
        saved_groups.dialog(params),
    ]
    return workbench("Groups", choices, results)


def exhibits(params: Params) -> Exhibits:
    model = map_of(params)
    return _exhibits(model, compare_question(model, params).answer(model), params)


def questions(params: Params) -> list[Question]:
    question = compare_question(map_of(params), params)
    return [question] if question.groups else []


PAGE = Page("/compare", "Compare", view, exhibits, questions)


@part(*MAP_PARAMS, *_OWN_PARAMS, "report", TAB)
def _comparison(params: Params) -> tuple[Any, ...]:
    """The list of groups, and the results."""
    try:
        model = map_of(params)
        question = compare_question(model, params)
        if not question.groups:
            return None, html.P("Add a node, a filter or a column on the left.", className="waiting")
        result = question.answer(model)
        found = _exhibits(model, result, params)
        views = {view: name for view, name in _VIEWS.items() if any(key in found for key in _keys(view, found))}
        view = current_view(views, params)
        cards = [exhibit_card(found, key) for key in _keys(view, found)]
        cautions = own_cautions(result.cautions, model.phrases)
        head = finding(result.finding, cautions, report_toggle(question, params), _offers(question, result))
    except DataError as error:
        return None, problem(str(error), dict.fromkeys(_OWN_PARAMS))
    if any(spec not in question.groups for spec in listed_specs(params)):
        head.insert(0, notice("A node that was chosen does not exist with these settings, and is left out."))
    results = [head, view_tabs(views, view), _options(model, view), html.Div(cards, className="exhibits")]
    return group_form.group_list(model, question.groups, result), results


def _options(model: Map, view: str) -> html.Div | None:
    if view not in ("ratios", "distribution") or not (columns := column_options(model.cohort)):
        return None
    if view == "ratios":
        adjust_for: Any = controls.several(
            term("Adjust for", "adjusted"), columns, bound("adjust_for", []), searchable=True, clearable=True,
            placeholder="Choose variables",
        )  # fmt: skip
        return html.Div(adjust_for, className="view-options")
    fields: list[Any] = [
        controls.select("Column", columns, bound("column", columns[0]["items"][0]["value"]), searchable=True),
        controls.switch("Counts, not shares", bound("counts", False)),
    ]
    return html.Div(fields, className="view-options fields")


def _exhibits(model: Map, result: Comparison, params: Params) -> Exhibits:
    column = str(params.get("column") or next(iter(result.columns), ""))
    return comparison_exhibits(result, model.phrases, column, shares=not params.get("counts"))


def _keys(view: str, found: Exhibits) -> list[str]:
    return _CARDS.get(view) or [key for key in found if key.startswith(view)]


def _offers(question: CompareQuestion, result: Comparison) -> list[html.Button]:
    """The ways forward where an ordinary test would be wrong."""
    offers = []
    if result.n_shared:
        ways = {"count": "No test", "cluster": "Allow for shared patients", "exclude": "Leave shared patients out"}
        offers += [go_button(label, {"shared": way}, pressed=way == question.shared) for way, label in ways.items()]
    if result.different_slices:
        across = question.across_slices
        offers.append(
            go_button("Test across slices anyway", {"across_slices": None if across else True}, pressed=across)
        )
    return offers
