"""The saved studies, and what can be done with one as a whole."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html, no_update

from components.address import ADDRESS, Params, Watch, request_button
from components.study_chooser import EDITED, LOOKED, address_of, announce
from components.transfers import export_link
from components.view import study_of
from components.widgets import two_lines
from survpath.workspace import drafts, edits, store
from survpath.workspace.record import LONGEST_NAME
from survpath.workspace.studies import Study, example_titles, fault_of, opening_study

_STUDY = Watch("study-list", ["study"])


def listing() -> html.Div:
    return html.Div([html.Div(id="study-list"), *_STUDY.stores()])


def heading(study: Study) -> html.Div:
    """The open study's name, which can be typed over, and its buttons."""
    buttons: list[Any] = [action("Duplicate", "duplicate", study.key)]
    if study.is_example:
        name: Any = html.H2([study.record.name, html.Small("An example: changing it makes your own copy")])
    else:
        name = dmc.TextInput(
            id="study-name", value=study.record.name, debounce=True, inputProps={"maxLength": LONGEST_NAME},
            className="study-name", **{"aria-label": "Name of the study"},
        )  # fmt: skip
        buttons += [export_link(study.key), action("Delete", "delete", study.key)]
    return html.Div([name, html.Div(buttons, className="actions")], className="study-head")


def action(label: Any, verb: str, key: str, class_name: str = "button", **props: Any) -> html.Button:
    return request_button(label, "study-action", {"verb": verb, "key": key}, class_name, **props)


def ways_out(key: str) -> list[html.Button]:
    """For a link to a study that cannot be opened."""
    if store.is_on(store.DELETED, key):
        return [action("Undo the deletion", "restore", key)]
    return [action("Delete it", "delete", key)] if store.is_on(store.STUDIES, key) else []


@callback(Output("study-list", "children"), _STUDY.input, EDITED, LOOKED)
def show_list(params: Params | None, *_signals: Any) -> Any:
    def opener(key: str, title: str, detail: str = "") -> html.Li:
        marked: dict[str, Any] = {"aria-current": "true"} if key == (params or {}).get("study") else {}
        return html.Li(action(two_lines(title, detail), "open", key, "study", **marked))

    def own(entry: store.Entry) -> html.Li:
        if entry.record and not fault_of(entry):
            return opener(entry.key, entry.title, f"Saved {entry.record.saved.astimezone():%d %b %Y, %H:%M}")
        remove = action("Delete", "delete", entry.key, "link", **_named(f"Delete {entry.title}"))
        return html.Li([*two_lines(entry.title, fault_of(entry)), remove], className="damaged")

    def deleted(entry: store.Entry) -> html.Li:
        undo = action("Undo", "restore", entry.key, "link", **_named(f"Undo the deletion of {entry.title}"))
        erase = action("Erase for good", "erase", entry.key, "link", **_named(f"Erase {entry.title} for good"))
        return html.Li([entry.title, html.Div([undo, erase], className="actions spread")], className="deleted")

    sections = {
        "Your studies": [own(entry) for entry in store.entries()],
        f"Deleted, kept for {store.DAYS_KEPT[store.DELETED]} days": list(map(deleted, store.entries(store.DELETED))),
        "Examples": [opener(key, title) for key, title in example_titles().items()],
    }
    return [html.Div([html.H3(name), html.Ul(items, className="studies")]) for name, items in sections.items() if items]


@callback(Input("study-action", "data"), State(ADDRESS, "data"), prevent_initial_call=True)
def act(request: Params, address: Params) -> None:
    key, changes = request["key"], {}
    is_open = key == address.get("study")
    match request["verb"]:
        case "open":
            changes = address_of(key)
        case "duplicate":
            changes = {"study": edits.duplicate(study_of({"study": key}))}
        case "read again":
            changes = {"draft": drafts.read_again(study_of({"study": key}))}
        case "delete":
            store.delete(key)
            changes = address_of(opening_study()) | {"path": "/data"} if is_open else {}
        case "restore":
            store.restore(key)
            changes = {"reload": True} if is_open else address_of(key)
        case "erase":
            store.erase(key)
    announce(**changes)


@callback(
    Output("study-name", "error"), Input("study-name", "value"), State(ADDRESS, "data"), prevent_initial_call=True
)
def rename(name: str, address: Params) -> Any:
    if not name.strip():
        return "A study needs a name."
    if name.strip() == (study := study_of(address)).record.name:
        return no_update
    announce(study, edits.rename(study, name))
    return None


def _named(description: str) -> dict[str, Any]:
    return {"aria-label": description}
