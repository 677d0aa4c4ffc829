"""The length of survival that a patient is shown. It learns from every visit, of the living as of the dead."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from survpath import text
from survpath.cohort.cohort import Cohort
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.cohort.reading.table import as_text
from survpath.errors import DataError
from survpath.prognosis.columns import Amount
from survpath.prognosis.hazards import Hazards, ridge_cox, scores_without_self
from survpath.prognosis.outlook import QUANTILES, Outlook
from survpath.prognosis.representation import Encoder, Kind, Representation
from survpath.stats.arrays import Bools, Floats, Ints

FEWEST_PATIENTS = 50
FEWEST_DEATHS = 25
_ROUGH_BELOW = 100  # deaths
_MOST_PERIODS = 4
_LEFT_OUT = 0.632  # left-out scores alone blur the patients’ differences, and fitted ones overstate them
_LONGEST_HORIZON = 100_000
# A trend adds little to the value itself, so it is held back harder.
_RIDGE: dict[Kind, float] = {"value": 10.0, "count": 10.0, "clock": 10.0, "trend": 50.0}
DEFAULT = Representation(clock=True)


@dataclass(frozen=True, eq=False)
class _Fit:
    encoder: Encoder
    coefficients: pd.Series
    centre: float
    score_range: tuple[float, float]
    hazards: Hazards
    followed_to: float
    n_patients: int
    n_events: int
    cautions: tuple[str, ...]


class LengthOfSurvival:
    """Percentiles of the time left after a visit, and the chance of being alive `horizon` days after it."""

    def __init__(self, horizon: float = 365, representation: Representation = DEFAULT) -> None:
        if not 1 <= horizon <= _LONGEST_HORIZON:
            raise DataError(f"The setting horizon cannot be {horizon!r}: it should be 1 to {_LONGEST_HORIZON:,} days.")
        self.horizon, self.representation = float(horizon), representation
        self._fitted: _Fit | None = None

    def fit(self, cohort: Cohort, *, without: object = None) -> Self:
        """`without` is the id of a patient to leave out, so that their outlook owes nothing to their own fate."""
        if without is not None:
            cohort = cohort.keep(np.arange(cohort.n_patients) != _patient_number(cohort, without), "The patient")
        require_enough(cohort)
        encoder = Encoder(cohort)
        names, kinds, x = encoder.terms(cohort, self.representation)
        order, mean = cohort.time.argsort(kind="stable"), x.mean(axis=0)
        time, event, x = cohort.time[order], cohort.event[order], x[order] - mean
        # A patient's visits repeat one outcome, so the likelihood overstates the evidence by about their number.
        penalty = np.array([_RIDGE[kind] for kind in kinds]) * len(time) / cohort.n_patients
        beta, curvature = ridge_cox(time, event, x, penalty)
        left_out = scores_without_self(time, event, x, cohort.patient[order], beta, curvature)
        score = _LEFT_OUT * left_out + (1 - _LEFT_OUT) * (x @ beta)
        self._fitted = _Fit(
            encoder=encoder,
            coefficients=pd.Series(beta, names),
            centre=float(mean @ beta),
            score_range=(float(score.min()), float(score.max())),
            hazards=Hazards.fit(time, event, score, min(_MOST_PERIODS, cohort.n_events // FEWEST_DEATHS)),
            followed_to=float(np.sort(cohort.time[cohort.first_row[:-1]])[-FEWEST_FOR_ESTIMATES]),
            n_patients=cohort.n_patients,
            n_events=cohort.n_events,
            cautions=tuple(_cohort_cautions(cohort)),
        )
        return self

    @property
    def coefficients(self) -> pd.Series:
        """Of the score, by term. They are shrunk and share their credit, so they are no effect sizes."""
        return self._fit.coefficients.copy()

    @property
    def hazards(self) -> Hazards:
        return self._fit.hazards

    def predict(self, cohort: Cohort) -> pd.DataFrame:
        """A row a visit, from that visit and the earlier ones; no outcome is read.

        The columns are id, day, worst, lower, median, upper and best (days from the visit), survival (at the
        horizon), risk (higher is worse) and follow_up. What lies more than `follow_up` days ahead is NaN.
        """
        figures = self._figures(self._risk(cohort), cohort.day)
        return pd.DataFrame({"id": cohort.visits["id"], "day": cohort.day, **figures})

    def outlook(self, cohort: Cohort) -> Outlook:
        """From the latest visit of a cohort of one patient."""
        if cohort.n_patients != 1:
            raise DataError(f"An outlook is for one patient, not {cohort.n_patients:,}. For many, use predict.")
        fit, day = self._fit, cohort.day[-1:]
        figures = {name: float(value[0]) for name, value in self._figures(self._risk(cohort)[-1:], day).items()}
        risk, follow_up = figures.pop("risk"), figures["follow_up"]
        if follow_up < 1:
            raise DataError(
                f"No length of survival can be given: fewer than {FEWEST_FOR_ESTIMATES} of the cohort's patients were "
                "followed for as long after their first visit as this patient has been."
            )
        days = np.unique([0.0, *fit.hazards.times[fit.hazards.times < follow_up], follow_up])
        return Outlook(
            **figures,
            horizon=self.horizon,
            days=days,
            curve=fit.hazards.survival(np.array(risk), days),
            n_patients=fit.n_patients,
            n_events=fit.n_events,
            cautions=(*_patient_cautions(fit.encoder, cohort), *fit.cautions),
        )

    @property
    def _fit(self) -> _Fit:
        if self._fitted is None:
            raise DataError("This model has not been fitted. Call fit(cohort) first.")
        return self._fitted

    def _risk(self, cohort: Cohort) -> Floats:
        fit = self._fit
        terms = fit.encoder.terms(cohort, self.representation).values
        return np.asarray(np.clip(terms @ fit.coefficients.to_numpy() - fit.centre, *fit.score_range))

    def _figures(self, risk: Floats, day: Floats) -> dict[str, Floats]:
        # Late in the illness the cohort has less left to tell, however long it followed others from earlier visits.
        hazards, follow_up = self._fit.hazards, np.maximum(self._fit.followed_to - day, 0.0)
        times = {name: hazards.quantile(risk, share) for name, share in QUANTILES.items()}
        return {
            **{name: np.where(time <= follow_up, time, math.nan) for name, time in times.items()},
            "survival": np.where(self.horizon <= follow_up, hazards.survival(risk, np.array(self.horizon)), math.nan),
            "risk": risk,
            "follow_up": follow_up,
        }


def require_enough(cohort: Cohort) -> None:
    if cohort.n_patients < FEWEST_PATIENTS or cohort.n_events < FEWEST_DEATHS:
        raise DataError(
            f"A length of survival needs at least {FEWEST_PATIENTS} patients and {FEWEST_DEATHS} deaths to learn from, "
            f"and there are {text.count(cohort.n_patients, 'patient')} and {text.count(cohort.n_events, 'death')}. "
            "Use a larger cohort, or read its Kaplan-Meier curve."
        )


def _patient_number(cohort: Cohort, id: object) -> int:
    found: Bools = cohort.visits["id"].to_numpy()[cohort.first_row[:-1]] == as_text(id)
    if not found.any():
        raise DataError("This cohort has no patient with that id. Give it as it stands in the id column.")
    return int(found.argmax())


def _cohort_cautions(cohort: Cohort) -> Iterator[str]:
    if cohort.simulated:
        yield "These figures come from simulated patients, and say nothing about real ones."
    if cohort.n_events < _ROUGH_BELOW:
        yield f"With only {cohort.n_events} deaths to learn from, these figures are rough."
    if competing := sorted(set(cohort.visits["cause"].unique()) - {"death", "censored"}):
        yield f"Follow-up ended at {text.listing(competing, 'or')}, so these figures are for survival without it."


def _patient_cautions(encoder: Encoder, patient: Cohort) -> Iterator[str]:
    unknown, carried, extreme = [], [], []
    for rule in encoder.variables:
        values = rule.read(patient.variables)
        measured: Ints = np.flatnonzero(~np.isnan(values))
        if not len(measured):
            unknown.append(rule.title)
            continue
        if patient.day[measured[-1]] < patient.day[-1]:
            carried.append(rule.title)
        if isinstance(rule, Amount) and not rule.scale.low <= values[measured[-1]] <= rule.scale.high:
            extreme.append(rule.title)
    if unknown and len(unknown) == len(encoder.variables):
        raise DataError("No length of survival can be given: none of this patient's values is known. Enter some.")
    for lead, titles in (
        ("Not known, and taken as typical of the cohort", unknown),
        ("Not measured at this visit, and taken from an earlier one", carried),
        ("More extreme than in nearly all of the cohort, and counted as at its limit", extreme),
    ):
        if titles:
            yield f"{lead}: {text.listing(titles)}."
