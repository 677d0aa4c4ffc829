"""Colour a map by any column, and find the nodes that use a variable."""

from typing import Any

from dash import html

from components.forms import controls
from components.layout.widgets import swatch
from components.runtime.address import bound, go_button
from components.runtime.state import State
from components.state.maps import column_options, map_of
from survpath import formatting
from survpath.cohort.cohort import MAX_LEVELS, Cohort
from survpath.cohort.column_values import values_of
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.paths.tree import Node
from survpath.report.charts.map_colouring import Colouring, colouring

_NONE = "(none)"  # the first choice of each list


def colours_of(model: Map, state: State) -> Colouring | None:
    """None for the colours of survival."""
    if not _can_colour(model.cohort, state.colour_by):
        return None
    return colouring(model, state.colour_by, _level(model.cohort, state))


def found(model: Map, state: State) -> list[Node]:
    return model.nodes_using(state.uses) if state.uses and isinstance(model, SurvivalPath) else []


def colour_key(colours: Colouring) -> html.Span:
    steps = [html.Span([swatch(step.colour), step.name]) for step in colours.key]
    return html.Span([f"{colours.title}:", *steps], id="colour-key")


def found_key(model: Map, state: State) -> list[Any]:
    if not found(model, state):
        return []
    clear = go_button("Clear", {"uses": None}, "link", **controls.named("Clear the search"))
    return [html.Span([f"Outlined: forks on {model.cohort.label(state.uses).text} ", clear], id="found-key")]


def form(state: State) -> list[Any]:
    try:
        model = map_of(state)
    except DataError:
        return []  # the map says what is wrong
    finding = html.Div(_finding(model, state)) if isinstance(model, SurvivalPath) else None
    return [html.Div(_colour_fields(model, state), className="stack"), finding]


def _colour_fields(model: Map, state: State) -> list[Any]:
    cohort = model.cohort
    columns = column_options(cohort, lambda name: _can_colour(cohort, name))
    options = [{"value": _NONE, "label": model.phrases.survival_heading}, *columns]
    fields = [controls.select("Colour by", options, bound("colour_by", _NONE), searchable=len(cohort.variables) > 20)]
    if not _can_colour(cohort, state.colour_by):
        return fields
    if levels := values_of(cohort, state.colour_by).levels:
        tie = bound("colour_level", levels[0]) | {"entry": state.colour_by}
        fields.append(controls.select("The share with", list(levels), tie))
    return [*fields, html.P("Each card gives the column at its own visit, where it is known.", className="hint")]


def _finding(model: SurvivalPath, state: State) -> list[Any]:
    used = {node.fork.variable: model.phrases.variable(node.fork) for node in model.tree if node.fork}
    options = {_NONE: "No variable", **dict(sorted(used.items(), key=lambda item: item[1]))}
    nodes = found(model, state)
    rows = [html.Li(go_button(model.phrases.title(node), {"node": node.id}, "link"), key=node.id) for node in nodes]
    return [
        html.H3("Find"),
        controls.select("The nodes that use", options, bound("uses", _NONE)),
        html.P(formatting.count(len(nodes), "node") if nodes else "", className="hint", role="status"),
        html.Ul(rows, id="found", className="groups") if rows else None,
    ]


def _can_colour(cohort: Cohort, name: str) -> bool:
    """A column of many texts, such as names, has no share worth a colour, and its values must stay out of addresses."""
    if not any(name in table for table in (cohort.variables, cohort.treatments, cohort.extras)):
        return False
    values = values_of(cohort, name)
    return values.kind != "category" or 0 < len(values.levels) <= MAX_LEVELS


def _level(cohort: Cohort, state: State) -> str | None:
    levels, chosen = values_of(cohort, state.colour_by).levels, state.colour_level.get(state.colour_by)
    return chosen if chosen in levels else next(iter(levels), None)
