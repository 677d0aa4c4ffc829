"""The validations that the address asks for."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from components.runtime.address import Params
from components.runtime.state import LengthCheck, State
from components.state.maps import map_of, paths_of, study_of
from survpath import formatting
from survpath.errors import DataError
from survpath.paths.model import SurvivalPath
from survpath.prognosis.calibration import Calibration, check_calibration
from survpath.prognosis.study import RegressorStudy, regressor_study
from survpath.report.document.check_answers import Check, check_kind, check_title
from survpath.similar.ranking import Ranking, RankingPlan
from survpath.validate.edited import shaping_edits
from survpath.validate.later import split_dates
from survpath.validate.plans import BaselinesPlan, CrossPlan, LaterPlan, Plan, ScoredPlan, StabilityPlan
from survpath.validate.results import Validation
from survpath.validate.sensitivity import Sensitivity, SensitivityPlan
from survpath.validate.sets_results import SetScores, SetsValidation
from survpath.validate.stability import Stability
from survpath.workspace import jobs_validation, study_sets
from survpath.workspace.jobs import WORKERS, Job
from survpath.workspace.jobs_similar import ranking_job
from survpath.workspace.studies import open_study

LATER, OTHER_STUDY = "later", "study:"  # the values of `test`
_LENGTH_KINDS: dict[LengthCheck, str] = {"ranges": "ranges", "random": "regressors_random", "last": "regressors_last"}
JobAt = Callable[[State], Job[Any] | None]


def chosen_columns(state: State) -> Params:
    """The `staging` and the `subgroups`: the address's, or else those of the study that it still has."""
    study = study_of(state)
    columns = {*study.cohort.variables, *study.cohort.treatments, *study.cohort.extras}

    def in_force(asked: object, kept: tuple[str, ...]) -> object:
        return asked if asked is not None else [name for name in kept if name in columns] or None

    return {
        "staging": in_force(state.staging, study.record.staging),
        "subgroups": in_force(state.subgroups, study.record.subgroups),
    }


def cross_job(state: State) -> Job[Validation]:
    plan = CrossPlan.checked(
        folds=state.folds, repeats=state.repeats, in_full=state.in_full, **_baseline_options(state)
    )
    return _listed(jobs_validation.cross_job(map_of(state), plan), "cross", state, plan)


def edits_job(state: State) -> Job[Validation] | None:
    """The edited map against the automatic one, on the folds of `cross_job`; None if no edit moves a patient."""
    model = map_of(state)
    if not shaping_edits(model):
        return None
    plan = CrossPlan.checked(folds=state.folds, repeats=state.repeats, seed=state.seed, in_full=state.in_full)
    return replace(
        jobs_validation.edits_job(model, plan), title="Held-out C of the edits", studies=(study_of(state).key,)
    )


def stability_job(state: State) -> Job[Stability]:
    """Of the survival path with these settings, even if the risk map is on view."""
    plan = StabilityPlan.checked(refits=state.refits, seed=state.seed)
    return _listed(jobs_validation.stability_job(paths_of(state), plan), "stability", state, plan)


def sensitivity_job(state: State) -> Job[Sensitivity]:
    """Of the survival path with these settings, even if the risk map is on view."""
    return _listed(jobs_validation.sensitivity_job(paths_of(state)), "sensitivity", state)


def outside_job(state: State) -> Job[Validation] | None:
    """The test on later years, on another study, or of a saved map or prognosis; None if none is chosen or possible."""
    if state.saved_map is None:
        return _other_study_job(state) or _later_job(state)
    plan = ScoredPlan.checked(seed=state.seed, subgroups=chosen_columns(state)["subgroups"])
    job = jobs_validation.external_job(state.saved_map, study_of(state), plan)
    return _listed(job, "external", state, plan, state.saved_map)


def sets_job(state: State) -> Job[SetScores] | None:
    """The scores in every set; None if no test set can be read."""
    waiting = sets_of(state, None)
    if waiting is None or len(waiting.cohorts) < 2:
        return None
    others = [other.key for other in study_of(state).record.other_studies]
    return _listed(study_sets.sets_job(waiting), "sets", state, waiting.plan, *others)


def sets_of(state: State, scores: SetScores | None) -> SetsValidation | None:
    """The study's test sets on the map, with any `scores` of `sets_job`; None if it has none."""
    asked = {"seed": state.seed, "folds": state.folds, "repeats": state.repeats}
    plan = scores.plan if scores else CrossPlan.checked(**asked, **chosen_columns(state))
    waiting = study_sets.unscored(study_of(state), map_of(state), plan)
    return replace(waiting, found=scores) if waiting and scores else waiting


def measures_job(state: State) -> Job[Ranking]:
    """It ranks the measures of similarity."""
    plan = RankingPlan.checked(k=state.neighbours, folds=state.folds, repeats=state.repeats, seed=state.seed)
    return _listed(ranking_job(map_of(state), plan), "measures", state)


