"""The charts that Plotly draws."""

import textwrap
from typing import Any

import numpy as np

from components.charts.plots import AXIS, Figure, axis_title, figure, plain
from survpath.report.charts.axis import Axis
from survpath.report.charts.estimate_charts import PointChart, Points
from survpath.report.charts.flow_chart import Bar, FlowChart, Ribbon
from survpath.report.charts.kinds import BAR_WIDTH, Band, BarChart, TimingChart
from survpath.report.charts.line_breaks import pieces
from survpath.report.charts.line_chart import BAND_OPACITY, Line, LineChart
from survpath.report.charts.palette import REFERENCE

_HIDDEN = {"visible": False, "fixedrange": True}
_DASHED = {"color": REFERENCE, "width": 1, "dash": "dash"}
_END_LETTERS = 28  # as many as fit beside a flow in a narrow window
_AXIS_LETTERS = 80  # and along an axis
_LONGEST_UNCUT = 12  # letters of a word
_MOST_BAND_LABELS = 29
_FLOW_BAR = 0.03  # of the ribbons' length


def bar_figure(chart: BarChart) -> Figure:
    """Bars for each group, side by side in each bin."""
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
    letters = max(_AXIS_LETTERS // max(len(chart.bins), 1), 8)
    bins = {"tickvals": list(range(len(chart.bins))), "ticktext": [_wrapped(name, letters) for name in chart.bins]}
    return figure(
        bars,
        320,
        xaxis=AXIS | bins | {"title": axis_title(chart.bin_label), "showline": True, "automargin": True},
        yaxis=_axis(chart.value_axis, automargin=not chart.shares),
    )


def timing_figure(chart: TimingChart) -> Figure:
    """A histogram of visits over the slices' windows."""
    bins = {"x": (chart.edges[:-1] + chart.edges[1:]) / 2, "width": BAR_WIDTH * np.diff(chart.edges), "type": "bar"}
    bars = [
        bins | {"y": counts, "name": name, "marker": {"color": colour}, "hovertemplate": "%{y:,} near day %{x:,.0f}"}
        for (name, colour), counts in zip(chart.groups, chart.counts, strict=True)
    ]
    return figure(
        bars,
        260,
        xaxis=_axis(chart.day_axis, showline=True, showgrid=False),
        yaxis=_axis(chart.value_axis, showgrid=False),
        barmode="stack",
        shapes=[_band(band, labelled=len(chart.windows) <= _MOST_BAND_LABELS) for band in chart.bands],
    )


def point_figure(chart: PointChart) -> Figure:
    """Joined points with their intervals."""
    traces = list(map(_points, chart.series))
    if chart.reference_line:
        x, y = chart.reference_line
        traces.insert(0, {"x": x, "y": y, "mode": "lines", "line": _DASHED, "hoverinfo": "skip"})
    return figure(
        traces,
        300 if chart.square else 280,
        **_plane(chart),
    )


def line_figure(chart: LineChart) -> Figure:
    """Lines with their bands, over a small histogram."""
    traces = []
    if chart.spread:
        traces.append(_shape(*chart.spread_outline, chart.spread.colour, hoverinfo="skip"))
    if chart.reference_line:
        x, y = chart.reference_line
        traces.append({"x": x, "y": y, "mode": "lines", "line": _DASHED, "hoverinfo": "skip"})
    for line in chart.in_drawing_order:
        if line.band:
            traces.append(_shape(*line.band_outline, line.colour, opacity=BAND_OPACITY, hoverinfo="skip"))
        traces.append(_line(line, chart))
    return figure(
        traces,
        320,
        **_plane(chart),
        margin={"l": 60, "r": 20, "t": 8, "b": 40},  # Plotly drops a last tick that has no room
    )


def flow_figure(chart: FlowChart) -> Figure:
    """Ribbons from x = 0 to x = 1, with the bars and their labels outside."""
    traces = [_ribbon(ribbon, chart.ribbon_opacity) for ribbon in chart.ribbons]
    labels = []
    for bar in chart.source_bars:
        traces.append(_flow_bar(bar, -_FLOW_BAR, 0))
        labels.append(_flow_label(bar, x=-_FLOW_BAR, xanchor="right", align="right", xshift=-4))
    for bar in chart.target_bars:
        traces.append(_flow_bar(bar, 1, 1 + _FLOW_BAR))
        labels.append(_flow_label(bar, x=1 + _FLOW_BAR, xanchor="left", align="left", xshift=4))
    return figure(
        traces,
        300,
        xaxis=_HIDDEN | {"range": [-1.1, 2.1]},
        yaxis=_HIDDEN | {"range": [1.04, -0.04]},
        annotations=labels,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )


def _plane(chart: PointChart | LineChart) -> dict[str, Any]:
    """Both axes. A square chart has one scale on both, so that perfect calibration runs at 45 degrees."""
    x, y = _axis(chart.x, showline=True, showgrid=chart.square), _axis(chart.y, showline=True)
    if chart.square:
        x, y = x | {"constrain": "domain"}, y | {"constrain": "domain", "scaleanchor": "x"}
    return {"xaxis": x, "yaxis": y}


def _axis(axis: Axis, **look: Any) -> dict[str, Any]:
    described = {
        "title": axis_title(axis.label),
        "range": [axis.low, axis.high],
        "tickvals": axis.tick_values,
        "ticktext": list(map(plain, axis.tick_labels)),
    }
    return AXIS | described | look


def _band(band: Band, *, labelled: bool) -> dict[str, Any]:
    return {
        "type": "rect",
        "x0": band.start,
        "x1": band.end,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "fillcolor": band.colour,
        "line": {"width": 0},
        "label": {"text": band.label if labelled else "", "textposition": "top center"},
    }


def _points(series: Points) -> dict[str, Any]:
    estimates = [point.estimate for point in series.points]
    return {
        "x": [point.x for point in series.points],
        "y": [each.value for each in estimates],
        "name": plain(series.name),
        "text": [f"{plain(series.name)}<br>{plain(point.words)}" for point in series.points],
        "hoverinfo": "text",
        "mode": "lines+markers",
        "line": {"color": series.colour, "width": 1.5},
        "marker": {"size": 7},
        "error_y": {
            "array": [each.upper - each.value for each in estimates],
            "arrayminus": [each.value - each.lower for each in estimates],
            "color": series.colour,
            "width": 0,
            "thickness": 1.2,
        },
    }


def _line(line: Line, chart: LineChart) -> dict[str, Any]:
    x, y = (".0%" if axis.measure == "share" else ".1f" for axis in (chart.x, chart.y))
    return {
        "x": line.x,
        "y": line.y,
        "mode": "lines",
        "line": {"color": line.colour, "width": 2.8 if line.strong else 1.4},
        "hovertemplate": f"{plain(line.name)}<br>%{{y:{y}}} at %{{x:{x}}}<extra></extra>",
    }


def _ribbon(ribbon: Ribbon, opacity: float) -> dict[str, Any]:
    words = f"{plain(ribbon.source.name)} → {plain(ribbon.target.name)}: {ribbon.n:,} of {ribbon.source.n:,}"
    return _shape(*ribbon.outline(), ribbon.colour, opacity=opacity, text=words, hoveron="fills", hoverinfo="text")


def _flow_bar(bar: Bar, left: float, right: float) -> dict[str, Any]:
    top, bottom = bar.span
    return _shape([left, right, right, left], [top, top, bottom, bottom], bar.colour, hoverinfo="skip")


def _flow_label(bar: Bar, **placing: Any) -> dict[str, Any]:
    words = f"{_wrapped(bar.name, _END_LETTERS)} (<b>{bar.n:,}</b>)"
    return {"y": bar.span.middle, "text": words, "showarrow": False, **placing}


def _shape(x: Any, y: Any, colour: str, **look: Any) -> dict[str, Any]:
    return {"x": x, "y": y, "mode": "none", "fill": "toself", "fillcolor": colour, **look}


def _wrapped(words: str, letters: int) -> str:
    """Plotly wraps nothing, and cuts off what passes the margin."""
    lines: list[str] = []
    for piece in pieces(words):
        if lines and len(lines[-1] + piece) <= letters:
            lines[-1] += piece
        else:
            lines += textwrap.wrap(piece.strip(), max(letters, _LONGEST_UNCUT))
    return "<br>".join(map(plain, lines))
