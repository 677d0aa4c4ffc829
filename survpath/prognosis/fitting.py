"""A formula together with where it came from: a cohort, or a file."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.chances import with_all_causes
from survpath.cohort.cohort import Cohort
from survpath.cohort.derived.deriving import derived_alike
from survpath.cohort.entry_dates import entry_days
from survpath.cohort.patient import first_visit_patients, id_column, typed_patient, visit_patients
from survpath.cohort.visit_intervals import suggested_period
from survpath.errors import DataError
from survpath.paths.saved_columns import saved_columns
from survpath.prognosis.cautions import cohort_cautions, n_ended
from survpath.prognosis.design import Readings, histories_of
from survpath.prognosis.formula import Formula, Scored
from survpath.prognosis.representation import Representation
from survpath.prognosis.saved import SavedPrognosis
from survpath.prognosis.unseen import fold_members, marked, patient_ids
from survpath.prognosis.years import first_dates
from survpath.resampling.tasks import one_blas_thread
from survpath.stats.arrays import Bools, Floats, Ints

FEWEST_PATIENTS = 50
FEWEST_DEATHS = 25
MOST_DEATHS = 20_000  # of a cohort with more, patients are drawn at random until about this many are among them
_MOST_KEPT_SCORES = 50_000  # visits; each fold's fit would keep its own
USUAL_PERIOD = 90  # days between undated visits, where the cohort suggests no period


@dataclass(frozen=True, eq=False)
class Fit:
    """`left_out` marks the patients of a cohort whom the formula never saw."""

    formula: Formula
    source: Cohort | SavedPrognosis
    representation: Representation
    left_out: Bools | None = None
    _by_fold: dict[int, "Fit"] = field(default_factory=dict)

    @classmethod
    def of(cls, cohort: Cohort, representation: Representation, left_out: Bools | None) -> Self:
        require_enough(cohort)
        training = cohort
        if left_out is not None:
            training = cohort.keep(~left_out, "Left out")
            if training.n_patients < FEWEST_PATIENTS / 2 or not training.n_events:
                raise DataError("Too few patients are left to learn from. Use a larger cohort.")
        drawn = sample(training)
        with one_blas_thread():
            formula = Formula.fit(Readings(drawn, entry_days(drawn)), cohort.endpoint, representation)
        formula = replace(formula, cautions=tuple(cohort_cautions(drawn, training, formula)))
        return cls(formula, cohort, representation, left_out)

    @property
    def cohort(self) -> Cohort:
        if not isinstance(self.source, Cohort):
            raise DataError("A saved prognosis holds no patients. Fit a LengthOfSurvival on their cohort for this.")
        return self.source

    def scores_at(self, rows: Ints) -> Scored:
        if len(self.cohort.day) <= _MOST_KEPT_SCORES:
            return self._every_score[rows]
        asked, positions = histories_of(self.cohort, rows)
        return self._scores_of(asked)[positions]

    @cached_property
    def _every_score(self) -> Scored:
        return self._scores_of(self.cohort)

    def _scores_of(self, cohort: Cohort) -> Scored:
        return self.formula.score(Readings(cohort, entry_days(cohort)), variances=False)

    def without_fold(self, fold: int) -> "Fit":
        if fold not in self._by_fold:
            members = marked(self.cohort, fold_members(self.cohort, fold))
            left_out = members if self.left_out is None else members | self.left_out
            self._by_fold[fold] = Fit.of(self.cohort, self.representation, left_out)
        return self._by_fold[fold]

    def saved(self, horizon: float) -> SavedPrognosis:
        cohort = self.source
        if isinstance(cohort, SavedPrognosis):
            return cohort.model_copy(update={"horizon": horizon})
        return SavedPrognosis(
            cohort=cohort.name,
            simulated=cohort.simulated,
            horizon=self.reading_day(horizon),
            period=self._period,
            representation=self.representation,
            columns=saved_columns(cohort, [*cohort.variables, *cohort.treatments]),
            formula=self.formula,
        )

    def reading_day(self, horizon: float) -> float:
        return self.source.reading_day(horizon) if isinstance(self.source, Cohort) else horizon

    def read(self, patients: Cohort | pd.DataFrame) -> tuple[Readings, np.ndarray | pd.Series]:
        """With the id of each visit."""
        if not isinstance(patients, pd.DataFrame):
            return self._read_cohort(patients), patients.visits["id"]
        ids = id_column(patients, self._columns)
        if ids is None:
            read = first_visit_patients(self._columns, patients)
            return Readings(read, self._first_dates(patients, np.arange(len(patients)))), patients.index.to_numpy()
        read = visit_patients(self._columns, patients, ids, self._period)
        return Readings(read, self._first_dates(patients, ids)), read.visits["id"]

    def read_one(self, patient: Cohort | pd.DataFrame) -> Readings:
        """A table need not have every column."""
        if not isinstance(patient, pd.DataFrame):
            read = self._read_cohort(patient)
            _require_one(patient.n_patients)
            return read
        ids = id_column(patient, self._columns)
        if ids is not None:
            _require_one(len(set(ids)))
        typed = typed_patient(self._columns, patient, period=self._period)
        return Readings(typed, self._first_dates(patient, np.zeros(len(patient))))

    @property
    def _columns(self) -> Cohort:
        return self.source if isinstance(self.source, Cohort) else self.source.blank

    @cached_property
    def _period(self) -> float:
        if isinstance(self.source, SavedPrognosis):
            return self.source.period
        return suggested_period(self.source) or USUAL_PERIOD

    @cached_property
    def _entries(self) -> dict[str, float]:
        """A patient who was left out keeps the date of their first visit, which `cohort_patient` hides."""
        if self.left_out is None or (entry := entry_days(self.cohort)) is None:
            return {}
        return dict(zip(patient_ids(self.cohort)[self.left_out], entry[self.left_out], strict=True))

    def _read_cohort(self, patients: Cohort) -> Readings:
        if not isinstance(patients, Cohort):
            raise DataError(f"Give the patients as a DataFrame or a Cohort, not a {type(patients).__name__}.")
        entry = entry_days(patients)
        if entry is None and self._entries:
            entry = np.array([self._entries.get(id, np.nan) for id in patient_ids(patients)])
        return Readings(derived_alike(patients, self.formula.derived), entry)

    def _first_dates(self, table: pd.DataFrame, ids: np.ndarray) -> Floats | None:
        return first_dates(self._columns, table, ids) if self.formula.years else None


def require_enough(cohort: Cohort) -> None:
    """Competing causes count towards the events, as long as the cause under study has any."""
    if cohort.n_patients < FEWEST_PATIENTS or n_ended(cohort) < FEWEST_DEATHS or not cohort.n_events:
        endpoint = cohort.endpoint
        raise DataError(
            f"A length of {with_all_causes(endpoint).survival} needs at least {FEWEST_PATIENTS} patients and "
            f"{endpoint.count(FEWEST_DEATHS)} to learn from, and there are {size_in_words(cohort)}. "
            "Use a larger cohort, or read its Kaplan-Meier curve."
        )


def size_in_words(cohort: Cohort) -> str:
    """Such as "40 patients and 12 deaths"."""
    return f"{formatting.count(cohort.n_patients, 'patient')} and {cohort.endpoint.count(cohort.n_events)}"


def sample(cohort: Cohort) -> Cohort:
    """Precision goes by events, and more than `MOST_DEATHS` would add time and memory but hardly move a figure."""
    if cohort.n_events <= MOST_DEATHS:
        return cohort
    return cohort.keep(np.random.default_rng(0).random(cohort.n_patients) < MOST_DEATHS / cohort.n_events, "Not drawn")


def _require_one(n_patients: int) -> None:
    if n_patients != 1:
        raise DataError(f"An outlook is for one patient, not {n_patients:,}. For many, use predict.")
