"""A patient's length of survival, the model's check, and the study of regressors, as findings and exhibits."""

import math
from functools import partial
from typing import Any

import numpy as np

from survpath import formatting, tables
from survpath.cohort.chances import alive_words, cause_words, every_cause_note, outcome_verb, with_all_causes
from survpath.cohort.cohort import Cohort
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.simulation_marks import SIMULATED_CHECK
from survpath.prognosis.calibration import THIRDS, Calibration
from survpath.prognosis.figures import QUANTILES
from survpath.prognosis.outlook import Outlook
from survpath.prognosis.regressors import CONSTANT, NAMES
from survpath.prognosis.representation import Representation
from survpath.prognosis.study import BY_SAMPLES, BY_TRENDS, STANDARD, RegressorStudy
from survpath.prognosis.wording import BEYOND, roughly
from survpath.report.charts.curve_chart import CurveChart, Series
from survpath.report.charts.kinds import BarChart, Named
from survpath.report.charts.palette import GREY, GROUP_COLOURS
from survpath.report.document.answers import Answer
from survpath.report.exhibits.base import Exhibit, Exhibits, with_cautions
from survpath.stats.kaplan_meier import Estimate
from survpath.tables import Cell, Column, Table, Withheld

_PERCENTILES = {
    "worst": "Worst case",
    "lower": "Typical, from",
    "median": "Median",
    "upper": "Typical, to",
    "best": "Best case",
}
_DIED_BEFORE = tables.estimate(partial(formatting.share_interval, unknown="too few followed"))
_RELATIVE_ERROR = "Median relative error: 0.50 is a miss by half of the time that was left."
_TOLERANCE = {"worst": 0.04, "median": 0.05}
_ALPHA = 0.05


def outlook_exhibits(outlook: Outlook) -> Exhibits:
    """The curve and the percentiles of one patient's length of survival."""
    exhibits: Exhibits = {"outlook-curve": partial(_curve, outlook), "percentiles": partial(_percentiles, outlook)}
    return with_cautions(exhibits, outlook.cautions)


def calibration_exhibits(check: Calibration) -> Exhibits:
    """The tables and chart of what `check_calibration` found."""
    return calibration_answer(check).exhibits


def study_exhibits(study: RegressorStudy) -> Exhibits:
    """The tables of what `regressor_study` found."""
    return study_answer(study).exhibits


def calibration_answer(check: Calibration, cohort: Cohort | None = None) -> Answer:
    """Do the ranges that a patient is shown hold? A check that was stored needs its `cohort` for the words."""
    about = cohort or check
    died = outcome_verb(about.endpoint)
    cautions = [*_simulated(about.simulated), *_lapses(check, died)]
    exhibits: Exhibits = {
        "ranges": partial(_ranges, check, died),
        "ranges-chart": partial(_ranges_chart, check, died),
        "ranges-accuracy": partial(_accuracy, check, about.endpoint),
    }
    return Answer("Do the ranges hold?", _calibration_finding(check, died), cautions, with_cautions(exhibits, cautions))


def study_answer(study: RegressorStudy, cohort: Cohort | None = None) -> Answer:
    """Can the exact time to death be predicted? `cohort` is as for `calibration_answer`."""
    about = cohort or study
    cautions = [*_simulated(about.simulated), *_study_cautions(study, about.endpoint)]
    exhibits: Exhibits = {
        "regressors": partial(_best, study),
        "regressors-samples": partial(_by_samples, study),
        "regressors-trends": partial(_by_trends, study),
        "regressors-data": partial(_studied, study, about.endpoint),
    }
    title = "Can the exact time be predicted?"
    return Answer(title, _study_finding(study), cautions, with_cautions(exhibits, cautions))


def _curve(outlook: Outlook) -> Exhibit:
    series = Series("Patients like this one", GROUP_COLOURS[0], outlook.days, outlook.curve)
    alive = formatting.sentence_case(alive_words(outlook.chances.endpoint))
    chart = CurveChart((series,), alive, "this visit", horizon=outlook.horizon)
    return Exhibit(f"Length of {with_all_causes(outlook.chances.endpoint).survival}", chart, outlook.basis)


