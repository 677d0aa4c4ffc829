"""Share a map out among slides, so that each part has type that a room can read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from survpath.paths.tree import Node
from survpath.report.charts.flow_layout import lay_out
from survpath.report.charts.kinds import MapChart
from survpath.report.charts.map_layout import COLUMN_GAP, Layout
from survpath.report.figures import maps
from survpath.report.figures.axes import Scale
from survpath.report.figures.lettering import SMALL
from survpath.report.figures.map_wording import Wording, wordings
from survpath.report.slides.deck import Area

_SIZES = (18, 16, 14, 12, 11)  # of the cards' type, in points
_OVERVIEW_SIZES = (14, 12, 11, 10)
_WIDEST_CARD, _WIDEST_FLOW, _TALLEST_ROW = 250.0, 1.6, 1.9  # in points; and in points for each pixel of the layout
_LEAST_GAP = 33.0  # between columns; in less, LibreOffice leads a connector around its cards
HEADINGS, COLOUR_KEY = 38.0, 30.0  # above and below the cards
ONWARD = 52.0  # at the right of a part that goes on, for the next slide's number


@dataclass(frozen=True)
class Part:
    """What one slide shows. `onward` gives, for a node that goes on, the position of the part in which it does."""

    chart: MapChart
    layout: Layout
    words: Wording
    size: float
    x: Scale
    y: Scale
    card_room: float  # the widest that a card may be
    onward: dict[Node, int] = field(default_factory=dict)

    @property
    def scale(self) -> float:
        """Of its type, to the type in print."""
        return self.size / SMALL.size


def whole(chart: MapChart, area: Area) -> Part | None:
    """The map on one slide, if it fits: with its rules, or else with only the nodes' names and figures."""
    return _fitted(chart, chart.nodes, area) or _fitted(chart, chart.nodes, area, with_rules=False)


def parts_of(chart: MapChart, area: Area) -> list[Part]:
    """One if it can say all. Otherwise the whole map in brief, if that fits, and then every node with its rule."""
    first = whole(chart, area)
    if first and not first.words.keyed:
        return [first]
    if chart.layout.rows:
        return _by_slices(chart, area)
    opening = [first] if first else _by_slices(chart, area) if chart.by_survival else []
    tree = replace(chart, by_survival=False)
    if one := _fitted(tree, tree.nodes, area):
        return [*opening, one]
    return opening + (_by_slices(tree, area) if tree.layout.rows else _by_branches(tree, area, len(opening)))


def _by_slices(chart: MapChart, area: Area) -> list[Part]:
    """Each part starts with the last slice of the one before, so that no line is lost between them."""
    numbers, parts = list(chart.layout.columns), []
    with_rules = not chart.by_survival

    def between(first: int, last: int) -> list[Node]:
        return [node for node in chart.nodes if first <= node.slice <= last]

    while True:
        ranges = [between(numbers[0], last) for last in reversed(numbers[1:] or numbers)]
        fitting = filter(None, (_fitted(chart, nodes, area, with_rules=with_rules) for nodes in ranges))
        parts.append(next(fitting, None) or _squeezed(chart, ranges[-1], area))
        numbers = numbers[numbers.index(max(parts[-1].layout.columns)) :]
        if len(numbers) == 1:
            return parts


def _by_branches(chart: MapChart, area: Area, first_position: int) -> list[Part]:
    """Each part starts from nodes at which an earlier one stopped, and as many of them as it has room for."""
    area = area._replace(width=area.width - ONWARD)
    shown = set(chart.nodes)
    parts: list[Part] = []
    continued_in: dict[Node, int] = {}
    waiting = [chart.nodes[0]]
    while waiting:
        starts = [node for node in waiting if node.slice == waiting[0].slice]
        part = _largest_part(chart, starts, area)
        placed = part.layout.corners
        for node in placed:
            if any(child in placed for child in node.children):
                continued_in.setdefault(node, first_position + len(parts))
        parts.append(part)
        ends = [node for node in placed if any(child in shown for child in node.children)]
        waiting = [node for node in chart.nodes if (node in waiting or node in ends) and node not in continued_in]
        waiting = [node for node in waiting if any(child in shown for child in node.children)]
    for part in parts:
        last = max(part.layout.columns)
        part.onward.update({n: continued_in[n] for n in part.layout.corners if n.slice == last and n in continued_in})
    return parts


def _largest_part(chart: MapChart, starts: list[Node], area: Area) -> Part:
    """As many slices as fit from the first of the `starts`, and then as many of the others as fit to that slice."""
    last = starts[0].slice + 1
    best = _squeezed(chart, _branches(chart, starts[:1], last), area)
    while last < chart.nodes[-1].slice and (deeper := _fitted(chart, _branches(chart, starts[:1], last + 1), area)):
        best, last = deeper, last + 1
    for count in range(2, len(starts) + 1):
        wider = _fitted(chart, _branches(chart, starts[:count], last), area)
        if wider is None:
            break
        best = wider
    return best


def _branches(chart: MapChart, starts: Sequence[Node], last_slice: int) -> list[Node]:
    reached = dict.fromkeys(starts)
    for node in chart.nodes:
        if node.slice <= last_slice and any(source in reached for source in (node.parent, *node.incoming)):
            reached[node] = None
    return [node for node in chart.nodes if node in reached]


def _fitted(chart: MapChart, nodes: Sequence[Node], area: Area, *, with_rules: bool = True) -> Part | None:
    attempts = _attempts(chart, nodes, area, _SIZES if with_rules else _OVERVIEW_SIZES)
    fitting = (part for part, fits in attempts if fits and part.words.keyed != with_rules)
    if with_rules:
        return next(fitting, None)
    # A node's figure is worth more than larger type.
    return max(fitting, key=lambda part: part.words.has_figures, default=None)


def _squeezed(chart: MapChart, nodes: Sequence[Node], area: Area) -> Part:
    """For the least that a slide can show. If even that is too much, its type is smaller, rather than a rule lost."""
    attempts = _attempts(chart, nodes, area, (*_SIZES, 10, 9, 8, 7, 6))
    for part, fits in attempts:
        if fits and (chart.by_survival or not part.words.keyed):
            break
    return part


def _attempts(chart: MapChart, nodes: Sequence[Node], area: Area, sizes: Sequence[int]) -> Iterator[tuple[Part, bool]]:
    """From the largest type down, and for each from the fullest wording down; with whether the cards hold it."""
    layout = lay_out(chart.model, nodes, by_survival=chart.by_survival)
    cards = {node: chart.cards[node] for node in layout.corners}
    start = min(left for left, _ in layout.columns.values())
    room = area.without(left=2 * maps.left_room(chart), top=HEADINGS, bottom=COLOUR_KEY)
    across = min(room.width / (layout.size[0] - start), _WIDEST_FLOW if layout.rows else _WIDEST_CARD / layout.box[0])
    height = max(layout.size[1], maps.axis_height(chart))
    down = min(room.height / height, _TALLEST_ROW)
    x = Scale(start, start + 1, room.left, room.left + across)
    top = room.top + (room.height - down * height) / 2
    y = Scale(0, 1, top, top + down)
    card_room = min(across * layout.box[0], across * (layout.box[0] + COLUMN_GAP) - _LEAST_GAP)
    for size in sizes:
        scale = size / SMALL.size
        width = card_room / scale
        for words in wordings(chart, cards, width):
            # The gap between two cards may be spent on their padding.
            fits = words.width <= width and scale * words.height <= down * (layout.box[1] + 4)
            yield Part(chart, layout, words, size, x, y, card_room), fits
