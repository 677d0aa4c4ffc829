"""Lines with their bands, over a small histogram."""

from dataclasses import replace

from survpath.report.charts.line_chart import BAND_OPACITY, Line, LineChart
from survpath.report.charts.palette import Named
from survpath.report.figures.axes import Scale, bottom_axis, left_axis, left_axis_width
from survpath.report.figures.sheet import Sheet
from survpath.report.files.figure_options import FigureOptions, chosen


def draw(sheet: Sheet, chart: LineChart, options: FigureOptions) -> None:
    height = sheet.plot_height(min(0.8 * sheet.room, 230) if chart.square else min(0.6 * sheet.room, 190))
    y_axis = replace(chart.y, label=chosen(options.y_label, chart.y.label))
    samples = [{"width": _width(line)} for line in chart.lines]
    names = options.renamed([line.name for line in chart.lines])
    entries = [Named(name, line.colour) for name, line in zip(names, chart.lines, strict=True)]
    sheet.legend(entries, samples, sheet.left + left_axis_width(y_axis, height))
    y, left = left_axis(sheet, y_axis, height)
    x = Scale.of(chart.x, left, min(left + height, sheet.right - 8) if chart.square else sheet.right - 8)
    inside = x.start, y.end, x.end, y.start
    if chart.spread:
        xs, ys = chart.spread_outline
        sheet.shape(x(xs), y(ys), chart.spread.colour, inside, label="spread")
    if chart.reference_line:
        sheet.reference(x(chart.reference_line[0]), y(chart.reference_line[1]))
    for line in chart.lines:  # before every line, since an EPS file's bands are opaque
        if line.band and options.bands:
            xs, ys = line.band_outline
            sheet.shape(x(xs), y(ys), line.colour, inside, alpha=BAND_OPACITY, label="band")
    for line in chart.in_drawing_order:
        sheet.line(x(line.x), y(line.y), line.colour, _width(line), inside, label=line.name)
    bottom_axis(sheet, options.bottom_axis(chart.x), x)


def _width(line: Line) -> float:
    return 1.5 if line.strong else 0.8
