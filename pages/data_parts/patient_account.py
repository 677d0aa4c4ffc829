"""The Data page's account of the map's patients: their flow, their gaps and their follow-up."""

from typing import Any

from dash import html

from components.charts.exhibit import exhibit_panel
from components.layout.widgets import notice
from components.layout.workbench import problem
from components.runtime.state import State
from components.state.maps import MAP_PARAMS, map_of
from survpath.compare.follow_up import follow_up
from survpath.errors import DataError
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.cohort import cohort_exhibits

VIEWS = {"flow": "Patient flow", "completeness": "Follow-up and gaps"}
_CARDS = {"flow": ("flow-diagram", "patient-flow"), "completeness": ("follow-up", "follow-up-bounds", "gaps")}


def exhibits(state: State) -> Exhibits:
    """Only on these views, since the others must work where no map can be fitted."""
    return cohort_exhibits(map_of(state)) if state.view in VIEWS else {}


def cards(state: State) -> list[Any]:
    try:
        model = map_of(state)
    except DataError as error:
        return [html.Div(problem(str(error), dict.fromkeys(MAP_PARAMS)), className="across")]
    found = cohort_exhibits(model)
    panels = [exhibit_panel(found, key) for key in _CARDS[state.view]]
    if state.view == "flow":
        return panels
    return [html.Div(notice(follow_up(model).finding), id="follow-up-finding", className="across"), *panels]
