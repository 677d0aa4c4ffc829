"""What may be added to curves: lines to the medians, and the test or the ratio in a free corner."""

from typing import NamedTuple

import numpy as np

from survpath.report.charts.axis import Axis
from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.palette import REFERENCE
from survpath.report.figures.axes import Scale
from survpath.report.figures.lettering import BODY, NOTE, Line
from survpath.report.figures.sheet import Sheet

_DOTTED = (0, (1.5, 2))
_INSET = 4.0
_SELECTED = "Selected: the groups were chosen for their difference."


class Corner(NamedTuple):
    is_right: bool
    is_top: bool


def shown_medians(chart: CurveChart, axis: Axis) -> list[tuple[float, str]]:
    """The day and colour of each median that lies within the axes."""
    if not axis.low < 0.5 < axis.high:
        return []
    return [(day, colour) for day, colour in chart.medians if day <= chart.last_day]


def draw_medians(sheet: Sheet, chart: CurveChart, medians: list[tuple[float, str]], x: Scale, y: Scale) -> None:
    places = x(chart.in_unit(np.array([day for day, _ in medians])))
    sheet.horizontal(x.start, places.max(), y.at(0.5), REFERENCE, 0.6, linestyle=_DOTTED, label="median")
    for place, (_, colour) in zip(places, medians, strict=True):
        sheet.vertical(place, y.at(0.5), y.start, colour, 0.6, linestyle=_DOTTED, label="median")


def evidence_lines(chart: CurveChart, wanted: str | None, room: float) -> list[Line]:
    evidence, sentences = chart.evidence, []
    if wanted in ("ratio", "both") and evidence.ratio:
        sentences += [(evidence.ratio, BODY), (" against ".join(evidence.between), NOTE)]
    if wanted in ("test", "both") and evidence.test:
        sentences.append((evidence.test, BODY))
    if sentences and evidence.selected:
        sentences.append((_SELECTED, NOTE))
    return [Line(words, style) for sentence, style in sentences for words in style.wrap(sentence, room)]


def free_corner(
    chart: CurveChart, axis: Axis, lines: list[Line], size: tuple[float, float], medians: list[tuple[float, str]]
) -> Corner | None:
    """Of a plot of this size, one where the lines would cover no curve, band or median."""
    across = (_width(lines) + 2 * _INSET) / size[0] * chart.last_day
    up = (_height(lines) + 2 * _INSET) / size[1] * (axis.high - axis.low)
    for corner in (Corner(False, False), Corner(True, True), Corner(False, True), Corner(True, False)):
        first, last = (chart.last_day - across, chart.last_day) if corner.is_right else (0, across)
        low, high = (axis.high - up, axis.high) if corner.is_top else (axis.low, axis.low + up)
        spans = [(axis.low, 0.5) for day, _ in medians if day >= first]
        for series in chart.drawn:
            if series.days[-1] >= first:
                start, stop = series.days.searchsorted([first, last])
                values = np.array([series.values, *(series.band or ())])[:, max(start - 1, 0) : stop + 1]
                spans.append((np.nanmin(values), np.nanmax(values)))
        if all(top < low or bottom > high for bottom, top in spans):
            return corner
    return None


def write_evidence(sheet: Sheet, lines: list[Line], corner: Corner, x: Scale, y: Scale) -> None:
    top = y.end + _INSET if corner.is_top else y.start - _INSET - _height(lines)
    left = x.end - _INSET - _width(lines) if corner.is_right else x.start + _INSET
    for words, style in lines:
        sheet.text(left, top + style.leading / 2, words, style, label="evidence")
        top += style.leading


def _width(lines: list[Line]) -> float:
    return max(style.width(words) for words, style in lines)


def _height(lines: list[Line]) -> float:
    return sum(style.leading for _, style in lines)
