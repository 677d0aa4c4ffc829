"""The models that answer for one patient, each fitted when it is first needed."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from survpath.cohort.cohort import Cohort
from survpath.cohort.entry_dates import entry_days
from survpath.cohort.patient import cohort_patient, out_of_range, typed_patient
from survpath.cohort.reading.sources import OneSource, open_tables
from survpath.concepts.matching import matching_profiles
from survpath.errors import DataError
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.settings import RECOMMENDED, MapSettings, RiskSettings, Settings
from survpath.patient.answer import Part, PatientAnswer
from survpath.patient.clinic import Clinic, answer_listing
from survpath.patient.course import follow
from survpath.patient.estimates import can_lead
from survpath.patient.listing import Listing, read_listing
from survpath.patient.prognosis import Prognosis
from survpath.patient.tier_position import tier_position
from survpath.patient.visit_times import held_out_start, with_dates
from survpath.prognosis.figures import checked_horizon
from survpath.prognosis.fitting import FEWEST_DEATHS, FEWEST_PATIENTS, require_enough
from survpath.prognosis.model import LengthOfSurvival
from survpath.prognosis.outlook import Outlook
from survpath.prognosis.unseen import FOLDS, fold_members, fold_of
from survpath.prognosis.years import Date
from survpath.similar.model import SimilarPatients
from survpath.similar.neighbours import Neighbours
from survpath.similar.phrases import ChancePhrases
from survpath.similar.settings import Method, SimilarSettings

NEIGHBOURS = 50
_PROFILES = 3
_HARMFUL = 3  # points off the figure, for a finding that a matching profile should hold
# The example patient: how far down the map, how many are tried, the fewest alive of 100, and a change worth showing.
_OPENING_SLICE, _OPENING_TRIES, _OPENING_ALIVE, _OPENING_CHANGE = 3, 30, 10, 3
_ARGUMENTS = {"cohort", "tiers", *Settings.model_fields}
_Result = TypeVar("_Result")


def guarded(**settings: Any) -> Settings:
    """These settings, with the recommended value of each that decides a fork."""
    return Settings.checked(**settings | RECOMMENDED)


def _harms(length: Outlook | None) -> dict[str, float]:
    """The points that each bad finding takes off the figure, by column."""
    if length is None or length.reasons is None:
        return {}
    return {part.name: -part.points for part in length.reasons.parts if part.points <= -_HARMFUL}


def _require_enough_uncounted(cohort: Cohort) -> None:
    """The usual refusal counts the events. Less those of the similar patients, that would be this patient's outcome."""
    try:
        require_enough(cohort)
    except DataError:
        needed = f"at least {FEWEST_PATIENTS} patients and {FEWEST_DEATHS} {cohort.endpoint.events}"
        raise DataError(f"A prognosis needs {needed} to learn from. Use a larger cohort.") from None


