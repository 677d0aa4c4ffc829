"""What stands between an upload and its map: a question, contradictions, or the last check."""

from typing import Any

from dash import html

from components.charts.exhibit import exhibit_panel
from components.forms import controls, treatment_timing
from components.layout.widgets import notice
from components.runtime.actions import Done, action, message_slot
from components.runtime.address import Form, Params, Tie
from components.runtime.state import State
from components.shell.study_chooser import address_of
from pages.data_parts.draft_form import COMPETING, answer, draft_of
from pages.data_parts.draft_layouts import table_layouts
from pages.data_parts.draft_timelines import timelines
from survpath import formatting
from survpath.cohort.intake import Ambiguity, Choice, Contradictions, Loaded
from survpath.errors import DataError
from survpath.report.exhibits.upload import upload_exhibits
from survpath.workspace import drafts
from survpath.workspace.drafts import Draft
from survpath.workspace.record import LONGEST_NAME

_FORM = Form("draft")
_PROBLEM = "draft-problem"
_VARIABLES_NAMED, _HELD_NAMED = 12, 30
_MEANINGS = {"censored": "Alive or censored", "death": "Died", "competing": "A competing event"}


def steps(draft: Draft) -> list[Any]:
    outcome = draft.attempt()
    match outcome:
        case Loaded():
            step = _last_check(draft, outcome)
        case Contradictions():
            step = _contradictions(outcome)
        case Ambiguity() if outcome.choices:
            step = _question(outcome)
        case _:
            step = _obstacle(draft, outcome)
    exhibits = upload_exhibits(draft.file if draft.is_readable else None, draft.options, outcome)
    cards = [exhibit_panel(exhibits, key) for key in exhibits if not key.startswith("preview")]
    if isinstance(outcome, Loaded):
        cards = [timelines(outcome.cohort), *cards, notes(outcome.cohort.notes)]
    cards.append(table_layouts(draft, outcome.layouts if isinstance(outcome, Loaded) else {}))
    cards += [exhibit_panel(exhibits, key) for key in exhibits if key.startswith("preview")]
    return [html.Section(step, id="draft-step", className="exhibit step"), *cards]


def notes(sentences: tuple[str, ...], most: int = 200) -> html.Section:
    shown = list(sentences[:most])
    if len(sentences) > most:
        shown.append(f"And {len(sentences) - most:,} more.")
    items = html.Ul([html.Li(sentence) for sentence in shown or ["Nothing odd was found."]], className="notes")
    head = html.Div(html.H2("Noted when the file was read"), className="exhibit-head")
    return html.Section([head, items], id="reading-notes", className="exhibit")


def _obstacle(draft: Draft, error: DataError) -> list[Any]:
    options, reason = draft.options, notice(str(error), "error")
    if not draft.is_readable:
        return [html.H2("This file cannot be read"), reason]
    if not (options.death_date or (options.event and (options.time or options.last_contact))):
        words = "On the left, choose the survival time and the status, or else the dates of death and last contact."
        return [html.H2("Which columns hold the outcome?"), html.P(words)]
    hint = html.P("Change the choices on the left, or correct the file and drop it again.", className="hint")
    return [html.H2("The file cannot be read this way"), reason, hint]


def _question(doubt: Ambiguity) -> list[Any]:
    head = [html.P("The file leaves this open", className="eyebrow"), html.H2(doubt.question)]
    if not doubt.several:
        buttons = [answer.button(choice.text, option=doubt.option, value=choice.value) for choice in doubt.choices]
        return [*head, html.Div(buttons, className="actions")]
    is_status = doubt.option == "event_value"
    meanings = _MEANINGS if is_status else {"no": "Leave out", "yes": "Read"}
    if is_status and not doubt.is_about_death:
        meanings = meanings | {"censored": "No event", "death": "The event"}
    if is_status and len(doubt.choices) < 3:
        meanings = {key: words for key, words in meanings.items() if key != "competing"}
    rows = [
        controls.radios(_counted(choice), meanings, _FORM.field(_field(doubt, choice)), className="choice")
        for choice in doubt.choices
    ]
    button = take_several.button("Continue", "button primary")
    if "competing" in meanings:
        rows.append(html.P(COMPETING, className="hint"))
    return [*head, *rows, message_slot(_PROBLEM), html.Div(button, className="actions")]


def _field(doubt: Ambiguity, choice: Choice) -> str:
    return f"{doubt.question} {choice.value}"


def _counted(choice: Choice) -> str:
    return choice.text if choice.count is None else f"{choice.text} ({formatting.count(choice.count, 'patient')})"


