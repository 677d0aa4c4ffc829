"""Small multiples of survival curves, all on the same axes."""

from dataclasses import dataclass
from typing import NamedTuple

from survpath.report.charts.axis import Axis
from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.palette import Named


class GridCell(NamedTuple):
    """`counts` has the size of every group in its colour, including those too small to be drawn in `chart`."""

    title: str
    detail: str
    counts: tuple[Named, ...]
    chart: CurveChart


@dataclass(frozen=True, eq=False)
class CurveGrid:
    """The cells' charts share their `until` and their unit."""

    cells: tuple[GridCell, ...]
    legend: tuple[Named, ...]

    @property
    def groups(self) -> tuple[Named, ...]:
        return self.legend

    @property
    def time_axis(self) -> Axis:
        return self.cells[0].chart.time_axis

    @property
    def value_axis(self) -> Axis:
        return Axis(self.cells[0].chart.value_title, 0, 1, ((0.0, "0%"), (0.5, "50%"), (1.0, "100%")), "share")