def _percentiles(outlook: Outlook) -> Exhibit:
    columns = [
        Column("figure", "Figure"),
        Column("share", f"Share who {outcome_verb(outlook.chances.endpoint)} before it", tables.SHARE),
        Column("days", "From this visit", tables.Format(roughly)),
    ]
    rows = []
    for name, level in QUANTILES.items():
        days = getattr(outlook, name)
        rows.append([_PERCENTILES[name], level, Withheld(BEYOND) if math.isnan(days) else days])
    return Exhibit("Worst, typical and best case", Table(columns, rows), outlook.basis)


def _ranges(check: Calibration, died: str) -> Exhibit:
    columns = [Column("group", "Group"), Column("visits", "Visits", tables.COUNT)]
    for name, level in QUANTILES.items():
        columns.append(Column(name, f"{_PERCENTILES[name]} ({formatting.percent(level)})", _DIED_BEFORE))
    rows = [[group.name, group.visits, *group.died_before.values()] for group in check.groups]
    caption = (
        f"The share who {died} before each figure, with its 95% interval; the heading gives the share expected. "
        f"Held out in {check.folds} folds by patient (seed {check.seed}), allowing for censoring."
    )
    return Exhibit(f"{'Deaths' if died == 'died' else 'Outcomes'} before each figure", Table(columns, rows), caption)


def _ranges_chart(check: Calibration, died: str) -> Exhibit:
    groups = [check.overall, *(group for group in check.groups if group.name in THIRDS)]
    names = Named("Expected", GREY), *map(Named, [group.name for group in groups], GROUP_COLOURS)
    observed = [[each.value for each in group.died_before.values()] for group in groups]
    values = np.array([list(QUANTILES.values()), *observed])
    label = f"{formatting.sentence_case(died)} before it"
    bars = BarChart(names, tuple(_PERCENTILES.values()), values, "Figure given", label, shares=True)
    caption = "A bar above the grey one means that the model was too hopeful. No bar: too few followed that long."
    return Exhibit("Expected and observed", bars, caption)


def _accuracy(check: Calibration, endpoint: Endpoint) -> Exhibit:
    columns = [
        Column("score", "Score (95% CI)"),
        Column("model", "This model", tables.SCORE_CI),
        Column("curve", "The cohort's curve", tables.SCORE_CI),
    ]
    rows = [
        ["Harrell's C", _score(check.concordance), Estimate(0.5, math.nan, math.nan)],
        [f"Brier score at {formatting.duration(check.horizon)}", _score(check.brier), _score(check.curve_brier)],
    ]
    caption = "The cohort's curve tells every patient the same. A higher C and a lower Brier score are better."
    return Exhibit(
        "Against the cohort's curve", Table(columns, rows), f"{caption} {every_cause_note(endpoint)}".strip()
    )


def _best(study: RegressorStudy) -> Exhibit:
    columns = [
        Column("regressor", "Regressor"),
        Column("representation", "Best representation"),
        Column("error_days", "Median error, days", tables.COUNT),
        Column("relative_error", "Median relative error (95% CI)", tables.SCORE_CI),
        Column("p", "Adjusted p against the constant", tables.P_VALUE),
    ]
    rows = []
    for regressor, name in NAMES.items():
        best = study.best_of(regressor)
        representation = None if regressor == CONSTANT else str(best.representation)
        rows.append([name, representation, best.absolute, _score(best.relative), best.p])
    caption = f"{_RELATIVE_ERROR} Each best was picked on these same folds, which flatters it."
    return Exhibit("Each regressor at its best", Table(columns, rows), caption)


def _by_samples(study: RegressorStudy) -> Exhibit:
    labels = {each: [each.samples] for each in BY_SAMPLES}
    return _by_representation(study, "By number of sampled values", [Column("values", "Values", tables.COUNT)], labels)


def _by_trends(study: RegressorStudy) -> Exhibit:
    columns = [Column("trends", "Trends", tables.COUNT), Column("spline", "Spline")]
    labels = {each: [each.diffs, Cell(each.splines, "Yes" if each.splines else "No")] for each in BY_TRENDS}
    return _by_representation(study, "By trends and spline", columns, labels)


def _by_representation(
    study: RegressorStudy, title: str, label_columns: list[Column], labels: dict[Representation, list[Any]]
) -> Exhibit:
    """A row for each of these representations that was tried: its labels, and then each regressor's error."""
    columns = [*label_columns, *(Column(regressor, name, tables.fixed(3)) for regressor, name in NAMES.items())]
    rows = []
    for representation, own in labels.items():
        if study.of(CONSTANT, representation):
            rows.append([*own, *(_error_cell(study, regressor, representation) for regressor in NAMES)])
    if not rows:
        return Exhibit(title, None)
    return Exhibit(title, Table(columns, rows), f"{_RELATIVE_ERROR} * Differs from {STANDARD} (adjusted p < {_ALPHA}).")


