"""A visit and its past as one row of numbers: sampled values, trends, spline slopes and treatment counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from survpath import text
from survpath.cohort.cohort import Cohort
from survpath.cohort.known import latest_known
from survpath.errors import DataError
from survpath.prognosis.columns import Amount, Levels, Scale, learn_treatment, learn_variable, times_given
from survpath.prognosis.history import sampled, spline_rises
from survpath.stats.arrays import Floats

TREND_DAYS = 90
STABLE = 0.25  # standard deviations; a smaller change is no trend
_CHOICES = {"samples": (0, 1, 2, 3, 4, 5), "spacing": (7, 14), "diffs": (0, 1, 2), "splines": (False, True)}

Kind = Literal["value", "trend", "count", "clock"]


@dataclass(frozen=True)
class Representation:
    """Which terms describe a visit. Treatment counts always do.

    Attributes
    ----------
    samples, spacing
        How many values of each measurement, from the visit backwards, and how many days apart.
    diffs
        Into how many trends the last 90 days are cut.
    splines
        Whether the two pieces of a quadratic spline through the whole past give a trend each.
    clock
        Whether the time since the first visit is a term.
    """

    samples: int = 1
    spacing: int = 14
    diffs: int = 1
    splines: bool = True
    clock: bool = False

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                allowed = text.listing([str(choice) for choice in choices], "or")
                raise DataError(f"The setting {name} cannot be {value!r}: it should be {allowed}.")

    def __str__(self) -> str:
        values = text.count(self.samples, "value") + (f" {self.spacing} days apart" if self.samples > 1 else "")
        return f"{values}, {text.count(self.diffs, 'trend')}, {'spline' if self.splines else 'no spline'}"


class Terms(NamedTuple):
    """`values` has shape (visits, terms), and no gaps."""

    names: list[str]
    kinds: list[Kind]
    values: Floats

    @property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, columns=self.names)


_Block = tuple[list[str], Kind, Floats]


class Encoder:
    """Learns scales and levels from a cohort, and describes the visits of any. It never reads an outcome."""

    def __init__(self, cohort: Cohort) -> None:
        self.variables = [rule for name in cohort.variables if (rule := learn_variable(cohort, name))]
        self._treatments: list[tuple[str, Levels | None, list[str], list[Scale]]] = []
        for name in cohort.treatments:
            levels = learn_treatment(cohort, name)
            titles = list(levels.phrases[1:]) if levels else [cohort.label(name).text]
            if (counts := times_given(cohort, name, levels)).any():
                self._treatments.append((name, levels, titles, [Scale.learn(count) for count in counts.T]))
        self._clock = Scale.learn(cohort.day)

    def terms(self, cohort: Cohort, representation: Representation) -> Terms:
        blocks = list(self._blocks(cohort, representation))
        return Terms(
            [name for names, _, _ in blocks for name in names],
            [kind for names, kind, _ in blocks for _ in names],
            np.column_stack([np.empty((len(cohort.day), 0)), *(values for _, _, values in blocks)]),
        )

    def _blocks(self, cohort: Cohort, wanted: Representation) -> Iterator[_Block]:
        for rule in self.variables:
            values = rule.read(cohort.variables)
            if isinstance(rule, Amount):
                yield from _history(rule, cohort, rule.scale(values), wanted)
            elif wanted.samples:
                yield list(rule.phrases[1:]), "value", rule.flags(latest_known(cohort, values))
        for name, levels, titles, scales in self._treatments:
            for title, scale, count in zip(titles, scales, times_given(cohort, name, levels).T, strict=True):
                yield [f"{title}, times given"], "count", scale(count)
        if wanted.clock:
            yield ["Time since the first visit"], "clock", self._clock(cohort.day)
            yield ["A later visit"], "clock", (cohort.day > 0).astype(np.float64)


def _history(rule: Amount, cohort: Cohort, scores: Floats, wanted: Representation) -> Iterator[_Block]:
    series = cohort.first_row, cohort.day, scores
    if wanted.samples:
        lags = np.arange(wanted.samples, dtype=np.float64) * wanted.spacing
        names = [f"{rule.title}, {lag:g} days before" if lag else rule.title for lag in lags]
        values = sampled(*series, lags)
        yield names, "value", np.where(np.isnan(values), rule.typical, values)
    if wanted.diffs:
        lags = np.linspace(0, TREND_DAYS, wanted.diffs + 1, dtype=np.float64)
        names = [f"{rule.title}, trend over the {TREND_DAYS / wanted.diffs:g} days to day {0 - lag:g}" for lag in lags]
        yield names[:-1], "trend", _trend(-np.diff(sampled(*series, lags), axis=1))
    if wanted.splines:
        yield [f"{rule.title}, {piece} slope" for piece in ("early", "late")], "trend", _trend(spline_rises(*series))


def _trend(change: Floats) -> Floats:
    """1 for rising, −1 for falling, and 0 for stable or unknown."""
    return np.asarray(1.0 * (change > STABLE) - (change < -STABLE))
