"""The strip in which a tour is started and made. It is no dialog, so the pages above it stay in use."""

from typing import Any

from dash import html

from components.forms import controls
from components.forms.controls import named
from components.runtime.actions import Done, action, message_slot
from components.runtime.address import Form, Params, go_button
from components.runtime.context import page_of
from components.runtime.state import State, read_state
from components.shell import tour, tour_slides
from components.state.maps import map_of, nodes_of, study_of
from components.state.tab import keep, kept
from survpath.errors import DataError
from survpath.workspace import tours
from survpath.workspace.studies import opening_example
from survpath.workspace.tour_steps import LONGEST_TITLE, LONGEST_WORDS, TourStep

_FORM = Form.lasting("tour")
_OPEN, _CLOSED = _FORM.holding(is_open=True), _FORM.holding()
_MESSAGE = "tour-message"
_NO_PATIENT = "A step never holds a patient: where this page shows any, they are those that the tab has at the time."


def opener(state: State) -> html.Button:
    is_open = bool(_FORM.values(state))
    marked: dict[str, Any] = {"aria-expanded": str(is_open).lower()}
    changes = _CLOSED if is_open else _OPEN | {"tour": None, "fit": None}
    return go_button("Tour", changes, id="open-tour", **marked)


def strip(state: State) -> html.Section | None:
    if not _FORM.values(state):
        return None
    steps, is_the_papers = tour.steps_of(state), tour.has_the_papers(state.study)
    if steps:
        start = go_button("Start the tour", tour.address_of(state, 1) | _CLOSED, "button primary", autoFocus=True)
    else:
        example = tour.address_of(read_state({"study": opening_example()}), 1)
        start = go_button("Take the liver cancer tour", example | _CLOSED, autoFocus=True)
    back: dict[str, Any] = {"data-then-focus": "open-tour"}
    head = [
        html.H2("The paper's example" if is_the_papers else "Your tour"),
        start,
        add.button("Add this view", "button add-step"),
        tour_slides.save.button("Save as slides") if steps else None,
        html.Span(_hint(state), className="hint"),
        go_button("Close", _CLOSED, "link push", keys="Escape", **named("Close the tour's steps"), **back),
    ]
    cards = [_card(state, number, step, len(steps)) for number, step in enumerate(steps, 1)]
    parts = [html.Div(head, className="tour-head"), message_slot(_MESSAGE), html.Ol(cards) if cards else None]
    return html.Section(parts, id="tour-steps", **named("The tour's steps"))


@action(_MESSAGE)
def add(state: State) -> Params | Done:
    step = tours.checked_step(title=_title(state)[:LONGEST_TITLE], path=state.path, view=dict(state.address))
    changes = {"study": tours.add_step(study_of(state), step)} | _OPEN
    if kept(state):
        changes |= keep()  # the tab's patient follows an example to its copy
    may_show_patients = state.path in ("/patient", "/clinic") or (kept(state) and state.path != "/")
    return Done(changes, _NO_PATIENT) if may_show_patients else changes


@action(_MESSAGE)
def reword(state: State, step: str, field: str, value: str) -> Params:
    return {"study": tours.reword_step(study_of(state), step, **{field: value})}


@action(_MESSAGE)
def move(state: State, step: str, places: int) -> Params:
    return {"study": tours.move_step(study_of(state), step, places)}


@action(_MESSAGE)
def delete(state: State, step: str) -> Done:
    study = study_of(state)
    position = tours.position_of(list(study.record.tour), step)
    gone = study.record.tour[position]
    undo = put_back.request(step=gone.model_dump(mode="json"), position=position)
    return Done({"study": tours.delete_step(study, step)}, f"Deleted the step “{gone.title}”.", undo)


@action(_MESSAGE)
def put_back(state: State, step: Params, position: int) -> Params:
    return {"study": tours.add_step(study_of(state), tours.checked_step(**step), position)}


def _hint(state: State) -> str:
    try:
        is_example = study_of(state).is_example
    except DataError:
        return ""  # the page says what is wrong
    if is_example:
        return "Adding a view starts your own tour, in your own copy of the example."
    return "Go to any view and add it. The steps and your words are saved, and exported, with the study."


def _title(state: State) -> str:
    page = page_of(state)
    if state.path != "/" or not state.nodes:
        return f"{page.title}: {tab}" if (tab := page.tab_name(state)) else page.title
    model = map_of(state)
    return ", ".join(map(model.phrases.title, nodes_of(model, state.nodes))) or page.title


def _card(state: State, number: int, step: TourStep, count: int) -> html.Li:
    address = tour.address_of(state, number)
    if tour.has_the_papers(state.study):
        return html.Li(go_button(f"{number} · {step.title}", address | _CLOSED, "link"), className="fixed")

    def box(field: str, label: str, longest: int) -> Any:
        tie = reword.tie(getattr(step, field), step=step.id, field=field)
        return controls.text_box(None, tie, placeholder=label, maxLength=longest, **named(f"{label}, step {number}"))

    def arrow(sign: str, way: str, places: int) -> html.Button:
        # Not `disabled`, which would take the keyboard's place away.
        marked: dict[str, Any] = {} if 1 <= number + places <= count else {"aria-disabled": "true"}
        pressed = move.on_click(step=step.id, places=places)
        described = named(f"Move step {number} {way}")
        return html.Button(sign, className="link remove", type="button", **described, **marked, **pressed)

    tools = [
        go_button(f"Show step {number}", address | {"tour": None}, "link"),
        arrow("←", "earlier", -1),
        arrow("→", "later", 1),
        delete.button("×", "link remove", f"Delete step {number}", step=step.id),
    ]
    boxes = [box("title", "Title", LONGEST_TITLE), box("words", "What to say", LONGEST_WORDS)]
    return html.Li([html.Div(tools, className="tour-tools"), *boxes], key=step.id)
