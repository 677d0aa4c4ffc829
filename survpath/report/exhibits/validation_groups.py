"""A validation's accuracy in parts: by subgroup, and by slice and horizon."""

import math

from survpath import formatting, tables
from survpath.compare.wording import deaths_column
from survpath.report.charts.estimate_charts import Axis, Row, RowChart
from survpath.report.exhibits.base import Exhibit
from survpath.report.exhibits.validation_words import INTERVALS, RATIO_CI, UNSCORED, model_colour
from survpath.stats.kaplan_meier import UNKNOWN, Estimate
from survpath.tables import Column, Table, Withheld
from survpath.validate.result_parts import Subgroup
from survpath.validate.results import Validation
from survpath.validate.trials import FEWEST_DEATHS, FEWEST_PATIENTS

_ALIKE = "Patients of one group are more alike, so C within each may lie below the whole's."


def subgroups_table(result: Validation) -> Exhibit:
    title = "Accuracy by subgroup"
    if not result.subgroups:
        return Exhibit(title, None)
    groups, models = [_everyone(result), *result.subgroups], _subgroup_models(result)
    columns = [Column("group", "Group"), Column("patients", "Patients", tables.COUNT), deaths_column(result.endpoint)]
    for model in models:
        columns.append(Column(f"{model}_c", f"{result.models[model]}: C", tables.SCORE_CI))
        columns.append(Column(f"{model}_ratio", f"{result.models[model]}: O/E", RATIO_CI))
    rows = []
    for group in groups:
        scores = [_cell(each.get(model)) for model in models for each in (group.c, group.ratio)]
        rows.append([group.label, group.patients, group.deaths, *scores])
    caption = (
        f"Held out. C is Harrell's, and O/E is observed over expected at {formatting.duration(result.horizon)}. "
        f"A group needs {FEWEST_PATIENTS} patients and {result.endpoint.count(FEWEST_DEATHS)}. {INTERVALS}"
    )
    return Exhibit(title, Table(columns, rows), caption)


def subgroups_chart(result: Validation) -> Exhibit:
    title = f"Harrell's C of {result.subject_name} by subgroup"
    if not result.subgroups:
        return Exhibit(title, None)
    rows: list[Row] = []
    for group in (_everyone(result), *result.subgroups):
        c = group.c.get(result.subject, UNKNOWN)
        words = UNSCORED.reason if math.isnan(c.value) else tables.SCORE_CI.write(c)
        label = f"{group.label} ({formatting.count(group.patients, 'patient')})" if rows else group.label
        rows.append(Row(label, model_colour(result, result.subject), c, words, strong=not rows))
    axis = Axis.around("Harrell's C", [0.5, *(value for row in rows for value in row.estimate)])
    chart = RowChart(tuple(rows), axis, reference_lines=(result.score().value,))
    return Exhibit(title, chart, f"Held out. Patients are grouped as they were at the start. {_ALIKE} {INTERVALS}")


def slice_horizon(result: Validation) -> Exhibit:
    title = "AUC by visit and horizon"
    found = {(each.model, each.slice, each.horizon): each.auc for each in result.horizon_scores}
    if not found:
        return Exhibit(title, None)
    horizons = sorted({horizon for _, _, horizon in found})
    columns = [Column(f"auc_{days:g}", f"At {formatting.duration(days)}", tables.SCORE_CI) for days in horizons]
    rows = []
    for model in sorted(dict.fromkeys(key[0] for key in found), key=lambda model: model != result.subject):
        for number in sorted({key[1] for key in found}):
            cells = [_cell(found.get((model, number, days))) for days in horizons]
            rows.append([result.models[model], formatting.slice_heading(number, result.period), *cells])
    caption = (
        f"Held out. Each horizon counts from the visit. The ranking is the same at all of them: that of the model made "
        f"for {formatting.duration(result.horizon)}. {INTERVALS}"
    )
    return Exhibit(title, Table([Column("model", "Model"), Column("visit", "Visit"), *columns], rows), caption)


def _subgroup_models(result: Validation) -> list[str]:
    return list(dict.fromkeys([result.subject, *(model for group in result.subgroups for model in group.c)]))


def _everyone(result: Validation) -> Subgroup:
    models, first = _subgroup_models(result), result.sizes[0]
    c = {model: result.score(model) for model in models}
    ratio = {model: smooth.ratio for model in models if (smooth := result.smooth_of(model))}
    return Subgroup(column="", label="All patients", patients=first.patients, deaths=first.deaths, c=c, ratio=ratio)


def _cell(estimate: Estimate | None) -> Estimate | Withheld:
    return UNSCORED if estimate is None or math.isnan(estimate.value) else estimate
