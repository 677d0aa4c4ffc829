"""Survival at fixed times only. A step of a Kaplan-Meier curve, a censor mark or a median is one patient's time."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from survpath import formatting
from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.paths.base import Map
from survpath.report.charts.axis import Unit
from survpath.stats.arrays import Floats
from survpath.stats.times import DAYS_PER, SAME_TIME, recorded_step

_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60)
_STEPS_TO_HORIZON = 4
_FEWEST_DAYS = 7
_MOST_STEPS = 80
_TICK_EVERY = (1, 2, 4, 8, 16)  # steps
_MOST_TICKS = 6


class Median(NamedTuple):
    """In words, such as "24–27 months", "24–27 mo" and "95% CI 21–30"."""

    words: str
    short: str
    interval: str = ""


@dataclass(frozen=True)
class Grid:
    """Times that lie `step` apart, in `unit`. `horizon` is in days."""

    step: float
    unit: Unit
    horizon: float

    @classmethod
    def of(cls, model: Map) -> Self:
        """About a quarter of the horizon, and always coarser than the times were recorded."""
        cohort, horizon = model.cohort, model.settings.horizon
        time, event = cohort.time[cohort.first_row[:-1]], cohort.event[cohort.first_row[:-1]]
        least = 2 * max(recorded_step(time), recorded_step(time[event]))  # follow-up that was cut ends on any day
        months = formatting.whole_months(horizon)
        if not months and not least:
            return cls(max(horizon / _STEPS_TO_HORIZON, _FEWEST_DAYS), "days", horizon)
        steps = [step for step in _MONTH_STEPS if step * formatting.MONTH >= least]
        fitting = [step for step in steps if months % step == 0 and step * _STEPS_TO_HORIZON <= months]
        return cls(max(fitting, default=steps[0]), "months", horizon)

    @property
    def words(self) -> str:
        """Such as "3 months"."""
        return self.length(1)

    @property
    def days(self) -> Floats:
        days = np.arange(_MOST_STEPS + 1) * self.step * DAYS_PER[self.unit]
        # Day 365 is called 12 months, and a curve must pass through its card's figure.
        days[np.isclose(days / DAYS_PER[self.unit], self.horizon_time)] = self.horizon
        return days

    @property
    def horizon_time(self) -> float:
        """The horizon in `unit`."""
        months = formatting.whole_months(self.horizon) if self.unit == "months" else 0
        return months or self.horizon / DAYS_PER[self.unit]

    def figure(self, steps: int) -> str:
        return formatting.number(steps * self.step)

    def length(self, steps: int) -> str:
        unit = self.unit.removesuffix("s") if steps * self.step == 1 else self.unit
        return f"{self.figure(steps)} {unit}"

    def ticks(self, steps: int) -> range:
        """The steps that a time axis of so many labels."""
        return range(0, steps + 1, next(every for every in _TICK_EVERY if steps / every <= _MOST_TICKS))

    def curve(self, group: Group) -> dict[str, Any] | None:
        """Up to the last time with enough patients at risk. None if no time but the start has."""
        days = self.days[self.days <= enough_until(group)]
        if len(days) < 2:
            return None
        # Those who had the event on day 0 count in the first step, or its height would date them.
        estimates = np.array([(1.0, 1.0, 1.0), *map(group.curve.estimate_at, days[1:])])
        survival, lower, upper = np.where(np.isnan(estimates), estimates[:, :1], estimates).round(4).T.tolist()
        return {"y": survival, "band": [lower, upper], "atRisk": group.curve.risk_counts(days).at_risk.tolist()}

    def median(self, group: Group) -> Median:
        """The step in which it falls, if enough patients were at risk then; else the last time at which they were."""
        until = min(enough_until(group), self.days[-1])
        value, lower, upper = group.curve.median_estimate
        if not value <= until:
            steps = int((self.days[1:] <= until).sum())
            return self._worded(f"over {self.length(steps)}" if steps else "not given")
        step = self._step_holding(value)
        interval = ""
        if not math.isnan(lower):
            start = self._step_holding(lower) - 1
            end = self.figure(self._step_holding(upper)) if upper <= until else ""
            interval = formatting.span(self.figure(start), end) if end else f"from {self.figure(start)}"
        return self._worded(formatting.span(self.figure(step - 1), f"{self.figure(step)} {self.unit}"), interval)

    def _step_holding(self, day: float) -> int:
        """From 1. As on the curve, a step holds its last day."""
        return max(int(self.days.searchsorted(day - SAME_TIME)), 1)

    def _worded(self, words: str, interval: str = "") -> Median:
        short = words.replace("months", "mo").replace("month", "mo")
        return Median(words, short, interval and f"95% CI {interval}")


def enough_until(group: Group) -> float:
    """The last day on which enough patients were at risk; -inf if never. One with several visits counts once."""
    longest = np.full(group.cohort.n_patients + FEWEST_FOR_ESTIMATES, -math.inf)
    np.maximum.at(longest, group.patients, group.time)
    return float(np.partition(longest, -FEWEST_FOR_ESTIMATES)[-FEWEST_FOR_ESTIMATES])


def is_too_few(group: Group) -> bool:
    """By patients, where `Group.is_small` goes by visits."""
    return len(np.unique(group.patients)) < FEWEST_FOR_ESTIMATES
