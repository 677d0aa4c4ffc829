"""Lines of one amount against another, as in smooth calibration and decision curves, whichever library draws them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from survpath.report.charts.axis import Axis
from survpath.report.charts.palette import Named

BAND_OPACITY = 0.16


class Line(NamedTuple):
    """NaN in `y` breaks the line. `band` has the lower edge and the upper, at each `x`."""

    name: str
    colour: str
    x: Sequence[float]
    y: Sequence[float]
    band: tuple[Sequence[float], Sequence[float]] | None = None
    strong: bool = False

    @property
    def band_outline(self) -> tuple[list[float], list[float]]:
        """The x and the y of its corners; none without a band."""
        if self.band is None:
            return [], []
        lower, upper = self.band
        return [*self.x, *reversed(self.x)], [*lower, *reversed(upper)]


class Spread(NamedTuple):
    """A small histogram at the chart's foot: the `shares` in equal steps of x, from 0 to `end`."""

    colour: str
    shares: Sequence[float]
    end: float


@dataclass(frozen=True)
class LineChart:
    """What passes the axes is cut off. `reference_line` is a dashed line, as its two ends' x and then their y.

    A `spread` stands between the foot of the y axis and 0, so that axis must begin below 0.
    """

    lines: tuple[Line, ...]
    x: Axis
    y: Axis
    reference_line: tuple[tuple[float, float], tuple[float, float]] | None = None
    spread: Spread | None = None
    square: bool = False

    @property
    def legend(self) -> tuple[Named, ...]:
        return tuple(Named(line.name, line.colour) for line in self.lines)

    @property
    def in_drawing_order(self) -> list[Line]:
        """A strong line covers the others."""
        return sorted(self.lines, key=lambda line: line.strong)

    @property
    def spread_outline(self) -> tuple[list[float], list[float]]:
        """The x and the y of the histogram's corners; none without one."""
        if self.spread is None:
            return [], []
        shares, foot = self.spread.shares, self.y.low
        edges = [self.spread.end * step / len(shares) for step in range(len(shares) + 1)]
        tops = [foot * (1 - 0.85 * share / max(shares)) for share in shares]
        return [x for x in edges for _ in range(2)], [foot, *(y for y in tops for _ in range(2)), foot]
