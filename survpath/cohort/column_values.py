"""Any column of a cohort as it was known at each visit."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Literal, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.cohort import Cohort, Label
from survpath.cohort.derived.derivation import Derivation
from survpath.cohort.derived.operands import carried_forward
from survpath.cohort.level_wording import by_wording
from survpath.cohort.slices import Slices
from survpath.errors import DataError
from survpath.stats.arrays import Floats, Ints

Role = Literal["variable", "treatment", "extra", "slice"]
SLICE = "(slice)"  # names the slice in a condition, as if it were a column
_Key = TypeVar("_Key", bound=Hashable)
_Result = TypeVar("_Result")


@dataclass(frozen=True, eq=False)
class Values:
    """A column as numbers, NaN where unknown: a category's positions in `levels`, or a date's days since 1970.

    `by_visit` has shape (visits,), and `at_first_visit` shape (patients,).
    """

    label: Label
    role: Role
    kind: Literal["number", "category", "date"]
    by_visit: Floats
    at_first_visit: Floats
    levels: tuple[str, ...] = ()
    derivation: Derivation | None = None

    def at(self, slices: Slices, entries: Ints) -> Floats:
        if self.role == "slice":
            return slices.number[entries].astype(np.float64)
        values = self.by_visit[slices.row[entries]]
        # Nothing was done or dated at a visit that did not happen.
        return values if self.role == "variable" else np.where(slices.carried[entries], np.nan, values)

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.by_visit[~np.isnan(self.by_visit)])

    @cached_property
    def is_flag(self) -> bool:
        return self.kind == "number" and len(self.distinct) <= 2 and set(self.distinct.tolist()) <= {0, 1}

    @cached_property
    def is_discrete(self) -> bool:
        """Its values are names, not amounts."""
        worded = len(self.distinct) <= len(self.label.values) and set(self.distinct.tolist()) <= set(self.label.values)
        return self.kind == "category" or self.is_flag or worded

    @cached_property
    def natural_order(self) -> list[int] | None:
        """The positions of its levels from the lowest up. None for mere names, and for numbers."""
        if self.derivation is None or not self.levels:
            return by_wording(self.levels)
        return (None if self.derivation.cuts else by_wording(self.levels)) or list(range(len(self.levels)))

    @cached_property
    def typical(self) -> float:
        """The median or commonest level at the first visit; at any visit if no first one has a value."""
        for values in (self.at_first_visit, self.by_visit):
            if not np.isnan(values).all():
                return typical_value(values, discrete=self.is_discrete)
        return 0.0

    def as_stored(self, values: Floats) -> Floats | pd.Categorical:
        """Some of its values as a cohort's table holds them: numbers, or a category."""
        if self.kind != "category":
            return values
        return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(np.int64), self.levels)

    def figure(self, value: float) -> str:
        """One value, without the column's name or unit."""
        if self.kind == "category":
            return self.levels[int(value)]
        if self.kind == "date":
            return str(np.datetime64(int(value), "D"))
        if value in self.label.values:
            return self.label.values[value]
        if self.is_flag and value in (0, 1):
            return "Yes" if value else "No"
        return formatting.number(value)

    def short_cut(self, cutoff: float) -> float:
        """The cutoff to show. One too long to write out becomes the shortest number that parts the same visits.

        It stays within a thousandth of the real one, which decides for a new patient.
        """
        if round(cutoff, formatting.decimals(cutoff)) == cutoff:
            return cutoff
        above = self.distinct.searchsorted(cutoff, "right")
        if not 0 < above < len(self.distinct):
            return cutoff
        for decimals in range(min(formatting.decimals(cutoff), 22) + 1):
            for rounding in (round, math.ceil):
                short = rounding(cutoff * 10.0**decimals) / 10.0**decimals
                if self.distinct[above - 1] <= short < self.distinct[above] and abs(short / cutoff - 1) <= 1e-3:
                    return float(short)
        return cutoff

    def cut_figure(self, cutoff: float) -> str:
        """A cutoff alone, such as "70" or "< 5"."""
        return formatting.cutoff(cutoff, lambda value: formatting.number(self.short_cut(value)))

    def with_unit(self, figure: str) -> str:
        """Such as "70 mm" for "70"."""
        return f"{figure} {self.label.unit}".rstrip()

    def band(self, low: float, high: float) -> str:
        """The values above `low` and up to `high`, in words that stand alone: "Largest lesion > 50 to 70 mm"."""
        return self.with_unit(f"{self.label.text} {formatting.band_words(low, high, self.cut_figure)}")

    def side(self, cutoff: float, *, above: bool) -> str:
        """One side of a cutoff, such as "Largest lesion > 70 mm"."""
        return self.band(cutoff, math.inf) if above else self.band(-math.inf, cutoff)

    def brief(self, value: float) -> str:
        """As `figure`, beside the column's name: "No" for "No metastasis"."""
        words = self.label.values
        is_yes_no = words.get(0, "").startswith("No ") and (self.is_flag or set(words) == {0, 1})
        if is_yes_no and value == 0:
            return "No"
        if is_yes_no and value == 1:
            return "Yes" if self.is_flag else "1"  # a count may be worded as a flag
        return self.figure(value)

    def phrase(self, value: float) -> str:
        """One value in words that stand alone, such as "Sex: Female"."""
        if self.kind == "number" and value in self.label.values:
            return self.label.values[value]
        unit = "" if self.is_discrete else self.label.unit
        return f"{self.label.text}: {self.figure(value)} {unit}".rstrip()

    @property
    def title(self) -> str:
        return f"{self.label.text} ({self.label.unit})" if self.label.unit else self.label.text


