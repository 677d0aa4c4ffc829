"""Compare: do these nodes or groups differ, and in what?"""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html

from components import group_form
from components.address import Params, Watch, bound, go_button, typed
from components.exhibit import exhibit_card
from components.glossary import term
from components.page import Page
from components.questions import COMPARE_PARAMS, compare_question, listed_specs
from components.reporting import report_toggle
from components.tab import TAB
from components.view import MAP_PARAMS, column_options, map_of
from components.widgets import notice, static
from components.workbench import current_view, finding, problem, view_tabs, workbench
from survpath.compare.comparison import Comparison
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.comparison_exhibits import comparison_exhibits
from survpath.report.exhibits import Exhibits
from survpath.report.questions import CompareQuestion, Question
from survpath.workspace.studies import Study

_OWN_PARAMS = (*COMPARE_PARAMS, "view", "column", "counts")
_WATCH = Watch("compare", [*MAP_PARAMS, *_OWN_PARAMS, "report", TAB])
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


def layout(study: Study) -> html.Div:
    columns = column_options(study.cohort)
    times = dmc.TagsInput(label="Survival at (months)", placeholder="Automatic", size="xs", **bound("times", []))
    mean_to = dmc.NumberInput(
        label=term("Mean up to (months)", "restricted mean"), placeholder="Automatic", size="xs", hideControls=True,
        **typed("mean_to", ""),
    )  # fmt: skip
    adjust_for = dmc.MultiSelect(
        label=term("Adjust for", "adjusted"), data=columns, searchable=True, clearable=True, size="xs",
        placeholder="Choose variables", **bound("adjust_for", []),
    )  # fmt: skip
    column = dmc.Select(
        label="Column", data=columns, searchable=True, allowDeselect=False, size="xs",
        **bound("column", columns[0]["items"][0]["value"] if columns else None),
    )  # fmt: skip
    counts = dmc.Switch(label="Counts, not shares", size="xs", **bound("counts", False, "checked"))
    choices = [
        html.Div(id="group-list"),
        html.H3("Add groups"),
        group_form.form(study),
        html.H3("Times"),
        html.Div([times, mean_to], className="stack"),
    ]
    results = [
        html.Div(id="compare-head"),
        html.Div(adjust_for, id="ratios-options", className="view-options", hidden=True),
        html.Div([column, counts], id="distribution-options", className="view-options fields", hidden=True),
        html.Div(id="compare-cards", className="exhibits"),
        *_WATCH.stores(),
    ]
    return workbench("Groups", choices, results)


def exhibits(params: Params) -> Exhibits:
    model = map_of(params)
    return _exhibits(model, compare_question(model, params).answer(model), params)


def questions(params: Params) -> list[Question]:
    question = compare_question(map_of(params), params)
    return [question] if question.groups else []


PAGE = Page("/compare", "Compare", layout, exhibits, questions)


@callback(
    Output("group-list", "children"),
    Output("compare-head", "children"),
    Output("compare-cards", "children"),
    Output("ratios-options", "hidden"),
    Output("distribution-options", "hidden"),
    _WATCH.input,
)
def show_comparison(params: Params) -> tuple[Any, ...]:
    try:
        model = map_of(params)
        question = compare_question(model, params)
        if not question.groups:
            return None, html.P("Add a node, a filter or a column on the left.", className="waiting"), None, True, True
        result = question.answer(model)
        found = _exhibits(model, result, params)
        views = {view: name for view, name in _VIEWS.items() if any(key in found for key in _keys(view, found))}
        view = current_view(views, params)
        cards = [exhibit_card(found, key) for key in _keys(view, found)]
        head = finding(result.finding, result.cautions, report_toggle(question, params), _offers(question, result))
    except DataError as error:
        return None, problem(str(error), dict.fromkeys(_OWN_PARAMS)), None, True, True
    if any(spec not in question.groups for spec in listed_specs(params)):
        head.insert(0, notice("A node that was chosen does not exist with these settings, and is left out."))
    groups = group_form.group_list(model, question.groups, result)
    return static(groups), static([*head, view_tabs(views, view)]), cards, view != "ratios", view != "distribution"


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
