"""Choose the groups to compare: nodes, filters, the levels of a column, and everyone else."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html, no_update, set_props

from components import saved_groups
from components.address import ADDRESS, GO, Params, Watch, go_button
from components.condition_form import ConditionForm
from components.questions import group_specs, groups_param
from components.view import MAP_PARAMS, column_options, map_of, node_options
from components.widgets import problem_slot, problems_in, swatch, two_lines
from survpath import text
from survpath.cohort.known import values_of
from survpath.compare.comparison import Comparison
from survpath.compare.specs import MAX_GROUPS, EveryoneElse, GroupSpec, groups_of, one_by_one, parse_specs
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.comparison_exhibits import named
from survpath.workspace.studies import Study

_FILTER = ConditionForm("filter")
_MAP = Watch("group-form", MAP_PARAMS)
_FIRST_MET = "first met"
_PROBLEM = "group-problem"


def form(study: Study) -> html.Div:
    cohort, small = study.cohort, {"size": "xs"}
    with_levels = column_options(
        cohort, lambda name: len(values_of(cohort, name).distinct) <= MAX_GROUPS or values_of(cohort, name).is_discrete
    )
    panels = {
        "Node": [dmc.Select(id="add-node", label="Add a node", placeholder="Search the map", searchable=True, **small)],
        "Filter": [
            _FILTER.layout(study),
            dmc.Select(id="filter-slice", label="Judged at", value="1", allowDeselect=False, **small),
            html.Button("Add this group", id="add-filter", className="button primary"),
        ],
        "Column": [
            dmc.Select(
                id="levels-column", label="A group for each level of", data=with_levels, searchable=True, **small
            ),
            dmc.Select(id="levels-among", label="Among", value="1", allowDeselect=False, searchable=True, **small),
            html.Button("Compare these levels", id="add-levels", className="button primary"),
        ],
        "Saved": saved_groups.panel(),
    }
    tabs = dmc.Tabs(
        [
            dmc.TabsList([dmc.TabsTab(name, value=name, px=8) for name in panels], grow=True),
            *(dmc.TabsPanel(html.Div(parts, className="stack"), value=name, pt=8) for name, parts in panels.items()),
        ],
        value="Node",
    )
    return html.Div([tabs, problem_slot(_PROBLEM), *saved_groups.dialog(), *_MAP.stores()])


def group_list(model: Map, specs: Sequence[GroupSpec], result: Comparison | None) -> list[Any]:
    """Each group with its size, and buttons to remove it or make it the reference."""
    items, position = [], 0
    colours = named(result.groups) if result else ()
    for spec in specs if result else ():
        assert result is not None
        others = groups_param([other for other in specs if other is not spec])
        for alone in one_by_one(model, spec):
            group = result.groups[position]
            role = (
                "reference"
                if position == result.reference
                else go_button("make reference", {"reference": position}, "link")
            )
            detail = [text.count(len(group), "patient"), *([" · ", role] if len(result.groups) > 1 else [])]
            detail += saved_groups.save_link(alone, group.name)
            named_as: dict[str, Any] = {"aria-label": f"Remove {group.name}"}
            remove = go_button("×", others, "link remove", **named_as)
            items.append(html.Li([swatch(colours[position].colour), html.Div(two_lines(group.name, detail)), remove]))
            position += 1
    actions = [go_button("Remove all", groups_param([]), "link")] if specs else []
    if specs and position < MAX_GROUPS and not any(isinstance(spec, EveryoneElse) for spec in specs):
        actions.insert(0, go_button("Add everyone else", groups_param([*specs, EveryoneElse()]), "link"))
    return [html.Ul(items, className="groups"), html.Div(actions, className="actions spread")]


@callback(Output("add-node", "data"), Output("filter-slice", "data"), Output("levels-among", "data"), _MAP.input)
def offer_nodes_and_slices(params: Params) -> Any:
    try:
        model = map_of(params)
    except DataError:
        return no_update  # the page says what is wrong
    slices = [{"value": str(k), "label": model.phrases.heading(k)} for k in range(1, len(model.slice_sizes) + 1)]
    everyone = [{**option, "label": f"All patients at {option['label'].lower()}"} for option in slices]
    nodes = node_options(model)
    when = [*slices, {"value": _FIRST_MET, "label": "The first slice that meets it"}]
    return nodes, when, [{"group": "Slices", "items": everyone}, *nodes[1:]]


@callback(GO, Input("add-node", "value"), State(ADDRESS, "data"), prevent_initial_call=True)
@problems_in(_PROBLEM)
def add_node(node: str | None, address: Params) -> Any:
    if not node:
        return no_update
    set_props("add-node", {"value": None})  # a refused node too, so that it can be chosen again
    return _with(address, {"kind": "node", "node": node})


@callback(
    GO,
    *_FILTER.reset,
    Input("add-filter", "n_clicks"),
    State("filter-slice", "value"),
    State(ADDRESS, "data"),
    *_FILTER.states,
    prevent_initial_call=True,
)
@_FILTER.shows_problems
def add_filter(clicks: int | None, when: str, address: Params, *state: Any) -> Any:
    if not clicks:
        return no_update
    spec = {"kind": "filter", "conditions": _FILTER.conditions(address, *state)}
    return _with(address, spec | {"slice": None if when == _FIRST_MET else int(when)}), [], None


@callback(
    GO,
    Input("add-levels", "n_clicks"),
    State("levels-column", "value"),
    State("levels-among", "value"),
    State(ADDRESS, "data"),
    prevent_initial_call=True,
)
@problems_in(_PROBLEM)
def compare_levels(clicks: int | None, column: str | None, among: str, address: Params) -> Any:
    if not clicks:
        return no_update
    if not column:
        raise DataError("Choose a column first.")
    spec = {"kind": "levels", "column": column} | ({"slice": among} if among.isdigit() else {"node": among})
    return _with(address | groups_param([]), spec)


@callback(GO, saved_groups.ADD, State(ADDRESS, "data"), prevent_initial_call=True)
@problems_in(_PROBLEM)
def add_saved(request: Params | None, address: Params) -> Any:
    if not request:
        return no_update
    if (request["spec"].get("node") or "root") not in map_of(address):
        raise DataError(f"“{request['name']}” belongs to a node that the map does not have with these settings.")
    return _with(address, request["spec"])


def _with(address: Params, spec: Params) -> Params:
    model = map_of(address)
    specs = list(dict.fromkeys([*group_specs(model, address), *parse_specs([spec])]))
    if len(groups_of(model, specs)) > MAX_GROUPS:
        raise DataError(f"At most {MAX_GROUPS} groups can be compared. Remove one first.")
    return groups_param(specs)