class PatientGuide:
    """Answers for one patient at a time from one cohort.

    Takes the settings of `SurvivalPath`, and `tiers`. Those that decide a fork are always the recommended ones.
    Each is an attribute too, and setting one has the models fitted anew.
    """

    def __init__(self, cohort: Cohort, *, tiers: int = RiskSettings().tiers, **settings: Any) -> None:
        self.cohort, self.tiers = cohort, tiers
        for name, value in guarded(**settings):
            setattr(self, name, value)
        self._lock = threading.Lock()
        _ = self.risk_settings  # a bad number of tiers is refused where it is written

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in _ARGUMENTS:
            self._forget()

    @cached_property
    def settings(self) -> Settings:
        """With the horizon as the cohort reads it."""
        asked = guarded(**{name: getattr(self, name) for name in Settings.model_fields})
        return asked.resolved(self.cohort)

    @property
    def risk_settings(self) -> RiskSettings:
        """Those of the risk map."""
        return RiskSettings.checked(**self._slicing, tiers=self.tiers)

    @property
    def paths(self) -> SurvivalPath:
        """The fitted survival-path map."""
        return self._once("paths", self._fit_paths)

    @property
    def risk(self) -> RiskMap:
        """The fitted risk map."""
        return self._once("risk", self._fit_risk)

    def length(self, patient: Cohort) -> LengthOfSurvival:
        """The model for this patient. One of the cohort, or an edited copy, gets a fit that never saw them."""
        fold = fold_of(self.cohort, patient.visits["id"].iloc[0])
        return self._once(f"length {fold}", lambda: self._fit_length(fold))

    def similar(self, method: Method = "cox", weights: Mapping[str, float] | None = None) -> SimilarPatients:
        """The fitted search by this method, under these factors on its weights."""
        SimilarSettings.checked(method=method)
        search = self._once(method, lambda: SimilarPatients(method, **self._slicing).fit(self.cohort))
        return search.with_weights(weights) if weights else search

    def answer(
        self,
        patient: Cohort | pd.DataFrame,
        *,
        k: int = NEIGHBOURS,
        method: Method = "cox",
        weights: Mapping[str, float] | None = None,
        identical: bool | list[str] = False,
        first_visit: Date | None = None,
        horizon: float | None = None,
    ) -> PatientAnswer:
        """`patient` is from `cohort_patient`, or a table as for `typed_patient`.

        `first_visit` dates the visits, as for `LengthOfSurvival.outlook`. A `horizon` reads every figure at another
        time than the guide's own, with no refit. The rest is for `SimilarPatients`.
        """
        patient = self._one(patient)
        phrases = self._phrases(horizon)
        horizon = phrases.settings.horizon
        refusals: dict[Part, str] = {}

        def attempt(part: Part, work: Callable[[], _Result]) -> _Result | None:
            try:
                return work()
            except DataError as error:
                refusals[part] = str(error)
                return None

        def neighbours() -> Neighbours:
            found = self.similar(method, weights).neighbours(patient, k, identical=identical)
            return replace(found, settings=found.settings.model_copy(update={"horizon": horizon}), phrases=phrases)

        prognosis = attempt("length", lambda: self.prognosis(patient, first_visit=first_visit, horizon=horizon))
        harms = _harms(prognosis.outlook if prognosis else None)
        return PatientAnswer(
            patient=patient,
            phrases=phrases,
            course=attempt("course", lambda: follow(self.paths, patient)),
            standing=attempt("standing", lambda: tier_position(self.risk, patient, horizon)),
            prognosis=prognosis,
            neighbours=attempt("neighbours", neighbours),
            profiles=attempt("profiles", lambda: matching_profiles(self.paths, patient, count=_PROFILES, harms=harms)),
            out_of_range=tuple(out_of_range(self.cohort, patient)),
            refusals=refusals,
        )

    def prognosis(
        self, patient: Cohort | pd.DataFrame, *, first_visit: Date | None = None, horizon: float | None = None
    ) -> Prognosis:
        """That of `answer` by itself, for which no map is fitted."""
        patient = self._one(patient)
        model = self.length(patient)
        if first_visit is None:
            first_visit = held_out_start(self.cohort, patient)
        outlook = model.outlook(patient, first_visit=first_visit)
        if horizon is not None and horizon != outlook.horizon:
            outlook = outlook.at(horizon)
        return Prognosis(self.cohort, patient, model, outlook, first_visit)

    def clinic(self, patients: OneSource | Listing, *, horizon: float | None = None) -> Clinic:
        """The prognosis of up to 500 patients, from a file or a DataFrame with a row a visit and a column of ids.

        A row that cannot be read leaves out its own patient, and no other.
        """
        phrases = self._phrases(horizon)
        if not isinstance(patients, Listing):
            patients = read_listing(self.cohort, open_tables(patients).sheets)
        require_enough(self.cohort)
        return answer_listing(patients, phrases, partial(self.prognosis, horizon=horizon))

    @cached_property
    def example(self) -> tuple[str, int]:
        """The id and visit of a patient who is a few steps down the busiest path, and whose answer is plain."""
        cohort = self.cohort
        ids = cohort.visits["id"].to_numpy()
        plain = []
        for row in self._example_rows(ids):
            visit = row - int(cohort.first_row[cohort.patient[row]]) + 1
            answer = self.answer(cohort_patient(cohort, ids[row], visit))
            is_plain = answer.course and not answer.course.stop and not answer.cautions and not answer.differences
            if is_plain and answer.prognosis and (answer.alive_of_100 or 0) >= _OPENING_ALIVE:
                change = answer.prognosis.change
                if change is None or abs(change.total) >= _OPENING_CHANGE:
                    return ids[row], visit
                plain.append((ids[row], visit))
        return plain[0] if plain else (ids[0], 1)

    @property
    def _slicing(self) -> dict[str, Any]:
        return self.settings.model_dump(include=set(MapSettings.model_fields))

    def _one(self, patient: Cohort | pd.DataFrame) -> Cohort:
        if isinstance(patient, pd.DataFrame):
            return with_dates(self.cohort, typed_patient(self.cohort, patient, period=self.settings.period), patient)
        if not isinstance(patient, Cohort) or patient.n_patients != 1:
            raise DataError("Give one patient: a table of their visits, or cohort_patient(cohort, id).")
        return patient

    def _phrases(self, horizon: float | None) -> ChancePhrases:
        changes = {} if horizon is None else {"horizon": checked_horizon(horizon)}
        return ChancePhrases(self.cohort, self.settings.model_copy(update=changes))

    def _example_rows(self, ids: np.ndarray) -> list[int]:
        """Some visits of the largest node that is a few steps down and can be quoted."""
        try:
            early = [node for node in self.paths.tree if node.slice <= _OPENING_SLICE]
        except DataError:
            return []
        quotable = [node for node in early if can_lead(node.group, self.settings.horizon)]
        if not quotable:
            return []
        busiest = max(quotable, key=lambda node: (node.slice, len(node.group)))
        # Those of one fold come together, as each fold takes a fit.
        rows = np.sort(busiest.group.rows)
        if (entry := entry_days(self.cohort)) is not None:  # the latest are the most like today's patients
            rows = rows[(-entry[self.cohort.patient[rows]]).argsort(kind="stable")]
        rows = rows[: _OPENING_TRIES * FOLDS].tolist()
        return sorted(rows, key=lambda row: fold_of(self.cohort, ids[row]) or 0)[:_OPENING_TRIES]

    def _forget(self) -> None:
        self._fits: dict[str, Any] = {}
        for name in ("settings", "example"):
            vars(self).pop(name, None)

    def _fit_paths(self) -> SurvivalPath:
        return SurvivalPath(**self.settings.model_dump()).fit(self.cohort)

    def _fit_risk(self) -> RiskMap:
        return RiskMap(**self.risk_settings.model_dump()).fit(self.cohort)

    def _fit_length(self, fold: int | None) -> LengthOfSurvival:
        if fold is not None:
            _require_enough_uncounted(self.cohort)
        without = None if fold is None else fold_members(self.cohort, fold)
        return LengthOfSurvival(self.settings.horizon).fit(self.cohort, without=without)

    def _once(self, name: str, fit: Callable[[], _Result]) -> _Result:
        """A refusal is remembered too, as its message."""
        with self._lock:
            if name not in self._fits:
                try:
                    self._fits[name] = fit()
                except DataError as error:
                    self._fits[name] = str(error)
        if isinstance(self._fits[name], str):
            raise DataError(self._fits[name])
        return cast(_Result, self._fits[name])
