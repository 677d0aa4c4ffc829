"""The Validate page's view of length of survival: the check of the ranges, and the study of regressors."""

from typing import Any

from dash import html

from components.charts.exhibit import exhibit_panel
from components.forms.controls import select
from components.layout.workbench import lead
from components.runtime.address import bound
from components.runtime.state import State
from pages.validate_parts import headline
from pages.validate_parts.reading import reading
from survpath.cohort.cohort import Cohort
from survpath.prognosis.calibration import Calibration
from survpath.prognosis.study import RegressorStudy
from survpath.report.document.answers import Answer
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.prognosis import calibration_answer, study_answer

VIEW = "length"
_CHECKS = {
    "ranges": "The ranges that patients see",
    "random": "Regressors, random visit",
    "last": "Regressors, last visit",
}
_HINT = (
    "The ranges are the worst case, typical range and best case. The regressors try to name the exact time left, "
    "as a study for researchers."
)


def choices() -> list[Any]:
    return [select("Check", _CHECKS, bound("length", State.length_check)), html.P(_HINT, className="hint")]


def exhibits(result: Calibration | RegressorStudy, cohort: Cohort) -> Exhibits:
    return _answer(result, cohort).exhibits


def results(result: Calibration | RegressorStudy, cohort: Cohort) -> list[Any]:
    answer = _answer(result, cohort)
    chart_first = sorted(answer.exhibits, key=lambda key: key != "ranges-chart")
    cards = [exhibit_panel(answer.exhibits, key) for key in chart_first]
    return lead(headline.of_length(result), reading(answer.finding, answer.cautions), cards)


def _answer(result: Calibration | RegressorStudy, cohort: Cohort) -> Answer:
    if isinstance(result, Calibration):
        return calibration_answer(result, cohort)
    return study_answer(result, cohort)
