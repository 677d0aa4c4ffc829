"""How far one model's score lies from another's: a chart of the averages, and a table by visit."""

import math

from survpath import formatting, tables
from survpath.report.charts.estimate_charts import Axis, Row, RowChart
from survpath.report.exhibits.base import Exhibit
from survpath.report.exhibits.validation_words import accuracy_metric, metric_title, model_colour, too_few_at_horizon
from survpath.tables import Column, Table
from survpath.validate.differences import is_staging
from survpath.validate.results import ALL_SLICES, Metric, Validation

_PAIRED = "Intervals are 95%, from the same samples of patients for both models."
_LEAST_REACH = 0.01


def differences_chart(result: Validation, metric: Metric) -> Exhibit:
    metric = accuracy_metric(metric)
    title, rows = f"Differences in {metric_title(result, metric)}", []
    for model, against in _pairs(result, metric):
        lead = result.difference(model, against, metric)
        label = f"{result.models[model]} vs {result.models[against]}"
        words = tables.SCORE_DIFFERENCE_CI.write(lead)
        rows.append(Row(label, model_colour(result, model), lead, words, strong=lead.lower > 0 or lead.upper < 0))
    if not rows:
        return _nothing(result, title)
    reach = max([_LEAST_REACH, *(abs(end) for row in rows for end in row.estimate if math.isfinite(end))])
    axis = Axis.between(f"Difference in {metric_title(result, metric)}", -1.1 * reach, 1.1 * reach)
    caption = f"Held out; averaged over the visits. {_direction(metric)} Bold intervals leave out 0. {_PAIRED}"
    return Exhibit(title, RowChart(tuple(rows), axis, reference_lines=(0.0,)), caption)


def differences_table(result: Validation, metric: Metric) -> Exhibit:
    """Our models against the staging systems; without any, the subject against the other models."""
    metric = accuracy_metric(metric)
    title, pairs = f"Differences in {metric_title(result, metric)} by visit", _pairs(result, metric)
    pairs = [pair for pair in pairs if is_staging(pair[1])] or pairs
    if not pairs:
        return _nothing(result, title)
    others = list(dict.fromkeys(against for _, against in pairs))
    names = {other: result.staging_labels.get(other, result.models[other]) for other in others}
    columns = [Column(other, f"Against {name}", tables.SCORE_DIFFERENCE_CI) for other, name in names.items()]
    visits = {size.slice: formatting.slice_heading(size.slice, result.period) for size in result.sizes}
    rows = []
    for model in dict.fromkeys(model for model, _ in pairs):
        for number, visit in ({ALL_SLICES: "Average"} | visits).items():
            leads = [result.difference(model, other, metric, number) for other in others]
            if not all(math.isnan(lead.value) for lead in leads):
                rows.append([result.models[model], visit, *leads])
    table = Table([Column("model", "Model"), Column("visit", "Visit"), *columns], rows)
    caption = f"Held out. {_direction(metric)} {_PAIRED} They are not adjusted for their number."
    return Exhibit(title, table, caption)


def _pairs(result: Validation, metric: Metric) -> list[tuple[str, str]]:
    averages = (each for each in result.differences if (each.metric, each.slice) == (metric, ALL_SLICES))
    return [(each.model, each.against) for each in averages if not math.isnan(each.lead.value)]


def _direction(metric: Metric) -> str:
    return f"{'Below' if metric == 'brier' else 'Above'} 0, the first-named model is the better."


def _nothing(result: Validation, title: str) -> Exhibit:
    is_untimed = len(result.models) > 1 and not any(size.timed for size in result.sizes)
    return Exhibit(title, None, too_few_at_horizon(result) if is_untimed else "")
