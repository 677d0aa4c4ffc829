"""The Report button, and the list of the report's contents."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from dash import html

from components.forms import controls
from components.forms.controls import named
from components.layout.widgets import notice
from components.runtime.actions import File, action, message_slot
from components.runtime.address import Form, Params, go_button
from components.runtime.parts import part
from components.runtime.state import State
from components.shell.paper_dialog import write_paper
from components.state.cox_questions import cox_address
from components.state.maps import MAP_PARAMS, NO_NODES, given_params, study_of
from components.state.questions import groups_param, treatment_key
from components.state.report_entries import (
    MOST_QUESTIONS,
    Entry,
    Line,
    added,
    all_entries,
    assembled,
    is_shown,
    listed_entries,
    report_param,
)
from components.state.validations import check_details, finished_checks
from survpath.errors import DataError
from survpath.report.document.headings import CLOSING, OPENING
from survpath.report.document.reports import written
from survpath.report.questions import CompareQuestion, CoxQuestion, Question

_FORM = Form("report")
_PROBLEM = "report-problem"
_HINT = (
    "The file holds these, in this order. Add to it on the Compare and Treatments pages. A check joins it once the "
    "Validate page has finished it. The paper in Word also works out the usual checks that are missing."
)
_WHOLE_PAPER = "Write the whole paper in Word, with its validation"


def buttons(state: State) -> list[Any]:
    count = len(added(listed_entries(state)))
    label = f"Contents, {count} added" if count else "Contents"
    pair = [
        html.Button("Report", id="report", className="button", title="Download the report", **save_report.on_click()),
        html.Button("Word", id="word", className="button", title=_WHOLE_PAPER, **write_paper.on_click()),
        go_button(label, _FORM.holding(is_open=True), id="report-list", title="See and arrange what the report holds"),
    ]
    return [html.Div(pair, className="segments", role="group", **named("The report"))]


def report_toggle(question: Question, state: State) -> html.Button:
    entries, own = listed_entries(state), Entry.of(question, state)
    if any(entry.asked == own.asked for entry in added(entries)):
        marked = [replace(entry, removed=True) if entry.asked == own.asked else entry for entry in entries]
        return go_button("Remove from report", report_param(marked))
    if len(added(entries)) >= MOST_QUESTIONS:
        return go_button("The report is full…", _FORM.holding(is_open=True))
    others = [entry for entry in entries if entry.asked != own.asked]
    return go_button("Add to report", report_param([*others, own]))


def dialog(state: State) -> Any:
    if not _FORM.values(state):
        return None
    try:
        details = {kind: check_details(check) for kind, check in finished_checks(state).items()}
    except DataError:
        details = {}  # the list says what is wrong
    return controls.dialog("The report's contents", _FORM.holding(), _list(state, details), size=760)


@action(_PROBLEM)
def save_report(state: State) -> File:
    try:
        report = written(assembled(state)[0], "html", study_of(state).source)
    except DataError as error:
        raise DataError(f"The report could not be written. {error}") from None
    return File(report, "survpath-report.html")


@action(_PROBLEM)
def set_removed(state: State, asked: Params, *, removed: bool) -> Params:
    entries = all_entries(state, finished_checks(state))
    entries = [entry for entry in entries if entry.asked == asked or not entry.is_on_view]
    entries = [replace(entry, removed=removed) if entry.asked == asked else entry for entry in entries]
    if len(added(entries)) > MOST_QUESTIONS:
        raise DataError(f"A report holds at most {MOST_QUESTIONS} comparisons. Remove another first.")
    return report_param(entries)


@action(_PROBLEM)
def move(state: State, asked: Params, step: int) -> Params:
    """Past the next entry that is in the report. The comparison on view is thereby added."""
    checks = finished_checks(state)
    entries = all_entries(state, checks)
    places = [place for place, entry in enumerate(entries) if is_shown(entry, checks) and not entry.removed]
    for here, there in pairwise(places):
        moving = here if step > 0 else there
        if entries[moving].asked == asked:
            entries[here], entries[there] = entries[there], entries[here]
            return report_param(entries)
    return {}


@part
def _list(state: State, details: dict[str, str]) -> html.Div:
    """`details` are those of the finished checks, by kind."""
    state.watch_files()
    try:
        lines = assembled(state)[1]
    except DataError as error:
        return html.Div(notice(f"There is no map to report on. {error}", "error"), className="shell-text")
    kept = [line for line in lines if not line.entry.removed]
    rows = [_row(line, state, details, is_first=line is kept[0], is_last=line is kept[-1]) for line in kept]
    downloads = [save_report.button("Download the report", "button primary"), write_paper.button("Write it in Word")]
    parts = [
        html.P(_HINT, className="hint"),
        html.Ol([*map(_fixed_row, OPENING), *rows, *map(_fixed_row, CLOSING)], id="report-contents", className="rows"),
        *_removed([line.entry for line in lines if line.entry.removed]),
        message_slot(_PROBLEM),
        html.Div(downloads, className="actions"),
    ]
    return html.Div(parts, className="shell-text listing", id="report-dialog")


def _fixed_row(title: str) -> html.Li:
    return html.Li([html.Div(html.B(title)), html.Span("Always included", className="hint")])


def _row(line: Line, state: State, details: dict[str, str], *, is_first: bool, is_last: bool) -> html.Li:
    entry = line.entry
    name = line.titles[0] if line.titles else entry.name
    words: list[Any] = [html.B(title) for title in line.titles]
    if line.problem:
        words = [html.S(name), notice([f"Left out. {line.problem}", *_remedies(entry, state)], "caution")]
    elif entry.is_on_view:
        words.append(html.Span("On view now. It is included while no comparison has been added.", className="hint"))
    elif entry.check:
        words.append(html.Span(details.get(entry.check), className="hint"))

    def arrow(sign: str, way: str, step: int, *, is_at_end: bool) -> html.Button:
        # Not `disabled`, which would take the keyboard's place away.
        marked: dict[str, Any] = {"aria-disabled": "true"} if is_at_end else {}
        pressed = move.on_click(asked=entry.asked, step=step)
        return html.Button(sign, className="button", type="button", **named(f"Move {way}: {name}"), **marked, **pressed)

    tools = [
        arrow("↑", "up", -1, is_at_end=is_first),
        arrow("↓", "down", 1, is_at_end=is_last),
        set_removed.button("Remove", "button", f"Remove: {name}", asked=entry.asked, removed=True),
    ]
    return html.Li([html.Div(words), html.Div(tools, className="actions")], key=repr(entry.asked))


def _remedies(entry: Entry, state: State) -> list[Any]:
    found: list[Any] = []
    if entry.settings is not None:
        settings = {name: entry.settings.get(name) for name in MAP_PARAMS}
        if settings != dict.fromkeys(MAP_PARAMS) | given_params(state, MAP_PARAMS):
            forgotten = NO_NODES if settings["endpoint"] != state.endpoint else {}
            found += [" ", go_button("Go back to its settings", settings | forgotten, "link")]
    if not entry.check:
        found += [" ", choose_again.button("Choose it again on this map", "link", asked=entry.asked)]
    return found


@action(_PROBLEM)
def choose_again(state: State, asked: Params) -> Params:
    """Open a question's page with what this map still has of it, and move the old one to those removed."""
    entries = [replace(entry, removed=True) if entry.asked == asked else entry for entry in listed_entries(state)]
    return report_param(entries) | _FORM.holding() | _address_of(Entry(asked))


def _removed(entries: list[Entry]) -> list[Any]:
    rows = [
        html.Li(
            [
                html.Div(entry.name),
                set_removed.button("Put back", "button", f"Put back: {entry.name}", asked=entry.asked, removed=False),
            ],
            key=repr(entry.asked),
        )
        for entry in entries
    ]
    return [html.H3("Removed"), html.Ul(rows, id="report-removed", className="rows")] if rows else []


def _address_of(entry: Entry) -> Params:
    """The page itself drops the nodes that the map lacks."""
    page: Params = {"path": "/treatments" if entry.is_treatment else "/compare", "view": None}
    try:
        question = entry.question()
    except DataError:
        return page
    if isinstance(question, CoxQuestion):
        return page | cox_address(question)
    if isinstance(question, CompareQuestion):
        return page | groups_param(question.groups) | {"adjust_for": list(question.adjust_for)}
    keys = [treatment_key(part) for part in question.treatment]
    against = [treatment_key(part) for part in question.against]
    return page | {"treatment": next(iter(keys), None), "combined": keys[1:], "against": next(iter(against), None)}
