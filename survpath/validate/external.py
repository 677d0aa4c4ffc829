"""Test a map or a prognosis, unchanged, on another cohort."""

from collections.abc import Sequence

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.cohort.simulation_marks import made_from_simulated
from survpath.cohort.slices import Slices
from survpath.cohort.visit_intervals import suggested_period
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.frozen import FrozenMap, map_from
from survpath.paths.saved_files import MAP, PROGNOSIS, Source, saved_fields
from survpath.paths.settings import MapSettings
from survpath.paths.start import as_cohort, slices_for
from survpath.prognosis.model import LengthOfSurvival
from survpath.prognosis.saved import SavedPrognosis
from survpath.resampling.runner import Progress, Runner
from survpath.stats.kaplan_meier import kaplan_meier
from survpath.validate.applying import Applied, own_patients
from survpath.validate.baselines import Forecast
from survpath.validate.column_matching import Columns, as_matches, matched
from survpath.validate.matching_endpoint import under_matching_endpoint
from survpath.validate.other_cohorts import columns_among, prepared
from survpath.validate.plans import ExternalPlan
from survpath.validate.results import Validation
from survpath.validate.scoring import Scoring

Saved = FrozenMap | LengthOfSurvival
_NAMES_NOBODY = "It names no patient, so any who is in both cohorts is not found, and makes the scores optimistic."


