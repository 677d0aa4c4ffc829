"""Playing a study's tour. Each step is an address, so the pages need know nothing of it."""

from collections.abc import Sequence
from typing import Any

from dash import html

from components.forms.controls import named
from components.layout.narration import narration, step_buttons
from components.runtime.address import Params, go_button
from components.runtime.parts import part
from components.runtime.state import State, read_state
from components.shell import paper_tour
from components.state.maps import study_of
from survpath.errors import DataError
from survpath.workspace.studies import REAL_HCC, SIMULATED_HCC
from survpath.workspace.tour_steps import TourStep

# Parameters that change no figure on the page. Any other takes the view away from the step's words.
_BESIDE_THE_POINT = {"fresh", "tab", "files_version", "fit", "layout", "panel", "present", "report"}
_LEFT = "You have changed the view. Look around, then return to this step or go on."


def has_the_papers(study: str) -> bool:
    return study in (REAL_HCC, SIMULATED_HCC)


def steps_of(state: State) -> Sequence[TourStep]:
    try:
        return paper_tour.STEPS if has_the_papers(state.study) else study_of(state).record.tour
    except DataError:
        return ()  # the page says what is wrong


def address_of(state: State, number: int) -> Params:
    """The change of address that shows a step, counted from 1. The report's contents stay."""
    step = steps_of(state)[number - 1]
    place = {"study": state.study, "path": step.path}
    return place | step.view | {"report": list(state.report), "tour": number, "fresh": True}


def bar(state: State) -> Any:
    number = state.tour_step
    if number is None or not 1 <= number <= len(steps_of(state)):
        return None
    return _bar(state, number, is_on_step=_shows(state, address_of(state, number)))


def _shows(state: State, address: Params) -> bool:
    """Whether the view is still the one that a step's words describe."""
    names = {*state.address, *address} - _BESIDE_THE_POINT
    if address.get("fit"):
        names.discard("node")  # the words are about the whole map, whichever node is open
    return all(state.address.get(name) == address.get(name) for name in names)


@part
def _bar(state: State, number: int, *, is_on_step: bool) -> html.Section:
    steps = steps_of(state)
    step, address = steps[number - 1], address_of(state, number)
    back = address_of(state, number - 1) if number > 1 else None
    onward = address_of(state, number + 1) if number < len(steps) else None
    buttons = [
        None if is_on_step else go_button("Return to this step", address),
        *step_buttons(back, onward, {"tour": None, "fit": None}, "End the tour"),
    ]
    words = words_of(step, read_state(address)) if is_on_step else _LEFT
    parts = narration(f"{number} of {len(steps)} · {step.title}", words, buttons)
    return html.Section(parts, id="tour", className="narration", **named("Tour"))


def words_of(step: TourStep, at_step: State) -> str:
    try:
        return paper_tour.words(step, at_step) if has_the_papers(at_step.study) else step.words
    except DataError:
        return ""  # the page says what is wrong
