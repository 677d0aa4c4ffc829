"""The map, as a tree of cards or with each node at the height of its survival."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from survpath import formatting
from survpath.paths.tree import Node
from survpath.report.charts.kinds import MapChart
from survpath.report.charts.map_cards import column_heading, survival_axis
from survpath.report.charts.map_layout import SURVIVAL_AXIS, Edge, shown_survival
from survpath.report.charts.palette import GREY, LINK, Named, card_fill, survival_colour, tint
from survpath.report.figures import tier_rows
from survpath.report.figures.axes import Scale, left_axis
from survpath.report.figures.lettering import NOTE, SMALL, SMALL_STRONG, Style
from survpath.report.figures.map_wording import Wording, wording
from survpath.report.figures.sheet import FAINT, MARGIN, RULE, Sheet
from survpath.report.files.figure_options import FigureOptions, chosen

_AXIS = 34.0  # the survival axis, its label and the gap after it
_WIDEST_CARD = 125.0
_LEAST_AXIS = 240.0


def page_width(chart: MapChart, wanted: float) -> float:
    """Wider than wanted only if even the nodes' names would not fit."""
    layout = chart.layout
    least_scale = wording(chart, 0).width / layout.box[0]
    return max(wanted, least_scale * layout.size[0] + left_room(chart) + 2 * MARGIN)


def draw(sheet: Sheet, chart: MapChart, options: FigureOptions) -> None:
    layout = chart.layout
    left = sheet.left + left_room(chart)
    # Points for each pixel of the layout: across to fill the page, and down to hold the cards' words.
    across = (sheet.right - left) / layout.size[0]
    words = wording(chart, min(across * layout.box[0], _WIDEST_CARD))
    down = (words.height + 1.5) / layout.box[1]
    if chart.by_survival:
        down = max(down, _LEAST_AXIS / SURVIVAL_AXIS)
    if layout.rows:
        across, down = min(across, tier_rows.WIDEST), max(down, tier_rows.LEAST_HEIGHT)
    x = Scale(0, 1, left, left + across)
    _headings(sheet, chart, x)
    y = Scale(0, 1, sheet.y, sheet.y + down)
    if chart.by_survival:
        _survival_axis(sheet, chart, y, options)
    # Cards are no wider than their words, which leaves the lines between them more room.
    inset = max(0, layout.box[0] - (words.width + 3) / across) / 2
    if layout.rows:
        inset = min(inset, layout.box[0] / 6)
        tier_rows.draw(sheet, chart.cards, layout, x, y, inset)
    else:
        _edges(sheet, chart, x, y, inset)
    _cards(sheet, chart, words, x, y, inset)
    sheet.y = max(sheet.y, y.at(layout.size[1])) + 7
    _colour_key(sheet, chart)
    sheet.key = key_in_words(chart)
    if words.keyed:
        _node_key(sheet, chart)


def left_room(chart: MapChart) -> float:
    if chart.layout.rows:
        return tier_rows.room(chart.layout)
    return _AXIS if chart.by_survival else 0


def axis_height(chart: MapChart) -> float:
    """In the layout's pixels. The axis of survival runs to 0% even if no node does."""
    return SURVIVAL_AXIS + chart.layout.box[1] if chart.by_survival else 0


def _headings(sheet: Sheet, chart: MapChart, x: Scale) -> None:
    columns, period = chart.layout.columns, chart.model.settings.period
    centres = x([start + width / 2 for start, width in columns.values()])
    room = min([*np.diff(centres), 2 * (sheet.right - centres[-1]), 2 * (centres[0] - sheet.left)]) - 2

    def write_row(row: Sequence[str], style: Style) -> None:
        middle = sheet.row(style.leading)
        for centre, words in zip(centres, row, strict=True):
            sheet.text(centre, middle, words, style, "center")

    times, sizes = zip(*(column_heading(chart.model, number) for number in columns), strict=True)
    if SMALL_STRONG.widest(times) <= room:
        write_row(times, SMALL_STRONG)
        if NOTE.widest(sizes) <= room:
            write_row(sizes, NOTE)
    else:
        # Such as "Month" once, and then only the figures. The root's column has none.
        sheet.paragraph(formatting.slice_unit(period), SMALL_STRONG, centre=x.at(chart.layout.size[0] / 2))
        times = tuple(formatting.slice_figure(number, period) if number else "" for number in columns)
        write_row(times, SMALL_STRONG)
    for (start, width), time in zip(columns.values(), times, strict=True):
        if time:
            sheet.horizontal(x.at(start), x.at(start + width), sheet.y + 1.5, GREY)
    sheet.y += 6


def _survival_axis(sheet: Sheet, chart: MapChart, y: Scale, options: FigureOptions) -> None:
    axis = survival_axis(chart.model).with_unit_in_label()
    axis = replace(axis, label=chosen(options.y_label, axis.label))
    sheet.y = y.at(chart.layout.box[1] / 2)
    scale, left = left_axis(sheet, axis, y.at(SURVIVAL_AXIS) - y.at(0))
    for share in axis.tick_values[1:]:
        sheet.horizontal(left, sheet.right, scale.at(share), tint(FAINT, 0.6))


