"""Draw the charts other than curves and the map."""

import math
from typing import Any

import numpy as np

from components.plots import AXIS, Figure, axis_title, figure, plain
from survpath import text
from survpath.report.charts import BalanceChart, BarChart, FlowChart, ForestChart, Named, Span, TimingChart
from survpath.report.palette import GREY, GROUP_COLOURS

_LINE = 24
_HIDDEN = {"visible": False, "fixedrange": True}
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False, "itemdoubleclick": False}


def forest_figure(chart: ForestChart) -> Figure:
    low, high = chart.limits
    rows = list(range(len(chart.lines)))
    traces: list[dict[str, Any]] = []
    for colour in dict.fromkeys(line.colour for line in chart.lines):
        drawn = [(row, line.point) for row, line in enumerate(chart.lines) if line.point and line.colour == colour]
        bars = {
            "array": [min(point.upper, high) - point.value for _, point in drawn],
            "arrayminus": [point.value - max(point.lower, low) for _, point in drawn],
            "color": colour,
            "width": 0,
        }
        position = {"x": [point.value for _, point in drawn], "y": [row for row, _ in drawn], "error_x": bars}
        traces.append(position | {"mode": "markers", "marker": {"color": colour, "symbol": "square", "size": 8}})
    labels = [f"<b>{plain(line.label)}</b>" if line.is_heading else f"   {plain(line.label)}" for line in chart.lines]
    columns = [
        (0.0, "right", ["", *labels]),
        (0.46, "left", [f"<b>{chart.counts_label}</b>", *(line.counts for line in chart.lines)]),
        (1.0, "left", [f"<b>{chart.value_label}</b>", *(plain(line.words) for line in chart.lines)]),
    ]
    for x, side, cells in columns:
        # When a figure is redrawn, Plotly loses the text of a point that follows an empty one.
        filled = {row: cell for row, cell in enumerate(cells, -1) if cell}
        place = {"x": [x] * len(filled), "y": list(filled), "xaxis": "x2", "cliponaxis": False}
        traces.append(place | {"mode": "text", "text": list(filled.values()), "textposition": f"middle {side}"})
    ratio_axis = AXIS | {
        "type": "log",
        "range": [math.log10(low), math.log10(high)],
        "tickvals": chart.ticks,
        "ticktext": list(map(text.number, chart.ticks)),
        "domain": [0.49, 0.83],
        "showline": True,
        "title": axis_title("Under 1: longer survival"),
    }
    return figure(
        traces,
        _LINE * (len(rows) + 1) + 56,
        xaxis=ratio_axis,
        xaxis2=_HIDDEN | {"range": [0, 1], "domain": [0, 1]},
        yaxis=_HIDDEN | {"range": [len(rows) - 0.4, -1.5]},
        shapes=[_vertical_line(1, -0.5, len(rows) - 0.4)],
        hovermode=False,
        plot_bgcolor="rgba(0,0,0,0)",
        margin={"l": 4, "r": 4, "t": 4, "b": 44},
    )


def bar_figure(chart: BarChart) -> Figure:
    figures = ".0%" if chart.shares else ","
    bars = [
        {
            "type": "bar",
            "y": values,
            "name": plain(name),
            "marker": {"color": colour},
            "hovertemplate": f"{plain(name)}: %{{y:{figures}}}<extra></extra>",
        }
        for (name, colour), values in zip(chart.groups, chart.values, strict=True)
    ]
    bins = {"tickvals": list(range(len(chart.bins))), "ticktext": list(map(plain, chart.bins))}
    return figure(
        bars,
        320,
        xaxis=AXIS | bins | {"title": axis_title(chart.bin_label), "showline": True},
        yaxis=AXIS | {"title": axis_title(chart.value_label), "tickformat": figures},
        showlegend=True,
        legend=_LEGEND,
    )


