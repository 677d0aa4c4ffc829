"""The least that a Dash app can do: redraw one small graph on a click."""

import logging

import waitress
from dash import Dash, Input, Output, dcc, html

app = Dash(__name__, update_title="")
app.layout = html.Div([html.Button("Redraw", id="redraw"), dcc.Graph(id="graph")])


@app.callback(Output("graph", "figure"), Input("redraw", "n_clicks"))
def redraw(clicks):
    return {"data": [{"y": [(step * (clicks or 1)) % 17 for step in range(20)]}]}


if __name__ == "__main__":
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(app.server, host="127.0.0.1", port=0)
    print(f"http://127.0.0.1:{server.effective_port}/", flush=True)
    server.run()
