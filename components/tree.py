"""The map: a scene laid out here, which `assets/tree.js` draws, pans and zooms."""

from typing import Any

from dash import ClientsideFunction, Input, clientside_callback, dcc, html

from components.address import Params
from components.presenting import revealed
from components.view import MOST_SELECTED, nodes_of, opening_node
from survpath.paths.model import SurvivalPath
from survpath.paths.tree import Node
from survpath.report import map_layout
from survpath.report.map_cards import card, column_heading
from survpath.report.map_layout import Layout
from survpath.report.palette import GREY, GROUP_COLOURS, SURVIVAL_SCALE, tint

SCENE = "tree-scene"
_HELP = (
    "Click a node to open it, shift-click to add another. Drag to pan, scroll to zoom. Arrow keys move between nodes."
)


def canvas(controls: list[Any]) -> html.Div:
    described: dict[str, Any] = {"aria-label": f"Survival-path map. {_HELP}"}
    tools = [("out", "−", "Zoom out"), ("in", "+", "Zoom in"), ("fit", "Fit", "Fit the whole map")]
    return html.Div(
        [
            html.Div(id="tree", className="tree", role="group", **described),
            html.Div([*(_tool(*tool) for tool in tools), *controls], className="tree-zoom"),
            dcc.Store(SCENE),
        ],
        className="tree-frame",
    )


def key(model: SurvivalPath) -> list[Any]:
    """What the colours and widths mean."""
    ramp = html.Span(className="ramp", style={"background": f"linear-gradient(90deg, {', '.join(SURVIVAL_SCALE)})"})
    grey = html.Span(className="swatch", style={"background": GREY})
    return [
        html.Span([f"Alive at {model.phrases.horizon}: 0%", ramp, "100%"]),
        html.Span([grey, "No estimate"]),
        html.Span("Line width: patients"),
        html.Span("Shift-click to compare nodes", className="push"),
    ]


def nodes_on_view(model: SurvivalPath, params: Params) -> list[Node]:
    """A large map opens with its crowded slices collapsed; `toggled` lists the nodes that the user changed."""
    focus = focus_of(model, params)
    if (last := revealed(model, params)) is not None:
        return map_layout.visible(model.tree, {node for node in model.tree if node.slice == last}, focus)
    folded = set() if params.get("unfolded") else map_layout.folded_at_first(model.tree, focus)
    return map_layout.visible(model.tree, folded ^ set(nodes_of(model, params.get("toggled"))), focus)


def focus_of(model: SurvivalPath, params: Params) -> Node | None:
    return next(iter(nodes_of(model, params.get("focus"))), None)


def scene(model: SurvivalPath, params: Params) -> dict[str, Any]:
    nodes, focus, by_survival = (
        nodes_on_view(model, params),
        focus_of(model, params),
        params.get("layout") == "survival",
    )
    layout = map_layout.by_survival(nodes, model.settings.horizon) if by_survival else map_layout.as_tree(nodes)
    descendants = dict.fromkeys(model.tree, 0)
    for node in reversed(model.tree):
        descendants[node] = sum(1 + descendants[child] for child in node.children)
    on_the_way = focus.path[:-1] if focus else []
    width, height = layout.size
    return {
        # A new framing starts the view afresh; anything else keeps the user's pan and zoom.
        "framing": [model.cohort.digest, by_survival, focus and focus.id, params.get("present")],
        "presenting": revealed(model, params) is not None,
        "size": [width, max(height, map_layout.SURVIVAL_AXIS + layout.box[1]) if by_survival else height],
        "box": layout.box,
        "axis": {"height": map_layout.SURVIVAL_AXIS, "label": f"Alive at {model.phrases.horizon}"}
        if by_survival
        else None,
        "columns": [[*span, *column_heading(model, number)] for number, span in layout.columns.items()],
        "cards": [_card(model, node, layout, 0 if node in on_the_way else descendants[node]) for node in nodes],
        "parents": {node.id: node.parent and node.parent.id for node in model.tree},
        "opening": opening_node(model).id,
        "colours": GROUP_COLOURS[:MOST_SELECTED],
    }


def _card(model: SurvivalPath, node: Node, layout: Layout, descendants: int) -> dict[str, Any]:
    words = card(model, node)
    return words._asdict() | {
        "id": node.id,
        "name": node.name if node.parent or layout.box[0] == map_layout.PILL_WIDTH else "",
        "corner": layout.corners[node],
        "estimated": words.colour != GREY,
        "fill": tint(words.colour, 0.2),
        "edge": node.parent and [*layout.edge(node), layout.edge_width(node)],
        "descendants": descendants,
        "collapsed": not any(child in layout.corners for child in node.children),
    }


def _tool(action: str, label: str, description: str) -> html.Button:
    attributes: dict[str, Any] = {"data-zoom": action, "aria-label": description}
    return html.Button(label, className="button", title=description, **attributes)


clientside_callback(ClientsideFunction("tree", "draw"), Input(SCENE, "data"))
