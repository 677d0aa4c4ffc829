"""What a flow between tiers has beside its cards: the rows' headings, the ribbons and the exits."""

from survpath.cohort.endpoint import Endpoint
from survpath.paths.exits import Exit
from survpath.paths.tree import Node
from survpath.report.charts.flow_layout import EXIT_HEIGHT, exit_titles
from survpath.report.charts.map_cards import RIBBON_OPACITY, Card, edge_colour, tally_colours
from survpath.report.charts.map_layout import Layout
from survpath.report.figures.axes import Scale
from survpath.report.figures.lettering import NOTE, SMALL_STRONG, Line, Style
from survpath.report.figures.sheet import Sheet

WIDEST, LEAST_HEIGHT = 1.0, 0.7  # points for each pixel of the layout


def key(endpoint: Endpoint) -> str:
    """A sentence on the two rows of exits."""
    event, others = exit_titles(endpoint)
    reasons = "no visit in the window, or follow-up ended"
    if endpoint.competing:
        reasons = f"{Exit.COMPETING.words(endpoint)}, {reasons}"
    if endpoint.kind != "overall" and event != endpoint.cause:
        event += f" ({endpoint.cause})"
    return f"{event} and {others} ({reasons}) count those who left since the previous slice."


def room(layout: Layout) -> float:
    """The width of the rows' headings."""
    titles, details = [row.title for row in layout.rows], [row.detail for row in layout.rows]
    return max(SMALL_STRONG.widest(titles), NOTE.widest(details)) + 4


def draw(sheet: Sheet, cards: dict[Node, Card], layout: Layout, x: Scale, y: Scale, inset: float) -> None:
    """Cards are `inset` narrower on each side than the layout has them."""
    for row in layout.rows:
        sheet.stack(sheet.left, y.at(row.top + row.height / 2), [Line(row.title, SMALL_STRONG), Line(row.detail, NOTE)])
    for edge in layout.edges:
        xs, ys = edge.points(inset)
        width = edge.width * (y.end - y.start)
        sheet.line(x(xs), y(ys), edge_colour(cards, edge), width, alpha=RIBBON_OPACITY, label="edge")
    for tally in layout.tallies:
        left, top = tally.corner
        right, bottom = left + layout.box[0], top + EXIT_HEIGHT
        fill, ink = tally_colours(tally)
        sheet.box((x.at(left + inset), y.at(top), x.at(right - inset), y.at(bottom)), fill, label="tally")
        centre = x.at((left + right) / 2), y.at((top + bottom) / 2)
        sheet.text(*centre, f"{tally.n:,}", Style(6, ink, bold=tally.exit is Exit.DIED), "center")
