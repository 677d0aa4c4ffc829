"""Data: load, check and choose a cohort."""

from typing import Any

import numpy as np
from dash import html, register_page

from components.charts.exhibit import exhibit_panel
from components.forms import columns, controls, settings_form
from components.layout.widgets import notice
from components.layout.workbench import current_view, problem, view_tabs, workbench
from components.runtime.address import bound, go_button, link
from components.runtime.page import FastLayout
from components.runtime.parts import part
from components.runtime.state import State
from components.server.transfers import drop_zone
from components.shell import export_form, study_list
from components.shell.downloads import table_buttons
from components.state.maps import SETTING_PARAMS, settings_of, study_of
from pages.data_parts import (
    derived_form,
    draft_form,
    draft_steps,
    endpoint_form,
    patient_account,
    restriction_form,
    upload_files,
)
from survpath import formatting
from survpath.cohort.intake import describe
from survpath.cohort.outcomes import every_visit
from survpath.cohort.visit_intervals import intervals, suggested_period
from survpath.errors import DataError
from survpath.paths.settings import Settings
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.data import data_exhibits, exclusion_exhibits, template
from survpath.report.exhibits.endpoints import endpoint_exhibits
from survpath.report.exhibits.sets import membership_exhibits
from survpath.report.exhibits.upload import upload_exhibits
from survpath.workspace.studies import Study

_VIEWS = {
    "visits": "Visits and slices",
    **patient_account.VIEWS,
    "columns": "Columns",
    "endpoints": "Endpoints",
    "derived": "Derived variables",
    "restrict": "Restrict",
    "sets": "Sets",
    "notes": "Notes",
}


def view(state: State) -> html.Div:
    if state.draft is not None:
        return html.Div(_draft(state), id="data-draft", className="page")
    choices = [
        drop_zone(),
        html.Div(
            [html.Span("A template to fill in"), table_buttons("template", "Template", for_word=False)],
            className="template",
        ),
        study_list.listing(state),
        study_list.erasing_dialog(state),
        export_form.dialog(state),
    ]
    return workbench("Your data", choices, _study(state))


def exhibits(state: State) -> Exhibits:
    if state.draft is not None:
        draft = draft_form.draft_of(state)
        return upload_exhibits(draft.file, draft.options, draft.attempt())
    study = study_of(state)
    cohort, sets = study.everyone, study.cohort.sets
    return (
        {"template": template}
        | (membership_exhibits(sets) if sets else {})
        | endpoint_exhibits(cohort)
        | data_exhibits(cohort, Settings.checked(**settings_of(state)))
        | patient_account.exhibits(state)
    )


register_page(__name__, path="/data", name="Data", order=7, layout=FastLayout(view, exhibits))


@part
def _study(state: State) -> list[Any]:
    study, view = study_of(state), current_view(_VIEWS, state)
    echo = [html.P(describe(study.everyone), id="finding"), link("See the map", "/", {"view": None}, "button primary")]
    options = None
    if view == "visits":
        options = html.Div(settings_form.time_fields(study), className="view-options in-a-row")
        cards = _timing(study, state)
    elif view in patient_account.VIEWS:
        cards = patient_account.cards(state)
    elif view == "columns":
        asking = "Find a column"
        find: Any = controls.text_box(None, bound("find", ""), placeholder=asking, w=240, **controls.named(asking))
        options, cards = html.Div(find, className="view-options"), columns.form(study, state)
    elif view == "endpoints":
        cards = endpoint_form.cards(study)
    elif view == "derived":
        cards = derived_form.cards(state)
    elif view == "restrict":
        flow = exhibit_panel(exclusion_exhibits(study.everyone), "exclusions", half=True)
        cards = [restriction_form.form(state), flow or html.P("Nobody has been left out.", className="hint")]
    elif view == "sets":
        cards = _sets(study)
    else:
        credit = [html.P(f"Source: {study.cohort.credit}", className="hint across")] if study.cohort.credit else []
        cards = [draft_steps.notes(_notes(study)), *credit]
    head = [*study_list.heading(study), html.Div(echo, className="finding"), view_tabs(_VIEWS, view)]
    return [head, options, html.Div(cards, id="data-cards", className="exhibits")]


def _sets(study: Study) -> list[Any]:
    sets = study.cohort.sets
    onward = link("Change the sets" if sets else "Divide it", "/validate", {"view": "sets"}, "link")
    if sets is None:
        return [html.P(["This study is not divided, so every patient makes the map. ", onward], className="across")]
    found = membership_exhibits(sets)
    return [
        exhibit_panel(found, "sets-sizes"),
        html.P(onward, className="across"),
        exhibit_panel(found, "sets-patients"),
    ]


def _notes(study: Study) -> tuple[str, ...]:
    """Those on reading, and those of the endpoint in force."""
    reserve = study.everyone.reserve
    return (*every_visit(study.as_read).cohort.notes, *(reserve.notes if reserve else ()))


def _timing(study: Study, state: State) -> list[Any]:
    try:
        settings = Settings.checked(**settings_of(state))
        found = data_exhibits(study.everyone, settings)
        return [*_suggestion(study, settings), exhibit_panel(found, "timing"), exhibit_panel(found, "presence")]
    except DataError as error:
        return [html.Div(problem(str(error), dict.fromkeys(SETTING_PARAMS)), className="across")]


@part
def _draft(state: State) -> html.Div:
    try:
        draft = draft_form.draft_of(state)
        form, steps = [upload_files.panel(draft), *draft_form.form(draft)], draft_steps.steps(draft)
    except DataError as error:
        form, steps = [], [html.Div(problem(str(error), {"draft": None}), className="across")]
    cancel = html.P(draft_steps.discard.button("Cancel, or use another file", "link"))
    choices = [cancel, html.Div(form, id="draft-form", className="stack")]
    return workbench("Which column is which?", choices, html.Div(steps, id="draft-steps", className="exhibits"))


def _suggestion(study: Study, settings: Settings) -> list[Any]:
    if (period := suggested_period(study.cohort)) is None:
        return []
    low, median, high = (f"{days:,.0f}" for days in np.percentile(intervals(study.cohort), [25, 50, 75]))
    advice: list[Any] = [f"Visits are typically {median} days apart (the middle half, {low} to {high}). "]
    length = formatting.count(period, "day")
    if period == settings.period:
        advice.append(f"The period of {length} suits them.")
    else:
        change = {"period": None if period == study.settings["period"] else period}
        advice.append(go_button(f"Use a period of {length}", change, "link"))
    return [html.Div(notice(advice), id="suggestion", className="across")]
