"""A cohort divided into the patients who make the models, and those who test them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.division import DERIVATION, NO_SET, UNASSIGNED, Division
from survpath.cohort.endpoint import CENSORED
from survpath.cohort.entry_dates import day_number, entry_days
from survpath.cohort.outcomes import EveryVisit, Outcome, every_visit
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Floats

HELD_OUT = "Held out for testing"  # as a step in the derivation set's exclusions
_Level = str | float


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What a derivation set keeps of the rest of its cohort. No model reads it."""

    division: Division
    everyone: Cohort
    tests: Mapping[str, Cohort]
    descriptions: tuple[str, ...]
    remarks: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Sets:
    """What `divide` returns, and a derivation set's `sets`. Fit the models on `derivation`."""

    derivation: Cohort
    held_out: HeldOut

    def __repr__(self) -> str:
        return f"<Sets of {self.derivation.name!r}: {'; '.join(f'{name} {n:,}' for name, n in self.sizes.items())}>"

    @property
    def division(self) -> Division:
        """The rule that made them."""
        return self.held_out.division

    @property
    def everyone(self) -> Cohort:
        """The undivided cohort, with all its follow-up."""
        return self._under_the_endpoint(self.held_out.everyone)

    @property
    def tests(self) -> dict[str, Cohort]:
        """The test sets by name, under the derivation set's endpoint."""
        return {name: self._under_the_endpoint(test) for name, test in self.held_out.tests.items()}

    @property
    def descriptions(self) -> dict[str, str]:
        """Who is in each set, by its name."""
        return dict(zip((DERIVATION, *self.held_out.tests), self.held_out.descriptions, strict=True))

    @property
    def sizes(self) -> dict[str, int]:
        """The patients of each set, and of none if there are any. They sum to `everyone`'s."""
        sizes = {DERIVATION: self.derivation.n_patients} | {name: test.n_patients for name, test in self.tests.items()}
        unassigned = self.everyone.n_patients - sum(sizes.values())
        return sizes | {NO_SET: unassigned} if unassigned else sizes

    @property
    def membership(self) -> pd.Series:
        """The name of every patient's set, by id."""
        ids = self.everyone.visits["id"].iloc[self.everyone.first_row[:-1]]
        names = pd.Series(NO_SET, pd.Index(ids, name="id"), name="set", dtype=object)
        for name, cohort in {DERIVATION: self.derivation, **self.tests}.items():
            names[names.index.isin(cohort.visits["id"])] = name
        return names

    @property
    def design(self) -> str:
        """How the patients were divided, in sentences for a paper's methods."""
        sizes, division = self.sizes, self.division
        parts = [f"{name} ({words}), {sizes[name]:,}" for name, words in self.descriptions.items()]
        way = f"at random, with seed {division.seed}" if division.shares else "by the date of their first visit"
        if division.column:
            way = f"by {self.derivation.label(division.column).text} at their first visit"
        patients = formatting.count(self.everyone.n_patients, "patient")
        return " ".join([f"The {patients} were divided {way}: {'; '.join(parts)}.", *self.held_out.remarks])

    @property
    def caution(self) -> str:
        """What must stand beside anything that is made from the derivation set."""
        own, *others = self.sizes.items()
        held_out = formatting.listing([f"{n:,} in {'no set' if name == NO_SET else name}" for name, n in others])
        words = f"Derivation set: {own[1]:,} of {formatting.count(self.everyone.n_patients, 'patient')}"
        if self.division.cut:
            words += f", followed to {formatting.calendar_day(self.division.cut)}"
        return f"{words}. Held out: {held_out}."

    def _under_the_endpoint(self, cohort: Cohort) -> Cohort:
        reserve = self.derivation.reserve
        return cohort.with_endpoint(self.derivation.endpoints[reserve.position]) if reserve else cohort


def divide(
    cohort: Cohort,
    *,
    shares: float | Sequence[float] | None = None,
    dates: date | str | Sequence[date | str] | None = None,
    column: str | None = None,
    tests: _Level | Sequence[_Level | Sequence[_Level]] | None = None,
    derivation: _Level | Sequence[_Level] | None = None,
    names: str | Sequence[str] | None = None,
    seed: int = 0,
    follow_up: Literal["cut", "whole"] = "cut",
) -> Sets:
    """Divide the patients, each with all their visits, into a derivation set and up to four test sets.

    Parameters
    ----------
    shares, seed
        At random: each test set's share of the patients, such as 0.3 or [0.2, 0.2].
    dates, follow_up
        By the date of the first visit: the day on which each test set starts. The derivation set is taken as it was
        known on the first of them, unless `follow_up` is "whole".
    column, tests, derivation
        By a column's value at the first visit: the level or levels of each test set, such as ["B", ["C", "D"]], and
        those of the derivation set, by default the rest. The column is then no variable or treatment in any set.
    names
        Of the test sets.
    """
    if not isinstance(cohort, Cohort):
        raise DataError(f"Expected a Cohort, not a {type(cohort).__name__}. Read the data with survpath.load first.")
    rule = {"shares": shares, "dates": dates, "column": column, "tests": tests, "derivation": derivation}
    return divided(cohort, Division.checked(**rule, names=names, seed=seed, follow_up=follow_up))


