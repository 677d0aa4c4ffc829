"""What stands between an upload and its map: a question, contradictions, or the last check."""

import re
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, dcc, html

from components.address import ADDRESS, Params, request_button
from components.draft_form import answer
from components.exhibit import exhibit_card
from components.study_chooser import address_of, announce
from components.widgets import notice
from survpath import text
from survpath.cohort.intake import Ambiguity, Choice, Contradictions, Loaded
from survpath.errors import DataError
from survpath.report.upload_exhibits import upload_exhibits
from survpath.workspace import drafts
from survpath.workspace.drafts import Draft
from survpath.workspace.record import LONGEST_NAME

_OPTION_ADVICE = re.compile(r"; [^;]+, set \w+\.$")  # names an option that only the library has
_MEANINGS = {"censored": "Alive or censored", "death": "Died", "competing": "A competing event"}


def stores() -> list[dcc.Store]:
    return [dcc.Store("draft-answered"), dcc.Store("draft-answer"), dcc.Store("draft-discard")]


def discard_button() -> html.Button:
    return request_button("Cancel, or use another file", "draft-discard", {}, "link")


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
    cards = [exhibit_card(exhibits, key) for key in exhibits]
    if isinstance(outcome, Loaded):
        cards.insert(len([key for key in exhibits if not key.startswith("preview")]), notes(outcome.cohort.notes))
    return [html.Section(step, id="draft-step", className="exhibit step"), *cards]


def notes(sentences: tuple[str, ...], most: int = 200) -> html.Section:
    shown = [
        *(_OPTION_ADVICE.sub(".", each) for each in sentences[:most]),
        *[f"And {len(sentences) - most:,} more."] * (len(sentences) > most),
    ]
    items = html.Ul([html.Li(sentence) for sentence in shown or ["Nothing odd was found."]], className="notes")
    head = html.Div(html.H2("Noted when the file was read"), className="exhibit-head")
    return html.Section([head, items], id="reading-notes", className="exhibit")


def _obstacle(draft: Draft, error: DataError) -> list[Any]:
    options = draft.options
    if not draft.is_readable:
        return [html.H2("This file cannot be read"), notice(str(error), "error")]
    if not (options.death_date or (options.event and (options.time or options.last_contact))):
        words = "On the left, choose the survival time and the status, or else the dates of death and last contact."
        return [html.H2("Which columns hold the outcome?"), html.P(words)]
    hint = html.P("Change the choices on the left, or correct the file and drop it again.", className="hint")
    return [html.H2("The file cannot be read this way"), notice(str(error), "error"), hint]


def _answering(label: str, class_name: str = "button", **changes: Any) -> html.Button:
    return request_button(label, "draft-answer", {"changes": changes}, class_name)


def _question(doubt: Ambiguity) -> list[Any]:
    head = [html.P("The file leaves this open", className="eyebrow"), html.H2(doubt.question)]
    if not doubt.several:
        buttons = [_answering(choice.text, **{doubt.option: choice.value}) for choice in doubt.choices]
        return [*head, html.Div(buttons, className="actions")]
    is_status = doubt.option == "event_value"
    meanings = _MEANINGS if is_status else {"no": "Leave out", "yes": "Read"}
    if is_status and len(doubt.choices) < 3:
        meanings = {key: words for key, words in meanings.items() if key != "competing"}
    rows = [
        dmc.RadioGroup(
            dmc.Group([dmc.Radio(words, value=key, size="xs") for key, words in meanings.items()]),
            id={"choice": index}, label=_counted(choice), className="choice",
        )
        for index, choice in enumerate(doubt.choices)
    ]  # fmt: skip
    button = html.Button("Continue", id="draft-continue", className="button primary")
    return [*head, *rows, html.Div([button, html.Span(id="draft-unanswered", role="alert")], className="actions")]


def _counted(choice: Choice) -> str:
    return choice.text if choice.count is None else f"{choice.text} ({text.count(choice.count, 'patient')})"


def _contradictions(found: Contradictions) -> list[Any]:
    who = text.count(len(found.patients), "patient") if found.patients else "these rows"
    words = "Each is listed below. Correct the file and drop it again, or leave those patients out of the study."
    return [
        html.H2(f"{text.count(len(found.table), 'cell')} cannot be right"),
        html.P(words),
        _answering(f"Leave out {who} and go on", "button primary", contradictions="leave_out"),
    ]


def _last_check(draft: Draft, loaded: Loaded) -> list[Any]:
    cohort, inferred = loaded.cohort, []
    for inference in loaded.inferences:
        others = [_answering(each.text, "chip", **{inference.option: each.value}) for each in inference.alternatives]
        inferred.append(html.Li([html.Span(inference.sentence), html.Div(["Or: ", *others], className="chips")]))
    used = f"The map can fork on {text.count(cohort.variables.shape[1], 'variable')}"
    named = [cohort.label(name).text for name in list(cohort.variables)[:12]] + ["…"] * (cohort.variables.shape[1] > 12)
    name = dmc.TextInput(
        id="draft-name", label="Name of the study", value=drafts.study_name(draft), size="xs", w=300,
        inputProps={"maxLength": LONGEST_NAME},
    )  # fmt: skip
    label = "Confirm and draw the map" if inferred else "Draw the map"
    return [
        html.P("Is this your cohort?", className="eyebrow"),
        html.H2(loaded.summary, id="echo"),
        html.P(f"{used}: {', '.join(named)}" if named else "No column can be a variable, so the map will not fork."),
        *([html.H3("Worked out from the data: please check"), html.Ul(inferred, id="inferences")] if inferred else []),
        html.Div([name, html.Button(label, id="draft-finish", className="button primary")], className="finish"),
    ]


@callback(Input("draft-answer", "data"), State(ADDRESS, "data"), prevent_initial_call=True)
def take_answer(request: Params | None, address: Params) -> None:
    if request:
        answer(address, request["changes"])


@callback(
    Output("draft-unanswered", "children"), Input("draft-continue", "n_clicks"), State({"choice": ALL}, "value"),
    State(ADDRESS, "data"), prevent_initial_call=True,
)  # fmt: skip
def take_several(clicks: int | None, meanings: list[str | None], address: Params) -> str:
    doubt = drafts.open_draft(str(address.get("draft"))).attempt()
    if not clicks or not isinstance(doubt, Ambiguity):
        return ""

    def meaning(*wanted: str) -> list[str]:
        return [choice.value for choice, given in zip(doubt.choices, meanings, strict=True) if given in wanted]

    if not all(meanings):
        return "Give an answer on every line."
    if not (chosen := meaning("death", "yes")):
        return "At least one value must mean death." if doubt.option == "event_value" else "Read at least one."
    answer(address, {doubt.option: chosen} | ({"competing": meaning("competing")} if meaning("competing") else {}))
    return ""


@callback(
    Input("draft-finish", "n_clicks"), State("draft-name", "value"), State(ADDRESS, "data"),
    running=[(Output("draft-finish", "disabled"), True, False)], prevent_initial_call=True,
)  # fmt: skip
def finish(clicks: int | None, name: str, address: Params) -> None:
    if clicks:
        announce(**address_of(drafts.finish(str(address.get("draft")), name)), path="/")


@callback(Input("draft-discard", "data"), State(ADDRESS, "data"), prevent_initial_call=True)
def discard(request: Params | None, address: Params) -> None:
    if request:
        drafts.discard(str(address.get("draft")))
        announce(draft=None)
