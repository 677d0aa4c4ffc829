"""Boxes and arrows for the flow of patients."""

from collections.abc import Sequence
from typing import NamedTuple

from survpath.report.charts.flow_diagram import SIDE_EDGE, SIDE_FILL, STAGE_EDGE, STAGE_FILL, FlowDiagram, Stage
from survpath.report.charts.palette import INK
from survpath.report.figures.lettering import BODY, SMALL, Line, Style
from survpath.report.figures.sheet import Align, Sheet
from survpath.report.files.figure_options import FigureOptions

_PADDING, _GAP, _SHORTEST_ARROW = 3.0, 4.0, 13.0
_HEAD, _HALF_HEAD = 3.5, 1.6  # of an arrow
_Span = tuple[float, float]


class _Box(NamedTuple):
    span: _Span
    lines: list[Line]

    @classmethod
    def of(cls, words: Sequence[str], span: _Span, style: Style) -> "_Box":
        """The first of the words is the heading."""
        room = span[1] - span[0] - 2 * _PADDING
        styles = [style._replace(bold=rank == 0) for rank in range(len(words))]
        return cls(
            span, [Line(line, own) for each, own in zip(words, styles, strict=True) for line in own.wrap(each, room)]
        )

    @property
    def height(self) -> float:
        return sum(line.style.leading for line in self.lines) + 2 * _PADDING if self.lines else 0.0

    def draw(self, sheet: Sheet, top: float, fill: str, edge: str, align: Align) -> None:
        left, right = self.span
        sheet.box((left, top, right, top + self.height), fill, edge, label="card")
        x = left + _PADDING if align == "left" else (left + right) / 2
        for rank, line in enumerate(self.lines):
            sheet.text(x, top + _PADDING + (rank + 0.5) * line.style.leading, line.words, line.style, align)


class _Column(NamedTuple):
    """Where a column's boxes and its arrow stand. In a narrow one, the side boxes are `stacked` between the stages."""

    stage: _Span
    leaving: _Span
    joining: _Span
    arrow: float
    style: Style
    stacked: bool = False


def draw(sheet: Sheet, chart: FlowDiagram, _options: FigureOptions) -> None:
    def span(start: float, end: float) -> _Span:
        return sheet.left + start * sheet.room, sheet.left + end * sheet.room

    style = BODY if sheet.room > 300 else SMALL
    stage, leaving = (span(0.27, 0.62), span(0.66, 1)) if chart.is_centred else (span(0, 0.46), span(0.52, 1))
    trunk = _Column(stage, leaving, span(0, 0.23), sum(stage) / 2, style)
    sheet.y = _draw_column(sheet, chart.stages, trunk, sheet.y, has_arrow_in=False)
    if not chart.branches:
        return
    columns = _branch_columns(sheet, len(chart.branches), style)
    fork = sheet.y + _SHORTEST_ARROW / 2
    arrows = [trunk.arrow, *(column.arrow for column in columns)]
    sheet.vertical(trunk.arrow, sheet.y, fork)
    sheet.horizontal(min(arrows), max(arrows), fork)
    sheet.y = max(
        _draw_column(sheet, stages, column, fork, has_arrow_in=True)
        for stages, column in zip(chart.branches, columns, strict=True)
    )


def _branch_columns(sheet: Sheet, count: int, style: Style) -> list[_Column]:
    width = (sheet.room - 2 * _GAP * (count - 1)) / count
    columns = []
    for rank in range(count):
        left = sheet.left + rank * (width + 2 * _GAP)
        side = (left + 0.22 * width, left + width)
        columns.append(_Column((left, left + width), side, side, left + 0.1 * width, style, stacked=True))
    return columns


def _draw_column(sheet: Sheet, stages: Sequence[Stage], column: _Column, y: float, *, has_arrow_in: bool) -> float:
    """Gives how far down it reaches."""
    above = 0.0  # the height of the stage before
    for rank, stage in enumerate(stages):
        box = _Box.of(stage.lines, column.stage, column.style)
        if rank or has_arrow_in:
            y = _draw_way(sheet, stage, column, y, 0.0 if column.stacked else min(above, box.height))
        box.draw(sheet, y, STAGE_FILL, STAGE_EDGE, "center")
        y, above = y + box.height, box.height
    return y


def _draw_way(sheet: Sheet, stage: Stage, column: _Column, top: float, overlap: float) -> float:
    """The arrow to a stage, and the boxes beside it, which may `overlap` the stages' height. Gives its lower end."""
    leaving = _Box.of(stage.leaving_lines, column.leaving, column.style)
    joining = _Box.of(stage.joining_lines, column.joining, column.style)
    if column.stacked:
        length = max(_SHORTEST_ARROW, _GAP + sum(box.height + _GAP for box in (leaving, joining) if box.lines))
        out, into = top + _GAP + leaving.height / 2, top + length - _GAP - joining.height / 2
    else:
        length = max(_SHORTEST_ARROW + _GAP, max(leaving.height, joining.height) - overlap + _GAP)
        out = into = top + length / 2
    _arrow(sheet, (column.arrow, top), (column.arrow, top + length))
    if leaving.lines:
        leaving.draw(sheet, out - leaving.height / 2, SIDE_FILL, SIDE_EDGE, "left")
        _arrow(sheet, (column.arrow, out), (column.leaving[0], out))
    if joining.lines:
        joining.draw(sheet, into - joining.height / 2, SIDE_FILL, SIDE_EDGE, "left")
        _arrow(sheet, (column.joining[0 if column.stacked else 1], into), (column.arrow, into))
    return top + length


def _arrow(sheet: Sheet, start: tuple[float, float], tip: tuple[float, float]) -> None:
    """Downwards, or level."""
    x, y = tip
    sheet.line([start[0], x], [start[1], y])
    if start[0] == x:
        sheet.shape([x, x - _HALF_HEAD, x + _HALF_HEAD], [y, y - _HEAD, y - _HEAD], INK)
    else:
        base = x - _HEAD if start[0] < x else x + _HEAD
        sheet.shape([x, base, base], [y, y - _HALF_HEAD, y + _HALF_HEAD], INK)
