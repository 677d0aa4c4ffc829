"""The frame around every page: navigation, the choice of cohort, and what must be said about it."""

import logging
import traceback
from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, dcc, html, no_update, set_props

from components import address, downloads, reporting, study_chooser, study_list, tour, transfers
from components.address import Params, Watch
from components.page import Page
from components.personalise_form import WHOLE_COHORT
from components.plots import FONT
from components.view import MAP_PARAMS, map_of, study_of
from components.widgets import notice
from survpath.cohort.hcc import download_hcc
from survpath.errors import DataError
from survpath.paths.settings import RECOMMENDED
from survpath.workspace.studies import REAL_HCC, SIMULATED_HCC, hcc_at_hand, opening_study

_ROUTE = Watch("route", ["path", "study"])
_MAP = Watch("shell-map", [*MAP_PARAMS, "path"])
_GET_HCC = "Get the real HCC cohort (145 kB)"
_THEME = {
    "fontFamily": FONT,
    "primaryColor": "blue",
    "primaryShade": 9,
    "defaultRadius": "sm",
    # A closed list need not draw its options.
    "components": {"Combobox": {"defaultProps": {"keepMounted": False}}},
}


def install(app: Dash, pages: Sequence[Page]) -> None:
    app.index_string = app.index_string.replace("<html>", '<html lang="en">').replace(
        "{%favicon%}", '<link rel="icon" href="/assets/logo.svg">'
    )
    app.layout = _frame
    by_path = {page.path: page for page in pages}
    downloads.install(app, lambda params: by_path[params["path"]].exhibits(params))
    transfers.install(app.server, log_failure)
    reporting.install(app, lambda params: by_path.get(params["path"], pages[0]).questions(params))

    @app.callback(Output("page", "children"), Output("navigation", "children"), _ROUTE.input)
    def show_page(route: Params) -> tuple[Any, list[html.A]]:
        try:
            study = study_of(route)
            page = by_path.get(route["path"])
            body = page.layout(study) if page else _dead_end("There is no page at this address.", study.key)
        except DataError as error:
            body = _dead_end(str(error), opening_study(), *study_list.ways_out(str(route.get("study"))))
        # The key makes React build the page afresh, so that no control keeps another study's state.
        keyed = html.Div(body, key=f"{route['path']}{route.get('study')}", className="page")
        return keyed, [_tab(page, route["path"]) for page in pages]

    @app.callback(Output("cautions", "children"), Output("get-hcc", "hidden"), _MAP.input, study_chooser.EDITED)
    def show_cautions(params: Params, _edited: Any) -> tuple[list[Any], bool]:
        if params and not by_path.get(params["path"], pages[0]).shows_the_map:
            params = params | RECOMMENDED | {"start": []}
        try:
            said: list[Any] = list(map_of(params).phrases.cautions)
        except DataError:
            said = []  # the page says what is wrong
        if params.get("start"):
            said.append(address.go_button("Show the whole cohort", WHOLE_COHORT, "link"))
        cautions = [notice([part for each in said for part in (each, " ")], "caution")] if said else []
        return cautions, params.get("study") not in (REAL_HCC, SIMULATED_HCC) or hcc_at_hand()

    @app.callback(
        Output("download-status", "children"),
        address.GO,
        Input("get-hcc", "n_clicks"),
        running=[
            (Output("get-hcc", "disabled"), True, False),
            (Output("get-hcc", "children"), "Downloading…", _GET_HCC),
        ],
        prevent_initial_call=True,
    )
    def get_real_cohort(_clicks: int) -> tuple[Any, Any]:
        try:
            download_hcc()
        except DataError as error:
            return notice(str(error), "error"), no_update
        return None, {"study": REAL_HCC, "fresh": True, "reload": True}


def log_failure(error: Exception) -> None:
    """Log where a request failed but not its message, which could quote patient data."""
    if not isinstance(error, DataError):
        frames = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger("survpath").error("%s in a request\n%s", type(error).__name__, frames)


def report_failure(error: Exception) -> None:
    log_failure(error)
    message = str(error) if isinstance(error, DataError) else "Something went wrong, so this page may be out of date."
    set_props("failure", {"children": notice(message, "error")})


def _frame() -> dmc.MantineProvider:
    header = [
        html.Span([html.Img(src="/assets/logo.svg", alt=""), "survpath"], className="brand"),
        html.Nav(id="navigation"),
        html.Button(_GET_HCC, id="get-hcc", className="button", hidden=True),
        *study_chooser.chooser(),
        tour.start_button(),
        *reporting.buttons(),
    ]
    return dmc.MantineProvider(
        html.Div(
            [
                html.Header(header, className="masthead"),
                html.Div([html.Div(id=name) for name in ("cautions", "download-status", "failure")], role="status"),
                html.Main(html.P("Drawing the map…", className="waiting"), id="page"),
                *tour.bar(),
                *downloads.dialog(),
                dcc.Store("opening-study", data=study_chooser.address_of(opening_study())),
                *address.install(),
                *_ROUTE.stores(),
                *_MAP.stores(),
            ],
            className="shell",
        ),
        theme=_THEME,
        forceColorScheme="light",
    )


def _tab(page: Page, current: str) -> html.A:
    marked: dict[str, Any] = {"aria-current": "page"} if page.path == current else {}
    return address.link(page.title, page.path, {"view": None}, **marked)


def _dead_end(message: str, study: str, *buttons: html.Button) -> html.Div:
    way_out = address.link("Go to the map", "/", study_chooser.address_of(study), "button")
    return html.Div([html.P(message), *buttons, " ", way_out], className="waiting")
