"""The charts of test sets: small multiples of curves, and a map that is only looked at."""

import base64
from typing import Any

from dash import html

from components.charts.curves import curves
from components.layout.widgets import legend
from survpath.report.charts.curve_grid import CurveGrid, GridCell
from survpath.report.charts.kinds import MapChart
from survpath.report.exhibits.base import Exhibit
from survpath.report.export import export


def curve_grid(grid: CurveGrid) -> list[Any]:
    axes = html.P(f"{grid.value_axis.label}, by {grid.time_axis.label.lower()}.", className="hint")
    return [legend(grid.legend), axes, html.Div([_cell(cell, grid) for cell in grid.cells], className="curve-grid")]


def map_picture(chart: MapChart, described: str) -> html.Img:
    """As it is printed."""
    picture = base64.b64encode(export(Exhibit("", chart), "svg")).decode()
    return html.Img(src=f"data:image/svg+xml;base64,{picture}", alt=described, className="map-picture")


def _cell(cell: GridCell, grid: CurveGrid) -> html.Div:
    counts = [html.Span(words, style={"color": colour}) for words, colour in cell.counts]
    head = html.Div([html.B(cell.title), html.Span(counts, className="counts")], className="cell-head")
    return html.Div([head, html.Div(cell.detail, className="hint"), curves(cell.chart, 84)[1]])
