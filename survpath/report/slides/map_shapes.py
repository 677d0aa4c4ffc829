"""A part of a map as shapes that can be edited: cards with their words, and connectors glued to them."""

from collections.abc import Collection
from typing import Any

from survpath import formatting
from survpath.paths.exits import Exit
from survpath.paths.tree import Node
from survpath.report.charts.flow_layout import EXIT_HEIGHT
from survpath.report.charts.map_cards import RIBBON_OPACITY, column_heading, edge_colour, survival_axis, tally_colours
from survpath.report.charts.map_layout import SURVIVAL_AXIS
from survpath.report.charts.palette import GREY, INK, LINK, card_fill
from survpath.report.figures import maps
from survpath.report.figures.lettering import NOTE, Line, Style
from survpath.report.figures.sheet import FAINT
from survpath.report.slides.deck import Area, Slide
from survpath.report.slides.map_parts import COLOUR_KEY, HEADINGS, ONWARD, Part

_HEADING, _QUIET, _PLAIN = Style(12, bold=True), Style(11, NOTE.colour), Style(11)
_MARK = 4.0  # the outline of a card that a slide is about


def draw(slide: Slide, part: Part, area: Area, first_slide: int, marked: Collection[str] = ()) -> None:
    """`first_slide` is the number of the map's first, and `marked` are ids of nodes."""
    _headings(slide, part)
    if part.chart.by_survival:
        _survival_axis(slide, part, area)
    for row in part.layout.rows:
        beside = Area(area.left, part.y.at(row.top), part.x.start - area.left, _down(part, row.height))
        slide.text(beside, [Line(row.title, _HEADING), Line(row.detail, _QUIET)])
    cards = {node: _card(slide, part, node, is_marked=node.id in marked) for node in part.layout.corners}
    _edges(slide, part, cards, _tallies(slide, part))
    for node, position in part.onward.items():
        box = _card_area(part, node)
        slide.text(
            box._replace(left=box.right + 4, width=ONWARD + 10), [Line(f"→ slide {first_slide + position}", _QUIET)]
        )
    _colour_key(slide, part, area)


def _across(part: Part, pixels: float) -> float:
    return pixels * (part.x.end - part.x.start)


def _down(part: Part, pixels: float) -> float:
    return pixels * (part.y.end - part.y.start)


def _headings(slide: Slide, part: Part) -> None:
    model, columns = part.chart.model, part.layout.columns
    top = part.y.start - HEADINGS
    headings = {number: column_heading(model, number) for number in columns}
    slack = _across(part, 40)  # of the gap between two columns
    room = _across(part, min(width for _, width in columns.values())) + slack
    times, sizes = zip(*headings.values(), strict=True)
    for number, (left, width) in columns.items():
        time, size = headings[number]
        if _HEADING.widest(times) > room and number:
            period = model.settings.period
            time, size = formatting.slice_figure(number, period), formatting.slice_unit(period)
        elif _QUIET.widest(sizes) > room:
            size = ""
        start, end = part.x.at(left), part.x.at(left + width)
        above = Area(start - slack / 2, top, end - start + slack, HEADINGS - 8)
        slide.text(above, [Line(time, _HEADING), Line(size, _QUIET)], "center")
        slide.rule((start, above.bottom + 1), (end, above.bottom + 1), GREY)


def _survival_axis(slide: Slide, part: Part, area: Area) -> None:
    axis, left = survival_axis(part.chart.model), part.x.start - 6
    for share, words in axis.ticks:
        y = part.y.at(part.layout.box[1] / 2 + (1 - share) * SURVIVAL_AXIS)
        slide.text(Area(left - 40, y - 8, 36, 16), [Line(words, _PLAIN)], "right")
        slide.rule((left, y), (part.x.at(part.layout.size[0]), y), FAINT)
    height = _down(part, SURVIVAL_AXIS)
    label = Area(area.left + 8 - height / 2, part.y.start + height / 2, height, 16)
    slide.text(label, [Line(axis.label, _HEADING)], "center").rotation = -90


def _card_area(part: Part, node: Node) -> Area:
    """A little wider than the words, since another machine may have other fonts."""
    (left, top), (width, height) = part.layout.corners[node], part.layout.box
    wide = min(part.card_room, 1.08 * part.scale * part.words.width + 6)
    tall = min(_down(part, height + 2), part.scale * part.words.height + 4)
    if part.layout.rows:
        wide = part.card_room
    return Area(part.x.at(left + width / 2) - wide / 2, part.y.at(top + height / 2) - tall / 2, wide, tall)


def _card(slide: Slide, part: Part, node: Node, *, is_marked: bool) -> Any:
    shown = part.chart.cards[node]
    lines = [Line(words, style._replace(size=part.size)) for words, style in part.words.lines[node]]
    edge, thickness = (INK, _MARK) if is_marked else (shown.colour, 1.25)
    return slide.card(_card_area(part, node), lines, shown.fill, edge, f"Node {node.name}", thickness)


def _tallies(slide: Slide, part: Part) -> dict[float, Any]:
    """Gives the counts of those who had the event, by their column's left edge, for the ribbons to end on."""
    events = {}
    for tally in part.layout.tallies:
        (left, top), (fill, ink) = tally.corner, tally_colours(tally)
        middle = part.x.at(left + part.layout.box[0] / 2)
        box = Area(middle - part.card_room / 2, part.y.at(top), part.card_room, _down(part, EXIT_HEIGHT))
        count = Line(f"{tally.n:,}", Style(part.size, ink, bold=tally.exit is Exit.DIED))
        shape = slide.card(box, [count], fill, fill, "Count")
        if tally.exit is Exit.DIED:
            events[left] = shape
    return events


def _edges(slide: Slide, part: Part, cards: dict[Node, Any], events: dict[float, Any]) -> None:
    """Each goes behind the last, so the thinnest are joined first."""
    chart = part.chart
    for edge in sorted(part.layout.edges, key=lambda edge: edge.width):
        target = cards[edge.target] if isinstance(edge.target, Node) else events[edge.ends[2]]
        if part.layout.rows:
            colour, thickness = edge_colour(chart.cards, edge), _down(part, edge.width)
            slide.join(cards[edge.source], target, colour, max(0.5, thickness), RIBBON_OPACITY)
        else:
            thickness = 0.6 * min(_across(part, edge.width), _down(part, edge.width))
            slide.join(cards[edge.source], target, LINK, max(1, thickness), dashed=maps.is_broken(chart, edge))


def _colour_key(slide: Slide, part: Part, area: Area) -> None:
    title, swatches = maps.colour_key(part.chart)
    top, height = area.bottom - COLOUR_KEY + 8, 18
    left = area.left + min(_HEADING.width(title) + 14, area.width / 2)
    slide.text(Area(area.left, top, left - area.left, height), [Line(title, _HEADING)])
    for words, colour in swatches:
        box = Area(left, top, max(_PLAIN.width(words) + 12, 42), height)
        slide.card(box, [Line(words, _PLAIN)], card_fill(colour), colour, "Colour key")
        left = box.right + 6
