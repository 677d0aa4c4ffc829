"""On the Stability tab: whether the forks survive another period, complete cases, or another handling of gaps."""

from contextlib import suppress
from typing import Any

from dash import html

from components.charts.exhibit import exhibit_panel
from components.layout.job_bar import JobBar, PageJob
from components.layout.widgets import notice
from components.runtime.parts import part
from components.runtime.state import State
from components.state.validations import sensitivity_job
from survpath.errors import DataError
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.sensitivity import sensitivity_exhibits
from survpath.validate.sensitivity import Sensitivity

_VIEW = "stability"


def _job_at(state: State) -> PageJob | None:
    return PageJob("Trying the forks under other choices", sensitivity_job(state)) if state.view == _VIEW else None


_BAR = JobBar("sensitivity", _job_at)
attend = _BAR.attend


def section(state: State) -> html.Div | None:
    if state.view != _VIEW:
        return None
    bar, result = _BAR.view(state), _result(state)
    return html.Div([bar, _cards(state, result) if result and result.forks else None], id="sensitivity")


def exhibits(state: State) -> Exhibits:
    result = _result(state) if state.view == _VIEW else None
    return sensitivity_exhibits(result) if result else {}


def _result(state: State) -> Sensitivity | None:
    with suppress(DataError):  # the page says what is wrong with the map
        return sensitivity_job(state).result
    return None


@part
def _cards(_state: State, result: Sensitivity) -> html.Div:
    found = sensitivity_exhibits(result)
    finding: list[Any] = [html.Div(notice(result.finding), id="sensitivity-finding", className="across")]
    cards = [exhibit_panel(found, key) for key in found] if result.variants else []
    return html.Div([*finding, *cards], className="exhibits")
