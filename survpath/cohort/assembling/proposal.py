"""Guesses at the roles of columns. They are for the user to confirm; a load never acts on them.

An outcome is proposed only where words say so. No guess is better than a plausible wrong one.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from survpath.cohort.assembling import vocabulary
from survpath.cohort.assembling.clocks import round_days
from survpath.cohort.assembling.column_summary import Column, describe_columns
from survpath.cohort.assembling.columns import SAMPLE_ROWS, as_numbers, codes_of, share_changing, some_patients
from survpath.cohort.assembling.intervals import is_stop_column
from survpath.cohort.assembling.layouts import has_repeats
from survpath.cohort.assembling.outcome_rows import changes_by_visit
from survpath.cohort.assembling.patients import best_column, could_be_ids, overlap
from survpath.cohort.assembling.status import says_status
from survpath.cohort.assembling.vocabulary import endpoint_in, says, units_in
from survpath.cohort.assembling.wide import round_columns
from survpath.cohort.endpoint import Kind
from survpath.cohort.reading.options import EACH_ROW, Options
from survpath.cohort.reading.table import Table, loose
from survpath.stats.arrays import Ints

_ROLES = ("id", "visit", "time", "event", "death_date", "last_contact")
# Patterns over a folded header, the surest first.
_TIMES = (
    vocabulary.OVERALL,
    rf"{vocabulary.FOLLOW_UP}|time to (death|event)",
    r"^(time|days|months|years|aval|duration|t|时间|zeit|temps|tiempo|tempo)( (in )?(days|months|years))?$",
)
_STATUSES = (
    rf"{vocabulary.DEATH}|\bvital|\b(os|surv\w*) ?(status|event)|^os$|生存状态",
    rf"{vocabulary.STATUS}|{vocabulary.ALIVE}",
    vocabulary.OVERALL,
)
_CLOSING = rf"{vocabulary.LAST_CONTACT}|{vocabulary.FOLLOW_UP}|\bend\b"
_MOST_CODES, _MOST_TREATMENTS = 6, 20
_NEARLY_ALL = 0.9


def propose(tables: Mapping[str, Table], said: Options) -> dict[str, Any]:
    """The roles and treatments: as `said`, and guessed where that leaves them open."""
    roles = {role: name for role in _ROLES if (name := getattr(said, role))}
    if "id" not in roles and (id := _id(tables)) and id not in roles.values():
        roles["id"] = id
    proposal = _Proposal(list(_candidates(tables, roles.get("id"))), roles, said)
    proposal.find_outcome()
    proposal.find_visit()
    return {**roles, "treatments": said.treatments or proposal.treatments() or None}


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A column, on a sample of its table's patients."""

    column: Column
    table: Table
    patient: Ints
    repeats: bool
    is_of_a_round: bool

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def cells(self) -> pd.Series:
        return self.table.cells[self.name]

    @property
    def endpoint(self) -> Kind | None:
        return endpoint_in(f"{self.name} {self.column.label}")

    @cached_property
    def changes(self) -> bool:
        return self.repeats and share_changing(self.patient, self.cells) > 0.5

    @cached_property
    def filled(self) -> float:
        """The share of the patients who have a value."""
        return len(np.unique(self.patient[self.cells.notna().to_numpy()])) / len(np.unique(self.patient))

    def says(self, pattern: str) -> bool:
        return says(self.name, pattern) or says(self.column.label, pattern)


