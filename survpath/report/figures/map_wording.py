"""How much a map's cards can say at a given width. Type never shrinks: the words get fewer, and then the page wider."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from survpath.paths.tree import Node
from survpath.report.charts.kinds import MapChart
from survpath.report.charts.map_cards import Card, marked_name
from survpath.report.figures.lettering import SMALL, SMALL_STRONG, Line

PADDING = 1.5
_MOST_RULE_LINES = 4


@dataclass(frozen=True)
class Wording:
    """With `keyed`, the cards lack their rules, which a list under the map must give."""

    lines: dict[Node, list[Line]]
    keyed: bool = False
    has_figures: bool = True

    @property
    def width(self) -> float:
        return max(line.style.width(line.words) for lines in self.lines.values() for line in lines) + 2 * PADDING

    @property
    def height(self) -> float:
        return max(map(len, self.lines.values())) * SMALL.leading + 2 * PADDING


def wording(chart: MapChart, width: float) -> Wording:
    """The fullest that fits a card of this width; if none does, the briefest."""
    for choice in wordings(chart, chart.cards, width):
        if choice.width <= width + 1e-6:
            break
    return choice


def wordings(chart: MapChart, cards: dict[Node, Card], width: float) -> Iterator[Wording]:
    """For some of the chart's cards, from the fullest to the briefest."""
    if chart.layout.rows:
        return _in_rows(cards)
    return _in_pills(cards) if chart.by_survival else _in_tree(cards, width - 2 * PADDING)


def _in_tree(cards: dict[Node, Card], room: float) -> Iterator[Wording]:
    if room >= min(SMALL.least_room([words.rule for words in cards.values()]), 40):
        rules = {node: list(map(Line, SMALL.wrap(words.rule, room))) for node, words in cards.items()}
        if max(map(len, rules.values())) <= _MOST_RULE_LINES:
            yield _each(cards, lambda node, words: [_name(node), *rules[node], Line(words.outlook), Line(words.detail)])
            yield _each(cards, lambda node, words: [_headline(node, words), *rules[node], _size(node)])
    yield _each(cards, lambda node, words: [_name(node), Line(words.share)], keyed=True)
    yield from _in_pills(cards)


def _in_pills(cards: dict[Node, Card]) -> Iterator[Wording]:
    yield _each(cards, lambda node, words: [_headline(node, words)], keyed=True)
    yield Wording({node: [_name(node)] for node in cards}, keyed=True, has_figures=False)


def _in_rows(cards: dict[Node, Card]) -> Iterator[Wording]:
    """A flow's rows name the tiers, so its cards need not."""
    yield _each(cards, lambda node, words: [Line(node.name), Line(words.share, SMALL_STRONG), _size(node)])
    yield _each(cards, lambda node, words: [Line(words.share, SMALL_STRONG), Line(f"{len(node.group):,}")])


def _each(cards: dict[Node, Card], lines: Callable[[Node, Card], list[Line]], *, keyed: bool = False) -> Wording:
    return Wording({node: lines(node, words) for node, words in cards.items()}, keyed)


def _name(node: Node) -> Line:
    return Line(marked_name(node), SMALL_STRONG)


def _headline(node: Node, words: Card) -> Line:
    return Line(f"{marked_name(node)} · {words.share}" if words.share else marked_name(node), SMALL_STRONG)


def _size(node: Node) -> Line:
    return Line(f"n = {len(node.group):,}")
