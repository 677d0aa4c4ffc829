"""The exhibits of a validation's predicted risks: smooth calibration, its measures, and decision curves."""

import math
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from survpath import formatting, tables
from survpath.report.charts.axis import Axis
from survpath.report.charts.line_chart import Line, LineChart, Spread
from survpath.report.charts.palette import GREY, tint
from survpath.report.exhibits.base import Exhibit
from survpath.report.exhibits.validation_words import (
    INTERVALS,
    RATIO_CI,
    in_points,
    model_colour,
    model_name,
    too_few_at_horizon,
    visits_in_words,
)
from survpath.stats.arrays import Floats
from survpath.tables import Column, Table
from survpath.validate.result_parts import ALL_SLICES, THRESHOLDS, TREAT_ALL, SmoothCalibration
from survpath.validate.results import Validation

_FOOT = 0.14  # of the y axis, below 0
_HIGHEST_THRESHOLD = 0.9  # beyond it, one needless treatment outweighs ten needed, and the curves are noise
_SLIGHT = 0.02  # of the highest net benefit


def smooth_calibration(result: Validation, slice: int) -> Exhibit:
    title, own = f"Smooth calibration, {visits_in_words(result, slice)}", result.smooth_of(slice=slice)
    if own is None:
        return Exhibit(title, None, too_few_at_horizon(result))
    if not own.predicted:
        flat = f"{result.subject_name.capitalize()} gives these patients nearly the same risk, so it has no curve."
        return Exhibit(title, None, f"{flat} {_calibration_in_words(result, own)}")
    curves = [each for each in _smooth(result, slice) if each.predicted]
    highest = max(own.spread_end, *(max(each.predicted[-1], *(at.value for at in each.observed)) for each in curves))
    x = Axis.up_to(f"Predicted {_risk(result)}", highest, "share")
    y = replace(x, label=f"Observed {_risk(result)}", low=-_FOOT * x.high)
    spread = Spread(tint(model_colour(result, own.model), 0.55), own.spread, own.spread_end)
    lines = tuple(_calibration_line(result, each) for each in curves)
    chart = LineChart(lines, x, y, ((0, x.high), (0, x.high)), spread, square=True)
    caption = (
        f"{_calibration_in_words(result, own)} Above the dashed line, patients did worse than predicted. "
        f"The 95% band, and the spread of predictions at the foot, are {result.subject_name}'s."
    )
    return Exhibit(title, chart, caption + _net_risk_note(result))


def calibration_measures(result: Validation, slice: int) -> Exhibit:
    title = f"Calibration at {formatting.duration(result.horizon)}, {visits_in_words(result, slice)}"
    rows = [[model_name(result, each.model), each.ratio, each.slope, each.ici] for each in _smooth(result, slice)]
    if not rows:
        return Exhibit(title, None)
    columns = [
        Column("model", "Model"),
        Column("ratio", "Observed / expected", RATIO_CI),
        Column("slope", "Calibration slope", RATIO_CI),
        Column("ici", "Mean error (ICI), points", tables.estimate(partial(formatting.interval, write=in_points), 0.01)),
    ]
    caption = (
        "Held out. Right risks have a ratio and a slope of 1, and an error of 0. A ratio over 1 means that the risks "
        f"are too low, and a slope under 1 that they are too extreme. {INTERVALS}"
    )
    return Exhibit(title, Table(columns, rows), caption + _net_risk_note(result))


