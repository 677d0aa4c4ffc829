"""The endpoints that a cohort's records give, and the cohort under one of them.

A cohort shows only the visits that its endpoint uses. Its `reserve` keeps the rest, and the other endpoints.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.cohort import Cohort, Exclusion
from survpath.cohort.endpoint import CENSORED, DEATH, KINDS_OF_DEATH, Kind
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.times import SAME_TIME, merge_close_times

MOST_ENDPOINTS = 50
_TABLES = ("variables", "treatments", "extras")
_ABBREVIATIONS: dict[str, Kind] = {
    "os": "overall",
    "css": "cause-specific",
    "dss": "cause-specific",
    "pfs": "progression-free",
    "rfs": "relapse-free",
    "dfs": "relapse-free",
    "recurrencefree": "relapse-free",
    "efs": "event-free",
}


@dataclass(frozen=True, eq=False)
class Outcome:
    """One endpoint at every visit.

    Attributes
    ----------
    name
        Such as "Progression-free survival". No two of a cohort's outcomes share one.
    time
        The days from each visit to the endpoint, or to the end of its follow-up: negative at a later visit, and NaN
        for a patient whose endpoint is unknown; shape (visits,).
    cause
        How that follow-up ended, as in `Cohort.visits`: `DEATH` stands for the endpoint's own event.
    event_name
        Where causes compete, the status's own words for the one under study.
    """

    name: str
    kind: Kind
    time: Floats
    cause: pd.Categorical
    event_name: str = ""

    def at_rows(self, rows: Bools | Ints) -> "Outcome":
        """At only the marked visits."""
        return replace(self, time=self.time[rows], cause=self.cause[rows])

    @cached_property
    def time_left(self) -> Floats:
        """As `Cohort.time` has it: never negative, and with ties exact."""
        return merge_close_times(np.maximum(self.time, 0.0))


@dataclass(frozen=True, eq=False)
class EveryVisit:
    """All of a cohort's visits, and each of its endpoints at them. Only `outcomes` says what became of a patient."""

    cohort: Cohort
    outcomes: tuple[Outcome, ...]

    def __post_init__(self) -> None:
        if not 1 <= len(self.outcomes) <= MOST_ENDPOINTS:
            raise DataError(f"A cohort has 1 to {MOST_ENDPOINTS} endpoints, not {len(self.outcomes):,}.")
        names = [outcome.name.casefold() for outcome in self.outcomes]
        for outcome in self.outcomes:
            if names.count(outcome.name.casefold()) > 1:
                raise DataError(f"Two endpoints are called “{outcome.name}”. Give each its own name.")

    def changed(self, change: Callable[[Cohort], Cohort]) -> "EveryVisit":
        """`change` may alter columns and leave out patients, but not single visits."""
        after = change(self.cohort)
        if len(after.visits) == len(self.cohort.visits):
            return EveryVisit(after, self.outcomes)
        rows = self.cohort.visits["id"].isin(after.visits["id"]).to_numpy()
        return EveryVisit(after, tuple(outcome.at_rows(rows) for outcome in self.outcomes))

    def known(self, outcome: Outcome) -> Bools:
        """Whose endpoint is known; shape (patients,)."""
        is_missing = np.isnan(outcome.time) | pd.isna(outcome.cause)
        if not is_missing.any():
            return np.ones(self.cohort.n_patients, np.bool_)
        return ~np.logical_or.reduceat(is_missing, self.cohort.first_row[:-1])

    def used(self, outcome: Outcome) -> Bools:
        """The visits that an endpoint uses; shape (visits,)."""
        is_over = outcome.time < -SAME_TIME
        if outcome.kind not in KINDS_OF_DEATH:  # the visit that found the progression tells nothing about it
            is_over |= (outcome.time <= SAME_TIME) & (outcome.cause != CENSORED)
        is_over[self.cohort.first_row[:-1]] = False
        return np.asarray(~is_over & self.known(outcome)[self.cohort.patient])

    def under(self, position: int) -> Cohort:
        """The cohort under one of the outcomes."""
        whole, outcome = self.cohort, self.outcomes[position]
        known, used = self.known(outcome), self.used(outcome)
        if not known.any():
            raise DataError(f"{outcome.name} is not known for any of these patients. Choose another endpoint.")
        shown = whole if used.all() else whole.at_rows(used)
        steps: tuple[Exclusion, ...] = ()
        if not known.all():
            steps = (Exclusion(f"{outcome.name} unknown", int((~known).sum()), int(known.sum())),)
        notes = tuple(map(str, steps))
        if later := int((known[whole.patient] & ~used).sum()):
            notes += (f"{outcome.name} does not use {formatting.count(later, 'visit')} from its end on.",)
        needs_reserve = len(self.outcomes) > 1 or not used.all()
        return replace(
            shown,
            visits=visits_under(shown.visits, outcome if used.all() else outcome.at_rows(used)),
            notes=(*whole.notes, *notes),
            exclusions=(*whole.exclusions, *steps),
            event_name=outcome.event_name,
            endpoint_kind=outcome.kind,
            endpoint_name=outcome.name,
            reserve=Reserve(self, position, np.flatnonzero(used), notes, steps) if needs_reserve else None,
        )


@dataclass(frozen=True, eq=False)
class Reserve:
    """What a cohort needs to change its endpoint.

    Attributes
    ----------
    position
        That of the outcome in force.
    rows
        Where each of the cohort's visits stands in `every_visit`.
    notes, exclusions
        Those of the cohort's that are due to the outcome in force.
    """

    every_visit: EveryVisit
    position: int
    rows: Ints
    notes: tuple[str, ...]
    exclusions: tuple[Exclusion, ...]


