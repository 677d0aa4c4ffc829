"""The figures and tables of a validation, and of a map's stability."""

import math
from functools import partial

from survpath import formatting, tables
from survpath.compare.wording import deaths_column
from survpath.report.charts.estimate_charts import Axis, Point, PointChart, Points, Row, RowChart
from survpath.report.charts.palette import GROUP_COLOURS
from survpath.report.exhibits import validation_groups, validation_risks
from survpath.report.exhibits.base import Exhibit, Exhibits, with_cautions
from survpath.report.exhibits.validation_differences import differences_chart, differences_table
from survpath.report.exhibits.validation_words import (
    INTERVALS,
    METRICS,
    UNSCORED,
    metric_title,
    model_colour,
    model_name,
    too_few_at_horizon,
    visits_in_words,
)
from survpath.stats.kaplan_meier import Estimate
from survpath.tables import Cell, Column, Format, Table
from survpath.validate.results import ALL_SLICES, UNINFORMED, CalibrationBin, Metric, Validation
from survpath.validate.stability import FIRM, FRAGILE, Stability

GRADE_COLOURS = {"firm": GROUP_COLOURS[2], "uncertain": GROUP_COLOURS[4], "fragile": GROUP_COLOURS[1]}
_MEANINGS: dict[Metric, str] = {
    "harrell": "How often the model picks which of two patients {endpoint.happens} first{counted}; "
    "0.5 is a coin, and 1 is perfect.",
    "uno": "Harrell's C for {endpoint.events} within {horizon}, weighted so that it does not depend "
    "on who was lost to follow-up.",
    "auc": "How often a patient who {endpoint.happened} within {horizon}{counted} was ranked worse than one "
    "still {endpoint.free} then; 0.5 is a coin.",
    "brier": "The mean squared error of the predicted {endpoint.survival} at {horizon}; lower is better.",
    "placed": "The share of patients whose path had not ended. The others are scored by their last node.",
}
_RANKINGS = ("harrell", "uno", "auc")
_TESTED_ON = {"cross": "on unseen patients", "later": "in the later years", "external": "in another cohort"}
_MARKS = ("Held out", "Apparent: on the patients who made it, so optimistic")
_COIN = 0.5
_DODGE = 0.09  # slices between two models' points, so that their intervals do not cover each other


def validation_exhibits(result: Validation, metric: Metric = "harrell", slice: int = ALL_SLICES) -> Exhibits:
    """`metric` is the score that is charted, and `slice` the one whose calibration and net benefit are; 0 pools all."""
    exhibits: Exhibits = {
        "models": partial(_models, result, metric),
        "by-slice": partial(_by_slice, result, metric),
        "scores": partial(_scores, result),
        "slice-scores": partial(_slice_scores, result, metric),
        "differences-chart": partial(differences_chart, result, metric),
        "differences": partial(differences_table, result, metric),
        "slice-horizon": partial(validation_groups.slice_horizon, result),
        "subgroups-chart": partial(validation_groups.subgroups_chart, result),
        "subgroups": partial(validation_groups.subgroups_table, result),
        "smooth-calibration": partial(validation_risks.smooth_calibration, result, slice),
        "calibration-measures": partial(validation_risks.calibration_measures, result, slice),
    }
    for rank, model in enumerate(calibrated_models(result)):
        exhibits[f"calibration-{rank}" if rank else "calibration"] = partial(_calibration, result, model, slice)
    exhibits["calibration-table"] = partial(_calibration_table, result, slice)
    exhibits["decision-curves"] = partial(validation_risks.decision_curves, result, slice)
    return with_cautions(exhibits, result.cautions)


def stability_exhibits(result: Stability) -> Exhibits:
    """The chart of the forks, and the tables of the cutoffs and of the forks."""
    exhibits: Exhibits = {
        "forks": partial(_forks, result),
        "cutoffs": partial(_cutoffs, result),
        "fork-table": partial(_fork_table, result),
    }
    return with_cautions(exhibits, result.cautions)


def calibrated_models(result: Validation) -> list[str]:
    """The subject first."""
    return [result.subject, *(key for key in result.models if key != result.subject and result.bins_of(key))]


def _scored(result: Validation, metric: Metric) -> list[str]:
    return [key for key in [*result.models, UNINFORMED] if not math.isnan(result.score(key, metric).value)]


def _score_format(metric: Metric) -> Format:
    return tables.estimate(_write_share_placed) if metric == "placed" else tables.SCORE_CI


def _write_share_placed(share: Estimate) -> str:
    return "100%" if share.lower == 1 else formatting.share_interval(share, formatting.BLANK)


def _axis(result: Validation, metric: Metric, values: list[float]) -> Axis:
    if metric in _RANKINGS:
        values = [*values, _COIN]
    return Axis.around(metric_title(result, metric), values, shares=metric == "placed")


