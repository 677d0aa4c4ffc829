"""Bars for each group, side by side in each bin."""

from dataclasses import replace

from survpath.report.charts.axis import Axis
from survpath.report.charts.kinds import BAR_WIDTH, BarChart, Named
from survpath.report.figures.axes import Scale, bottom_axis, left_axis
from survpath.report.figures.lettering import BODY, SMALL
from survpath.report.figures.sheet import FAINT, SWATCH, Sheet
from survpath.report.files.figure_options import FigureOptions, chosen

_AXIS = 36.0  # about the width of the value axis with its label
_THINNEST_BAR, _THICKEST_BAR = 2.0, 28.0
_FILLED = 0.8  # the share of a bin's room that its bars take


def draw(sheet: Sheet, chart: BarChart, options: FigureOptions) -> None:
    """Upright where the bins' names and bars fit side by side, else lying down."""
    names = options.renamed([group.name for group in chart.groups])
    entries = [Named(name, group.colour) for name, group in zip(names, chart.groups, strict=True)]
    sheet.legend(entries, [SWATCH] * len(entries), sheet.left + _AXIS - 8)
    axis = options.value_axis(chart.value_axis)
    chart = replace(chart, bin_label=chosen(options.x_label, chart.bin_label))
    slot = (sheet.room - _AXIS) / max(len(chart.bins), 1)
    if slot >= SMALL.least_room(chart.bins) + 3 and _FILLED * slot >= _THINNEST_BAR * len(entries):
        _upright(sheet, chart, axis)
    else:
        _lying(sheet, chart, axis)


def _upright(sheet: Sheet, chart: BarChart, axis: Axis) -> None:
    sheet.y += 3
    y, left = left_axis(sheet, axis, sheet.plot_height(min(0.5 * sheet.room, 190)))
    slot = (sheet.right - left) / max(len(chart.bins), 1)
    pitch = min(_FILLED * slot / len(chart.groups), _THICKEST_BAR)
    style = BODY if BODY.widest(chart.bins) <= slot - 3 else SMALL
    names = [style.wrap(name, slot - 2) for name in chart.bins]
    for index, lines in enumerate(names):
        centre = left + (index + 0.5) * slot
        sheet.text(centre, sheet.y + 3 + len(lines) * style.leading / 2, lines, style, "center")
        for place, value, colour in _bars(chart, index, axis):
            start = centre + place * pitch
            sheet.box((start, y.at(value), start + BAR_WIDTH * pitch, y.start), colour)
    sheet.horizontal(left, sheet.right, sheet.y)
    sheet.y += max(map(len, names), default=0) * style.leading + 6
    sheet.paragraph(chart.bin_label, centre=(left + sheet.right) / 2)


def _lying(sheet: Sheet, chart: BarChart, axis: Axis) -> None:
    sheet.paragraph(chart.bin_label)
    sheet.y += 2
    top = sheet.y
    name_width = min(BODY.widest(chart.bins), 0.4 * sheet.room)
    pitch = max(3, 9 / len(chart.groups))
    x = Scale.of(axis, sheet.left + name_width + 4, sheet.right - 12)
    for index, name in enumerate(chart.bins):
        if index and len(chart.groups) > 2:
            sheet.horizontal(x.start, x.end, sheet.y, FAINT)
        lines = BODY.wrap(name, name_width)
        middle = sheet.row(max(len(lines) * BODY.leading, len(chart.groups) * pitch) + 4)
        sheet.text(x.start - 4, middle, lines, align="right")
        for place, value, colour in _bars(chart, index, axis):
            start = middle + place * pitch
            sheet.box((x.start, start, x.at(value), start + BAR_WIDTH * pitch), colour)
    sheet.vertical(x.start, top, sheet.y)
    bottom_axis(sheet, axis, x)


def _bars(chart: BarChart, index: int, axis: Axis) -> list[tuple[float, float, str]]:
    """For each of a bin's bars that shows: where it starts, in bars from the bin's middle; its end; its colour."""
    bars = []
    for rank, group in enumerate(chart.groups):
        value = chart.values[rank, index]
        if value > axis.low:
            bars.append((rank - len(chart.groups) / 2, min(value, axis.high), group.colour))
    return bars
