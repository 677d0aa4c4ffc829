"""Curves as the properties that `assets/curves.js` draws, in the dashboard and in a shared file."""

from typing import Any

import numpy as np

from survpath import formatting
from survpath.report.charts.curve_chart import CurveChart, Series
from survpath.stats.arrays import Floats

_HEADROOM = 1.02  # so that a curve along the top keeps its full width


def curve_scene(chart: CurveChart, height: int) -> dict[str, Any]:
    times, values = chart.time_axis, chart.value_axis
    at_risk, events, censored = chart.count_names
    margin = 0.06 if chart.full_table else 0.03  # for the table's first and last cells
    has_horizon = chart.horizon and chart.horizon <= chart.last_day
    return {
        "series": [_series(chart, series) for series in chart.drawn],
        "stepped": chart.stepped,
        "bandOpacity": chart.band_opacity,
        "hasIntervals": chart.bands_are_intervals,
        "shares": chart.shares,
        "height": height,
        "top": _HEADROOM * values.high,
        "values": list(map(list, values.ticks)),
        "valueLabel": values.label,
        "definition": chart.definition,
        "last": round(times.high, 5),  # as the days are, or the longest curve would stop just short of it
        "span": [-margin * times.high, (1 + margin) * times.high],
        "times": list(map(list, times.ticks)),
        "unit": chart.unit,
        "timeLabel": times.label,
        "horizon": chart.in_unit(np.array(chart.horizon)) if has_horizon else None,
        "countsLabel": f"{at_risk} ({events.lower()}, {censored.lower()})" if chart.full_table else at_risk,
    }


def _series(chart: CurveChart, series: Series) -> dict[str, Any]:
    finite = np.isfinite(series.values)
    marks = np.empty(0) if series.censored_on is None else series.censored_on
    band = None
    if series.band:
        band = [_short(np.where(np.isfinite(edge), edge, series.values)[finite]) for edge in series.band]
    return {
        "name": series.short_name or series.name,
        "short": series.short_name,
        "colour": series.colour,
        "x": _short(chart.in_unit(series.days[finite])),
        "y": _short(series.values[finite]),
        "band": band,
        "marks": [_short(chart.in_unit(marks)), _short(series.value_on(marks))],
        "cells": _cells(chart, series),
    }


def _cells(chart: CurveChart, series: Series) -> list[str] | None:
    """The curve's row of the table, a cell for each tick."""
    if series.counts is None:
        return None
    at_risk, events, censored = series.counts.risk_counts(chart.tick_days)
    if chart.full_table:
        return list(map(_in_full, at_risk, events, censored))
    return list(map(formatting.number, at_risk))


def _in_full(at_risk: int, died: int, left: int) -> str:
    """A large group's bracket is wider than the gap between ticks, so it has lines of its own."""
    if at_risk + died + left >= 10_000:
        return f"{at_risk:,}\n({died:,}, {left:,})"
    return f"{at_risk:,} ({died:,},\N{NO-BREAK SPACE}{left:,})"


def _short(values: Floats) -> Floats:
    """Five decimals are plenty for a picture, and a third of what would be sent."""
    return values.round(5)
