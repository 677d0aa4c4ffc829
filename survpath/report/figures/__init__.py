"""Draw charts for print with matplotlib. Importing this package imports matplotlib, so do it where it is used."""

from collections.abc import Callable
from typing import Any

from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.estimate_charts import PointChart, RowChart
from survpath.report.charts.kinds import BalanceChart, BarChart, FlowChart, ForestChart, MapChart, TimingChart
from survpath.report.charts.line_chart import LineChart
from survpath.report.charts.patient_charts import CourseChart, IconChart, StepChart
from survpath.report.charts.points_card import PointsCardChart
from survpath.report.charts.profile_chart import ProfileChart
from survpath.report.exhibits.base import Exhibit
from survpath.report.figures import bars, curves, estimates, flow, lines, maps, patient, points, profiles, rows, timing
from survpath.report.figures.print_figure import PrintFigure, file_bytes, print_style
from survpath.report.figures.sheet import POINTS_PER_MM, Sheet
from survpath.report.files.figure_options import WIDTHS_MM, FigureOptions, Width, chosen

_KINDS: dict[type, tuple[Callable[[Sheet, Any, FigureOptions], None], Width]] = {
    CurveChart: (curves.draw, "medium"),
    ForestChart: (rows.draw_forest, "double"),
    BarChart: (bars.draw, "medium"),
    TimingChart: (timing.draw, "double"),
    BalanceChart: (rows.draw_balance, "single"),
    FlowChart: (flow.draw, "medium"),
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


def render(exhibit: Exhibit, file_format: str, options: FigureOptions) -> bytes:
    """The exhibit's chart as a file of "svg", "pdf" or "png"."""
    return file_bytes(draw_figure(exhibit, options), file_format, chosen(options.title, exhibit.title))


def draw_figure(exhibit: Exhibit, options: FigureOptions) -> PrintFigure:
    """The chart under its title, with the legend at its foot."""
    with print_style():
        sheet = compose(exhibit, options)
        sheet.notes(_legend(sheet, exhibit) if options.legend else exhibit.marks)
        return sheet.finished()


def legend_of(exhibit: Exhibit, options: FigureOptions) -> list[str]:
    with print_style():
        return _legend(compose(exhibit, options), exhibit)


def compose(exhibit: Exhibit, options: FigureOptions) -> Sheet:
    """The page, filled as far as the legend."""
    chart = exhibit.content
    draw, usual_width = _KINDS[type(chart)]
    width = WIDTHS_MM[options.width or usual_width] * POINTS_PER_MM
    if isinstance(chart, MapChart):
        width = maps.page_width(chart, width)
    sheet = Sheet(width)
    sheet.title(chosen(options.title, exhibit.title))
    draw(sheet, chart, options)
    return sheet


def _legend(sheet: Sheet, exhibit: Exhibit) -> list[str]:
    chart, notes = exhibit.content, exhibit.notes
    if isinstance(chart, CurveChart) and chart.definition not in " ".join(notes):
        notes.append(chart.definition)
    return [sheet.key, *notes] if sheet.key else notes
