"""How each column becomes numbers. Every rule is learned from one cohort and then holds for any other."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from survpath.cohort.cohort import Cohort
from survpath.cohort.known import Values, values_of
from survpath.errors import DataError
from survpath.stats.arrays import Floats

_SKEWED = 1.0
_TAIL = 0.001  # so that one slip of the keyboard sets neither a scale nor a coefficient


@dataclass(frozen=True)
class Scale:
    """Standard scores of amounts held within `low` and `high`; with an `offset`, of log(amount + offset)."""

    low: float
    high: float
    offset: float | None = None
    mean: float = 0.0
    spread: float = 1.0

    @classmethod
    def learn(cls, known: Floats) -> Self:
        ordered, tail = np.sort(known), int(np.ceil(_TAIL * (len(known) - 1)))
        if ordered[tail] >= ordered[-1 - tail]:
            tail = 0
        scale = cls(float(ordered[tail]), float(ordered[-1 - tail]))
        if scale.low == scale.high:
            return replace(scale, mean=scale.low)
        standard = scale._standardised(ordered)
        scores = standard(ordered)
        if scale.low < 0 or np.mean(scores * scores * scores) <= _SKEWED:
            return standard
        offset = 0.0 if scale.low > 0 else float(np.quantile(ordered[ordered > 0], 0.05))
        return replace(scale, offset=offset)._standardised(ordered)

    def _standardised(self, known: Floats) -> Self:
        values = self(known)
        return replace(self, mean=float(values.mean()), spread=float(values.std()) or 1.0)

    def __call__(self, values: Floats) -> Floats:
        held = np.clip(values, self.low, self.high)
        return np.asarray(((held if self.offset is None else np.log(held + self.offset)) - self.mean) / self.spread)


@dataclass(frozen=True)
class Amount:
    """A measured variable. `typical` is the standard score that stands in until it is first measured."""

    name: str
    title: str
    scale: Scale
    typical: float

    def read(self, table: pd.DataFrame) -> Floats:
        return _numbers(table, self.name)


@dataclass(frozen=True)
class Levels:
    """A variable or treatment whose values are names. The first level is the reference, and has no term."""

    name: str
    title: str
    levels: tuple[str | float, ...]
    phrases: tuple[str, ...]

    def read(self, table: pd.DataFrame) -> Floats:
        """Positions in `levels`; a level never seen is a gap."""
        given = _column(table, self.name) if isinstance(self.levels[0], str) else _numbers(table, self.name)
        position = pd.Index(self.levels).get_indexer(given)
        return np.where(position < 0, np.nan, position)

    def flags(self, positions: Floats) -> Floats:
        """Shape (visits, levels − 1)."""
        return np.asarray(positions[:, None] == np.arange(1, len(self.levels)), dtype=np.float64)


def learn_variable(cohort: Cohort, name: str) -> Amount | Levels | None:
    """None for a variable that never varies."""
    column = values_of(cohort, name)
    if len(column.distinct) < 2:
        return None
    if column.is_discrete:
        return _levels(name, column, column.typical)
    measured = _numbers(cohort.variables, name)
    scale = Scale.learn(measured[~np.isnan(measured)])
    return Amount(name, column.label.text, scale, float(scale(np.array(column.typical))))


def learn_treatment(cohort: Cohort, name: str) -> Levels | None:
    """The levels to count; None for a dose, which counts whenever it is above 0."""
    column = values_of(cohort, name)
    if column.kind != "category" or not len(column.distinct):
        return None
    return _levels(name, column, column.typical)


def times_given(cohort: Cohort, name: str, levels: Levels | None) -> Floats:
    """At how many earlier visits; shape (visits, terms). This visit's treatment follows from its outlook."""
    given = levels.flags(levels.read(cohort.treatments)) if levels else 1.0 * (_numbers(cohort.treatments, name) > 0)
    given = given.reshape(len(cohort.day), len(levels.levels) - 1 if levels else 1)
    earlier = given.cumsum(axis=0) - given
    return np.asarray(earlier - earlier[cohort.first_row[cohort.patient]])


def _levels(name: str, column: Values, reference: float) -> Levels:
    codes = [reference, *(code for code in column.distinct.tolist() if code != reference)]
    levels = tuple(column.levels[int(code)] if column.levels else code for code in codes)
    return Levels(name, column.label.text, levels, tuple(map(column.phrase, codes)))


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    if name not in table:
        raise DataError(f"These visits have no column {name!r}, which the model was fitted on. Add it, even if empty.")
    return table[name]


def _numbers(table: pd.DataFrame, name: str) -> Floats:
    column = _column(table, name)
    if column.dtype.kind not in "fiub" and column.notna().any():
        raise DataError(f"{name!r} holds text here, but held numbers when the model was fitted. Give it as numbers.")
    return np.array(column, dtype=np.float64)
