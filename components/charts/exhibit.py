"""Show any exhibit as a card: its title, figure or table, caption and download buttons."""

from typing import Any

import pandas as pd
from dash import html

from components.charts import flow_diagram, intervals, patient_charts, plotly_figures, set_charts
from components.charts.curves import curves
from components.charts.plots import graph
from components.charts.profile_cards import diagram
from components.layout.glossary import explanation_in
from components.layout.widgets import legend
from components.runtime.actions import Rows, action
from components.runtime.markup import Element, element
from components.runtime.state import State
from components.shell.downloads import exhibit_at, figure_button, table_buttons
from survpath.errors import DataError
from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.curve_grid import CurveGrid
from survpath.report.charts.estimate_charts import PointChart, RowChart
from survpath.report.charts.flow_diagram import FlowDiagram
from survpath.report.charts.kinds import BalanceChart, BarChart, FlowChart, ForestChart, MapChart, TimingChart
from survpath.report.charts.line_chart import LineChart
from survpath.report.charts.patient_charts import CourseChart, IconChart, StepChart
from survpath.report.charts.profile_chart import ProfileChart
from survpath.report.exhibits.base import Exhibits
from survpath.tables import Cell, Column, Table, cell_text, is_words

ROWS_A_PAGE = 100
_LONGEST_UNWRAPPED = 14  # characters: "Month 6" stays on one line, and "too few patients" need not


def exhibit_panel(exhibits: Exhibits, key: str, *, half: bool = False) -> html.Section | None:
    """None for an exhibit that does not apply, or that has nothing to show or say."""
    if key not in exhibits:
        return None
    exhibit = exhibits[key]()
    content = exhibit.content
    if content is None and not exhibit.caption:
        return None
    body: Any = None
    described = f"Chart: {exhibit.title}"
    buttons: Any = None if content is None else figure_button(key, exhibit.title)
    match content:
        case Table() | pd.DataFrame():
            body, buttons = _table(content, key, exhibit.title), table_buttons(key, exhibit.title)
        case CurveChart():
            body = curves(content, 220 if half else 270) if content.series else None
        case CurveGrid():
            body = set_charts.curve_grid(content)
        case MapChart():
            body = set_charts.map_picture(content, described)
        case ProfileChart():
            body = diagram(content)
        case IconChart():
            body = patient_charts.icons(content)
        case StepChart():
            body = patient_charts.steps(content)
        case CourseChart():
            body = patient_charts.course(content)
        case FlowDiagram():
            body = flow_diagram.boxes(content)
        case ForestChart():
            body = intervals.forest(content)
        case RowChart():
            body = intervals.estimates(content)
        case BalanceChart():
            body = intervals.balance(content)
        case BarChart():
            body = [legend(content.groups), graph(plotly_figures.bar_figure(content), described)]
        case TimingChart():
            body = [legend(content.groups), graph(plotly_figures.timing_figure(content), described)]
        case PointChart():
            key_to_colours = legend(content.legend) if content.legend else None
            body = [key_to_colours, graph(plotly_figures.point_figure(content), described)]
        case LineChart():
            body = [legend(content.legend), graph(plotly_figures.line_figure(content), described)]
        case FlowChart():
            body = graph(plotly_figures.flow_figure(content), described)
    head = html.Div([html.H2(exhibit.title), buttons], className="exhibit-head")
    caption = html.P(exhibit.caption, className="hint") if exhibit.caption else None
    return html.Section([head, body, caption], id=f"exhibit-{key}", className="exhibit half" if half else "exhibit")


@action()
def turn_page(state: State, key: str, total: int, value: int) -> Rows:
    table = exhibit_at(state, key).content
    if not isinstance(table, Table | pd.DataFrame) or len(table) != total:
        raise DataError("This table has changed since it was drawn. Reload the page.")
    return Rows(_rows(table, value))


def _table(table: Table | pd.DataFrame, key: str, title: str) -> Element:
    headers = table.headings if isinstance(table, Table) else list(map(str, table.columns))
    return element(
        "Table",
        title=title,
        headers=headers,
        tips=list(map(explanation_in, headers)),
        rows=_rows(table, 0),
        total=len(table),
        turning=turn_page.request(key=key, total=len(table)),
    )


def _rows(table: Table | pd.DataFrame, first: int) -> list[list[Any]]:
    """One page. Only its cells are turned into text."""
    page = slice(first, first + ROWS_A_PAGE)
    if isinstance(table, Table):
        return [list(map(_cell, row, table.columns)) for row in table.rows[page]]
    as_text = Column("", "")
    return [[_cell(str(value), as_text) for value in row] for row in table.iloc[page].to_numpy(object).tolist()]


def _cell(cell: Any, column: Column) -> str | dict[str, str]:
    text = cell_text(cell, column)
    classes = []
    if len(text) > _LONGEST_UNWRAPPED and is_words(cell, column):
        classes.append("words")
    if isinstance(cell, Cell) and cell.indented:
        classes.append("indented")
    return {"text": text, "className": " ".join(classes)} if classes else text