def timing_figure(chart: TimingChart) -> Figure:
    bins = {"x": (chart.edges[:-1] + chart.edges[1:]) / 2, "width": 0.92 * np.diff(chart.edges), "type": "bar"}
    bars = [
        bins | {"y": counts, "name": name, "marker": {"color": colour}, "hovertemplate": "%{y:,} near day %{x:,.0f}"}
        for (name, colour), counts in zip(chart.groups, chart.counts, strict=True)
    ]
    band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"width": 0}}
    shapes = [
        band | {"x0": opens, "x1": closes, "fillcolor": chart.shades[k % 2]}
        | {"label": {"text": str(k + 2) if len(chart.windows) < 30 else "", "textposition": "top center"}}
        for k, (opens, closes) in enumerate(chart.windows)
    ]  # fmt: skip
    top = 1.15 * max(chart.counts.sum(axis=0).max(), 1)
    return figure(
        bars,
        260,
        xaxis=AXIS | {"title": axis_title(chart.day_label), "showline": True, "range": [0, chart.edges[-1]]},
        yaxis=AXIS | {"title": axis_title(chart.value_label), "showgrid": False, "range": [0, top]},
        barmode="stack",
        shapes=shapes,
        showlegend=True,
        legend=_LEGEND | {"traceorder": "normal"},
    )


def balance_figure(chart: BalanceChart) -> Figure:
    rows = list(range(len(chart.labels)))
    dots = [
        {"x": x, "y": rows, "name": name, "mode": "markers", "marker": marker, "hovertemplate": "%{x:.2f}"}
        for name, x, marker in (
            ("Before weighting", chart.before, {"color": GROUP_COLOURS[7], "symbol": "circle-open", "size": 9}),
            ("After weighting", chart.after, {"color": GROUP_COLOURS[2], "size": 9}),
        )
    ]
    names = {"tickvals": rows, "ticktext": list(map(plain, chart.labels)), "ticklabelstandoff": 6}
    return figure(
        dots,
        _LINE * len(rows) + 90,
        xaxis=AXIS | {"title": axis_title(chart.value_label), "showline": True},
        yaxis=AXIS | names | {"range": [len(rows) - 0.5, -0.5]},
        shapes=[_vertical_line(chart.limit, -0.5, len(rows) - 0.5)],
        showlegend=True,
        legend=_LEGEND,
    )


def flow_figure(chart: FlowChart) -> Figure:
    leaving, arriving = chart.counts.sum(axis=1), chart.counts.sum(axis=0)
    traces = []
    for ribbon in chart.ribbons:
        source, target = chart.sources[ribbon.source], chart.targets[ribbon.target]
        words = f"{plain(source.name)} → {plain(target.name)}: {ribbon.n:,} of {leaving[ribbon.source]:,}"
        traces.append(
            _shape(*ribbon.outline(), f"{source.colour}55") | {"text": words, "hoveron": "fills", "hoverinfo": "text"}
        )
    labels = []
    for x, ends, spans, sizes in (
        (0, chart.sources, chart.source_spans, leaving),
        (1, chart.targets, chart.target_spans, arriving),
    ):
        for end, span, size in zip(ends, spans, sizes, strict=True):
            edge = x + (0.03 if x else -0.03)
            traces.append(_shape([x, edge, edge, x], np.repeat(span, 2), end.colour) | {"hoverinfo": "skip"})
            labels.append(_end_label(edge, end, span, int(size)))
    return figure(
        traces,
        300,
        xaxis=_HIDDEN | {"range": [-0.75, 1.75]},
        yaxis=_HIDDEN | {"range": [1.04, -0.04]},
        annotations=labels,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )


def _shape(x: Any, y: Any, colour: str) -> dict[str, Any]:
    return {"x": x, "y": y, "mode": "none", "fill": "toself", "fillcolor": colour}


def _end_label(x: float, end: Named, span: Span, size: int) -> dict[str, Any]:
    side = {"xanchor": "left", "xshift": 4} if x > 0 else {"xanchor": "right", "xshift": -4, "align": "right"}
    words = f"{plain(end.name)}{' ' if x > 0 else '<br>'}<b>{size:,}</b>"
    return {"x": x, "y": sum(span) / 2, "text": words, "showarrow": False} | side


def _vertical_line(x: float, top: float, bottom: float) -> dict[str, Any]:
    return {
        "type": "line",
        "x0": x,
        "x1": x,
        "y0": top,
        "y1": bottom,
        "line": {"color": GREY, "width": 1, "dash": "dash"},
    }
