"""A map as the scene that `assets/tree.js` draws, in the dashboard and in a shared file."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from survpath import formatting
from survpath.paths.base import Map
from survpath.paths.exits import Exit
from survpath.paths.risk.model import RiskMap
from survpath.paths.tree import ROOT, Node
from survpath.report.charts import map_layout
from survpath.report.charts.flow_layout import EXIT_HEIGHT
from survpath.report.charts.map_cards import (
    RIBBON_OPACITY,
    Card,
    column_heading,
    edge_colour,
    marked_name,
    survival_axis,
    tally_colours,
)
from survpath.report.charts.map_layout import Edge, Layout
from survpath.report.charts.palette import GREY, GROUP_COLOURS, LINK

MARKS = {"*": "Edited", "i": "Has a note"}


def map_scene(
    model: Map,
    layout: Layout,
    cards: Mapping[Node, Card],
    *,
    by_survival: bool = False,
    descendants: Mapping[Node, int] | None = None,
    found: Collection[Node] = (),
) -> dict[str, Any]:
    """All but the state of the view. A node with `descendants` can be collapsed, and those `found` are outlined."""
    width, height = layout.size
    descendants = descendants or {}
    return {
        "remark": _remark(model),
        "size": [width, max(height, map_layout.SURVIVAL_AXIS + layout.box[1]) if by_survival else height],
        "box": layout.box,
        "axis": _axis(model) if by_survival else None,
        "columns": [[*span, *_heading(model, number)] for number, span in layout.columns.items()],
        "cards": [
            _card(words, node, layout, descendants.get(node, 0), found=node in found) for node, words in cards.items()
        ],
        "edges": [_edge(model, edge, edge_colour(cards, edge)) for edge in layout.edges],
        "rows": [[row.top + row.height / 2, row.title, row.detail] for row in layout.rows],
        "tallies": [
            [*tally.corner, EXIT_HEIGHT, f"{tally.n:,}", tally.words, tally.exit is Exit.DIED, *tally_colours(tally)]
            for tally in layout.tallies
        ],
        "rejoins": rejoins(model),
        "ids": {ROOT: model.tree[0].id} | {node.name: node.id for node in model.tree},
        "families": {node.id: node.family[0].id for node in model.tree},
        "parents": {node.id: node.parent and node.parent.id for node in model.tree},
        "merges": {node.id: [source.id for source in node.incoming] for node in model.tree if node.parts},
        "link": LINK,
        "ribbonOpacity": RIBBON_OPACITY,
        "colours": GROUP_COLOURS,
    }


def rejoins(model: Map) -> bool:
    """Where paths rejoin, no branch can be collapsed or looked at alone."""
    return isinstance(model, RiskMap)


def count_descendants(model: Map) -> dict[Node, int]:
    """For the button that collapses a branch; 0 where there is none to collapse."""
    counts = dict.fromkeys(model.tree, 0)
    if not rejoins(model):
        below: dict[Node, set[Node]] = {}  # merged paths share their later nodes
        for node in reversed(model.tree):
            below[node] = set(node.children).union(*(below[child] for child in node.children))
            counts[node] = len(below[node])
    return counts


def _axis(model: Map) -> dict[str, Any]:
    axis = survival_axis(model)
    return {"height": map_layout.SURVIVAL_AXIS, "label": axis.label, "ticks": [list(tick) for tick in axis.ticks]}


def _heading(model: Map, number: int) -> list[str]:
    """A column's two lines, and the figure that stands for them where there is no room."""
    figure = formatting.slice_figure(number, model.settings.period) if number else ""
    return [*column_heading(model, number), figure]


def _remark(model: Map) -> str:
    """Why a map is plainer than one would expect."""
    if rejoins(model):
        return ""
    if not any(node.fork or node.edited for node in model.tree):
        return _why_no_fork(model)
    is_one_step = model.cohort.seen_once and len(model.slice_sizes) == 1
    return "Each patient has one visit, so the map has one step." if is_one_step else ""


def _why_no_fork(model: Map) -> str:
    """A finding that could not be tested has not been found wanting."""
    splits = [node.split for node in model.tree if node.split]
    if not splits:
        return model.explain(ROOT).summary
    if all(np.isnan(split.adjusted_p).all() for split in splits):
        return "No finding leaves enough patients on each side to be tested, so the path never forks."
    return "With these settings no finding tells the patients apart, so the path never forks."


def mark(node: Node) -> str:
    return "*" * node.edited + "i" * bool(node.note)


def _card(words: Card, node: Node, layout: Layout, descendants: int, *, found: bool) -> dict[str, Any]:
    return words._asdict() | {
        "id": node.id,
        "name": marked_name(node) if node.parent or node.edited or layout.box[0] == map_layout.PILL_WIDTH else "",
        "mark": mark(node),
        "corner": layout.corners[node],
        "estimated": words.colour != GREY,
        "slice": node.slice,
        "descendants": descendants,
        "found": found,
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
