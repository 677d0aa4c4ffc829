"""Data: load, check and choose a cohort."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Output, callback, ctx, html, no_update

from components import column_form, draft_form, draft_steps, restriction_form, settings_form, study_list
from components.address import Params, Watch, bound, go_button, link
from components.downloads import table_buttons
from components.exhibit import exhibit_card
from components.page import Page
from components.study_chooser import EDITED
from components.transfers import drop_zone
from components.view import SETTING_PARAMS, settings_of, study_of
from components.widgets import notice
from components.workbench import current_view, problem, view_tabs, workbench
from survpath import text
from survpath.cohort.intake import describe
from survpath.cohort.timing import intervals, suggested_period
from survpath.errors import DataError
from survpath.paths.settings import Settings
from survpath.report.data_exhibits import data_exhibits, exclusion_exhibits, template
from survpath.report.exhibits import Exhibits
from survpath.report.upload_exhibits import upload_exhibits
from survpath.workspace.drafts import open_draft
from survpath.workspace.studies import Study

_STUDY = Watch("data", ["study", *SETTING_PARAMS, "view", "find", "from"])
_DRAFT = Watch("draft", ["draft"])
_VIEWS = {"visits": "Visits and slices", "columns": "Columns", "restrict": "Restrict", "notes": "Notes"}


def layout(study: Study) -> html.Div:
    choices = [
        drop_zone(),
        html.Div([html.Span("A template to fill in"), table_buttons("template", "Template")], className="template"),
        study_list.listing(),
    ]
    find = dmc.TextInput(
        placeholder="Find a column", size="xs", w=240, debounce=settings_form.TYPING_PAUSE,
        **bound("find", ""), **{"aria-label": "Find a column"},
    )  # fmt: skip
    results = [
        study_list.heading(study),
        html.Div(id="data-head"),
        html.Div(settings_form.time_fields(study), id="visits-options", className="view-options in-a-row", hidden=True),
        html.Div(find, id="columns-options", className="view-options", hidden=True),
        html.Div(id="data-cards", className="exhibits"),
    ]
    reading = workbench(
        "Which column is which?",
        [html.P(draft_steps.discard_button()), html.Div(id="draft-form", className="stack")],
        [html.Div(id="draft-steps", className="exhibits")],
    )
    return html.Div(
        [
            html.Div(workbench("Your data", choices, results), id="data-study", className="page"),
            html.Div(reading, id="data-draft", className="page", hidden=True),
            *draft_steps.stores(),
            *_STUDY.stores(),
            *_DRAFT.stores(),
        ],
        className="page",
    )


def exhibits(params: Params) -> Exhibits:
    if "draft" in params:
        draft = open_draft(str(params["draft"]))
        return upload_exhibits(draft.file, draft.options, draft.attempt())
    return {"template": template} | data_exhibits(study_of(params).cohort, Settings.checked(**settings_of(params)))


PAGE = Page("/data", "Data", layout, exhibits)


@callback(
    Output("data-head", "children"),
    Output("data-cards", "children"),
    Output("visits-options", "hidden"),
    Output("columns-options", "hidden"),
    _STUDY.input,
    EDITED,
)
def show_study(params: Params, _edited: Any) -> Any:
    study, view = study_of(params), current_view(_VIEWS, params)
    echo = html.Div(
        [html.P(describe(study.cohort), id="finding"), link("See the map", "/", {"view": None}, "button primary")],
        className="finding",
    )
    head: list[Any] = [echo, view_tabs(_VIEWS, view)]
    cards: Any
    if view == "visits":
        try:
            settings = Settings.checked(**settings_of(params))
            found = data_exhibits(study.cohort, settings)
            cards = [*_suggestion(study, settings), exhibit_card(found, "timing"), exhibit_card(found, "presence")]
        except DataError as error:
            cards = [html.Div(problem(str(error), dict.fromkeys(SETTING_PARAMS)), className="across")]
    elif view == "columns":
        # Drawing the table again after each saved box would take the keyboard from the next one.
        cards = no_update if list(ctx.triggered_prop_ids) == [str(EDITED)] else column_form.form(study, params)
    elif view == "restrict":
        flow = exhibit_card(exclusion_exhibits(study.cohort), "exclusions", half=True)
        cards = [restriction_form.form(study), flow or html.P("Nobody has been left out.", className="hint")]
    else:
        credit = [html.P(f"Source: {study.cohort.credit}", className="hint across")] if study.cohort.credit else []
        cards = [draft_steps.notes(study.as_read.notes), *credit]
    return head, cards, view != "visits", view != "columns"


@callback(Output("data-study", "hidden"), Output("data-draft", "hidden"), _DRAFT.input)
def show_either(params: Params | None) -> tuple[bool, bool]:
    return bool(params), not params


@callback(
    Output("draft-form", "children"),
    Output("draft-steps", "children"),
    _DRAFT.input,
    draft_form.ANSWERED,
)
def show_draft(params: Params | None, answered: Params | None) -> Any:
    if not params:
        return None, None
    try:
        draft = open_draft(str(params["draft"]))
    except DataError as error:
        return None, html.Div(problem(str(error), {"draft": None}), className="across")
    keep_form = answered and not answered["redraw"] and list(ctx.triggered_prop_ids) == [str(draft_form.ANSWERED)]
    return no_update if keep_form else draft_form.form(draft), draft_steps.steps(draft)


def _suggestion(study: Study, settings: Settings) -> list[Any]:
    if (period := suggested_period(study.cohort)) is None:
        return []
    low, median, high = (f"{days:,.0f}" for days in np.percentile(intervals(study.cohort), [25, 50, 75]))
    said: list[Any] = [f"Visits are typically {median} days apart (the middle half, {low} to {high}). "]
    length = text.count(period, "day")
    if period == settings.period:
        said.append(f"The period of {length} suits them.")
    else:
        change = {"period": None if period == study.settings["period"] else period}
        said.append(go_button(f"Use a period of {length}", change, "link"))
    return [html.Div(notice(said), id="suggestion", className="across")]
