"""The frame around every page: navigation, the choice of cohort, and what must be said about it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import dash_mantine_components as dmc
from dash import Dash, html

from components.charts.plots import FONT
from components.runtime import actions, drawing
from components.runtime.actions import FAILURE, message_slot
from components.runtime.address import Params, link
from components.runtime.context import page_at, page_of, state_of
from components.runtime.markup import element, mounted
from components.runtime.page import Page
from components.runtime.parts import part
from components.runtime.prefix import prefixed
from components.runtime.state import State
from components.server import transfers
from components.shell import (
    downloads,
    effects,
    endpoint_switch,
    job_list,
    notices,
    paper_dialog,
    report_list,
    study_chooser,
    study_list,
    tour,
    tour_editor,
)
from components.state.maps import study_of
from survpath.errors import DataError, explained
from survpath.stats.arrays import is_compiling
from survpath.workspace.studies import opening_study, opens

_THEME = {
    "fontFamily": FONT,
    "primaryColor": "blue",
    "primaryShade": 9,
    "defaultRadius": "sm",
    "components": {
        "Combobox": {"defaultProps": {"keepMounted": False}},  # a closed list need not draw its options
        "ModalHeader": {"defaultProps": {"component": "div"}},  # or it would be a second banner
    },
}


def install(app: Dash, pages: Sequence[Page]) -> None:
    # Inline, since a browser asks for the icon again at every change of address.
    logo = quote(Path(app.config.assets_folder, "logo.svg").read_bytes())
    icon = f'<link rel="icon" href="data:image/svg+xml,{logo}">'
    app.index_string = app.index_string.replace("<html>", '<html lang="en">').replace("{%favicon%}", icon)
    app.layout = partial(_layout, app)
    drawing.install(app, partial(_draw, pages), _draw_failure)
    actions.install(app.server, pages)
    transfers.install(app.server)
    app.server.add_url_rule("/compiling", "compiling", lambda: app.server.json.response(is_compiling()))


def _layout(app: Dash) -> dmc.MantineProvider:
    waiting = _bare(html.P("Opening the cohort…", className="waiting"))
    view = drawing.view_component(app, study_chooser.address_of(opening_study()), waiting)
    return dmc.MantineProvider(view, theme=_THEME, forceColorScheme="light")


def _draw(pages: Sequence[Page], asked: Params) -> tuple[str, html.Div]:
    state = state_of(asked, pages)
    unsaved = effects.before_drawing(state, asked.get("before", []))
    page = page_at(state)
    title = f"{page.title} · survpath" if page else "survpath"
    return title, _view(state, asked.get("query", ""), unsaved)


def _draw_failure(error: Exception) -> html.Div:
    way_out = html.A("Start afresh", href=prefixed("/"), className="button")
    message = html.P(explained(error, "a request"))
    return _bare(html.Div([message, drawing.traceback_of(error), way_out], className="waiting"))


def _bare(body: Any) -> html.Div:
    return html.Div([html.Header(_brand(), className="masthead"), html.Main(body)], className="shell")


def _brand() -> html.Span:
    return html.Span([html.Img(src=prefixed("/assets/logo.svg"), alt=""), "survpath"], className="brand")


def _view(state: State, query: str, unsaved: Any) -> html.Div:
    body = element("Page", _page(state, query), path=state.path, study=state.study)
    jobs_button, jobs_dialog = job_list.button_and_dialog(state)
    header = [
        html.Button("Skip to the page", className="button skip", type="button"),
        _brand(),
        html.Nav([_tab(page, state.path) for page in state.context.pages if page.is_in_navigation]),
        jobs_button,
        study_chooser.chooser(state),
        endpoint_switch.switch(state),
        tour_editor.opener(state),
        *report_list.buttons(state),
    ]
    parts = [
        html.Header(header, className="masthead"),
        html.Div([html.Div(notices.cautions(state), id="cautions"), unsaved, message_slot(FAILURE)], role="status"),
        html.Main(body, id="page", tabIndex=-1),
        tour.bar(state),
        tour_editor.strip(state),
        downloads.dialog(state),
        report_list.dialog(state),
        paper_dialog.dialog(state),
        jobs_dialog,
    ]
    return html.Div(parts, className="shell")


def _page(state: State, query: str) -> Any:
    try:
        study_of(state)
    except DataError as error:
        if state.endpoint is not None and opens(state.study):  # the study itself is sound
            return _dead_end(str(error), state.study)
        return _dead_end(str(error), opening_study(), *study_list.ways_out(state.study))
    try:
        page = page_of(state)
        if page.plain_layout is None:
            return page.view(state)
        return _plain_page(state, page.arguments(state.path, query))
    except Exception as error:
        return _dead_end(explained(error, "a request"), state.study, drawing.traceback_of(error))


@part
def _plain_page(state: State, arguments: dict[str, Any]) -> html.Div:
    """A part, so that a layout that differs at each call is not built again, and reset, by every redraw."""
    layout = page_of(state).plain_layout
    if callable(layout):
        layout = layout(**arguments)
    return html.Div(mounted(layout), className="plain-page")


def _tab(page: Page, current: str) -> html.A:
    marked: dict[str, Any] = {"aria-current": "page"} if page.path == current else {}
    return link(page.title, page.path, {"view": None}, **marked)


def _dead_end(message: str, study: str, *extras: Any) -> html.Div:
    way_out = link("Go to the map", "/", study_chooser.address_of(study), "button")
    return html.Div([html.H1(message), *extras, " ", way_out], className="waiting")
