"""What the address asks for: a study, its map and some of its nodes."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from dash.exceptions import PreventUpdate

from components.address import Params
from survpath.cohort.cohort import Cohort
from survpath.cohort.conditions import Condition
from survpath.errors import DataError
from survpath.paths.model import SurvivalPath
from survpath.paths.settings import Settings
from survpath.paths.tree import Node
from survpath.report.map_cards import column_heading
from survpath.report.palette import GROUP_COLOURS
from survpath.workspace.studies import Study, open_study

_WINDOW = ("window_left", "window_right")
SETTING_PARAMS = (*(name for name in Settings.model_fields if name != "window"), *_WINDOW)
MAP_PARAMS = ("study", "start", *SETTING_PARAMS)
MOST_SELECTED = len(GROUP_COLOURS)


def study_of(params: Params | None) -> Study:
    if params is None:  # the address has not been read yet
        raise PreventUpdate
    return open_study(str(params.get("study")))


def map_of(params: Params) -> SurvivalPath:
    study = study_of(params)
    changes = {name: params[name] for name in Settings.model_fields if name in params}
    window = tuple(params.get(name, own) for name, own in zip(_WINDOW, study.settings["window"], strict=True))
    return study.fit(conditions_of(params.get("start", [])), **changes, window=window)


def whole_map_of(params: Params) -> SurvivalPath:
    """The map of the whole cohort, even if the address asks for a personalised one."""
    return map_of(params | {"start": []})


def conditions_of(given: Any) -> tuple[Condition, ...]:
    if not isinstance(given, list) or not all(isinstance(each, dict) for each in given):
        raise DataError("The condition in this link cannot be read.")
    return tuple(Condition(**each) for each in given)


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
    """In the map's order, so that a node's colour does not depend on which was clicked first."""
    return sorted(nodes_of(model, params.get("node"))[:MOST_SELECTED], key=model.tree.index) or [opening_node(model)]


def with_siblings(selected: Sequence[Node]) -> list[Node]:
    """The nodes whose curves are drawn: a single node stands beside its siblings."""
    parent = selected[0].parent
    return list(parent.children if parent and len(selected) == 1 else selected)


def node_options(model: SurvivalPath) -> list[dict[str, Any]]:
    """For a list to choose from, by slice."""
    return [
        {
            "group": column_heading(model, number)[0],
            "items": [{"value": node.id, "label": model.phrases.title(node)} for node in nodes],
        }
        for number, nodes in groupby(model.tree, lambda node: node.slice)
    ]


def column_options(cohort: Cohort, suits: Callable[[str], bool] = lambda _name: True) -> list[dict[str, Any]]:
    """For a list to choose from, by role."""
    tables = {"Variables": cohort.variables, "Treatments": cohort.treatments, "Other columns": cohort.extras}
    items = {
        role: [{"value": name, "label": cohort.label(name).text} for name in table if suits(name)]
        for role, table in tables.items()
    }
    return [{"group": role, "items": options} for role, options in items.items() if options]
