"""The map: a scene laid out here, which `assets/tree.js` draws, pans and zooms."""

from typing import Any

import numpy as np
from dash import html

from components.forms.controls import named
from components.runtime.address import Params
from components.runtime.markup import element
from components.runtime.state import State
from components.state.maps import MOST_SELECTED, focus_of, nodes_of, opening_node, seen_once
from pages.map_parts import highlight
from pages.map_parts.presenting import last_slice
from survpath import formatting
from survpath.paths.base import Map
from survpath.paths.exits import Exit
from survpath.paths.risk.model import RiskMap
from survpath.paths.tree import ROOT, Node
from survpath.paths.whole_paths import closing_runs
from survpath.report.charts import map_layout
from survpath.report.charts.flow_layout import EXIT_HEIGHT, lay_out
from survpath.report.charts.map_cards import (
    RIBBON_OPACITY,
    Card,
    column_heading,
    edge_colour,
    marked_name,
    survival_axis,
    tally_colours,
)
from survpath.report.charts.map_colouring import Colouring, cards_of
from survpath.report.charts.map_layout import Edge, Layout
from survpath.report.charts.palette import GREY, GROUP_COLOURS, LINK, SURVIVAL_STOPS

_HELP = (
    "Click a node to open it, shift-click to add another. Drag to pan, scroll to zoom. Arrow keys move between nodes."
)
_MARKS = {"*": "Edited", "i": "Has a note"}


def canvas(shown: dict[str, Any] | None) -> Any:
    """With no scene, the last one stays."""
    return element("Tree", data=shown, id="tree", className="tree", role="group", **named(f"The map. {_HELP}"))


def zoom_buttons() -> list[html.Button]:
    tools = [("out", "−", "Zoom out"), ("in", "+", "Zoom in"), ("fit", "Fit", "Fit the whole map")]
    return [_tool(*tool) for tool in tools]


def key(model: Map, colours: Colouring | None, marks: list[Any]) -> list[Any]:
    """What the colours, the widths and any other `marks` mean."""
    stops = ", ".join(f"{colour} {share:.0%}" for share, colour in SURVIVAL_STOPS)
    ramp = html.Span(className="ramp", style={"background": f"linear-gradient(90deg, {stops})"})
    grey = html.Span(className="swatch", style={"background": GREY})
    used = "".join(map(_mark, model.tree))
    return [
        highlight.colour_key(colours)
        if colours
        else html.Span([f"{model.phrases.survival_heading}: 0%", ramp, "100%"]),
        html.Span([grey, "No estimate"]),
        html.Span("Line width: patients"),
        *(html.Span([html.Span(sign, className="key-mark"), words]) for sign, words in _MARKS.items() if sign in used),
        *marks,
    ]


def nodes_on_view(model: Map, state: State) -> list[Node]:
    """Those that are not folded away, and the way to any selected node that is."""
    shown = _unfolded(model, state)
    hidden = out_of_sight(model, state)
    if not hidden:
        return shown
    wanted = {*shown, *(relative for node in hidden for step in node.path for relative in step.family)}
    return [node for node in model.tree if node in wanted]


def out_of_sight(model: Map, state: State) -> list[Node]:
    """The selected nodes that lie in a collapsed branch, or outside the focus."""
    if not state.nodes or state.presented_slice is not None:
        return []
    shown = set(_unfolded(model, state))
    return [node for node in nodes_of(model, state.nodes) if node not in shown]


def _unfolded(model: Map, state: State) -> list[Node]:
    """A large map opens with its crowded slices collapsed; `toggled` lists the nodes that the user changed."""
    focus = focus_of(model, state)
    last = last_slice(model, state)
    if last is not None:
        return map_layout.visible(model.tree, {node for node in model.tree if node.slice == last}, focus)
    if rejoins(model):
        return model.tree
    folded = set() if state.unfolded else map_layout.folded_at_first(model.tree, focus)
    return map_layout.visible(model.tree, folded ^ set(nodes_of(model, state.toggled)), focus)


def folding_runs(model: Map, state: State) -> Params:
    """The change of address that folds each run of "No split" on view; empty if there is none."""
    shown = set(_unfolded(model, state))
    open_runs = {run[0] for run in closing_runs(model.tree) if run[1] in shown}
    toggled = open_runs ^ set(nodes_of(model, state.toggled))
    return {"toggled": ",".join(sorted(node.id for node in toggled)) or None} if open_runs else {}


def rejoins(model: Map) -> bool:
    """Where paths rejoin, no branch can be collapsed or looked at alone."""
    return isinstance(model, RiskMap)


