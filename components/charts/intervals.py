"""Estimates in rows, as a table with a strip of dots and intervals: long names wrap, and a screen reader reads it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from dash import html

from survpath.report.charts.axis import Axis
from survpath.report.charts.estimate_charts import RowChart
from survpath.report.charts.kinds import BalanceChart, ForestChart
from survpath.report.charts.palette import REFERENCE, Named

_HIDDEN: dict[str, Any] = {"aria-hidden": "true"}


class _Strip(NamedTuple):
    """The column of the table that holds the marks. `references` are the values of its dashed lines."""

    axis: Axis
    references: Sequence[float]

    def cell(self, marks: Sequence[html.I]) -> html.Td:
        lines = [self._mark(value, REFERENCE, "reference") for value in self.references]
        return html.Td([*lines, *marks], className="strip")

    def interval(self, lower: float, upper: float, colour: str) -> list[html.I]:
        if math.isnan(lower) or math.isnan(upper):
            return []
        ends = {"left": self._left(lower), "right": f"calc(100% - {self._left(upper)})"}
        return [html.I(className="range", style=ends | {"color": colour})]

    def dot(self, value: float, colour: str, shape: str = "dot") -> list[html.I]:
        return [] if math.isnan(value) else [self._mark(value, colour, shape)]

    def table(self, rows: list[html.Tr], headers: Sequence[str], cells_before: int = 1, kind: str = "") -> html.Table:
        ticks = [html.Span(words, style={"left": self._left(tick)}) for tick, words in self.axis.ticks]
        foot = [html.Td(colSpan=cells_before), html.Td([html.Div(ticks), self.axis.label], className="axis")]
        named = [html.Th(header, scope="col") if header else html.Td() for header in headers]
        head = html.Thead(html.Tr(named)) if named else None
        parts = [head, html.Tbody(rows), html.Tfoot(html.Tr(foot), **_HIDDEN)]
        return html.Table(parts, className=f"table intervals {kind}".strip())

    def _mark(self, value: float, colour: str, shape: str) -> html.I:
        return html.I(className=shape, style={"left": self._left(value), "color": colour})

    def _left(self, value: float) -> str:
        return f"{self.axis.position(value):.2%}"


def forest(chart: ForestChart) -> html.Table:
    """The column's heading names the ratio, so the axis says how to read it."""
    strip = _Strip(replace(chart.axis, label="Under 1: lower hazard"), [chart.no_effect])
    rows = []
    for line in chart.lines:
        marks = []
        if point := line.point:
            marks += strip.interval(point.lower, point.upper, line.colour)
            marks += strip.dot(point.value, line.colour, "square")
        name = html.Th(line.label, scope="row", className="" if line.is_heading or line.stands_alone else "indented")
        cells = [name, html.Td(line.counts), strip.cell(marks), html.Td(line.words)]
        rows.append(html.Tr(cells, className="strong" if line.is_heading else ""))
    return strip.table(rows, ["", chart.counts_label, "", chart.value_label], cells_before=2, kind="forest")


def estimates(chart: RowChart) -> list[Any]:
    """The legend and the table."""
    strip = _Strip(chart.axis, chart.reference_lines)
    rows = []
    for row in chart.rows:
        value, lower, upper = row.estimate
        marks = strip.interval(lower, upper, row.colour)
        marks += strip.dot(row.hollow, row.colour, "ring")
        marks += strip.dot(value, row.colour)
        cells = [html.Th(row.label, scope="row"), strip.cell(marks), html.Td(row.words)]
        rows.append(html.Tr(cells, className="strong" if row.strong else ""))
    return [_legend(chart.legend, ["dot", "ring"]), strip.table(rows, [], kind="estimates")]


def balance(chart: BalanceChart) -> list[Any]:
    """The legend and the table."""
    strip = _Strip(chart.axis, [chart.limit])
    ring, dot = chart.before_key, chart.after_key
    rows = []
    for name, before, after in zip(chart.labels, chart.before, chart.after, strict=True):
        marks = strip.dot(before, ring.colour, "ring") + strip.dot(after, dot.colour)
        rows.append(html.Tr([html.Th(name, scope="row"), strip.cell(marks)]))
    return [_legend([ring, dot], ["ring", "dot"]), strip.table(rows, [])]


def _legend(entries: Sequence[Named], shapes: Sequence[str]) -> html.Ul | None:
    items = [
        html.Li([html.I(className=shape, style={"color": entry.colour}), entry.name])
        for entry, shape in zip(entries, shapes, strict=False)
    ]
    return html.Ul(items, className="legend") if items else None
