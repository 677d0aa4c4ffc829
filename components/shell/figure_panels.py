"""Figures that the tab has set aside, from any page, to be the lettered panels of one."""

from collections.abc import Callable
from string import ascii_uppercase
from typing import Any

from dash import html

from components.forms import controls
from components.runtime.address import Form, Params, go_button
from components.runtime.context import state_of
from components.runtime.state import State
from survpath.errors import DataError
from survpath.report.exhibits.base import Exhibit
from survpath.report.exhibits.panels import MOST_PANELS, lettered

_FORM = Form.lasting("panels")
_NO_PART_OF_A_FIGURE = {"tab", "forms", "files_version", "report", "tour", "panel", "fresh"}
_HOW = "Add this figure, then open the Download of another, on any page, and add that too."


def kept(state: State) -> list[Params]:
    """Each has the address and key of its figure, and never a patient."""
    return list(_FORM.values(state).get("panels", []))


def together(state: State, exhibit_at: Callable[[State, str], Exhibit]) -> Exhibit:
    exhibits = []
    for letter, panel in zip(ascii_uppercase, kept(state), strict=False):
        sent = {"address": panel["address"] | {"tab": dict(state.tab)}, "forms": state.forms}
        there = state_of(sent, state.context.pages)
        try:
            exhibits.append(exhibit_at(there, panel["key"]))
        except DataError as error:
            raise DataError(f"Panel {letter} can no longer be drawn, so remove it. {error}") from None
    return lettered(exhibits)


def fields(state: State, key: str, title: str, dialog: Form) -> list[Any]:
    """For the `dialog` that is open on one figure."""
    panels = kept(state)
    address = {name: value for name, value in state.address.items() if name not in _NO_PART_OF_A_FIGURE}
    this = {"address": address, "key": key, "title": title}

    def holding(changed: list[Params]) -> Params:
        opened = dialog.values(state) | {"in_panels": len(changed) > 1}
        return {"forms": _FORM.holding(panels=changed)["forms"] | dialog.holding(**opened)["forms"]}

    rows = []
    for index, (letter, panel) in enumerate(zip(ascii_uppercase, panels, strict=False)):
        others = [*panels[:index], *panels[index + 1 :]]
        earlier = holding([*others[: index - 1], panel, *others[index - 1 :]])
        tools = [
            go_button("↑", earlier, "link remove", **controls.named(f"Move panel {letter} up")) if index else None,
            go_button("×", holding(others), "link remove", **controls.named(f"Remove panel {letter}")),
        ]
        rows.append(html.Li([html.Strong(letter), html.Span(panel["title"]), *tools]))
    may_add = this not in panels and len(panels) < MOST_PANELS
    shown = dialog.field("in_panels", False, redraws=True)
    return [
        html.Ul(rows, id="export-panels") if rows else None,
        go_button(f"Add this figure as panel {ascii_uppercase[len(panels)]}", holding([*panels, this]))
        if may_add
        else None,
        controls.switch("Save the panels as one figure", shown) if len(panels) > 1 else html.P(_HOW, className="hint"),
    ]
