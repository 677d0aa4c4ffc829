"""Conditions on a visit, such as "Largest lesion > 70 mm"."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import SLICE, Values, values_of
from survpath.cohort.slices import Slices
from survpath.cohort.typed_values import code_for, is_worded_as_flag, read_date
from survpath.errors import DataError, first_problem
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.typed import NumberRule

Operator = Literal[">", ">=", "<", "<=", "=", "!=", "in", "not in"]
_ORDERINGS = {">": np.greater, ">=": np.greater_equal, "<": np.less, "<=": np.less_equal}
_SIGNS = {">=": "≥", "<": "<", "=": "=", "in": "=", "!=": "≠", "not in": "≠"}
_SPELLINGS = {"≥": ">=", "≤": "<=", "==": "=", "≠": "!="}
_DATE_WORDS = {">": "after", ">=": "from", "<": "before", "<=": "up to"}
# For a count that is worded as a flag: the test against 0 that selects these of No and Yes.
_AGAINST_ZERO = {(0,): "<=", (1,): ">", (0, 1): ">=", (): "<"}


class Condition(BaseModel):
    """A test of one variable, treatment or other column: `Condition("AFP", ">", 400)`, or "in" with levels.

    A variable's gap takes the patient's latest earlier value. A value that is still unknown meets no condition, not
    even "!=". A value may be text, as the product shows it: "1,804 ng/mL", "Yes", "No oedema" or "2015-01-31".
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    column: str
    operator: Operator
    value: float | str | None = None
    levels: tuple[float | str, ...] = ()

    def __init__(self, column: str = "", operator: str = "", value: Any = None, **fields: Any) -> None:
        operator = _SPELLINGS.get(str(operator), operator)
        takes_levels = operator in ("in", "not in")
        if takes_levels and value is not None and not fields.get("levels"):
            several = isinstance(value, Iterable) and not isinstance(value, str)
            fields["levels"] = tuple(value) if several else (value,)
            value = None
        try:
            super().__init__(column=column, operator=operator, value=value, **fields)
        except ValidationError as error:
            names, given, reason = first_problem(error)
            raise DataError(f"In the condition on {column!r}, the {names[0]} cannot be {given}: {reason}.") from None
        if bool(self.levels) != takes_levels or (self.value is None) != takes_levels:
            needed = "a list of one or more levels" if takes_levels else "one value"
            raise DataError(f"The condition on {column!r} uses {operator!r}, which takes {needed}.")

    def read(self, cohort: Cohort) -> "Condition":
        """The same condition with its text turned into the column's numbers, or into dates such as "2015-01-31"."""
        column = values_of(cohort, self.column)
        if column.kind == "category" or (column.kind == "number" and str not in map(type, self._given)):
            return self
        values = [self._read(given, column) for given in self._given]
        in_words = all(isinstance(given, str) and code_for(column, given) is not None for given in self._given)
        plain = Condition(self.column, self.operator, values if self.levels else values[0])
        if in_words and is_worded_as_flag(column) and not column.is_flag:
            answers = np.flatnonzero(plain.holds(cohort, np.array([0.0, 1.0])))
            return Condition(self.column, _AGAINST_ZERO[tuple(answers.tolist())], 0)
        return plain

    def holds(self, cohort: Cohort, values: Floats) -> Bools:
        """Which of this column's values meet the condition."""
        read = self.read(cohort)
        if read != self:
            return read.holds(cohort, values)
        targets = self._targets(values_of(cohort, self.column))
        if self.operator in _ORDERINGS:
            return np.asarray(_ORDERINGS[self.operator](values, targets[0]))
        return np.asarray((np.isin(values, targets) != self._negated) & ~np.isnan(values))

    def words(self, cohort: Cohort) -> str:
        """As a reader of this cohort would say it, such as "Largest lesion > 70 mm"."""
        read = self.read(cohort)
        if read != self:
            return read.words(cohort)
        column = values_of(cohort, self.column)
        label, targets = column.label, self._targets(column)
        if column.kind == "category":
            named = formatting.listing([level_name(level) for level in self._given], "or")
            return f"{label.text}: {'not ' if self._negated else ''}{named}"
        if column.is_discrete:
            met = column.distinct[self.holds(cohort, column.distinct)].tolist()
            if column.is_flag and not label.values and met == [1]:
                return label.text
            if met:
                return formatting.listing([column.phrase(value) for value in met], "or")
        if self.operator in ("<=", ">") and targets[0] in sorted(label.values)[:-1]:
            # As on the map, a few stray values do not take a worded code's words away.
            codes = np.array(sorted(label.values), np.float64)
            return formatting.listing([label.values[code] for code in codes[self.holds(cohort, codes)].tolist()], "or")
        if column.kind == "date":
            sign = _DATE_WORDS.get(self.operator, "not on" if self._negated else "on")
            return f"{label.text} {sign} {formatting.listing([column.figure(day) for day in targets], 'or')}"
        if self.operator in ("<=", ">"):
            return column.side(targets[0], above=self.operator == ">")
        figures = formatting.listing([formatting.number(target) for target in targets], "or")
        return column.with_unit(f"{label.text} {_SIGNS[self.operator]} {figures}")

    @property
    def _given(self) -> tuple[float | str, ...]:
        return self.levels if self.value is None else (self.value,)

    @property
    def _negated(self) -> bool:
        return self.operator in ("!=", "not in")

    def _targets(self, column: Values) -> list[float]:
        """The value or levels in the column's own numbers."""
        if column.kind == "date":
            return [(date.fromisoformat(str(given)) - date(1970, 1, 1)).days for given in self._given]
        if column.kind == "number":
            return [float(given) for given in self._given]
        if self.operator in _ORDERINGS:
            raise DataError(
                f"{column.label.text!r} holds levels, which {self.operator!r} cannot compare. Use '=' or 'in'."
            )
        # Another cohort may lack a level; nobody there has it.
        return [column.levels.index(name) for name in map(level_name, self._given) if name in column.levels]

    def _read(self, given: float | str, column: Values) -> float | str:
        try:
            if column.kind == "date":
                return read_date(str(given)).isoformat()
            code = code_for(column, str(given))
            return NumberRule(unit=column.label.unit, sign=self.operator).read(given) if code is None else code
        except DataError as error:
            words = formatting.listing([repr(each) for each in column.label.values.values()], "or")
            worded = f" Its codes may also be given as {words}." if words else ""
            raise DataError(f"{column.label.text!r} holds {column.kind}s. {error}{worded}") from None

    def check_levels(self, cohort: Cohort) -> None:
        """Refuse a level that the column lacks: mistyped after "!=", it would quietly select everyone."""
        column = values_of(cohort, self.column)
        if column.kind == "category" and len(self._targets(column)) < len(self._given):
            absent = next(name for name in map(level_name, self._given) if name not in column.levels)
            levels = ", ".join(map(repr, column.levels[:30]))
            raise DataError(f"{column.label.text!r} has no level {absent!r}. Its levels are: {levels}.")


