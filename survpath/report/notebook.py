"""Results and exhibits in a notebook: as HTML, as a matplotlib Figure, and as tables of numbers."""

import base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from survpath.errors import DataError, NotFittedError
from survpath.paths.base import Map
from survpath.paths.tree import Node
from survpath.report.charts.kinds import MapChart
from survpath.report.exhibits.base import Exhibit
from survpath.report.export import FigureOptions, export, plot
from survpath.report.results import exhibits, kind_of
from survpath.report.sharing.file import SharedFile
from survpath.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FRAME_HEIGHT = 680
MOST_NODES = 80  # of a map's figure; more would be slow to draw and too small to read
_MOST_ROWS = 60
_MOST_COLUMNS = 30


class Tables(Mapping[str, pd.DataFrame]):
    """A result's tables by key, with numbers as numbers. Asking for one builds only that one."""

    def __init__(self, result: object) -> None:
        self._exhibits = {key: cache(build) for key, build in exhibits(result).items()}

    def __getitem__(self, key: str) -> pd.DataFrame:
        content = self._exhibits[key]().content if key in self._exhibits else None
        if isinstance(content, Table):
            return content.to_numbers()
        if isinstance(content, pd.DataFrame):
            return content.copy()
        raise KeyError(f"This result has no table {key!r}. Its tables are {_quoted(self)}.")

    def __iter__(self) -> Iterator[str]:
        return (key for key, build in self._exhibits.items() if _is_table(build()))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<Tables: {_quoted(self)}>"


def plot_result(result: object, key: str | None = None, **options: Any) -> "Figure":
    """The chart under `key`; by default the first of the result's main charts that has something to draw."""
    every = exhibits(result)
    if key is None:
        main = [every[each]() for each in kind_of(result).charts if each in every]
        if not main:
            raise DataError("This result has no chart. Its tables are in .tables.")
        drawable = [exhibit for exhibit in main if exhibit.content is not None]
        return plot((drawable or main)[0], **options)
    if key not in every:
        charts = [each for each, build in every.items() if _is_chart(build())]
        raise DataError(f"This result has no chart {key!r}. Its charts are {_quoted(charts)}.")
    return plot(every[key], **options)


def plot_exhibit(exhibit: Exhibit, **options: Any) -> "Figure":
    return plot(exhibit, **options)


def result_html(result: object) -> str | None:
    """The result's headline, cautions and main exhibits. None for a model not yet fitted, which then prints instead."""
    kind = kind_of(result)
    try:
        every = exhibits(result, **kind.shown_with)
    except NotFittedError:
        return None
    headline = kind.headline(result)
    more = _note(f"More with .plot(key), .tables[key] or survpath.exhibits: {', '.join(every)}.")
    if isinstance(result, Map):
        return _framed([_paragraph(headline, "font-weight: 600"), _map_view(result), more])
    shown = [_within_limits(every[key]()) for key in kind.shown if key in every]
    cautions = dict.fromkeys(caution for exhibit in shown for caution in exhibit.cautions if caution not in headline)
    parts = [_paragraph(headline, "font-weight: 600"), _cautions(cautions)]
    for exhibit in shown:
        caption = "" if exhibit.caption in headline else exhibit.caption
        parts.append(_exhibit(replace(exhibit, caption=caption)))
    return _framed([*parts, more])


def exhibit_html(exhibit: Exhibit) -> str:
    """One exhibit with its caption and cautions."""
    cautions = [caution for caution in exhibit.cautions if caution not in exhibit.caption]
    return _framed([_exhibit(_within_limits(exhibit)), _cautions(cautions)])


def _map_view(model: Map) -> str:
    """The shared file, in a sandbox that keeps it from the notebook and from other maps.

    The cautions and the table stand outside, for viewers that strip frames.
    """
    file = SharedFile.of([model])
    style = f"width: 100%; height: {_FRAME_HEIGHT}px; border: 1px solid #dde2e8; border-radius: 6px"
    title = escape(model.phrases.name)
    frame = f'<iframe sandbox="allow-scripts" title="{title}" style="{style}" srcdoc="{escape(file.html())}"></iframe>'
    table = f"<details><summary>The nodes as a table</summary>{file.node_table()}</details>"
    return _cautions(model.phrases.cautions) + frame + table


def _is_table(exhibit: Exhibit) -> bool:
    return isinstance(exhibit.content, Table | pd.DataFrame)


def _is_chart(exhibit: Exhibit) -> bool:
    return exhibit.content is not None and not _is_table(exhibit)


def _quoted(keys: Iterable[str]) -> str:
    return ", ".join(map(repr, keys)) or "none"


def _within_limits(exhibit: Exhibit) -> Exhibit:
    """Of a large map, only the first slices."""
    chart = exhibit.content
    if not isinstance(chart, MapChart) or len(chart.nodes) <= MOST_NODES:
        return exhibit
    kept = _first_slices(chart.nodes)
    note = f"Up to slice {kept[-1].slice} only; .plot() draws the whole map."
    return replace(exhibit, content=replace(chart, nodes=kept), caption=f"{exhibit.caption} {note}".strip())


def _first_slices(nodes: Sequence[Node]) -> tuple[Node, ...]:
    ordered = sorted(nodes, key=lambda node: node.slice)
    first_left_out = ordered[MOST_NODES].slice
    return tuple(node for node in ordered if node.slice < first_left_out) or tuple(ordered[:MOST_NODES])


def _exhibit(exhibit: Exhibit) -> str:
    title = _paragraph(exhibit.title, "font-weight: 600; margin: 1em 0 0.3em")
    return title + _content(exhibit) + _note(exhibit.caption)


def _content(exhibit: Exhibit) -> str:
    content = exhibit.content
    if content is None:
        return ""
    if isinstance(content, Table | pd.DataFrame):
        frame = content.to_text() if isinstance(content, Table) else content
        return str(frame.to_html(index=False, border=0, na_rep="", max_rows=_MOST_ROWS, max_cols=_MOST_COLUMNS))
    # As an image, the drawing can neither run anything nor share its ids and styles with the notebook.
    svg = base64.b64encode(export(exhibit, "svg", FigureOptions(title="", legend=False))).decode()
    style = "max-width: 100%; zoom: 1.4"  # it is lettered for print
    return f'<img src="data:image/svg+xml;base64,{svg}" alt="{escape(exhibit.title)}" style="{style}">'


def _cautions(cautions: Iterable[str]) -> str:
    return "".join(_paragraph(each, "border-left: 3px solid #e69f00; padding-left: 0.6em") for each in cautions)


def _note(text: str) -> str:
    return _paragraph(text, "font-size: 0.9em; opacity: 0.8")


def _paragraph(text: str, style: str) -> str:
    return f'<p style="margin: 0.4em 0; max-width: 60em; {style}">{escape(text)}</p>' if text else ""


def _framed(parts: Iterable[str]) -> str:
    # The classes stop MathJax 2 and 3 from reading a label's dollar signs as a formula.
    return f'<div class="survpath tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