class _Proposal:
    def __init__(self, candidates: list[_Candidate], roles: dict[str, str], said: Options) -> None:
        self._all, self._roles, self._said = candidates, roles, said
        outcome = [roles.get(role) for role in ("time", "event", "death_date")]
        self._kind = next(filter(None, (endpoint_in(name) for name in outcome if name)), None)

    def find_outcome(self) -> None:
        roles = self._roles
        if self._kind is None and not {"time", "event", "death_date"} & roles.keys() and not self._shows_deaths():
            self._kind = next((each.endpoint for each in self._free("number") if self._is_a_time(each)), None)
        status, time = self._status(), self._time()
        if "time" in roles or (
            time and (status or "event" in roles) and not {"death_date", "last_contact"} & roles.keys()
        ):
            self._take(time=time, event=status)
            return
        death, contact = self._end_dates()
        if death and not contact and death.filled == 1 and (status or "event" in roles):
            death, contact = None, death  # one date closes everybody's follow-up
        if death or contact or {"death_date", "last_contact"} & roles.keys():
            self._take(death_date=death, last_contact=contact)
            # Beside both dates a status is not needed, and is set against them.
            if not {"death_date", "last_contact"} <= roles.keys() or self._said.event_value:
                self._take(event=status)
            return
        self._take(event=status, time=time)
        if "time" not in roles:
            self._take_start_and_stop()

    def find_visit(self) -> None:
        if "id" not in self._roles or self._roles["id"] == EACH_ROW or "visit" in self._roles:
            return
        if any(layout.date for layout in self._said.tables.values()):
            return
        timed = [each for each in self._free() if not each.says(vocabulary.BIRTH)]
        if any(each.repeats for each in self._all):
            changing = [each for each in timed if each.changes and not says(each.column.sheet, vocabulary.TREATMENT)]
            clocks = [each for each in changing if each.column.kind == "date"] or list(filter(_counts_time, changing))
            clocks.sort(key=lambda each: each.says(vocabulary.STOP))
            self._take(visit=_first_saying(clocks, vocabulary.CLOCK) or next(iter(clocks), None))
        elif not any(each.is_of_a_round and each.column.kind == "date" for each in self._all):
            ends = rf"{vocabulary.DEATH}|{_CLOSING}"
            dates = [each for each in timed if each.column.kind == "date" and each.filled > _NEARLY_ALL]
            dates = [each for each in dates if not each.says(ends) and not each.endpoint]
            start = _first_saying(dates, (*vocabulary.CLOCK, vocabulary.BEGINNING))
            self._take(visit=start or next(iter(dates), None))

    def treatments(self) -> list[str]:
        has_visits = any(each.repeats or each.is_of_a_round for each in self._all)
        found = []
        of_rounds = [each for each in self._all if each.is_of_a_round and each.column.kind in ("number", "category")]
        for each in self._free() + of_rounds:
            if not each.says(vocabulary.TREATMENT) or each.says(vocabulary.EARLIER):
                continue
            if each.column.kind != "date":
                is_one = each.column.distinct <= _MOST_TREATMENTS and not each.says(vocabulary.LATER)
            else:  # a date that everybody has is more likely the origin
                is_one = (
                    has_visits and not each.changes and each.filled < _NEARLY_ALL and not each.says(vocabulary.STOP)
                )
            if is_one and (each.column.kind != "date" or not says(each.column.sheet, vocabulary.TREATMENT)):
                found.append(each.name)
        return list(dict.fromkeys(found))

    def _free(self, *kinds: str) -> list[_Candidate]:
        said = self._said
        taken = {*self._roles.values(), *said.roles.values(), *(said.variables or ()), *(said.treatments or ())}
        taken = set(map(loose, taken))
        usable = [each for each in self._all if each.column.kind != "empty" and not each.is_of_a_round]
        return [each for each in usable if loose(each.name) not in taken and (not kinds or each.column.kind in kinds)]

    def _take(self, **found: _Candidate | None) -> None:
        for role, candidate in found.items():
            if candidate and candidate.name not in self._roles.values():
                self._roles.setdefault(role, candidate.name)

    def _shows_deaths(self) -> bool:
        time = self._time()
        return bool(self._status() or self._end_dates()[0] or (time and time.says(vocabulary.OVERALL)))

    def _status(self) -> _Candidate | None:
        few = [each for each in self._free("number", "category") if each.column.distinct <= _MOST_CODES]
        few = [each for each in few if each.endpoint == self._kind and not units_in(each.name) and each.filled > 0.5]
        if self._kind:
            return next(iter(few), None)
        few = [each for each in few if not each.says(r"time|cause|reason|ursache|causa|原因|死因")]
        # "Death within 90" and "Hospital death" count only some of the deaths.
        few = [each for each in few if not re.search(r"\d\d", each.name)]
        unqualified = [each for each in few if not each.says(vocabulary.CAUSE)]
        worded = [each for each in few if says_status(each.table, each.name)]
        if worded:
            return _first_saying(worded, _STATUSES) or worded[0]
        return _first_saying(unqualified, _STATUSES) or _first_saying(few, _STATUSES)

    def _is_a_time(self, candidate: _Candidate) -> bool:
        is_called_so = units_in(candidate.name) or candidate.says(rf"{vocabulary.COMPOSITE}|time|\btt[pr]")
        return bool(candidate.endpoint and is_called_so and candidate.column.distinct > _MOST_CODES)

    def _time(self) -> _Candidate | None:
        numbers = [each for each in self._free("number") if each.endpoint == self._kind and each.filled > 0.5]
        if self._kind:
            return next(filter(self._is_a_time, numbers), None)
        numbers = [
            each for each in numbers if not each.says(r"status|event$|\bage\b|flag") and each.column.distinct > 2
        ]
        # A time that changes from row to row is the clock of the visits, unless it counts down.
        numbers = [each for each in numbers if not each.changes or not _rises(each)]
        return _first_saying(numbers, _TIMES)

    def _end_dates(self) -> tuple[_Candidate | None, _Candidate | None]:
        dates = [each for each in self._free("date") if not each.changes and not each.endpoint]
        dates = [
            each for each in dates if not each.says(rf"{vocabulary.THERAPIES}|{vocabulary.DOSE}|{vocabulary.BIRTH}")
        ]
        death = next((each for each in dates if each.says(vocabulary.DEATH) and not each.says(_CLOSING)), None)
        closing = (rf"({vocabulary.DEATH}).*({_CLOSING})", vocabulary.LAST_CONTACT, _CLOSING)
        return death, _first_saying([each for each in dates if each is not death], closing)

    def _take_start_and_stop(self) -> None:
        statuses = [each for each in self._all if each.name == self._roles.get("event")]
        is_by_row = any(changes_by_visit(each.cells, each.patient) for each in statuses)
        moving = [
            each
            for each in self._free("number", "date")
            if each.changes and any(each.table is status.table for status in statuses)
        ][:12]
        for start, stop in ((start, stop) for start in moving for stop in moving if start is not stop):
            is_a_stay = is_by_row and stop.column.kind == "date" and stop.says(vocabulary.STOP)  # with breaks between
            if start.column.kind == stop.column.kind and (
                is_a_stay or is_stop_column(start.cells, stop.cells, start.patient)
            ):
                self._take(**{"visit": start, "last_contact" if stop.column.kind == "date" else "time": stop})
                return


