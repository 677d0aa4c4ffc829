"""`survpath prognosis`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from survpath.cli.compare import print_answers, save_answers
from survpath.cli.number_options import number_option
from survpath.cli.numbers import about_cohort
from survpath.cli.options import (
    AsJson,
    Horizon,
    Scheduler,
    Source,
    Workers,
    example_named,
    patient_with,
    read_cohort,
    supplied_by,
)
from survpath.cli.output import show_json, with_bar
from survpath.cli.patients import show_clinic, show_patient
from survpath.cli.questions import needs
from survpath.cohort.cohort import Cohort
from survpath.cohort.intake import DataFile
from survpath.cohort.patient import cohort_patient
from survpath.cohort.visit_intervals import suggested_period
from survpath.errors import DataError
from survpath.patient.guide import PatientGuide
from survpath.prognosis.calibration import check_calibration
from survpath.prognosis.figures import checked_horizon
from survpath.prognosis.study import EVERY, USUAL, regressor_study
from survpath.report.exhibits.prognosis import calibration_answer, study_answer
from survpath.report.export import FigureOptions
from survpath.stats.kaplan_meier import Estimate


@supplied_by(read_cohort, "cohort")
def prognosis(
    cohort: Cohort,
    source: Source,
    as_json: AsJson = False,
    patient: Annotated[
        str | None, Option(help="The id of a patient of the cohort, who is left out of the fit.")
    ] = None,
    visits: Annotated[
        int | None, number_option(help="With --patient, use their first so many visits. Default: all.", whole=True)
    ] = None,
    values: Annotated[list[str] | None, Option(help="A new patient's first visit, such as AFP=400,Age=61.")] = None,
    new: Annotated[Path | None, Option(help="A table of a new patient's visits.")] = None,
    clinic: Annotated[
        Path | None, Option("--list", help="A table of up to 500 patients' visits, with a column of ids or names.")
    ] = None,
    horizon: Horizon = None,
    study: Annotated[bool, Option("--study", help="Compare five regressors of the time to death.")] = False,
    reference: Annotated[str | None, Option(help="The study's visit: random (default) or last.")] = None,
    no_log_time: Annotated[bool, Option("--no-log-time", help="Regress the days, not their logarithm.")] = False,
    every: Annotated[bool, Option("--every-representation", help="Study all 60 representations, not 11.")] = False,
    seed: Annotated[
        int | None, number_option(help="The seed for the folds and the resampling. Default: 0.", whole=True)
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="The folder for the figures and tables; for --list, a .csv, .xlsx or .docx file."
        ),
    ] = None,
) -> None:
    """Give the prognosis of a patient or a list of them, or check such figures on unseen patients.

    Give at most one of --patient, --values, --new, --list and --study. With none, it checks the ranges on unseen
    patients. A list names each patient who was left out, and still exits with status 0; its JSON has 'list' and
    'left_out'.
    """
    if sum([patient is not None, bool(values), new is not None, clinic is not None, study]) > 1:
        raise DataError("Give only one of --patient, --values, --new, --list and --study.")
    needs("--patient", patient, visits=visits)
    needs("--study", study, reference=reference, no_log_time=no_log_time, every_representation=every)
    if horizon is None:
        example = example_named(source)
        horizon = example.settings["horizon"] if example else 365
    where: dict[str, Any] = {"workers": workers, "scheduler": scheduler}
    if patient is not None or values or new or clinic:
        if (workers, scheduler) != (None, None):
            raise DataError("--workers and --scheduler are for the check or the study. Leave them out for a patient.")
        guide = PatientGuide(cohort, horizon=checked_horizon(horizon), period=suggested_period(cohort) or 90)
        if clinic:
            show_clinic(guide, clinic, as_json, output, source)
        elif values:
            show_patient(guide, patient_with(values, cohort), as_json, output, source)
        elif new:
            show_patient(guide, DataFile(new).preview(rows=sys.maxsize), as_json, output, source)
        else:
            show_patient(guide, cohort_patient(cohort, patient, visits), as_json, output, source)
        return
    result: Any
    if study:
        tried = EVERY if every else USUAL
        work = partial(regressor_study, cohort, reference, seed, log_time=not no_log_time, representations=tried)
        result = with_bar("Fitting regressors", partial(work, **where))
        answer = study_answer(result)
    else:
        result = with_bar("Checking", partial(check_calibration, cohort, horizon, seed, **where))
        answer = calibration_answer(result)
    if output:
        save_answers([answer], output, ["pdf", "csv"], FigureOptions(), source)
    if as_json:
        numbers = _plain(result.model_dump(exclude={"endpoint", "simulated"}))  # `about_cohort` tells those
        show_json({**about_cohort(cohort), "finding": answer.finding, "cautions": answer.cautions, **numbers})
    else:
        print_answers([answer])


def _plain(value: Any) -> Any:
    """A result, with each estimate's three numbers named."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple) and value and isinstance(value[0], float):
        return Estimate(*value)._asdict()
    return [_plain(each) for each in value] if isinstance(value, tuple) else value
