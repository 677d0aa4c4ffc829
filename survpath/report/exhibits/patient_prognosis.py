"""One patient's figure as exhibits: its icons, curve, cases, course and reasons."""

import math
from functools import partial

from survpath import formatting, tables
from survpath.cohort.chances import outcome_verb
from survpath.patient.cases import percentile_with_interval, time_heading
from survpath.patient.prognosis import Prognosis
from survpath.patient.steps import NO_EFFECT, TREATMENTS, Steps
from survpath.patient.what_if import WhatIf
from survpath.prognosis.figures import QUANTILES
from survpath.report.charts.curve_chart import CurveChart, Series
from survpath.report.charts.palette import GREY
from survpath.report.charts.patient_charts import CAUSE_COLOURS, IMAGINED, PATIENT, Bar, IconChart, Icons, StepChart
from survpath.report.exhibits.base import Exhibit, Exhibits
from survpath.report.exhibits.patient_course import course_exhibit, course_table
from survpath.tables import Cell, Column, Table

_PERCENTILES = ("Worst case", "Typical range, from", "Median", "Typical range, to", "Best case")
_IN_YEARS_FROM = 3 * 365  # days


def prognosis_exhibits(prognosis: Prognosis, what_if: WhatIf | None = None) -> Exhibits:
    """A what-if is drawn beside the real curve and course."""
    return {
        "chances": partial(_chances, prognosis),
        "patient-curve": partial(_curve, prognosis, what_if),
        "cases": partial(_cases, prognosis),
        "course": partial(course_exhibit, prognosis, what_if),
        "course-table": partial(course_table, prognosis),
        "reasons": partial(_reasons, prognosis),
        "change": partial(_change, prognosis),
    }


def icon_chart(prognosis: Prognosis) -> IconChart | None:
    """Those in the state, and then each cause's. None beyond follow-up."""
    if prognosis.of_100 is None:
        return None
    endpoint, counts = prognosis.cohort.endpoint, prognosis.outlook.chances.causes_of_100
    kinds = [Icons(formatting.sentence_case(prognosis.state), PATIENT, prognosis.of_100)]
    for number, (cause, count) in enumerate(counts.items()):
        name = cause if endpoint.is_one_cause else outcome_verb(endpoint)
        kinds.append(Icons(formatting.sentence_case(name), CAUSE_COLOURS[min(number, len(CAUSE_COLOURS) - 1)], count))
    return IconChart(tuple(kinds))


def _chances(prognosis: Prognosis) -> Exhibit:
    title = f"100 patients like this one, {prognosis.horizon} after this visit"
    return Exhibit(title, icon_chart(prognosis), f"{formatting.sentence_case(prognosis.words)}, {prognosis.source}")


def _curve(prognosis: Prognosis, what_if: WhatIf | None) -> Exhibit:
    outlook = prognosis.outlook
    curve = outlook.forecast.curve
    series = [
        Series("This patient", PATIENT, curve.days, curve.alive, (curve.lower, curve.upper)),
        Series("Cohort average", GREY, curve.days, curve.cohort),
    ]
    cautions: tuple[str, ...] = ()
    if what_if and not what_if.after:  # a later visit's curve would start on another day
        series.append(Series("What if", IMAGINED, what_if.imagined.outlook.days, what_if.imagined.outlook.curve))
        cautions = what_if.notes
    best = outlook.follow_up if math.isnan(outlook.best) else 1.1 * outlook.best
    until = min(max(2 * outlook.horizon, best), outlook.follow_up)
    chart = CurveChart(
        tuple(series),
        formatting.sentence_case(prognosis.state),
        "this visit",
        stepped=False,
        horizon=outlook.horizon,
        chosen_unit="years" if until > _IN_YEARS_FROM else None,
        until=until,
    )
    caption = f"The average is over all of the cohort's visits. Both are {prognosis.source}"
    return Exhibit("This patient and the cohort", chart, caption, cautions)


def _cases(prognosis: Prognosis) -> Exhibit:
    outlook = prognosis.outlook
    columns = [
        Column("figure", "Figure"),
        Column("share", "Share who have less time", tables.SHARE),
        Column("days", "From this visit (95% CI)", tables.MEDIAN_CI),
    ]
    rows = [
        [label, share, Cell(outlook.forecast.percentiles[name], percentile_with_interval(outlook, name))]
        for label, (name, share) in zip(_PERCENTILES, QUANTILES.items(), strict=True)
    ]
    return Exhibit(time_heading(prognosis.state), Table(columns, rows), "From the same curve as the figure.")


def _reasons(prognosis: Prognosis) -> Exhibit:
    title = "Why this figure"
    if prognosis.reasons is None:
        return Exhibit(title, None)
    caption = "Points that each finding, with its trend, adds or takes away."
    return _steps(title, prognosis.reasons, ("Cohort average", "This patient"), caption)


def _change(prognosis: Prognosis) -> Exhibit:
    title = "What changed since the last visit"
    if prognosis.change is None:
        return Exhibit(title, None)
    caption = "A finding that stayed the same can count too, as it matters how long it has lasted."
    return _steps(title, prognosis.change, (prognosis.visit_words(-2), prognosis.visit_words(-1)), caption)


def _steps(title: str, steps: Steps, ends: tuple[str, str], caption: str) -> Exhibit:
    bars = tuple(Bar(step.label, step.points) for step in steps.steps)
    if not bars:
        caption = "No finding counts for a whole point."
    if any(step.name == TREATMENTS for step in steps.steps):
        caption = f"{caption} {NO_EFFECT}"
    return Exhibit(title, StepChart((ends[0], f"{steps.start}%"), bars, (ends[1], f"{steps.end}%")), caption)
