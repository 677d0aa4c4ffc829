"""What the charts other than curves show, whichever library draws them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from survpath.paths.base import Map
from survpath.paths.tree import Node
from survpath.report.charts.axis import Axis
from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.curve_grid import CurveGrid
from survpath.report.charts.estimate_charts import PointChart, RowChart
from survpath.report.charts.flow_chart import FlowChart
from survpath.report.charts.flow_diagram import FlowDiagram
from survpath.report.charts.flow_layout import lay_out
from survpath.report.charts.line_chart import LineChart
from survpath.report.charts.map_cards import Card
from survpath.report.charts.map_colouring import Colouring, cards_of
from survpath.report.charts.map_layout import Layout
from survpath.report.charts.palette import GROUP_COLOURS, INK, Named
from survpath.report.charts.panel_chart import PanelChart
from survpath.report.charts.patient_charts import CourseChart, IconChart, StepChart
from survpath.report.charts.points_card import PointsCardChart
from survpath.report.charts.profile_chart import ProfileChart
from survpath.stats.arrays import Floats, Ints
from survpath.stats.cox import HazardRatio

__all__ = [
    "BAR_WIDTH",
    "BalanceChart",
    "Band",
    "BarChart",
    "Chart",
    "FlowChart",
    "ForestChart",
    "ForestLine",
    "MapChart",
    "Named",
    "TimingChart",
    "group_names",
]

BAR_WIDTH = 0.92  # of the room that a bar has
_WINDOW_SHADES = ("#dfeaf4", "#f0f4f8")  # in turn, since windows may touch
# Not the first two colours, which are the arms' own on the same page.
_BEFORE, _AFTER = Named("Before weighting", GROUP_COLOURS[7]), Named("After weighting", GROUP_COLOURS[2])


@dataclass(frozen=True)
class ForestLine:
    """A heading has only a label. A reference, and a ratio that could not be estimated, have words but no point.

    A line that `stands_alone` is its own heading, and does not belong to the one above it.
    """

    label: str
    counts: str = ""
    words: str = ""
    ratio: HazardRatio | None = None
    colour: str = INK
    stands_alone: bool = False

    @property
    def is_heading(self) -> bool:
        return not self.words

    @property
    def point(self) -> HazardRatio | None:
        return self.ratio if self.ratio and self.ratio.status == "estimated" else None


@dataclass(frozen=True)
class ForestChart:
    """Hazard ratios in rows, against a dashed line at `no_effect`. One that is `part_of` another keeps its axis."""

    lines: tuple[ForestLine, ...]
    counts_label: str = "Deaths / patients"
    value_label: str = "Hazard ratio (95% CI)"
    no_effect: float = 1.0
    part_of: "ForestChart | None" = None

    @property
    def axis(self) -> Axis:
        """An interval that runs past an end is cut there; its figures still stand beside it."""
        points = [line.point for line in (self.part_of or self).lines if line.point]
        low = min([0.55, *(point.lower for point in points)])
        high = max([1.8, *(point.upper for point in points)])
        return Axis.of_ratios("Hazard ratio (log scale)", max(low, 0.01) / 1.15, min(high, 100) * 1.15)


@dataclass(frozen=True, eq=False)
class BarChart:
    """`values` has shape (groups, bins); NaN draws no bar."""

    groups: tuple[Named, ...]
    bins: tuple[str, ...]
    values: Floats
    bin_label: str
    value_label: str
    shares: bool

    @property
    def value_axis(self) -> Axis:
        if self.shares:
            return Axis.up_to(self.value_label, float(np.nanmax(self.values, initial=0.01)), "share")
        return Axis.up_to(self.value_label, float(np.nanmax(self.values, initial=1)), "count")


class Band(NamedTuple):
    """A shaded stretch of the horizontal axis."""

    start: float
    end: float
    label: str
    colour: str


@dataclass(frozen=True, eq=False)
class TimingChart:
    """Visits stacked in bins of days, over the slices' windows. `counts` has shape (groups, bins)."""

    groups: tuple[Named, ...]
    edges: Floats
    counts: Ints
    windows: tuple[tuple[float, float], ...]  # of slices 2, 3, …
    day_label: str = "Days since the first visit"
    value_label: str = "Visits"

    @property
    def day_axis(self) -> Axis:
        return Axis.of_time(self.day_label, float(self.edges[-1]), "days")

    @property
    def value_axis(self) -> Axis:
        """With room over the tallest bar for the bands' labels."""
        tallest = max(int(self.counts.sum(axis=0).max()), 1)
        return Axis.between(self.value_label, 0, 1.15 * tallest, "count")

    @property
    def bands(self) -> list[Band]:
        """Each window, under its slice's number."""
        return [
            Band(opens, closes, str(number), _WINDOW_SHADES[number % 2])
            for number, (opens, closes) in enumerate(self.windows, 2)
        ]


@dataclass(frozen=True, eq=False)
class BalanceChart:
    """Absolute standardised differences before and after weighting, against the usual limit."""

    labels: tuple[str, ...]
    before: Floats
    after: Floats
    limit: float = 0.1
    value_label: str = "Standardised difference between the arms"
    before_key: Named = _BEFORE
    after_key: Named = _AFTER

    @property
    def axis(self) -> Axis:
        """An infinite difference is drawn at its end."""
        finite = [float(value) for value in (*self.before, *self.after) if math.isfinite(value)]
        return Axis.between(self.value_label, 0, 1.05 * max([2 * self.limit, *finite]))


@dataclass(frozen=True, eq=False)
class MapChart:
    """The `nodes` of a map that are on view, for `map_layout` to place and `map_cards` to word."""

    model: Map
    nodes: tuple[Node, ...]
    by_survival: bool = False
    fragile: frozenset[str] = frozenset()  # the ids of the nodes whose fork is dashed
    colours: Colouring | None = None  # in place of survival's

    @cached_property
    def cards(self) -> dict[Node, Card]:
        return cards_of(self.model, self.layout.corners, self.colours)

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self.model, self.nodes, by_survival=self.by_survival)


def group_names(chart: object) -> list[str]:
    """Those that a figure's `names` replace, in order. A group that is in several panels counts once."""
    match chart:
        case PanelChart():
            return list(dict.fromkeys(name for panel in chart.panels for name in group_names(panel.chart)))
        case CurveChart():
            return [series.name for series in chart.series]
        case BarChart() | CurveGrid():
            return [group.name for group in chart.groups]
        case LineChart():
            return [line.name for line in chart.lines]
        case FlowChart():
            return [source.name for source in chart.sources]
        case ForestChart():
            return [line.label for line in chart.lines if line.colour != INK]
    return []


Chart = (
    CurveChart
    | PanelChart
    | CurveGrid
    | ForestChart
    | BarChart
    | TimingChart
    | BalanceChart
    | FlowChart
    | FlowDiagram
    | RowChart
    | PointChart
    | LineChart
    | MapChart
    | ProfileChart
    | PointsCardChart
    | IconChart
    | StepChart
    | CourseChart
)
