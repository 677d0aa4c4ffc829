"""The map: a scene laid out here, which `assets/tree.js` draws, pans and zooms."""

from typing import Any

from dash import html

from components.forms.controls import named
from components.runtime.address import Params
from components.runtime.markup import element
from components.runtime.state import State
from components.state.maps import focus_of, nodes_of, opening_node
from pages.map_parts import highlight
from pages.map_parts.presenting import last_slice
from survpath.paths.base import Map
from survpath.paths.tree import Node
from survpath.paths.whole_paths import closing_runs
from survpath.report.charts import map_layout
from survpath.report.charts.flow_layout import lay_out
from survpath.report.charts.map_colouring import Colouring, cards_of
from survpath.report.charts.map_scene import MARKS, count_descendants, map_scene, mark, rejoins
from survpath.report.charts.palette import GREY, SURVIVAL_STOPS

_HELP = (
    "Click a node to open it, shift-click to add another. Drag to pan, scroll to zoom. Arrow keys move between nodes."
)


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
    used = "".join(map(mark, model.tree))
    return [
        highlight.colour_key(colours)
        if colours
        else html.Span([f"{model.phrases.survival_heading}: 0%", ramp, "100%"]),
        html.Span([grey, "No estimate"]),
        html.Span("Line width: patients"),
        *(html.Span([html.Span(sign, className="key-mark"), words]) for sign, words in MARKS.items() if sign in used),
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


def scene(model: Map, state: State, colours: Colouring | None) -> dict[str, Any]:
    focus = focus_of(model, state)
    by_survival = state.layout == "survival"
    layout = lay_out(model, nodes_on_view(model, state), by_survival=by_survival)
    descendants = count_descendants(model)
    on_the_way = map_layout.ways_to(focus, model.tree)[:-1] if focus else []
    found = set(highlight.found(model, state))
    cards = cards_of(model, layout.corners, colours, name_runs=state.presented_slice is None)
    foldable = {node: 0 if node in on_the_way else descendants[node] for node in cards}
    return map_scene(model, layout, cards, by_survival=by_survival, descendants=foldable, found=found) | {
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
        "presenting": last_slice(model, state) is not None,
        "heldOpen": _held_open(model, state),
        "opening": opening_node(model).id,
    }


def _held_open(model: Map, state: State) -> list[str]:
    """The collapsed nodes that show their children only because the selection lies beyond."""
    hidden = out_of_sight(model, state)
    shown = set(_unfolded(model, state)) if hidden else set()
    return [step.id for node in hidden for step in node.path[:-1] if shown.isdisjoint(step.children)]


def _tool(action: str, label: str, description: str) -> html.Button:
    attributes: dict[str, Any] = {"data-zoom": action, "aria-label": description}
    return html.Button(label, className="button", title=description, **attributes)