def _candidates(tables: Mapping[str, Table], id: str | None) -> Iterable[_Candidate]:
    ids = next((table.cells[name] for table in tables.values() for name in table.matches(id)), None)
    for sheet, table in tables.items():
        own = table.matches(id) or (list(best_column(table, ids) or ())[:1] if ids is not None else [])
        if ids is not None and not own:
            continue
        patient = codes_of(table.cells[own[0]]) if own else np.arange(len(table.cells))
        rows, repeats = some_patients(patient), has_repeats(patient)
        if not rows.any():
            continue
        sample = table if rows.all() else table.select(rows)
        of_rounds = round_columns(sample, has_a_row_each=not repeats)
        for column in describe_columns(sample, sheet):
            if column.name not in own:
                yield _Candidate(column, sample, patient[rows], repeats, column.name in of_rounds)


def _id(tables: Mapping[str, Table]) -> str | None:
    """By its header, else by the tables sharing its values, else by standing first."""
    heads = [table.cells.iloc[:SAMPLE_ROWS, :200] for table in tables.values()]
    for pattern in vocabulary.PATIENT_ID:
        for table, head in zip(tables.values(), heads, strict=True):
            for name in head:
                is_called_so = says(name, pattern) or says(table.title(name), pattern)
                if is_called_so and (could_be_ids(head[name]) or pattern in vocabulary.PATIENT_ID[:2]):
                    return str(name)
    firsts = [head.iloc[:, 0] for head in heads if could_be_ids(head.iloc[:, 0])]
    for first in firsts:
        is_shared = any(overlap(first, other) for other in firsts if other is not first)
        if is_shared or _tells_patients_apart(first):
            return str(first.name)
    return None


def _tells_patients_apart(cells: pd.Series) -> bool:
    """Many values, each in one unbroken run of rows."""
    codes, values = pd.factorize(cells)
    return bool(len(values) >= max(3, len(cells) / 100) and np.count_nonzero(np.diff(codes)) + 1 == len(values))


def _first_saying(candidates: list[_Candidate], patterns: Iterable[str]) -> _Candidate | None:
    return next((each for pattern in patterns for each in candidates if each.says(pattern)), None)


def _counts_time(candidate: _Candidate) -> bool:
    if candidate.column.kind != "number":
        return round_days(candidate.cells) is not None
    names_time = units_in(candidate.name) or candidate.says(rf"{vocabulary.TIME_POINT}|{'|'.join(vocabulary.CLOCK)}")
    return bool(names_time) and not candidate.says(r"\bage\b|thromb")


def _rises(candidate: _Candidate) -> bool:
    values = as_numbers(candidate.cells)
    steps = np.diff(np.zeros(len(candidate.patient)) if values is None else values)[np.diff(candidate.patient) == 0]
    return bool((steps > 0).sum() > 9 * (steps < 0).sum())
