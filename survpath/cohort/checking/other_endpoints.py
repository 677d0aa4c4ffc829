"""The endpoints that a table gives beside the chosen one: those that the user describes, and those that it shows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from survpath.cohort.assembling import vocabulary
from survpath.cohort.assembling.clocks import read_durations
from survpath.cohort.assembling.status import deaths_in, deaths_of_the_disease, event_name, flags_in, says_status
from survpath.cohort.assembling.vocabulary import endpoint_in, units_in
from survpath.cohort.checking.faults import faulty_rows
from survpath.cohort.checking.follow_up import read_follow_up
from survpath.cohort.checking.other_columns import OtherColumns
from survpath.cohort.checking.timeline import FollowUp
from survpath.cohort.endpoint import CENSORED, DEATH, KINDS_OF_DEATH, Endpoint, Kind, usual_name
from survpath.cohort.outcomes import Outcome
from survpath.cohort.reading.numbers import NumberReader
from survpath.cohort.reading.option_names import off_the_page
from survpath.cohort.reading.options import EndpointColumns, Options
from survpath.cohort.reading.table import listed
from survpath.errors import DataError
from survpath.formatting import count
from survpath.stats.arrays import Bools, Floats

_MOST_UNKNOWN = 0.5  # of the patients, for an endpoint that nobody asked for
_OTHER_DEATH = "death of another cause"


@dataclass(frozen=True)
class Found:
    """The chosen endpoint and then the others, in the table's row order; and the columns that hold nothing else."""

    outcomes: list[Outcome]
    columns: list[str]


def read_endpoints(follow_up: FollowUp, others: OtherColumns, options: Options, ids: pd.Series) -> Found:
    return _Reader(follow_up, others, options, ids).found()


