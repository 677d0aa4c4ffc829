"""The caption and controls of the full-screen mode, which reveals the map slice by slice."""

import math
from typing import Any

from dash import html

from components.address import Params, go_button
from survpath import text
from survpath.paths.base import Map
from survpath.report.map_layout import shown_survival


def revealed(model: Map, params: Params) -> int | None:
    """The last slice on view; None when not presenting."""
    number = params.get("present")
    return min(max(number, 0), model.tree[-1].slice) if isinstance(number, int) else None


def caption(model: Map, number: int) -> list[Any]:
    phrases, nodes = model.phrases, [node for node in model.tree if node.slice == number]
    patients = text.count(sum(len(node.group) for node in nodes), "patient")
    known = [share for node in nodes if not math.isnan(share := shown_survival(node, model.settings.horizon))]
    shares = " to ".join(dict.fromkeys(map(text.percent, [min(known), max(known)]))) if known else ""
    outlook = f": {shares} alive {phrases.horizon} later" if shares else ""
    words = f"{patients} {phrases.spread(len(nodes))}{outlook}" if number else f"{patients}{outlook}"
    last = model.tree[-1].slice
    buttons = [
        go_button("Back", {"present": number - 1}, keys="ArrowLeft PageUp", disabled=number == 0),
        go_button(
            "Next", {"present": number + 1}, "button primary", keys="ArrowRight PageDown", disabled=number == last
        ),
        go_button("Exit", {"present": None}, keys="Escape"),
    ]
    said = html.Div([html.H2(phrases.heading(number) if number else model.cohort.name), html.P(words)], role="status")
    return [said, html.Div(buttons, className="actions")]
