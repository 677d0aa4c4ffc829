"""Say what a study's export will hold, and let the user add to it."""

from typing import Any

from dash import html

from components.forms import controls
from components.runtime.address import Form, go_button
from components.runtime.markup import element
from components.runtime.state import State
from components.state.maps import study_of
from survpath import formatting
from survpath.cohort.outcomes import every_visit
from survpath.workspace import sharing
from survpath.workspace.record import roles_of
from survpath.workspace.studies import Study

_FORM = Form("study-export")


def opener() -> html.Button:
    return go_button("Export", _FORM.holding(is_open=True))


def dialog(state: State) -> Any:
    if not _FORM.values(state).get("is_open"):
        return None
    study = study_of(state)
    unused = sharing.unused_columns(study.record, study.as_read)
    additions = _additions(study, unused)
    switches = [controls.switch(words, _FORM.field(name, False)) for name, words in additions.items()]
    link = element(
        "ExportLink",
        "Save the file",
        address=f"/studies/{study.key}/export",
        form=_FORM.name,
        additions=list(additions),
    )
    parts = [
        html.Strong("The file holds"),
        html.Ul([html.Li(line) for line in _contents(study, unused)], className="notes"),
        html.Strong("Left out, unless you add it") if switches else None,
        *switches,
        html.Div(link),
    ]
    content = html.Div(parts, id="export-contents", className="stack shell-text")
    return controls.dialog("Export this study", _FORM.holding(), content, size="lg")


def _contents(study: Study, unused: list[str]) -> list[str]:
    used = [study.cohort.label(name).text for name in roles_of(study.as_read) if name not in unused]
    everyone = every_visit(study.as_read).cohort.n_patients
    who = formatting.count(everyone, "patient")
    if outside := everyone - every_visit(study.everyone).cohort.n_patients:
        who += f", of whom the restriction leaves out {outside:,}"
    return [
        f"{who}: their ids as they are here, the days of their visits, and their outcomes.",
        f"The columns in use: {formatting.short_listing(used) or 'none'}.",
        "The study's name, labels, formulas, settings, restriction, sets, saved groups and tour.",
    ]


def _additions(study: Study, unused: list[str]) -> dict[str, str]:
    additions = {}
    if unused:
        labels = [study.cohort.label(name).text for name in unused]
        additions[sharing.OTHER_COLUMNS] = f"The other columns: {formatting.short_listing(labels)}"
    if study.record.source:
        additions[sharing.FILE] = "The whole uploaded file, with any names in it, and the notes on reading it"
    if study.record.patients:
        additions[sharing.PATIENTS] = f"{formatting.count(len(study.record.patients), 'saved patient')}, by name"
    return additions
