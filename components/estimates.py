"""Draw estimates with their intervals, in rows or as joined points."""

from typing import Any

from components.plots import AXIS, Figure, axis_title, figure, plain
from survpath.report.estimate_charts import Axis, PointChart, RowChart
from survpath.report.palette import GREY, INK

_LINE = 26
_DASHED = {"color": GREY, "width": 1, "dash": "dash"}
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False, "itemdoubleclick": False}
_DOT: dict[str, Any] = {"size": 9}
_RING = _DOT | {"symbol": "circle-open"}


def row_figure(chart: RowChart) -> Figure:
    places = list(range(len(chart.rows)))
    traces: list[dict[str, Any]] = [
        {"x": [None], "y": [None], "name": name, "mode": "markers", "marker": mark | {"color": INK}}
        for name, mark in zip(chart.marks, (_DOT, _RING), strict=False)
    ]
    for place, row in enumerate(chart.rows):
        line: dict[str, Any] = {
            "x": row.estimate[1:],
            "y": [place] * 2,
            "mode": "lines",
            "line": {"color": row.colour, "width": 2},
        }
        dots: list[dict[str, Any]] = [
            {"x": [x], "y": [place], "mode": "markers", "marker": mark | {"color": row.colour}}
            for x, mark in ((row.hollow, _RING), (row.estimate.value, _DOT))
        ]
        traces += [each | {"showlegend": False} for each in (line, *dots)]

    def column(cells: list[str]) -> dict[str, Any]:
        words = [f"<b>{plain(c)}</b>" if row.strong else plain(c) for c, row in zip(cells, chart.rows, strict=True)]
        return AXIS | {
            "tickvals": places,
            "ticktext": words,
            "range": [len(places) - 0.5, -0.5],
            "ticklabelstandoff": 10,
        }

    return figure(
        [*traces, {"x": [None], "y": [0], "yaxis": "y2", "showlegend": False}],
        _LINE * len(places) + (76 if chart.marks else 52),
        xaxis=_axis(chart.axis) | {"showgrid": False},
        yaxis=column([row.label for row in chart.rows]),
        yaxis2=column([row.words for row in chart.rows])
        | {"overlaying": "y", "side": "right", "showgrid": False, "showline": False},
        shapes=[
            {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": _DASHED} for x in chart.guides
        ],
        showlegend=bool(chart.marks),
        legend=_LEGEND,
        hovermode=False,
    )


def point_figure(chart: PointChart) -> Figure:
    traces: list[dict[str, Any]] = []
    if chart.guide:
        x, y = chart.guide
        traces.append({"x": x, "y": y, "mode": "lines", "line": _DASHED, "hoverinfo": "skip", "showlegend": False})
    for name, colour, points in chart.series:
        estimates = [point.estimate for point in points]
        bars = {"array": [e.upper - e.value for e in estimates], "arrayminus": [e.value - e.lower for e in estimates]}
        traces.append(
            {
                "x": [point.x for point in points],
                "y": [each.value for each in estimates],
                "name": plain(name),
                "text": [f"{plain(name)}<br>{plain(point.words)}" for point in points],
                "hoverinfo": "text",
                "mode": "lines+markers",
                "line": {"color": colour, "width": 1.5},
                "marker": {"size": 7},
                "error_y": bars | {"color": colour, "width": 0, "thickness": 1.2},
            }
        )
    axes = {"xaxis": _axis(chart.x) | {"showgrid": chart.square}, "yaxis": _axis(chart.y)}
    return figure(traces, 300 if chart.square else 280, **axes, showlegend=len(chart.series) > 1, legend=_LEGEND)


def _axis(axis: Axis) -> dict[str, Any]:
    ticks = {"tickvals": [tick for tick, _ in axis.ticks], "ticktext": [plain(words) for _, words in axis.ticks]}
    return AXIS | ticks | {"range": [axis.low, axis.high], "title": axis_title(axis.label), "showline": True}
