"""Draw charts for print with matplotlib. Importing this package imports matplotlib, so do it where it is used."""

from collections.abc import Callable
from typing import Any, NoReturn

from survpath.errors import DataError
from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.curve_grid import CurveGrid
from survpath.report.charts.estimate_charts import PointChart, RowChart
from survpath.report.charts.flow_diagram import FlowDiagram
from survpath.report.charts.kinds import BalanceChart, BarChart, FlowChart, ForestChart, MapChart, TimingChart
from survpath.report.charts.line_chart import LineChart
from survpath.report.charts.panel_chart import PanelChart, charts_in, curves_in
from survpath.report.charts.patient_charts import CourseChart, IconChart, StepChart
from survpath.report.charts.points_card import PointsCardChart
from survpath.report.charts.profile_chart import ProfileChart
from survpath.report.exhibits.base import Exhibit
from survpath.report.figures import (
    bars,
    curve_grid,
    curves,
    estimates,
    flow,
    flow_diagram,
    lines,
    maps,
    panels,
    patient,
    points,
    profiles,
    rows,
    timing,
)
from survpath.report.figures.inks import Inks
from survpath.report.figures.lettering import NOTE
from survpath.report.figures.print_figure import PrintFigure, file_bytes, print_style
from survpath.report.figures.sheet import Sheet
from survpath.report.files.figure_options import POINTS_PER_MM, WIDTHS_MM, FigureOptions, Width, chosen

_KINDS: dict[type, tuple[Callable[[Sheet, Any, FigureOptions], None], Width]] = {
    CurveChart: (curves.draw, "medium"),
    CurveGrid: (curve_grid.draw, "double"),
    ForestChart: (rows.draw_forest, "double"),
    BarChart: (bars.draw, "medium"),
    TimingChart: (timing.draw, "double"),
    BalanceChart: (rows.draw_balance, "single"),
    FlowChart: (flow.draw, "medium"),
    FlowDiagram: (flow_diagram.draw, "double"),
    RowChart: (estimates.draw_rows, "double"),
    PointChart: (estimates.draw_points, "medium"),
    LineChart: (lines.draw, "medium"),
    ProfileChart: (profiles.draw, "double"),
    MapChart: (maps.draw, "double"),
    PointsCardChart: (points.draw, "double"),
    IconChart: (patient.draw_icons, "single"),
    StepChart: (patient.draw_steps, "medium"),
    CourseChart: (patient.draw_course, "double"),
}


SLIDE = 960.0, 540.0  # points
_SLIDE_SCALES = (2.5, 2.25, 2.0, 1.75, 1.5)  # of the type: its 6 to 8 points become 15 to 20, and at the least 9 to 12
_READABLE_SCALE = 1.75
_SLIDE_MARGIN, _PART_MARGIN, _SLIDE_LEGEND = 20.0, 4.0, 10.0


def render(exhibit: Exhibit, file_format: str, options: FigureOptions) -> bytes:
    """The exhibit's chart as a file of "svg", "pdf", "eps", "png" or "tiff"."""
    title = chosen(options.title, exhibit.title)
    return file_bytes(draw_figure(exhibit, options), file_format, title, options.resolution(file_format))


def draw_figure(exhibit: Exhibit, options: FigureOptions) -> PrintFigure:
    """The chart under its title, with the legend at its foot."""
    with print_style():
        if options.width == "slide":
            sheet, scale = _enlarged(exhibit, options, SLIDE, _SLIDE_MARGIN) or _refuse_as_slide(exhibit)
            return sheet.finished(scale, SLIDE[1])
        sheet = Sheet(_page_width(exhibit.content, options))
        _fill(sheet, exhibit, options)
        return sheet.finished()


def draw_within(exhibit: Exhibit, options: FigureOptions, room: tuple[float, float]) -> PrintFigure:
    """For a part of a slide. One that large type would not fit is laid out as in print, and scaled to the `room`."""
    options = options.model_copy(update={"width": "slide"})
    with print_style():
        if enlarged := _enlarged(exhibit, options, room, _PART_MARGIN):
            return enlarged[0].finished(enlarged[1])
        # A grid runs across the room, since a printed page's rows would shrink it to a stamp.
        sheet = Sheet(room[0] if isinstance(exhibit.content, CurveGrid) else _page_width(exhibit.content, options))
        _fill(sheet, exhibit, options)
        return sheet.finished(min(room[0] / sheet.width, room[1] / sheet.height))