def divided(cohort: Cohort, division: Division) -> Sets:
    """As `divide`. It goes by every visit, so a patient is in the same set under each endpoint."""
    if cohort.held_out:
        raise DataError("This is already a derivation set. To divide its study anew, use its `sets.everyone`.")
    whole, position = every_visit(cohort), cohort.reserve.position if cohort.reserve else 0
    numbers = division.numbers(whole.cohort)
    for number, name in enumerate((DERIVATION, *division.test_names)):
        if not (numbers == number).any():
            raise DataError(f"No patient would be in “{name}”. Divide the patients otherwise.")
    descriptions, remarks = tuple(division.descriptions(whole.cohort)), _remarks(whole.cohort, division, numbers)
    if division.column:
        whole = whole.changed(lambda each: _off_the_map(each, str(division.column)))
    placed = numbers != UNASSIGNED
    assigned = whole if placed.all() else whole.changed(lambda each: each.keep(placed, NO_SET))

    def only(number: int, reason: str) -> EveryVisit:
        return assigned.changed(lambda each: each.keep(numbers[placed] == number, reason))

    own = only(0, HELD_OUT)
    if division.cut:
        own = known_before(own, division.cut, np.ones(own.cohort.n_patients, np.bool_))
    tests = {name: only(number, "In another set").under(position) for number, name in enumerate(division.test_names, 1)}
    held_out = HeldOut(division, whole.under(position), tests, descriptions, remarks)
    return Sets(replace(own.under(position), held_out=held_out), held_out)


def known_before(whole: EveryVisit, day: date, patients: Bools) -> EveryVisit:
    """The marked patients, all first seen before that day, lose their visits from then on and are censored there."""
    cohort, first = whole.cohort, entry_days(whole.cohort)
    assert first is not None
    days_left = np.where(patients, day_number(day) - first, np.inf)[cohort.patient] - cohort.day
    outcomes = tuple(_stopped(outcome, days_left).at_rows(days_left > 0) for outcome in whole.outcomes)
    return EveryVisit(cohort.at_rows(days_left > 0), outcomes)


def with_held_out(cohort: Cohort) -> Cohort:
    """Every patient of its study: the cohort itself, unless it is a derivation set."""
    return cohort.sets.everyone if cohort.sets else cohort


def holder_of(cohort: Cohort, id: str) -> Cohort:
    """Where to look a patient up: in the cohort or, if they are not there, among those whom it holds out."""
    is_elsewhere = cohort.held_out and not (cohort.visits["id"].to_numpy() == id).any()
    return with_held_out(cohort) if is_elsewhere else cohort


def _stopped(outcome: Outcome, days_left: Floats) -> Outcome:
    cause = outcome.cause.set_categories(list(dict.fromkeys([*outcome.cause.categories, CENSORED]))).copy()
    cause[(outcome.time >= days_left) & ~pd.isna(cause)] = CENSORED
    return replace(outcome, time=np.minimum(outcome.time, days_left), cause=cause)


def _off_the_map(cohort: Cohort, name: str) -> Cohort:
    if name in cohort.extras:
        return cohort
    column = cohort.variables[name] if name in cohort.variables else cohort.treatments[name]
    extras = cohort.extras.copy(deep=False)
    extras[name] = column
    return replace(
        cohort,
        variables=cohort.variables.drop(columns=name, errors="ignore"),
        treatments=cohort.treatments.drop(columns=name, errors="ignore"),
        extras=extras,
        timing={other: when for other, when in cohort.timing.items() if other != name},
    )


def _remarks(cohort: Cohort, division: Division, numbers: np.ndarray) -> tuple[str, ...]:
    if division.cut:
        return (
            f"The derivation set was taken as known on {formatting.calendar_day(division.cut)}: later visits were "
            "dropped, and follow-up was censored there.",
        )
    if division.dates:
        return ("The derivation set kept its whole follow-up, which overlaps the years of the test patients.",)
    if division.column is None:
        return ()
    column = values_of(cohort, division.column)
    label, found = column.label.text, []
    if column.role != "extra":
        found.append(f"{label} divides the patients, so no model used it.")
    first = column.at_first_visit[cohort.patient]
    changed = np.unique(cohort.patient[(column.by_visit != first) & ~np.isnan(column.by_visit + first)])
    if len(changed):
        found.append(f"{label} changed later for {formatting.count(len(changed), 'patient')}, who stayed in their set.")
    unknown = np.isnan(column.at_first_visit)
    reasons = {"was unknown at the first visit": unknown, "had another level": (numbers == UNASSIGNED) & ~unknown}
    for reason, patients in reasons.items():
        if patients.any():
            found.append(f"{label} {reason} for {formatting.count(int(patients.sum()), 'patient')}, in no set.")
    return tuple(found)
