"""The frame of a page that answers one question: choices on the left; a finding, tabs and exhibits on the right."""

from collections.abc import Mapping, Sequence
from typing import Any

from dash import html

from components.forms.controls import named
from components.layout.widgets import notice
from components.runtime.address import Params, go_button
from components.runtime.state import State
from survpath.paths.phrases import Phrases


def workbench(title: str, choices: list[Any], results: Any) -> html.Div:
    side = html.Aside([html.H1(title), *choices], className="panel choices", **named(title))
    return html.Div([side, html.Div(results, className="results")], className="workbench")


def finding(sentence: str, cautions: Sequence[str], action: Any, offers: Sequence[Any] = ()) -> list[Any]:
    """The answer in one sentence, with what must be read beside it."""
    head = html.Div([html.P(sentence, id="finding"), action], className="finding")
    remarks = [html.Ul([html.Li(caution) for caution in cautions], id="finding-cautions")] if cautions else []
    return [head, *remarks, *([html.Div(list(offers), className="actions")] if offers else [])]


def answer(tabs: html.Div, action: Any, tiles: Sequence[Any], reading: list[Any], cards: Sequence[Any]) -> list[Any]:
    """Large figures and the first exhibit, with a `finding` beside them; then the other exhibits."""
    return [html.Div([tabs, action], className="answer-head"), *lead(tiles, reading, cards)]


def lead(tiles: Sequence[Any], reading: list[Any], cards: Sequence[Any], beside: int = 1) -> list[Any]:
    """An `answer` without its tabs. `beside` is the number of exhibits that stand beside the sentence."""
    shown = [card for card in cards if card is not None]
    first = [html.Div(reading, className="reading"), html.Div(shown[:beside], className="exhibits")]
    return [
        html.Div(list(tiles), id="headline", className="tiles") if tiles else None,
        html.Div(first, className="lead"),
        html.Div(shown[beside:], className="exhibits"),
    ]


def own_cautions(cautions: Sequence[str], phrases: Phrases) -> list[str]:
    """Without the map's, which stand above every page."""
    return [caution for caution in cautions if caution not in phrases.cautions]


def current_view(views: Mapping[str, str], state: State) -> str:
    return state.view if state.view in views else next(iter(views))


def view_tabs(views: Mapping[str, str], current: str) -> html.Div:
    tabs = [go_button(name, {"view": view}, "view-tab", pressed=view == current) for view, name in views.items()]
    return html.Div(tabs, className="tabs")


def problem(message: str, reset: Params) -> html.P:
    return notice([f"{message} ", go_button("Start again", reset, "link")], "error")
