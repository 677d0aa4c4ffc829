"""What a chart of curves over time shows, whichever library draws it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from survpath import formatting
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.group import Group
from survpath.report.charts.axis import Axis, Unit
from survpath.report.charts.palette import GROUP_COLOURS
from survpath.stats.arrays import Floats, Ints
from survpath.stats.cox import HazardRatio
from survpath.stats.kaplan_meier import Curve
from survpath.stats.times import DAYS_PER

DRAWN_STEPS = 600  # finer than a screen or a printed column can show
_CONDITION_MET = "the first visit that met the condition"
_INTERVALS = "95% confidence intervals"


@dataclass(frozen=True, eq=False)
class Series:
    """One curve from day 0, with its band, the days on which to mark a censoring, and the counts behind it."""

    name: str
    colour: str
    days: Floats
    values: Floats
    band: tuple[Floats, Floats] | None = None
    censored_on: Floats | None = None
    counts: Curve | None = None
    short_name: str = ""  # a node's "2C", for where the name has no room

    def thinned(self, until: float) -> Self:
        """For drawing only: the points up to `until`, and of those that would be drawn on one spot, the last."""
        keep = _last_in_each_spot(self.days, until)
        within = int(self.days.searchsorted(until, "right"))
        if within < len(self.days):
            keep = np.append(keep, within)  # one point more, so that the curve reaches the edge
        if len(keep) and keep[0] > 0:
            keep = np.append(0, keep)
        marks = self.censored_on
        return replace(
            self,
            days=self.days[keep],
            values=self.values[keep],
            band=self.band and (self.band[0][keep], self.band[1][keep]),
            censored_on=None if marks is None else marks[_last_in_each_spot(marks, until)],
        )

    def value_on(self, days: Floats) -> Floats:
        """The height of the step on each day."""
        return self.values[self.days.searchsorted(days, "right") - 1]


class Evidence(NamedTuple):
    """What may be written on the plot. The `ratio` is `between` a group and its reference."""

    test: str = ""
    ratio: str = ""
    between: tuple[str, ...] = ()
    selected: bool = False


def ratio_words(kind: str, ratio: HazardRatio, *, is_steady: bool = True, selected: bool = False) -> str:
    """With whatever qualifies it, since the caption may be left off the picture."""
    figures = formatting.hazard_ratio(ratio).replace("(", "(95% CI ")
    remarks = (", selected" if selected else "") + ("" if is_steady else "; it changes over time")
    return f"{kind} hazard ratio {figures}{remarks}"


@dataclass(frozen=True, eq=False)
class CurveChart:
    """`until` is the last day drawn; it crops the picture and changes no figure. Shares are drawn as percentages.

    With `full_table`, the table under the curves gives the deaths and censorings so far, as well as those at risk.
    Without a `value_label` the curves are of survival, in the words of the cohort's `endpoint`.
    """

    series: tuple[Series, ...]
    value_label: str = ""
    origin: str = "the visit"
    shares: bool = True
    stepped: bool = True
    full_table: bool = False
    horizon: float | None = None
    chosen_unit: Unit | None = None
    until: float | None = None
    shading: str = _INTERVALS
    endpoint: Endpoint = field(default_factory=Endpoint)
    evidence: Evidence = field(default_factory=Evidence)

    @property
    def value_title(self) -> str:
        return self.value_label or self.endpoint.state

    @property
    def definition(self) -> str:
        """What the curves estimate, where the axis alone could mislead."""
        return "" if self.value_label else self.endpoint.definition

    @property
    def count_names(self) -> tuple[str, str, str]:
        """The rows of the full table. Where causes compete, its events are of one cause only."""
        if self.endpoint.is_one_cause:
            return "At risk", self.endpoint.cause, "Otherwise ended"
        return "At risk", "Died" if self.endpoint.counts_deaths else "Events", "Censored"

    @property
    def bands_are_intervals(self) -> bool:
        return self.shading == _INTERVALS

    @property
    def band_opacity(self) -> float:
        """Many bands are fainter, so that together they hide no curve."""
        return min(0.16, 0.5 / max(len(self.series), 1))

    @property
    def medians(self) -> list[tuple[float, str]]:
        """The day and colour of each Kaplan-Meier curve's median, if it is reached."""
        curves = [(each.counts, each.colour) for each in self.series if each.counts and each.censored_on is not None]
        return [(curve.median, colour) for curve, colour in curves if np.isfinite(curve.median)]

    @cached_property
    def last_day(self) -> float:
        ends = [float(series.days[-1]) for series in self.series if len(series.days)]
        return self.until or max([*ends, 1.0])

    @property
    def unit(self) -> Unit:
        return self.chosen_unit or ("months" if self.last_day > 180 else "days")

    @property
    def time_label(self) -> str:
        # A long condition would overrun the axis; the cautions or the groups' names spell it out.
        too_long = len(self.origin) > len(_CONDITION_MET) and self.origin.startswith("the first visit with ")
        return f"{self.unit.capitalize()} since {_CONDITION_MET if too_long else self.origin}"

    @cached_property
    def drawn(self) -> list[Series]:
        """The curves as far as `last_day`, with no more points than can be seen."""
        return [series.thinned(self.last_day) for series in self.series]

    @cached_property
    def time_axis(self) -> Axis:
        """In the chart's unit."""
        return Axis.of_time(self.time_label, self.last_day, self.unit)

    @property
    def value_axis(self) -> Axis:
        tops = np.concatenate([[0.0], *(series.band[1] if series.band else series.values for series in self.drawn)])
        highest = float(tops[np.isfinite(tops)].max())
        if self.shares:
            return Axis.up_to(self.value_title, min(highest, 1), "share")
        return Axis.up_to(self.value_title, highest)

    @property
    def tick_days(self) -> Floats:
        """The days of the time axis's ticks, on which the table counts those at risk."""
        return np.array(self.time_axis.tick_values, dtype=np.float64) * DAYS_PER[self.unit]

    def in_unit(self, days: Floats) -> Floats:
        return days / DAYS_PER[self.unit]


def survival_series(name: str, colour: str, curve: Curve) -> Series:
    """A Kaplan-Meier curve with its band and censorings."""
    # Where the interval is undefined, at survival 1 or 0, the band closes onto the curve.
    lower, upper = (np.append(1.0, np.where(np.isnan(edge), curve.survival, edge)) for edge in curve.band)
    days, values = np.append(0.0, curve.times), np.append(1.0, curve.survival)
    return Series(name, colour, days, values, (lower, upper), curve.times[curve.censored > 0], curve)


def survival_chart(
    groups: Sequence[Group], names: Sequence[str], origin: str, horizon: float, colours: Sequence[str] = GROUP_COLOURS
) -> CurveChart:
    """Kaplan-Meier curves, coloured by position. A group too small for estimates keeps its colour but is not drawn."""
    series = tuple(
        replace(survival_series(name, colour, group.curve), short_name=group.short_name)
        for group, name, colour in zip(groups, names, colours, strict=False)
        if not group.is_small
    )
    endpoint = groups[0].cohort.endpoint if groups else Endpoint()
    return CurveChart(series, origin=origin, horizon=horizon, endpoint=endpoint)


def _last_in_each_spot(days: Floats, until: float) -> Ints:
    spot = np.floor(days[days <= until] / until * DRAWN_STEPS)
    return np.flatnonzero(np.diff(spot, append=np.inf))
