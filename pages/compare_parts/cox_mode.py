"""The Compare page's other mode: a table of Cox models at one slice."""

from typing import Any

from dash import html

from components.charts.exhibit import exhibit_panel
from components.forms import controls
from components.layout.workbench import finding, own_cautions, problem, workbench
from components.runtime.address import bound, go_button
from components.runtime.parts import part
from components.runtime.state import State
from components.shell.report_list import report_toggle
from components.state.cox_questions import COX_PARAMS, COX_VIEW, cox_question
from components.state.maps import column_options, map_of
from survpath.cohort.cohort import MAX_LEVELS
from survpath.cohort.column_values import values_of
from survpath.compare.cox_table import usual_variables
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.cox import cox_exhibits

_HINT = "Each variable is modelled alone, and then together with the others, for the patients at one visit."


def is_on(state: State) -> bool:
    return state.view == COX_VIEW


def switch(state: State) -> html.Div:
    """Between the page's two modes."""
    modes = [
        go_button("Compare groups", {"view": None}, pressed=not is_on(state)),
        go_button("Cox table", {"view": COX_VIEW}, pressed=is_on(state)),
    ]
    return html.Div(modes, id="compare-mode", className="segments", role="group", **controls.named("What to show"))


def view(state: State) -> html.Div:
    return workbench("Cox models", [switch(state), _choices(state)], _results(state))


def exhibits(state: State) -> Exhibits:
    model = map_of(state)
    return cox_exhibits(cox_question(model, state).answer(model))


@part
def _choices(state: State) -> html.Div | None:
    try:
        model = map_of(state)
    except DataError:
        return None  # the results say what is wrong
    visits = {str(number): model.phrases.heading(number) for number in range(1, len(model.slice_sizes) + 1)}
    columns = column_options(model.cohort, lambda name: len(values_of(model.cohort, name).levels) <= MAX_LEVELS)
    usual = usual_variables(model)
    fields: list[Any] = [
        html.P(_HINT, className="hint"),
        controls.select("Visit", visits, bound("cox_slice", "1")) if len(visits) > 1 else None,
        controls.several("Variables", columns, bound("cox_variables", usual), searchable=True, placeholder="Add"),
        controls.several(
            "Ratio per doubling",
            _amounts(model, list(state.cox_variables) or usual),
            bound("cox_doubling", []),
            description="For skewed amounts, such as a tumour marker",
            placeholder="Choose",
        ),
        controls.switch("Cut as the map does", bound("cox_cut", False)),
        controls.switch("Complete cases only", bound("cox_complete", False)),
    ]
    return html.Div(fields, id="cox-choices", className="stack")


def _amounts(model: Map, names: list[str]) -> list[dict[str, Any]]:
    def can_double(name: str) -> bool:
        column = values_of(model.cohort, name)
        return column.kind == "number" and not column.is_discrete

    return column_options(model.cohort, lambda name: name in names and can_double(name))


@part
def _results(state: State) -> Any:
    try:
        model = map_of(state)
        question = cox_question(model, state)
        result = question.answer(model)
    except DataError as error:
        return problem(str(error), dict.fromkeys(COX_PARAMS))
    found = cox_exhibits(result)
    head = finding(result.headline, own_cautions(result.cautions, model.phrases), report_toggle(question, state))
    head.insert(1, html.P(result.detail, id="finding-detail"))
    cards = [exhibit_panel(found, key) for key in found] if result.variables else []
    return [*head, html.Div(cards, className="exhibits")]
