"""A report as one HTML file that needs nothing else."""

import re
from pathlib import Path

from survpath.report.document.headings import CLOSING
from survpath.report.document.parts import Document
from survpath.report.export import export, legend_text
from survpath.resampling.runner import Progress

_LONG_TABLE = 23  # rows, with the header; a longer one may run over a page


def to_html(document: Document, progress: Progress | None = None) -> str:
    """`progress` counts the figures, which take most of the time."""
    import jinja2

    pictures = {}
    for done, item in enumerate(document.figures):
        if progress:
            progress(done, len(document.figures))
        pictures[item] = _inline(export(item.exhibit, "svg", item.drawn_with).decode())
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return pages.get_template("report.html").render(
        document=document, closing=CLOSING, pictures=pictures, legend_text=legend_text, long_table=_LONG_TABLE
    )


def _inline(svg: str) -> str:
    """Without the XML heading, or the ids that every figure would repeat."""
    return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
