"""Download any figure or table of the page on view. A figure goes through a dialog with a preview."""

import base64
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from dash import html

from components.forms import controls
from components.forms.number_reader import number_reader
from components.layout.widgets import notice
from components.runtime.actions import File, action, message_slot
from components.runtime.address import Form, Params, go_button
from components.runtime.context import page_of
from components.runtime.markup import again
from components.runtime.parts import part
from components.runtime.state import State
from survpath.errors import DataError
from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.kinds import BalanceChart, BarChart, ForestChart
from survpath.report.exhibits.base import Exhibit
from survpath.report.export import FigureOptions, export, file_name
from survpath.typed import NumberRule

_FORM = Form("export")  # which figure the dialog is open on
_PROBLEM = "export-problem"
_FORMATS = {"svg": "SVG", "pdf": "PDF", "png": "PNG, 300 dpi"}
_WIDTHS = {"single": "One column (89 mm)", "medium": "1.5 columns (120 mm)", "double": "Two columns (183 mm)"}
_LIMITS = {"x_max": "Time axis ends at", "y_min": "Lowest value", "y_max": "Highest value"}


def figure_button(key: str, title: str, label: str = "Download", class_name: str = "link") -> html.Button:
    description = f"Download the figure: {title}"
    if label != "Download":
        description += f", as {label}"
    return go_button(label, _FORM.holding(key=key), class_name, **controls.named(description))


def table_buttons(key: str, title: str, *more_kinds: str) -> html.Span:
    buttons = [
        save_table.button(kind.upper(), "link", f"Download {kind.upper()}: {title}", key=key, kind=kind)
        for kind in ("csv", "xlsx", "docx", *more_kinds)
    ]
    return html.Span(buttons, className="actions")


def exhibit_at(state: State, key: str) -> Exhibit:
    build = page_of(state).exhibits(state).get(key)
    if build is None:
        raise DataError("That figure or table is no longer on this page.")
    return build()


def dialog(state: State) -> Any:
    if "key" not in _FORM.values(state):
        return None
    return controls.dialog("Download this figure", _FORM.holding(), _chooser(state), size=1040)


@action()
def save_table(state: State, key: str, kind: str) -> File:
    exhibit = exhibit_at(state, key)
    return File(export(exhibit, kind), file_name(exhibit, kind))


@action(_PROBLEM)
def save_figure(state: State, kind: str) -> File:
    exhibit = exhibit_at(state, _FORM.values(state)["key"])
    return File(export(exhibit, kind, _options(exhibit, state)), file_name(exhibit, kind))


@part
def _chooser(state: State) -> html.Div:
    values = _FORM.values(state)
    try:
        exhibit = exhibit_at(state, values["key"])
    except DataError as error:
        return html.Div(notice(str(error), "error"), className="shell-text")
    buttons = [save_figure.button(label, "button primary", kind=kind) for kind, label in _FORMATS.items()]
    form = html.Div(
        [*_fields(exhibit, state), html.Div(buttons, className="actions"), message_slot(_PROBLEM)],
        className="export-form",
    )
    return html.Div([form, html.Div(_preview(exhibit, state), id="export-preview")], className="export shell-text")


def _preview(exhibit: Exhibit, state: State) -> Any:
    values = _FORM.values(state)
    if not values.get("is_open"):  # the dialog does not wait for its picture
        return [html.P("Drawing the preview…", className="hint"), again(0, _FORM.holding(**values, is_open=True))]
    try:
        picture = export(exhibit, "png", _options(exhibit, state))
    except DataError as error:
        return notice(str(error), "error")
    return html.Img(src=f"data:image/png;base64,{base64.b64encode(picture).decode()}", alt="A preview of the figure")


def _groups(chart: Any) -> Sequence[Any]:
    if isinstance(chart, CurveChart):
        return chart.series
    return chart.groups if isinstance(chart, BarChart) else ()


def _edits(exhibit: Exhibit, state: State) -> Form:
    """Each figure keeps its own while the study is open. A title or a name must not pass to one of other groups."""
    chart = exhibit.content
    subject = [
        state.path,
        state.endpoint,
        _FORM.values(state)["key"],
        exhibit.title,
        [group.name for group in _groups(chart)],
    ]
    return Form.lasting(f"figure {subject} {chart.unit if isinstance(chart, CurveChart) else ''}")


def _rules(chart: CurveChart, values: Params) -> dict[str, NumberRule]:
    unit = "%" if chart.shares else ""
    return {
        "x_max": NumberRule(min=0.01, max=100_000, duration=values.get("unit", chart.unit)),
        "y_min": NumberRule(min=0, max=99 if chart.shares else 1e9, unit=unit),
        "y_max": NumberRule(above=0, max=1e9, unit=unit),
    }


def _limits(chart: Any, values: Params) -> dict[str, float]:
    if not isinstance(chart, CurveChart):
        return {}
    limits = {}
    for option, rule in _rules(chart, values).items():
        if typed := str(values.get(option, "")).strip():
            try:
                limits[option] = rule.read(typed)
            except DataError as error:
                raise DataError(f"{_LIMITS[option]}: {error}") from None
    return limits


def _options(exhibit: Exhibit, state: State) -> FigureOptions:
    values = _edits(exhibit, state).values(state)
    names = tuple(values.get(f"name-{i}", group.name) for i, group in enumerate(_groups(exhibit.content)))
    given = {key: value for key, value in values.items() if key in FigureOptions.model_fields and key not in _LIMITS}
    # An emptied title means none; any other empty box means the default.
    words = {key: value for key, value in given.items() if key == "title" or value != ""}
    return FigureOptions.checked(**words, **_limits(exhibit.content, values), names=names)


def _check_options(state: State) -> None:
    _options(exhibit_at(state, _FORM.values(state)["key"]), state)


_FITS_THE_OTHERS = number_reader("axis", _check_options)


def _fields(exhibit: Exhibit, state: State) -> list[Any]:
    chart, edits = exhibit.content, _edits(exhibit, state)

    def field(option: str, default: Any = None) -> Params:
        return edits.field(option, default, redraws=True)

    def words(label: str, option: str, default: str = "", empty: str = "Automatic") -> Any:
        return controls.text_box(label, field(option, default), placeholder=empty)

    def limit(option: str, rule: NumberRule) -> Any:
        unit = rule.duration or rule.unit
        label = f"{_LIMITS[option]} ({unit})" if unit else _LIMITS[option]
        return controls.number(label, field(option), reader=_FITS_THE_OTHERS, placeholder="Automatic", **asdict(rule))

    fields: list[Any] = [
        controls.select("Width", _WIDTHS, field("width"), placeholder="Automatic", clearable=True),
        words("Title", "title", exhibit.title, "None"),
    ]
    if isinstance(chart, CurveChart | BarChart | ForestChart | BalanceChart):
        fields.append(words("Horizontal axis label", "x_label"))
    if isinstance(chart, CurveChart | BarChart):
        fields.append(words("Vertical axis label", "y_label"))
    if isinstance(chart, CurveChart):
        unit = controls.select("Time unit", ["days", "months", "years"], field("unit", chart.unit), unitOf="x_max")
        limits = [limit(option, rule) for option, rule in _rules(chart, edits.values(state)).items()]
        fields.append(html.Div([unit, *limits], className="fields"))
    return fields + [words(f"Group {i + 1}", f"name-{i}", group.name) for i, group in enumerate(_groups(chart))]
