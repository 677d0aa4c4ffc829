"""Turn an exhibit into a file."""

import re
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from survpath import formatting
from survpath.disk import write_whole
from survpath.errors import DataError
from survpath.report.exhibits.base import Exhibit
from survpath.report.exhibits.panels import lettered
from survpath.report.files.figure_options import FigureOptions, chosen
from survpath.report.files.spreadsheets import to_csv, to_xlsx
from survpath.report.files.word_tables import to_docx
from survpath.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = [
    "FIGURE_FORMATS",
    "TABLE_FORMATS",
    "FigureOptions",
    "export",
    "file_name",
    "format_of",
    "formats",
    "legend_text",
    "plot",
    "save",
    "write_whole",
]

FIGURE_FORMATS = ("svg", "pdf", "png", "tiff", "eps", "pptx")
TABLE_FORMATS = ("csv", "xlsx", "docx")
GRAPHML = "graphml"  # of an exhibit that has a `graph`
_USUAL = FigureOptions()
Given = Exhibit | Callable[[], Exhibit] | Sequence[Exhibit | Callable[[], Exhibit]]


def formats(exhibit: Exhibit) -> tuple[str, ...]:
    """The formats that the exhibit can be saved in."""
    if exhibit.content is None:
        return ()
    return TABLE_FORMATS if isinstance(exhibit.content, Table | pd.DataFrame) else FIGURE_FORMATS


def export(exhibit: Exhibit, file_format: str, options: FigureOptions = _USUAL) -> bytes:
    """A figure or a table in one of its `formats`, with its caption and cautions."""
    content, title = exhibit.content, chosen(options.title, exhibit.title)
    if content is None:
        raise DataError(f"“{exhibit.title}” has nothing to save. {exhibit.caption}".rstrip())
    if file_format == GRAPHML and exhibit.graph:
        return exhibit.graph()
    if file_format not in formats(exhibit):
        raise DataError(
            f"“{exhibit.title}” can be saved as {formatting.listing(formats(exhibit), 'or')}, not {file_format!r}."
        )
    if isinstance(content, Table | pd.DataFrame):
        if file_format == "docx":
            return to_docx(content, title, exhibit.notes)
        return to_csv(content, exhibit.notes) if file_format == "csv" else to_xlsx(content, title, exhibit.notes)

    if file_format == "pptx":
        from survpath.report.slides import exhibit_slides

        return exhibit_slides(exhibit, options)

    from survpath.report.figures import render

    return render(exhibit, file_format, options)


def legend_text(exhibit: Given, options: FigureOptions = _USUAL, **more: Any) -> str:
    """What `legend=False` leaves off a figure: what its marks mean, its caption and its cautions.

    It takes what `plot` takes. Give it the figure's options, since they change what the marks are.
    """
    from survpath.report.figures import legend_of

    return " ".join(legend_of(_chart(exhibit), FigureOptions.checked(**dict(options) | more)))


def format_of(path: Path) -> str:
    ending = path.suffix[1:].lower()
    return "tiff" if ending == "tif" else ending


def file_name(exhibit: Exhibit, file_format: str) -> str:
    """Such as "survpath-crude-survival.pdf": only letters, digits and hyphens, whatever the title holds."""
    if file_format not in (*FIGURE_FORMATS, *TABLE_FORMATS, GRAPHML):
        raise DataError(f"Choose {formatting.listing(FIGURE_FORMATS + TABLE_FORMATS, 'or')}, not {file_format!r}.")
    stem = "-".join(["survpath", *re.findall(r"[^\W_]+", (exhibit.title or "figure").lower())])
    return f"{stem[:60].rstrip('-')}.{file_format}"


def save(exhibit: Given, path: str | PathLike[str], **options: Any) -> None:
    """Write a figure or table in the format that the path ends with. The options are those of `FigureOptions`.

    A list of figures is saved as one, in panels lettered A, B, C.
    """
    built = _built(exhibit)
    write_whole(Path(path), export(built, format_of(Path(path)), FigureOptions.checked(**options)))


def plot(exhibit: Given, **options: Any) -> "Figure":
    """The matplotlib figure that `save` would write, with the same options. It shows itself in a notebook.

    pyplot does not hold it, so it needs no closing. Its one `Axes` is the whole page, in points from the top left
    corner: restyle its `texts`, `lines` and `patches`, and set ranges and labels with the options.
    """
    built, checked = _chart(exhibit), FigureOptions.checked(**options)

    from survpath.report.figures import draw_figure

    return draw_figure(built, checked)


def _chart(exhibit: Given) -> Exhibit:
    built = _built(exhibit)
    if built.content is None:
        raise DataError(f"“{built.title}” has nothing to plot. {built.caption}".rstrip())
    if isinstance(built.content, Table | pd.DataFrame):
        raise DataError(f"“{built.title}” is a table, so it cannot be plotted.")
    return built


def _built(exhibit: Given) -> Exhibit:
    if isinstance(exhibit, list | tuple):
        return lettered([_built(each) for each in exhibit])
    built = exhibit() if callable(exhibit) else exhibit
    if not isinstance(built, Exhibit):
        raise DataError(f"Expected one exhibit, such as map_exhibits(model)['map'], not a {type(built).__name__}.")
    return built
