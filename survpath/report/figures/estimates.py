"""Estimates with their intervals, in rows or as joined points."""

from dataclasses import replace

from survpath.report.charts.estimate_charts import PointChart, RowChart
from survpath.report.figures.axes import Scale, bottom_axis, left_axis, left_axis_width
from survpath.report.figures.lettering import BODY, STRONG
from survpath.report.figures.sheet import DOT, FAINT, RING, Sheet
from survpath.report.files.figure_options import FigureOptions, chosen

_GAP, _PADDING = 7.0, 4.5


def draw_rows(sheet: Sheet, chart: RowChart, options: FigureOptions) -> None:
    label_width = min(STRONG.widest([row.label for row in chart.rows]) + 1, 0.42 * sheet.room)
    words_width = min(STRONG.widest([row.words for row in chart.rows]) + 1, 0.25 * sheet.room)
    x = Scale.of(chart.axis, sheet.left + label_width + _GAP, sheet.right - words_width - _GAP)
    if chart.legend:
        sheet.legend(chart.legend, [DOT, RING], sheet.left)
    top = sheet.y
    for row in chart.rows:
        style = STRONG if row.strong else BODY
        label, words = style.wrap(row.label, label_width), style.wrap(row.words, words_width)
        middle = sheet.row(max(len(label), len(words)) * style.leading + _PADDING)
        sheet.text(sheet.left, middle, label, style)
        sheet.text(sheet.right, middle, words, style, "right")
        sheet.horizontal(x.start, x.end, middle, FAINT)
        sheet.horizontal(x.at(row.estimate.lower), x.at(row.estimate.upper), middle, row.colour, 1.1)
        sheet.mark(x.at(row.hollow), middle, row.colour, RING)
        sheet.mark(x.at(row.estimate.value), middle, row.colour, DOT)
    for value in chart.reference_lines:
        sheet.reference(x([value, value]), [top, sheet.y])
    bottom_axis(sheet, options.bottom_axis(chart.axis), x)


def draw_points(sheet: Sheet, chart: PointChart, options: FigureOptions) -> None:
    height = sheet.plot_height(min(0.8 * sheet.room, 200) if chart.square else min(0.55 * sheet.room, 170))
    y_axis = replace(chart.y, label=chosen(options.y_label, chart.y.label))
    if chart.legend:
        sheet.legend(chart.legend, [DOT] * len(chart.legend), sheet.left + left_axis_width(y_axis, height))
    y, left = left_axis(sheet, y_axis, height)
    x = Scale.of(chart.x, left, left + height if chart.square else sheet.right - 4)
    if chart.reference_line:
        sheet.reference(x(chart.reference_line[0]), y(chart.reference_line[1]))
    for name, colour, points in chart.series:
        for point in points:
            sheet.vertical(x.at(point.x), y.at(point.estimate.lower), y.at(point.estimate.upper), colour, 0.7)
        xs, ys = x([point.x for point in points]), y([point.estimate.value for point in points])
        sheet.line(xs, ys, colour, 0.9, label=name, **DOT)
    bottom_axis(sheet, options.bottom_axis(chart.x), x)
