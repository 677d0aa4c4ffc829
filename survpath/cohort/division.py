"""A rule that deals a cohort's patients into a derivation set and test sets."""

import hashlib
from datetime import date, datetime
from itertools import chain, pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator

from survpath import formatting
from survpath.cohort.cohort import MAX_LEVELS, Cohort
from survpath.cohort.column_values import Values, values_of
from survpath.cohort.entry_dates import date_of, day_number, entry_days
from survpath.cohort.treatment_timing import is_undated, undated_reason
from survpath.cohort.typed_values import read_date
from survpath.errors import DataError, first_problem
from survpath.stats.arrays import Ints

DERIVATION, NO_SET = "Derivation set", "In no set"
UNASSIGNED = -1  # the derivation set is number 0, and the test sets follow
MOST_TESTS = 4
SetName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]


class Division(BaseModel):
    """The arguments of `survpath.divide`, as a study saves them. Build one with `checked`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    shares: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = Field(default=(), max_length=MOST_TESTS)
    seed: int = Field(default=0, ge=0, lt=2**32)
    dates: tuple[date, ...] = Field(default=(), max_length=MOST_TESTS)
    follow_up: Literal["cut", "whole"] = "cut"
    column: str | None = None
    tests: tuple[Annotated[tuple[str, ...], Field(min_length=1)], ...] = Field(default=(), max_length=MOST_TESTS)
    derivation: tuple[str, ...] = ()
    names: tuple[SetName, ...] = ()

    @field_validator("shares", "names", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return _listed(given)

    @field_validator("dates", mode="before")
    @classmethod
    def _read_dates(cls, given: Any) -> Any:
        days = [read_date(day) if isinstance(day, str) else day for day in _listed(given)]
        return [day.date() if isinstance(day, datetime) else day for day in days]

    @field_validator("derivation", mode="before")
    @classmethod
    def _read_levels(cls, given: Any) -> Any:
        return [level_name(level) for level in _listed(given)]

    @field_validator("tests", mode="before")
    @classmethod
    def _read_lists_of_levels(cls, given: Any) -> Any:
        return [cls._read_levels(levels) for levels in _listed(given)]

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """From the values that are not None, or a DataError that names the first bad one."""
        try:
            division = cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            names, given, reason = first_problem(error)
            raise DataError(f"The division's {names[0]} cannot be {given}: {reason}.") from None
        division._check()
        return division

    @property
    def test_names(self) -> tuple[str, ...]:
        """Those given, or else numbers."""
        return self.names or usual_names(self._n_tests)

    @property
    def cut(self) -> date | None:
        """The day on which the derivation set's follow-up is stopped, if it is."""
        return self.dates[0] if self.dates and self.follow_up == "cut" else None

    @property
    def arguments(self) -> dict[str, Any]:
        """Those of `survpath.divide` that repeat it. The defaults that matter are spelled out."""
        if self.shares:
            used = {"shares", "seed"}
        elif self.dates:
            used = {"dates", "follow_up"}
        else:
            used = {"column", "tests", "derivation"}
        return {
            name: value for name, value in self.model_dump(mode="json", include={*used, "names"}).items() if value != []
        }

    def numbers(self, cohort: Cohort) -> Ints:
        """Each patient's set; shape (patients,)."""
        self._check()
        if self.shares:
            return self._at_random(cohort)
        return self._by_date(cohort) if self.dates else self._by_column(cohort)

    def descriptions(self, cohort: Cohort) -> list[str]:
        """Who is in each set, from the derivation set on, such as "first seen before 1 January 2012"."""
        if self.shares:
            return [f"{formatting.percent(share)} at random" for share in (1 - sum(self.shares), *self.shares)]
        if self.dates:
            days = [formatting.calendar_day(day) for day in self.dates]
            between = [f"first seen from {start} and before {end}" for start, end in pairwise(days)]
            return [f"first seen before {days[0]}", *between, f"first seen from {days[-1]}"]
        column = values_of(cohort, str(self.column))
        words = levels_of(column)
        return [
            f"{column.label.text}: {formatting.short_listing([words[level] for level in levels])}"
            for levels in self._levels(column)
        ]

    @property
    def _n_tests(self) -> int:
        return len(self.shares or self.dates or self.tests)

    def _check(self) -> None:
        if [bool(self.shares), bool(self.dates), self.column is not None].count(True) != 1:
            raise DataError("Divide in one way: at random by `shares`, by `dates`, or by a `column`.")
        if self.column is None and (self.tests or self.derivation):
            raise DataError("Levels were given for the sets, but no column that has them.")
        if not self._n_tests:
            raise DataError("Say which levels of the column make each test set.")
        if round(sum(self.shares), 9) >= 1:
            raise DataError("The test sets would take every patient. Leave a share for the derivation set.")
        if any(earlier >= later for earlier, later in pairwise(self.dates)):
            raise DataError("Each test set must start later than the one before it.")
        if self.names and len(self.names) != self._n_tests:
            given = formatting.count(len(self.names), "name")
            raise DataError(f"Give a name for each test set: {given} for {formatting.count(self._n_tests, 'set')}.")
        check_set_names(self.test_names)

    def _at_random(self, cohort: Cohort) -> Ints:
        """In the order of a hash of the seed and the id, so neither the rows' order nor a library's version matters."""
        ids = cohort.visits["id"].to_numpy()[cohort.first_row[:-1]]
        lots = [hashlib.blake2s(f"{self.seed}/{id}".encode(), digest_size=8).hexdigest() for id in ids]
        rank = np.argsort(lots, kind="stable").argsort()
        starts = np.round(len(ids) * (1 - np.cumsum(self.shares[::-1])[::-1]))
        return np.searchsorted(starts, rank, "right")

    def _by_date(self, cohort: Cohort) -> Ints:
        first = entry_days(cohort)
        if first is None:
            raise DataError("This cohort's visits have no calendar dates. Divide it at random or by a column.")
        for day in self.dates:
            if not first.min() < day_number(day) <= first.max():
                raise DataError(
                    f"First visits run from {date_of(first.min())} to {date_of(first.max())}, so {day} does not "
                    "divide them. Choose a date in between."
                )
        return np.searchsorted([day_number(day) for day in self.dates], first, "right")

    def _by_column(self, cohort: Cohort) -> Ints:
        """By the value at the first visit: a later one would choose patients for having lived to have it."""
        name = str(self.column)
        if reason := why_not_dividing(cohort, name):
            raise DataError(reason)
        column, numbers = values_of(cohort, name), np.full(cohort.n_patients, UNASSIGNED)
        codes = dict(zip(levels_of(column), column.distinct.tolist(), strict=True))
        for number, levels in enumerate(self._levels(column)):
            numbers[np.isin(column.at_first_visit, [codes[level] for level in levels])] = number
        return numbers

    def _levels(self, column: Values) -> list[list[str]]:
        """Those of each set that somebody has. The derivation set takes the rest, unless its own are given."""
        present = levels_of(column)
        by_words = {words: level for level, words in present.items()}
        chosen = []
        for levels in (self.derivation, *self.tests):
            meant = [level if level in present else by_words.get(level, level) for level in levels]
            # A category keeps a level whose patients a restriction left out.
            if absent := [level for level in meant if level not in present and level not in column.levels]:
                listed = formatting.short_listing([f"“{words}”" for words in present.values()])
                raise DataError(f"{column.label.text} has no level “{absent[0][:60]}”. Its levels are {listed}.")
            chosen.append([level for level in dict.fromkeys(meant) if level in present])
        taken = list(chain.from_iterable(chosen))
        if twice := [level for level in taken if taken.count(level) > 1]:
            raise DataError(f"“{present[twice[0]]}” is in two sets. A patient can be in only one.")
        if not self.derivation:
            chosen[0] = [level for level in present if level not in taken]
        return chosen