def length_job(state: State) -> Job[Any]:
    """The check of the ranges of survival that patients see, or a study of regressors."""
    check, kind = state.length_check, _LENGTH_KINDS[state.length_check]
    cohort = study_of(state).cohort
    seed = Plan.checked(seed=state.seed).seed
    data = jobs_validation.cohort_key(cohort, None)
    key, topic = ["length", check, data, seed], [kind, data]
    if check != "ranges":
        regressors = partial(regressor_study, cohort, check, seed, workers=WORKERS)
        return _listed(Job(key, RegressorStudy, regressors, topic=topic), kind, state)
    horizon = map_of(state).settings.horizon
    ranges = partial(check_calibration, cohort, horizon, seed, workers=WORKERS)
    return _listed(Job([*key, horizon], Calibration, ranges, topic=[*topic, horizon]), kind, state)


def result_of(job_at: JobAt, state: State) -> Any:
    """Until the forest is grown, the result without it; None if there is none yet."""
    for asked in (state, replace(state, forest=False)):
        job = job_at(asked)
        result = job.result if job else None
        if result:
            return result
    return None


def finished_checks(state: State) -> dict[str, Check]:
    """What has been worked out about the map on view, by kind, for its report.

    Of each kind, the one that the address asks for; or else the last to be finished, with whatever seed or folds.
    """
    wanted: list[tuple[JobAt, State]] = [
        (sets_job, state),
        (cross_job, state),
        (_later_job, state),
        (_other_study_job, state),
    ]
    if isinstance(map_of(state), SurvivalPath):
        wanted += [(stability_job, state), (sensitivity_job, state)]
    wanted.append((measures_job, state))
    wanted += [(length_job, replace(state, length_check=check)) for check in _LENGTH_KINDS]
    found = [_finished(job_at, asked) for job_at, asked in wanted]
    found = [sets_of(state, each) if isinstance(each, SetScores) else each for each in found]
    return {check_kind(check): check for check in found if check}


def check_details(check: Check) -> str:
    """What tells a check from others of its kind."""
    return formatting.sentence_case(_details(Plan(seed=check.seed) if isinstance(check, Calibration) else check.plan))


def _finished(job_at: JobAt, state: State) -> Any:
    with suppress(DataError):  # a mistyped seed must not lose what is finished
        result = result_of(job_at, state)
        if result:
            return result
    with suppress(DataError):
        job = job_at(_with_default_plan(state))
        latest = job.latest if job else None
        return latest if latest and _has_the_staging(latest, state) else None
    return None


def _has_the_staging(result: Any, state: State) -> bool:
    """One from before a staging system was chosen would leave it out of the report."""
    plan = getattr(result, "plan", None)
    if not isinstance(plan, BaselinesPlan) or isinstance(plan, RankingPlan):
        return True
    return set(CrossPlan.checked(staging=chosen_columns(state)["staging"]).staging) <= set(plan.staging)


def _with_default_plan(state: State) -> State:
    state = replace(state, subgroups=None, in_full=None)
    return replace(
        state, seed=None, refits=None, neighbours=None, folds=None, repeats=None, forest=None, staging=None, split=None
    )


def _later_job(state: State) -> Job[Validation] | None:
    if not split_dates(study_of(state).cohort):
        return None
    plan = LaterPlan.checked(split=state.split, **_baseline_options(state))
    return _listed(jobs_validation.later_job(map_of(state), plan), "later", state, plan)


def _other_study_job(state: State) -> Job[Validation] | None:
    if not state.test.startswith(OTHER_STUDY):
        return None
    plan = ScoredPlan.checked(seed=state.seed, subgroups=chosen_columns(state)["subgroups"])
    other = open_study(state.test.removeprefix(OTHER_STUDY))
    job = jobs_validation.other_study_job(map_of(state), other, plan)
    return _listed(job, "external", state, plan, other.key)


def _listed(job: Job[Any], kind: str, state: State, plan: Plan | None = None, *also_reads: str) -> Job[Any]:
    """The job, with what the list of running jobs says of it."""
    cohort = study_of(state).cohort
    title = check_title(kind, cohort.endpoint)
    if len(cohort.endpoints) > 1:
        title += f" ({cohort.endpoint.name})"
    if plan:
        title += f": {_details(plan)}"
    return replace(job, title=title, studies=(study_of(state).key, *also_reads))


def _details(plan: Plan) -> str:
    if isinstance(plan, SensitivityPlan):
        return f"periods of {formatting.listing(list(map(formatting.measurement, plan.periods)))} days"
    found = []
    if isinstance(plan, RankingPlan):
        found.append(formatting.count(plan.k, "neighbour"))
    if isinstance(plan, CrossPlan):
        found += [formatting.count(plan.folds, "fold"), formatting.count(plan.repeats, "repeat")]
    if isinstance(plan, LaterPlan) and plan.split:
        found.append(f"from {formatting.calendar_day(plan.split)}")
    if isinstance(plan, BaselinesPlan) and plan.forest:
        found.append("with a forest")
    if isinstance(plan, BaselinesPlan) and plan.staging:
        found.append("with your staging")
    if isinstance(plan, StabilityPlan):
        found.append(formatting.count(plan.refits, "refit"))
    return ", ".join([*found, f"seed {plan.seed}"])


def _baseline_options(state: State) -> Params:
    return {"seed": state.seed, "forest": state.forest, **chosen_columns(state)}
