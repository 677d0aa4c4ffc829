"""The actions that change a map's edits. Each gives a new address; `assets/steering.js` keeps those to undo."""

from collections.abc import Sequence
from typing import Any

from dash import html

from components.runtime.actions import action
from components.runtime.address import Form, Params
from components.runtime.state import State
from components.state.maps import paths_of, settings_of, start_of, study_of
from survpath.errors import DataError
from survpath.paths.edits import DECIDING, WORDING, EditResult, Plain, plain_edits
from survpath.paths.model import SurvivalPath
from survpath.typed import NumberRule

PROBLEM = "steering-problem"
# What is open in the steering panel: a `variable`, or the suggested `merges`; and what is being tried with it.
OPEN = Form("steering")


def trial_field(node: str, variable: str) -> str:
    """The form's field for the cutoff, as text, or the levels that are being tried."""
    return f"trying {node} {variable}"


def trial(state: State, node: str, variable: str) -> Params:
    """What is being tried, as the `cutoff` or `levels` of a fork; empty if nothing is."""
    given = OPEN.values(state).get(trial_field(node, variable))
    if isinstance(given, list):
        return {"levels": given} if given else {}
    return {"cutoff": NumberRule().read(str(given))} if str(given or "").strip() else {}


@action(PROBLEM)
def add(state: State, edit: Plain) -> Params:
    return _added(state, edit)


@action(PROBLEM)
def fork_as_tried(state: State, edit: Plain) -> Params:
    """`edit` is the fork that was on view before anything was tried."""
    tried = trial(state, edit["node"], edit["variable"])
    return _added(state, {key: edit[key] for key in ("do", "node", "variable")} | tried if tried else edit)


@action(PROBLEM)
def merge_with(state: State, node: str, value: str) -> Params:
    return _added(state, {"do": "merge", "nodes": [node, value]})


@action(PROBLEM)
def word(state: State, do: str, node: str, value: str) -> Params:
    """A name or a note. An emptied box removes it."""
    edit = {"do": do, "node": node, "text": value}
    return _added(state, edit) if value.strip() else _leaving(state, _not_replaced_by(edit, state))


@action()
def remove(state: State, edit: Plain) -> Params:
    return _leaving(state, [each for each in _edits(state) if each != edit])


def removable(result: EditResult, words: Any) -> html.Li:
    """For a list of edits."""
    button = remove.button("×", "link remove", f"Remove the edit: {result.words}", edit=result.edit)
    return html.Li([html.Div(words), button], key=repr(result.edit))


def _added(state: State, given: Plain) -> Params:
    [edit] = plain_edits([given])
    edits = [*_not_replaced_by(edit, state), edit]
    model = _fitted(state, edits)
    result = model.edit_results[-1]
    if not result.applied:
        raise DataError(f"This edit does not apply: {result.words}. {result.reason}")
    selection = {"node": result.nodes[0]} if edit["do"] == "merge" else _kept_selection(state, model)
    return {"edits": edits, **selection}


def _leaving(state: State, edits: list[Plain]) -> Params:
    return {"edits": edits, **_kept_selection(state, _fitted(state, edits))}


def _not_replaced_by(edit: Plain, state: State) -> list[Plain]:
    """A node has one fork and one name, so a second try takes the place of the first."""
    rivals: Sequence[str] = DECIDING if edit["do"] in DECIDING else [edit["do"]] if edit["do"] in WORDING else []
    return [
        each for each in _edits(state) if each != edit and not (each["do"] in rivals and each["node"] == edit["node"])
    ]


def _kept_selection(state: State, model: SurvivalPath) -> Params:
    """A selected node that is gone hands the selection to the last one on its path that is left."""
    before = paths_of(state)
    paths = [before.node(key).path for key in state.nodes if key in before]
    left = [next(node.id for node in reversed(path) if node.id in model) for path in paths]
    return {} if tuple(left) == state.nodes else {"node": ",".join(dict.fromkeys(left)) or None}


def _edits(state: State) -> list[Plain]:
    return plain_edits(settings_of(state)["edits"])


def _fitted(state: State, edits: list[Plain]) -> SurvivalPath:
    """The study keeps this fit for the view that follows."""
    return study_of(state).fit(start_of(state), **settings_of(state) | {"edits": edits})
