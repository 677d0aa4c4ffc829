"""The button that saves the map as one file to share."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from dash import html

from components.runtime.actions import File, action
from components.runtime.state import State
from components.state.maps import RISK, map_of
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.sharing.file import shared_html

_WHAT = "Both maps and a calculator, to open offline in any browser. It holds no ids, rows or single patients' times."


@action()
def save_shared(state: State) -> File:
    model = map_of(state)
    other: Map | bool = False
    with suppress(DataError):  # these settings may give only the map on view
        other = map_of(replace(state, model=None if state.model == RISK else "risk"))
    return File(shared_html(model, other=other).encode(), "survpath-map.html")


def offer() -> list[Any]:
    button = save_shared.button("Share as one file", "button primary")
    return [html.H3("The clickable map, for colleagues or a journal"), html.P(_WHAT, className="hint"), button]
