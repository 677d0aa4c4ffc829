"""A guided walk through the paper's example. Each step is an address, and its words are computed from the data."""

from collections.abc import Callable
from typing import NamedTuple

from dash import html

from components.address import Params, go_button
from components.controls import named
from components.markup import part
from components.questions import compare_question, treatment_question
from components.view import map_of, opening_node, with_siblings
from survpath import text
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.fates import Exit
from survpath.paths.settings import PUBLISHED
from survpath.workspace.studies import REAL_HCC, SIMULATED_HCC, opening_example

_WHOLE_MAP = {"node": "root", "unfolded": True, "fit": True}
_MANY_AND_LARGE = [
    {"column": "Amount.of.Hepatic.Lesions", "operator": ">", "value": 3},
    {"column": "Largest.Diameter.of.Hepatic.Lesions", "operator": ">", "value": 70},
]


class _Step(NamedTuple):
    title: str
    address: Params
    words: Callable[[Map, Params], str]


def _the_map(model: Map, _address: Params) -> str:
    cohort = model.cohort
    return (
        f"{text.count(cohort.n_patients, 'patient')} with liver cancer, seen {len(cohort.visits):,} times. Every "
        f"{model.settings.period:.0f} days, each group is split on the finding that best separates survival from then "
        f"on. The paper's settings give {len(model.tree) - 1} nodes; blue is a good outlook, red a poor one."
    )


def _first_fork(model: Map, _address: Params) -> str:
    nodes, phrases = with_siblings([opening_node(model)]), model.phrases
    sides = [
        f"{phrases.rule(node)}: {text.count(len(node.group), 'patient')}, {phrases.survival(node.group.curve)}."
        for node in nodes
    ]
    return " ".join([*sides, *([] if model.cohort.simulated else ["These are the paper's nodes 24 and 36."])])


def _comparison(model: Map, address: Params) -> str:
    return compare_question(model, address).answer(model).finding


def _resection(model: Map, address: Params) -> str:
    result = treatment_question(model, address).answer(model)
    treated, others = result.arms
    return f"In node {result.node.name}, {len(treated):,} had a resection and {len(others):,} did not. {result.finding}"


def _embolization(model: Map, address: Params) -> str:
    moves = treatment_question(model, address).answer(model).transitions
    treated, others = (text.percent(shares[0].value) for shares in moves.shares[:2])
    died, censored, missed = (
        moves.counts[:, moves.kinds.index(kind)].sum() for kind in (Exit.DIED, Exit.CENSORED, Exit.NO_VISIT)
    )
    return (
        f"After embolization {treated} went on to “{moves.labels[0]}”, against {others} without it. "
        f"What the paper calls missing follow-up is three fates: {died:,} died, {censored:,} left follow-up and "
        f"{missed:,} missed the visit."
    )


def _personalised(model: Map, _address: Params) -> str:
    root = model.tree[0]
    return (
        f"{text.count(len(root.group), 'patient')} came to have many and large lesions. Restarting each at that "
        f"visit gives a map of {len(model.tree) - 1} nodes for this condition: "
        f"{model.phrases.survival(root.group.curve)} overall."
    )


_STEPS = (
    _Step("The map", {"path": "/", **_WHOLE_MAP}, _the_map),
    _Step("The first fork", {"path": "/"}, _first_fork),
    _Step("Comparing two nodes", {"path": "/compare"}, _comparison),
    _Step("Resection", {"path": "/treatments", "treatment": "Resection", "view": "arms"}, _resection),
    _Step("Embolization", {"path": "/treatments", "treatment": "Embolization"}, _embolization),
    _Step("A personalised map", {"path": "/", "start": _MANY_AND_LARGE, **_WHOLE_MAP}, _personalised),
)


def start_button() -> html.Button:
    return go_button("Tour", _address(0, opening_example()))


@part("study", "tour")
def bar(params: Params) -> html.Section | None:
    number, study = params.get("tour"), params.get("study")
    if study not in (REAL_HCC, SIMULATED_HCC) or not isinstance(number, int) or not 1 <= number <= len(_STEPS):
        return None
    step, address = _STEPS[number - 1], _address(number - 1, study)
    try:
        words = step.words(map_of(address), address)
    except DataError:
        return None  # the page says what is wrong
    buttons = [
        go_button("Back", _address(number - 2, study), keys="PageUp") if number > 1 else None,
        go_button("Next", _address(number, study), "button primary", keys="PageDown") if number < len(_STEPS) else None,
        go_button("End the tour", {"tour": None, "fit": None}),
    ]
    said = html.Div([html.H2(f"{number} of {len(_STEPS)} · {step.title}"), html.P(words)], role="status")
    return html.Section(
        [said, html.Div(buttons, className="actions")], id="tour", className="narration", **named("Tour")
    )


def _address(index: int, study: str) -> Params:
    return {"study": study, **PUBLISHED, **_STEPS[index].address, "tour": index + 1, "fresh": True}