def is_readable_within(exhibit: Exhibit, options: FigureOptions, room: tuple[float, float]) -> bool:
    """Whether `draw_within` gives it type of 12 points or more."""
    with print_style():
        enlarged = _enlarged(exhibit, options.model_copy(update={"width": "slide"}), room, _PART_MARGIN)
    return enlarged is not None and enlarged[1] >= _READABLE_SCALE


def legend_of(exhibit: Exhibit, options: FigureOptions) -> list[str]:
    """What the marks mean, the caption and the cautions."""
    with print_style():
        return _fill(Sheet(_page_width(exhibit.content, options)), exhibit, options)


def _page_width(chart: Any, options: FigureOptions) -> float:
    width = WIDTHS_MM.get(options.width or _usual_width(chart), WIDTHS_MM["double"]) * POINTS_PER_MM
    return max(width, _least_width(chart))


def _usual_width(chart: Any) -> Width:
    return "double" if isinstance(chart, PanelChart) else _KINDS[type(chart)][1]


def _least_width(chart: Any) -> float:
    return max((maps.page_width(each, 0) for each in charts_in(chart) if isinstance(each, MapChart)), default=0)


def _enlarged(
    exhibit: Exhibit, options: FigureOptions, room: tuple[float, float], margin: float
) -> tuple[Sheet, float] | None:
    """The filled page, and the largest scale at which it fits the room."""
    least_width = _least_width(exhibit.content)
    for scale in _SLIDE_SCALES:
        if (room[0] - 2 * margin) / scale < least_width:
            continue
        too_tall_by = 0.0
        for _ in range(3):  # a shorter plot may move its words
            sheet = Sheet(room[0] / scale, margin / scale, too_tall_by)
            _fill(sheet, exhibit, options, scale)
            if (excess := sheet.height - room[1] / scale) <= 0:
                return sheet, scale
            too_tall_by += excess + 0.5
    return None


def _refuse_as_slide(exhibit: Exhibit) -> NoReturn:
    divides = isinstance(exhibit.content, MapChart | ForestChart)
    remedy = "Save it as PPTX, which goes over several slides" if divides else "Show less of it or leave its legend off"
    raise DataError(f"This figure does not fit a slide in type that a room can read. {remedy}, or choose a width.")


def _fill(sheet: Sheet, exhibit: Exhibit, options: FigureOptions, scale: float = 1) -> list[str]:
    """Gives the legend, whether or not it is drawn."""
    sheet.inks = Inks(is_grey=any(Inks.of(each, options.colours).is_grey for each in charts_in(exhibit.content)))
    sheet.title(chosen(options.title, exhibit.title))
    _draw(sheet, exhibit.content, options)
    legend = exhibit.notes
    if sheet.key:  # the captions of panels come first, so that the legend starts at A
        legend.insert(1 if isinstance(exhibit.content, PanelChart) else 0, sheet.key)
    for curves_chart in curves_in(exhibit.content):
        if curves_chart.definition not in " ".join(legend):
            legend.append(curves_chart.definition)
    if options.legend and scale > 1:
        # On a slide the legend is small print, so that the chart need not be.
        running = " ".join(note for note in legend if note not in exhibit.marks)
        sheet.notes([running], NOTE._replace(size=_SLIDE_LEGEND / scale))
    sheet.notes(legend if options.legend and scale == 1 else exhibit.marks)
    return legend


def _draw(sheet: Sheet, chart: Any, options: FigureOptions) -> None:
    if isinstance(chart, PanelChart):
        panels.draw(sheet, chart, options, _draw, is_wide=lambda each: _usual_width(each) == "double")
    else:
        of_the_page, sheet.inks = sheet.inks, Inks.of(chart, options.colours)
        _KINDS[type(chart)][0](sheet, chart, options)
        sheet.inks = of_the_page
