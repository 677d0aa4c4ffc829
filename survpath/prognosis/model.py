"""The length of survival that a patient is shown. It learns from every visit, of the living as of the dead."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
import pandas as pd

from survpath import text
from survpath.cohort.cohort import Cohort
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.cohort.patient import cohort_patient
from survpath.cohort.reading.table import as_text
from survpath.errors import DataError
from survpath.prognosis.columns import Amount
from survpath.prognosis.hazards import Hazards, expected_deaths, influence, left_out_shift, ridge_cox, stiffening
from survpath.prognosis.outlook import QUANTILES, Outlook
from survpath.prognosis.representation import Encoder, Kind, Representation
from survpath.stats.arrays import Bools, Floats, Ints

FEWEST_PATIENTS = 50
FEWEST_DEATHS = 25
MOST_DEATHS = 50_000  # of a cohort with more, patients are drawn at random until about this many are among them
_ROUGH_BELOW = 100  # deaths
_DEATHS_A_TERM = 3  # with fewer, no penalty parts the true signs from the noise
_MOST_PERIODS = 4
_FITTED = 0.368  # left-out scores alone blur the patients’ differences, unless there is much noise to overstate them
_LONGEST_HORIZON = 100_000
# A trend adds little to the value itself, so it is held back harder.
_RIDGE: dict[Kind, float] = {"value": 10.0, "count": 10.0, "clock": 10.0, "trend": 50.0}
_SHARES = np.array(list(QUANTILES.values()))
_FIGURES = (*QUANTILES, "survival", "risk", "follow_up")
DEFAULT = Representation(clock=True)


@dataclass(frozen=True, eq=False)
class _Fit:
    """A score is terms · `beta` − `centre`. `shift` is each patient's `influence`, and `pivot` the average death.

    `ids`, `first_row` and `expected`, each visit's expected deaths, are of those in `cohort` whom it learned from.
    """

    cohort: Cohort
    encoder: Encoder
    names: list[str]
    beta: Floats
    centre: float
    ids: pd.Index
    first_row: Ints
    expected: Floats
    curvature: Floats
    shift: Floats
    pivot: Floats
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
        whole, cohort = cohort, _sample(cohort)
        encoder = Encoder(cohort)
        names, kinds, x = encoder.terms(cohort, self.representation)
        order, mean = cohort.time.argsort(kind="stable"), x.mean(axis=0)
        time, event, patient, x = cohort.time[order], cohort.event[order], cohort.patient[order], x[order]
        x -= mean
        # A patient's visits repeat one outcome, so the likelihood overstates the evidence by about their number.
        repeats = len(time) / cohort.n_patients
        penalty = np.array([_RIDGE[kind] for kind in kinds]) * repeats
        factor = stiffening(time, event, x, penalty, repeats)
        beta, curvature = ridge_cox(time, event, x, factor * penalty)
        # A score flatters the patients whom it was fitted on, and ranges drawn from it would be too narrow.
        shift, pivot = influence(time, event, x, patient, beta, curvature), event @ x / event.sum()
        # Without a patient the baseline would shift too, and leave the hazard of the average death as it was.
        left_out = 1 - _FITTED / factor
        score = x @ beta - left_out * (np.einsum("vt,vt->v", x, shift[patient]) - (shift @ pivot)[patient])
        expected = np.empty(len(time))
        expected[order] = expected_deaths(time, event, x @ beta)
        self._fitted = _Fit(
            cohort=whole,
            encoder=encoder,
            names=names,
            beta=beta,
            centre=float(mean @ beta),
            ids=pd.Index(cohort.visits["id"].to_numpy()[cohort.first_row[:-1]]),
            first_row=cohort.first_row,
            expected=expected,
            curvature=curvature,
            shift=shift,
            pivot=mean + pivot,
            score_range=(float(score.min()), float(score.max())),
            hazards=Hazards.fit(time, event, score, min(_MOST_PERIODS, cohort.n_events // FEWEST_DEATHS)),
            followed_to=float(np.sort(cohort.time[cohort.first_row[:-1]])[-FEWEST_FOR_ESTIMATES]),
            n_patients=cohort.n_patients,
            n_events=cohort.n_events,
            cautions=tuple(_cohort_cautions(cohort, whole, len(names))),
        )
        return self

    def discounting(self, id: object) -> Self:
        """A copy without one patient's pull on the score, by a Newton step: a quick stand-in for `fit(without=id)`."""
        fit, other = self._fit, copy.copy(self)
        if as_text(id) in fit.ids:
            number = cast(int, fit.ids.get_loc(as_text(id)))
            x = fit.encoder.terms(cohort_patient(fit.cohort, id), self.representation).values - fit.pivot
            expected = fit.expected[fit.first_row[number] : fit.first_row[number + 1]]
            shift = left_out_shift(fit.shift[number], x, expected, fit.curvature)
            other._fitted = replace(fit, beta=fit.beta - shift, centre=fit.centre - float(shift @ fit.pivot))
        return other

    @property
    def coefficients(self) -> pd.Series:
        """Of the score, by term. They are shrunk and share their credit, so they are no effect sizes."""
        return pd.Series(self._fit.beta, self._fit.names, copy=True)

    @property
    def hazards(self) -> Hazards:
        return self._fit.hazards

    def predict(self, cohort: Cohort) -> pd.DataFrame:
        """A row a visit, from that visit and the earlier ones; no outcome is read.

        The columns are id, day, worst, lower, median, upper and best (days from the visit), survival (at the
        horizon), risk (higher is worse) and follow_up. What lies more than `follow_up` days ahead is NaN.
        """
        terms = self._fit.encoder.terms(cohort, self.representation).values
        figures = dict(zip(_FIGURES, self._figures(self._risk(terms), cohort.day), strict=True))
        return pd.DataFrame({"id": cohort.visits["id"], "day": cohort.day, **figures})

    def outlook(self, cohort: Cohort) -> Outlook:
        """From the latest visit of a cohort of one patient."""
        if cohort.n_patients != 1:
            raise DataError(f"An outlook is for one patient, not {cohort.n_patients:,}. For many, use predict.")
        fit, day = self._fit, cohort.day
        values = fit.encoder.read(cohort.variables)
        terms = fit.encoder.terms(cohort, self.representation, values).values
        figures = dict(zip(_FIGURES, self._figures(self._risk(terms[-1:]), day[-1:])[:, 0].tolist(), strict=True))
        risk, follow_up = figures.pop("risk"), figures["follow_up"]
        if follow_up < 1:
            raise DataError(
                f"No length of survival can be given: fewer than {FEWEST_FOR_ESTIMATES} of the cohort's patients were "
                "followed for as long after their first visit as this patient has been."
            )
        times = fit.hazards.times
        days = np.concatenate([[0.0], times[int(times[0] == 0) : times.searchsorted(follow_up)], [follow_up]])
        return Outlook(
            **figures,
            horizon=self.horizon,
            days=days,
            curve=fit.hazards.survival(np.array(risk), days),
            n_patients=fit.n_patients,
            n_events=fit.n_events,
            cautions=(*_patient_cautions(fit.encoder, values.tolist(), day.tolist()), *fit.cautions),
        )

    @property
    def _fit(self) -> _Fit:
        if self._fitted is None:
            raise DataError("This model has not been fitted. Call fit(cohort) first.")
        return self._fitted

    def _risk(self, terms: Floats) -> Floats:
        fit = self._fit
        return np.asarray((terms @ fit.beta - fit.centre).clip(*fit.score_range))

    def _figures(self, risk: Floats, day: Floats) -> Floats:
        """A row for each of `_FIGURES`, and a column a visit."""
        fit, figures = self._fit, np.empty((len(_FIGURES), len(day)))
        times, survival, follow_up, figures[-2] = figures[:-3], figures[-3], figures[-1], risk
        # Late in the illness the cohort has less left to tell, however long it followed others from earlier visits.
        follow_up[:] = np.maximum(fit.followed_to - day, 0.0)
        times[:], survival[:] = fit.hazards.quantiles(risk, _SHARES), fit.hazards.survival(risk, np.array(self.horizon))
        times[times > follow_up] = survival[self.horizon > follow_up] = math.nan
        return figures


