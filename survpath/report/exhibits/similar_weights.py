"""The figures and tables of the weights by which similar patients are found."""

from functools import partial
from typing import Any

import numpy as np

from survpath import formatting, tables
from survpath.cohort.chances import every_cause_note, with_all_causes
from survpath.cohort.column_values import Values, values_of
from survpath.report.charts.curve_chart import CurveChart, Series
from survpath.report.charts.kinds import BarChart, Named
from survpath.report.charts.palette import GROUP_COLOURS
from survpath.report.exhibits.base import Exhibit, Exhibits, with_cautions
from survpath.report.exhibits.similar import alive_label
from survpath.similar.model import SimilarPatients
from survpath.similar.settings import METHODS
from survpath.similar.stsm import Area
from survpath.tables import Cell, Column, Table, Withheld

_MEANINGS = {
    "cox": "Each variable counts for as much as it changes the hazard in a Cox model.",
    "kernel": "The weights are those under which near patients best predict the time to {event}.",
    "stsm": "Two values are as alike as the {survival} curves of the patients who have them.",
    "heom": "Every variable's whole range counts the same, whatever it means for {survival}.",
    "dvdm": "Two values are alike if their patients had the same mix of treatments.",
}


def weight_exhibits(model: SimilarPatients, slice: int = 1, variable: str | None = None) -> Exhibits:
    """`variable` is the one whose curves are shown; by default that of the largest survival weight."""

    def area() -> Area:
        return model.area(variable or model.weights(slice)["survival_weight"].idxmax(), slice)

    exhibits: Exhibits = {
        "weight-shares": partial(_shares, model, slice),
        "weights": partial(_weights, model, slice),
        "area": lambda: _area(area()),
        "local-similarities": lambda: _similarities(area()),
    }
    return with_cautions(exhibits, model.phrases.cautions)


def _shares(model: SimilarPatients, slice: int) -> Exhibit:
    shares = model.weights(slice)["share"].sort_values(ascending=False, kind="stable")
    labels = tuple(model.cohort.label(name).text for name in shares.index)
    method = Named(METHODS[model.settings.method], GROUP_COLOURS[0])
    chart = BarChart((method,), labels, shares.to_numpy()[None], "Variable", "Share of the distance", shares=True)
    caption = f"Each variable's part of the distance between two patients, on average. {_meaning(model)}"
    return Exhibit("What the match rests on", chart, caption)


def _meaning(model: SimilarPatients) -> str:
    counted = with_all_causes(model.cohort.endpoint)
    return _MEANINGS[model.settings.method].format(event=counted.event, survival=counted.survival)


def _weights(model: SimilarPatients, slice: int) -> Exhibit:
    counted = with_all_causes(model.cohort.endpoint)
    weight = "survival weight" if counted.counts_deaths else "outcome weight"
    columns = [
        Column("variable", "Variable"),
        Column("share", "Share of the distance", tables.SHARE),
        Column("learned", "Learned weight", tables.NUMBER),
        Column("factor", "Factor", tables.Format(lambda factor: f"× {formatting.amount(factor)}")),
        Column("survival_weight", formatting.sentence_case(weight), tables.fixed(2)),
        Column("cutoff", "Cutoff", tables.NUMBER),
    ]
    rows = []
    for name, found in model.weights(slice).sort_values("share", ascending=False, kind="stable").iterrows():
        column = values_of(model.cohort, name)
        in_use: list[Any] = [Withheld("not selected"), None, None]
        if found.selected:
            in_use = [found.share, _learned(column, found.learned), found.factor]
        cutoff = None
        if not np.isnan(found.cutoff):
            cutoff = Cell(found.cutoff, column.with_unit(column.cut_figure(found.cutoff)))
        rows.append([column.label.text, *in_use, found.survival_weight, cutoff])
    table = Table(columns, rows)
    if model.settings.method not in ("cox", "kernel"):  # the others give every variable the same weight
        table = table.without("learned")
    caption = [
        _meaning(model),
        f"The {weight} is the area between a variable's {counted.survival} curves, with a number cut in two at its "
        "cutoff.",
        *model.notes(slice),
    ]
    if note := every_cause_note(model.cohort.endpoint):
        caption.append(note)
    title = f"Weights at {model.pool(slice).sample.group.clock}"
    return Exhibit(title, table, " ".join(caption))


def _learned(column: Values, weight: float) -> Cell:
    if column.is_discrete or not weight:
        return Cell(weight, formatting.amount(weight))
    unit = column.label.unit or "unit"
    if len(unit) > 2:  # "years" is a plural, but "s" and "ms" are symbols
        unit = unit.removesuffix("s")
    return Cell(weight, f"{formatting.amount(weight)} per {unit}")


def _area(area: Area) -> Exhibit:
    title = f"The area behind the weight of {area.column.label.text}"
    if area.extremes is None:
        return Exhibit(title, None, "It does not part the patients into two groups large enough for curves.")
    best, worst = (area.groups[position] for position in area.extremes)
    days = np.unique(np.concatenate([[0, area.until], best.curve.times, worst.curve.times]))
    days = days[days <= area.until]
    upper, lower = best.curve.steps(days), worst.curve.steps(days)
    series = (
        Series(best.name, GROUP_COLOURS[0], days, upper, (lower, upper), counts=best.curve),
        Series(worst.name, GROUP_COLOURS[1], days, lower, counts=worst.curve),
    )
    counted = with_all_causes(best.cohort.endpoint)
    caption = (
        f"The shaded area is {formatting.months(area.area)} {counted.free} within {formatting.months(area.until)}; "
        f"where the curves cross, it counts against itself. Between those who {counted.happened} and the others it is "
        f"{formatting.months(area.norm)}, so the weight is {area.weight:.2f}."
    )
    chart = CurveChart(series, alive_label(best), best.clock, until=area.until, shading="the area between the curves")
    return Exhibit(title, chart, caption)


def _similarities(area: Area) -> Exhibit:
    title = f"How alike the values of {area.column.label.text} are"
    names = [group.name for group in area.groups]
    if not names:
        return Exhibit(title, None)
    names.append("Unknown")
    columns = [Column("value", "Value"), *(Column(name, name, tables.fixed(2)) for name in names)]
    rows = [[name, *row] for name, row in zip(names, area.similarities.tolist(), strict=True)]
    caption = "STSM's local similarity: 1 is the same outcome. An unknown value gets the similarity to be expected."
    return Exhibit(title, Table(columns, rows), caption)