def _apparent(result: Validation, model: str, metric: Metric) -> float:
    score = result.find(model, metric, ALL_SLICES)
    return score.apparent if score and model != UNINFORMED else math.nan


def _has_apparent(result: Validation) -> bool:
    return not math.isnan(_apparent(result, result.subject, "harrell"))


def _models(result: Validation, metric: Metric) -> Exhibit:
    title = f"{metric_title(result, metric)} {_TESTED_ON[result.kind]}"
    rows = tuple(_model_row(result, model, metric) for model in _scored(result, metric))
    if not rows:
        return Exhibit(title, None, too_few_at_horizon(result))
    axis = _axis(result, metric, [value for row in rows for value in (*row.estimate, row.hollow)])
    marks = _MARKS if _has_apparent(result) else ()
    guides = (_COIN,) if metric in _RANKINGS else ()
    meaning = _MEANINGS[metric].format(
        horizon=formatting.duration(result.horizon), endpoint=result.endpoint, counted=result.deaths_counted
    )
    return Exhibit(title, RowChart(rows, axis, marks, guides), f"{meaning} Averaged over the visits. {INTERVALS}")


def _model_row(result: Validation, model: str, metric: Metric) -> Row:
    score = result.score(model, metric)
    return Row(
        model_name(result, model),
        model_colour(result, model),
        score,
        _score_format(metric).write(score),
        hollow=_apparent(result, model, metric),
        strong=model == result.subject,
    )


def _by_slice(result: Validation, metric: Metric) -> Exhibit:
    title = f"{metric_title(result, metric)} by visit"
    numbers = [size.slice for size in result.sizes if result.find(result.subject, metric, size.slice)]
    if len(numbers) < 2:
        return Exhibit(title, None)
    models = _scored(result, metric)
    series = []
    for rank, model in enumerate(models):
        aside = _DODGE * (rank - (len(models) - 1) / 2)
        points = tuple(_slice_point(result, model, metric, number, aside) for number in numbers)
        series.append(Points(model_name(result, model), model_colour(result, model), points))
    ends = numbers[0] - 0.5, numbers[-1] + 0.5
    ticks = tuple((number, formatting.slice_figure(number, result.period)) for number in numbers)
    x = Axis(f"{formatting.slice_unit(result.period)} of the visit from which the prediction is made", *ends, ticks)
    y = _axis(result, metric, [value for each in series for point in each.points for value in point.estimate])
    chart = PointChart(tuple(series), x, y, (ends, (_COIN, _COIN)) if metric in _RANKINGS else None)
    return Exhibit(title, chart, f"Held out. Later visits have fewer patients. {INTERVALS}")


def _slice_point(result: Validation, model: str, metric: Metric, number: int, aside: float) -> Point:
    score = result.score(model, metric, number)
    words = f"{formatting.slice_heading(number, result.period)}: {_score_format(metric).write(score)}"
    return Point(number + aside, score, words)


def _scores(result: Validation) -> Exhibit:
    models = [*result.models, UNINFORMED]
    columns = [Column(metric, metric_title(result, metric), _score_format(metric)) for metric in METRICS]
    rows = [[model_name(result, model), *(result.score(model, metric) for metric in METRICS)] for model in models]
    table = Table([Column("model", "Model"), *columns], rows)
    beside_harrell = 2
    if result.leads:
        column = Column("lead", f"C against {result.subject_name}", tables.SCORE_DIFFERENCE_CI)
        table = table.with_column(column, [result.leads.get(model) for model in models], beside_harrell)
    caption = "Held out; averaged over the visits."
    if _has_apparent(result):
        column = Column("apparent", "Apparent C", tables.fixed(3))
        table = table.with_column(column, [_apparent(result, model, "harrell") for model in models], beside_harrell)
        caption = "Held out, but for Apparent C; averaged over the visits."
    if "points" in result.models:
        caption += " Points only rank: their prediction is their tier's."
    return Exhibit("All scores", table, f"{caption} {INTERVALS}")


def _slice_scores(result: Validation, metric: Metric) -> Exhibit:
    models = _scored(result, metric)
    columns = [
        Column("visit", "Visit"),
        Column("patients", "Patients", tables.COUNT),
        deaths_column(result.endpoint),
        *(Column(model, model_name(result, model), _score_format(metric)) for model in models),
    ]
    rows = []
    for size in result.sizes:
        scores = [result.find(model, metric, size.slice) for model in models]
        cells = [score.held_out if score else UNSCORED for score in scores]
        rows.append([formatting.slice_heading(size.slice, result.period), size.patients, size.deaths, *cells])
    return Exhibit(
        f"{metric_title(result, metric)} by visit, in figures", Table(columns, rows), f"Held out. {INTERVALS}"
    )


