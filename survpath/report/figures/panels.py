"""Lettered panels in rows, each drawn as it would be alone."""

import math
from collections.abc import Callable
from typing import Any

from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.kinds import group_names
from survpath.report.charts.panel_chart import Panel, PanelChart, curves_in
from survpath.report.figures.lettering import STRONG, Style
from survpath.report.figures.sheet import Sheet
from survpath.report.files.figure_options import FigureOptions

_LETTER = Style(8, bold=True)
_GAP, _INDENT = 12.0, 11.0
_NARROWEST = 185.0  # in which curves and their table are still clear
Draw = Callable[[Sheet, Any, FigureOptions], None]


def draw(
    sheet: Sheet, chart: PanelChart, options: FigureOptions, draw_one: Draw, is_wide: Callable[[Any], bool]
) -> None:
    """A chart that `is_wide` has a row to itself."""
    left, right = sheet.left, sheet.right
    across = max(1, min(int((sheet.room + _GAP) // (_NARROWEST + _GAP)), len(chart.panels)))
    across = math.ceil(len(chart.panels) / math.ceil(len(chart.panels) / across))  # four stand two and two
    rows = _rows(chart, across, is_wide)
    sheet.too_tall_by /= len(rows)
    keys: dict[str, list[str]] = {}
    for row in rows:
        top = bottom = sheet.y + (0 if row is rows[0] else _GAP)
        pitch = (right - left + _GAP) / (1 if is_wide(row[0].chart) else across)
        for column, panel in enumerate(row):
            sheet.left, sheet.right = left + column * pitch, left + (column + 1) * pitch - _GAP
            sheet.y, sheet.key = top, ""
            _heading(sheet, panel)
            draw_one(sheet, panel.chart, _options_for(panel.chart, chart, options))
            keys.setdefault(sheet.key, []).append(panel.letter)
            bottom = max(bottom, sheet.y)
        sheet.y = bottom
    sheet.left, sheet.right = left, right
    if len(keys) > 1:
        sheet.key = " ".join(f"({', '.join(letters)}) {key}" for key, letters in keys.items() if key)


def _rows(chart: PanelChart, across: int, is_wide: Callable[[Any], bool]) -> list[list[Panel]]:
    rows: list[list[Panel]] = []
    for panel in chart.panels:
        if rows and len(rows[-1]) < across and not is_wide(panel.chart) and not is_wide(rows[-1][0].chart):
            rows[-1].append(panel)
        else:
            rows.append([panel])
    return rows


def _heading(sheet: Sheet, panel: Panel) -> None:
    sheet.text(sheet.left, sheet.y + STRONG.leading / 2, panel.letter, _LETTER, label="letter")
    for line in STRONG.wrap(panel.title, sheet.room - _INDENT) or [""]:
        sheet.text(sheet.left + _INDENT, sheet.row(STRONG.leading), line, STRONG)
    sheet.y += 4


def _options_for(own: Any, whole: PanelChart, options: FigureOptions) -> FigureOptions:
    """A name follows its group, and an axis's label and range go only to axes that measure what panel A's does."""
    names = dict(zip(group_names(whole), options.renamed(group_names(whole)), strict=True))
    changes: dict[str, Any] = {"names": tuple(names[name] for name in group_names(own))}
    first = whole.panels[0].chart
    if isinstance(own, CurveChart):
        changes["unit"] = options.unit or (curves_in(whole)[0].unit if options.x_max else None)
    if own is not first and not _both_curves(own, first, "value_title"):
        changes |= dict.fromkeys(["y_label", "y_min", "y_max"])
    if own is not first and not _both_curves(own, first, "origin"):
        changes["x_label"] = None
    return options.model_copy(update=changes)


def _both_curves(one: Any, other: Any, alike_in: str) -> bool:
    are_curves = isinstance(one, CurveChart) and isinstance(other, CurveChart)
    return are_curves and getattr(one, alike_in) == getattr(other, alike_in)
