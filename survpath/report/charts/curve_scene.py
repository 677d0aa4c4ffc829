"""Curves as the properties that `assets/curves.js` draws, in the dashboard and in a shared file."""

from typing import Any

import numpy as np

from survpath import formatting
from survpath.report.charts.curve_chart import CurveChart, Series
from survpath.stats.arrays import Floats

_HEADROOM = 1.02  # so that a curve along the top keeps its full width
_WIDEST_CELL = 15  # characters
_NO_BREAK = "\N{NO-BREAK SPACE}"


def curve_scene(chart: CurveChart, height: int) -> dict[str, Any]:
    times, values = chart.time_axis, chart.value_axis
    at_risk, events, censored = chart.count_names
    margin = 0.06 if chart.full_table else 0.03  # for the table's first and last cells
    has_horizon = chart.horizon and chart.horizon <= chart.last_day
    return {
        "series": [_series(chart, *each) for each in zip(chart.drawn, _rows(chart), strict=True)],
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


def _series(chart: CurveChart, series: Series, cells: list[str] | None) -> dict[str, Any]:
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
        "cells": cells,
    }


def _rows(chart: CurveChart) -> list[list[str] | None]:
    """Each curve's row of the table, a cell for each tick.

    If any cell is wider than the gap between ticks, every bracket has a line of its own, so that the rows stay even.
    """
    rows = [_cells(chart, series) for series in chart.drawn]
    if all(len(cell) <= _WIDEST_CELL for row in rows for cell in row or ()):
        return rows
    return [row and [cell.replace(" (", "\n(").replace(_NO_BREAK, " ") for cell in row] for row in rows]


def _cells(chart: CurveChart, series: Series) -> list[str] | None:
    if series.counts is None:
        return None
    counts = series.counts.risk_counts(chart.tick_days)
    if chart.full_table:
        return [f"{at_risk:,} ({died:,},{_NO_BREAK}{left:,})" for at_risk, died, left in zip(*counts, strict=True)]
    return list(map(formatting.number, counts[0]))


def _short(values: Floats) -> Floats:
    """Five decimals are plenty for a picture, and a third of what would be sent."""
    return values.round(5)
