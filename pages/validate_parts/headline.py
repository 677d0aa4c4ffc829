"""The large figures that open each tab of the Validate page."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from dash import html

from components.layout.widgets import figure_tile, swatch
from survpath import formatting
from survpath.cohort.division import DERIVATION
from survpath.prognosis.calibration import Calibration
from survpath.prognosis.study import RegressorStudy
from survpath.report.exhibits.sets import set_legend
from survpath.report.exhibits.validation import GRADE_COLOURS
from survpath.report.exhibits.validation_words import in_points, metric_title, model_colour, model_name, two_decimals
from survpath.similar.ranking import Ranking
from survpath.similar.settings import METHODS
from survpath.stats.kaplan_meier import Estimate
from survpath.validate.differences import is_staging
from survpath.validate.results import Metric, Validation
from survpath.validate.sensitivity import Sensitivity
from survpath.validate.sets_results import SetsValidation
from survpath.validate.stability import FIRM, FRAGILE, Stability

_three_decimals = partial(formatting.fixed, decimals=3)
_COIN = "0.5 is a coin, and 1 is perfect"
_SCALES: dict[Metric, str] = {"brier": "lower is better", "placed": "of patients"}
_COMES_BACK = {
    "firm": f"at least {FIRM:.0%}",
    "uncertain": f"{FRAGILE:.0%} to {FIRM:.0%}",
    "fragile": f"under {FRAGILE:.0%}",
}


def of_accuracy(result: Validation, metric: Metric) -> list[html.Div]:
    """The subject, the user's staging systems, and the best of the other models."""
    scores = {model: result.score(model, metric) for model in result.models}
    scores = {model: score for model, score in scores.items() if not math.isnan(score.value)}
    if result.subject not in scores:
        return []
    details = {result.subject: f"{metric_title(result, metric)}; {_SCALES.get(metric, _COIN)}"}
    if metric != "placed":
        details |= {model: "Your own staging" for model in scores if is_staging(model)}
        if others := [model for model in scores if model not in details]:
            best = (min if metric == "brier" else max)(others, key=lambda model: scores[model].value)
            details[best] = "The best of the other models"
    write = formatting.percent if metric == "placed" else _three_decimals
    return [
        _tile([swatch(model_colour(result, model)), model_name(result, model)], scores[model], write, detail)
        for model, detail in details.items()
    ]


def of_calibration(result: Validation, slice: int) -> list[html.Div]:
    own = result.smooth_of(slice=slice)
    if own is None:
        return []
    return [
        _tile("Observed / expected", own.ratio, two_decimals, "1 is right; over 1, the risks are too low"),
        _tile("Calibration slope", own.slope, two_decimals, "1 is right; under 1, they are too extreme"),
        _tile("Mean error, in points", own.ici, in_points, "0 is right"),
    ]


def of_stability(result: Stability) -> list[html.Div]:
    grades: list[str] = [fork.grade for fork in result.forks]
    return [
        figure_tile(
            [swatch(GRADE_COLOURS[grade]), f"{grade.capitalize()} forks"],
            [str(grades.count(grade)), " ", html.Small(f"of {len(grades)}")],
            f"Come back in {share} of refits",
        )
        for grade, share in _COMES_BACK.items()
        if grades
    ]


def of_sensitivity(result: Sensitivity) -> list[html.Div]:
    if not (result.forks and result.variants):
        return []
    holding = sum(fork.outcome == "holds" for fork in result.forks)
    figure = [str(holding), " ", html.Small(f"of {len(result.forks)}")]
    detail = f"Under {formatting.count(len(result.variants), 'other choice')} of analysis"
    return [figure_tile("Forks that hold throughout", figure, detail)]


def of_sets(result: SetsValidation, metric: Metric) -> list[html.Div]:
    """The map's score in each set; until there is one, the set's size."""
    metric = "harrell" if metric == "placed" else metric
    tiles = []
    for (name, colour), cohort in zip(set_legend(list(result.cohorts)), result.cohorts.values(), strict=True):
        label, size = [swatch(colour), name], formatting.count(cohort.n_patients, "patient")
        if scores := result.scores.get(name):
            detail = f"{metric_title(scores, metric)}{', cross-validated' if name == DERIVATION else ''}; {size}"
            tiles.append(_tile(label, scores.score(metric=metric), _three_decimals, detail))
        else:
            tiles.append(figure_tile(label, formatting.BLANK, size))
    return tiles


def of_ranking(result: Ranking) -> list[html.Div]:
    best, *others = result.scores
    shown = [(best, f"Harrell's C; {_COIN}"), *((each, "The next best measure") for each in others[:1])]
    return [_tile(METHODS[each.method], each.c, _three_decimals, detail) for each, detail in shown]


def of_length(result: Calibration | RegressorStudy) -> list[html.Div]:
    if isinstance(result, RegressorStudy):
        meaning = "Typical miss, as a share of the time left"
        return [
            _tile("The best regressor", result.best.relative, formatting.percent, meaning),
            _tile("Telling everyone the same", result.constant.relative, formatting.percent, meaning),
        ]
    shares = result.overall.died_before
    expected = {"worst": ("Before the worst case", "10%"), "median": ("Before the median", "50%")}
    return [
        _tile(label, shares[name], formatting.percent, f"{share} is right")
        for name, (label, share) in expected.items()
        if not math.isnan(shares[name].value)
    ]


def _tile(label: Any, estimate: Estimate, write: Callable[[float], str], detail: str) -> html.Div:
    if math.isnan(estimate.value):
        return figure_tile(label, formatting.BLANK, detail)
    value, lower, upper = map(write, estimate)
    ends = formatting.span(lower.removesuffix("%"), upper.removesuffix("%"), to=estimate.lower < 0)
    return figure_tile(label, [value, " ", html.Small("" if math.isnan(estimate.lower) else f"({ends})")], detail)
