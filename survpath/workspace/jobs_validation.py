"""Validations as jobs, and the saved maps and prognoses that were brought in to be tested."""

import hashlib
import re
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import per_cohort
from survpath.disk import private_folder, write_whole
from survpath.errors import DataError
from survpath.folders import home_folder
from survpath.paths.base import Map
from survpath.paths.edits import WORDING
from survpath.paths.model import SurvivalPath
from survpath.prognosis.model import LengthOfSurvival
from survpath.resampling.runner import Progress
from survpath.validate.cross import cross_validate, cross_validate_edits
from survpath.validate.external import Saved, load_saved, validate_external
from survpath.validate.later import validate_later
from survpath.validate.plans import CrossPlan, LaterPlan, ScoredPlan, StabilityPlan
from survpath.validate.results import Validation
from survpath.validate.sensitivity import Sensitivity, fork_sensitivity
from survpath.validate.stability import Stability, fork_stability
from survpath.workspace.jobs import WORKERS, Job
from survpath.workspace.record import SHAPING
from survpath.workspace.studies import Study


def cross_job(model: Map, plan: CrossPlan) -> Job[Validation]:
    topic = ["cross", map_key(model)]
    return Job([*topic, plan], Validation, partial(cross_validate, model, **dict(plan), workers=WORKERS), topic=topic)


def edits_job(model: Map, plan: CrossPlan) -> Job[Validation]:
    # A name or a note changes no score, so it starts no job.
    settings = model.settings.model_dump()
    settings["edits"] = [edit for edit in settings["edits"] if edit["do"] not in WORDING]
    key = ["edits", cohort_key(model.cohort, None), settings, model.start, model.phrases.cautions, plan]
    return Job(key, Validation, partial(cross_validate_edits, model, plan, 1), is_fleeting=True)


def later_job(model: Map, plan: LaterPlan) -> Job[Validation]:
    topic = ["later", map_key(model)]
    return Job([*topic, plan], Validation, partial(validate_later, model, **dict(plan), workers=WORKERS), topic=topic)


def stability_job(model: SurvivalPath, plan: StabilityPlan) -> Job[Stability]:
    work = partial(fork_stability, model, **dict(plan), workers=WORKERS)
    topic = ["stability", map_key(model)]
    return Job([*topic, plan], Stability, work, topic=topic)


def sensitivity_job(model: SurvivalPath) -> Job[Sensitivity]:
    return Job(["sensitivity", map_key(model)], Sensitivity, partial(fork_sensitivity, model))


def external_job(key: str, study: Study, plan: ScoredPlan) -> Job[Validation]:
    """Of the saved map or prognosis that is kept under this key."""
    where: dict[str, Any] = {"source": study.source_of_everyone, "workers": WORKERS}
    work = partial(validate_external, kept_map(key), study.everyone, **dict(plan), **where)
    topic = ["external", key, *_tested_on(study)]
    return Job([*topic, plan], Validation, work, topic=topic)


def other_study_job(model: Map, study: Study, plan: ScoredPlan) -> Job[Validation]:
    """The map, and beside it the prognosis from the same cohort."""

    def work(progress: Progress) -> Validation:
        try:
            prognosis = LengthOfSurvival(model.settings.horizon).fit(model.cohort)
        except DataError:
            prognosis = None  # a cohort may be too small for it, and not for a map
        where: dict[str, Any] = {"source": study.source_of_everyone, "workers": WORKERS, "progress": progress}
        return validate_external(model, study.everyone, prognosis=prognosis, **dict(plan), **where)

    topic = ["external", map_key(model), *_tested_on(study)]
    return Job([*topic, plan], Validation, work, topic=topic)


def keep_map(content: bytes) -> str:
    """Check a saved map or prognosis and keep it; the key that is returned fits in an address."""
    checked = load_saved(content).to_json().encode()
    key = hashlib.sha256(checked).hexdigest()[:16]
    file = _kept(key)
    write_whole(private_folder(file.parent) / file.name, checked)
    return key


def kept_map(key: str) -> Saved:
    if not re.fullmatch("[0-9a-f]{16}", key) or not _kept(key).is_file():
        raise DataError("This link is to a saved map or prognosis that is not on this computer. Load its file again.")
    return _opened(_kept(key))


@lru_cache(maxsize=2)
def _opened(file: Path) -> Saved:
    """A page asks several times a second while its job runs. The file's name is the hash of its content."""
    return load_saved(file)


def _tested_on(study: Study) -> list[str]:
    found = [study.key, cohort_key(study.everyone, None)]
    if len(study.cohort.endpoints) > 1:  # it may be tested on another than the one in force
        found.append(study.record.model_dump_json(include=SHAPING))
    return found


def _kept(key: str) -> Path:
    return home_folder() / "maps" / f"{key}.json"


def map_key(model: Map) -> list[Any]:
    return [type(model).__name__, cohort_key(model.cohort, None), model.settings, model.start]


@per_cohort
def cohort_key(cohort: Cohort, _: None) -> str:
    """The digest leaves out the other columns, which give stages and dates, and the words that a result repeats."""
    described: tuple[object, ...] = (cohort.digest, cohort.name, cohort.simulated, cohort.labels, cohort.endpoint)
    if cohort.sets:
        described += (cohort.sets.division, cohort.sets.caution)
    digest = hashlib.sha256(repr(described).encode())
    for name, column in cohort.extras.items():
        digest.update(repr(name).encode() + pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
    return digest.hexdigest()
