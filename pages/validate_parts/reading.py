"""What the tabs of the Validate page share: the sentence with its notes, and the buttons that choose a part."""

from collections.abc import Mapping, Sequence
from typing import Any

from dash import html

from components.forms import controls
from components.layout.workbench import finding
from components.runtime.address import go_button
from components.runtime.state import State


def reading(sentence: str, cautions: Sequence[str] = (), notes: Sequence[str] = (), action: Any = None) -> list[Any]:
    """`cautions` change the reading, so they stand in view; `notes` are a click away."""
    more = html.Details([html.Summary("How this was done"), html.Ul(list(map(html.Li, notes)))], id="finding-notes")
    return [*finding(sentence, cautions, None, [action] if action else []), more if notes else None]


def current_part(parts: Mapping[str, str], state: State) -> str:
    return state.part if state.part in parts else next(iter(parts))


def part_buttons(parts: Mapping[str, str], state: State) -> html.Div:
    """Only the part on view is built, which keeps a tab quick to open."""
    current = current_part(parts, state)
    buttons = [go_button(words, {"part": key}, pressed=key == current) for key, words in parts.items()]
    return html.Div(buttons, id="parts", className="segments", role="group", **controls.named("What to show"))
