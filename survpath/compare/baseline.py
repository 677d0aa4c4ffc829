"""How groups differ at the visit at which their clocks start."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from survpath import formatting, tables
from survpath.cohort.column_values import Values, values_of
from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.compare import wording
from survpath.compare.comparability import GroupSet
from survpath.compare.distribution import levels_present, recorded_values
from survpath.stats.arrays import Bools, Floats
from survpath.stats.differences import UNTESTED, Difference, compare_amounts, compare_counts, standardised, variance
from survpath.tables import Cell, Column, Format, Table, Withheld

NOTABLE = 0.1  # the usual threshold for a standardised difference that matters


@dataclass(frozen=True)
class Characteristic:
    """One column across the groups. Each of `lines` is a caption followed by a `Table`'s cell for each group.

    `standardised` is the largest absolute difference over pairs of groups and over levels; NaN with no pair.
    """

    column: str
    label: str
    lines: tuple[tuple[Any, ...], ...]
    standardised: float
    difference: Difference


@dataclass(frozen=True, eq=False)
class Baseline:
    """What the groups were like. Unless `tested`, they share patients or are too small, and have no p-values."""

    groups: tuple[Group, ...]
    characteristics: tuple[Characteristic, ...]
    tested: bool

    @property
    def table(self) -> pd.DataFrame:
        """As text. Shares are of the known values, and columns that would be empty are left out."""
        return self.tabulate().to_text()

    def tabulate(self) -> Table:
        """As `table`, as numbers with their formats. An amount has a group's `_median`, `_q1` and `_q3` columns."""
        largest = "Standardised difference" if len(self.groups) == 2 else "Largest standardised difference"
        columns = [
            Column("characteristic", "Characteristic"),
            *(Column(group.name, group.name, tables.COUNT) for group in self.groups),
            Column("standardised_difference", largest, wording.STANDARDISED),
            Column("p", "p", tables.P_VALUE),
            Column("test", "Test"),
        ]
        no_verdict = [tables.EMPTY, tables.EMPTY, ""]
        rows = [["Patients", *map(len, self.groups), *no_verdict]]
        for each in self.characteristics:
            verdict = [each.standardised, each.difference.p, each.difference.test]
            rows += [[*line, *verdict] for line in each.lines[:1]]
            rows += [[*line, *no_verdict] for line in each.lines[1:]]
        # By position, since a group may have any name.
        width = len(columns)
        if not self.tested:
            width -= 2 if len(self.groups) > 1 else 3
        return Table(columns[:width], (row[:width] for row in rows))

    @property
    def sentence(self) -> str:
        """What the groups differ in most."""
        compared = [each for each in self.characteristics if not math.isnan(each.standardised)]
        if not compared:
            return "There are not two groups large enough to compare."
        notable = sorted((each for each in compared if each.standardised > NOTABLE), key=lambda c: -c.standardised)
        if not notable:
            return f"The groups are alike in all that is listed (no standardised difference is above {NOTABLE})."
        return f"The groups differ most in {formatting.listing([each.label for each in notable[:3]])}."


def baseline(group_set: GroupSet, columns: Sequence[str]) -> Baseline:
    tested = len(group_set.estimable) > 1 and group_set.independent(group_set.estimable)
    return Baseline(
        group_set.groups, tuple(_characteristic(group_set.groups, name, tested) for name in columns), tested
    )


def _characteristic(groups: Sequence[Group], name: str, tested: bool) -> Characteristic:
    column = values_of(groups[0].cohort, name)
    samples = recorded_values(column, groups)
    large = [sample for sample in samples if len(sample) >= FEWEST_FOR_ESTIMATES]
    if column.is_discrete:
        levels = np.array([0.0, 1.0]) if column.is_flag else levels_present(column, np.concatenate(samples))
        shown = [1.0] if column.is_flag else levels.tolist()
        lines: list[tuple[Any, ...]] = [
            (column.phrase(level), *(_share(sample == level) for sample in samples)) for level in shown
        ]
        by_level = [_largest([(sample == level) * 1.0 for sample in large]) for level in levels]
        largest = max(by_level, default=math.nan)
        counts = np.array([np.bincount(levels.searchsorted(sample), minlength=len(levels)) for sample in large])
        difference = compare_counts(counts) if tested and len(large) > 1 else UNTESTED
    else:
        if large and all(np.quantile(sample, 0.75) == 0 and sample.min() == 0 for sample in large):
            # "0 (0–0)" in every group would hide who has any.
            lines = [(f"{column.label.text}: any", *(_share(sample > 0) for sample in samples))]
        else:
            lines = [(f"{column.title}, median (IQR)", *(_quartiles(column, sample) for sample in samples))]
        largest = _largest(large)
        difference = compare_amounts(large) if tested else UNTESTED
    unknown = [len(group) - len(sample) for group, sample in zip(groups, samples, strict=True)]
    if any(unknown):
        lines.append((f"{column.label.text}: unknown", *unknown))
    return Characteristic(name, column.label.text, tuple(lines), largest, difference)


def _share(has_it: Bools) -> Cell:
    total = len(has_it)
    counted = tables.count_and_share(int(has_it.sum()), total, with_share=total >= FEWEST_FOR_ESTIMATES)
    return Cell(counted, format=tables.COUNT_AND_SHARE)


def _quartiles(column: Values, sample: Floats) -> Cell | Withheld | None:
    if len(sample) < FEWEST_FOR_ESTIMATES:
        return tables.TOO_FEW if len(sample) else None
    median, low, high = np.quantile(sample, [0.5, 0.25, 0.75]).tolist()
    is_date = column.kind == "date"
    write = partial(formatting.interval, write=column.figure if is_date else formatting.amount, to=is_date or low < 0)
    return Cell((median, low, high), format=Format(write, ("_median", "_q1", "_q3")))


def _largest(samples: Sequence[Floats]) -> float:
    """The largest absolute standardised difference between any two."""
    means = [float(sample.mean()) for sample in samples]
    variances = [variance(sample) for sample in samples]
    pairs = combinations(range(len(samples)), 2)
    differences = [abs(standardised(means[a] - means[b], variances[a], variances[b])) for a, b in pairs]
    return max(differences, default=math.nan)
