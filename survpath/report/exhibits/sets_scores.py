"""The models against the user's staging systems, in the derivation set and in every test set."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from survpath import formatting, tables
from survpath.cohort.division import DERIVATION
from survpath.report.charts.estimate_charts import Axis, Row, RowChart
from survpath.report.exhibits.base import Exhibit, Exhibits
from survpath.report.exhibits.validation import validation_exhibits
from survpath.report.exhibits.validation_words import INTERVALS, UNSCORED, accuracy_metric, metric_title, model_colour
from survpath.tables import Column, Table
from survpath.validate.model_comparison import NAMES
from survpath.validate.results import ALL_SLICES, Metric, Validation
from survpath.validate.sets_results import SetsValidation

_OURS = ("path", "tiers", "prognosis")
_OF_EACH_TEST = ("smooth-calibration", "decision-curves", "calibration-measures")
_HELD_OUT = "The derivation set's figures are cross-validated; in a test set the models are applied unchanged."
_PAIRED = "A difference is the model's score less the staging's, with a 95% interval from the same samples for both."


def score_exhibits(result: SetsValidation, metric: Metric) -> Exhibits:
    """None until something is scored."""
    if not result.scores:
        return {}
    metric = accuracy_metric(metric)
    exhibits: Exhibits = {"sets-scores": partial(_scores, result, metric)}
    if _stagings(result):
        exhibits["sets-differences"] = partial(_differences, result, metric)
    exhibits["sets-staging"] = partial(_by_slice, result, metric)
    return exhibits


def exhibits_of_test(result: SetsValidation, name: str, number: int) -> Exhibits:
    """With keys such as "set-1-decision-curves", and without cautions, which the whole result words by set."""
    keys = (*_OF_EACH_TEST, "subgroups") if result.plan.subgroups else _OF_EACH_TEST
    own = validation_exhibits(result.tests[name].model_copy(update={"cautions": ()}))
    return {f"set-{number}-{key}": partial(_named, name, own[key]) for key in keys}


def _named(name: str, build: Callable[[], Exhibit]) -> Exhibit:
    built = build()
    return replace(built, title=f"{name}. {built.title}")


def _stagings(result: SetsValidation) -> dict[str, str]:
    """Their labels, by key."""
    return {key: label for each in result.scores.values() for key, label in each.staging_labels.items()}


def _any(result: SetsValidation) -> Validation:
    """For the words and colours, with every set's models."""
    models = {key: name for each in result.scores.values() for key, name in each.models.items()}
    return next(iter(result.scores.values())).model_copy(update={"models": models})


def _set_name(name: str) -> str:
    return "Derivation, cross-validated" if name == DERIVATION else name


def _direction(metric: Metric) -> str:
    return "Lower is better." if metric == "brier" else "Higher is better."


def _scores(result: SetsValidation, metric: Metric) -> Exhibit:
    words, names = _any(result), {key: NAMES[key] for key in _OURS} | _stagings(result)
    title = f"{metric_title(words, metric)} in every set"
    rows = tuple(
        Row(
            f"{_set_name(name)}: {names[model]}",
            model_colour(words, model),
            score,
            tables.SCORE_CI.write(score),
            strong=model == each.subject,
        )
        for name, each in result.scores.items()
        for model in names
        if not math.isnan((score := each.score(model, metric)).value)
    )
    if not rows:
        return Exhibit(title, None, "Too few patients were followed to the horizon to give this.")
    guides = () if metric == "brier" else (0.5,)
    axis = Axis.around(metric_title(words, metric), [*guides, *(value for row in rows for value in row.estimate)])
    caption = f"Averaged over the visits. {_direction(metric)} {_HELD_OUT} {INTERVALS}"
    return Exhibit(title, RowChart(rows, axis, reference_lines=guides), caption)


def _differences(result: SetsValidation, metric: Metric) -> Exhibit:
    words, stagings = _any(result), _stagings(result)
    title = f"{metric_title(words, metric)} against {formatting.listing(list(stagings.values()))}"
    rows = []
    for staging, label in stagings.items():
        against = f" less {label}" if len(stagings) > 1 else ""
        for name, each in result.scores.items():
            for model in _OURS:
                lead = each.difference(model, staging, metric)
                if not math.isnan(lead.value):
                    heading, figure = (
                        f"{_set_name(name)}: {NAMES[model]}{against}",
                        tables.SCORE_DIFFERENCE_CI.write(lead),
                    )
                    rows.append(Row(heading, model_colour(words, model), lead, figure, strong=model == each.subject))
    if not rows:
        return Exhibit(title, None)
    values = [-0.01, 0.01, *(value for row in rows for value in row.estimate)]
    chart = RowChart(tuple(rows), Axis.around(f"Difference in {metric_title(words, metric)}", values), (), (0.0,))
    return Exhibit(title, chart, f"Averaged over the visits. {_PAIRED} {_direction(metric)} {_HELD_OUT}")


def _by_slice(result: SetsValidation, metric: Metric) -> Exhibit:
    words, stagings = _any(result), _stagings(result)
    models = [model for model in _OURS if model in words.models]
    columns = [Column("set", "Set"), Column("visit", "Visit"), Column("patients", "Patients", tables.COUNT)]
    if stagings:
        heading = "Its score" if len(stagings) > 1 else next(iter(stagings.values()))
        columns += [Column("staging", "Staging"), Column("staging_score", heading, tables.fixed(3))]
    for model in models:
        columns.append(Column(model, NAMES[model], tables.fixed(3) if stagings else tables.SCORE_CI))
        if stagings:
            columns.append(Column(f"{model}_difference", "Difference (95% CI)", tables.SCORE_DIFFERENCE_CI))
    rows = []
    for name, each in result.scores.items():
        for staging in [key for key in stagings if key in each.models] or [""]:
            for number in [ALL_SLICES, *(size.slice for size in each.sizes)]:
                visit = formatting.slice_heading(number, each.period) if number else "Average"
                row: list[Any] = [name, visit, each.sizes[max(number - 1, 0)].patients]
                if stagings:
                    row.append(stagings.get(staging))
                    row += _against(each, models, staging, metric, number)
                else:
                    found = [each.find(model, metric, number) for model in models]
                    row += [score.held_out if score else UNSCORED for score in found]
                rows.append(row)
    table = Table(columns, rows)
    title = f"{metric_title(words, metric)} by set and visit{', against staging' if stagings else ''}"
    caption = f"{_HELD_OUT} {_PAIRED if stagings else INTERVALS} {_direction(metric)}"
    return Exhibit(title, table.without("staging") if len(stagings) == 1 else table, caption)


def _against(result: Validation, models: list[str], staging: str, metric: Metric, number: int) -> list[Any]:
    """The staging's score, and then each model's with its difference."""
    if not result.find(result.subject, metric, number):
        return [UNSCORED, *[tables.EMPTY] * (2 * len(models))]
    theirs = result.find(staging, metric, number)
    cells: list[Any] = [theirs and theirs.held_out.value]
    for model in models:
        ours = result.find(model, metric, number)
        cells += [ours and ours.held_out.value, ours and theirs and result.difference(model, staging, metric, number)]
    return cells
