"""Where each node of a map is drawn. Pure functions, in pixels at full size."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from survpath.paths.exits import Exit
from survpath.paths.tree import Node
from survpath.paths.whole_paths import closing_runs, node_graph
from survpath.report.charts.s_curve import s_curve
from survpath.stats.arrays import Floats

CARD_WIDTH, CARD_HEIGHT = 190.0, 58.0
PILL_WIDTH, PILL_HEIGHT = 72.0, 22.0
SURVIVAL_AXIS = 480.0  # the height from 100% down to 0%
COLUMN_GAP, _ROW_GAP, _FAMILY_GAP, _LANE_GAP = 44.0, 5.0, 7.0, 3.0
_LANE_PITCH = PILL_WIDTH + _LANE_GAP
_WIDEST_EDGE = 26.0
_ROOMY_COLUMN, _WHOLE_COLUMN = 18, 14  # cards: the most that open at all, and that open with their runs
_SWEEPS = 6  # from left to right and back
_HEADROOM = 1.08  # over the tallest column, so that its cards too can move towards their relatives
_FULL_COLUMN = 12  # cards, which fill a laptop's screen without any headroom


class Edge(NamedTuple):
    """The `n` patients who go from one node to another, or out of the map. `ends` is x0, y0, x1, y1."""

    source: Node
    target: Node | Exit
    n: int
    ends: tuple[float, float, float, float]
    width: float

    def points(self, overhang: float = 0) -> tuple[Floats, Floats]:
        """The x and y along the edge, lengthened by `overhang` at each end."""
        x0, y0, x1, y1 = self.ends
        return s_curve(x0 - overhang, y0, x1 + overhang, y1)


class Row(NamedTuple):
    """A heading at the left of a flow."""

    top: float
    height: float
    title: str
    detail: str


class Tally(NamedTuple):
    """How many left the map by one exit before a slice; with no `exit`, how many rejoined it there."""

    corner: tuple[float, float]
    exit: Exit | None
    n: int
    words: str


@dataclass(frozen=True)
class Layout:
    """`corners` are the nodes' top left corners; `columns` gives each slice's left edge and width.

    Only a flow between tiers has `rows` and `tallies`.
    """

    corners: dict[Node, tuple[float, float]]
    columns: dict[int, tuple[float, float]]
    box: tuple[float, float]
    edges: tuple[Edge, ...]
    rows: tuple[Row, ...] = ()
    tallies: tuple[Tally, ...] = ()

    @property
    def size(self) -> tuple[float, float]:
        """The width and height that hold everything."""
        xs, ys = zip(*self.corners.values(), strict=True)
        bottoms = [max(ys) + self.box[1], *(row.top + row.height for row in self.rows)]
        return max(xs) + self.box[0], max(bottoms)


def visible(nodes: Sequence[Node], collapsed: Collection[Node] = (), focus: Node | None = None) -> list[Node]:
    """The nodes not under a collapsed one; with a focus, only its path and what follows it."""
    shown = dict.fromkeys(ways_to(focus, nodes) if focus else nodes[:1])
    first_free = focus.slice if focus else 0
    for node in nodes:
        sources = node.incoming or [node.parent]  # a tier may hold only patients who rejoined
        if node.slice > first_free and any(source in shown and source not in collapsed for source in sources):
            shown[node] = None
    return list(shown)


def ways_to(node: Node, nodes: Sequence[Node]) -> list[Node]:
    """Its path and, behind a merge, every other that leads to it, in the map's order."""
    if not any(step.parts for step in node.path):
        return node.path
    import networkx as nx

    before = nx.ancestors(node_graph(nodes), node)
    return [each for each in nodes if each in before or each is node]


def folded_at_first(nodes: Sequence[Node], focus: Node | None = None) -> set[Node]:
    """The nodes to collapse so that a large map opens on the columns that fit a screen. Runs of "No split" go first."""
    if max(map(len, _by_slice(visible(nodes, (), focus)).values())) <= _WHOLE_COLUMN:
        return set()
    runs = {run[0] for run in closing_runs(nodes)}
    columns = _by_slice(visible(nodes, runs, focus))
    crowded = next((number for number, column in columns.items() if len(column) > _ROOMY_COLUMN), None)
    return runs if crowded is None else {node for node in nodes if node.slice >= crowded - 1 and node.children}


