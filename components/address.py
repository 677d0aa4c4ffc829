"""The address holds the study, the settings and the selection; `assets/address.js` keeps it and the page in step.

Controls and buttons only change the address, and callbacks only read it. So reload, Back and bookmarks need no
code of their own, and the server keeps nothing about a tab.
"""

import json
from collections.abc import Iterable
from typing import Any

from dash import ALL, ClientsideFunction, Input, Output, State, clientside_callback, dcc, html

Params = dict[str, Any]
ADDRESS = "address"
GO = Output("go", "data", allow_duplicate=True)  # for a callback that returns changes to the address


class Watch:
    """Some of the address's parameters. A callback with `input` runs only when one of them changes."""

    def __init__(self, name: str, params: Iterable[str]) -> None:
        self._id, self._params = f"watch-{name}", list(params)
        self.input, self.state = Input(self._id, "data"), State(self._id, "data")
        names = State(f"{self._id}-names", "data")
        clientside_callback(_script("watch"), Output(self._id, "data"), Input("started", "data"), names)

    def stores(self) -> list[dcc.Store]:
        """To be placed in the layout that uses the watch."""
        return [dcc.Store(self._id), dcc.Store(f"{self._id}-names", data=[self._id, self._params])]


def bound(param: str, default: Any, prop: str = "value") -> dict[str, Any]:
    """Arguments that tie a control to a parameter. A value equal to the default is left out of the address."""
    # Dash cannot parse an id with a dot in it.
    return {"id": {prop: param, "default": json.dumps(default).encode().hex()}, prop: default}


def typed(param: str, default: Any) -> dict[str, Any]:
    """`bound` for a box that is typed in: its value counts after a pause, or at the user's next click."""
    return bound(param, default) | {"data-typed": "true"}


def go(**changes: Any) -> dict[str, Any]:
    """Arguments that make any HTML element change the address when clicked. None removes a parameter."""
    return {"data-go": json.dumps(changes)}


def go_button(
    label: Any,
    changes: Params,
    class_name: str = "button",
    *,
    pressed: bool | None = None,
    keys: str = "",
    **props: Any,
) -> html.Button:
    """`pressed` shows whether it is the current choice; `keys` lists keys that also press it."""
    props |= ({} if pressed is None else {"aria-pressed": json.dumps(pressed)}) | ({"data-keys": keys} if keys else {})
    return html.Button(label, className=class_name, type="button", **go(**changes), **props)


def request_button(label: Any, store: str, request: Params, class_name: str = "button", **props: Any) -> html.Button:
    """A button that puts a request in a store, for a callback to act on."""
    props["data-request"] = json.dumps([store, request])
    return html.Button(label, className=class_name, type="button", **props)


def link(label: Any, path: str, changes: Params | None = None, class_name: str = "", **props: Any) -> html.A:
    """A link to another page that keeps the study and its settings."""
    return html.A(label, href=path, className=class_name, **go(**(changes or {}), path=path), **props)


def install() -> list[dcc.Store]:
    """The stores that the shell must hold: the address, changes to it, whether it was read, and the tab's own."""
    return [dcc.Store(ADDRESS), dcc.Store("go"), dcc.Store("started"), dcc.Store("tab", storage_type="session")]


def _script(name: str) -> ClientsideFunction:
    return ClientsideFunction("address", name)


clientside_callback(
    _script("start"), Output(ADDRESS, "data"), Output("started", "data"), Input("opening-study", "data")
)
clientside_callback(_script("follow"), Input("go", "data"), prevent_initial_call=True)
for _prop in ("value", "checked"):
    _controls = {_prop: ALL, "default": ALL}
    clientside_callback(_script("bind"), Output(_controls, _prop), Input(_controls, _prop))
