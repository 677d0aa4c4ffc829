"""Several charts as the lettered panels of one figure."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from survpath.report.charts.curve_chart import CurveChart


class Panel(NamedTuple):
    letter: str
    title: str
    chart: Any


@dataclass(frozen=True, eq=False)
class PanelChart:
    panels: tuple[Panel, ...]


def charts_in(chart: object) -> list[Any]:
    """Those of its panels, or itself."""
    return [panel.chart for panel in chart.panels] if isinstance(chart, PanelChart) else [chart]


def curves_in(chart: object) -> list[CurveChart]:
    return [each for each in charts_in(chart) if isinstance(each, CurveChart)]
