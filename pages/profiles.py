"""Profiles: which combinations of findings occur together, and how do they fare?"""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, html, no_update

from components import profile_form
from components import profile_view as asked
from components.address import ADDRESS, Params, Watch, go_button, link
from components.downloads import FILE, download
from components.exhibit import exhibit_card
from components.page import Page
from components.profile_cards import ranking_card
from components.view import MAP_PARAMS
from components.widgets import notice, static
from components.workbench import current_view, finding, problem, view_tabs, workbench
from survpath.compare.specs import EveryoneElse
from survpath.concepts.implications import profile_rules
from survpath.concepts.profiles import Profile
from survpath.errors import DataError
from survpath.report import profile_exhibits as shown
from survpath.report.context_files import context_file
from survpath.report.exhibits import Exhibits
from survpath.report.questions import CompareQuestion, Question
from survpath.workspace.studies import Study

_CHOICES = Watch("profile-choices", [*MAP_PARAMS, *asked.SCALE_PARAMS])
_OPTIONS = Watch("profile-options", [*MAP_PARAMS, *asked.SCALE_PARAMS, "view"])
_WATCH = Watch("profiles", [*MAP_PARAMS, *asked.PROFILE_PARAMS, "view"])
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
_CARDS = {
    "explore": ["neighbours"],
    "survival": ["profile-curves", "profile-survival"],
    "treatments": ["treatment-mix", "crude", "weighted", "arm-survival", "other-treatments", "balance"],
    "patients": ["profile-patients"],
    "rules": ["rules"],
    "whole": ["all-profiles"],
}


def layout(_study: Study) -> html.Div:
    choices = [html.Div(id="profile-choices", className="stack"), *_CHOICES.stores()]
    results = [
        html.Div(id="profile-head"),
        html.Div(id="profile-options", className="profile-options"),
        html.Div(id="profile-cards", className="exhibits"),
        *_OPTIONS.stores(),
        *_WATCH.stores(),
    ]
    return workbench("Profile", choices, results)


def exhibits(params: Params) -> Exhibits:
    view, profile = current_view(_VIEWS, params), asked.profile_of(params)[0]
    if view == "ranking":
        return shown.ranking_exhibits(asked.ranking_of(params), asked.order_of(params), str(params.get("search", "")))
    if view == "rules":
        return shown.rule_exhibits(profile.among, profile_rules(profile.among, asked.min_size_of(params)))
    if view == "whole":
        return shown.lattice_exhibits(asked.drawn_of(params), current=profile)
    by_arm = shown.profile_arm_exhibits(profile, asked.association_of(params)) if _has_arms(profile, view) else {}
    return shown.profile_exhibits(profile) | by_arm


def questions(params: Params) -> list[Question]:
    profile = asked.profile_of(params)[0]
    return [CompareQuestion.checked(groups=[profile.spec, EveryoneElse()])] if _has_others(profile) else []


PAGE = Page(asked.PATH, "Profiles", layout, exhibits, questions)


@callback(Output("profile-choices", "children"), _CHOICES.input)
def offer_choices(params: Params) -> Any:
    try:
        return profile_form.choices(asked.profiles_of(params))
    except DataError:
        return no_update  # the results say what is wrong


@callback(Output("profile-options", "children"), _OPTIONS.input)
def offer_options(params: Params) -> Any:
    try:
        return profile_form.view_options(asked.profiles_of(params), current_view(_VIEWS, params))
    except DataError:
        return None


@callback(
    Output("profile-head", "children"),
    Output("profile-cards", "children"),
    _WATCH.input,
    running=[(Output("profile-cards", "className"), "exhibits working", "exhibits")],
)
def show_profile(params: Params) -> tuple[Any, Any]:
    view = current_view(_VIEWS, params)
    try:
        profile, stale = asked.profile_of(params)
    except DataError as error:
        return problem(str(error), dict.fromkeys(asked.PROFILE_PARAMS)), None
    head = finding(shown.summary(profile), shown.remarks(profile), _actions(profile))
    if stale:
        forget = go_button("Remove", asked.profile_param(profile), "link")
        said = "Not applied, as it is not a finding that divides the patients at this visit and with these bands"
        head.append(notice([f"{said}: {'; '.join(stale)}. ", forget], "caution"))
    try:
        cards = _cards(params, profile, view)
    except DataError as error:
        cards = [problem(str(error), dict.fromkeys(["min_size", "treatment", "combined", "against"]))]
    return static([*head, view_tabs(_VIEWS, view)]), cards


@callback(
    Output(FILE, "data", allow_duplicate=True),
    Input({"context": ALL}, "n_clicks"),
    State(ADDRESS, "data"),
    prevent_initial_call=True,
)
def save_context(clicks: list[int | None], address: Params) -> Any:
    if not any(clicks):
        return no_update
    kind = ctx.triggered_id["context"]
    return download(context_file(asked.profiles_of(address).context, kind), f"survpath-findings.{kind}")


def _cards(params: Params, profile: Profile, view: str) -> list[Any]:
    if view == "ranking":
        ranking = asked.ranking_of(params)
        table = ranking_card(ranking, asked.order_of(params), str(params.get("search", "")))
        return [_answer(ranking.finding, [_OF_EVERYONE] * bool(profile.chosen) + ranking.cautions), table]
    found = exhibits(params)
    cards: list[Any] = [exhibit_card(found, key, half=key in ("crude", "weighted")) for key in _CARDS[view]]
    if view == "rules":
        rules = profile_rules(profile.among, asked.min_size_of(params))
        cards.insert(0, _answer(rules.finding, [_OF_EVERYONE] * bool(profile.chosen) + rules.cautions))
    elif _has_arms(profile, view):
        result = asked.association_of(params)
        cards.insert(1, _answer(result.finding, [c for c in result.cautions if c not in result.phrases.cautions]))
    elif view == "treatments" and not profile.among.cohort.treatments.size:
        cards.append(_answer("This cohort has no treatment column.", []))
    return cards


def _answer(sentence: str, cautions: list[str]) -> html.Div:
    parts = [html.P(html.Strong(sentence)), html.Ul([html.Li(each) for each in cautions], className="notes hint")]
    return html.Div(static(parts), className="profile-answer")


def _actions(profile: Profile) -> html.Div | None:
    if not _has_others(profile):
        return None
    actions = [link("Compare with everyone else", "/compare", asked.comparing(profile), "button")]
    if not profile.among.model.start:
        actions.append(link("Map these patients", "/", asked.personalising(profile), "button"))
    return html.Div(actions, className="actions profile-actions")


def _has_others(profile: Profile) -> bool:
    return 0 < len(profile) < len(profile.among.everyone)


def _has_arms(profile: Profile, view: str) -> bool:
    return view == "treatments" and len(profile) > 0 and profile.among.cohort.treatments.size > 0
