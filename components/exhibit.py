"""Show any exhibit as a card: its title, figure or table, caption and download buttons."""

import json
from typing import Any

import pandas as pd
from dash import html

from components import charts
from components.curves import curve_figure, legend
from components.downloads import figure_button, table_buttons
from components.estimates import point_figure, row_figure
from components.glossary import explanation_in
from components.plots import graph
from components.profile_cards import diagram
from survpath.report.charts import BalanceChart, BarChart, FlowChart, ForestChart, TimingChart
from survpath.report.curve_chart import CurveChart
from survpath.report.estimate_charts import PointChart, RowChart
from survpath.report.exhibits import Exhibits
from survpath.report.profile_chart import ProfileChart

_MOST_ROWS = 400  # on screen; a download has them all


def exhibit_card(exhibits: Exhibits, key: str, *, half: bool = False) -> html.Section | None:
    """None for an exhibit that does not apply, or that has nothing to show or say."""
    if key not in exhibits:
        return None
    exhibit = exhibits[key]()
    content = exhibit.content
    if content is None and not exhibit.caption:
        return None
    body: list[Any] = []
    buttons: Any = None if content is None else figure_button(key, exhibit.title)
    match content:
        case pd.DataFrame():
            body, buttons = text_table(content), table_buttons(key, exhibit.title)
        case CurveChart():
            body = [legend(content), graph(shown=curve_figure(content, 220 if half else 270, 6 if half else 7))]
        case ForestChart():
            body = [graph(shown=charts.forest_figure(content))]
        case BarChart():
            body = [graph(shown=charts.bar_figure(content))]
        case TimingChart():
            body = [graph(shown=charts.timing_figure(content))]
        case BalanceChart():
            body = [graph(shown=charts.balance_figure(content))]
        case RowChart():
            body = [graph(shown=row_figure(content))]
        case PointChart():
            body = [graph(shown=point_figure(content))]
        case ProfileChart():
            body = [diagram(content)]
        case FlowChart():
            body = [graph(shown=charts.flow_figure(content))]
    head = html.Div([html.H2(exhibit.title), buttons], className="exhibit-head")
    caption = [html.P(exhibit.caption, className="hint")] if exhibit.caption else []
    return html.Section([head, *body, *caption], id=f"exhibit-{key}", className="exhibit half" if half else "exhibit")


def text_table(table: pd.DataFrame) -> list[Any]:
    """A table of text, which `assets/tables.js` draws."""
    headers = list(map(str, table.columns))
    rows = table.head(_MOST_ROWS).astype(str).to_numpy().tolist()
    data: dict[str, Any] = {
        "data-table": json.dumps({"headers": headers, "rows": rows, "tips": list(map(explanation_in, headers))})
    }
    rest = [html.P(f"The first {_MOST_ROWS} of {len(table):,} rows.", className="hint")] * (len(table) > _MOST_ROWS)
    return [html.Div(className="table-holder", tabIndex=0, **data), *rest]
