"""The button that saves the map as one file to share."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from dash import html

from components.forms import controls
from components.runtime.actions import File, action
from components.runtime.address import Form
from components.runtime.state import State
from components.state.maps import RISK, map_of, study_of
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.sharing.file import UNTITLED, shared_html
from survpath.workspace.record import LONGEST_NAME

_FORM = Form.lasting("sharing")
_WHAT = "Both maps and a calculator, to open offline in any browser. It holds no ids, rows or single patients' times."


@action()
def save_shared(state: State) -> File:
    model = map_of(state)
    other: Map | bool = False
    with suppress(DataError):  # these settings may give only the map on view
        other = map_of(replace(state, model=None if state.model == RISK else "risk"))
    title = str(_FORM.values(state).get("title", study_of(state).record.name)).strip()[:LONGEST_NAME]
    return File(shared_html(model, other=other, title=title or UNTITLED).encode(), "survpath-map.html")


def offer(state: State) -> list[Any]:
    # A study is named after its data file, and that name was not chosen for others to read.
    tie = _FORM.field("title", study_of(state).record.name)
    title = controls.text_box("Title that its readers will see", tie, placeholder=UNTITLED, maxLength=LONGEST_NAME)
    return [
        html.H3("The clickable map, for colleagues or a journal"),
        html.P(_WHAT, className="hint"),
        html.Div([title, html.Div(save_shared.button("Share as one file", "button primary"))], className="stack"),
    ]