def _studied(study: RegressorStudy, endpoint: Endpoint) -> Exhibit:
    died = f"with the outcome {cause_words(endpoint.cause)}" if endpoint.competing else endpoint.happened
    rows = [
        ["Patients", study.patients],
        [f"Of them {died}", study.deaths],
        ["Of them studied", study.studied],
        ["Their visits", study.visits],
        ["Visits drawn from each", study.draws],
        *([f"{name}, values", count] for name, count in study.measurements.items()),
        ["Median time left at the visit", Cell(study.median_left, formatting.months(study.median_left))],
    ]
    columns = [Column("what", "What"), Column("amount", "Amount", tables.COUNT)]
    return Exhibit("The patients studied", Table(columns, rows))


def _calibration_finding(check: Calibration, died: str) -> str:
    worst, median = (check.overall.died_before[name].value for name in ("worst", "median"))
    if math.isnan(worst):
        shares = "Too few patients were followed long enough to check the ranges."
    else:
        if math.isnan(median):
            rest = "too few were followed to the median"
        else:
            rest = f"{formatting.percent(median)} before the median (50% expected)"
        shares = (
            f"Among patients whom the model had not seen, {formatting.percent(worst)} {died} before the worst case "
            f"(10% expected) and {rest}."
        )
    if math.isnan(check.gain.value):
        return shares
    when = f"At {formatting.duration(check.horizon)}"
    if check.gain.lower > 0:
        return f"{shares} {when} its error is {formatting.percent(check.gain.value)} below that of the cohort's curve."
    return f"{shares} {when} it is not clearly better than the cohort's curve."


def _lapses(check: Calibration, died: str) -> list[str]:
    """Misses that are both large and beyond chance."""
    lapses = []
    for group in check.groups:
        for name, tolerance in _TOLERANCE.items():
            observed, expected = group.died_before[name], QUANTILES[name]
            if abs(observed.value - expected) > tolerance and not observed.lower <= expected <= observed.upper:
                verdict = "hopeful" if observed.value > expected else "gloomy"
                lapses.append(
                    f"{group.name}: the {_PERCENTILES[name].lower()} was too {verdict}; "
                    f"{formatting.percent(observed.value)} {died} before it, not {formatting.percent(expected)}."
                )
    return lapses


def _study_finding(study: RegressorStudy) -> str:
    best, constant = study.best, study.constant
    clear = best.p < _ALPHA and best.relative.value < constant.relative.value
    return (
        f"From {'a random' if study.plan.reference == 'random' else 'the last'} visit, the best regressor "
        f"({NAMES[best.regressor]}) typically missed by {formatting.percent(best.relative.value)} of the time left, "
        f"against {formatting.percent(constant.relative.value)} for telling everyone the same. "
        f"That is {'a clear gain' if clear else 'no clear gain'}."
    )


def _study_cautions(study: RegressorStudy, endpoint: Endpoint) -> list[str]:
    cautions, died = [], endpoint.happened
    if study.deaths < study.patients:
        cautions.append(
            f"Only those who {died} take part, so these regressors are not for patients: the median time left is "
            f"{formatting.months(study.median_left)} for them, "
            f"and {formatting.months(study.median_of_all)} for everyone."
        )
    if study.plan.reference == "last":
        cautions.append("Which visit was the last is known only in hindsight.")
    if study.studied < study.deaths:
        studied = f"a random {study.studied:,} of the {study.deaths:,} who {died}"
        cautions.append(f"To bound the time, {studied} were studied.")
    return cautions


def _error_cell(study: RegressorStudy, regressor: str, representation: Representation) -> Cell | None:
    errors = study.of(regressor, representation)
    if errors is None:
        return None
    star = "*" if errors.p_standard < _ALPHA else ""
    return Cell(errors.relative.value, formatting.fixed(errors.relative.value, 3) + star)


def _score(estimate: Estimate) -> Estimate | Withheld:
    return Withheld("unknown") if math.isnan(estimate.lower) else estimate


def _simulated(is_simulated: bool) -> list[str]:
    return [SIMULATED_CHECK] if is_simulated else []