def why_not_dividing(cohort: Cohort, name: str) -> str:
    """Empty for a column that can divide the patients."""
    column = values_of(cohort, name)
    label = column.label.text
    if column.kind == "date":
        return f"{label} holds dates. Divide by the date of the first visit instead."
    if not 2 <= len(column.distinct) <= MAX_LEVELS:
        found = formatting.count(len(column.distinct), "value")
        return f"{label} has {found}, and a column that divides patients has 2 to {MAX_LEVELS}."
    if is_undated(cohort, name):
        return undated_reason(cohort, name)
    for derivation in cohort.derived:
        if name in (derivation.name, *derivation.inputs):
            return (
                f"A column that divides patients leaves the map, and the formula of “{derivation.name}” needs {label}."
            )
    return ""


def levels_of(column: Values) -> dict[str, str]:
    """The words for each value that it takes, by the level's name: a category's own, or a code as a number."""
    values = column.distinct.tolist()
    if column.kind == "category":
        return {column.figure(value): column.figure(value) for value in values}
    return {level_name(value): column.figure(value) for value in values}


def level_name(level: Any) -> Any:
    return f"{level:.15g}" if isinstance(level, int | float | np.number) else level


def usual_names(count: int) -> tuple[str, ...]:
    return ("Test set",) if count == 1 else tuple(f"Test set {number}" for number in range(1, count + 1))


def check_set_names(names: tuple[str, ...]) -> None:
    folded = [name.casefold() for name in (DERIVATION, NO_SET, *names)]
    if twice := [name for name in names if folded.count(name.casefold()) > 1]:
        raise DataError(f"Two sets would be called “{twice[0]}”. Give each its own name.")


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple | np.ndarray) else [given]
