"""Test a map, and the models beside it, on its study's test sets and on other cohorts."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from survpath import formatting
from survpath.cohort import simulation_marks
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import SLICE
from survpath.cohort.division import DERIVATION, check_set_names
from survpath.cohort.sets import Sets
from survpath.cohort.treatment_timing import is_undated
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.frozen import FrozenMap
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.settings import MapSettings
from survpath.paths.start import as_cohort, slices_for
from survpath.resampling.runner import Progress, Runner
from survpath.validate.applying import Applied
from survpath.validate.column_matching import Columns, Match, as_matches
from survpath.validate.cross import cross_validate
from survpath.validate.edited import shaping_edits
from survpath.validate.model_comparison import ModelComparison
from survpath.validate.other_cohorts import columns_among, prepared
from survpath.validate.plans import CrossPlan, ExternalPlan
from survpath.validate.prognosis import prognosis_from
from survpath.validate.results import Validation
from survpath.validate.scoring import Scoring
from survpath.validate.sets_results import SetScores, SetsValidation, TestedSet
from survpath.validate.shared_patients import overlap
from survpath.validate.subgroups import check_subgroups

_STEPS, _CROSS_STEPS = 100, 600  # of progress, for a test set and for the derivation set
_CHOSEN_BY_HAND = (
    "If the edits or fixed cutoffs were chosen before the study was divided, these patients helped to choose them, "
    "and the scores are optimistic."
)


def validate_sets(
    model: Map,
    sets: Sets | None = None,
    *,
    staging: str | Sequence[str] = (),
    subgroups: str | Sequence[str] | None = None,
    others: Mapping[str, Cohort] | None = None,
    columns: Mapping[str, Columns] | None = None,
    sources: Mapping[str, str] | None = None,
    seed: int | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> SetsValidation:
    """Score a map, the other kind of map, the prognosis, a Cox model and staging systems in every set.

    All are learned from the map's own patients alone, on whom they are cross-validated.

    Parameters
    ----------
    sets
        From `divide`; by default those of the derivation set that the map was fitted on.
    others, columns, sources
        Further test cohorts by name. By the same names, their `columns` and `source` as in `validate_external`.

    The rest are those of `cross_validate`.
    """
    plan = CrossPlan.checked(seed=seed, folds=folds, repeats=repeats, staging=staging, subgroups=subgroups)
    check_plan(model, plan)
    others, columns, sources = others or {}, columns or {}, sources or {}
    if not isinstance(others, Mapping):
        raise DataError('`others` takes cohorts by name, such as {"Hospital B": cohort}.')
    if unknown := [name for name in columns if name not in others]:
        raise DataError(f"`columns` goes by the names in `others`, and {unknown[0]!r} is not one of them.")
    tested = own_sets(model, sets)
    for name, cohort in others.items():
        matches = as_matches(columns.get(name))
        tested.append(other_set(model, name, as_cohort(cohort), matches, plan.staging, sources.get(name, "")))
    if not tested:
        raise DataError("There is no test set. Fit the map on `divide(cohort, ...).derivation`, or give `others`.")
    check_set_names(tuple(each.name for each in tested))
    if not any(each.cohort for each in tested):
        raise DataError(f"“{tested[0].name}” cannot test this map. {tested[0].problem}")
    return SetsValidation(model, tuple(tested), score_sets(model, tested, plan, workers, scheduler, progress))


def check_plan(model: Map, plan: CrossPlan) -> None:
    """A mistake here is the caller's, and no fault of any set."""
    ModelComparison(model, plan)
    check_subgroups(model.cohort, plan.subgroups or ())


def own_sets(model: Map, sets: Sets | None = None) -> list[TestedSet]:
    """The test sets of the map's own study."""
    if sets is None:
        sets = model.cohort.sets
    elif not isinstance(sets, Sets):
        raise DataError(f"Expected the sets that `divide` returns, not a {type(sets).__name__}.")
    elif any(test.visits["id"].isin(model.cohort.visits["id"]).any() for test in sets.tests.values()):
        raise DataError("This map was fitted on test patients too. Fit it on `sets.derivation` alone.")
    if sets is None:
        return []
    found = []
    for name, cohort in sets.tests.items():
        cohort = cohort.with_endpoint(model.cohort.endpoint.name) if len(cohort.endpoints) > 1 else cohort
        problem = _why_unreadable(model, cohort)
        found.append(TestedSet(model, name, None if problem else cohort, sets.descriptions[name], problem))
    return found


