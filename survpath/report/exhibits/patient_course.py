"""A patient's figure at each visit, with their main measurements and their treatments."""

import math

import numpy as np
import pandas as pd

from survpath import formatting, tables
from survpath.cohort.assembling.layouts import NO_TREATMENT
from survpath.cohort.assembling.vocabulary import says
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import Values, values_of
from survpath.compare.arms import treatment_options
from survpath.patient.entry import recorded
from survpath.patient.prognosis import Prognosis, never_certain
from survpath.patient.what_if import WhatIf
from survpath.report.charts.axis import Axis, Unit
from survpath.report.charts.estimate_charts import Row, RowChart
from survpath.report.charts.palette import GREY
from survpath.report.charts.patient_charts import IMAGINED, MEASURED, PATIENT, TREATED, CourseChart, Lane, Mark, ranked
from survpath.report.exhibits.base import Exhibit
from survpath.similar.neighbours import in_words
from survpath.stats.arrays import Floats
from survpath.stats.kaplan_meier import Estimate
from survpath.tables import Cell, Column, Table

MOST_MEASUREMENTS = 4
_SHORTEST_AXIS = 30  # days
_CLOSE = 0.2  # between two shares
_SKEWED = 10  # a variable's upper quartile over its lower, from which its scale is logarithmic


def course_exhibit(prognosis: Prognosis, what_if: WhatIf | None = None) -> Exhibit:
    patient, cohort = prognosis.patient, prognosis.cohort
    last_day = float((what_if.imagined if what_if else prognosis).patient.day[-1])
    if not last_day:
        return _first_visit(prognosis, what_if)
    span = max(last_day, _SHORTEST_AXIS)
    unit: Unit = "years" if span > 2200 else "months" if span > 180 else "days"
    visits = [prognosis.visit_words(row) for row in range(len(patient.day))]
    timeline = _Timeline(patient.day / span, visits, last_day / span, what_if)
    names = main_variables(prognosis)[:MOST_MEASUREMENTS]
    names += [name for name in what_if.changed if name not in names] if what_if else []
    later = f"{formatting.sentence_case(prognosis.state)} {prognosis.horizon} later"
    chart = CourseChart(
        timeline.figure(prognosis, later),
        tuple(timeline.measurement(values_of(cohort, name), name, patient) for name in names),
        tuple(timeline.treatment(name, cells) for name, cells in treatment_cells(cohort, patient).items()),
        Axis.of_time(f"{unit.capitalize()} since the first visit", span, unit),
        Axis(later, 0, 1, ((0, "0%"), (0.25, "25%"), (0.5, "50%"), (0.75, "75%"), (1, "100%")), "share"),
        tuple(timeline.places.tolist()),
    )
    caption = "Each figure counts from its own visit, and uses only what was known then."
    if len(chart.figure.marks) < len(visits):
        caption += f" A visit has none if too few patients were followed for {prognosis.horizon} after such a visit."
    return Exhibit("The course", chart, caption, what_if.notes if what_if else ())


def _first_visit(prognosis: Prognosis, what_if: WhatIf | None) -> Exhibit:
    """There is no time axis yet, so the figures stand in rows."""
    title, reasons = "At the first visit", prognosis.outlook.reasons
    if reasons is None:
        return Exhibit(title, None, f"Too few patients were followed for {prognosis.horizon}.")
    figures = [("This patient", PATIENT, prognosis.estimate)]
    if what_if:
        figures.append(("What if", IMAGINED, what_if.imagined.estimate))
    figures.append(("Cohort average", GREY, never_certain(reasons.start, math.nan, math.nan)))
    rows = tuple(Row(*each, formatting.share_interval(each[2]), strong=each[1] != GREY) for each in figures)
    axis = Axis.between(f"{formatting.sentence_case(prognosis.state)} {prognosis.horizon} later", 0, 1, "share")
    caption = "" if prognosis.cohort.seen_once else "The course is drawn from the second visit on."
    return Exhibit(title, RowChart(rows, axis), caption, what_if.notes if what_if else ())


def course_table(prognosis: Prognosis) -> Exhibit:
    heading = f"{formatting.sentence_case(prognosis.state)} {prognosis.horizon} later (95% CI)"
    columns = [
        Column("visit", "Visit", tables.COUNT),
        Column("date", "Date"),
        Column("day", "Day", tables.COUNT),
        Column("survival", heading, tables.SHARE_CI),
    ]
    days = prognosis.patient.day.tolist()
    rows = zip(range(1, len(days) + 1), prognosis.dates or [None] * len(days), days, _figures(prognosis), strict=True)
    table = Table(columns, rows)
    return Exhibit("The figure at each visit", table if prognosis.dates else table.without("date"))


def main_variables(prognosis: Prognosis) -> list[str]:
    """Those that the patient has, by how much they weigh now. Between visits, those that varied come first."""
    weights = dict.fromkeys(prognosis.patient.variables, 0.0)
    for reasons in (prognosis.outlook.reasons, prognosis.outlook.change):
        for part in reasons.parts if reasons else ():
            if part.name in weights:
                weights[part.name] += abs(part.points)
    latest = {name: values_of(prognosis.patient, name).by_visit for name in weights}
    known = [name for name in weights if not np.isnan(latest[name]).all()]

    def order(name: str) -> tuple[bool, float]:
        varied = np.nanmin(latest[name]) < np.nanmax(latest[name])
        return not (varied and weights[name] >= 1), -weights[name]

    return sorted(known, key=order)


