"""A small, still map with one patient's path lit. It scrolls where its pills would lose their words."""

from collections import Counter
from typing import Any
from urllib.parse import quote
from weakref import WeakKeyDictionary

from dash import html

from survpath import formatting
from survpath.cohort.chances import alive_curve
from survpath.paths.model import SurvivalPath
from survpath.paths.tree import Node
from survpath.patient.course import Course
from survpath.report.charts.map_cards import column_heading
from survpath.report.charts.map_layout import CARD_HEIGHT, Edge, Layout, as_tree
from survpath.report.charts.palette import GROUP_COLOURS, LINK
from survpath.report.exhibits.patient import around

_PILL = 19  # pixels high
_NARROWEST = 50  # pixels for a pill, which holds a name and a figure
_TALLEST, _WIDEST = 14, 11  # nodes and columns; a larger map shows only what lies around the path
_LAYOUTS: WeakKeyDictionary[SurvivalPath, Layout | None] = WeakKeyDictionary()


def path_map(course: Course, horizon: float) -> html.Div:
    """Only the patient's node and those ahead have a figure: an earlier one's is stale, and would be read as theirs."""
    model, ahead = course.model, course.ahead
    layout = _whole_layout(model) or as_tree(around(course))
    width, height = layout.size

    def role_of(node: Node) -> str:
        if node is course.node:
            return "here"
        if node in course.nodes:
            return "lit"
        return "ahead" if node in ahead else ""

    def placed(x: float, y: float | None = None) -> dict[str, str]:
        across = {"left": f"{x / width:.2%}", "width": f"{layout.box[0] / width:.2%}"}
        return across if y is None else across | {"top": f"{y / height:.2%}", "height": f"{_PILL}px"}

    def pill(node: Node) -> html.Span:
        role, figure = role_of(node), ""
        if role in ("here", "ahead") and not node.group.is_small:
            figure = formatting.percent(alive_curve(node.group).at(horizon), "")
        tip: dict[str, Any] = {"data-tip": model.phrases.title(node)}
        words = f"{node.name} {figure}".strip()
        return html.Span(words, className=f"pill {role}", style=placed(*layout.corners[node]), **tip)

    def line(edge: Edge) -> str:
        x0, y0, x1, y1 = (round(value) for value in edge.ends)
        if edge.target in course.nodes and edge.source in course.nodes:
            style = f'stroke="{GROUP_COLOURS[0]}" stroke-width="3"'
        elif edge.target in ahead and edge.source in course.nodes:
            style = f'stroke="{GROUP_COLOURS[0]}" stroke-width="1.5" stroke-dasharray="3"'
        else:
            style = ""
        shape = f"M{x0},{y0}C{(x0 + x1) / 2},{y0} {(x0 + x1) / 2},{y1} {x1},{y1}"
        return f'<path d="{shape}" vector-effect="non-scaling-stroke" {style}/>'

    edges = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" preserveAspectRatio="none" '
        f'fill="none" stroke="{LINK}">{"".join(map(line, layout.edges))}</svg>'
    )
    headings = [html.Span(column_heading(model, k)[0], style=placed(x)) for k, (x, _) in layout.columns.items()]
    picture = [html.Img(src=f"data:image/svg+xml,{quote(edges)}", alt=""), *map(pill, layout.corners)]
    described: dict[str, Any] = {"aria-label": "The map, with this patient's path lit. The text below gives its steps."}
    size = {"height": f"{height * _PILL / CARD_HEIGHT:.0f}px"}
    drawn = html.Div(
        [html.Div(headings, className="path-headings"), html.Div(picture, className="path-nodes", style=size)],
        className="path-map",
        style={"minWidth": f"{_NARROWEST * width / layout.box[0]:.0f}px", "maxWidth": f"{130 * len(headings)}px"},
    )
    # Where it has to scroll, it opens at the end that the patient is nearer to.
    is_late = 2 * max(layout.corners[node][0] for node in course.nodes) > width - layout.box[0]
    return html.Div(
        drawn, className="table-holder" + (" from-end" if is_late else ""), role="img", tabIndex=0, **described
    )


def _whole_layout(model: SurvivalPath) -> Layout | None:
    """None for a large map. It is the same for every patient, so it is laid out once."""
    if model not in _LAYOUTS:
        columns = Counter(node.slice for node in model.tree)
        is_small = max(columns.values()) <= _TALLEST and len(columns) <= _WIDEST
        _LAYOUTS[model] = as_tree(model.tree) if is_small else None
    return _LAYOUTS[model]
