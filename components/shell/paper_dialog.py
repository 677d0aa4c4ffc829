"""The whole paper in Word: its button, and the progress of what is worked out for it."""

from typing import Any

from dash import html

from components.forms import controls
from components.forms.controls import named
from components.layout.widgets import notice
from components.runtime.actions import File, action, message_slot
from components.runtime.address import Form, Params, go_button
from components.runtime.markup import again, element
from components.runtime.state import State
from components.state.maps import study_of
from components.state.paper import paper_steps
from survpath.errors import DataError
from survpath.workspace.jobs_paper import paper_file, paper_job, start_paper

_FORM = Form("paper")
_PROBLEM = "paper-problem"
_POLL = 400  # milliseconds
_READY = "The paper is ready, and has gone to your downloads. Its checklist says what is left for the authors."
_ENDINGS = {
    "cancelled": "Cancelled. What was finished is kept for the next time.",
    "failed": "The paper could not be written.",
}


@action()
def write_paper(state: State) -> Params:
    try:
        steps = paper_steps(state)
    except DataError as error:
        raise DataError(f"The paper could not be written. {error}") from None
    ticket = start_paper(steps, study_of(state).key)
    return {"forms": {"report": {}, _FORM.name: {"ticket": ticket, "steps": [step.title for step in steps]}}}


@action(_PROBLEM)
def cancel_paper(_state: State, ticket: str) -> Params:
    paper_job(ticket).cancel()
    return {}


@action(_PROBLEM)
def save_paper(state: State, ticket: str) -> File:
    return File(paper_file(ticket, lambda: paper_steps(state)), "survpath-paper.docx")


def attend(state: State) -> None:
    """While its dialog is open, the paper comes before work that nobody waits for."""
    if ticket := _FORM.values(state).get("ticket"):
        paper_job(str(ticket)).wait_for()


def dialog(state: State) -> Any:
    values = _FORM.values(state)
    if "ticket" not in values:
        return None
    ticket, titles = str(values["ticket"]), [str(title) for title in values.get("steps", [])]
    status = paper_job(ticket).status
    close = go_button("Close", _FORM.holding())
    parts: list[Any]
    if status.active:
        progress = html.Progress(value=f"{100 * status.share:.0f}", max="100", **named("Progress of the paper"))
        bar = html.Div([progress, cancel_paper.button("Cancel", ticket=ticket), again(_POLL)], className="job")
        parts = [_steps(titles, status.share), bar]
    elif status.state == "done":
        saving = element("ActOnce", request=save_paper.request(ticket=ticket), once=ticket)
        buttons = [save_paper.button("Download it again", ticket=ticket), close]
        parts = [html.P(_READY, role="status"), html.Div(buttons, className="actions"), saving]
    else:
        words = f"{_ENDINGS.get(status.state, 'The server stopped before this was finished.')} {status.message}"
        buttons = [write_paper.button("Start again", "button primary"), close]
        parts = [notice(words, "error" if status.state == "failed" else "info"), html.Div(buttons, className="actions")]
    marked: dict[str, Any] = {"data-state": status.state}
    content = html.Div([*parts, message_slot(_PROBLEM)], id="paper", className="stack listing shell-text", **marked)
    closing = {} if status.active else _FORM.holding()  # or the file would have nowhere to go; Cancel is the way out
    return controls.dialog("The paper in Word", closing, content, size=560, withCloseButton=False)


def _steps(titles: list[str], share: float) -> html.Ol:
    current = min(int(share * len(titles)), len(titles) - 1)
    rows = []
    for number, title in enumerate(titles):
        words = "Done" if number < current else "Working…" if number == current else ""
        rows.append(html.Li([html.Div(title), html.Span(words, className="hint")]))
    return html.Ol(rows, className="rows")
