"""Small pieces that every page uses."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, Literal

from dash import html, no_update, set_props
from plotly.io.json import to_json_plotly

from survpath.errors import DataError


def static(children: Any) -> html.Div:
    """Plain HTML elements as one component, which `assets/static.js` draws many times faster than Dash would.

    No callback can reach inside; links and buttons that change the address work as ever.
    """
    content: dict[str, Any] = {"data-static": to_json_plotly(children)}
    return html.Div(className="static", **content)


def notice(message: Any, kind: Literal["info", "caution", "error"] = "info") -> html.P:
    return html.P(message, className=f"notice {kind}", role="alert" if kind == "error" else None)


def problem_slot(slot: str) -> html.Div:
    """Where a form says what is wrong with it, until it succeeds or the address changes."""
    return html.Div(id=slot, className="form-problem")


def problems_in(slot: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Makes a callback show its `DataError` in a `problem_slot`, and change nothing else."""

    def decorate(action: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(action)
        def guarded(*arguments: Any) -> Any:
            try:
                result = action(*arguments)
            except DataError as error:
                set_props(slot, {"children": notice(str(error), "error")})
                return no_update
            if result is not no_update:
                set_props(slot, {"children": None})
            return result

        return guarded

    return decorate


def swatch(colour: str) -> html.Span:
    return html.Span(className="swatch", style={"background": colour})


def figure_tile(label: Any, value: str, detail: str = "") -> html.Div:
    return html.Div([html.Span(label), html.Strong(value), html.Span(detail)], className="tile")


def table(headers: Sequence[Any], rows: Iterable[Sequence[Any]], **props: Any) -> html.Table:
    """The first cell of a row names it; the others are set as figures."""
    body = [html.Tr([html.Th(first, scope="row"), *map(html.Td, rest)]) for first, *rest in rows]
    head = html.Tr([html.Th(header, scope="col") for header in headers])
    return html.Table([html.Thead(head), html.Tbody(body)], className="table", **props)


def two_lines(first: Any, second: Any) -> list[Any]:
    return [first, html.Small(second)] if second else [first]