def as_conditions(given: Condition | Iterable[Condition] | None, cohort: Cohort) -> tuple[Condition, ...]:
    """One condition or several, each once, checked against the cohort."""
    if given is None:
        return ()
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, Condition | str) else [given]
    conditions = []
    for condition in listed:
        if not isinstance(condition, Condition):
            raise DataError(f"Expected a condition such as Condition('AFP', '>', 400), not {condition!r}.")
        condition.check_levels(cohort)
        conditions.append(condition.read(cohort))
    return tuple(dict.fromkeys(conditions))


def meeting(conditions: Sequence[Condition], slices: Slices, entries: Ints) -> Bools:
    """Which of the entries meet every condition."""
    met = np.ones(len(entries), np.bool_)
    for condition in conditions:
        met &= condition.holds(slices.cohort, values_of(slices.cohort, condition.column).at(slices, entries))
    return met


def first_meeting(conditions: Sequence[Condition], slices: Slices, entries: Ints) -> Ints:
    """Of entries in rising order, each patient's earliest that meets every condition."""
    met = entries[meeting(conditions, slices, entries)]
    return np.sort(met[np.unique(slices.cohort.patient[slices.row[met]], return_index=True)[1]])


def all_in_words(conditions: Sequence[Condition], cohort: Cohort, *, mid_sentence: bool = False) -> str:
    """Such as "Lesions > 3 and largest lesion > 70 mm". A column with no label keeps its name as typed."""
    if len(conditions) > 1 and conditions[-1].column == SLICE and conditions[-1].operator == "=":
        rest = all_in_words(conditions[:-1], cohort, mid_sentence=mid_sentence)
        return f"{rest}, in slice {level_name(conditions[-1]._given[0])}"
    phrases = []
    for rank, condition in enumerate(conditions):
        words = condition.words(cohort)
        if (rank > 0 or mid_sentence) and condition.column in cohort.labels:
            words = formatting.mid_sentence(words)
        phrases.append(words)
    return formatting.listing(phrases)


def level_name(level: float | str) -> str:
    return level if isinstance(level, str) else f"{level:.15g}"
