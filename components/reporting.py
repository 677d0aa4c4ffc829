"""The Report button, and the list of comparisons that go into the report."""

from collections.abc import Callable
from typing import Any

from dash import Dash, Input, Output, State, html

from components.address import ADDRESS, Params, Watch, go_button
from components.downloads import FILE, download
from components.tab import filled_in
from components.validating import finished_checks
from components.view import map_of, study_of
from survpath.errors import DataError
from survpath.report.document import html_report
from survpath.report.questions import CompareQuestion, Question, TreatmentQuestion

_CHOSEN = Watch("report", ["report"])
_MOST = 12  # the list lives in the address


def buttons() -> list[Any]:
    about = "Download a report of this map, its validation, and the comparisons added or else the one on view"
    return [
        html.Span(id="report-list"),
        html.Button("Report", id="report", className="button", title=about),
        *_CHOSEN.stores(),
    ]


def report_toggle(question: Question, params: Params) -> html.Button:
    chosen, own = _chosen(params), question.model_dump(mode="json")
    if own in chosen:
        return go_button("Remove from report", {"report": [other for other in chosen if other != own]})
    return go_button("Add to report", {"report": [*chosen, own]}, disabled=len(chosen) >= _MOST)


def install(app: Dash, question_at: Callable[[Params], list[Question]]) -> None:
    @app.callback(Output("report-list", "children"), _CHOSEN.input)
    def show_list(params: Params | None) -> Any:
        count = len(_chosen(params or {}))
        return [f"{count} added · ", go_button("clear", {"report": None}, "link")] if count else None

    @app.callback(
        Output(FILE, "data", allow_duplicate=True),
        Input("report", "n_clicks"),
        State(ADDRESS, "data"),
        running=[(Output("report", "disabled"), True, False), (Output("report", "children"), "Writing…", "Report")],
        prevent_initial_call=True,
    )
    def save_report(_clicks: int, address: Params) -> Any:
        model = map_of(address)
        kinds: dict[Any, type[Question]] = {"treatment": TreatmentQuestion}
        questions = [kinds.get(each.get("kind"), CompareQuestion).checked(**each) for each in _chosen(address)]
        try:
            questions = [_with_patients(question, address) for question in questions]
            asked, checks = questions or question_at(address), finished_checks(address)
            report = html_report(model, asked, checks=checks, source=study_of(address).source)
        except DataError as error:
            remedy = " A comparison in the report may date from other settings: clear the list." if questions else ""
            raise DataError(f"The report could not be written. {error}{remedy}") from None
        return download(report.encode(), "survpath-report.html")


def _with_patients(question: Question, address: Params) -> Question:
    if not isinstance(question, CompareQuestion):
        return question
    return question.model_copy(update={"groups": tuple(filled_in(question.groups, address))})


def _chosen(params: Params) -> list[Params]:
    given = params.get("report")
    return [each for each in given[:_MOST] if isinstance(each, dict)] if isinstance(given, list) else []
