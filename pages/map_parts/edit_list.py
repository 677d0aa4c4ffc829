"""A map's edits: the bar over the map with undo and what they cost, and the panel that lists them."""

from typing import Any

from dash import html

from components.layout.glossary import explanation_in
from components.layout.job_bar import JobBar, PageJob
from components.layout.widgets import notice, table
from components.runtime.address import go_button
from components.runtime.markup import again, element
from components.runtime.state import State
from components.shell.downloads import table_buttons
from components.state.maps import RISK, map_of
from components.state.validations import edits_job
from pages.map_parts import editing
from survpath import formatting
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.edits import EditResult
from survpath.validate.results import Validation

_POLL = 700  # milliseconds
_HEAD_START = 0.3  # seconds


def _job_at(state: State) -> PageJob | None:
    job = edits_job(state) if state.edits and state.presented_slice is None else None
    return PageJob("Scoring the edits", job) if job else None


BAR = JobBar("edits", _job_at)


def attend(state: State) -> None:
    """The scoring starts a moment after the edit, so that it takes nothing from the redrawing of the map."""
    asked = _job_at(state)
    if asked and asked.job.status.state == "new":
        asked.job.start_after(_HEAD_START)
    elif asked:
        asked.job.wait_for()


def bar(state: State) -> tuple[html.Div | None, Validation | None]:
    """The bar, and the scores in it once there are any. With no edits it holds only what can be undone or redone."""
    if state.model == RISK:
        return None, None
    try:
        results, asked = map_of(state).phrases.edits, _job_at(state)
    except DataError:
        results, asked = [], None  # the map says what is wrong
    status = asked.job.status if asked else None
    is_active = status is not None and (status.state == "new" or status.active)
    scores = asked.job.result if asked and not is_active else None
    score: Any = None
    if is_active:
        score = ["Scoring the edits on held-out patients…", again(_POLL)]
    elif asked:
        score = _in_brief(scores) if scores else BAR.view(state)
    parts = [element("EditHistory")]
    if results:
        parts += [_opener(results, state), html.Div(score, id="edit-score", role="status")]
    return html.Div(parts, id="edit-bar"), scores


def panel(state: State, scores: Validation | None) -> list[Any]:
    try:
        model = map_of(state)
    except DataError:
        return []  # the map says what is wrong
    if not model.phrases.edits:
        return [html.P("This map has no edits. On a survival path, open a node and press Steer.")]
    rows = [editing.removable(result, _described(model, result)) for result in model.phrases.edits]
    return [
        html.Ul(rows, id="edit-list", className="groups"),
        html.Div(
            [go_button("Remove them all", {"edits": None, "node": None}, "link"), table_buttons("edits", "the edits")],
            className="links spread",
        ),
        _in_full(model, scores) if scores else None,
    ]


def _opener(results: list[EditResult], state: State) -> html.Button:
    label = formatting.count(len(results), "edit")
    if lapsed := sum(not result.applied for result in results):
        label += f", {lapsed} not applied"
    is_open = state.panel == "edits"
    expanded: dict[str, Any] = {"aria-expanded": str(is_open).lower()}
    return go_button(label, {"panel": None if is_open else "edits"}, id="open-edits", **expanded)


def _described(model: Map, result: EditResult) -> list[Any]:
    if not result.applied:
        return [result.words, notice(f"No longer applies. {result.reason}", "caution")]
    shown = [key for key in result.nodes if key in model]
    return [go_button(result.words, {"node": ",".join(shown)}, "link") if shown else result.words]


def _in_brief(scores: Validation) -> list[Any]:
    tip: dict[str, Any] = {"data-tip": explanation_in("Harrell's C")}
    edited, automatic = (html.Strong(formatting.fixed(scores.score(key).value, 3)) for key in ("path", "automatic"))
    return [
        html.Span("Held-out C", className="term", tabIndex=0, **tip),
        *[": edited ", edited, ", automatic ", automatic, ". "],
        html.Span("A fork chosen by eye is flattered, even here.", className="hint"),
    ]


def _in_full(model: Map, scores: Validation) -> list[Any]:
    rows = [
        ["Edited", formatting.score_interval(scores.score("path"))],
        ["Automatic", formatting.score_interval(scores.score("automatic"))],
    ]
    if lead := scores.leads.get("automatic"):
        rows.append(["Automatic less edited", formatting.score_interval(lead, signed=True)])
    cautions = [html.Li(each) for each in scores.cautions if each not in model.phrases.cautions]
    return [
        html.H3("On held-out patients"),
        table(["Map", "C (95% CI)"], rows, id="edit-scores"),
        html.Ul([html.Li(scores.design), *cautions], className="notes hint"),
    ]