def as_tree(nodes: Sequence[Node]) -> Layout:
    """Cards in columns, each as near its parent and children as the tallest column allows. Only merges cross edges."""
    from scipy.optimize import isotonic_regression

    columns = _by_slice(nodes)
    packed = {number: _packed_tops(column) for number, column in columns.items()}
    height = max(tops[-1] * (1 if len(tops) >= _FULL_COLUMN else _HEADROOM) for tops in packed.values())
    y: dict[Node, float] = {}
    for number, tops in packed.items():
        y.update(zip(columns[number], tops + (height - tops[-1]) / 2, strict=True))
    for number in [*columns, *reversed(columns)] * _SWEEPS:
        wanted = np.array([_between_relatives(node, y) for node in columns[number]])
        # Cards keep their order and spacing exactly when their shifts from the packed positions never fall.
        shift = np.clip(isotonic_regression(wanted - packed[number]).x, 0, height - packed[number][-1])
        y.update(zip(columns[number], packed[number] + shift, strict=True))
    spans = {number: (number * (CARD_WIDTH + COLUMN_GAP), CARD_WIDTH) for number in columns}
    highest = min(y.values())
    corners = {node: (spans[node.slice][0], round(float(y[node] - highest), 1)) for node in nodes}
    return _joined(corners, spans, (CARD_WIDTH, CARD_HEIGHT))


def by_survival(nodes: Sequence[Node], horizon: float) -> Layout:
    """Each node exactly at the height of its survival, moved sideways where two would overlap.

    Nodes with no estimate are stacked under the axis.
    """
    corners: dict[Node, tuple[float, float]] = {}
    spans: dict[int, tuple[float, float]] = {}
    left = 0.0
    for number, column in _by_slice(nodes).items():
        survival = {node: shown_survival(node, horizon) for node in column}
        tops = {node: (1 - share) * SURVIVAL_AXIS for node, share in survival.items() if not math.isnan(share)}
        lane_of = _lanes(tops)
        for node, top in tops.items():
            corners[node] = left + lane_of[node] * _LANE_PITCH, top
        lanes = max(lane_of.values(), default=0) + 1
        for index, node in enumerate(node for node in column if node not in tops):
            row, lane = divmod(index, lanes)
            corners[node] = left + lane * _LANE_PITCH, SURVIVAL_AXIS + (row + 2) * (PILL_HEIGHT + _LANE_GAP)
        spans[number] = left, lanes * _LANE_PITCH - _LANE_GAP
        left += spans[number][1] + COLUMN_GAP
    return _joined({node: corners[node] for node in nodes}, spans, (PILL_WIDTH, PILL_HEIGHT))


def shown_survival(node: Node, horizon: float) -> float:
    """NaN for a node too small for estimates."""
    return math.nan if node.group.is_small else node.group.curve.at(horizon)


def _packed_tops(column: list[Node]) -> Floats:
    """The cards' tops when they stand as close as they may, with a wider gap between families."""
    steps = [0.0]
    for upper, lower in pairwise(column):
        family_gap = 0.0 if upper.parent is lower.parent else _FAMILY_GAP
        steps.append(CARD_HEIGHT + _ROW_GAP + family_gap)
    return np.cumsum(steps)


def _lanes(tops: dict[Node, float]) -> dict[Node, int]:
    """From the highest pill down, each takes the first lane in which it clears the one above."""
    lane_of = {}
    lowest: dict[int, float] = {}  # the top of each lane's last pill
    for node in sorted(tops, key=tops.__getitem__):
        free = [lane for lane, top in lowest.items() if tops[node] - top > PILL_HEIGHT]
        lane_of[node] = free[0] if free else len(lowest)
        lowest[lane_of[node]] = tops[node]
    return lane_of


def _joined(
    corners: dict[Node, tuple[float, float]], columns: dict[int, tuple[float, float]], box: tuple[float, float]
) -> Layout:
    """Edges run between the middles of facing sides, as wide as their patients but never too thin to see."""
    edges, widest = [], min(_WIDEST_EDGE, 0.8 * box[1])
    for node, (x1, y1) in corners.items():
        for source, n in node.incoming.items():
            if source not in corners:
                continue
            x0, y0 = corners[source]
            # Where many edges meet, the least would bury the rest if they were as thick as a lone one.
            width = max(1.5 / len(node.incoming), widest * n / len(node.path[0].group))
            edges.append(Edge(source, node, n, (x0 + box[0], y0 + box[1] / 2, x1, y1 + box[1] / 2), width))
    return Layout(corners, columns, box, tuple(edges))


def _by_slice(nodes: Sequence[Node]) -> dict[int, list[Node]]:
    return {number: list(column) for number, column in groupby(nodes, lambda node: node.slice)}


def _between_relatives(node: Node, y: dict[Node, float]) -> float:
    children = [y[child] for child in node.children if child in y]
    parents = [y[source] for source in node.incoming if source in y]
    before = sum(parents) / len(parents) if parents else y[node]
    if not children:
        return before
    middle = (min(children) + max(children)) / 2
    return 0.8 * middle + 0.2 * before if parents else middle