def decision_curves(result: Validation, slice: int) -> Exhibit:
    title, endpoint = f"Decision curves, {visits_in_words(result, slice)}", result.endpoint
    benefits = {each.model: np.array(each.net_benefit) for each in result.decisions if each.slice == slice}
    if result.subject not in benefits:
        return Exhibit(title, None, too_few_at_horizon(result))
    treat_all = benefits.pop(TREAT_ALL)
    best = np.fmax.reduce([treat_all, *benefits.values()])
    highest = max(float(np.nanmax(best)), 0.01)
    last_of_use = max(np.compress(best > _SLIGHT * highest, THRESHOLDS), default=0.1)
    x = Axis.between(
        f"Threshold: treat from this {_risk(result)}", 0, min(last_of_use + 0.05, _HIGHEST_THRESHOLD), "share"
    )
    unit = "visits" if slice == ALL_SLICES else "patients"
    y = Axis.up_to(f"Net benefit per 100 {unit}", 100 * highest)
    line = partial(Line, x=THRESHOLDS)
    lines = [
        line(
            model_name(result, key), model_colour(result, key), y=(100 * values).tolist(), strong=key == result.subject
        )
        for key, values in benefits.items()
    ]
    lines.append(line("Treat all", GREY, y=(100 * treat_all).tolist()))
    chart = LineChart(tuple(lines), x, replace(y, low=-_FOOT * y.high), ((0, x.high), (0, 0)))
    benefit = _benefit_in_words(result, slice, benefits[result.subject], treat_all, x.high)
    caption = (
        f"{benefit} Net benefit counts those treated "
        f"who {endpoint.happened} within {formatting.duration(result.horizon)}{result.deaths_counted}, less the others "
        "treated, weighted by the threshold's odds. The dashed line is treating none."
    )
    if endpoint.competing:
        caption += " A patient with a competing event counts among the others."
    return Exhibit(title, chart, caption)


def _smooth(result: Validation, slice: int) -> list[SmoothCalibration]:
    return [each for each in result.smooth if each.slice == slice]


def _risk(result: Validation) -> str:
    horizon = formatting.duration(result.horizon)
    return f"{'cause-specific ' if result.endpoint.is_one_cause else ''}risk at {horizon}"


def _net_risk_note(result: Validation) -> str:
    return " Risks are as if no competing event could come first." if result.endpoint.competing else ""


def _calibration_line(result: Validation, curve: SmoothCalibration) -> Line:
    observed, lower, upper = zip(*curve.observed, strict=True)
    line = Line(model_name(result, curve.model), model_colour(result, curve.model), curve.predicted, observed)
    return line._replace(band=(lower, upper), strong=True) if curve.model == result.subject else line


def _calibration_in_words(result: Validation, own: SmoothCalibration) -> str:
    signs = {
        "too low on average": own.ratio.lower > 1,
        "too high on average": own.ratio.upper < 1,
        "too extreme": own.slope.upper < 1,
        "too close together": own.slope.lower > 1,
    }
    faults = [words for words, is_clear in signs.items() if is_clear]
    figures = f"observed / expected is {RATIO_CI.write(own.ratio)}"
    if not math.isnan(own.slope.value):
        figures += f", and the slope {RATIO_CI.write(own.slope)}"
    verdict = f"are {formatting.listing(faults)}" if faults else "show no clear bias"
    return f"The risks of {result.subject_name} {verdict}: {figures}."


def _benefit_in_words(result: Validation, slice: int, own: Floats, treat_all: Floats, last_shown: float) -> str:
    """The longest run of thresholds at which the subject is ahead of both rules that need no model."""
    is_ahead = (own > np.maximum(treat_all, 0) + 1e-9) & (np.array(THRESHOLDS) <= last_shown)
    runs = [list(run) for ahead, run in groupby(range(len(own)), is_ahead.__getitem__) if ahead]
    longest = max(runs, key=len, default=[])
    acting = f"In these patients, acting on {result.subject_name}"
    if len(longest) < 2:
        return f"{acting} does no better than treating all or none."
    first, last = (formatting.percent(THRESHOLDS[at]) for at in (longest[0], longest[-1]))
    # A useless model is ahead at some thresholds more often than not.
    doubt = "" if result.score(metric="auc", slice=slice).lower > 0.5 else ", which may well be chance"
    return f"{acting} does better than treating all or none at thresholds from {first} to {last}{doubt}."
