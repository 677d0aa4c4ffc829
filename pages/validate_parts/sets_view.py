"""The Validate page's view of the test sets."""

from typing import Any

from dash import html

from components.charts.exhibit import exhibit_panel
from components.forms import controls
from components.layout.widgets import figure_tile, notice, swatch
from components.layout.workbench import finding, own_cautions
from components.runtime.address import go_button
from components.runtime.state import State
from components.state.maps import study_of
from components.state.validations import sets_job, sets_of
from pages.validate_parts import division_form, other_studies_form
from survpath import formatting
from survpath.cohort.division import DERIVATION
from survpath.cohort.sets import Sets
from survpath.errors import DataError
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.sets import membership_exhibits, set_legend, sets_exhibits
from survpath.validate.later import split_dates
from survpath.validate.sets_results import SetScores, SetsValidation
from survpath.workspace.jobs import Job

VIEW = "sets"
_PARTS = {
    "scores": "Scores",
    "calibration": "Calibration by set",
    "baseline": "Table 1",
    "map": "On the map",
    "curves": "Curves by node",
}
_CARDS = {
    "scores": ("sets-differences", "sets-scores", "sets-staging"),
    "baseline": ("sets-sizes", "sets-baseline"),
    "curves": ("sets-curves", "sets-nodes"),
}
_INVITATION = "Hold some patients out. The map is then made from the rest, and tested on them."
_ASK_FOR_STAGING = "To see whether the map beats a staging system, choose its column under “Your own staging”."


def choices(state: State, scoring: list[Any]) -> list[Any]:
    """`scoring` are the page's own fields."""
    study = study_of(state)
    fields = [*division_form.panel(state), *other_studies_form.panel(state)]
    if study.has_tests:
        return [*fields, html.H2("Compare with"), *scoring]
    if split_dates(study.cohort):
        fields.append(
            go_button("Only try the later years, without dividing", {"view": "outside", "test": None}, "link")
        )
    return fields


def job(state: State) -> Job[SetScores] | None:
    """None while the sets are being made or matched, since every step of that would start another."""
    is_settled = not division_form.is_open(state) and other_studies_form.on_view(state) is None
    return sets_job(state) if is_settled else None


def exhibits(state: State, scores: SetScores | None) -> Exhibits:
    if division_form.is_open(state):
        return {"sets-sizes": membership_exhibits(division_form.preview(state))["sets-sizes"]}
    result = sets_of(state, scores)
    return sets_exhibits(result, state.metric) if result else {}


def results(state: State, scores: SetScores | None) -> tuple[list[Any], list[Any]]:
    """The finding, and the cards."""
    state.watch_files()
    other = other_studies_form.on_view(state)
    if division_form.is_open(state) and other is None:
        return finding(_INVITATION, [], None), _preview(state)
    result = sets_of(state, scores)
    assert result is not None
    head = _finding(result)
    if other:
        return head, [other_studies_form.matching(state, other, result.plan.staging)]
    part = state.sets_part if state.sets_part in _PARTS else next(iter(_PARTS))
    buttons = [go_button(words, {"part": key}, pressed=key == part) for key, words in _PARTS.items()]
    parts = html.Div(buttons, className="segments", role="group", **controls.named("What to show of the sets"))
    top = [html.Div(_tiles(result), id="set-tiles", className="tiles across"), html.Div(parts, className="across")]
    return head, [*top, *_cards(result, part, state)]


def _finding(result: SetsValidation) -> list[Any]:
    """What changes the reading stands in view, and the rest is a click away."""
    cautions = own_cautions(result.cautions, result.model.phrases)
    pressing = [*result.problems.values(), *(words for each in result.sets for words in each.cautions)]
    shown = [caution for caution in cautions if caution.endswith(tuple(pressing))]
    rest = [result.design, *(caution for caution in cautions if caution not in shown)]
    more = html.Details([html.Summary("How this was done"), html.Ul(list(map(html.Li, rest)))], id="sets-notes")
    is_scored = result.scores or result.found.problems
    return [*finding(result.finding if is_scored else "How does the map do on the test patients?", shown, None), more]


def _tiles(result: SetsValidation) -> list[Any]:
    tiles = []
    for (name, colour), cohort in zip(set_legend(list(result.cohorts)), result.cohorts.values(), strict=True):
        scores, detail = result.scores.get(name), formatting.count(cohort.n_patients, "patient")
        figure = f"C {formatting.fixed(scores.score().value, 2)}" if scores else formatting.BLANK
        tiles.append(
            figure_tile([swatch(colour), name], figure, f"{detail}, cross-validated" if name == DERIVATION else detail)
        )
    return tiles


def _cards(result: SetsValidation, part: str, state: State) -> list[Any]:
    found = sets_exhibits(result, state.metric)
    if part == "calibration":
        keys = [key for key in found if key.startswith("set-")]
        return [exhibit_panel(found, key, half=key.endswith(("calibration", "curves"))) for key in keys]
    keys = [key for key in found if key.startswith("sets-map")] if part == "map" else list(_CARDS[part])
    cards: list[Any] = [exhibit_panel(found, key) for key in keys]
    if part == "scores" and result.scores and not result.plan.staging:
        cards.insert(0, html.P(_ASK_FOR_STAGING, className="hint across"))
    return cards


def _preview(state: State) -> list[Any]:
    try:
        sets = division_form.preview(state)
    except DataError as error:
        return [html.Div(notice(str(error), "caution"), id="division-preview", className="across")]
    return [_share_bar(sets), exhibit_panel(membership_exhibits(sets), "sets-sizes")]


def _share_bar(sets: Sets) -> html.Div:
    parts = [
        html.Div([html.B(f"{sets.sizes[name]:,}"), name], style={"flexGrow": sets.sizes[name], "background": colour})
        for name, colour in set_legend(list(sets.descriptions))
    ]
    return html.Div(parts, id="division-preview", className="set-bar across")