class _Reader:
    def __init__(self, follow_up: FollowUp, others: OtherColumns, options: Options, ids: pd.Series) -> None:
        self._follow_up, self._others, self._options, self._ids = follow_up, others, options, ids
        self._table = others.table
        cause = pd.Categorical(follow_up.cause)
        words = event_name(self._table, options, follow_up.cause)
        name = Endpoint.of(words, follow_up.cause.unique(), follow_up.kind).name
        # A visit just after the end is one on its last day.
        time = np.where(follow_up.is_late, follow_up.time, np.maximum(follow_up.time, 0))
        self._outcomes = [Outcome(name, follow_up.kind, time, cause, words)]
        self._columns: list[str] = []

    def found(self) -> Found:
        described = {name: self._resolved(name, columns) for name, columns in self._options.endpoints.items()}
        taken = {name for columns in described.values() for name in _names(columns)}
        shown = [columns for columns in self._shown() if taken.isdisjoint(_names(columns))]
        wanted = [*described.items(), *(("", columns) for columns in shown)]
        for name, columns in sorted(wanted, key=lambda pair: pair[1].kind != "overall"):  # the others build on deaths
            self._add(name, columns)
        self._add_causes_of_death()
        self._outcomes[0] = self._with_deaths_competing(self._outcomes[0])
        return Found(self._outcomes, self._columns)

    @property
    def _overall(self) -> Outcome | None:
        return next((outcome for outcome in self._outcomes if outcome.kind == "overall"), None)

    def _resolved(self, name: str, said: EndpointColumns) -> EndpointColumns:
        typed = {role: getattr(said, role) for role in ("time", "event", "date")}
        found = {role: self._table.find(each, f"The endpoint {name!r}") for role, each in typed.items() if each}
        if found.keys() not in ({"time", "event"}, {"date"}, {"event"}):
            raise DataError(f"Give the endpoint {name!r} a time and an event, or a date, or an event at each visit.")
        headings = [name, *map(self._others.heading, found.values())]
        means_death = any(vocabulary.says(each, rf"{vocabulary.OVERALL}|{vocabulary.DEATH}") for each in headings)
        otherwise: Kind = "overall" if means_death else "event-free"
        kind = said.kind or next(filter(None, map(endpoint_in, headings)), otherwise)
        return replace(said, **found, kind=kind)

    def _shown(self) -> Iterator[EndpointColumns]:
        others = self._others
        kinds = {name: kind for name in others.names if (kind := self._kind_of(name))}
        for kind in dict.fromkeys(kinds.values()):
            own = [name for name in kinds if kinds[name] == kind and name not in self._table.suspects]
            times = [name for name in own if others.is_numeric(name) and self._says_time(name)]
            statuses = [name for name in own if name in others.coded]
            dates = [name for name in own if name in others.dates and kind not in KINDS_OF_DEATH]
            constant = [name for name in statuses if name in others.constants]
            if times and constant:
                for time in times:
                    event = max(constant, key=lambda name: _likeness(time, name))
                    if max(times, key=lambda name: _likeness(name, event)) == time:
                        yield EndpointColumns(time, event, kind=kind)
            elif dates:
                event = constant[0] if constant else None
                yield EndpointColumns(date=dates[0], event=event, kind=kind)
            elif kind not in KINDS_OF_DEATH:
                noted = [name for name in statuses if name not in constant and flags_in(self._table, name) is not None]
                yield from (EndpointColumns(event=name, kind=kind) for name in noted[:1])

    def _kind_of(self, name: str) -> Kind | None:
        others = self._others
        if others.says(name, vocabulary.EARLIER):
            return None
        if kind := endpoint_in(others.heading(name)):
            return kind
        if self._follow_up.kind == "overall":
            return None
        is_a_status = name in others.coded and (others.says(name, vocabulary.STATUS) or says_status(self._table, name))
        named = others.says(name, rf"{vocabulary.OVERALL}|{vocabulary.DEATH}|{vocabulary.FOLLOW_UP}")
        return "overall" if is_a_status or named else None

    def _says_time(self, name: str) -> bool:
        words = rf"{vocabulary.TIME_POINT}|{vocabulary.COMPOSITE}|{vocabulary.OVERALL}|\b(tt[pr]|[pd]fi|[cd]ss)"
        return bool(units_in(self._others.heading(name))) or self._others.says(name, words)

    def _add(self, said_name: str, columns: EndpointColumns) -> None:
        """One that cannot be read stops the load only if the user asked for it."""
        kind, names = columns.kind or "event-free", _names(columns)
        self._columns += [name for name in names if name in self._others.constants or columns.time]
        try:
            outcome = self._timed(columns, kind) if columns.time else self._dated(columns, kind)
            unknown = int(self._others.ever(np.isnan(outcome.time)).sum())
            if unknown > _MOST_UNKNOWN * self._others.n_patients and not said_name:
                raise DataError(f"It is missing, or contradicts the visits, for {count(unknown, 'patient')}.")
        except DataError as error:
            if said_name:
                raise DataError(f"The endpoint {said_name!r} cannot be read. {error}") from None
            advice = off_the_page(" To read it, describe it in endpoints.")
            reason = str(error).partition(" Set ")[0]
            self._table.notes.append(f"Did not read {listed(names)} as {usual_name(kind).lower()}. {reason}{advice}")
            return
        is_abbreviation = said_name.isupper() and endpoint_in(said_name) == kind
        self._append(outcome, said_name if said_name and not is_abbreviation else usual_name(kind), names)

    def _append(self, outcome: Outcome, name: str, columns: list[str]) -> None:
        if any(name.casefold() == each.name.casefold() for each in self._outcomes):
            name = f"{name} ({columns[0]})"
        self._outcomes.append(replace(outcome, name=name))
        self._table.notes.append(f"{name} was read from {listed(columns)}, as a further endpoint.")

    def _timed(self, columns: EndpointColumns, kind: Kind) -> Outcome:
        trial = replace(self._table.fresh(), earlier_faults=(), faults=[])
        numbers, counting = NumberReader(trial, self._options.decimal), self._follow_up.counting
        unit = read_durations(trial, str(columns.time), numbers, None, "unit")[1] or (counting and counting.unit)
        origin = counting.origin if counting else self._options.roles.get("origin")
        if not unit:
            raise DataError(f"Column {columns.time!r} names no unit.")
        options = replace(
            self._options,
            time=columns.time,
            event=columns.event,
            event_value=(columns.event_value,) if columns.event_value else (),
            competing={},
            death_date=None,
            last_contact=None,
            unit=unit,
            time_from=None if origin in ("visit", "first_visit") else origin,
            endpoint_kind=kind,
            late_rows="leave_out",
        )
        read = read_follow_up(trial, options, numbers, self._ids)
        time = np.where(read.is_late, read.time, np.maximum(read.time, 0))
        cause = pd.Categorical(read.cause.fillna(CENSORED) if CENSORED in read.cause.cat.categories else read.cause)
        outcome = Outcome("", kind, np.where(faulty_rows(trial, self._ids), np.nan, time), cause)
        if kind in KINDS_OF_DEATH:
            return self._with_deaths_competing(outcome)
        return self._with_deaths(
            outcome, any(self._others.says(name, vocabulary.COMPOSITE) for name in _names(columns))
        )

    def _dated(self, columns: EndpointColumns, kind: Kind) -> Outcome:
        """From the date of the event, or from the first visit that notes it."""
        others, follow_up, overall = self._others, self._follow_up, self._overall
        flags = flags_in(self._table, columns.event) if columns.event else None
        if columns.event and columns.event_value:
            flags = np.asarray(self._table.cells[columns.event].astype(str) == columns.event_value, np.float64)
        if columns.date:
            when = None if follow_up.visit_dates is None else others.moments(columns.date)
        else:
            when = None if flags is None else others.least(np.where(flags == 1, follow_up.moment, np.nan))
        if when is None or overall is None:
            raise DataError("It needs overall survival, and either dated visits or a yes or no at each visit.")
        is_unknown = when <= others.least(follow_up.moment)  # it came before the path
        if columns.date and flags is not None:
            is_unknown |= (others.greatest(flags) == 1) & np.isnan(when)
            when = np.where(others.greatest(flags) == 0, np.nan, when)
        time = when[others.patient] - follow_up.moment
        cause = np.where(np.isnan(time), np.asarray(overall.cause), DEATH)
        time = np.where(is_unknown[others.patient], np.nan, np.fmin(time, overall.time))
        return Outcome("", kind, np.where(np.isnan(overall.time), np.nan, time), pd.Categorical(cause))

    def _died_without_it(self, outcome: Outcome, at_its_end: bool) -> Bools:
        if (overall := self._overall) is None:
            return np.zeros(len(outcome.time), np.bool_)
        died = (outcome.cause == CENSORED) & (overall.cause == DEATH) & ~np.isnan(outcome.time)
        is_at_the_end = np.abs(overall.time - outcome.time) <= max(self._follow_up.tolerance, 31)
        return np.asarray(died & is_at_the_end if at_its_end else died)

    def _with_deaths(self, outcome: Outcome, is_composite: bool) -> Outcome:
        """A death counts as an event. A column that includes deaths may still censor one long after its last scan."""
        died = self._died_without_it(outcome, at_its_end=is_composite)
        if not died.any() or outcome.kind == "event-free" or self._overall is None:
            return outcome
        return replace(outcome, time=np.where(died, self._overall.time, outcome.time), cause=_set(outcome, died, DEATH))

    def _with_deaths_competing(self, outcome: Outcome) -> Outcome:
        """The figures stay as they are, and their words no longer say that every death counts."""
        died = self._died_without_it(outcome, at_its_end=True)
        if outcome.kind == "overall" or not died.any():
            return outcome
        words = _OTHER_DEATH if outcome.kind in KINDS_OF_DEATH else "death without the event"
        cause = _set(outcome, died, words)
        name = outcome.name and Endpoint.of("", cause.unique(), outcome.kind).title
        return replace(outcome, cause=cause, name=name)

    def _add_causes_of_death(self) -> None:
        """Overall and cause-specific survival, each from the other, where the causes are told apart."""
        chosen, event, others = self._outcomes[0], self._options.event, self._others
        if chosen.kind != "overall":
            return
        competing = ~chosen.cause.isin((DEATH, CENSORED))
        if competing.any() and event:
            is_dead = others.greatest(deaths_in(self._table, event))[others.patient] == 1
            if is_dead[competing].all():
                everyone = Outcome("", "overall", chosen.time, _set(chosen, competing, DEATH))
                self._append(everyone, usual_name("overall"), [event])
            return
        causes = [name for name in others.coded if self._tells_causes(name)]
        for name in [*([event] if event and says_status(self._table, event) else []), *causes]:
            own = deaths_of_the_disease(self._table, name)
            if own is not None and not any(outcome.kind == "cause-specific" for outcome in self._outcomes):
                other = (chosen.cause == DEATH) & (others.greatest(own)[others.patient] == 0)
                outcome = Outcome("", "cause-specific", chosen.time, _set(chosen, other, _OTHER_DEATH))
                self._append(replace(outcome, event_name="Death of the disease"), usual_name("cause-specific"), [name])

    def _tells_causes(self, name: str) -> bool:
        is_called_so = self._others.says(name, vocabulary.DEATH) and self._others.says(name, vocabulary.CAUSE)
        return is_called_so or says_status(self._table, name)


def _names(columns: EndpointColumns) -> list[str]:
    return [name for name in (columns.time, columns.date, columns.event) if name]


def _likeness(first: str, second: str) -> int:
    return len(set(vocabulary.folded(first).split()) & set(vocabulary.folded(second).split()))


def _set(outcome: Outcome, rows: Bools | Floats, cause: str) -> pd.Categorical:
    changed = outcome.cause.set_categories(list(dict.fromkeys([*outcome.cause.categories, cause]))).copy()
    changed[rows] = cause
    return changed.remove_unused_categories()
