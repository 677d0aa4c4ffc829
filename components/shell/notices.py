"""What the frame must say about the cohort and its map, on every page."""

from typing import Any

from dash import html

from components.layout.widgets import notice
from components.runtime.actions import action
from components.runtime.address import Params, go_button, link
from components.runtime.context import page_at
from components.runtime.parts import part
from components.runtime.state import State
from components.state.maps import WHOLE_COHORT, fitted_map, map_of
from survpath.cohort.hcc import download_hcc
from survpath.errors import DataError
from survpath.paths.settings import RECOMMENDED
from survpath.similar.phrases import ChancePhrases
from survpath.workspace.studies import REAL_HCC, SIMULATED_HCC, hcc_at_hand


@part
def cautions(state: State) -> html.P | None:
    page = page_at(state)
    shows_the_map = page is None or page.shows_the_map
    try:
        model = map_of(state) if shows_the_map else fitted_map(state, start=(), **RECOMMENDED)
        # A page with a map of its own quotes real chances, which count every cause.
        phrases = model.phrases if shows_the_map else ChancePhrases(model.cohort, model.settings)
        sentences: list[Any] = list(phrases.cautions)
    except DataError:
        sentences = []  # the page says what is wrong
    if sentences and model.cohort.sets and (state.path, state.view) != ("/validate", "sets"):
        sentences.append(link("See the test sets", "/validate", {"view": "sets"}, "link"))
    if shows_the_map and state.start:
        sentences.append(go_button("Show the whole cohort", WHOLE_COHORT, "link"))
    if offer := _offer_of_hcc(state):
        sentences.append(offer)
    if not sentences:
        return None
    return notice([piece for sentence in sentences for piece in (sentence, " ")], "caution")


def _offer_of_hcc(state: State) -> html.Button | None:
    state.watch_files()
    if state.study not in (REAL_HCC, SIMULATED_HCC) or hcc_at_hand():
        return None
    return html.Button("Get the real HCC cohort (145 kB)", id="get-hcc", className="link", **get_real_cohort.on_click())


@action()
def get_real_cohort(_state: State) -> Params:
    download_hcc()
    return {"study": REAL_HCC, "fresh": True}
