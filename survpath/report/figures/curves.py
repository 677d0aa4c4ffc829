"""Curves over time, with the table of patients at risk under the time axis."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from survpath.report.charts.curve_chart import CurveChart, Series
from survpath.report.charts.palette import Named
from survpath.report.figures import curve_marks
from survpath.report.figures.axes import Scale, bottom_axis, left_axis, left_axis_width
from survpath.report.figures.lettering import BODY, SMALL, SMALL_STRONG, Style
from survpath.report.figures.sheet import Look, Sheet
from survpath.report.files.figure_options import FigureOptions
from survpath.stats.arrays import Floats
from survpath.stats.times import DAYS_PER

_SAMPLE = 20.0


def draw(sheet: Sheet, chart: CurveChart, options: FigureOptions) -> None:
    chart = as_chosen(chart, options)
    counted = [series for series in chart.series if series.counts and options.at_risk != "none"]
    cell_width = SMALL.widest([f"{series.counts.n:,}" for series in counted if series.counts])
    stubs = _stubs(sheet, chart, counted)
    by_sample = not stubs and len(counted) > 1 and not options.full_table
    least_left = sheet.left + max((_SAMPLE if by_sample else SMALL.widest(stubs)) + cell_width / 2 + 5, 27)

    # A lone curve is named in the table.
    if len(chart.series) > 1 or not counted:
        entries = [Named(series.name, series.colour) for series in chart.series]
        sheet.legend(entries, [_sample_look(sheet)] * len(entries), least_left)
    axis, height = options.value_axis(chart.value_axis), sheet.plot_height(min(0.56 * sheet.room, 215))
    left = max(sheet.left + left_axis_width(axis, height), least_left)
    last_width = max(cell_width, BODY.widest(chart.time_axis.tick_labels), 12)
    x = Scale.of(chart.time_axis, left, sheet.right - last_width / 2)
    medians = curve_marks.shown_medians(chart, axis) if options.medians else []
    evidence = curve_marks.evidence_lines(chart, options.annotate, x.end - x.start - 8)
    corner = curve_marks.free_corner(chart, axis, evidence, (x.end - x.start, height), medians) if evidence else None
    for words, style in [] if corner else evidence:
        sheet.text(left + 4, sheet.row(style.leading), words, style, label="evidence")
    sheet.y += 3
    y, _ = left_axis(sheet, axis, height, left)
    _curves(sheet, chart, x, y)
    if medians:
        curve_marks.draw_medians(sheet, chart, medians, x, y)
    if corner:
        curve_marks.write_evidence(sheet, evidence, corner, x, y)
    bottom_axis(sheet, options.bottom_axis(chart.time_axis), x)
    if counted:
        _at_risk_table(sheet, chart, counted, x, has_stubs=bool(stubs), by_sample=by_sample)
    shading = f"Shading shows {chart.shading}." if any(series.band for series in chart.series) else ""
    sheet.key = f"{shading} Dotted lines mark the medians.".lstrip() if medians else shading


def _sample_look(sheet: Sheet) -> Look:
    """Dashes grow with a line's width, so a sample of them is as thin as its curve."""
    return {"width": 0.9 if sheet.inks.is_grey else 1.4}


def as_chosen(chart: CurveChart, options: FigureOptions) -> CurveChart:
    # The unit is fixed first, or a short range would change the unit that it was given in.
    unit = options.unit or chart.unit
    until = options.x_max * DAYS_PER[unit] if options.x_max else chart.last_day
    names = options.renamed([series.name for series in chart.series])
    series = tuple(replace(each, name=name) for each, name in zip(chart.series, names, strict=True))
    if not options.bands and chart.bands_are_intervals:
        series = tuple(replace(each, band=None) for each in series)
    renamed = dict(zip([each.name for each in chart.series], names, strict=True))
    evidence = chart.evidence._replace(between=tuple(renamed.get(name, name) for name in chart.evidence.between))
    full_table = chart.full_table and options.full_table
    return replace(chart, series=series, chosen_unit=unit, until=until, full_table=full_table, evidence=evidence)


def _stubs(sheet: Sheet, chart: CurveChart, counted: list[Series]) -> list[str]:
    """The words at the left of the table's rows. Names that are too long go above their rows instead."""
    if chart.full_table:
        return list(chart.count_names)
    names = [series.name for series in counted]
    return names if SMALL.widest(names) < 0.22 * sheet.room else []


def _curves(sheet: Sheet, chart: CurveChart, x: Scale, y: Scale) -> None:
    # A curve that runs along the top keeps its full width and its marks.
    clip = x.start, y.end - 2, x.end, y.start

    def points(series: Series, values: Floats) -> tuple[Floats, Floats]:
        xs, ys = x(chart.in_unit(series.days)), y(values)
        if chart.stepped:
            return np.repeat(xs, 2)[1:], np.repeat(ys, 2)[:-1]
        return xs, ys

    for series in chart.drawn:
        if series.band:
            xs, lower = points(series, series.band[0])
            _, upper = points(series, series.band[1])
            outline = np.append(xs, xs[::-1]), np.append(lower, upper[::-1])
            sheet.shape(*outline, series.colour, clip, alpha=chart.band_opacity, label="band")
    for series in chart.drawn:
        sheet.line(*points(series, series.values), series.colour, 0.9, clip, label=series.name)
        if series.censored_on is not None:
            marks = x(chart.in_unit(series.censored_on)), y(series.value_on(series.censored_on))
            sheet.line(*marks, series.colour, clip=clip, linestyle="none", marker="|", markersize=3)


def _at_risk_table(
    sheet: Sheet, chart: CurveChart, counted: list[Series], x: Scale, *, has_stubs: bool, by_sample: bool
) -> None:
    """`by_sample`, a row starts with a piece of its curve, since its name is too long to stand there."""
    heading = "Number at risk"
    if chart.full_table:
        heading += f", and {'deaths' if chart.endpoint.kind == 'overall' else 'events'} and censorings so far"
    sheet.y += 3
    sheet.paragraph(heading, SMALL_STRONG)

    def row(stub: str, style: Style, counts: ArrayLike) -> None:
        middle = sheet.row(SMALL.leading)
        sheet.text(sheet.left, middle, stub, style)
        for position, count in zip(x(chart.time_axis.tick_values), np.asarray(counts), strict=True):
            sheet.text(position, middle, f"{count:,}", SMALL, "center")

    for series in counted:
        assert series.counts is not None
        at_risk, events, censored = series.counts.risk_counts(chart.tick_days)
        if by_sample or (has_stubs and not chart.full_table):
            sheet.y += 1
            if by_sample:
                middle = sheet.y + SMALL.leading / 2
                sheet.sample(sheet.left, sheet.left + _SAMPLE, middle, series.colour, _sample_look(sheet))
            row("" if by_sample else series.name, Style(6, series.colour), at_risk)
            continue
        sheet.y += 2
        sheet.paragraph(series.name, Style(6, series.colour, bold=True))
        if chart.full_table:
            for stub, counts in zip(chart.count_names, (at_risk, events, censored), strict=True):
                row(stub, SMALL, counts)
        else:
            row("", SMALL, at_risk)