def _calibration(result: Validation, model: str, slice: int) -> Exhibit:
    title = f"Calibration: {model_name(result, model)}"
    points = tuple(map(_calibration_point, result.bins_of(model, slice)))
    if not points:
        return Exhibit(title, None, too_few_at_horizon(result))
    survival = f"{result.endpoint.survival} at {formatting.duration(result.horizon)}"
    x = Axis.around(f"Predicted {survival}", [0, 1], shares=True)
    y = Axis.around(f"Observed {survival}", [0, 1], shares=True)
    series = Points(model_name(result, model), model_colour(result, model), points)
    chart = PointChart((series,), x, y, reference_line=((0, 1), (0, 1)), square=True)
    caption = f"Held out, {visits_in_words(result, slice)}. Above the line, patients did better than predicted."
    return Exhibit(title, chart, caption)


def _calibration_point(group: CalibrationBin) -> Point:
    predicted, observed = formatting.percent(group.predicted), formatting.share_interval(group.observed)
    return Point(group.predicted, group.observed, f"{group.label}: predicted {predicted}, observed {observed}")


def _calibration_table(result: Validation, slice: int) -> Exhibit:
    columns = [
        Column("model", "Model"),
        Column("group", "Group"),
        Column("visits", "Visits", tables.COUNT),
        Column("predicted", "Predicted", tables.SHARE),
        Column("observed", "Observed (95% CI)", tables.SHARE_CI),
        Column("miss", "Observed less predicted, points", Format(_write_points, unit=0.01)),
    ]
    rows = [
        [model_name(result, model), group.label, group.visits, group.predicted, group.observed, group.miss]
        for model in calibrated_models(result)
        for group in result.bins_of(model, slice)
    ]
    horizon = formatting.duration(result.horizon)
    title = f"Predicted and observed {result.endpoint.survival} at {horizon}, {visits_in_words(result, slice)}"
    caption = f"Held out. Visits are grouped by tier, or by their prediction from best to worst. {INTERVALS}"
    return Exhibit(title, Table(columns, rows), caption) if rows else Exhibit(title, None)


def _write_points(difference: float) -> str:
    """A difference of two shares in percentage points, such as "+2.5"."""
    points = round(100 * difference, 1) + 0.0  # adding 0 turns −0.0 into 0.0
    return formatting.fixed(points, 1, signed=True)


def _forks(result: Stability) -> Exhibit:
    rows = tuple(
        Row(
            f"{fork.label}, {fork.where}",
            GRADE_COLOURS[fork.grade],
            Estimate(fork.same, 0, fork.same),
            f"{formatting.percent(fork.same)}, {fork.grade}",
        )
        for fork in result.forks
    )
    axis = Axis.around("Refits in which the same variable wins there", [0, 1], shares=True)
    caption = (
        f"Each fork is decided again for its own node's patients, in {result.refits:,} bootstrap samples. Firm is from "
        f"{FIRM:.0%}, and fragile under {FRAGILE:.0%}. A fragile fork's two sides may still differ in outcome, but "
        "other patients would often have been split on something else, or not at all."
    )
    title = "How often each fork comes back"
    return (
        Exhibit(title, RowChart(rows, axis, reference_lines=(FRAGILE, FIRM)), caption) if rows else Exhibit(title, None)
    )


def _fork_table(result: Stability) -> Exhibit:
    columns = [
        Column("node", "After node"),
        Column("visit", "Visit"),
        Column("patients", "Patients", tables.COUNT),
        Column("variable", "Forks on"),
        Column("same", "Same variable", tables.SHARE),
        Column("whole_path", "Whole path", tables.SHARE),
        Column("instead", "Instead"),
    ]
    rows = [
        [fork.title, fork.heading, fork.patients, fork.label, fork.same, fork.whole_path, fork.instead or None]
        for fork in result.forks
    ]
    return Exhibit("Forks and their rivals", Table(columns, rows) if rows else None)


def _cutoffs(result: Stability) -> Exhibit:
    if not result.cutoffs:
        return Exhibit("Cutoffs", None)
    columns = [
        Column("variable", "Variable"),
        Column("cutoff", "Cutoff", tables.NUMBER),
        Column("refits", "95% of refits", Format(str, ("_lower", "_upper"))),
        Column("same", "Very same cutoff", tables.SHARE),
    ]
    rows = []
    for each in result.cutoffs.values():
        value, lower, upper = each.cutoff
        cutoff = Cell(value, f"{formatting.cutoff(value)} {each.unit}".rstrip())
        rows.append([each.label, cutoff, Cell((lower, upper), each.interval), each.same])
    caption = "A wide range means that the data do not single out one value, so a customary one may do as well."
    return Exhibit("How far each cutoff moves", Table(columns, rows), caption)
