"""What the address asks for: a study, its map and some of its nodes."""

from typing import Any

from dash.exceptions import PreventUpdate

from components.address import Params
from survpath.paths.model import SurvivalPath
from survpath.paths.settings import Settings
from survpath.paths.tree import Node
from survpath.report.palette import GROUP_COLOURS
from survpath.workspace.studies import Study, open_study

_WINDOW = ("window_left", "window_right")
SETTING_PARAMS = (*(name for name in Settings.model_fields if name != "window"), *_WINDOW)
MAP_PARAMS = ("study", *SETTING_PARAMS)
MOST_SELECTED = len(GROUP_COLOURS)


def study_of(params: Params | None) -> Study:
    if params is None:  # the address has not been read yet
        raise PreventUpdate
    return open_study(str(params.get("study")))


def map_of(params: Params) -> SurvivalPath:
    study = study_of(params)
    changes = {name: params[name] for name in Settings.model_fields if name in params}
    window = tuple(params.get(name, own) for name, own in zip(_WINDOW, study.settings["window"], strict=True))
    return study.fit(**changes, window=window)


def setting_defaults(study: Study) -> Params:
    """The value of each setting's parameter when the address leaves it out."""
    return {**study.settings, **dict(zip(_WINDOW, study.settings["window"], strict=True))}


def listed(value: Any) -> list[str]:
    """A parameter that lists ids with commas."""
    return list(dict.fromkeys(str(value).split(","))) if value else []


def nodes_of(model: SurvivalPath, value: Any) -> list[Node]:
    """The listed nodes that this map has. Other settings may have grown other nodes."""
    return [model.node(key) for key in listed(value) if key in model]


def opening_node(model: SurvivalPath) -> Node:
    root = model.tree[0]
    return root.children[0] if root.children else root


def selection_of(model: SurvivalPath, params: Params) -> list[Node]:
    return nodes_of(model, params.get("node"))[:MOST_SELECTED] or [opening_node(model)]
