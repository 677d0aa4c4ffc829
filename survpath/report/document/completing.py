"""What a whole paper needs and its contents still lack, as steps that can be shown, and stopped, one by one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from survpath.cohort.division import DERIVATION
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.report.document.check_answers import Check, check_kind, check_title
from survpath.report.document.contents import Contents
from survpath.resampling.runner import Progress
from survpath.validate.cross import cross_validate
from survpath.validate.model_comparison import ModelComparison
from survpath.validate.plans import CrossPlan
from survpath.validate.sensitivity import fork_sensitivity
from survpath.validate.sets import validate_sets
from survpath.validate.sets_results import SetsValidation
from survpath.validate.stability import fork_stability

Work = Callable[..., Check]  # takes `progress`
_PARTS_OF_A_STEP = 100


class Step(NamedTuple):
    """`run` takes `progress`."""

    title: str
    run: Callable[..., Any]


def usual_checks(model: Map, workers: int | None = None, staging: Sequence[str] = ()) -> dict[str, Work]:
    """By kind, the checks that reviewers expect of this map, with their default plans."""
    if staging:
        ModelComparison(model, CrossPlan.checked(staging=staging))  # a mistyped column is an error, and no omission
    found: dict[str, Work] = {}
    if model.cohort.sets:
        found["sets"] = partial(validate_sets, model, staging=staging, workers=workers)
    found["cross"] = partial(cross_validate, model, staging=staging, workers=workers)
    if isinstance(model, SurvivalPath):
        found["stability"] = partial(fork_stability, model, workers=workers)
        found["sensitivity"] = partial(fork_sensitivity, model)
    return found


def missing_steps(contents: Contents, checks: Mapping[str, Work]) -> list[Step]:
    """Each adds to the contents one of the `checks` that they lack. One that the data do not allow is left out."""
    held = set(map(check_kind, contents.checks))
    steps = []
    for kind, work in checks.items():
        if kind not in held:
            title = check_title(kind, contents.model.cohort.endpoint)
            steps.append(Step(title, partial(_add_check, contents, kind, title, work)))
    return steps


def run_steps(steps: Sequence[Step], progress: Progress | None) -> list[Any]:
    """Their results. Each step is an equal share of the progress."""

    def report(number: int, done: int, total: int) -> None:
        if progress:
            progress(
                _PARTS_OF_A_STEP * number + _PARTS_OF_A_STEP * done // max(total, 1), _PARTS_OF_A_STEP * len(steps)
            )

    return [step.run(progress=partial(report, number)) for number, step in enumerate(steps)]


def _add_check(contents: Contents, kind: str, title: str, work: Work, progress: Progress) -> None:
    # Scoring the sets has already cross-validated the derivation set.
    by_set = next((each.scores for each in contents.checks if isinstance(each, SetsValidation)), {})
    try:
        contents.add_check(by_set[DERIVATION] if kind == "cross" and DERIVATION in by_set else work(progress=progress))
    except DataError as error:
        contents.left_out.append(f"{title}. {error}")
