"""The validations that the address asks for."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from components.address import Params
from components.view import map_of, paths_of, study_of
from survpath.errors import DataError
from survpath.paths.model import SurvivalPath
from survpath.report.validation_answers import Check
from survpath.validate.external import split_dates
from survpath.validate.plans import CrossPlan, LaterPlan, Plan, StabilityPlan
from survpath.validate.results import Validation
from survpath.validate.stability import Stability
from survpath.workspace import jobs_validation as jobs
from survpath.workspace.jobs import Job
from survpath.workspace.studies import open_study

STABILITY_PARAMS = ("refits", "draw")
VALIDATION_PARAMS = (*STABILITY_PARAMS, "folds", "repeats", "forest", "staging", "test", "split", "saved_map")
LATER, OTHER_STUDY = "later", "study:"  # the values of `test`


def cross_job(params: Params) -> Job[Validation]:
    plan = CrossPlan.checked(folds=params.get("folds"), repeats=params.get("repeats"), **_rivals(params))
    return jobs.cross_job(map_of(params), plan)


def stability_job(params: Params) -> Job[Stability]:
    """Of the survival path with these settings, even if the risk map is on view."""
    return jobs.stability_job(
        paths_of(params), StabilityPlan.checked(refits=params.get("refits"), seed=params.get("draw"))
    )


def outside_job(params: Params) -> Job[Validation] | None:
    """The test on later years, on another study, or of a saved map; None if none is chosen or possible."""
    study, plan = study_of(params), Plan.checked(seed=params.get("draw"))
    test = str(params.get("test", LATER))
    if "saved_map" in params:
        return jobs.external_job(jobs.kept_map(str(params["saved_map"])), study, plan)
    if test.startswith(OTHER_STUDY):
        return jobs.external_job(map_of(params).freeze(), open_study(test.removeprefix(OTHER_STUDY)), plan)
    if not split_dates(study.cohort):
        return None
    return jobs.later_job(map_of(params), LaterPlan.checked(split=params.get("split"), **_rivals(params)))


def result_of(job_at: Callable[[Params], Job[Any] | None], params: Params) -> Any:
    """Until the forest is grown, the result without it; None if there is none yet."""
    jobs_asked = (job_at(asked) for asked in (params, params | {"forest": False}))
    return next((result for job in jobs_asked if job and (result := job.result)), None)


def finished_checks(params: Params) -> list[Check]:
    """What has been worked out about the map on view, for its report."""
    wanted: list[Callable[[Params], Job[Any] | None]] = [cross_job]
    wanted += [outside_job] * ("saved_map" not in params)
    wanted += [stability_job] * isinstance(map_of(params), SurvivalPath)
    found: list[Check] = []
    for job_at in wanted:
        with suppress(DataError):
            found += filter(None, [result_of(job_at, params)])
    return found


def _rivals(params: Params) -> Params:
    return {"seed": params.get("draw"), "forest": params.get("forest"), "staging": params.get("staging")}
