"""Profiles: which combinations of findings occur together, and how do they fare?"""

from typing import Any

from dash import html, register_page

from components.charts.exhibit import exhibit_panel
from components.charts.profile_cards import ranking_card
from components.layout.widgets import notice
from components.layout.workbench import current_view, finding, own_cautions, problem, view_tabs, workbench
from components.runtime.address import go_button, link
from components.runtime.page import FastLayout
from components.runtime.parts import part
from components.runtime.state import State
from components.state.maps import study_of
from components.state.profiles import (
    PATH,
    association_of,
    comparison_link,
    drawn_of,
    map_link,
    patients_of,
    profile_of,
    profile_param,
    profiles_of,
    ranking_of,
    rules_of,
)
from pages.profiles_parts import profile_form
from survpath.compare.specs import EveryoneElse
from survpath.concepts.profiles import Profile
from survpath.errors import DataError
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.profiles import (
    lattice_exhibits,
    profile_arm_exhibits,
    profile_exhibits,
    ranking_exhibits,
    remarks,
    rule_exhibits,
    summary,
)
from survpath.report.questions import CompareQuestion, Question

_SCALE_PARAMS = ("profile_slice", "bands", "left_out", "with_treatments")
_LIST_PARAMS = ("min_size", "order", "search", "drawn")
_OWN_PARAMS = (*_SCALE_PARAMS, *_LIST_PARAMS, "profile", "picked", "treatment", "combined", "against")
_VIEWS = {
    "explore": "Explore",
    "survival": "Survival",
    "treatments": "Treatments",
    "patients": "Patients",
    "ranking": "Ranking",
    "rules": "Rules",
    "whole": "Whole diagram",
}
_OF_EVERYONE = "This list covers all the patients at this visit, not only the profile above."
_PURPOSE = (
    "Which findings occur together, and how do those patients fare? Add findings one by one to see. Among so many "
    "profiles some stand out by chance, so their figures are tempered and can differ from the map's. Open a card to "
    "see both."
)
_CARDS = {
    "explore": ["neighbours"],
    "survival": ["profile-curves", "profile-survival"],
    "treatments": [
        "crude",
        "weighted",
        "treatment-mix",
        "weighted-all-causes",
        "arm-survival",
        "other-treatments",
        "balance",
    ],
    "patients": ["profile-patients"],
    "rules": ["rules"],
    "whole": ["all-profiles"],
}


def view(state: State) -> html.Div:
    return workbench("Profile", [_choices(state)], _results(state))


def exhibits(state: State) -> Exhibits:
    view, profile = current_view(_VIEWS, state), profile_of(state)[0]
    if view == "ranking":
        return ranking_exhibits(ranking_of(state), state.order, state.search)
    if view == "rules":
        return rule_exhibits(profile.among, rules_of(state))
    if view == "patients":
        return {"profile-patients": lambda: patients_of(state)}
    if view == "whole":
        return lattice_exhibits(drawn_of(state), current=profile)
    by_arm = profile_arm_exhibits(profile, association_of(state)) if _has_arms(profile, view) else {}
    return profile_exhibits(profile) | by_arm


def questions(state: State) -> list[Question]:
    profile = profile_of(state)[0]
    return [CompareQuestion.checked(groups=[profile.spec, EveryoneElse()])] if _has_others(profile) else []


register_page(__name__, path=PATH, name="Profiles", order=5, layout=FastLayout(view, exhibits, questions))


@part
def _choices(state: State) -> html.Div | None:
    try:
        return html.Div(profile_form.choices(profiles_of(state)), id="profile-choices", className="stack")
    except DataError:
        return None  # the results say what is wrong


@part
def _results(state: State) -> Any:
    view = current_view(_VIEWS, state)
    try:
        profile, stale = profile_of(state)
    except DataError as error:
        return problem(str(error), dict.fromkeys(_OWN_PARAMS))
    head = finding(summary(profile), remarks(profile), _actions(profile))
    if not profile.chosen:
        head.append(html.P(_PURPOSE, id="purpose"))
    if stale:
        forget = go_button("Remove", profile_param(profile), "link")
        reason = "Not applied, as it is not a finding that divides the patients at this visit and with these bands"
        head.append(notice([f"{reason}: {'; '.join(stale)}. ", forget], "caution"))
    try:
        cards = _cards(state, profile, view)
    except DataError as error:
        cards = [problem(str(error), dict.fromkeys(["min_size", "treatment", "combined", "against"]))]
    options = html.Div(profile_form.view_options(profile.among, view, state), className="profile-options")
    endpoint = study_of(state).cohort.endpoint
    views = _VIEWS if endpoint.counts_deaths else _VIEWS | {"survival": endpoint.title}
    return [head, view_tabs(views, view), options, html.Div(cards, id="profile-cards", className="exhibits")]


def _cards(state: State, profile: Profile, view: str) -> list[Any]:
    scope = [_OF_EVERYONE] if profile.chosen else []
    if view == "ranking":
        ranking = ranking_of(state)
        table = ranking_card(ranking, state.order, state.search)
        return [_answer(ranking.finding, [*scope, *ranking.cautions]), table]
    found = exhibits(state)
    cards: list[Any] = [exhibit_panel(found, key, half=key in ("crude", "weighted")) for key in _CARDS[view]]
    if view == "rules":
        rules = rules_of(state)
        cards.insert(0, _answer(rules.finding, [*scope, *rules.cautions]))
    elif _has_arms(profile, view):
        result = association_of(state)
        cards.insert(2, _answer(result.finding, own_cautions(result.cautions, result.phrases)))
    elif view == "treatments" and not profile.among.cohort.treatments.size:
        cards.append(_answer("This cohort has no treatment column.", []))
    return cards


def _answer(sentence: str, cautions: list[str]) -> html.Div:
    parts = [html.P(html.Strong(sentence)), html.Ul([html.Li(each) for each in cautions], className="notes hint")]
    return html.Div(parts, className="profile-answer")


def _actions(profile: Profile) -> html.Div | None:
    if not _has_others(profile):
        return None
    actions = [link("Compare with everyone else", "/compare", comparison_link(profile), "button")]
    if not profile.among.model.start:
        actions.append(link("Map these patients", "/", map_link(profile), "button"))
    return html.Div(actions, className="actions profile-actions")


def _has_others(profile: Profile) -> bool:
    return 0 < len(profile) < len(profile.among.everyone)


def _has_arms(profile: Profile, view: str) -> bool:
    return view == "treatments" and len(profile) > 0 and profile.among.cohort.treatments.size > 0
