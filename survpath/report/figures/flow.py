"""Ribbons from each arm to where its patients went."""

from itertools import pairwise
from typing import NamedTuple

from survpath import formatting
from survpath.report.charts.flow_chart import Bar, FlowChart
from survpath.report.figures.axes import Scale
from survpath.report.figures.lettering import BODY
from survpath.report.figures.sheet import Align, Sheet
from survpath.report.files.figure_options import FigureOptions

_BAR, _GAP = 6.0, 4.0


class _Labelled(NamedTuple):
    bar: Bar
    lines: list[str]

    @property
    def half_height(self) -> float:
        return len(self.lines) * BODY.leading / 2


def draw(sheet: Sheet, chart: FlowChart, options: FigureOptions) -> None:
    names = options.renamed([source.name for source in chart.sources])
    sources = [_labelled(sheet, bar, name) for bar, name in zip(chart.source_bars, names, strict=True)]
    targets = [_labelled(sheet, bar, bar.name) for bar in chart.target_bars]
    height = max(sheet.plot_height(min(0.55 * sheet.room, 220)), _least_height(sources), _least_height(targets))
    # The first and last labels may reach past the ends of their bars.
    highest = min(height * end.bar.span.middle - end.half_height for end in sources + targets)
    lowest = max(height * end.bar.span.middle + end.half_height for end in sources + targets)
    top = sheet.y - min(0, highest)
    y = Scale(0, 1, top, top + height)
    x = Scale(0, 1, sheet.left + _side_width(sources), sheet.right - _side_width(targets))

    for ribbon in chart.ribbons:
        xs, ys = ribbon.outline()
        sheet.shape(x(xs), y(ys), ribbon.colour, alpha=chart.ribbon_opacity, label="band")
    _side(sheet, sources, y, x.start, "right")
    _side(sheet, targets, y, x.end, "left")
    sheet.y = top + max(height, lowest)


def _labelled(sheet: Sheet, bar: Bar, name: str) -> _Labelled:
    return _Labelled(bar, [*BODY.wrap(name, 0.29 * sheet.room), formatting.count(bar.n, "patient")])


def _least_height(side: list[_Labelled]) -> float:
    """The height of a diagram in which the labels of the two nearest bars just clear each other."""
    heights = [
        (upper.half_height + lower.half_height + 3) / (lower.bar.span.middle - upper.bar.span.middle)
        for upper, lower in pairwise(side)
    ]
    return max(heights, default=0)


def _side_width(side: list[_Labelled]) -> float:
    return max(BODY.widest(end.lines) for end in side) + _GAP + _BAR


def _side(sheet: Sheet, side: list[_Labelled], y: Scale, edge: float, align: Align) -> None:
    outwards = 1 if align == "left" else -1
    for bar, lines in side:
        sheet.box((edge, y.at(bar.span.top), edge + outwards * _BAR, y.at(bar.span.bottom)), bar.colour, bar.colour)
        sheet.text(edge + outwards * (_BAR + _GAP), y.at(bar.span.middle), lines, align=align)
