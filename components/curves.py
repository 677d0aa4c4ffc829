"""The one component that draws curves over time, with their at-risk table."""

from typing import Any

import numpy as np
from dash import html

from components.plots import AXIS, Figure, axis_title, blank, figure, plain
from components.widgets import swatch
from survpath import text
from survpath.report.curve_chart import CurveChart, Series
from survpath.stats.arrays import Floats

_ROW, _AXIS_ROOM = 17, 40
_MOST_BANDS = 4  # more would hide the curves


def curve_figure(chart: CurveChart, plot_height: int = 200, ticks: int = 7) -> Figure:
    if not chart.series:
        return blank()
    full_table = chart.full_table
    tick_days, counted = chart.tick_days(ticks), [series for series in chart.series if series.counts]
    table_height = _ROW * (len(counted) + 1) if counted else 0
    height = plot_height + _AXIS_ROOM + table_height
    drawn = [series.thinned(chart.last_day) for series in chart.series]
    traces = [_band(chart, series) for series in drawn if series.band and len(drawn) <= _MOST_BANDS]
    traces += [_line(chart, series) for series in drawn]
    traces += [_counts(chart, series, row, tick_days, full_table) for row, series in enumerate(counted, 1)]

    last = float(chart.in_unit(np.array(chart.last_day)))
    time_axis = AXIS | {
        "title": axis_title(chart.time_label),
        "range": [-(0.07 if full_table else 0.045) * last, 1.03 * last],
        "tickvals": chart.in_unit(tick_days).round(6),
        "ticktext": [text.number(tick) for tick in chart.in_unit(tick_days)],
        "hoverformat": ".1f",
        "showgrid": False,
        "ticks": "outside",
        "ticklen": 4,
        "showline": True,
        "automargin": False,
    }
    value_axis = AXIS | {"domain": [1 - plot_height / height, 1], "title": axis_title(chart.value_label)}
    value_axis |= {"range": [0, 1.02], "tickformat": ".0%", "dtick": 0.25} if chart.shares else {"rangemode": "tozero"}
    table_axis = AXIS | {
        "domain": [0, max(table_height, 1) / height],
        "range": [len(counted) + 0.5, -0.5],
        "tickvals": list(range(1, len(counted) + 1)),
        "ticktext": [f'<span style="color:{s.colour}"><b>{plain(s.short_name or "■")}</b></span>' for s in counted],
        "showgrid": False,
        "showline": False,
        "ticklabelstandoff": 10,
    }
    heading = {
        "text": "<b>At risk</b>" + (" (died, censored)" if full_table else ""),
        "xref": "paper", "x": 0, "xanchor": "left", "yref": "y2", "y": 0, "showarrow": False,
    }  # fmt: skip
    return figure(
        traces,
        height + 12,
        xaxis=time_axis,
        yaxis=value_axis,
        yaxis2=table_axis,
        annotations=[heading] if counted else [],
        shapes=[*_horizon_line(chart), *(shape for series in drawn for shape in _censor_marks(chart, series))],
        hovermode="x",
        margin={"l": 56, "r": 36 if full_table else 12, "t": 8, "b": 4},
    )


def legend(chart: CurveChart) -> html.Ul:
    items = [html.Li([swatch(s.colour), s.name]) for s in chart.series]
    return html.Ul(items, className="legend")


def _band(chart: CurveChart, series: Series) -> dict[str, Any]:
    assert series.band is not None
    x, (lower, upper) = chart.in_unit(series.days), series.band
    if chart.stepped:
        x, lower, upper = np.repeat(x, 2)[1:], np.repeat(lower, 2)[:-1], np.repeat(upper, 2)[:-1]
    outline = {"x": _short(np.append(x, x[::-1])), "y": _short(np.append(upper, lower[::-1]))}
    return outline | {"mode": "none", "fill": "toself", "fillcolor": f"{series.colour}24", "hoverinfo": "skip"}


def _line(chart: CurveChart, series: Series) -> dict[str, Any]:
    style = {"color": series.colour, "width": 2, "shape": "hv" if chart.stepped else "linear"}
    hover = f"{plain(series.short_name or series.name)}: %{{y:{'.0%' if chart.shares else '.3~r'}}}"
    return {
        "x": _short(chart.in_unit(series.days)),
        "y": _short(series.values),
        "mode": "lines",
        "name": plain(series.name),
        "line": style,
        "hovertemplate": f"{hover}<extra></extra>",
    }


def _censor_marks(chart: CurveChart, series: Series) -> list[dict[str, Any]]:
    """One shape for them all; as markers or a broken line, each would be an element to draw."""
    if series.censored_on is None or not len(series.censored_on):
        return []
    marks = zip(chart.in_unit(series.censored_on).tolist(), series.value_on(series.censored_on).tolist(), strict=True)
    path = "".join(f"M{x:.4f},{y - 0.012:.4f}V{y + 0.012:.4f}" for x, y in marks)
    return [{"type": "path", "path": path, "line": {"color": series.colour, "width": 0.7}}]


def _counts(chart: CurveChart, series: Series, row: int, tick_days: Floats, full: bool) -> dict[str, Any]:
    assert series.counts is not None
    counts = zip(*series.counts.risk_counts(tick_days), strict=True)
    cells = [f"{n:,} ({died:,}, {censored:,})" if full else text.number(n) for n, died, censored in counts]
    position = {"x": chart.in_unit(tick_days), "y": [row] * len(cells), "yaxis": "y2", "cliponaxis": False}
    return position | {"mode": "text", "text": cells, "textfont": {"color": series.colour}, "hoverinfo": "skip"}


def _horizon_line(chart: CurveChart) -> list[dict[str, Any]]:
    if chart.horizon is None or chart.horizon > chart.last_day:
        return []
    x, style = float(chart.in_unit(np.array(chart.horizon))), {"color": "#7b8591", "width": 1, "dash": "dot"}
    return [{"type": "line", "x0": x, "x1": x, "yref": "y domain", "y0": 0, "y1": 1, "line": style}]


def _short(values: Floats) -> Floats:
    """Six decimals are plenty for a picture, and halve what is sent."""
    return values.round(6)
