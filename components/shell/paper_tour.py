"""The tour that the liver cancer examples come with: the paper's example, in words computed from the data."""

from collections.abc import Callable

from components.runtime.address import Params
from components.runtime.state import State
from components.state.maps import map_of, opening_node, with_siblings
from components.state.questions import compare_question, treatment_question
from survpath import formatting
from survpath.cohort.conditions import all_in_words
from survpath.paths.base import Map
from survpath.paths.exits import Exit
from survpath.paths.settings import PUBLISHED
from survpath.workspace.tour_steps import TourStep

_WHOLE_MAP = {"unfolded": True, "fit": True}
_MANY_AND_LARGE = [
    {"column": "Amount.of.Hepatic.Lesions", "operator": ">", "value": 3},
    {"column": "Largest.Diameter.of.Hepatic.Lesions", "operator": ">", "value": 70},
]


def _the_map(model: Map, _state: State) -> str:
    cohort = model.cohort
    return (
        f"{formatting.count(cohort.n_patients, 'patient')} with liver cancer, seen {len(cohort.visits):,} times. Every "
        f"{model.settings.period:.0f} days, a group is split if a finding separates its survival from then on. "
        f"The paper's settings give {len(model.tree) - 1} nodes after the first card; blue is a good outlook, "
        "red a poor one."
    )


def _first_fork(model: Map, _state: State) -> str:
    nodes, phrases = with_siblings([opening_node(model)]), model.phrases
    sides = [
        f"{phrases.rule(node)}: {formatting.count(len(node.group), 'patient')}, {phrases.survival(node.group.curve)}."
        for node in nodes
    ]
    if not model.cohort.simulated:
        sides.append("These are the paper's nodes 24 and 36.")
    return " ".join(sides)


def _comparison(model: Map, state: State) -> str:
    return compare_question(model, state).answer(model).finding


def _resection(model: Map, state: State) -> str:
    result = treatment_question(model, state).answer(model)
    treated, others = result.arms
    return f"In node {result.node.name}, {len(treated):,} had a resection and {len(others):,} did not. {result.finding}"


def _embolization(model: Map, state: State) -> str:
    result = treatment_question(model, state).answer(model)
    moves = result.transitions
    treated, others = (formatting.percent(shares[0].value) for shares in moves.shares[:2])
    died, censored, missed = (
        moves.counts[:, moves.kinds.index(kind)].sum() for kind in (Exit.DIED, Exit.CENSORED, Exit.NO_VISIT)
    )
    return (
        f"In node {result.node.name}, {treated} of those who had embolization went on to “{moves.labels[0]}”, "
        f"against {others} of the others. What the paper calls missing follow-up is three fates. In both arms "
        f"together, {died:,} died, {censored:,} left follow-up and {missed:,} missed the visit."
    )


def _personalised(model: Map, _state: State) -> str:
    root, condition = model.tree[0], all_in_words(model.start, model.cohort, mid_sentence=True)
    return (
        f"{formatting.count(len(root.group), 'patient')} had {condition} at a visit within a slice. Restarting each at "
        f"the first such visit gives a map of {len(model.tree) - 1} nodes for this condition: "
        f"{model.phrases.survival(root.group.curve)} overall."
    )


def _step(step_id: str, title: str, path: str, view: Params) -> TourStep:
    return TourStep(id=step_id, title=title, path=path, view={**PUBLISHED, **view})


STEPS = (
    _step("map", "The map", "/", _WHOLE_MAP),
    _step("fork", "The first fork", "/", {"unfolded": True, "toggled": "1A,1B"}),
    _step("comparison", "Comparing two nodes", "/compare", {}),
    _step("resection", "Resection", "/treatments", {"treatment": "Resection", "view": "arms"}),
    _step("embolization", "Embolization", "/treatments", {"treatment": "Embolization", "view": "followed"}),
    _step("personalised", "A personalised map", "/", {"start": _MANY_AND_LARGE, **_WHOLE_MAP}),
)
_WORDS: dict[str, Callable[[Map, State], str]] = {
    "map": _the_map,
    "fork": _first_fork,
    "comparison": _comparison,
    "resection": _resection,
    "embolization": _embolization,
    "personalised": _personalised,
}


def words(step: TourStep, at_step: State) -> str:
    return _WORDS[step.id](map_of(at_step), at_step)
