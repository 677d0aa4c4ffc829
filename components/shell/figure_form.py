"""The choices for a figure that is to be downloaded: the common ones first, and only those that apply to its chart."""

from dataclasses import asdict
from typing import Any

from dash import html

from components.forms import controls
from components.runtime.actions import Action
from components.runtime.address import Form, Params
from survpath.errors import DataError
from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.curve_grid import CurveGrid
from survpath.report.charts.estimate_charts import PointChart, RowChart
from survpath.report.charts.figure_colours import PALETTES, group_colours
from survpath.report.charts.kinds import BalanceChart, BarChart, ForestChart, group_names
from survpath.report.charts.line_chart import LineChart
from survpath.report.charts.panel_chart import charts_in, curves_in
from survpath.report.exhibits.base import Exhibit
from survpath.report.export import FigureOptions
from survpath.typed import NumberRule

_WIDTHS = {
    "single": "One column (89 mm)",
    "medium": "1.5 columns (120 mm)",
    "double": "Two columns (183 mm)",
    "slide": "Slide (16:9)",
}
_LIMITS = {"x_max": "Time axis ends at", "y_min": "Lowest value", "y_max": "Highest value"}
_WithTwoAxes = CurveChart | CurveGrid | BarChart | PointChart | LineChart
_OWN = "own"
_COLOURS = {name: name.capitalize() for name in PALETTES} | {"greyscale": "Greyscale, with dashes", _OWN: "Your own"}


def options_of(exhibit: Exhibit, values: Params) -> FigureOptions:
    """`values` are the form's."""
    names = tuple(values.get(f"name-{i}", name) for i, name in enumerate(group_names(exhibit.content)))
    given = {key: value for key, value in values.items() if key in FigureOptions.model_fields and key not in _LIMITS}
    if given.get("colours") == _OWN:
        given["colours"] = values.get("own-colours", "")
    # An emptied title means none; any other empty box means the default.
    words = {key: value for key, value in given.items() if key == "title" or value != ""}
    return FigureOptions.checked(**words, **_limits(exhibit.content, values), names=names)


def folded(title: str, fields: list[Any], **props: Any) -> html.Details | None:
    if not fields:
        return None
    return html.Details([html.Summary(title), html.Div(fields, className="export-more")], key=title, **props)


class Fields:
    """The controls for one figure. `reader` checks a number against the other choices."""

    def __init__(self, exhibit: Exhibit, form: Form, values: Params, reader: Action) -> None:
        self._exhibit, self._form, self._values, self._reader = exhibit, form, values, reader
        self._charts, self._curves = charts_in(exhibit.content), curves_in(exhibit.content)

    def all(self) -> list[Any]:
        names = enumerate(group_names(self._exhibit.content))
        marks = self._marks()
        return [
            self._select("Width", "width", _WIDTHS),
            self._words("Title", "title", self._exhibit.title, "None"),
            self._time_axis() if self._curves else None,
            *(self._words(f"Group {i + 1}", f"name-{i}", name) for i, name in names),
            self._switch("Legend on the picture", "legend", is_on=True),
            folded("Colours and marks" if marks else "Colours", [*self._colours(), *marks]),
            folded("Axes", self._axes()),
        ]

    def _time_axis(self) -> html.Div:
        unit = self._field("unit", self._curves[0].unit)
        units = controls.select("Time unit", ["days", "months", "years"], unit, unitOf="x_max")
        return html.Div([units, self._limit("x_max")], className="fields")

    def _colours(self) -> list[Any]:
        own = max(map(group_colours, self._charts), key=len)
        if not own:
            return []
        fields = [controls.select("Colours", _COLOURS, self._field("colours", "standard"))]
        if self._values.get("colours") == _OWN:
            fields.append(self._words("A colour for each group", "own-colours", empty=", ".join(own)))
        return fields

    def _marks(self) -> list[Any]:
        curves, fields = self._curves, []
        if any(map(_has_bands, self._charts)):
            fields.append(self._switch("95% bands", "bands", is_on=True))
        if any(chart.medians for chart in curves):
            fields.append(self._switch("Lines to the medians", "medians", is_on=False))
        if any(series.counts for chart in curves for series in chart.series):
            compact = {"compact": "One row a group"} if any(chart.full_table for chart in curves) else {}
            fields.append(self._select("Table of patients at risk", "at_risk", compact | {"none": "None"}))
        evidence = {"test": "The test"} if any(chart.evidence.test for chart in curves) else {}
        if any(chart.evidence.ratio for chart in curves):
            evidence |= {"ratio": "The hazard ratio"} | ({"both": "Both"} if evidence else {})
        if evidence:
            fields.append(self._select("Write on the plot", "annotate", evidence, "Nothing"))
        return fields

    def _axes(self) -> list[Any]:
        first, fields = self._charts[0], []
        if isinstance(first, _WithTwoAxes | ForestChart | BalanceChart | RowChart):
            fields.append(self._words("Horizontal axis label", "x_label"))
        if isinstance(first, _WithTwoAxes):
            fields.append(self._words("Vertical axis label", "y_label"))
        if isinstance(first, CurveChart):
            fields.append(html.Div([self._limit("y_min"), self._limit("y_max")], className="fields"))
        return fields

    def _field(self, option: str, default: Any = None) -> Params:
        return self._form.field(option, default, redraws=True)

    def _words(self, label: str, option: str, default: str = "", empty: str = "Automatic") -> Any:
        return controls.text_box(label, self._field(option, default), placeholder=empty)

    def _select(self, label: str, option: str, choices: dict[str, str], empty: str = "Automatic") -> Any:
        return controls.select(label, choices, self._field(option), placeholder=empty, clearable=True)

    def _switch(self, label: str, option: str, *, is_on: bool) -> Any:
        return controls.switch(label, self._field(option, is_on))

    def _limit(self, option: str) -> Any:
        rule = _rules(self._curves[0], self._values)[option]
        unit = rule.duration or rule.unit
        label = f"{_LIMITS[option]} ({unit})" if unit else _LIMITS[option]
        return controls.number(label, self._field(option), reader=self._reader, placeholder="Automatic", **asdict(rule))


def _has_bands(chart: object) -> bool:
    match chart:
        case CurveChart():
            return chart.bands_are_intervals and any(series.band for series in chart.series)
        case LineChart():
            return any(line.band for line in chart.lines)
    return isinstance(chart, CurveGrid)


def _rules(chart: CurveChart, values: Params) -> dict[str, NumberRule]:
    unit = "%" if chart.shares else ""
    return {
        "x_max": NumberRule(min=0.01, max=100_000, duration=values.get("unit", chart.unit)),
        "y_min": NumberRule(min=0, max=99 if chart.shares else 1e9, unit=unit),
        "y_max": NumberRule(above=0, max=1e9, unit=unit),
    }


def _limits(chart: Any, values: Params) -> dict[str, float]:
    limits = {}
    for first in curves_in(chart)[:1]:
        for option, rule in _rules(first, values).items():
            if typed := str(values.get(option, "")).strip():
                try:
                    limits[option] = rule.read(typed)
                except DataError as error:
                    raise DataError(f"{_LIMITS[option]}: {error}") from None
    return limits
