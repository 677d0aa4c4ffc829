"""Download any figure or table of the page on view. A figure goes through a dialog with a preview."""

import base64
from typing import Any

from dash import html

from components.forms import controls
from components.forms.number_reader import number_reader
from components.layout.widgets import notice
from components.runtime.actions import File, action, message_slot
from components.runtime.address import Form, go_button
from components.runtime.context import page_of
from components.runtime.markup import again
from components.runtime.parts import part
from components.runtime.state import State
from components.shell import figure_form, figure_panels
from survpath.errors import DataError
from survpath.formatting import listing
from survpath.report.charts.kinds import group_names
from survpath.report.charts.panel_chart import curves_in
from survpath.report.exhibits.base import Exhibit
from survpath.report.export import FigureOptions, export, file_name, legend_text

_FORM = Form("export")  # which figure the dialog is open on
_PROBLEM = "export-problem"
_FORMATS = {"svg": "SVG", "pdf": "PDF", "png": "PNG"}
_RARER_FORMATS = {"tiff": "TIFF", "eps": "EPS", "pptx": "PowerPoint"}
EVERY_FORMAT = listing([*_FORMATS.values(), *_RARER_FORMATS.values()], "or")
_PREVIEW_DPI = 200


def figure_button(key: str, title: str, label: str = "Download", class_name: str = "link") -> html.Button:
    description = f"Download the figure: {title}"
    if label != "Download":
        description += f", as {label}"
    return go_button(label, _FORM.holding(key=key), class_name, **controls.named(description))


def table_buttons(key: str, title: str, *more_kinds: str, for_word: bool = True) -> html.Span:
    kinds = ("csv", "xlsx", "docx") if for_word else ("csv", "xlsx")
    buttons = [
        save_table.button(kind.upper(), "link", f"Download {kind.upper()}: {title}", key=key, kind=kind)
        for kind in (*kinds, *more_kinds)
    ]
    return html.Span(buttons, className="actions")


def slides_button(key: str, title: str) -> html.Button:
    label = "PowerPoint, in shapes to edit"
    return save_table.button(label, "link", f"Download slides: {title}, for {label}", key=key, kind="pptx")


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
    exhibit = _shown(state)
    return File(export(exhibit, kind, _options(exhibit, state)), file_name(exhibit, kind))


@part
def _chooser(state: State) -> html.Div:
    key = _FORM.values(state)["key"]
    try:
        own = exhibit_at(state, key)
    except DataError as error:
        return html.Div(notice(str(error), "error"), className="shell-text")
    panel_fields = figure_panels.fields(state, key, own.title, _FORM)
    panels = figure_form.folded("Panels", panel_fields, open=bool(figure_panels.kept(state)))
    form: list[Any]
    try:
        exhibit = _shown(state) if _is_in_panels(state) else own
    except DataError as error:
        form, preview = [panels], notice(str(error), "error")
    else:
        edits = _edits(exhibit, state)
        fields = figure_form.Fields(exhibit, edits, edits.values(state), _FITS_THE_OTHERS).all()
        form, preview = [*fields, panels, _buttons(exhibit, state), message_slot(_PROBLEM)], _preview(exhibit, state)
    halves = [html.Div(form, className="export-form"), html.Div(preview, id="export-preview")]
    return html.Div(halves, className="export shell-text")


def _buttons(exhibit: Exhibit, state: State) -> html.Div:
    is_slide = _edits(exhibit, state).values(state).get("width") == "slide"

    def button(kind: str, label: str, class_name: str) -> html.Button:
        if kind in ("png", "tiff") and not is_slide:
            label += f", {FigureOptions().resolution(kind)} dpi"
        return save_figure.button(label, class_name, kind=kind)

    common = [button(kind, label, "button primary") for kind, label in _FORMATS.items()]
    rarer = [button(kind, label, "link") for kind, label in _RARER_FORMATS.items()]
    return html.Div([html.Div(row, className="actions") for row in (common, rarer)], className="export-buttons")


def _preview(exhibit: Exhibit, state: State) -> Any:
    values = _FORM.values(state)
    if not values.get("is_open"):  # the dialog does not wait for its picture
        return [html.P("Drawing the preview…", className="hint"), again(0, _FORM.holding(**values, is_open=True))]
    try:
        options = _options(exhibit, state)
        dpi = min(options.resolution("png"), _PREVIEW_DPI)
        picture = export(exhibit, "png", options.model_copy(update={"dpi": dpi}))
    except DataError as error:
        return notice(str(error), "error")
    image = html.Img(src=f"data:image/png;base64,{base64.b64encode(picture).decode()}", alt="A preview of the figure")
    return [image] if options.legend else [image, _legend_to_copy(legend_text(exhibit, options))]


def _legend_to_copy(words: str) -> html.Div:
    copying: dict[str, Any] = {"data-copies": "export-legend"}
    head = [html.Strong("The legend, for your manuscript"), html.Button("Copy", className="link", **copying)]
    return html.Div([html.Div(head, className="actions"), html.P(words, id="export-legend")], className="export-legend")


def _is_in_panels(state: State) -> bool:
    return bool(_FORM.values(state).get("in_panels")) and len(figure_panels.kept(state)) > 1


def _shown(state: State) -> Exhibit:
    if _is_in_panels(state):
        return figure_panels.together(state, exhibit_at)
    return exhibit_at(state, _FORM.values(state)["key"])


def _edits(exhibit: Exhibit, state: State) -> Form:
    """Each figure keeps its own while the study is open. A title or a name must not pass to one of other groups."""
    chart = exhibit.content
    if _is_in_panels(state):
        where = [panel["key"] for panel in figure_panels.kept(state)]
    else:
        where = [state.path, state.endpoint, _FORM.values(state)["key"]]
    return Form.lasting(
        f"figure {[*where, exhibit.title, group_names(chart)]} {[each.unit for each in curves_in(chart)]}"
    )


def _options(exhibit: Exhibit, state: State) -> FigureOptions:
    return figure_form.options_of(exhibit, _edits(exhibit, state).values(state))


def _check_options(state: State) -> None:
    _options(_shown(state), state)


_FITS_THE_OTHERS = number_reader("axis", _check_options)
