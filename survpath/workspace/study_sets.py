"""A study's sets: dividing it, the other studies that test it, and the job that scores them.

As in `edits`, a change returns the study's key.
"""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from cachetools import cached

from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.division import MOST_TESTS, Division, check_set_names
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.validate.column_matching import Match, match_columns, proposed_match
from survpath.validate.plans import CrossPlan
from survpath.validate.sets import check_plan, other_set, own_sets, score_sets
from survpath.validate.sets_results import SetScores, SetsValidation, TestedSet
from survpath.workspace.caches import by_visits
from survpath.workspace.edits import edit
from survpath.workspace.jobs import WORKERS, Job
from survpath.workspace.jobs_validation import cohort_key, map_key
from survpath.workspace.record import OtherStudy, Record
from survpath.workspace.studies import Study, open_study

_CACHED = 8
_GONE = "That study is not on this computer. Import it and add it again, or remove it here."


def divide(study: Study, division: Division | None) -> str:
    """None joins the sets again. The data are never touched, so nobody can be lost."""

    def change(record: Record) -> dict[str, Any]:
        column = division and division.column
        _check_names(division, record.other_studies)
        cutoffs = {name: at for name, at in record.settings.cutoffs.items() if name != column}
        return {"division": division, "settings": record.settings.model_copy(update={"cutoffs": cutoffs})}

    return edit(study, change)


def add_other(study: Study, key: str) -> str:
    """With the columns that read alike already matched."""
    other = open_study(key)
    proposed = match_columns(study.cohort, other.everyone)
    columns = {name: match for name, match in proposed.items() if match != Match(column=name)}
    return put_other(study, OtherStudy(key=key, name=other.record.name, columns=columns))


def put_other(study: Study, other: OtherStudy) -> str:
    if other.key == study.key:
        raise DataError("A study cannot test itself. Divide it instead.")

    def change(record: Record) -> dict[str, Any]:
        listed = tuple(({each.key: each for each in record.other_studies} | {other.key: other}).values())
        if len(listed) > MOST_TESTS:
            raise DataError(f"At most {MOST_TESTS} other studies can test this one. Remove one first.")
        _check_names(record.division, listed)
        return {"other_studies": listed}

    return edit(study, change)


def remove_other(study: Study, key: str) -> str:
    return edit(study, lambda record: {"other_studies": [each for each in record.other_studies if each.key != key]})


def match_column(study: Study, key: str, name: str, column: str | None) -> str:
    """Say which column of the other study stands for one of this one's; None if it was not recorded."""
    ours = values_of(study.cohort, name)
    match = Match(column=None) if column is None else proposed_match(ours, open_study(key).everyone, column)
    return rematch(study, key, name, lambda _: match)


def rematch(study: Study, key: str, name: str, changed: Callable[[Match], Match]) -> str:
    def change(record: Record) -> dict[str, Any]:
        def rematched(other: OtherStudy) -> OtherStudy:
            match = changed(other.columns.get(name) or Match(column=name))
            return other.model_copy(update={"columns": other.columns | {name: match}})

        return {"other_studies": [rematched(each) if each.key == key else each for each in record.other_studies]}

    return edit(study, change)


def choose_columns(study: Study, **columns: Sequence[str]) -> str:
    """Keep the `staging` or the `subgroups` of the study's validations."""
    CrossPlan.checked(**columns)
    return edit(study, lambda _record: dict(columns))


def unscored(study: Study, model: Map, plan: CrossPlan) -> SetsValidation | None:
    """All but the scores, which take a job. None if the study has no test set."""
    if not study.has_tests:
        return None
    check_plan(model, plan)
    others = tuple((other.model_dump_json(), *_opened(other.key)) for other in study.record.other_studies)
    sets = _tested(model, others, plan.staging)
    return SetsValidation(model, sets, SetScores(plan=plan, scores={}, problems={}))


def sets_job(waiting: SetsValidation) -> Job[SetScores]:
    model, plan = waiting.model, waiting.plan
    sets = [
        [each.name, each.description, each.source, dict(each.columns), each.cautions, cohort_key(each.cohort, None)]
        for each in waiting.sets
        if each.cohort
    ]
    topic = ["sets", map_key(model), sets]
    return Job([*topic, plan], SetScores, partial(score_sets, model, waiting.sets, plan, WORKERS), topic=topic)


def _check_names(division: Division | None, others: Sequence[OtherStudy]) -> None:
    check_set_names((*(division.test_names if division else ()), *(other.name for other in others)))


def _opened(key: str) -> tuple[Cohort | None, str]:
    try:
        other = open_study(key)
    except DataError:
        return None, ""
    return other.everyone, other.source_of_everyone


@cached(by_visits(_CACHED, lambda sets: sets[0].model.cohort), condition=threading.Condition())
def _tested(
    model: Map, others: tuple[tuple[str, Cohort | None, str], ...], staging: tuple[str, ...]
) -> tuple[TestedSet, ...]:
    """A page asks several times a second while the job runs."""
    found, own = own_sets(model), model.cohort
    for written, cohort, source in others:
        other = OtherStudy.model_validate_json(written)
        # A column may have been removed since it was matched.
        columns = {
            n: match for n, match in other.columns.items() if n in (*own.variables, *own.treatments, *own.extras)
        }
        if cohort is None:
            found.append(TestedSet(model, other.name, None, "another cohort", _GONE, source=source))
        else:
            found.append(other_set(model, other.name, cohort, columns, staging, source))
    return tuple(found)