def _edges(sheet: Sheet, chart: MapChart, x: Scale, y: Scale, inset: float) -> None:
    thickness = min(x.end - x.start, y.end - y.start)
    for edge in chart.layout.edges:
        xs, ys = edge.points(inset)
        width = max(RULE, 0.6 * thickness * edge.width)
        dashes = _dashes(chart, edge, width)
        sheet.line(x(xs), y(ys), LINK, width, linestyle=dashes, solid_joinstyle="round", label="edge")


def is_broken(chart: MapChart, edge: Edge) -> bool:
    """Whether the line is dotted or dashed."""
    return _leaves_the_axis(chart, edge) or edge.source.id in chart.fragile


def _dashes(chart: MapChart, edge: Edge, width: float) -> str | tuple[float, tuple[float, float]]:
    if _leaves_the_axis(chart, edge):
        return 0, (1, 3)
    if edge.source.id in chart.fragile:
        return 0, (2 / width, 1.5 / width)  # matplotlib measures dashes in line widths
    return "solid"


def _leaves_the_axis(chart: MapChart, edge: Edge) -> bool:
    """A node with no estimate lies under the axis, which must not read as a fall to 0%."""
    ends = [end for end in (edge.source, edge.target) if isinstance(end, Node)]
    return chart.by_survival and any(math.isnan(shown_survival(end, chart.model.settings.horizon)) for end in ends)


def _cards(sheet: Sheet, chart: MapChart, words: Wording, x: Scale, y: Scale, inset: float) -> None:
    width, height = chart.layout.box
    half = words.height / 2
    for node, (left, top) in chart.layout.corners.items():
        shown, middle = chart.cards[node], y.at(top + height / 2)
        box = x.at(left + inset), middle - half, x.at(left + width - inset), middle + half
        sheet.card(box, shown.fill, shown.colour)
        sheet.stack(x.at(left + width / 2), middle, words.lines[node], "center")


def colour_key(chart: MapChart) -> tuple[str, list[Named]]:
    """Its title and swatches."""
    axis = survival_axis(chart.model)
    title, swatches = axis.label, [Named(words, survival_colour(share)) for share, words in axis.ticks]
    if chart.colours:
        title, swatches = chart.colours.title, list(chart.colours.key)
    if any(each.colour == GREY for each in chart.cards.values()):
        swatches.append(Named("No estimate", GREY))
    return title, swatches


def _colour_key(sheet: Sheet, chart: MapChart) -> None:
    title, swatches = colour_key(chart)
    if chart.colours:
        # A column's name can be long, so it has a line of its own.
        sheet.paragraph(title, SMALL_STRONG)
        left, middle = sheet.left, sheet.y + 7
        sheet.y += 3
    else:
        left, middle = sheet.left + SMALL_STRONG.width(title) + 5, sheet.y + 4
        sheet.text(sheet.left, middle, title, SMALL_STRONG)
    for words, colour in swatches:
        width = max(SMALL.width(words) + 3, 18)
        sheet.card((left, middle - 4.5, left + width, middle + 4.5), card_fill(colour), colour)
        sheet.text(left + width / 2, middle, words, SMALL, "center")
        left += width + 4
    sheet.y += 10


def key_in_words(chart: MapChart) -> str:
    endpoint = chart.model.cohort.endpoint
    marks = "Heights" if chart.by_survival else "Percentages"
    share = endpoint.survival if endpoint.is_one_cause else f"the share {endpoint.free}"
    key = f"{marks} and colours give {share}; thicker lines carry more patients."
    if chart.colours:
        heights = f"Heights give {share}. " if chart.by_survival else ""
        key = f"{heights}Figures and colours are of each node's own visit; thicker lines carry more patients."
    if any(tally.exit is None for tally in chart.layout.tallies):
        key += " “Rejoined” counts those in the column above who had missed the window before."
    elif any(node.rejoined for node in chart.nodes):
        key += " A node's patients include those who rejoined there after a missed window."
    return f"{key} {tier_rows.key(endpoint)}" if chart.layout.tallies else key


def _node_key(sheet: Sheet, chart: MapChart) -> None:
    """Each node's rule and size, in columns."""
    columns = max(2, int(sheet.room // 125))
    pitch = sheet.room / columns
    indent = SMALL_STRONG.widest([node.name for node in chart.nodes]) + 3
    entries = [
        (node.name, SMALL.wrap(f"{words.rule}, n = {len(node.group):,}", pitch - indent - 4))
        for node, words in chart.cards.items()
    ]
    rows_a_column = math.ceil(sum(len(lines) for _, lines in entries) / columns)
    top = sheet.y + 5
    column = row = 0
    for name, lines in entries:
        if row >= rows_a_column:
            column, row = column + 1, 0
        left, y = sheet.left + column * pitch, top + row * SMALL.leading
        sheet.text(left, y + SMALL.leading / 2, name, SMALL_STRONG)
        sheet.text(left + indent, y + len(lines) * SMALL.leading / 2, lines, SMALL)
        row += len(lines)
        sheet.y = max(sheet.y, top + row * SMALL.leading)
