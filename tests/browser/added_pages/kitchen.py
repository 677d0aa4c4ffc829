"""An ordinary Dash page with one of everything."""

import uuid

import dash_mantine_components as dmc
from dash import (
    ALL,
    MATCH,
    Input,
    Output,
    Patch,
    State,
    callback,
    clientside_callback,
    dash_table,
    dcc,
    get_relative_path,
    html,
    register_page,
)

from components.forms import controls
from components.runtime.address import bound
from survpath.errors import DataError

register_page(__name__)


def layout(word="none"):
    return html.Div(
        [
            html.P(word, id="chosen-word"),
            html.P(uuid.uuid4().hex, id="made"),
            html.Button("Count", id="count"),
            html.P(id="counted"),
            html.P(id="doubled"),
            dcc.Dropdown(["red", "green"], "red", id="colour"),
            dmc.TextInput(id="name", label="Name"),
            html.P(id="chosen"),
            dash_table.DataTable([{"dose": 12.5}], id="doses"),
            html.Button("Add a row", id="add"),
            html.Div([], id="rows"),
            html.P(id="total"),
            html.Div(id="ours"),
            html.Button("Refuse", id="refuse"),
            html.Button("Break", id="break"),
            html.Button("Miss", id="miss"),
            dcc.Location(id="where"),
            html.P(id="search"),
            dcc.Link("Third visit", href=get_relative_path("/visit/3")),
        ]
    )


@callback(Output("counted", "children"), Input("count", "n_clicks"))
def count(clicks):
    return f"{clicks or 0} clicks"


clientside_callback("(clicks) => 2 * (clicks ?? 0)", Output("doubled", "children"), Input("count", "n_clicks"))


@callback(Output("chosen", "children"), Input("colour", "value"), Input("name", "value"))
def choose(colour, name):
    return f"{colour} {name or ''}"


@callback(Output("rows", "children"), Input("add", "n_clicks"), prevent_initial_call=True)
def add(clicks):
    rows = Patch()
    rows.append(html.Button(f"Row {clicks}", id={"row": clicks}))
    return rows


@callback(Output({"row": MATCH}, "title"), Input({"row": MATCH}, "n_clicks"))
def mark(clicks):
    return "pressed" if clicks else "new"


@callback(Output("total", "children"), Input({"row": ALL}, "n_clicks"))
def total(clicks):
    return str(clicks)


@callback(Output("ours", "children"), Input("colour", "value"))
def give_our_own_control(colour):
    return controls.select("Word", ["none", colour], bound("word", "none"))


@callback(Output("search", "children"), Input("where", "search"))
def follow(search):
    return search


@callback(Output("refuse", "title"), Input("refuse", "n_clicks"), prevent_initial_call=True)
def refuse(_clicks):
    raise DataError("Choose a column first.")


@callback(Output("break", "title"), Input("break", "n_clicks"), prevent_initial_call=True)
def fail(_clicks):
    raise KeyError("Zeb" + "ra")  # stands for a patient's name, and so is not in the source line


@callback(Output("miss", "title"), Input("miss", "n_clicks"), State("misspelt", "value"), prevent_initial_call=True)
def miss(_clicks, value):
    return value
