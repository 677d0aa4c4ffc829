"""What two arms are made alike in, and how alike they are before and after weighting."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from survpath import formatting
from survpath.cohort.column_values import Values, values_of
from survpath.cohort.group import Group
from survpath.cohort.later_gaps import later_gaps
from survpath.cohort.treatment_timing import is_undated
from survpath.compare.arms import had_earlier, treatment_options
from survpath.stats.arrays import Bools, Floats
from survpath.stats.balancing import choice_p, widest_gap
from survpath.stats.design import indicators, normal_scores, recorded_levels
from survpath.stats.differences import standardised, variance
from survpath.stats.propensity import Propensity
from survpath.stats.selection import Choice, one_by_one, ranked
from survpath.stats.wide_balancing import can_fit_all

FEWEST_UNKNOWN = 5  # fewer gaps than this count as the median, or as none of the levels
_DECIDING_P = 0.02
_MOST_DECIDING = 40  # terms, where they are too many to test in one model
_NO_MEANS = (math.nan, math.nan)


@dataclass(frozen=True, eq=False)
class Characteristic:
    """An amount, NaN where unknown, or with `is_share` a 0 or 1; for the treated and then their comparators."""

    label: str
    values: Floats
    is_share: bool


@dataclass(frozen=True)
class Balance:
    """The arms' means (treated, comparators), or shares if `is_share`, and their standardised difference.

    A row for an amount's whole distribution has no means, and gives the largest difference at any threshold.
    """

    label: str
    is_share: bool
    means: tuple[float, float]
    weighted_means: tuple[float, float]
    before: float
    after: float


def characteristics(*arms: Group) -> tuple[Characteristic, ...]:
    """All that was known at the arms' visit and differs between patients: variables, gaps and earlier treatments."""
    cohort = arms[0].cohort
    found: list[Characteristic] = []
    for name in cohort.variables:
        found += _of_variable(values_of(cohort, name), _at_visits(name, arms))
    found += _later_gaps(arms)
    for option in treatment_options(cohort):
        # An undated treatment may in truth have come after this visit.
        if not is_undated(cohort, option.column):
            earlier = np.concatenate([had_earlier((option,), arm) for arm in arms])
            found.append(_share(f"{option.words(cohort)} at an earlier visit", earlier))
    return tuple(each for each in found if np.fmin.reduce(each.values) < np.fmax.reduce(each.values))


def deciding_with_gaps(treated: Group, comparators: Group) -> list[str]:
    """The variables that have gaps and, where they are known, tell who was treated.

    The doctor may have known a value that the record lacks, so patients without it cannot be made alike.
    """
    cohort, arms = treated.cohort, (treated, comparators)
    values = {name: _at_visits(name, arms) for name in cohort.variables}
    # A derived variable's gaps hide nothing that the doctor knew.
    with_gaps = [name for name in cohort.measured if FEWEST_UNKNOWN <= np.isnan(values[name]).sum() < len(values[name])]
    if not with_gaps:
        return []
    terms = {name: _rough_terms(values_of(cohort, name), own) for name, own in values.items()}
    gaps = [np.isnan(values[name]).astype(np.float64) for name in with_gaps]
    is_treated = np.repeat([True, False], [len(treated), len(comparators)])
    owners = [name for name, own in terms.items() for _ in own]
    if owners and not can_fit_all(len(owners) + len(gaps), len(is_treated)):
        x = ranked([term for own in terms.values() for term in own])
        deciding = {owners[j] for j in one_by_one(x, Choice(is_treated), _MOST_DECIDING)}
        return [name for name in with_gaps if name in deciding]
    p = dict(zip(terms, choice_p([*terms.values(), gaps], is_treated), strict=False))
    return [name for name in with_gaps if p[name] < _DECIDING_P]


def with_recorded(arm: Group, names: Sequence[str]) -> Group:
    """The patients who have a value for each of these variables."""
    recorded = np.ones(len(arm), np.bool_)
    for name in names:
        recorded &= ~np.isnan(_at_visits(name, [arm]))
    return arm.subset(arm.name, recorded)


def balance_of(characteristic: Characteristic, propensity: Propensity) -> Iterator[Balance]:
    """Means are of the known values, and both their differences are in the unweighted arms' standard deviation."""
    label, values, weights = characteristic.label, characteristic.values, propensity.weights
    treated, others = (arm & ~np.isnan(values) for arm in (propensity.treated, ~propensity.treated))
    if not (treated.any() and others.any()):
        return
    means = float(values[treated].mean()), float(values[others].mean())
    weighted = _weighted_mean(values, weights, treated), _weighted_mean(values, weights, others)
    spreads = variance(values[treated]), variance(values[others])
    before, after = (standardised(pair[0] - pair[1], *spreads) for pair in (means, weighted))
    if characteristic.is_share:
        yield Balance(f"{label}, share", True, means, weighted, before, after)
        return
    yield Balance(f"{label}, mean", False, means, weighted, before, after)
    before, after = (widest_gap(values, propensity.treated, each) for each in (np.ones(len(values)), weights))
    yield Balance(f"{label}, at any threshold", False, _NO_MEANS, _NO_MEANS, before, after)


def _at_visits(name: str, arms: Sequence[Group]) -> Floats:
    column = values_of(arms[0].cohort, name)
    return np.concatenate([column.at(arm.slices, arm.entries) for arm in arms])


def _rough_terms(column: Values, values: Floats) -> list[Floats]:
    levels = recorded_levels(values)
    if column.is_discrete or len(levels) < 3:
        return list(indicators(values, levels[1:]).T)
    score = normal_scores(values)
    return [score, score**2]


def _of_variable(column: Values, values: Floats) -> list[Characteristic]:
    unknown = np.isnan(values)
    if column.is_discrete:
        levels = recorded_levels(values).tolist()
        shown = levels[1:] if len(levels) == 2 else levels
        found = [_share(column.phrase(level), values == level) for level in shown]
    else:
        found = [Characteristic(column.title, values, is_share=False)]
    if unknown.sum() >= FEWEST_UNKNOWN:
        found.append(_share(f"{column.label.text}: unknown", unknown))
    return found


def _later_gaps(arms: Sequence[Group]) -> list[Characteristic]:
    """The earlier value hides that a patient was not measured. Tests that are always left out together count once."""
    cohort = arms[0].cohort
    rows = np.concatenate([arm.rows for arm in arms])
    gap_counts = cohort.variables.iloc[rows][cohort.measured].isna().sum()
    labels: dict[bytes, list[str]] = {}
    for name in gap_counts.index[gap_counts >= FEWEST_UNKNOWN]:
        gap = later_gaps(cohort, name)[rows]
        if gap.sum() >= FEWEST_UNKNOWN:
            labels.setdefault(gap.tobytes(), []).append(cohort.label(name).text)
    return [
        _share(f"{formatting.short_listing(together)}: not measured at this visit", np.frombuffer(gap, np.bool_))
        for gap, together in labels.items()
    ]


def _share(label: str, has_it: Bools) -> Characteristic:
    return Characteristic(label, has_it.astype(np.float64), is_share=True)


def _weighted_mean(values: Floats, weights: Floats, among: Bools) -> float:
    return float(np.average(values[among], weights=weights[among]))
