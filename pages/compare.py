"""Compare: do these nodes or groups differ, and in what?"""

from typing import Any

from dash import html, register_page

from components.charts.exhibit import exhibit_panel
from components.forms import controls, treatment_timing
from components.layout import headlines
from components.layout.glossary import term
from components.layout.widgets import notice
from components.layout.workbench import answer, current_view, finding, own_cautions, problem, view_tabs, workbench
from components.runtime.address import bound, go_button
from components.runtime.page import FastLayout
from components.runtime.parts import part
from components.runtime.state import State
from components.shell.report_list import report_toggle
from components.state.cox_questions import cox_question
from components.state.maps import column_options, map_of, study_of
from components.state.questions import COMPARE_PARAMS, compare_question, listed_specs, typed_times
from pages.compare_parts import cox_mode, group_form, saved_groups
from survpath.cohort.cohort import MAX_LEVELS
from survpath.cohort.column_values import values_of
from survpath.cohort.endpoint import Endpoint
from survpath.compare import findings
from survpath.compare.comparison import Comparison
from survpath.compare.reading_times import LONGEST_YEARS
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.comparison import comparison_exhibits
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
    "survival": ["curves", "summary", "pairwise", "all-cause-curves", "all-cause-summary"],
    "ratios": ["forest", "contrasts", "all-cause-contrasts", "forest-table"],
    "hazard": ["hazard"],
    "baseline": ["baseline"],
    "distribution": ["distribution", "distribution-table"],
}


def view(state: State) -> html.Div:
    if cox_mode.is_on(state):
        return cox_mode.view(state)
    groups, results = _comparison(state)
    refusals = " ".join(typed_times(state)[1])
    hint = "Add another" if state.times else "Automatic"
    # No character ends a tag, or "1,825 days" would become two.
    at = controls.tags(
        f"{study_of(state).cohort.endpoint.title} at (months)",
        [],
        bound("times", []),
        placeholder=hint,
        splitChars=[],
        error=refusals or None,
    )
    mean_to = controls.number(
        term("Mean up to (months)", "restricted mean"),
        bound("mean_to", ""),
        duration="months",
        above=0,
        max=12 * LONGEST_YEARS,
        placeholder="Automatic",
    )
    times: list[Any] = [at, mean_to]
    choices = [
        cox_mode.switch(state),
        html.Div(groups, id="group-list"),
        html.H2("Add groups"),
        group_form.form(state),
        html.H2("Times"),
        html.Div(times, className="stack"),
        saved_groups.dialog(state),
    ]
    return workbench("Groups", choices, results)


def exhibits(state: State) -> Exhibits:
    if cox_mode.is_on(state):
        return cox_mode.exhibits(state)
    model = map_of(state)
    return _exhibits(model, _question(model, state).answer(model), state)


def questions(state: State) -> list[Question]:
    if cox_mode.is_on(state):
        return [cox_question(map_of(state), state)]
    question = _question(map_of(state), state)
    return [question] if question.groups else []


def tab_name(state: State) -> str:
    if cox_mode.is_on(state):
        return "Cox table"
    return (_VIEWS | _named_by(study_of(state).cohort.endpoint)).get(state.view, "")


_LAYOUT = FastLayout(view, exhibits, questions, tab_name=tab_name)
register_page(__name__, path="/compare", name="Compare", order=2, layout=_LAYOUT)


@part
def _comparison(state: State) -> tuple[Any, ...]:
    """The list of groups, and the results."""
    try:
        model = map_of(state)
        question = _question(model, state)
        if not question.groups:
            return None, html.P("Add a node, a filter or a column on the left.", className="waiting")
        result = question.answer(model)
        found = _exhibits(model, result, state)
        names = _VIEWS | _named_by(result.endpoint)
        views = {view: name for view, name in names.items() if any(key in found for key in _keys(view, found))}
        view = current_view(views, state)
        cards = [exhibit_panel(found, key) for key in _keys(view, found)]
        sentence, cautions = _words(result, view)
        toggle = report_toggle(question, state)
        tiles = headlines.of_comparison(result, model.settings.horizon) if view == "survival" else []
        head = finding(sentence, own_cautions(cautions, model.phrases), None, _offers(question, result))
    except DataError as error:
        return None, problem(str(error), dict.fromkeys(_OWN_PARAMS))
    if any(spec not in question.groups for spec in listed_specs(state)):
        head.insert(0, notice("A node that was chosen does not exist with these settings, and is left out."))
    tabs = view_tabs(views, view)
    if result.undated:
        results = [head, treatment_timing.section(study_of(state)), tabs, html.Div(cards, className="exhibits")]
    else:
        results = answer(tabs, toggle, tiles, head, cards)
        results.insert(1, _options(model, view))
    return group_form.group_list(model, question, result), results


def _named_by(endpoint: Endpoint) -> dict[str, str]:
    return {} if endpoint.counts_deaths else {"survival": endpoint.title, "hazard": "Rate of events"}


def _question(model: Map, state: State) -> CompareQuestion:
    """It has a distribution once one has been chosen, or is on view."""
    question = compare_question(model, state)
    if not state.column and state.view != "distribution":
        return question
    return question.model_copy(update={"distribution": _column(model, state), "counts": state.counts})


def _column(model: Map, state: State) -> str:
    return state.column or next(iter([*model.cohort.variables, *model.cohort.treatments]), "")


def _words(result: Comparison, view: str) -> tuple[str, list[str]]:
    """The finding and the cautions of one tab. A Cox model's own notes are in its caption."""
    if view == "survival":
        return result.survival_finding, result.crude_cautions
    if view == "ratios":
        return result.ratio_finding, result.common_cautions
    if view == "hazard":
        found = findings.on_hazards(result.groups, result.hazards, result.endpoint)
        return result.with_left_out(found), result.common_cautions
    if view == "incidence":
        found = findings.on_incidence(result.groups, result.incidence, result.times)
        cautions = [caution for caution in result.common_cautions if caution != result.endpoint.definition]
        return result.with_left_out(found), cautions
    found = result.baseline.sentence
    if view == "distribution":
        found = findings.on_distribution(result.distribution(result.distribution_of), shares=not result.as_counts)
    return result.with_left_out(found), result.member_cautions


def _options(model: Map, view: str) -> html.Div | None:
    def has_few_levels(name: str) -> bool:
        return len(values_of(model.cohort, name).levels) <= MAX_LEVELS

    if view not in ("ratios", "distribution"):
        return None
    columns = column_options(model.cohort, has_few_levels)
    if not columns:
        return None
    if view == "ratios":
        adjust_for: Any = controls.several(
            term("Adjust for", "adjusted"),
            columns,
            bound("adjust_for", []),
            searchable=True,
            clearable=True,
            placeholder="Choose variables",
        )
        return html.Div(adjust_for, className="view-options")
    fields: list[Any] = [
        controls.select("Column", columns, bound("column", columns[0]["items"][0]["value"]), searchable=True),
        controls.switch("Counts, not shares", bound("counts", False)),
    ]
    return html.Div(fields, className="view-options fields")


def _exhibits(model: Map, result: Comparison, state: State) -> Exhibits:
    return comparison_exhibits(result, model.phrases, _column(model, state), shares=not state.counts)


def _keys(view: str, found: Exhibits) -> list[str]:
    return _CARDS.get(view) or [key for key in found if key.startswith(view)]


def _offers(question: CompareQuestion, result: Comparison) -> list[html.Button]:
    """The ways forward where an ordinary test would be wrong."""
    if result.undated:
        return []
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
