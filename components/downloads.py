"""Download any figure or table of the page on view. A figure goes through a dialog with a preview."""

import base64
from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.dcc.express import send_bytes

from components.address import ADDRESS, Params, request_button
from components.widgets import notice
from survpath.errors import DataError
from survpath.report.charts import BalanceChart, BarChart, ForestChart
from survpath.report.curve_chart import CurveChart
from survpath.report.exhibits import Exhibit, Exhibits
from survpath.report.export import FigureOptions, export, file_name

FILE = "file"
_FORMATS = {"svg": "SVG", "pdf": "PDF", "png": "PNG, 300 dpi"}
_WIDTHS = {"single": "One column (89 mm)", "medium": "1.5 columns (120 mm)", "double": "Two columns (183 mm)"}
_TYPING_PAUSE = 250  # milliseconds
_OPTIONS = {"export": ALL}


def figure_button(key: str, title: str, label: str = "Download", class_name: str = "link") -> html.Button:
    return _requesting(
        "figure-wanted",
        {"key": key},
        label,
        f"Download the figure: {title}" + ("" if label == "Download" else f", as {label}"),
        class_name,
    )


def table_buttons(key: str, title: str) -> html.Span:
    buttons = [
        _requesting("table-wanted", {"key": key, "format": kind}, kind.upper(), f"Download {kind.upper()}: {title}")
        for kind in ("csv", "xlsx")
    ]
    return html.Span(buttons, className="actions")


def download(content: bytes, name: str) -> Any:
    """The value for `FILE` that makes the browser save a file."""
    return send_bytes(content, name)


def dialog() -> list[Any]:
    """What the shell must hold."""
    buttons = [html.Button(label, id={"save": kind}, className="button primary") for kind, label in _FORMATS.items()]
    controls = html.Div([html.Div(id="export-fields"), html.Div(buttons, className="actions")], className="export-form")
    modal = dmc.Modal(
        html.Div([controls, html.Div(id="export-preview")], className="export shell-text"),
        id="export-dialog", title="Download this figure", size=1040, closeButtonProps={"aria-label": "Close"},
    )  # fmt: skip
    return [modal, *(dcc.Store(f"{what}-wanted") for what in ("figure", "table", "preview")), dcc.Download(FILE)]


def install(app: Dash, exhibits_at: Callable[[Params], Exhibits]) -> None:
    def wanted(request: Params, address: Params) -> Exhibit:
        build = exhibits_at(address).get(request["key"])
        if build is None:
            raise DataError("That figure or table is no longer on this page.")
        return build()

    at_address = State(ADDRESS, "data")
    choices = State(_OPTIONS, "value"), State("figure-wanted", "data"), at_address
    file = Output(FILE, "data", allow_duplicate=True)

    @app.callback(file, Input("table-wanted", "data"), at_address, prevent_initial_call=True)
    def save_table(request: Params, address: Params) -> Any:
        return _as_file(wanted(request, address), request["format"], FigureOptions())

    @app.callback(
        Output("export-dialog", "opened"),
        Output("export-fields", "children"),
        Output("export-preview", "children", allow_duplicate=True),
        Output("preview-wanted", "data"),
        Input("figure-wanted", "data"),
        at_address,
        prevent_initial_call=True,
    )
    def open_dialog(request: Params, address: Params) -> tuple[Any, ...]:
        fields = html.Div(_fields(wanted(request, address)), key=str(request["click"]))
        return True, fields, html.P("Drawing the preview…", className="hint"), request["click"]

    # Only the preview waits for a pause in typing; a download always has the boxes' latest values.
    app.clientside_callback(
        f"""values => {{
            clearTimeout(survpath.previewTimer);
            const redraw = () => dash_clientside.set_props("preview-wanted", {{data: Date.now()}});
            if (values.length) survpath.previewTimer = setTimeout(redraw, {_TYPING_PAUSE});
        }}""",
        Input(_OPTIONS, "value"),
    )

    @app.callback(Output("export-preview", "children"), Input("preview-wanted", "data"), *choices)
    def preview(_when: int, values: list[Any], request: Params | None, address: Params) -> Any:
        if not request or not values:
            return no_update
        try:
            picture = export(wanted(request, address), "png", _options(ctx.states_list[0]))
        except DataError as error:
            return notice(str(error), "error")
        return html.Img(
            src=f"data:image/png;base64,{base64.b64encode(picture).decode()}", alt="A preview of the figure"
        )

    @app.callback(file, Input({"save": ALL}, "n_clicks"), *choices, prevent_initial_call=True)
    def save_figure(clicks: list[int | None], _values: list[Any], request: Params, address: Params) -> Any:
        if not any(clicks):
            return no_update
        return _as_file(wanted(request, address), ctx.triggered_id["save"], _options(ctx.states_list[0]))


def _requesting(store: str, request: Params, label: str, description: str, class_name: str = "link") -> html.Button:
    return request_button(label, store, request, class_name, **{"aria-label": description})


def _as_file(exhibit: Exhibit, kind: str, options: FigureOptions) -> Any:
    return download(export(exhibit, kind, options), file_name(exhibit, kind))


def _options(fields: list[Params]) -> FigureOptions:
    given = {field["id"]["export"]: field.get("value") for field in fields}
    names = tuple(given.pop(key) for key in list(given) if key.startswith("name-"))
    # An emptied title means none; any other empty box means the default.
    chosen = {key: value for key, value in given.items() if key == "title" or value not in ("", None)}
    return FigureOptions.checked(**chosen, names=names)


def _fields(exhibit: Exhibit) -> list[Any]:
    chart = exhibit.content
    assert chart is not None and not isinstance(chart, pd.DataFrame)

    def box(kind: Any, option: str, label: str, **props: Any) -> Any:
        return kind(id={"export": option}, label=label, size="xs", **({"placeholder": "Automatic"} | props))

    widths = [{"value": key, "label": label} for key, label in _WIDTHS.items()]
    fields = [
        box(dmc.Select, "width", "Width", data=widths),
        box(dmc.TextInput, "title", "Title", value=exhibit.title, placeholder="None"),
    ]
    if isinstance(chart, CurveChart | BarChart | ForestChart | BalanceChart):
        fields.append(box(dmc.TextInput, "x_label", "Horizontal axis label"))
    if isinstance(chart, CurveChart | BarChart):
        fields.append(box(dmc.TextInput, "y_label", "Vertical axis label"))
    if isinstance(chart, CurveChart):
        scale = " (%)" if chart.shares else ""
        ranges = [
            box(
                dmc.Select, "unit", "Time unit", data=["days", "months", "years"], value=chart.unit, allowDeselect=False
            ),
            box(dmc.NumberInput, "x_max", "Time axis ends at", hideControls=True),
            box(dmc.NumberInput, "y_min", f"Lowest value{scale}", hideControls=True),
            box(dmc.NumberInput, "y_max", f"Highest value{scale}", hideControls=True),
        ]
        fields.append(html.Div(ranges, className="fields"))
    groups: Any = chart.series if isinstance(chart, CurveChart) else chart.groups if isinstance(chart, BarChart) else ()
    return fields + [
        box(dmc.TextInput, f"name-{i}", f"Group {i + 1}", value=group.name) for i, group in enumerate(groups)
    ]