def validate_external(
    model: Map | Saved,
    cohort: Cohort,
    seed: int | None = None,
    *,
    prognosis: LengthOfSurvival | None = None,
    staging: str | Sequence[str] = (),
    subgroups: str | Sequence[str] | None = None,
    columns: Columns | None = None,
    source: str = "",
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Validation:
    """Apply a fitted or saved map or prognosis, unchanged, to another cohort.

    The cohort is put under the model's endpoint, and refused if it has no such one. A fitted model's own patients are
    found in it and left out.

    Parameters
    ----------
    prognosis
        A fitted or saved one to score beside a map.
    staging
        Columns of numbers or levels, such as a BCLC stage, to score beside it.
    subgroups
        Columns of that cohort, as in `cross_validate`.
    columns
        For each of the model's columns that the cohort names otherwise, that name or a `Match`; see `match_columns`.
    source
        The Python expression that loads that cohort, for a report to print.
    """
    plan = ExternalPlan.checked(seed=seed, staging=staging, subgroups=subgroups, columns=as_matches(columns))
    if prognosis is not None and (isinstance(model, LengthOfSurvival) or not isinstance(prognosis, LengthOfSurvival)):
        raise DataError("`prognosis` takes a fitted LengthOfSurvival, to score beside a map.")
    if not isinstance(model, Map | FrozenMap | LengthOfSurvival):
        raise DataError(f"Expected a fitted map or prognosis, or a saved one, not a {type(model).__name__}.")
    origin = model if isinstance(model, FrozenMap) else model.freeze()
    what = "map" if isinstance(origin, FrozenMap) else "prognosis"
    cohort, cautions, on_shared = _fit_to_test(model, as_cohort(cohort), prognosis, plan)
    if isinstance(model, LengthOfSurvival):
        applied = _prognosis_applied(model, cohort, cautions)
    else:
        applied = _map_applied(model.freeze() if isinstance(model, Map) else model, cohort, cautions)
    if prognosis is not None:
        applied.attempt("prognosis", lambda: _add_beside(applied, prognosis))
    for name in plan.staging:
        applied.add_staging(name, model if isinstance(model, Map) else None)
    if origin.simulated:
        applied.cautions.append(made_from_simulated(what))
    scoring = Scoring(applied.slices, applied.horizon, plan.subgroups)
    patients = formatting.count(applied.slices.sizes[0], "patient")
    design = (
        f"A {what} made from “{origin.cohort}” was applied, unchanged, to {patients} of “{cohort.name}”. {on_shared}"
    )
    runner = Runner(len(scoring.batches), workers, progress, scheduler, cohort)
    return applied.scored(scoring, plan, design, source, runner)


def load_saved(source: Source) -> Saved:
    """A saved map or prognosis, whichever the file holds."""
    saved = saved_fields(source, "map or prognosis")
    if saved.get("format") not in (MAP, PROGNOSIS):
        raise DataError("This is not a saved map or prognosis. Choose a JSON file that survpath saved as one.")
    return map_from(saved) if saved["format"] == MAP else LengthOfSurvival.from_saved(SavedPrognosis.read(saved))


def _fit_to_test(
    model: Map | Saved, cohort: Cohort, prognosis: LengthOfSurvival | None, plan: ExternalPlan
) -> tuple[Cohort, list[str], str]:
    """The cohort as the models can read it, its cautions, and a sentence on the patients who are in both."""
    origin = model if isinstance(model, FrozenMap) else model.freeze()
    what = "map" if isinstance(origin, FrozenMap) else "prognosis"
    blanks = [origin.blank, *([prognosis.freeze().blank] if prognosis else [])]
    needed = [name for blank in blanks for name in (*blank.measured, *blank.treatments)]
    if made_from := _patients_of(model):
        starts = [condition.column for condition in model.start] if isinstance(model, Map) else []
        ready = prepared(made_from, cohort, [*needed, *starts, *plan.staging], plan.columns, what)
        return ready.cohort, ready.cautions, ready.overlap.sentence
    endpoint = origin.endpoint if isinstance(origin, FrozenMap) else origin.formula.endpoint
    cohort, on_endpoint = under_matching_endpoint(cohort, endpoint, what)
    ours = {name: column for blank in blanks for name, column in columns_among(blank, [*needed, *plan.columns]).items()}
    cohort, on_columns = matched(cohort, ours, plan.columns)
    return cohort, [*on_endpoint, *on_columns], _NAMES_NOBODY


def _patients_of(model: Map | Saved) -> Cohort | None:
    """Those who made it; None for a saved one."""
    if isinstance(model, FrozenMap):
        return None
    if isinstance(model, Map):
        return model.cohort
    return model.learned_from


def _map_applied(frozen: FrozenMap, cohort: Cohort, cautions: list[str]) -> Applied:
    applied = Applied.of_map(frozen, cohort, cautions)
    if _made_here(applied.forecasts[applied.subject], applied.slices, frozen.settings.horizon):
        raise own_patients("map")
    return applied


def _prognosis_applied(model: LengthOfSurvival, cohort: Cohort, cautions: list[str]) -> Applied:
    """It has no slices of its own, so the visits are cut at the period that suits the cohort."""
    saved = model.freeze()
    settings = MapSettings(period=suggested_period(cohort) or saved.period, horizon=saved.horizon)
    applied = Applied("prognosis", settings, slices_for(cohort, settings, settings.slices), cautions)
    applied.add_prognosis(model)
    return applied


def _add_beside(applied: Applied, prognosis: LengthOfSurvival) -> None:
    cohort = applied.slices.cohort
    if under_matching_endpoint(cohort, prognosis.formula.endpoint, "prognosis")[0].endpoint != cohort.endpoint:
        raise DataError("It counts another endpoint than the map.")
    applied.add_prognosis(prognosis)


def _made_here(forecast: Forecast, slices: Slices, horizon: float) -> bool:
    """A saved map names no patient, but only its own reproduce the survival of its first nodes to the last digit."""
    entries = slices.entries(1)
    agree = []
    for predicted in np.unique(forecast.survival[entries]):
        own = entries[forecast.survival[entries] == predicted]
        if len(own) >= FEWEST_FOR_ESTIMATES and 0 < predicted < 1 and not forecast.borrowed[own].any():
            agree.append(abs(kaplan_meier(slices.time[own], slices.event[own]).at(horizon) - predicted) < 1e-12)
    return 2 * sum(agree) > len(agree)