def treatment_cells(cohort: Cohort, patient: Cohort) -> dict[str, list[Cell]]:
    """Those that the patient had. Among the numbers, each is its dose or 1 where given, 0 where not, NaN if unknown."""
    by_treatment = {}
    for option in treatment_options(cohort):
        is_dose = not values_of(cohort, option.column).is_discrete
        values = values_of(patient, option.column).by_visit
        given = option.holds(cohort, values) & ~pd.isna(values)
        is_none = isinstance(option.value, str) and says(option.value, NO_TREATMENT)
        if given.any() and not is_none:
            cells = [_treatment_cell(value, had, is_dose) for value, had in zip(values.tolist(), given, strict=True)]
            by_treatment[option.words(cohort)] = cells
    return by_treatment


def _treatment_cell(value: float, given: bool, is_dose: bool) -> Cell:
    if not given:
        return Cell(math.nan if math.isnan(value) else 0, "")
    return Cell(value, formatting.measurement(value)) if is_dose else Cell(1, "Given")


def _figures(prognosis: Prognosis) -> list[Estimate]:
    course = prognosis.outlook.course
    columns = (course[name].tolist() for name in ("survival", "survival_lower", "survival_upper"))
    return list(map(never_certain, *columns))


class _Timeline:
    """Makes lanes. `places` has each real visit along the time axis, and `end` the what-if's."""

    def __init__(self, places: Floats, visits: list[str], end: float, what_if: WhatIf | None) -> None:
        self.places, self._visits, self._end, self._what_if = places, visits, end, what_if

    def figure(self, prognosis: Prognosis, label: str) -> Lane:
        def mark(x: float, when: str, estimate: Estimate) -> Mark:
            tip = f"{when}: {formatting.share_interval(estimate)}"
            return Mark(x, estimate.value, formatting.percent(estimate.value), tip, 2, estimate.lower, estimate.upper)

        visits = zip(self.places.tolist(), self._visits, _figures(prognosis), strict=True)
        marks = [mark(*visit) for visit in visits if not math.isnan(visit[2].value)]
        if self._what_if is None or self._what_if.imagined.of_100 is None:
            return self._lane(label, PATIENT, ranked(marks), None)
        imagined = mark(self._end, "What if", self._what_if.imagined.estimate)
        return self._lane(label, PATIENT, ranked(marks), imagined._replace(words=f"What if: {imagined.words}"))

    def measurement(self, column: Values, name: str, patient: Cohort) -> Lane:
        values, other = recorded(patient, name), math.nan
        if self._what_if:
            other = recorded(self._what_if.imagined.patient, name)[-1]
            if name not in self._what_if.changed and other == values_of(patient, name).by_visit[-1]:
                other = math.nan
        heights = _heights(column, np.array([*values, other]))
        visits = zip(
            [*self.places.tolist(), self._end], heights, [*values, other], [*self._visits, "What if"], strict=True
        )
        marks = [
            Mark(x, y, in_words(column, value), f"{when}: {in_words(column, value)}")
            for x, y, value, when in visits
            if not math.isnan(value)
        ]
        imagined = None if math.isnan(other) else marks.pop()
        return self._lane(column.title, MEASURED, ranked(marks, skip_repeats=True), imagined)

    def treatment(self, name: str, cells: list[Cell]) -> Lane:
        visits = zip(self.places.tolist(), self._visits, cells, strict=True)
        marks = [
            Mark(x, 0.5, "" if cell.text == "Given" else cell.text, f"{when}: {cell.text.lower()}")
            for x, when, cell in visits
            if cell.text
        ]
        return Lane(name, TREATED, ranked(marks))

    def _lane(self, label: str, colour: str, marks: tuple[Mark, ...], imagined: Mark | None) -> Lane:
        if imagined is None:
            return Lane(label, colour, marks)
        earlier = [mark for mark in marks if mark.x < imagined.x]
        if marks and marks[-1].x == imagined.x and (colour == MEASURED or 0 <= imagined.y - marks[-1].y < _CLOSE):
            # The what-if's mark would cover the real one's label, so its own says both.
            imagined = imagined._replace(words=f"{imagined.words} (really {marks[-1].words})")
            marks = (*marks[:-1], marks[-1]._replace(rank=0))
        return Lane(label, colour, marks, imagined, earlier[-1] if earlier else None)


def _heights(column: Values, values: Floats) -> list[float]:
    """From 0 to 1. The scale is no finer than the cohort's middle half, so that a small change looks small."""
    distinct = column.distinct
    if np.isnan(values).all() or not len(distinct):
        return [0.5] * len(values)
    quartiles = distinct[[0, -1]] if column.is_discrete else distinct[[len(distinct) // 4, 3 * len(distinct) // 4]]
    if min(np.nanmin(values), quartiles[0]) > 0 and quartiles[1] > _SKEWED * quartiles[0]:
        values, quartiles = np.log(values), np.log(quartiles)
    low, high = np.nanmin(values), np.nanmax(values)
    reach = max(high - low, quartiles[1] - quartiles[0]) or 1
    return list((0.5 + (values - (low + high) / 2) / reach).tolist())
