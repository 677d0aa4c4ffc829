"""Small multiples of survival curves."""

import numpy as np

from survpath.report.charts.curve_grid import CurveGrid, GridCell
from survpath.report.figures.axes import Scale
from survpath.report.figures.curves import as_chosen
from survpath.report.figures.lettering import BODY, SMALL, SMALL_STRONG, Style
from survpath.report.figures.sheet import FAINT, Sheet
from survpath.report.files.figure_options import FigureOptions, chosen
from survpath.stats.arrays import Floats

_LEAST_PITCH, _GAP, _SPACE, _HEIGHT = 78.0, 9.0, 4.0, 40.0


def draw(sheet: Sheet, grid: CurveGrid, options: FigureOptions) -> None:
    grid = _as_chosen(grid, options)
    values = grid.value_axis
    left = sheet.left + BODY.leading + 3 + SMALL.widest(values.tick_labels) + 3
    counts = max(sum(SMALL.width(words) + _SPACE for words, _ in cell.counts) for cell in grid.cells)
    across = max(min(int((sheet.right - left) // max(_LEAST_PITCH, counts + _GAP)), max(len(grid.cells), 3)), 1)
    pitch = (sheet.right - left) / across
    sheet.legend(grid.legend, [{"width": 0.7 if sheet.inks.is_grey else 1.4}] * len(grid.legend), left)
    top = sheet.y
    for first in range(0, len(grid.cells), across):
        cells = grid.cells[first : first + across]
        details = [SMALL.wrap(cell.detail, pitch - _GAP) for cell in cells]
        head = sheet.y
        plot_top = head + (max(map(len, details)) + 2) * SMALL.leading + 2
        y = Scale.of(values, plot_top + max(_HEIGHT, min(0.5 * pitch, 70)), plot_top)
        for value, words in values.ticks:
            sheet.text(left - 3, y.at(value), words, SMALL, "right")
        for column, cell in enumerate(cells):
            x = Scale.of(grid.time_axis, left + column * pitch, left + (column + 1) * pitch - _GAP)
            _heading(sheet, cell, details[column], x.start, head, plot_top)
            _plot(sheet, grid, cell, x, y)
        sheet.y = y.start + SMALL.leading + 7
    sheet.upright(sheet.left, (top + sheet.y) / 2, [chosen(options.y_label, values.label)])
    sheet.paragraph(chosen(options.x_label, grid.time_axis.label), centre=(left + sheet.right) / 2)
    sheet.key = "Shading shows 95% confidence intervals." if options.bands else ""


def _as_chosen(grid: CurveGrid, options: FigureOptions) -> CurveGrid:
    plain = options.model_copy(update={"names": ()})  # a cell may lack a set, so names go by the legend
    cells = tuple(cell._replace(chart=as_chosen(cell.chart, plain)) for cell in grid.cells)
    names = options.renamed([entry.name for entry in grid.legend])
    return CurveGrid(cells, tuple(entry._replace(name=name) for entry, name in zip(grid.legend, names, strict=True)))


def _heading(sheet: Sheet, cell: GridCell, detail: list[str], left: float, top: float, bottom: float) -> None:
    sheet.text(left, top + SMALL.leading / 2, cell.title, SMALL_STRONG)
    sheet.text(left, top + (1 + len(detail) / 2) * SMALL.leading, detail, SMALL)
    for words, colour in cell.counts:
        sheet.text(left, bottom - 2 - SMALL.leading / 2, words, Style(SMALL.size, colour))
        left += SMALL.width(words) + _SPACE


def _plot(sheet: Sheet, grid: CurveGrid, cell: GridCell, x: Scale, y: Scale) -> None:
    for value in grid.value_axis.tick_values[1:]:
        sheet.horizontal(x.start, x.end, y.at(value), FAINT)
    sheet.horizontal(x.start, x.end, y.start)
    ticks = grid.time_axis.ticks
    for value, words in ticks[:: 1 + len(ticks) // 5]:
        sheet.vertical(x.at(value), y.start, y.start + 2)
        sheet.text(x.at(value), y.start + 2 + SMALL.leading / 2, words, SMALL, "center")
    clip = x.start, y.end - 1, x.end, y.start

    def steps(values: Floats) -> Floats:
        return np.repeat(y(values), 2)[:-1]

    along = [(series, np.repeat(x(cell.chart.in_unit(series.days)), 2)[1:]) for series in cell.chart.drawn]
    for series, xs in along:  # before every curve, since an EPS file's bands are opaque
        if series.band:
            edge = np.append(steps(series.band[0]), steps(series.band[1])[::-1])
            sheet.shape(np.append(xs, xs[::-1]), edge, series.colour, clip, alpha=0.12, label="band")
    for series, xs in along:
        sheet.line(xs, steps(series.values), series.colour, 0.7, clip, label=series.name)
