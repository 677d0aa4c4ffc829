"""Draw charts for print with matplotlib. Importing this package imports matplotlib, so do it where it is used."""

from collections.abc import Callable, Sequence
from typing import Any

from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.curve_grid import CurveGrid
from survpath.report.charts.estimate_charts import PointChart, RowChart
from survpath.report.charts.flow_diagram import FlowDiagram
from survpath.report.charts.kinds import BalanceChart, BarChart, Chart, FlowChart, ForestChart, MapChart, TimingChart
from survpath.report.charts.line_chart import LineChart
from survpath.report.charts.patient_charts import CourseChart, IconChart, StepChart
from survpath.report.charts.points_card import PointsCardChart
from survpath.report.charts.profile_chart import ProfileChart
from survpath.report.figures import bars, curves, estimates, flow, lines, maps, patient, points, profiles, rows, timing
from survpath.report.figures.curve_grid import draw as draw_curve_grid
from survpath.report.figures.flow_diagram import draw as draw_flow_diagram
from survpath.report.figures.print_figure import PrintFigure, file_bytes, print_style
from survpath.report.figures.sheet import POINTS_PER_MM, Sheet
from survpath.report.files.figure_options import WIDTHS_MM, FigureOptions, Width

_KINDS: dict[type, tuple[Callable[[Sheet, Any, FigureOptions], None], Width]] = {
    CurveChart: (curves.draw, "medium"),
    CurveGrid: (draw_curve_grid, "double"),
    ForestChart: (rows.draw_forest, "double"),
    BarChart: (bars.draw, "medium"),
    TimingChart: (timing.draw, "double"),
    BalanceChart: (rows.draw_balance, "single"),
    FlowChart: (flow.draw, "medium"),
    FlowDiagram: (draw_flow_diagram, "double"),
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


def render(chart: Chart, title: str, notes: Sequence[str], file_format: str, options: FigureOptions) -> bytes:
    """The chart as a file of "svg", "pdf" or "png"."""
    return file_bytes(draw_figure(chart, title, notes, options), file_format, title)


def draw_figure(chart: Chart, title: str, notes: Sequence[str], options: FigureOptions) -> PrintFigure:
    """The chart under its title, with the notes at its foot."""
    with print_style():
        return compose(chart, title, notes, options).finished()


def compose(chart: Chart, title: str, notes: Sequence[str], options: FigureOptions) -> Sheet:
    """The filled page."""
    draw, usual_width = _KINDS[type(chart)]
    width = WIDTHS_MM[options.width or usual_width] * POINTS_PER_MM
    if isinstance(chart, MapChart):
        width = maps.page_width(chart, width)
    sheet = Sheet(width)
    sheet.title(title)
    draw(sheet, chart, options)
    if isinstance(chart, CurveChart) and chart.definition not in " ".join(notes):
        notes = [*notes, chart.definition]
    sheet.notes(notes)
    return sheet
