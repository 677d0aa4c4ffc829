"""The flow of patients as a list of boxes, which `assets/flow_diagram.css` joins with arrows."""

from collections.abc import Sequence
from typing import Any

from dash import html

from survpath.report.charts.flow_diagram import SIDE_EDGE, SIDE_FILL, STAGE_EDGE, STAGE_FILL, FlowDiagram, Stage


def boxes(chart: FlowDiagram) -> html.Div:
    parts: list[Any] = [_column(chart.stages, has_arrow_in=False)]
    if chart.branches:
        columns = [_column(stages, has_arrow_in=True) for stages in chart.branches]
        parts.append(html.Div(columns, className="flow-branches"))
    return html.Div(parts, className="flow-diagram centred" if chart.is_centred else "flow-diagram")


def _column(stages: Sequence[Stage], *, has_arrow_in: bool) -> html.Ol:
    items = []
    for rank, stage in enumerate(stages):
        beside = [
            html.Div(_box(lines, SIDE_FILL, SIDE_EDGE), className=name)
            for name, lines in (("leaving", stage.leaving_lines), ("joining", stage.joining_lines))
            if lines
        ]
        way = html.Div(beside, className="flow-way") if rank or has_arrow_in else None
        items.append(html.Li([way, _box(stage.lines, STAGE_FILL, STAGE_EDGE)]))
    return html.Ol(items)


def _box(lines: Sequence[str], fill: str, edge: str) -> html.Div:
    heading, *others = lines
    style = {"background": fill, "borderColor": edge}
    return html.Div([html.B(heading), *map(html.Span, others)], className="flow-box", style=style)
