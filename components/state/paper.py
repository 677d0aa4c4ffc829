"""What is still to be worked out for the whole paper. The jobs are made here, since their thread has no request."""

from collections.abc import Callable
from dataclasses import replace

from components.runtime.state import State
from components.state.maps import study_of
from components.state.report_entries import assembled, listed_entries
from components.state.validations import cross_job, sensitivity_job, sets_job, sets_of, stability_job
from survpath.cohort.division import DERIVATION
from survpath.errors import DataError
from survpath.report.document.check_answers import check_kind
from survpath.report.document.completing import Step, Work, missing_steps, usual_checks
from survpath.report.document.reports import writing_step
from survpath.resampling.runner import Progress
from survpath.validate.sets_results import SetsValidation


def paper_steps(state: State) -> list[Step]:
    """A check that was removed from the contents stays out, and a forest that was never finished is not waited for."""
    contents, study = assembled(state)[0], study_of(state)
    skipped = {entry.check for entry in listed_entries(state) if entry.removed} | set(map(check_kind, contents.checks))
    kinds = dict.fromkeys([*(["sets"] if study.record.other_studies else []), *usual_checks(contents.model)])
    checks = {kind: _WORK[kind](replace(state, forest=False)) for kind in kinds if kind not in skipped}
    return [*missing_steps(contents, checks), writing_step(contents, "docx", study.source)]


def _scoring_sets(state: State) -> Work:
    unscored, job, cross = sets_of(state, None), sets_job(state), cross_job(state)
    assert unscored is not None

    def work(progress: Progress) -> SetsValidation:
        if job is None:
            raise DataError(" ".join(f"“{name}”: {why}" for name, why in unscored.problems.items()))
        found = job.finish(progress)
        if (own := found.scores.get(DERIVATION)) and own.plan in cross.key:
            cross.keep(own)
        return replace(unscored, found=found)

    return work


_WORK: dict[str, Callable[[State], Work]] = {
    "sets": _scoring_sets,
    "cross": lambda state: cross_job(state).finish,
    "stability": lambda state: stability_job(state).finish,
    "sensitivity": lambda state: sensitivity_job(state).finish,
}
