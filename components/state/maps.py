"""What the address asks for: a study, its map and some of its nodes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from components.runtime.address import Params
from components.runtime.state import State
from survpath.cohort.cohort import Cohort
from survpath.cohort.conditions import Condition
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.settings import MapSettings, RiskSettings, Settings
from survpath.paths.tree import Node
from survpath.report.charts.map_cards import column_heading
from survpath.report.charts.palette import GROUP_COLOURS
from survpath.workspace import store
from survpath.workspace.studies import Study, open_study

_WINDOW = ("window_left", "window_right")
_PLAIN_SETTINGS = tuple(name for name in Settings.model_fields if name != "window")
SETTING_PARAMS = (*_PLAIN_SETTINGS, *_WINDOW)
SAVED_PARAMS = ("endpoint", "model", *SETTING_PARAMS, "tiers")  # those that a study remembers
MAP_PARAMS = ("start", *SAVED_PARAMS)  # with the study, all that decides the map
RISK = "risk"  # the value of `model` that asks for the risk map
# The change of address that forgets every choice of nodes, since those of one map mean nothing on another.
NO_NODES = dict.fromkeys(["node", "at", "groups", "reference", "focus", "toggled"])
WHOLE_COHORT = {"start": None} | NO_NODES
MOST_SELECTED = len(GROUP_COLOURS)


def study_of(state: State) -> Study:
    return state.context.study or open_study(state.study, state.endpoint)


def saved_studies(state: State, shelf: str = store.STUDIES) -> list[store.Entry]:
    state.watch_files()
    return store.entries(shelf)


def map_of(state: State) -> Map:
    """The map that the address asks for."""
    return fitted_map(state, start_of(state))


def fitted_map(state: State, start: tuple[Condition, ...], **changes: Any) -> Map:
    """That kind of map from another start, and with changes to its settings."""
    study = study_of(state)
    settings = settings_of(state) | changes
    if state.model != RISK:
        return study.fit(start, **settings)
    shared = {name: settings[name] for name in MapSettings.model_fields}
    return study.fit_risk(start, **shared, tiers=tiers_of(state))


def paths_of(state: State) -> SurvivalPath:
    """The survival paths, even if the risk map is on view."""
    return study_of(state).fit(start_of(state), **settings_of(state))


def whole_map_of(state: State) -> SurvivalPath:
    """The survival paths of the whole cohort, whichever map the address asks for."""
    return study_of(state).fit(**settings_of(state))


def settings_of(state: State) -> Params:
    """Every setting of the map that the address asks for, not yet checked."""
    defaults = study_of(state).settings
    left, right = defaults["window"]
    if state.window_left is not None:
        left = state.window_left
    if state.window_right is not None:
        right = state.window_right
    return {**defaults, **given_params(state, _PLAIN_SETTINGS), "window": (left, right)}


def tiers_of(state: State) -> Any:
    """Not yet checked."""
    return RiskSettings.model_fields["tiers"].default if state.tiers is None else state.tiers


def given_params(state: State, names: Iterable[str]) -> Params:
    """Of some `MAP_PARAMS`, those that the address gives."""
    values = {name: getattr(state, name) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def start_of(state: State) -> tuple[Condition, ...]:
    return () if state.start is None else conditions_of(state.start)


def conditions_of(given: object) -> tuple[Condition, ...]:
    if not isinstance(given, list) or not all(isinstance(each, dict) for each in given):
        raise DataError("The condition in this link cannot be read.")
    return tuple(Condition(**each) for each in given)


def setting_defaults(study: Study) -> Params:
    """The value of each setting's parameter when the address leaves it out."""
    return RiskSettings().model_dump(include={"tiers"}) | _as_params(study.settings)


def saved_params(study: Study) -> Params:
    """The parameters that bring back the study's last map."""
    record = study.record
    defaults = setting_defaults(study) | {"model": "paths", "endpoint": None}
    saved = _as_params(record.settings.model_dump()) | {"model": record.model, "tiers": record.tiers}
    saved["endpoint"] = study.opening_endpoint
    return {name: saved[name] for name in SAVED_PARAMS if saved[name] != defaults[name]}


def _as_params(settings: Mapping[str, Any]) -> Params:
    return {**settings, **dict(zip(_WINDOW, settings["window"], strict=True))}


def nodes_of(model: Map, ids: Iterable[str]) -> list[Node]:
    """The listed nodes that this map has. Other settings may have grown other nodes."""
    return [model.node(key) for key in ids if key in model]


def seen_once(model: Map) -> bool:
    """Carrying values gives even a one-visit cohort further slices."""
    return model.cohort.seen_once and len(model.slice_sizes) == 1


def opening_node(model: Map) -> Node:
    root = model.tree[0]
    return root.children[0] if root.children else root


def first_fork(model: Map) -> list[Node]:
    """The earliest nodes that the map tells apart; on a map with no fork, the opening node."""
    return next((node.family for node in model.tree if node.siblings), [opening_node(model)])


def selection_of(model: Map, state: State) -> list[Node]:
    """In the map's order, so that a node's colour does not depend on which was clicked first."""
    selected = nodes_of(model, state.nodes)[:MOST_SELECTED]
    return sorted(selected, key=model.tree.index) or [opening_node(model)]


def focus_of(model: Map, state: State) -> Node | None:
    """The node whose branch is shown alone. A risk map's paths rejoin, so it has no such branch."""
    if isinstance(model, RiskMap):
        return None
    return next(iter(nodes_of(model, state.focus)), None)


def with_siblings(selected: Sequence[Node]) -> list[Node]:
    """The nodes whose curves are drawn: a single node stands beside its siblings."""
    return list(selected[0].family if len(selected) == 1 else selected)


def node_options(model: Map) -> list[dict[str, Any]]:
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
