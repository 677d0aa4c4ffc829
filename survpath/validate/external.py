"""Test a map or a prognosis, unchanged, on another cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.derived.deriving import derived_alike
from survpath.cohort.entry_dates import entry_days
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.cohort.slices import Slices
from survpath.cohort.visit_intervals import suggested_period
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.frozen import FrozenMap, map_from
from survpath.paths.saved_files import MAP, PROGNOSIS, Source, saved_fields
from survpath.paths.settings import MapSettings
from survpath.paths.start import as_cohort, slices_for
from survpath.prognosis.design import YEARS
from survpath.prognosis.fitting import sample
from survpath.prognosis.model import LengthOfSurvival
from survpath.prognosis.saved import SavedPrognosis
from survpath.resampling.runner import Progress, Runner
from survpath.stats.kaplan_meier import kaplan_meier
from survpath.validate.baselines import Forecast
from survpath.validate.matching_endpoint import under_matching_endpoint
from survpath.validate.model_comparison import NAMES, Forecasts, map_forecasts, subject_of
from survpath.validate.plans import ScoredPlan
from survpath.validate.prognosis import prognosis_forecast, transfer_cautions
from survpath.validate.results import Validation
from survpath.validate.scoring import Scoring, Trial
from survpath.validate.verdict import scoring_cautions

Saved = FrozenMap | LengthOfSurvival
_BY_YEAR = (
    "The prognosis gives each visit the level that its own cohort had in that year, or in its latest years. "
    "It is ranked without that level."
)


@dataclass
class _Applied:
    """What has been forecast for the entries of the other cohort. `origin` names the one that made the subject."""

    subject: str
    origin: FrozenMap | SavedPrognosis
    settings: MapSettings
    slices: Slices
    cautions: list[str]
    forecasts: Forecasts = field(default_factory=dict)

    @property
    def horizon(self) -> float:
        return self.slices.cohort.reading_day(self.settings.horizon)

    def add_prognosis(self, model: LengthOfSurvival) -> None:
        cohort = self.slices.cohort
        if model.formula.was_learned_from(sample(cohort)):
            raise _own_patients("prognosis")
        every_entry = np.arange(len(self.slices.row))
        self.forecasts["prognosis"] = prognosis_forecast(model, self.slices, every_entry, self.horizon)
        self.cautions += transfer_cautions(model, cohort)
        if YEARS in model.formula.effects and entry_days(cohort) is not None:
            self.cautions.append(_BY_YEAR)
        if self.horizon > model.formula.followed_to:
            reach = formatting.duration(round(model.formula.followed_to))
            self.cautions.append(f"The prognosis reaches only {reach} ahead, and is scored by its figure there.")


def validate_external(
    model: Map | Saved,
    cohort: Cohort,
    seed: int | None = None,
    *,
    prognosis: LengthOfSurvival | None = None,
    subgroups: str | Sequence[str] | None = None,
    source: str = "",
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Validation:
    """Apply a fitted or saved map or prognosis, unchanged, to a cohort with the same variables in the same units.

    The cohort is put under the model's endpoint, and refused if it has no such one.
    `prognosis` is a fitted or saved one to score beside a map.
    `subgroups` are columns of that cohort, as in `cross_validate`.
    `source` is the Python expression that loads that cohort, for a report to print.
    """
    plan = ScoredPlan.checked(seed=seed, subgroups=subgroups)
    if prognosis is not None and (isinstance(model, LengthOfSurvival) or not isinstance(prognosis, LengthOfSurvival)):
        raise DataError("`prognosis` takes a fitted LengthOfSurvival, to score beside a map.")
    if isinstance(model, LengthOfSurvival):
        applied, what = _prognosis_applied(model, as_cohort(cohort)), "prognosis"
    elif isinstance(model, Map | FrozenMap):
        applied, what = _map_applied(model.freeze() if isinstance(model, Map) else model, as_cohort(cohort)), "map"
    else:
        raise DataError(f"Expected a fitted map or prognosis, or a saved one, not a {type(model).__name__}.")
    if prognosis is not None:
        _add_beside(applied, prognosis)
    slices, subject, trial = applied.slices, applied.subject, Trial.unfolded(applied.forecasts)
    cohort, scoring = slices.cohort, Scoring(slices, applied.horizon, plan.subgroups)
    patients = formatting.count(slices.sizes[0], "patient")
    design = (
        f"A {what} made from “{applied.origin.cohort}” was applied, unchanged, to {patients} of “{cohort.name}”. "
        "Any patient who is in both makes the scores optimistic."
    )
    if applied.origin.simulated:
        applied.cautions.append(f"The {what} was made from simulated data.")
    if cohort.simulated:
        applied.cautions.append("Simulated data: these are not real patients.")
    runner = Runner(len(scoring.batches), workers, progress, scheduler, cohort)
    return Validation(
        kind="external",
        plan=plan,
        design=design,
        source=source,
        period=applied.settings.period,
        horizon=scoring.horizon,
        subject=subject,
        endpoint=cohort.endpoint,
        models={key: NAMES[key] for key in trial.forecasts},
        cautions=(*applied.cautions, *scoring_cautions(scoring, [trial], subject, applied.settings)),
        **scoring.summary([trial], None, subject, plan.seed, runner),
    )


def load_saved(source: Source) -> Saved:
    """A saved map or prognosis, whichever the file holds."""
    saved = saved_fields(source, "map or prognosis")
    if saved.get("format") not in (MAP, PROGNOSIS):
        raise DataError("This is not a saved map or prognosis. Choose a JSON file that survpath saved as one.")
    return map_from(saved) if saved["format"] == MAP else LengthOfSurvival.from_saved(SavedPrognosis.read(saved))


def _map_applied(frozen: FrozenMap, cohort: Cohort) -> _Applied:
    cohort, cautions = under_matching_endpoint(cohort, frozen.endpoint)
    settings, subject = frozen.settings, subject_of(frozen)
    slices = slices_for(derived_alike(cohort, frozen.derived), settings, settings.slices, frozen.start)
    forecasts = map_forecasts(frozen, slices, np.arange(len(slices.row)))
    if _made_here(forecasts[subject], slices, settings.horizon):
        raise _own_patients("map")
    return _Applied(subject, frozen, settings, slices, cautions, forecasts)


def _prognosis_applied(model: LengthOfSurvival, cohort: Cohort) -> _Applied:
    """It has no slices of its own, so the visits are cut at the period that suits the cohort."""
    saved = model.freeze()
    cohort, cautions = under_matching_endpoint(cohort, saved.formula.endpoint, "prognosis")
    settings = MapSettings(period=suggested_period(cohort) or saved.period, horizon=saved.horizon)
    applied = _Applied("prognosis", saved, settings, slices_for(cohort, settings, settings.slices), cautions)
    applied.add_prognosis(model)
    return applied


def _add_beside(applied: _Applied, prognosis: LengthOfSurvival) -> None:
    """A prognosis reads every variable, so the cohort may suit the map and not it."""
    cohort, endpoint = applied.slices.cohort, prognosis.formula.endpoint
    try:
        if under_matching_endpoint(cohort, endpoint, "prognosis")[0].endpoint != cohort.endpoint:
            raise DataError("It counts another endpoint than the map.")
        applied.add_prognosis(prognosis)
    except DataError as error:
        applied.cautions.append(f"{NAMES['prognosis']} is left out. {error}")


def _own_patients(what: str) -> DataError:
    return DataError(
        f"These are the patients who made this {what}, so they cannot test it. Use another cohort, or cross-validate."
    )


def _made_here(forecast: Forecast, slices: Slices, horizon: float) -> bool:
    """A saved map names no patient, but only its own reproduce the survival of its first nodes to the last digit."""
    entries = slices.entries(1)
    agree = []
    for predicted in np.unique(forecast.survival[entries]):
        own = entries[forecast.survival[entries] == predicted]
        if len(own) >= FEWEST_FOR_ESTIMATES and 0 < predicted < 1 and not forecast.borrowed[own].any():
            agree.append(abs(kaplan_meier(slices.time[own], slices.event[own]).at(horizon) - predicted) < 1e-12)
    return 2 * sum(agree) > len(agree)
