"""A checked table of visits."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from survpath.cohort.derived.derivation import Derivation
from survpath.cohort.endpoint import KINDS_OF_DEATH, Endpoint, Kind
from survpath.display import Displayable
from survpath.errors import DataError
from survpath.formatting import count
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.times import in_months, whole_months_near

if TYPE_CHECKING:
    from survpath.cohort.outcomes import Reserve
    from survpath.cohort.sets import HeldOut, Sets

MAX_LEVELS = 50  # a text column with more is free text or an identifier, not a category
Timing = Literal["settled", "randomised"]


@dataclass(frozen=True)
class Label:
    """How a column reads to a clinician.

    `values` words the codes of a numeric column. Each is a phrase that stands alone on a card, such as
    {0: "No metastasis", 1: "Metastasis"}.
    """

    text: str
    unit: str = ""
    values: Mapping[float, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Exclusion:
    """A step in the flow from the file to the cohort: how many patients were left out, why, and how many remained."""

    reason: str
    patients: int
    remaining: int

    def __str__(self) -> str:
        return f"{self.reason}: {count(self.patients, 'patient')} left out, {self.remaining:,} kept."


@dataclass(frozen=True, eq=False, repr=False)
class Cohort(Displayable):
    """Patients' visits, as `survpath.load` returns them. Treat the tables as read-only.

    All four tables have the same rows under a plain range index, sorted by id and then, stably, by day.

    Attributes
    ----------
    visits
        `id` (text), `day` (since the patient's first visit), `time` (days left from this visit), `event` (bool) and
        `cause` (a category: "death", "censored", or a competing cause, which `event` counts as censored).
    variables, treatments
        Under the user's column names. A column is float64 or a pandas category of text; a gap is NaN.
    extras
        Columns that the map does not use, such as the date of the visit or the hospital.
    notes
        What the reader inferred or found odd, one sentence each.
    derived
        The recipes of the variables that `survpath.derive` added, in order. They are the last of `variables`.
    derived_extras
        The recipes of those of `extras` that a study derived and keeps off the map, in order.
    exclusions
        The patients who were left out, step by step.
    timing
        The treatments that the user says were "settled" by the first visit, or "randomised" by then.
    event_name
        Where causes compete, the status's own words for the one under study, such as "Died of cancer".
    endpoint_kind, endpoint_name
        Of the endpoint in force, whose own event `visits` calls "death" whatever it is. `endpoint` has the words.
    reserve
        The other endpoints, and the visits that this one does not use; None if there are neither.
    held_out
        For a derivation set, the rest of its cohort; see `sets`.
    """

    visits: pd.DataFrame
    variables: pd.DataFrame
    treatments: pd.DataFrame
    extras: pd.DataFrame
    name: str = "Cohort"
    labels: Mapping[str, Label] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    credit: str = ""
    simulated: bool = False
    derived: tuple[Derivation, ...] = field(default=(), kw_only=True)
    derived_extras: tuple[Derivation, ...] = field(default=(), kw_only=True)
    exclusions: tuple[Exclusion, ...] = ()
    restricted_to: tuple[str, ...] = ()  # in words, the conditions that `restrict` applied
    timing: Mapping[str, Timing] = field(default_factory=dict)
    event_name: str = ""
    endpoint_kind: Kind = "overall"
    endpoint_name: str = ""
    reserve: "Reserve | None" = None
    dated_by: str | None = None  # see `date_column`
    held_out: "HeldOut | None" = field(default=None, kw_only=True)

    def __repr__(self) -> str:
        events = f"{self.n_events} {self.endpoint.events}"
        return f"<Cohort {self.name!r}: {self.n_patients} patients, {len(self.visits)} visits, {events}>"

    @cached_property
    def first_row(self) -> Ints:
        """Each patient's first row, and then the number of rows; shape (patients + 1,)."""
        ids = self.visits["id"].to_numpy()
        return np.flatnonzero(np.concatenate([[True], ids[1:] != ids[:-1], [True]]))

    @cached_property
    def patient(self) -> Ints:
        """Each row's patient, numbered from 0."""
        return np.repeat(np.arange(self.n_patients), np.diff(self.first_row))

    @cached_property
    def day(self) -> Floats:
        """The days from the patient's first visit to each visit; shape (visits,)."""
        return np.array(self.visits["day"], dtype=np.float64)

    @cached_property
    def time(self) -> Floats:
        """The days of follow-up left from each visit; shape (visits,)."""
        return np.array(self.visits["time"], dtype=np.float64)

    @cached_property
    def event(self) -> Bools:
        """Whether the patient's follow-up ended in the event under study; shape (visits,)."""
        return np.array(self.visits["event"], dtype=np.bool_)

    @property
    def n_patients(self) -> int:
        """How many patients it has."""
        return len(self.first_row) - 1

    @property
    def seen_once(self) -> bool:
        """With one row a patient, there is no next visit to go on to or to miss."""
        return len(self.visits) == self.n_patients

    @property
    def date_column(self) -> str | None:
        """The name, among `extras`, of the visit's date; None if visits were given as days."""
        is_kept = self.dated_by in self.extras and self.extras[self.dated_by].dtype.kind == "M"
        return self.dated_by if is_kept else None

    @property
    def n_events(self) -> int:
        """How many of the patients had the event under study."""
        return int(self.event[self.first_row[:-1]].sum())

    @cached_property
    def endpoint(self) -> Endpoint:
        """What this cohort's Kaplan-Meier figures are, and the words for them."""
        causes = self.visits["cause"].iloc[self.first_row[:-1]].unique()
        return Endpoint.of(self.event_name, causes, self.endpoint_kind, self.endpoint_name)

    @property
    def endpoints(self) -> tuple[str, ...]:
        """The names of all its endpoints, in the order in which they were read."""
        if self.reserve is None:
            return (self.endpoint.name,)
        return tuple(outcome.name for outcome in self.reserve.every_visit.outcomes)

    def with_endpoint(self, name: str) -> "Cohort":
        """The cohort under another of its `endpoints`, given by name or by kind, such as "progression-free" or "PFS".

        It leaves out the visits from that endpoint on, and the patients for whom it is unknown. Both return under an
        endpoint that uses them.
        """
        from survpath.cohort.outcomes import with_endpoint

        return with_endpoint(self, name)

    @property
    def sets(self) -> "Sets | None":
        """If it is the derivation set of `survpath.divide` or of a divided study, all the sets."""
        from survpath.cohort.sets import Sets

        return Sets(self, self.held_out) if self.held_out else None

    def reading_day(self, days: float) -> float:
        """The day on which to read survival at a chosen time.

        Day 365 is called "1 year". Where times were recorded in months or years, that year's deaths lie on day 365.25.
        """
        return whole_months_near(days, self.time[self.first_row[:-1]]) if self._counts_months else days

    @cached_property
    def _counts_months(self) -> bool:
        time, event = self.time[self.first_row[:-1]], self.event[self.first_row[:-1]]
        return in_months(time) or in_months(time[event])  # follow-up that was stopped on a date ends on any day

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the data, whatever file or row order it came from."""
        digest = hashlib.sha256()
        if self.endpoint_kind not in KINDS_OF_DEATH:
            digest.update(self.endpoint_kind.encode())
        for table in (self.visits, self.variables, self.treatments):
            digest.update(repr(list(table.columns)).encode())
            for name in table:
                digest.update(pd.util.hash_pandas_object(table[name], index=False).to_numpy().tobytes())
        return digest.hexdigest()

    def keep(self, patients: Bools, reason: str) -> "Cohort":
        """Only the marked patients; shape (patients,). `reason` says why the others go, such as "Age under 18"."""
        if not patients.any():
            raise DataError(f"{reason}: no patient would be left. Leave out fewer.")
        step = Exclusion(reason, int((~patients).sum()), int(patients.sum()))
        kept = self.at_rows(patients[self.patient])
        return replace(kept, notes=(*self.notes, str(step)), exclusions=(*self.exclusions, step), held_out=None)

    def at_rows(self, rows: Bools) -> "Cohort":
        """Only the marked rows, which must include the first of each patient who stays; shape (visits,)."""
        names = ("visits", "variables", "treatments", "extras")
        tables = {name: getattr(self, name)[rows].reset_index(drop=True) for name in names}
        reserve = self.reserve and replace(self.reserve, rows=self.reserve.rows[rows])
        return replace(self, **tables, reserve=reserve)

    def label(self, column: str) -> Label:
        """How a column reads; by its name, if it was given no label."""
        return self.labels.get(column) or Label(column)

    def spellings(self, column: str) -> tuple[str, ...]:
        """Its name, its label, and its label with the unit as a header would have it."""
        label = self.label(column)
        with_unit = (f"{label.text}{space}{a}{label.unit}{b}" for space in (" ", "", ", ") for a, b in ("()", "[]"))
        return column, label.text, *(with_unit if label.unit else ())

    @cached_property
    def measured(self) -> list[str]:
        """The variables that are recorded and not derived, and so are asked of a new patient."""
        derived = {derivation.name for derivation in self.derived}
        return [name for name in self.variables if name not in derived]

    @cached_property
    def undefined(self) -> Mapping[str, Bools]:
        """By derived variable that has any, the visits at which its formula has no answer, as in a division by zero."""
        found: dict[str, Bools] = {}
        for derivation in self.derived:
            if self.variables[derivation.name].isna().any():
                visits = derivation.work_out(self, "none", found).undefined
                if visits.any():
                    found[derivation.name] = visits
        return found
