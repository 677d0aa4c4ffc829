"""Charts with a labelled row for each estimate: the forest plot and the balance plot."""

from survpath.report.charts.kinds import BalanceChart, ForestChart, ForestLine
from survpath.report.charts.palette import INK
from survpath.report.figures.axes import Scale, bottom_axis
from survpath.report.figures.lettering import BODY, SMALL, Style
from survpath.report.figures.sheet import DOT, FAINT, RING, SQUARE, Look, Sheet
from survpath.report.files.figure_options import FigureOptions

_GAP, _INDENT, _PADDING = 7.0, 5.0, 3.5


def draw_forest(sheet: Sheet, chart: ForestChart, options: FigureOptions) -> None:
    body = BODY if sheet.room > 300 else SMALL
    strong = body._replace(bold=True)
    labels = forest_labels(chart, options)
    indent = _INDENT if any(line.is_heading for line in chart.lines) else 0

    def column(heading: str, cells: list[str]) -> float:
        return max(min(body.widest(cells), 0.22 * sheet.room), strong.least_room([heading]))

    counts = column(chart.counts_label, [line.counts for line in chart.lines])
    words = column(chart.value_label, [line.words for line in chart.lines])
    free = sheet.room - counts - words - 3 * _GAP
    names = min(strong.widest(labels) + indent, 0.52 * free)
    counts_end = sheet.left + names + _GAP + counts
    axis = options.bottom_axis(chart.axis)
    x = Scale.of(axis, counts_end + _GAP, sheet.right - words - _GAP)

    def row(
        label: list[str], left: float, cells: tuple[str, str], style: Style, room: tuple[float, float] = (counts, words)
    ) -> float:
        first, second = map(style.wrap, cells, room)
        middle = sheet.row(max(len(label), len(first), len(second)) * style.leading + _PADDING)
        sheet.text(left, middle, label, style)
        sheet.text(counts_end, middle, first, style, "right")
        sheet.text(sheet.right, middle, second, style, "right")
        return middle

    # Nothing stands over the names or the plot, so each heading may run on to its left.
    for_headings = counts_end - sheet.left, sheet.right - x.start
    row([], sheet.left, (chart.counts_label, chart.value_label), strong, for_headings)
    top = sheet.y
    sheet.horizontal(sheet.left, sheet.right, top)
    sheet.y += 1
    for line, label in zip(chart.lines, labels, strict=True):
        if line.is_heading:
            sheet.y += 2
            row(strong.wrap(label, counts_end - sheet.left), sheet.left, ("", ""), strong)
        else:
            inset = 0 if line.stands_alone else indent
            middle = row(body.wrap(label, names - inset), sheet.left + inset, (line.counts, line.words), body)
            _estimate(sheet, line, x, middle)
    sheet.y += 2
    sheet.reference(x([chart.no_effect] * 2), [top, sheet.y])
    bottom_axis(sheet, axis, x)


def forest_labels(chart: ForestChart, options: FigureOptions) -> list[str]:
    """The lines that have a group's colour are that group's."""
    groups = [index for index, line in enumerate(chart.lines) if line.colour != INK]
    names = dict(zip(groups, options.renamed([chart.lines[index].label for index in groups]), strict=True))
    return [names.get(index, line.label) for index, line in enumerate(chart.lines)]


def _estimate(sheet: Sheet, line: ForestLine, x: Scale, y: float) -> None:
    """An arrow marks where an interval is cut."""
    point = line.point
    if point is None:
        return
    lower, upper = (x.at(min(max(end, x.low), x.high)) for end in (point.lower, point.upper))
    sheet.horizontal(lower, upper, y, line.colour, 0.9)
    if point.lower < x.low:
        sheet.mark(lower, y, line.colour, {"marker": "<", "markersize": 2.5})
    if point.upper > x.high:
        sheet.mark(upper, y, line.colour, {"marker": ">", "markersize": 2.5})
    if x.low <= point.value <= x.high:
        sheet.mark(x.at(point.value), y, line.colour, SQUARE)


def draw_balance(sheet: Sheet, chart: BalanceChart, options: FigureOptions) -> None:
    axis = options.bottom_axis(chart.axis)
    names = min(BODY.widest(chart.labels), 0.45 * sheet.room)
    x = Scale.of(axis, sheet.left + names + _GAP, sheet.right - 8)
    sheet.legend([chart.before_key, chart.after_key], [RING, DOT], min(x.start, sheet.right - 170))
    top = sheet.y
    for label, before, after in zip(chart.labels, chart.before, chart.after, strict=True):
        lines = BODY.wrap(label, names)
        middle = sheet.row(len(lines) * BODY.leading + _PADDING)
        sheet.text(sheet.left + names, middle, lines, align="right")
        sheet.horizontal(x.start, x.end, middle, FAINT)
        _difference(sheet, before, x, middle, chart.before_key.colour, RING)
        _difference(sheet, after, x, middle, chart.after_key.colour, DOT)
    sheet.y += 2
    sheet.reference(x([chart.limit] * 2), [top, sheet.y])
    bottom_axis(sheet, axis, x)


def _difference(sheet: Sheet, value: float, x: Scale, y: float, colour: str, look: Look) -> None:
    if value > x.high:
        sheet.mark(x.end, y, colour, look | {"marker": ">"})
    else:
        sheet.mark(x.at(value), y, colour, look)
