"""The one component that draws curves over time, with their at-risk table. `assets/curves.js` is the other half."""

from typing import Any

from components.layout.widgets import legend
from components.runtime.markup import element
from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.curve_scene import curve_scene


def curves(chart: CurveChart, height: int, **props: Any) -> list[Any]:
    """The legend and the plot."""
    return [legend(chart.series), element("Curves", **curve_scene(chart, height), **props)]