def has_two_values(values: Floats) -> bool:
    """Whether a number takes two values at most, gaps aside."""
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    return not ((values > lowest) & (values < highest)).any()


def typical_value(values: Floats, *, discrete: bool = False) -> float:
    """What stands in for a gap: the median of the recorded values, or 0 if there are none.

    Of `discrete` values it is the commonest, and the lowest of those that tie.
    """
    recorded = values[~np.isnan(values)]
    if not len(recorded):
        return 0.0
    if not discrete:
        return float(np.median(recorded))
    levels, counts = np.unique(recorded, return_counts=True)
    return float(levels[counts.argmax()])


def per_cohort(function: Callable[[Cohort, _Key], _Result]) -> Callable[[Cohort, _Key], _Result]:
    """Remember results for as long as their cohort lives. They must not refer to it."""
    remembered: WeakKeyDictionary[Cohort, dict[_Key, _Result]] = WeakKeyDictionary()

    @wraps(function)
    def recall(cohort: Cohort, key: _Key) -> _Result:
        results = remembered.setdefault(cohort, {})
        if key not in results:
            results[key] = function(cohort, key)
        return results[key]

    return recall


@per_cohort
def values_of(cohort: Cohort, name: str) -> Values:
    """A variable, treatment or other column. Only a variable's gaps take the patient's latest earlier value."""
    tables: dict[Role, pd.DataFrame] = {
        "variable": cohort.variables,
        "treatment": cohort.treatments,
        "extra": cohort.extras,
    }
    role = next((role for role, table in tables.items() if name in table), None)
    if role is None and name == SLICE:
        unsliced = np.full(len(cohort.day), np.nan)
        return Values(Label("Slice"), "slice", "number", unsliced, np.ones(cohort.n_patients))
    if role is None:
        names = [repr(column) for table in tables.values() for column in table]
        raise DataError(f"This cohort has no column {name!r}. Choose from: {', '.join(names[:30])}.")
    column = tables[role][name]
    levels: tuple[str, ...] = ()
    kind: Literal["number", "category", "date"]
    if column.dtype.kind == "M":
        days = (column.dt.tz_localize(None) - pd.Timestamp(0)).dt.days
        kind, values = "date", days.to_numpy(np.float64, na_value=np.nan)
    elif column.dtype.kind in "fiub":
        kind, values = "number", column.to_numpy(np.float64, na_value=np.nan)
    else:
        category = column.astype("category").cat
        kind, levels = "category", tuple(map(str, category.categories))
        values = np.where(category.codes < 0, np.nan, category.codes).astype(np.float64)
    if role == "variable" and np.isnan(values).any():
        values = latest_known(cohort, values, name)
    derivation = next((each for each in (*cohort.derived, *cohort.derived_extras) if each.name == name), None)
    return Values(cohort.label(name), role, kind, values, values[cohort.first_row[:-1]], levels, derivation)


def latest_known(cohort: Cohort, values: Floats, variable: str = "") -> Floats:
    """Fill each gap with the same patient's latest earlier value, if there is one; shape (visits,).

    Name the `variable` that the values come from: where its formula has no answer, an earlier one is no longer true.
    """
    return carried_forward(values, cohort.first_row[cohort.patient], cohort.undefined.get(variable))