def _contradictions(found: Contradictions) -> list[Any]:
    who = formatting.count(len(found.patients), "patient") if found.patients else "these rows"
    buttons = [
        answer.button(each.text, "button" if position else "button primary", option=each.option, value=each.value)
        for position, each in enumerate(found.remedies)
    ]
    style = "link" if found.would_bias else "button" if buttons else "button primary"
    buttons.append(answer.button(f"Leave out {who} and go on", style, option="contradictions", value="leave_out"))
    named = f" They are {formatting.short_listing(found.patients)}." if found.patients else ""
    whom = found.whom + named
    return [
        html.H2(f"{formatting.count(len(found.table), 'cell')} cannot be right"),
        html.P(
            "Each is listed below, with its remedy. If the file is right, check the columns and units on the left. If "
            "not, correct it and drop it there; your answers stay."
        ),
        html.Div(notice(whom, "caution") if found.would_bias else html.P(whom), id="draft-whom"),
        html.Div(buttons, className="actions"),
    ]


def _held_back(draft: Draft, loaded: Loaded) -> list[Any]:
    lines = []
    for name, reason in list(loaded.held_back.items())[:_HELD_NAMED]:
        admitted = [*draft.options.known_at_visit, name]
        button = answer.button("It was known at the visit", "chip", option="known_at_visit", value=admitted)
        lines.append(html.Li([html.Span([html.Strong(name), f" {reason}."]), button]))
    return [html.H3("Kept off the map, since they may look ahead"), html.Ul(lines, id="held-back")] if lines else []


def _last_check(draft: Draft, loaded: Loaded) -> list[Any]:
    cohort, timing = loaded.cohort, draft.timing

    def timing_tie(column: str) -> Tie:
        return set_timing.tie(timing.get(column) or treatment_timing.UNSAID, column=column)

    inferred = []
    for inference in loaded.inferences:
        others = [
            answer.button(each.text, "chip", option=inference.option, value=each.value)
            for each in inference.alternatives
        ]
        inferred.append(html.Li([html.Span(inference.sentence), html.Div(["Or: ", *others], className="chips")]))
    used = f"The map can fork on {formatting.count(cohort.variables.shape[1], 'variable')}"
    named = [cohort.label(name).text for name in list(cohort.variables)[:_VARIABLES_NAMED]]
    if cohort.variables.shape[1] > _VARIABLES_NAMED:
        named.append("…")
    name = controls.text_box("Name of the study", set_name.tie(drafts.study_name(draft)), w=300, maxLength=LONGEST_NAME)
    label = "Confirm and draw the map" if inferred else "Draw the map"
    return [
        html.P("Is this your cohort?", className="eyebrow"),
        html.H2(loaded.summary, id="echo"),
        html.P(f"{used}: {', '.join(named)}" if named else "No column can be a variable, so the map will not fork."),
        *([html.H3("Worked out from the data: please check"), html.Ul(inferred, id="inferences")] if inferred else []),
        *_held_back(draft, loaded),
        treatment_timing.questions(cohort, timing_tie),
        html.Div([name, finish.button(label, "button primary")], className="finish"),
        message_slot(_PROBLEM),
    ]


@action(_PROBLEM)
def take_several(state: State) -> Params:
    draft, entered = draft_of(state), _FORM.values(state)
    doubt = draft.attempt()
    if not isinstance(doubt, Ambiguity):
        return {}
    meanings = [entered.get(_field(doubt, choice)) for choice in doubt.choices]

    def meaning(*wanted: str) -> list[str]:
        return [choice.value for choice, given in zip(doubt.choices, meanings, strict=True) if given in wanted]

    if not all(meanings):
        raise DataError("Give an answer on every line.")
    chosen = meaning("death", "yes")
    if not chosen:
        raise DataError(
            "At least one value must mean death." if doubt.option == "event_value" else "Read at least one."
        )
    competing = {"competing": meaning("competing")} if meaning("competing") else {}
    drafts.answer(draft.key, **{doubt.option: chosen}, **competing)
    return {}


@action(_PROBLEM)
def set_timing(state: State, column: str, value: str) -> Params:
    drafts.set_timing(str(state.draft), column, treatment_timing.timing_of(value))
    return {}


@action(_PROBLEM)
def set_name(state: State, value: str) -> Params:
    drafts.set_study_name(str(state.draft), value)
    return {}


@action(_PROBLEM)
def finish(state: State) -> Params:
    draft = draft_of(state)
    return address_of(drafts.finish(draft.key, drafts.study_name(draft))) | {"path": "/"}


@action()
def discard(state: State) -> Done:
    key = str(state.draft)
    drafts.cancel(key)
    undo = resume.request(key=key, entered=_FORM.values(state))
    return Done({"draft": None} | _FORM.holding(), "The upload was cancelled.", undo)


@action()
def resume(_state: State, key: str, entered: Params) -> Params:
    drafts.resume(key)
    return {"draft": key, "forms": {_FORM.name: entered}}