def scene(model: Map, state: State, colours: Colouring | None) -> dict[str, Any]:
    focus = focus_of(model, state)
    by_survival = state.layout == "survival"
    layout = lay_out(model, nodes_on_view(model, state), by_survival=by_survival)
    descendants = _count_descendants(model)
    on_the_way = map_layout.ways_to(focus, model.tree)[:-1] if focus else []
    width, height = layout.size
    found = set(highlight.found(model, state))
    cards = cards_of(model, layout.corners, colours, name_runs=state.presented_slice is None)
    return {
        # A new framing starts the view afresh; anything else keeps the user's pan and zoom.
        "framing": [
            model.cohort.digest,
            rejoins(model),
            by_survival,
            focus and focus.id,
            state.presented_slice,
            state.fit,
        ],
        "fitted": state.fit,
        "remark": _remark(model),
        "presenting": last_slice(model, state) is not None,
        "size": [width, max(height, map_layout.SURVIVAL_AXIS + layout.box[1]) if by_survival else height],
        "box": layout.box,
        "axis": _axis(model) if by_survival else None,
        "columns": [[*span, *_heading(model, number)] for number, span in layout.columns.items()],
        "cards": [
            _card(words, node, layout, 0 if node in on_the_way else descendants[node]) | {"found": node in found}
            for node, words in cards.items()
        ],
        "edges": [_edge(model, edge, edge_colour(cards, edge)) for edge in layout.edges],
        "rows": [[row.top + row.height / 2, row.title, row.detail] for row in layout.rows],
        "tallies": [
            [*tally.corner, EXIT_HEIGHT, f"{tally.n:,}", tally.words, tally.exit is Exit.DIED, *tally_colours(tally)]
            for tally in layout.tallies
        ],
        "rejoins": rejoins(model),
        "heldOpen": _held_open(model, state),
        "ids": {ROOT: model.tree[0].id} | {node.name: node.id for node in model.tree},
        "families": {node.id: node.family[0].id for node in model.tree},
        "parents": {node.id: node.parent and node.parent.id for node in model.tree},
        "merges": {node.id: [source.id for source in node.incoming] for node in model.tree if node.parts},
        "opening": opening_node(model).id,
        "link": LINK,
        "ribbonOpacity": RIBBON_OPACITY,
        "colours": GROUP_COLOURS[:MOST_SELECTED],
    }


def _held_open(model: Map, state: State) -> list[str]:
    """The collapsed nodes that show their children only because the selection lies beyond."""
    hidden = out_of_sight(model, state)
    shown = set(_unfolded(model, state)) if hidden else set()
    return [step.id for node in hidden for step in node.path[:-1] if shown.isdisjoint(step.children)]


def _axis(model: Map) -> dict[str, Any]:
    axis = survival_axis(model)
    return {"height": map_layout.SURVIVAL_AXIS, "label": axis.label, "ticks": [list(tick) for tick in axis.ticks]}


def _heading(model: Map, number: int) -> list[str]:
    """A column's two lines, and the figure that stands for them where there is no room."""
    figure = formatting.slice_figure(number, model.settings.period) if number else ""
    return [*column_heading(model, number), figure]


def _count_descendants(model: Map) -> dict[Node, int]:
    """For the button that collapses a branch; 0 where there is none to collapse."""
    counts = dict.fromkeys(model.tree, 0)
    if not rejoins(model):
        below: dict[Node, set[Node]] = {}  # merged paths share their later nodes
        for node in reversed(model.tree):
            below[node] = set(node.children).union(*(below[child] for child in node.children))
            counts[node] = len(below[node])
    return counts


def _remark(model: Map) -> str:
    """Why a map is plainer than one would expect."""
    if rejoins(model):
        return ""
    if not any(node.fork or node.edited for node in model.tree):
        return _why_no_fork(model)
    return "Each patient has one visit, so the map has one step." if seen_once(model) else ""


def _why_no_fork(model: Map) -> str:
    """A finding that could not be tested has not been found wanting."""
    splits = [node.split for node in model.tree if node.split]
    if not splits:
        return model.explain(ROOT).summary
    if all(np.isnan(split.adjusted_p).all() for split in splits):
        return "No finding leaves enough patients on each side to be tested, so the path never forks."
    return "With these settings no finding tells the patients apart, so the path never forks."


def _mark(node: Node) -> str:
    return "*" * node.edited + "i" * bool(node.note)


def _card(words: Card, node: Node, layout: Layout, descendants: int) -> dict[str, Any]:
    return words._asdict() | {
        "id": node.id,
        "name": marked_name(node) if node.parent or node.edited or layout.box[0] == map_layout.PILL_WIDTH else "",
        "mark": _mark(node),
        "corner": layout.corners[node],
        "estimated": words.colour != GREY,
        "slice": node.slice,
        "descendants": descendants,
        "collapsed": not any(child in layout.corners for child in node.children),
    }


def _edge(model: Map, edge: Edge, colour: str) -> dict[str, Any]:
    target = edge.target if isinstance(edge.target, Node) else None
    goal = edge.target.name if isinstance(edge.target, Node) else edge.target.words(model.cohort.endpoint).lower()
    return {
        "source": edge.source.id,
        "target": target and target.id,
        "ends": [round(value, 1) for value in edge.ends],
        "width": round(edge.width, 2),
        "colour": colour,
        "words": f"{edge.source.name} → {goal}: {formatting.count(edge.n, 'patient')}",
    }


def _tool(action: str, label: str, description: str) -> html.Button:
    attributes: dict[str, Any] = {"data-zoom": action, "aria-label": description}
    return html.Button(label, className="button", title=description, **attributes)
