"""A Cox table, its forest plot, and its check of proportional hazards."""

import math
from functools import partial
from typing import Any

from survpath import formatting, tables
from survpath.cohort.complete_cases import COMPLETE_CASE
from survpath.compare.checks import CLEAR_P
from survpath.compare.cox_results import CoxRow, CoxTable, CoxVariable
from survpath.compare.wording import REFERENCE, REFERENCE_RATIO, deaths_column, deaths_heading
from survpath.report.charts.kinds import ForestChart, ForestLine
from survpath.report.exhibits.base import Exhibit, Exhibits, with_cautions
from survpath.stats.cox import HazardRatio
from survpath.stats.cox_residuals import ChiSquared
from survpath.tables import Cell, Column, Table, Withheld

_CONSTANT = "does not vary"


def cox_exhibits(result: CoxTable) -> Exhibits:
    """A Cox table's exhibits, by key: "cox-table", "cox-forest" and "proportional-hazards"."""
    exhibits: Exhibits = {
        "cox-table": partial(_table, result),
        "cox-forest": partial(_forest, result),
        "proportional-hazards": partial(_proportional_hazards, result),
    }
    return with_cautions(exhibits, [*result.phrases.cautions, *result.cautions])


def on_gaps(result: CoxTable) -> str:
    """What became of the gaps, with their counts."""
    if result.complete_cases:
        return f"Only complete cases count: {len(result.group):,} of {result.n_present:,} patients. {COMPLETE_CASE}"
    found = []
    if earlier := [f"{each.label} ({each.n_earlier:,})" for each in result.variables if each.n_earlier]:
        found.append(f"Gaps that took the patient's latest earlier value: {formatting.short_listing(earlier)}.")
    if filled := [f"{each.label} ({each.n_filled:,})" for each in result.variables if each.n_filled]:
        found.append(f"Gaps that took the typical value at the first visit: {formatting.short_listing(filled)}.")
    return " ".join(["No patient is left out for a gap." if result.has_gaps else "No value is missing.", *found])


def _table(result: CoxTable) -> Exhibit:
    if not result.variables:
        return Exhibit(result.title, None, result.withheld)
    endpoint = result.phrases.cohort.endpoint
    columns = [
        Column("variable", "Variable"),
        Column("patients", "Patients", tables.COUNT),
        deaths_column(endpoint),
        Column("univariable", "Univariable hazard ratio (95% CI)", tables.RATIO_CI),
        Column("univariable_p", "Univariable p", tables.P_VALUE),
        Column("multivariable", "Multivariable hazard ratio (95% CI)", tables.RATIO_CI),
        Column("multivariable_p", "Multivariable p", tables.P_VALUE),
    ]
    table = Table(columns, [row for variable in result.variables for row in _rows(variable)])
    caption = [f"{endpoint.title} counts from {result.group.clock}."]
    if result.withheld:
        table = table.without("multivariable", "multivariable_p")
        caption.append(result.withheld)
    else:
        caption.append("The multivariable model holds every variable listed.")
    if not math.isnan(result.concordance):
        caption.append(f"On these patients its Harrell's C is {formatting.fixed(result.concordance, 3)}.")
    if any(each.univariable.df > 1 for each in result.variables):
        caption.append("A p beside a variable's name is the likelihood-ratio test of all its rows.")
    return Exhibit(result.title, table, " ".join([*caption, on_gaps(result)]))


def _rows(variable: CoxVariable) -> list[list[Any]]:
    def figures(row: CoxRow) -> list[Any]:
        ratios = [_ratio_cells(variable, row, ratio) for ratio in (row.univariable, row.multivariable)]
        return [row.patients, row.events, *ratios[0], *ratios[1]]

    def whole(test: ChiSquared) -> list[Any]:
        return [tables.EMPTY, test.p if test.df > 1 else tables.EMPTY]

    if _is_one_line(variable):
        return [[_one_line(variable), *figures(variable.rows[0])]]
    heading = [variable.label, tables.EMPTY, tables.EMPTY, *whole(variable.univariable), *whole(variable.multivariable)]
    return [heading, *([Cell(row.label, indented=True), *figures(row)] for row in variable.rows)]


def _is_one_line(variable: CoxVariable) -> bool:
    return len(variable.rows) == 1


def _one_line(variable: CoxVariable) -> str:
    return f"{variable.label}, {variable.rows[0].label}" if variable.varies else variable.label


def _ratio_cells(variable: CoxVariable, row: CoxRow, ratio: HazardRatio | None) -> list[Any]:
    if not variable.varies:
        return [Withheld(_CONSTANT), tables.EMPTY]
    if row.is_reference:
        return [REFERENCE, tables.EMPTY]
    return [ratio, ratio.p] if ratio else [tables.TOO_FEW, tables.EMPTY]


def _forest(result: CoxTable) -> Exhibit:
    """Of the multivariable model if there is one."""
    kind = "Univariable" if result.withheld else "Multivariable"
    title = f"{kind} hazard ratios at {result.group.clock}"
    lines = []
    for variable in result.variables:
        if not variable.varies:
            continue
        if not (alone := _is_one_line(variable)):
            lines.append(ForestLine(variable.label))
        for row in variable.rows:
            ratio = row.univariable if result.withheld else row.multivariable
            words = formatting.hazard_ratio(ratio) if ratio else formatting.TOO_FEW
            counts = f"{row.events:,} / {row.patients:,}"
            label, words = _one_line(variable) if alone else row.label, REFERENCE_RATIO if row.is_reference else words
            lines.append(ForestLine(label, counts, words, ratio, stands_alone=alone))
    if not lines:
        return Exhibit(title, None)
    counts_label = f"{deaths_heading(result.phrases.cohort.endpoint)} / patients"
    caption = "Each variable is modelled alone." if result.withheld else "Each ratio allows for the other variables."
    return Exhibit(title, ForestChart(tuple(lines), counts_label), caption)


def _proportional_hazards(result: CoxTable) -> Exhibit:
    title = "Check of proportional hazards"
    if not result.proportional.df:
        return Exhibit(title, None, "There is no multivariable model to check." if result.variables else "")
    columns = [
        Column("variable", "Variable"),
        Column("chi2", "χ²", tables.fixed(2)),
        Column("df", "Degrees of freedom", tables.COUNT),
        Column("p", "p", tables.P_VALUE),
        Column("reading", "Over the follow-up"),
    ]
    rows = [[each.label, *each.proportional, _drift(each)] for each in result.variables if each.proportional.df]
    overall = "Not proportional" if result.proportional.p < CLEAR_P else "No clear change"
    rows.append(["The whole model", *result.proportional, overall])
    caption = (
        "Grambsch and Therneau's test on the multivariable model's scaled Schoenfeld residuals, against Kaplan-Meier "
        "time. A small p says that a ratio changes with time. The p-values are not corrected for their number, and a "
        "large cohort shows even slight changes."
    )
    return Exhibit(title, Table(columns, rows), caption)


def _drift(variable: CoxVariable) -> str:
    if variable.proportional.p >= CLEAR_P:
        return "No clear change"
    if variable.rises is None:
        return "The ratios change"
    return "The ratio rises" if variable.rises else "The ratio falls"
