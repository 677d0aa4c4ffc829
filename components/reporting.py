"""The Report button, and the list of comparisons that go into the report."""

from typing import Any

from dash import html

from components.actions import File, action
from components.address import Params, go_button
from components.context import page_of
from components.tab import filled_in
from components.validating import finished_checks
from components.view import map_of, study_of
from survpath.errors import DataError
from survpath.report.document import html_report
from survpath.report.questions import CompareQuestion, Question, TreatmentQuestion

_MOST = 12  # the list lives in the address


def buttons(params: Params) -> list[Any]:
    about = "Download a report of this map, its validation, and the comparisons added or else the one on view"
    count = len(_chosen(params))
    added: list[Any] = [f"{count} added · ", go_button("clear", {"report": None}, "link")]
    return [
        html.Span(added, id="report-list") if count else None,
        html.Button("Report", id="report", className="button", title=about, **save_report.on_click()),
    ]


def report_toggle(question: Question, params: Params) -> html.Button:
    chosen, own = _chosen(params), question.model_dump(mode="json")
    if own in chosen:
        return go_button("Remove from report", {"report": [other for other in chosen if other != own]})
    return go_button("Add to report", {"report": [*chosen, own]}, disabled=len(chosen) >= _MOST)


@action()
def save_report(params: Params) -> File:
    model = map_of(params)
    kinds: dict[Any, type[Question]] = {"treatment": TreatmentQuestion}
    questions = [kinds.get(each.get("kind"), CompareQuestion).checked(**each) for each in _chosen(params)]
    try:
        questions = [_with_patients(question, params) for question in questions]
        asked, checks = questions or page_of(params).questions(params), finished_checks(params)
        report = html_report(model, asked, checks=checks, source=study_of(params).source)
    except DataError as error:
        remedy = " A comparison in the report may date from other settings: clear the list." if questions else ""
        raise DataError(f"The report could not be written. {error}{remedy}") from None
    return File(report.encode(), "survpath-report.html")


def _with_patients(question: Question, params: Params) -> Question:
    if not isinstance(question, CompareQuestion):
        return question
    return question.model_copy(update={"groups": tuple(filled_in(question.groups, params))})


def _chosen(params: Params) -> list[Params]:
    given = params.get("report")
    return [each for each in given[:_MOST] if isinstance(each, dict)] if isinstance(given, list) else []