def with_outcomes(cohort: Cohort, outcomes: Sequence[Outcome]) -> Cohort:
    """The cohort under the first of `outcomes`. It is given with every visit, in the row order of the outcomes."""
    return EveryVisit(replace(cohort, reserve=None), tuple(outcomes)).under(0)


def with_endpoint(cohort: Cohort, name: str) -> Cohort:
    """See `Cohort.with_endpoint`."""
    if cohort.reserve is None:
        _position_of(name, every_visit(cohort).outcomes)
        return cohort
    position = _position_of(name, cohort.reserve.every_visit.outcomes)
    return cohort if position == cohort.reserve.position else every_visit(cohort).under(position)


def on_every_visit(cohort: Cohort, change: Callable[[Cohort], Cohort]) -> Cohort:
    """A change of columns or of patients, made to the visits that the endpoint in force hides as well."""
    if cohort.reserve is None:
        return change(cohort)
    return every_visit(cohort).changed(change).under(cohort.reserve.position)


def every_visit(cohort: Cohort) -> EveryVisit:
    """With what its endpoint hides, and under the cohort's own roles, labels and choice of patients."""
    reserve = cohort.reserve
    if reserve is None:
        cause = pd.Categorical(cohort.visits["cause"])
        only = Outcome(cohort.endpoint.name, cohort.endpoint.kind, cohort.time, cause, cohort.event_name)
        return EveryVisit(cohort, (only,))
    stored = reserve.every_visit
    outcome = stored.outcomes[reserve.position]
    _check_visits(cohort, reserve)
    is_present = np.zeros(stored.cohort.n_patients, np.bool_)
    is_present[stored.cohort.patient[reserve.rows]] = True
    notes = [note for note in cohort.notes if note not in reserve.notes]
    exclusions = cohort.exclusions
    # Patients whom the endpoint hid return, unless others have since been picked out in their absence.
    if reserve.exclusions and exclusions[-1:] == reserve.exclusions and cohort.n_patients == exclusions[-1].remaining:
        is_present[:] = True
        exclusions = exclusions[:-1]
    else:
        notes += map(str, reserve.exclusions)
    rows = is_present[stored.cohort.patient] & ~stored.used(outcome)
    rows[reserve.rows] = True
    tables = _tables(cohort, reserve, rows)
    whole = replace(cohort, **tables, notes=tuple(notes), exclusions=exclusions, reserve=None)
    if rows.all():
        return EveryVisit(whole, stored.outcomes)
    return EveryVisit(whole, tuple(each.at_rows(rows) for each in stored.outcomes))


def _check_visits(cohort: Cohort, reserve: Reserve) -> None:
    stored = reserve.every_visit
    time = np.maximum(stored.outcomes[reserve.position].time[reserve.rows], 0)
    if len(time) != len(cohort.time) or not np.allclose(time, cohort.time):
        raise DataError("This cohort's visits were replaced, so its other endpoints no longer fit them.")


def _tables(cohort: Cohort, reserve: Reserve, rows: Bools) -> dict[str, Any]:
    """The cohort's own columns, at those rows of the reserve."""
    if rows.sum() == len(cohort.visits):
        return {}
    stored = reserve.every_visit.cohort
    columns = {name: column for table in _TABLES for name, column in getattr(stored, table).items()}
    tables = {"visits": stored.visits}
    for table in _TABLES:
        own = getattr(cohort, table)
        for name in own:
            if name not in columns or not own[name].equals(columns[name].iloc[reserve.rows].reset_index(drop=True)):
                raise DataError(
                    f"Column {name!r} was added or changed under {cohort.endpoint.name}, so it has no values at the "
                    "visits which that endpoint leaves out. Change the endpoint first."
                )
        tables[table] = pd.DataFrame({name: columns[name] for name in own}, stored.visits.index, copy=False)
    if rows.all():
        return tables
    return {name: table[rows].reset_index(drop=True) for name, table in tables.items()}


def visits_under(visits: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    """The table of visits with this outcome's time, event and cause."""
    competing = sorted(set(outcome.cause.categories) - {DEATH, CENSORED})
    cause = outcome.cause.set_categories([DEATH, CENSORED, *competing])
    under = visits.copy(deep=False)
    under["time"] = outcome.time_left
    under["event"] = cause == DEATH
    under["cause"] = cause
    return under


def _position_of(name: str, outcomes: Sequence[Outcome]) -> int:
    """By its name, or else its kind, or else the start of its name."""
    wanted = _plain(str(name))
    kind = _plain(_ABBREVIATIONS.get(wanted, wanted))
    tests: list[Callable[[Outcome], bool]] = [
        lambda outcome: outcome.name == name,
        lambda outcome: _plain(outcome.name) == wanted,
        lambda outcome: _plain(outcome.name) == _plain(outcome.kind) == kind,
        lambda outcome: _plain(outcome.kind) == kind,
        lambda outcome: bool(wanted) and _plain(outcome.name).startswith(wanted),
    ]
    for test in tests:
        found = [position for position, outcome in enumerate(outcomes) if test(outcome)]
        if len(found) == 1:
            return found[0]
        if found:
            names = formatting.listing([repr(outcomes[position].name) for position in found], "or")
            raise DataError(f"The endpoint {name!r} could be {names}. Give its whole name.")
    names = formatting.listing([repr(outcome.name) for outcome in outcomes])
    raise DataError(f"This cohort has no endpoint {str(name)[:80]!r}. It has {names}.")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()).removesuffix("survival")
