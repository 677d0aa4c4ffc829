"""The Validate page's view of the test sets."""

import math
import re
from typing import Any

from dash import html

from components.charts.exhibit import exhibit_panel
from components.layout.widgets import notice
from components.layout.workbench import finding, lead, own_cautions
from components.runtime.address import go_button
from components.runtime.state import State
from components.state.maps import study_of
from components.state.validations import sets_job, sets_of
from pages.validate_parts import division_form, headline, other_studies_form
from pages.validate_parts.reading import current_part, part_buttons, reading
from survpath.cohort.sets import Sets
from survpath.errors import DataError
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.sets import membership_exhibits, set_legend, sets_exhibits
from survpath.validate.differences import STAGING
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
    "scores": ("sets-scores", "sets-differences", "sets-staging"),
    "calibration": (r"set-\d+-.*",),
    "baseline": ("sets-sizes", "sets-baseline", r"sets-flow.*"),
    "map": (r"sets-map.*",),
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


def results(state: State, scores: SetScores | None) -> list[Any]:
    state.watch_files()
    other = other_studies_form.on_view(state)
    if division_form.is_open(state) and other is None:
        return [*finding(_INVITATION, [], None), html.Div(_preview(state), className="exhibits")]
    result = sets_of(state, scores)
    assert result is not None
    if other:
        return lead([], _reading(result), [other_studies_form.matching(state, other, result.plan.staging)], beside=0)
    part = current_part(_PARTS, state)
    cards = _cards(sets_exhibits(result, state.metric), part)
    if part != "scores":  # the large figures are scores, and these exhibits need the whole width
        return [part_buttons(_PARTS, state), *lead([], _reading(result), cards, beside=0)]
    hint = html.P(_ASK_FOR_STAGING, className="hint") if result.scores and not result.plan.staging else None
    return [
        part_buttons(_PARTS, state),
        *lead(headline.of_sets(result, state.metric), [*_reading(result), hint], cards),
    ]


def _reading(result: SetsValidation) -> list[Any]:
    cautions = own_cautions(result.cautions, result.model.phrases)
    pressing = [*result.problems.values(), *(words for each in result.sets for words in each.cautions)]
    shown = [caution for caution in cautions if caution.endswith(tuple(pressing))]
    rest = [result.design, *(caution for caution in cautions if caution not in shown)]
    is_scored = result.scores or result.found.problems
    sentence = result.finding if is_scored else "How does the map do on the test patients?"
    return reading(sentence, [*shown, *_without_staging(result)], rest)


def _without_staging(result: SetsValidation) -> list[str]:
    return [
        f"{name} is not set against {result.model.cohort.label(staging).text}. Check that its columns are matched."
        for name, each in result.tests.items()
        for staging in result.plan.staging
        if math.isnan(each.score(STAGING + staging).value)
    ]


def _cards(found: Exhibits, part: str) -> list[Any]:
    keys = [key for pattern in _CARDS[part] for key in found if re.fullmatch(pattern, key)]
    return [exhibit_panel(found, key, half=key.endswith(("smooth-calibration", "decision-curves"))) for key in keys]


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
