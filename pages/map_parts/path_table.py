"""The table of whole paths, under the map. A row selects its last node, and a selected node marks its rows."""

from typing import Any

from dash import html

from components.forms.controls import named
from components.runtime.address import go_button
from components.runtime.markup import element
from components.runtime.parts import part
from components.runtime.state import State
from components.shell.downloads import table_buttons
from components.state.maps import map_of, nodes_of
from pages.map_parts import tree
from survpath.errors import DataError
from survpath.paths.model import SurvivalPath
from survpath.paths.tree import Node
from survpath.report.charts.map_layout import ways_to
from survpath.report.exhibits.base import map_exhibits
from survpath.tables import Table


@part
def drawer(state: State) -> html.Section | None:
    try:
        model = map_of(state)
    except DataError:
        return None  # the map says what is wrong
    if not isinstance(model, SurvivalPath):
        return None
    exhibit = map_exhibits(model)["paths"]()
    assert isinstance(exhibit.content, Table)
    back: dict[str, Any] = {"data-then-focus": "open-paths"}
    tools = [
        _folding(model, state),
        table_buttons("paths", "the paths"),
        go_button("Close", {"panel": None}, "link", **back),
    ]
    head = html.Div(
        [html.H2(f"{len(exhibit.content):,} paths"), html.Div(tools, className="links push")], className="panel-head"
    )
    body = [
        _table(model, exhibit.content, set(nodes_of(model, state.nodes))),
        html.P(exhibit.caption, className="hint"),
    ]
    return html.Section([head, html.Div(body, className="table-holder")], id="paths", **named("Paths"))


def _folding(model: SurvivalPath, state: State) -> html.Button | None:
    changes = tree.folding_runs(model, state)
    return go_button("Fold the runs of “No split”", changes, "link") if changes else None


def _table(model: SurvivalPath, table: Table, selected: set[Node]) -> html.Table:
    table = table.without("id", "visit", "rejoined", "label", "note", model.cohort.endpoint.count_key)
    texts = dict(zip(model.path_ends, table.text_rows(), strict=True))
    ends = sorted(texts, key=lambda end: -len(end.group))
    marked = [end for end in ends if not selected.isdisjoint(ways_to(end, model.tree))]
    first = next((end for end in marked if end in selected), marked[0] if marked else None)
    # The figures that matter most stand before the sentence, so that a narrow window shows them.
    names = [column.name for column in table.columns]
    leading = [names.index(name) for name in ("node", "patients", "survival", "path")]
    order = leading + [index for index in range(len(names)) if index not in leading]
    rows = []
    for end in ends:
        name, *others = (texts[end][index] for index in order)
        select = go_button(name, {"node": end.id}, "link", pressed=end in selected, **named(f"Path to {name}"))
        passes = html.Span(" passes the selection", className="visually-hidden") if end in marked else None
        reveal = element("Reveal", key=",".join(sorted(node.id for node in selected))) if end is first else None
        cells = [html.Th([select, passes, reveal], scope="row"), *map(html.Td, others)]
        rows.append(html.Tr(cells, className="marked" if end in marked else "", key=end.id))
    headings = html.Tr([html.Th(table.headings[index], scope="col") for index in order])
    return html.Table([html.Thead(headings), html.Tbody(rows)], className="table")