def other_set(
    model: Map, name: str, cohort: Cohort, matches: Mapping[str, Match], staging: Sequence[str], source: str
) -> TestedSet:
    """Another cohort as a test set. Whatever stands in its way becomes its `problem`, and stops no other set."""
    own = model.cohort
    about = partial(TestedSet, model, name, description="another cohort", source=source, columns=matches)
    needed = [*own.measured, *own.treatments, *staging, *(condition.column for condition in model.start)]
    try:
        ready = prepared(own, cohort, needed, matches)
    except DataError as error:
        return about(cohort=None, problem=str(error))
    if problem := _why_unreadable(model, ready.cohort):
        return about(cohort=None, problem=problem)
    cautions = [*ready.cautions, *([ready.overlap.sentence] if ready.overlap.same_ids else [])]
    for test_name, test in (own.sets.tests if own.sets else {}).items():
        if twice := overlap(test, ready.cohort).count:
            shared = formatting.count(twice, "patient")
            cautions.append(f"It shares {shared} with {test_name}, so the two are not independent tests.")
    if cohort.simulated:
        cautions.append(simulation_marks.SIMULATED)
    return about(
        cohort=ready.cohort, cautions=tuple(cautions), shared=ready.overlap.count, on_shared=ready.overlap.sentence
    )


def score_sets(
    model: Map,
    sets: Sequence[TestedSet],
    plan: CrossPlan,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> SetScores:
    """A set that is too small to score stops no other."""
    readable = [each for each in sets if each.cohort]
    total = _CROSS_STEPS + _STEPS * len(readable)

    def part(start: int, steps: int) -> Progress | None:
        return progress and (lambda done, of: progress(start + steps * done // max(of, 1), total))

    Runner(0, workers, None, scheduler)  # a bad choice of either is no fault of a set
    options: dict[str, Any] = {**dict(plan), "workers": workers, "scheduler": scheduler}
    work: dict[str, Callable[[], Validation]] = {
        DERIVATION: partial(cross_validate, model, **options, progress=part(0, _CROSS_STEPS))
    }
    for position, each in enumerate(readable):
        runner = partial(Runner, workers=workers, progress=part(_CROSS_STEPS + position * _STEPS, _STEPS))
        work[each.name] = partial(_scored, model, each, plan, partial(runner, scheduler=scheduler))
    scores, problems = {}, {}
    for name, score in work.items():
        try:
            scores[name] = score()
        except DataError as error:
            problems[name] = str(error)
    return SetScores(plan=plan, scores=scores, problems=problems)


def _scored(model: Map, tested: TestedSet, plan: CrossPlan, runner_for: Callable[[int], Runner]) -> Validation:
    assert tested.cohort is not None
    applied = Applied.of_map(model.freeze(), tested.cohort, tested.cautions)
    recorded = columns_among(applied.slices.cohort, plan.subgroups or ())
    usable = [name for name in recorded if len(recorded[name].distinct) and not is_undated(applied.slices.cohort, name)]
    subgroups = plan.subgroups and tuple(usable)
    if tested.source is None and (shaping_edits(model) or (isinstance(model, SurvivalPath) and model.settings.cutoffs)):
        applied.cautions.append(_CHOSEN_BY_HAND)
    scoring = Scoring(applied.slices, applied.horizon, subgroups)
    runner = runner_for(len(scoring.batches))
    everyone = np.ones(model.cohort.n_patients, np.bool_)
    applied.attempt("path" if applied.subject == "tiers" else "tiers", lambda: applied.add_map(_other_kind(model)))
    applied.attempt("prognosis", lambda: applied.add_prognosis(prognosis_from(model.cohort, everyone)))
    applied.attempt("cox", lambda: applied.add_cox(model))
    for name in plan.staging:
        try:
            applied.add_staging(name, model)
        except DataError as error:
            applied.cautions.append(f"A staging system is left out. {error}")
    design = (
        f"The models were made from the {formatting.count(model.slice_sizes[0], 'patient')} of the derivation set, "
        f"and applied, unchanged, to the {applied.slices.sizes[0]:,} of “{tested.name}” ({tested.description})."
    )
    own_plan = ExternalPlan(seed=plan.seed, staging=plan.staging, subgroups=subgroups, columns=dict(tested.columns))
    return applied.scored(scoring, own_plan, f"{design} {tested.on_shared}".strip(), tested.source or "", runner)


def _other_kind(model: Map) -> FrozenMap:
    """On the same slices, with its own defaults, as in cross-validation."""
    kind = SurvivalPath if isinstance(model, RiskMap) else RiskMap
    return (
        kind(**model.settings.model_dump(include=set(MapSettings.model_fields))).fit(model.cohort, model.start).freeze()
    )


def _why_unreadable(model: Map, cohort: Cohort) -> str:
    frozen, present = model.freeze(), {SLICE, *cohort.variables, *cohort.treatments, *cohort.extras}
    derived = {each.name: each.inputs for each in frozen.derived}
    needed = [*frozen.variables, *(condition.column for condition in model.start)]
    for name in needed:  # it grows, down to the columns that are recorded
        if name not in cohort.variables:
            needed += derived.get(name, ())
    recorded = [name for name in dict.fromkeys(needed) if name not in derived]
    absent = [n for n in recorded if n not in (cohort.variables if n in model.cohort.variables else present)]
    if absent:
        labels = formatting.listing([model.cohort.label(name).text for name in absent])
        return f"The map needs {labels}, for which this cohort has no column. Match its columns."
    try:
        frozen.predict(cohort)
    except DataError as error:
        return str(error)
    has_patients = len(slices_for(cohort, model.settings, 1, model.start).row) if model.start else True
    return "" if has_patients else "None of its patients meets the conditions of this personalised map."