def require_enough(cohort: Cohort) -> None:
    if cohort.n_patients < FEWEST_PATIENTS or cohort.n_events < FEWEST_DEATHS:
        raise DataError(
            f"A length of survival needs at least {FEWEST_PATIENTS} patients and {FEWEST_DEATHS} deaths to learn from, "
            f"and there are {text.count(cohort.n_patients, 'patient')} and {text.count(cohort.n_events, 'death')}. "
            "Use a larger cohort, or read its Kaplan-Meier curve."
        )


def _sample(cohort: Cohort) -> Cohort:
    """Precision goes by deaths, and more than `MOST_DEATHS` would add time and memory but hardly move a figure."""
    if cohort.n_events <= MOST_DEATHS:
        return cohort
    return cohort.keep(np.random.default_rng(0).random(cohort.n_patients) < MOST_DEATHS / cohort.n_events, "Not drawn")


def _patient_number(cohort: Cohort, id: object) -> int:
    found: Bools = cohort.visits["id"].to_numpy()[cohort.first_row[:-1]] == as_text(id)
    if not found.any():
        raise DataError("This cohort has no patient with that id. Give it as it stands in the id column.")
    return int(found.argmax())


def _cohort_cautions(cohort: Cohort, whole: Cohort, terms: int) -> Iterator[str]:
    if cohort is not whole:
        yield f"The model learned from {cohort.n_patients:,} of the {whole.n_patients:,} patients, drawn at random."
    if cohort.simulated:
        yield "These figures come from simulated patients, and say nothing about real ones."
    if cohort.n_events < _ROUGH_BELOW:
        yield f"With only {cohort.n_events} deaths to learn from, these figures are rough."
    if cohort.n_events < _DEATHS_A_TERM * terms:
        yield (
            f"With {terms:,} terms for {cohort.n_events:,} deaths, what matters is hard to tell from chance. "
            "Fewer variables would give surer figures."
        )
    if competing := sorted(set(cohort.visits["cause"].unique()) - {"death", "censored"}):
        yield f"Follow-up ended at {text.listing(competing, 'or')}, so these figures are for survival without it."


def _patient_cautions(encoder: Encoder, values: list[list[float]], day: list[float]) -> Iterator[str]:
    unknown, carried, extreme = [], [], []
    for rule, own in zip(encoder.variables, values, strict=True):
        latest = len(day) - 1
        while latest >= 0 and math.isnan(own[latest]):
            latest -= 1
        if latest < 0:
            unknown.append(rule.title)
            continue
        if day[latest] < day[-1]:
            carried.append(rule.title)
        if isinstance(rule, Amount) and not rule.scale.low <= own[latest] <= rule.scale.high:
            extreme.append(rule.title)
    if unknown and len(unknown) == len(encoder.variables):
        raise DataError("No length of survival can be given: none of this patient's values is known. Enter some.")
    for lead, titles in (
        ("Not known, and taken as typical of the cohort", unknown),
        ("Not measured at this visit, and taken from an earlier one", carried),
        ("More extreme than in nearly all of the cohort, and counted as at its limit", extreme),
    ):
        if titles:
            yield f"{lead}: {text.short_listing(titles)}."
